"""Commands that say who works with whom."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, Id, Reason, Who, open_staff, say_notices
from autograder.cli.terminal import say
from autograder.kit.errors import UserError, count

if TYPE_CHECKING:
    from autograder.workflows.groups import Regrouped

WithUploads = Annotated[bool, typer.Option("--with-uploads", help="Move what they sent for their old group too.")]


def groups(
    assignment_id: Id,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Canvas's group export, Moodle's worksheet, or a table.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Also move students whose group has handed in.")] = False,
    with_uploads: WithUploads = False,
    by: By = "",
) -> None:
    """Show an assignment's groups, or read them from a file."""
    from autograder.course.tables import read_bytes
    from autograder.workflows import groups as grouping

    if (file and apply) or (with_uploads and not apply):
        raise UserError("Give either a file or --apply. Only --apply takes --with-uploads.")
    with open_staff(by, write=bool(file or apply)) as staff:
        assignment = staff.course.assignment(assignment_id)
        if file:
            _say_regrouped(grouping.read_file(staff, assignment, file.name, read_bytes(file)))
        elif apply:
            _say_regrouped(grouping.follow_list(staff, assignment, with_uploads))
        grouping.require_groups(staff.term, assignment)
        rows, elsewhere = grouping.overview(staff.term, assignment)
        say(f"{assignment.id} has {count(len(rows), 'group')}.")
        for row in rows:
            say(f"  {row.name}: {', '.join(row.members)}{' (fixed)' * row.is_formed}")
        for student, name in elsewhere.items():
            say(f"The list now has {student} {f'in {name}' if name else 'alone'}.", "yellow")
        if elsewhere:
            say(f"If that holds for {assignment.id} too, run: autograder groups {assignment.id} --apply", "yellow")
        say_notices(notice for notice in staff.term.notices([assignment]) if notice.code == "unclaimed_work")


def group(
    assignment_id: Id,
    student: Who,
    name: Annotated[str, typer.Argument(metavar="[GROUP]", help="The group's name.")] = "",
    alone: Annotated[bool, typer.Option("--alone", help="They are in no group.")] = False,
    with_uploads: WithUploads = False,
    reason: Reason = "",
    by: By = "",
) -> None:
    """Put a student in a group for one assignment, also after it has handed in."""
    from autograder.workflows.groups import move

    if bool(name.strip()) == alone:
        raise UserError("Give either the group's name, or --alone.")
    with open_staff(by, write=True) as staff:
        assignment, student = staff.course.assignment(assignment_id), staff.student(student)
        _say_regrouped(move(staff, assignment, student, name, with_uploads, reason))
        name, mates = staff.term.mark(assignment, student).group, staff.term.book(assignment).mates(student)
        say(f"{name} now has {', '.join(mates)}." if name else f"{student} works alone.")
        say_notices(notice for notice in staff.term.notices([assignment]) if notice.code == "unclaimed_work")


def _say_regrouped(regrouped: Regrouped) -> None:
    from autograder.kit.errors import listed
    from autograder.reports.wording import mark_words

    for old, new in regrouped.changes:
        if old.attempt != new.attempt:
            say(f"{new.student}: {mark_words(old)} -> {mark_words(new)}", "yellow")
    if regrouped.unknown:
        say(f"Not on the roster, and so in no group: {listed(regrouped.unknown)}.", "yellow")
