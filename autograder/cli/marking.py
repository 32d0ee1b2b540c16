"""Commands for the questions that a person marks."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import By, Id, Output, Remove, Who, open_staff
from autograder.cli.terminal import deliver_table, say
from autograder.course.numbers import points_from
from autograder.kit.errors import UserError, count


def sheet(assignment_id: Id, output: Output = None) -> None:
    """Write a sheet of the answers to mark, as CSV or .xlsx."""
    from autograder.workflows.marking_sheet import marking_sheet

    with open_staff() as staff:
        if output and output.exists():
            raise UserError(f"{output} exists, and may hold marks that are not stored yet. Choose another name.")
        deliver_table("Answers", marking_sheet(staff, staff.course.assignment(assignment_id)), output)


def mark(
    assignment_id: Id,
    student: Who = "",
    question: Annotated[str, typer.Argument()] = "",
    points: Annotated[str, typer.Argument()] = "",
    lines: Annotated[str, typer.Option(help="The rubric's lines that are earned, such as 1,3 or none.")] = "",
    adjust: Annotated[str, typer.Option(help="Points on top of the lines, such as -0.5.")] = "",
    comment: Annotated[str | None, typer.Option(help="The student sees it. Default: the one that is there.")] = None,
    sheet: Annotated[Path | None, typer.Option(help="A filled-in sheet, in place of the other arguments.")] = None,
    remove: Remove = False,
    by: By = "",
) -> None:
    """Mark a written question or style."""
    from autograder.kit.errors import listed
    from autograder.workflows.answers import answers_once
    from autograder.workflows.marking import GivenMark, give_marks, line_numbers, signed_points
    from autograder.workflows.marking_sheet import read_marking_sheet

    if sum(map(bool, (sheet, points or lines, remove))) != 1 or (student if sheet else not question):
        raise UserError("Give either STUDENT QUESTION with POINTS, --lines or --remove, or --sheet FILE.")
    if adjust and (points or not lines):
        raise UserError("--adjust goes with --lines, in place of POINTS.")
    with open_staff(by, write=True) as staff:
        assignment = staff.course.assignment(assignment_id)
        if sheet:
            entries = read_marking_sheet(staff, assignment, sheet)
        else:
            entries = [
                GivenMark(
                    staff.student(student),
                    question,
                    points_from(points) if points else None,
                    comment,
                    lines=line_numbers(lines) if lines else None,
                    adjustment=signed_points(adjust or "0"),
                    is_withdrawal=remove,
                )
            ]
        stored = give_marks(staff, assignment, entries)
        left = sum(answer.is_to_do for answer in answers_once(staff.term, assignment))
        say(f"{'Withdrew' if remove else 'Stored'} {count(stored.changed, 'mark')}. Still to mark: {left}.")
        if stored.overridden:
            say(f"That changes no score for {listed(stored.overridden)}, as an override counts instead.", "yellow")
