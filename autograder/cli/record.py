"""Commands that list decisions and undo them."""

from __future__ import annotations

from typing import Annotated

import typer

from autograder.cli.common import By, Reason, Who, open_staff
from autograder.cli.decisions import say_mark
from autograder.cli.terminal import say

_MOST_CHANGES = 20


def log(student: Who = "") -> None:
    """List every decision, with its number and who, when and why."""
    from autograder.reports.decision_wording import decision_words
    from autograder.workflows.undo import record

    with open_staff() as staff:
        for decision in record(staff.term, staff.student(student) if student else None):
            when, what = staff.course.format_time(decision.moment), decision_words(decision, staff.term)
            say(f"{decision.id}  {when}  {decision.who}  {what}  {decision.reason}".strip())


def undo(number: Annotated[int, typer.Argument(help="As `log` numbers it.")], reason: Reason = "", by: By = "") -> None:
    """Restore what stood before a decision."""
    from autograder.reports.decision_wording import decision_words
    from autograder.reports.wording import mark_words
    from autograder.workflows.undo import reach_of_undo
    from autograder.workflows.undo import undo as undo_decision

    with open_staff(by, write=True) as staff:
        assignments, students = reach_of_undo(staff, number)
        before = {place: mark_words(mark) for place, mark in staff.marks_of(assignments, students).items()}
        decision = undo_decision(staff, number, reason)
        say(f"Undone: {decision_words(decision, staff.term)}")
        student = staff.term.owners(decision.assignment, decision.filed_under)[0]
        named = [assignment for assignment in staff.course.assignments if assignment.id == decision.assignment]
        for mark in staff.marks_of(named, [student] if student else []).values():
            say_mark(staff.course, mark)
        changes = [
            f"{other}, {name}: {before[name, other]} -> {words}"
            for (name, other), mark in staff.marks_of(assignments, students).items()
            if (name, other) in before and (name, other) != (decision.assignment, student)
            if (words := mark_words(mark)) != before[name, other]
        ]
        for line in changes[:_MOST_CHANGES]:
            say(line, "yellow")
        if len(changes) > _MOST_CHANGES:
            say(f"... and {len(changes) - _MOST_CHANGES} more.", "yellow")
