"""The command that sends marks to a connected LMS, and shows how they stand."""

from __future__ import annotations

import time
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, Ids, open_staff
from autograder.cli.server import missing_extra
from autograder.cli.terminal import say
from autograder.kit.errors import UserError

if TYPE_CHECKING:
    from autograder.course.model import Assignment
    from autograder.integrations.lti.outbox import Choice
    from autograder.workflows.staff_decisions import StaffDecisions

# It sits out a wait of up to this many seconds, this many times.
_PATIENCE, _WAITS = 60, 20
_WHO = "STUDENT|all"
Ours = Annotated[str, typer.Option(metavar=_WHO, help="Replace what was entered in the LMS.")]
Theirs = Annotated[str, typer.Option(metavar=_WHO, help="Keep what the LMS has, until the mark changes.")]
Retry = Annotated[str, typer.Option(metavar=_WHO, help="Try a refused mark again.")]
Remove = Annotated[str, typer.Option(metavar=_WHO, help="Empty a grade that is no longer published or settled.")]
Leave = Annotated[str, typer.Option(metavar=_WHO, help="Leave a grade that is no longer published.")]


def marks(
    ids: Ids = None,
    show: Annotated[bool, typer.Option("--show", help="Only show how it stands. Contact nobody.")] = False,
    ours: Ours = "",
    theirs: Theirs = "",
    retry: Retry = "",
    remove: Remove = "",
    leave: Leave = "",
    by: By = "",
) -> None:
    """Send published marks to the connected LMS. A running server does so by itself."""
    from autograder.gradebook.lti import LtiRecords

    given: dict[Choice, str] = {"ours": ours, "theirs": theirs, "retry": retry, "remove": remove, "leave": leave}
    choices = {choice: whom for choice, whom in given.items() if whom}
    if choices and (show or len(ids or ()) != 1):
        raise UserError("A choice needs one assignment, and no --show: autograder lti marks ID --ours STUDENT")
    with open_staff(by, write=not show) as staff:
        if not LtiRecords(staff.gradebook.db).course():
            raise UserError("No course of an LMS is connected. See docs/lti.md, or use `autograder export`.")
        course = staff.folder.course
        assignments = [course.assignment(name) for name in ids] if ids else course.assignments
        for choice, whom in choices.items():
            _choose(staff, assignments[0], choice, whom)
        if not show:
            _send(staff, assignments)
        unfinished = [assignment for assignment in assignments if not _show(staff, assignment, is_named=bool(ids))]
    if unfinished and not show:
        raise typer.Exit(1)


def _choose(staff: StaffDecisions, assignment: Assignment, choice: Choice, whom: str) -> None:
    from autograder.integrations.lti.outbox import CHOICES
    from autograder.workflows import lms_marks

    about = [e for e in lms_marks.entries(staff.folder, staff.term, assignment) if choice in CHOICES.get(e.state, ())]
    if whom == "all":  # What staff have settled before stays as it is.
        about = [entry for entry in about if entry.state not in ("kept", "left")]
    else:
        student = staff.student(whom)
        about = [entry for entry in about if entry.student == student]
    lms_marks.choose(staff.term, about, choice, staff.who)


def _send(staff: StaffDecisions, assignments: list[Assignment]) -> None:
    try:
        from autograder.workflows.lti import Lti
        from autograder.workflows.passback import Passback, hurry
    except ImportError as error:
        raise missing_extra(error) from None

    passback = Passback(lambda: staff.folder, Lti(lambda: staff.folder))
    hurry(staff.gradebook, assignments)
    for waits in range(_WAITS + 1):
        wait = passback.send(staff.gradebook, assignments) - time.time()
        if wait > _PATIENCE or waits == _WAITS or not _may_pass(staff, assignments):
            return
        say(f"Trying again in {max(wait, 0):.0f} s.", aside=True)
        time.sleep(max(wait, 0))


def _may_pass(staff: StaffDecisions, assignments: list[Assignment]) -> bool:
    from autograder.gradebook.deliveries import Deliveries

    progress = Deliveries(staff.gradebook.db).progress()
    own = [progress[assignment.id] for assignment in assignments if assignment.id in progress]
    return any((one.problem or one.counts.get("waiting")) and not one.needs_a_person for one in own)


def _show(staff: StaffDecisions, assignment: Assignment, is_named: bool) -> bool:
    """Print how an assignment stands. Return whether nothing waits or needs a person."""
    from autograder.gradebook.deliveries import Deliveries, Progress
    from autograder.integrations.lti import outbox
    from autograder.marks.term import Term
    from autograder.reports.lms_wording import STATE_WORDS, grade_words, remarks
    from autograder.workflows.lms_marks import entries

    found = entries(staff.folder, Term(staff.folder, staff.gradebook), assignment)
    counts = Counter[str](entry.state for entry in found if entry.state != "nothing")
    summary = ", ".join(f"{counts[state]} {words}" for state, words in STATE_WORDS.items() if counts[state])
    if summary or assignment.graded or is_named:
        say(f"{assignment.id}: {summary or STATE_WORDS['nothing']}")
    if problem := Deliveries(staff.gradebook.db).progress().get(assignment.id, Progress()).problem:
        say(f"  {problem}", "yellow")
    for entry in found:
        needs_a_person, delivery = entry.state in outbox.NEED_A_PERSON, entry.delivery
        if needs_a_person or (entry.state == "waiting" and delivery.failures) or (is_named and summary):
            here, there = grade_words(entry.wanted.grade), grade_words(outbox.in_lms(entry.state, delivery))
            why = " ".join(" ".join(remarks(entry.state, entry.wanted.why, delivery)).split())
            options = " or ".join(f"--{choice}" for choice in outbox.CHOICES.get(entry.state, ()))
            line = f"  {entry.student}: {STATE_WORDS[entry.state]}; here {here}, in the LMS {there}. {why}".rstrip()
            say(line + f" Choose with {options}." * needs_a_person, "yellow" if needs_a_person else None)
    return not (problem or any(counts[state] for state in (*outbox.NEED_A_PERSON, "waiting")))
