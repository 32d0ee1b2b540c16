"""Arguments that several commands take, and opening the course that they work on."""

from __future__ import annotations

import contextlib
import getpass
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.terminal import say
from autograder.kit.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook.results import Hold
    from autograder.workflows.staff_decisions import StaffDecisions

Id = Annotated[str, typer.Argument(metavar="ID", help="An assignment.")]
Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Assignments; all of them if none is named.")]
Who = Annotated[str, typer.Argument(metavar="STUDENT", help="An id, email address or name.")]
By = Annotated[str, typer.Option(envvar="AUTOGRADER_USER", help="Your name, for the record. Default: your login.")]
Reason = Annotated[str, typer.Option(help="Why, for the record.")]
Remove = Annotated[bool, typer.Option("--remove", help="Withdraw it.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write this file instead of printing.")]


@contextlib.contextmanager
def open_staff(by: str = "", *, write: bool = False, root: Path = Path()) -> Iterator[StaffDecisions]:
    from autograder.gradebook.store import open_gradebook
    from autograder.workflows.courses import open_course
    from autograder.workflows.staff_decisions import StaffDecisions, Unchanged

    folder = open_course(root)
    with open_gradebook(folder.course.grades, create=write) as gradebook:
        try:
            yield StaffDecisions(folder, gradebook, by or (_login() if write else ""))
        except Unchanged as unchanged:
            say(f"{unchanged} Nothing was stored.", "yellow")
            raise typer.Exit from None


def require_one(value: object, remove: bool, what: str) -> None:
    if bool(value) == remove:
        raise UserError(f"Give either {what}, or --remove.")


def say_notices(notices: Iterable[Hold]) -> None:
    from autograder.reports.wording import hold_with_command

    for notice in notices:
        say(hold_with_command(notice), "yellow", aside=True)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"
