"""Commands for the questions that a person marks."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import By, Id, Output, Who, open_staff
from autograder.cli.terminal import deliver_table, say
from autograder.course.numbers import points_from
from autograder.kit.errors import UserError, count


def sheet(assignment_id: Id, output: Output = None) -> None:
    """Write a sheet of the answers to mark, as CSV or .xlsx."""
    from autograder.workflows.marking import marking_sheet

    with open_staff() as staff:
        if output and output.exists():
            raise UserError(f"{output} exists, and may hold marks that are not stored yet. Choose another name.")
        deliver_table("Answers", marking_sheet(staff, staff.course.assignment(assignment_id)), output)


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
    from autograder.workflows.marking import GivenMark, answers, give_marks, read_marking_sheet

    if bool(sheet) == bool(points) or (sheet and student):
        raise UserError("Give either STUDENT QUESTION POINTS, or --sheet FILE.")
    with open_staff(by, write=True) as staff:
        assignment = staff.course.assignment(assignment_id)
        entries = (
            read_marking_sheet(staff, assignment, sheet)
            if sheet
            else [GivenMark(staff.student(student), question, points_from(points), comment)]
        )
        stored = give_marks(staff, assignment, entries)
        left = sum(answer.check.score is None for answer in answers(staff.term, assignment))
        say(f"Stored {count(stored, 'mark')}. Still to mark: {left}.")
