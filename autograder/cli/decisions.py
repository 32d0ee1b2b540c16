"""Commands that record a person's judgement."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, Id, Output, Reason, Remove, Who, open_staff
from autograder.cli.terminal import deliver_table, say
from autograder.course.numbers import points_from
from autograder.kit.errors import UserError, count
from autograder.kit.results import format_points

if TYPE_CHECKING:
    from autograder.marks.records import Mark


def extend(
    assignment_id: Id,
    student: Who,
    until: Annotated[str, typer.Argument(help="The new due date, or a number of days.")] = "",
    reason: Reason = "",
    remove: Remove = False,
    by: By = "",
) -> None:
    """Give a student a later due date."""
    _require_one(until, remove, "the new due date or a number of days")
    with open_staff(by, write=True) as desk:
        say_mark(
            desk.extend(
                desk.course.assignment(assignment_id), desk.student(student, may_be_new=True), until or None, reason
            )
        )


def excuse(assignment_id: Id, student: Who, reason: Reason = "", remove: Remove = False, by: By = "") -> None:
    """Leave an assignment out of a student's grade."""
    with open_staff(by, write=True) as desk:
        say_mark(
            desk.excuse(
                desk.course.assignment(assignment_id), desk.student(student, may_be_new=True), not remove, reason
            )
        )


def override(
    assignment_id: Id,
    student: Who,
    points: Annotated[str, typer.Argument(help="The score, before any late penalty.")] = "",
    reason: Annotated[str, typer.Option(help="Required. The student sees it.")] = "",
    check: Annotated[str, typer.Option(help="Override this check alone.")] = "",
    extra_credit: Annotated[bool, typer.Option("--extra-credit", help="Allow more than the maximum.")] = False,
    remove: Remove = False,
    by: By = "",
) -> None:
    """Set a score by hand."""
    _require_one(points, remove, "the points")
    with open_staff(by, write=True) as desk:
        assignment, value = desk.course.assignment(assignment_id), None if remove else points_from(points)
        say_mark(desk.override(assignment, desk.student(student), value, reason, check, extra_credit))


def time(
    assignment_id: Id, student: Who, when: Annotated[str, typer.Argument()] = "", remove: Remove = False, by: By = ""
) -> None:
    """Say when work was handed in, where the LMS does not."""
    _require_one(when, remove, "the time")
    with open_staff(by, write=True) as desk:
        say_mark(desk.set_time(desk.course.assignment(assignment_id), desk.student(student), when or None))


def choose(
    assignment_id: Id,
    student: Who,
    number: Annotated[int | None, typer.Argument(help="As `show` numbers them.")] = None,
    reason: Reason = "",
    remove: Remove = False,
    by: By = "",
) -> None:
    """Choose which of a student's attempts counts."""
    _require_one(number is not None, remove, "the attempt's number")
    with open_staff(by, write=True) as desk:
        say_mark(desk.choose_attempt(desk.course.assignment(assignment_id), desk.student(student), number, reason))


def match(label: Annotated[str, typer.Argument(help="As `grade` lists it.")], student: Who, by: By = "") -> None:
    """Say whose an upload is. This is remembered."""
    with open_staff(by, write=True) as desk:
        owner = desk.student(student)
        desk.match(label, owner)
        say(f"Uploads of {label} are now {owner}'s.")


def publish(assignment_id: Id, remove: Remove = False, by: By = "") -> None:
    """Let students see all their results, with failing examples."""
    with open_staff(by, write=True) as desk:
        assignment = desk.course.assignment(assignment_id)
        desk.publish(assignment, not remove)
        say(f"{assignment.id} is {'no longer ' if remove else ''}published. The feedback pages were written again.")
        if not (remove or desk.term.sheet(assignment).is_over(desk.term.now)):
            say("Some students can still hand in, and use their results to improve. To undo it: --remove", "yellow")


def sheet(assignment_id: Id, output: Output = None) -> None:
    """Write a sheet of the answers to mark, as CSV or .xlsx."""
    from autograder.workflows.marking import marking_sheet

    with open_staff() as desk:
        if output and output.exists():
            raise UserError(f"{output} exists, and may hold marks that are not stored yet. Choose another name.")
        deliver_table("Answers", marking_sheet(desk.term, desk.course.assignment(assignment_id)), output)


def mark(
    assignment_id: Id,
    student: Who = "",
    question: Annotated[str, typer.Argument()] = "",
    points: Annotated[str, typer.Argument()] = "",
    comment: Annotated[str | None, typer.Option(help="The student sees it. Default: the one that is there.")] = None,
    sheet: Annotated[Path | None, typer.Option(help="A filled-in sheet, in place of the other arguments.")] = None,
    by: By = "",
) -> None:
    """Mark a written question or style."""
    from autograder.workflows.marking import Entry, answers, give_marks, read_marking_sheet

    if bool(sheet) == bool(points) or (sheet and student):
        raise UserError("Give either STUDENT QUESTION POINTS, or --sheet FILE.")
    with open_staff(by, write=True) as desk:
        assignment = desk.course.assignment(assignment_id)
        entries = (
            read_marking_sheet(desk, assignment, sheet)
            if sheet
            else [Entry(desk.student(student), question, points_from(points), comment)]
        )
        stored = give_marks(desk, assignment, entries)
        left = sum(answer.check.score is None for answer in answers(desk.term, assignment))
        say(f"Stored {count(stored, 'mark')}. Still to mark: {left}.")


def say_mark(mark: Mark) -> None:
    outcome = (
        f"{format_points(mark.score)} of {format_points(mark.max_score)}" if mark.score is not None else mark.state
    )
    say(f"{mark.student}, {mark.assignment}: {outcome.replace('_', ' ')}. {mark.reason}".strip())
    for step in mark.steps:
        say(f"  {step}")


def _require_one(value: object, remove: bool, what: str) -> None:
    if bool(value) == remove:
        raise UserError(f"Give either {what}, or --remove.")
