"""Arguments that several commands take, and opening the course that they work on."""

from __future__ import annotations

import contextlib
import getpass
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from autograder.workflows.staff_decisions import StaffDecisions

Id = Annotated[str, typer.Argument(metavar="ID", help="An assignment.")]
Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Assignments; all of them if none is named.")]
Who = Annotated[str, typer.Argument(metavar="STUDENT", help="An id, email address or name.")]
By = Annotated[str, typer.Option(envvar="AUTOGRADER_USER", help="Your name, for the record. Default: your login.")]
Reason = Annotated[str, typer.Option(help="Why, for the record.")]
Remove = Annotated[bool, typer.Option("--remove", help="Withdraw it.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write this file instead of printing.")]


@contextlib.contextmanager
def open_staff(by: str = "", *, write: bool = False, folder: Path = Path()) -> Iterator[StaffDecisions]:
    from autograder.gradebook.store import open_gradebook
    from autograder.workflows.courses import open_course
    from autograder.workflows.staff_decisions import StaffDecisions

    course = open_course(folder)
    with open_gradebook(course.grades, create=write) as gradebook:
        yield StaffDecisions(course, gradebook, by or (_login() if write else ""))


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"
