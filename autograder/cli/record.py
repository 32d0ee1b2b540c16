"""Commands that list decisions and undo them."""

from __future__ import annotations

from typing import Annotated

import typer

from autograder.cli.common import By, Reason, Who, open_staff
from autograder.cli.decisions import say_mark
from autograder.cli.terminal import say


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
        decision = undo_decision(staff, number, reason)
        say(f"Undone: {decision_words(decision, staff.term)}")
        student = staff.term.owners(decision.assignment, decision.filed_under)[0]
        for assignment in (a for a in staff.course.assignments if a.id == decision.assignment):
            if student in staff.term.marks(assignment):
                say_mark(staff.course, staff.term.mark(assignment, student))
