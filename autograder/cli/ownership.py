"""Commands that say whose work is, and which assignment it is for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, Id, Reason, Remove, Who, open_staff, require_one
from autograder.cli.terminal import say
from autograder.kit.errors import count

if TYPE_CHECKING:
    from autograder.marks.records import Mark
    from autograder.workflows.staff_decisions import StaffDecisions

Label = Annotated[str, typer.Argument(metavar="LABEL", help="As `grade` lists it.")]


def match(
    label: Label,
    student: Who = "",
    assignment: Annotated[str, typer.Option(metavar="ID", help="Which, if several have this label.")] = "",
    remember: Annotated[bool, typer.Option("--remember", help="Also if the label does not name them.")] = False,
    remove: Remove = False,
    by: By = "",
) -> None:
    """Say whose an upload is."""
    from autograder.reports.wording import mark_words
    from autograder.workflows import ownership

    require_one(student and not remove, remove, "the student")
    with open_staff(by, write=True) as staff:
        within = staff.course.assignment(assignment) if assignment else None
        earlier = {staff.term.people.matches(a.id).get(label) for a in staff.course.assignments} - {None}
        was = {} if remove else _marks_of(staff, student)
        if remove:
            ownership.unmatch(staff, label, within)
            say(f"Uploads of {label} are nobody's again.")
        elif ownership.match(staff, label, owner := staff.student(student), within, remember):
            say(f"Uploads of {label} are now {owner}'s, in later weeks too.")
        else:
            say(f"This upload is now {owner}'s. `{label}` could be anyone, so it is not remembered without --remember.")
        for name, mark in _marks_of(staff, student).items() if was else ():
            if was[name].attempt and was[name].attempt != mark.attempt:
                change = f"{mark_words(was[name])} -> {mark_words(mark)}"
                say(f"They had handed in {name} already, and this counts instead: {change}.", "yellow")
        now = {staff.term.people.matches(a.id).get(label) for a in staff.course.assignments}
        for former in earlier - now:
            say(f"They no longer count for {former}.", "yellow")


def dismiss(assignment_id: Id, label: Label = "", reason: Reason = "", remove: Remove = False, by: By = "") -> None:
    """Set aside work that is nobody's, or all of an assignment that is gone."""
    from autograder.workflows import ownership

    with open_staff(by, write=True) as staff:
        uploads = count(ownership.dismiss(staff, assignment_id, label, reason, remove=remove), "upload")
    say(f"Brought back {uploads}." if remove else f"Dismissed {uploads}. Nothing was deleted: --remove undoes this.")


def rename(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The id that the work is stored under.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its id in course.yml now.")],
    remove: Remove = False,
    by: By = "",
) -> None:
    """Keep an assignment's work and decisions after its id has changed."""
    from autograder.workflows import ownership

    with open_staff(by, write=True) as staff:
        uploads = count(ownership.rename(staff, old, staff.course.assignment(new), remove=remove), "upload")
    say(f"Moved {uploads}, with the decisions, to {old if remove else new}.")


def _marks_of(staff: StaffDecisions, student: str) -> dict[str, Mark]:
    return {a.id: staff.term.mark(a, staff.student(student)) for a in staff.course.assignments}
