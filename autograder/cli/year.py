"""Commands for the turn from one run of a course to the next."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.terminal import say, short_path
from autograder.kit.errors import UserError, count


def next_year(
    first_due: Annotated[str, typer.Option(help="The day of the first due date. Default: 52 weeks later.")] = "",
    now: Annotated[bool, typer.Option("--now", help="Archive although an assignment is not due yet.")] = False,
) -> None:
    """Archive the gradebook, shift the dates and pick a new seed."""
    from autograder.course.dates import parse_moment
    from autograder.workflows.courses import open_course
    from autograder.workflows.next_year import start_next_year

    course = open_course(Path()).course
    try:
        day = parse_moment(first_due).date() if first_due else None
    except ValueError as error:
        raise UserError(str(error)) from None
    new = start_next_year(course, day, is_forced=now)
    say(f"Last year's {', '.join(['gradebook', *new.exams])} and settings are in {short_path(new.archive)}.")
    if new.has_new_seed:
        dates = f"Its dates have moved by {count(new.shift.days, 'day')}." if new.shift else "Its dates are unchanged."
        say(f"course.yml has a new seed. {dates}")
    if new.left_behind:
        say(f"These still have last year's dates: {', '.join(new.left_behind)}.", "yellow")
    steps = [f"replace {course.roster}"] * bool(course.roster) + ["run `autograder release`"] * new.has_new_seed
    say(f"Next: {', '.join([*steps, 'issue new links'])}. Last year's links no longer work. Restart a running server.")


def same_year() -> None:
    """Confirm that the gradebook's work still counts, after the dates have moved far."""
    from autograder.gradebook.store import open_gradebook
    from autograder.marks.year import due_dates
    from autograder.workflows.courses import open_course

    course = open_course(Path()).course
    with open_gradebook(course.grades) as gradebook:
        gradebook.record_due_dates(due_dates(course))
    say("The gradebook's work counts under the new dates.")
