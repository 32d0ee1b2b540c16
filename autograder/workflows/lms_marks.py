"""How each mark stands with the LMS, and what staff choose about it. Nothing here contacts the LMS."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from autograder.assignments.folder import CourseFolder
from autograder.course.lateness import add_days
from autograder.course.model import Assignment
from autograder.gradebook import incoming
from autograder.gradebook.deliveries import BLANK, Deliveries, Delivery, Grade
from autograder.gradebook.lti import LtiRecords
from autograder.gradebook.results import Hold
from autograder.integrations.lti import outbox
from autograder.integrations.lti.outbox import Choice, State, Wanted
from autograder.kit.errors import UserError
from autograder.marks.book import Book
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.workflows.versions import Conflict, token

_UNSENT = Delivery()


class Entry(NamedTuple):
    """One student in one of an assignment's columns."""

    student: str
    # Both are empty until the LMS has them.
    user: str
    line_item: str
    wanted: Wanted
    delivery: Delivery
    state: State


def entries(folder: CourseFolder, term: Term, assignment: Assignment) -> list[Entry]:
    users, found = folder.enrolment.user_ids, []
    wishes = _wishes(term, assignment)
    for line_item in LtiRecords(term.gradebook.db).line_items(assignment.id) or [""]:
        deliveries = Deliveries(term.gradebook.db).of(line_item)
        for student, wanted in wishes.items():
            delivery = deliveries.get(user := users.get(student, ""), _UNSENT)
            state = outbox.state_of(wanted, delivery)
            state = "no_account" if state == "waiting" and not user else state
            found.append(Entry(student, user, line_item, wanted, delivery, state))
    return found


def take_stock(folder: CourseFolder, term: Term, assignment: Assignment) -> list[Entry]:
    """Return the entries, and store how many are in each state. A choice for the meanwhile ends with a new mark."""
    found, deliveries = entries(folder, term, assignment), Deliveries(term.gradebook.db)
    if lapsed := [entry for entry in found if entry.delivery.meanwhile and entry.wanted.grade is not None]:
        with term.gradebook.transaction():
            for entry in lapsed:
                deliveries.change(entry.line_item, {entry.user: (entry.delivery, outbox.resumed(entry.delivery))})
        found = entries(folder, term, assignment)
    deliveries.note(assignment.id, counts=dict(Counter(entry.state for entry in found if entry.state != "nothing")))
    return found


def version(shown: Iterable[Entry]) -> str:
    """Return a token that changes with all that a choice about these entries rests on."""
    return token(sorted(repr((e.student, e.line_item, e.state, e.wanted.grade, e.delivery.found)) for e in shown))


def choose(term: Term, about: list[Entry], choice: Choice, who: str) -> None:
    """Store one choice for all these entries, or for none."""
    if not about or any(choice not in outbox.CHOICES.get(entry.state, ()) for entry in about):
        raise UserError("That choice does not apply to how this mark stands with the LMS, so nothing was stored.")
    deliveries = Deliveries(term.gradebook.db)
    with term.gradebook.transaction():
        for entry in about:
            change = entry.delivery, outbox.chosen(entry.delivery, choice, who)
            if not deliveries.change(entry.line_item, {entry.user: change}):
                raise Conflict("A mark was sent or read just now, so nothing was stored. Look again.")


def holds(term: Term) -> Iterator[tuple[Assignment, Hold]]:
    """Yield what about sending needs a person, as it stood when stock was last taken."""
    progress = Deliveries(term.gradebook.db).progress()
    for assignment in term.course.assignments:
        if not (own := progress.get(assignment.id)):
            continue
        if marks := sum(own.counts.get(state, 0) for state in outbox.NEED_A_PERSON):
            yield assignment, Hold("lms_differs", {"marks": marks})
        if own.needs_a_person:
            yield assignment, Hold("lms_fails")


def _wishes(term: Term, assignment: Assignment) -> dict[str, Wanted]:
    """Return what the LMS should have for each student on the roster."""
    if not assignment.graded:
        return dict.fromkeys(term.roster, Wanted(None, "practice"))
    if not term.results_are_out(assignment):
        return dict.fromkeys(term.roster, Wanted(None, "unpublished"))
    book, marks = term.book(assignment), term.marks(assignment)
    is_complete = all(download.assignment != assignment.id for download in incoming.waiting(term.course.grades))
    return {student: _wanted(term, book, marks.get(student), is_complete) for student in term.roster}


def _wanted(term: Term, book: Book, mark: Mark | None, is_complete: bool) -> Wanted:
    if mark and mark.state == "excused":
        return Wanted(BLANK, "excused")
    if mark and mark.hold:
        return Wanted(None, "undecided")
    if not mark or not mark.max_score or (mark.state == "missing" and book.assignment.resit_of):
        return Wanted(BLANK, "no_work")
    if mark.state == "graded" and mark.score is not None:
        return Wanted(Grade(mark.score, mark.max_score), "graded", _handed_in(book, mark))
    if mark.state != "missing" or not is_complete:
        return Wanted(None, "undecided")
    deadline = book.timeline.deadline(mark.student)
    slip_days = 0 if deadline.cutoff else term.slip_days_left(book.assignment, mark.student)
    if deadline.is_over(add_days(term.now, -slip_days, deadline.zone)):
        return Wanted(Grade(0, mark.max_score), "missing")
    return Wanted(BLANK, "not_due")


def _handed_in(book: Book, mark: Mark) -> datetime | None:
    """Return the time that counts for the work. An unknown one must not make it late in the LMS."""
    if not mark.attempt:
        return None
    first = book.first_of(mark.student, mark.attempt)
    return book.timeline.time_of(first) or min(first.stored_at, mark.due or first.stored_at)
