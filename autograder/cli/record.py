"""Commands that list decisions and undo them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, Reason, Who, open_staff
from autograder.cli.decisions import say_mark
from autograder.cli.terminal import say

if TYPE_CHECKING:
    from autograder.marks.term import Term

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
    from autograder.workflows.undo import undo as undo_decision

    with open_staff(by, write=True) as staff:
        before = _marks_in_words(staff.term)
        decision = undo_decision(staff, number, reason)
        say(f"Undone: {decision_words(decision, staff.term)}")
        student = staff.term.owners(decision.assignment, decision.filed_under)[0]
        for assignment in (a for a in staff.course.assignments if a.id == decision.assignment):
            if student in staff.term.marks(assignment):
                say_mark(staff.course, staff.term.mark(assignment, student))
        changes = [
            f"{other}, {name}: {before[name, other]} -> {words}"
            for (name, other), words in _marks_in_words(staff.term).items()
            if before.get((name, other), words) != words and (name, other) != (decision.assignment, student)
        ]
        for line in changes[:_MOST_CHANGES]:
            say(line, "yellow")
        if len(changes) > _MOST_CHANGES:
            say(f"... and {len(changes) - _MOST_CHANGES} more.", "yellow")


def _marks_in_words(term: Term) -> dict[tuple[str, str], str]:
    from autograder.reports.wording import mark_words

    return {(a.id, s): mark_words(mark) for a in term.course.graded_assignments for s, mark in term.marks(a).items()}
