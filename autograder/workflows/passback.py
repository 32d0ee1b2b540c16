"""Sends marks to the LMS: it reads a column, sends what differs, and reads it again to see that it has arrived."""

from __future__ import annotations

import contextlib
import fcntl
import math
import time
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment
from autograder.gradebook.deliveries import Deliveries, Delivery, Progress
from autograder.gradebook.lti import LtiRecords
from autograder.gradebook.store import Gradebook
from autograder.integrations.lti import outbox
from autograder.integrations.lti.client import ForeignAddress, NoToken, PlatformError
from autograder.integrations.lti.scores import GradeService, LineItem, Result, is_same_place
from autograder.marks.term import Term
from autograder.workflows.lms_marks import Entry, entries, take_stock
from autograder.workflows.lms_members import LmsMembers
from autograder.workflows.lti import Lti

# A column is read this often although no mark has changed, to notice what teachers have done there.
REREAD_SECONDS = 6 * 3600
# Scores are sent for this long before the column and the marks are read afresh.
_ROUND_SECONDS = 10
# This many scores share a commit.
_BATCH = 20
_LONGEST_WAIT = 24 * 3600
_CLEARED = {"problem": "", "needs_a_person": False, "failures": 0, "retry_at": 0, "is_rate_limited": False}


class Passback:
    """It keeps nothing in memory between calls, so it can be stopped at any moment."""

    def __init__(self, current: Callable[[], CourseFolder], lti: Lti, clock: Callable[[], float] = time.time) -> None:
        self._current, self._lti, self._clock = current, lti, clock
        self.is_stopping = False

    def send(self, gradebook: Gradebook, assignments: list[Assignment]) -> float:
        """Send all of these assignments' marks that are due. Return when something that waits can be tried again."""
        if not (course := LtiRecords(gradebook.db).course()):
            return math.inf
        with self._in_turn():
            deliveries, folder = Deliveries(gradebook.db), self._current()
            term, service, times = Term(folder, gradebook), None, [math.inf]
            for assignment, found in [(a, take_stock(folder, term, a)) for a in assignments]:
                if self._due_at(deliveries, assignment, found) <= self._clock() and not self.is_stopping:
                    try:
                        service = service or GradeService(self._lti.client(course), course)
                        self._bring_up_to_date(service, gradebook, assignment, found)
                        deliveries.note(assignment.id, read_at=self._clock(), **_CLEARED)
                        deliveries.note("", **_CLEARED)
                    except PlatformError as error:
                        self._note_failure(deliveries, assignment, error)
                    found = take_stock(folder := self._current(), Term(folder, gradebook), assignment)
                    if course.product == "moodle" and (teachers := _teachers_among(found, folder, gradebook)):
                        LmsMembers(folder, gradebook).take_as_teachers(teachers)
                        (folder := self._current()).enrol(gradebook)
                        found = take_stock(folder, term := Term(folder, gradebook), assignment)
                times.append(self._due_at(deliveries, assignment, found))
            return min(times)

    @contextlib.contextmanager
    def _in_turn(self) -> Iterator[None]:
        """Keep a server and a command from sending at the same time."""
        with (self._current().course.grades / "sending.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _due_at(self, deliveries: Deliveries, assignment: Assignment, found: list[Entry]) -> float:
        progress = deliveries.progress()
        own, whole = (progress.get(name, Progress()) for name in (assignment.id, ""))
        if not (active := [e for e in found if e.user and outbox.target(e.wanted, e.delivery) is not None]):
            deliveries.note(assignment.id, **_CLEARED)
            return math.inf
        waiting = (outbox.due_at(entry.wanted, entry.delivery) for entry in active if entry.state == "waiting")
        due = 0 if own.problem else min([own.read_at + REREAD_SECONDS, *waiting])
        return max(due, own.retry_at, whole.retry_at)

    def _note_failure(self, deliveries: Deliveries, assignment: Assignment, error: PlatformError) -> None:
        failures = deliveries.progress().get(assignment.id, Progress()).failures + 1
        wait = max(1, min(error.retry_after, _LONGEST_WAIT)) if error.retry_after else outbox.pause(failures)
        is_limit, retry_at = _is_rate_limit(error), self._clock() + wait
        is_lasting = failures >= outbox.MOST_FAILURES or not (error.may_pass or is_limit)
        deliveries.note(assignment.id, problem=str(error), failures=failures, needs_a_person=is_lasting)
        deliveries.note(assignment.id, retry_at=retry_at, is_rate_limited=is_limit)
        if is_limit:
            deliveries.note("", retry_at=retry_at, is_rate_limited=True)

    def _bring_up_to_date(
        self, service: GradeService, gradebook: Gradebook, assignment: Assignment, found: list[Entry]
    ) -> None:
        for item in self._line_items(service, gradebook, assignment, found):
            while self._round(service, gradebook, assignment, item) and not self.is_stopping:
                pass

    def _line_items(
        self, service: GradeService, gradebook: Gradebook, assignment: Assignment, found: list[Entry]
    ) -> list[LineItem]:
        """Return the assignment's columns. One is made only if the LMS has none, and there is a mark to put in it."""
        records, assignments = LtiRecords(gradebook.db), self._current().course.assignments
        known = {url: service.line_item(url) for url in records.line_items(assignment.id)}
        items = [item for item in known.values() if item]
        taken = [url for other in assignments for url in records.line_items(other.id)]
        free = [item for item in service.line_items if not any(is_same_place(item.id, url) for url in taken)]
        items += [item for item in free if item.resource_id == assignment.id]
        label = assignment.lms_column or assignment.title
        if not items and sum(label == (other.lms_column or other.title) for other in assignments) == 1:
            ids = {other.id for other in assignments}
            items = [item for item in free if item.label == label and item.resource_id not in ids][:1]
        if not items and (maximum := max((e.wanted.grade.maximum for e in found if e.wanted.grade), default=0)):
            items = [service.create(assignment.id, label, maximum)]
        if not (course := records.course()) or course.identity != service.course.identity:
            return []  # Staff have disconnected it meanwhile.
        for url in (url for url, item in known.items() if not item):
            records.forget_line_item(url)
        for item in items:
            records.put_line_item(assignment.id, item.id)
        return items

    def _round(self, service: GradeService, gradebook: Gradebook, assignment: Assignment, item: LineItem) -> bool:
        """Read a column, and send to it for as long as that reading is fresh. Return whether anything was sent."""
        started, now, results = time.monotonic(), self._clock(), service.results(item)
        changes, listed, folder = {}, {}, self._current()
        for entry in entries(folder, Term(folder, gradebook), assignment):
            mark = outbox.target(entry.wanted, entry.delivery)
            if entry.user and entry.line_item == item.id and mark is not None:
                there, listed[entry.user] = results.get(entry.user, Result()).found, entry
                new = outbox.reconciled(entry.delivery, mark, item.score_maximum or 0, there, now)
                changes[entry.user] = entry.delivery, new
        stored = Deliveries(gradebook.db).change(item.id, changes)
        due = [
            listed[user]._replace(delivery=new)
            for user, (_, new) in changes.items()
            if user in stored and new.state == "sending" and new.retry_at <= now
        ]
        due.sort(key=lambda entry: entry.delivery.failures)
        # Reading takes at most a fifth of the time, however large the class is.
        until = time.monotonic() + max(_ROUND_SECONDS, 4 * (time.monotonic() - started))
        for start in range(0, len(due), _BATCH):
            self._send_batch(service, Deliveries(gradebook.db), item, due[start : start + _BATCH], results, now)
            if time.monotonic() > until or self.is_stopping:
                take_stock(folder, Term(folder, gradebook), assignment)
                break
        return bool(due)

    def _send_batch(
        self,
        service: GradeService,
        deliveries: Deliveries,
        item: LineItem,
        batch: list[Entry],
        results: dict[str, Result],
        read_at: float,
    ) -> None:
        changed_at = {entry.user: results.get(entry.user, Result()).changed_at for entry in batch}
        going = {e.user: outbox.about_to_send(e.delivery, read_at, changed_at[e.user]) for e in batch}
        stored = deliveries.change(item.id, {entry.user: (entry.delivery, going[entry.user]) for entry in batch})
        # Each is as it was before, until it has gone out.
        outcomes = {entry.user: entry.delivery for entry in batch if entry.user in stored}
        try:
            for entry in (entry for entry in batch if entry.user in stored):
                user = entry.user
                outcomes[user] = delivery = going[user]
                try:
                    service.send(item, user, delivery, entry.wanted.submitted_at)
                    outcomes[user] = replace(delivery, is_accepted=True, submitted_at=entry.wanted.submitted_at)
                except PlatformError as error:
                    outcomes[user], may_go_on = self._after(service, error, entry.delivery, delivery)
                    if not may_go_on:
                        raise
        finally:
            deliveries.change(item.id, {user: (going[user], outcome) for user, outcome in outcomes.items()})

    def _after(
        self, service: GradeService, error: PlatformError, before: Delivery, tried: Delivery
    ) -> tuple[Delivery, bool]:
        """Return a delivery after its score has failed, and whether other students' may go on."""
        status, problem, now = error.status, str(error), self._clock()
        tried = replace(tried, status=status)
        turned_down = replace(tried, ours=before.ours)
        if isinstance(error, NoToken | ForeignAddress) or _is_rate_limit(error):
            return turned_down, False
        if status in (0, 408, 502, 503, 504):  # It may have arrived, and the fault is not this student's.
            return outbox.failed(tried, problem, now, math.inf), False
        if status >= 500:  # Moodle answers 500 for a locked grade.
            return outbox.failed(tried, problem, now, outbox.MOST_FAILURES), True
        # Canvas limits the rate with 403.
        tries = outbox.MOST_FAILURES if status in (401, 403, service.too_early_status) else 1
        return outbox.failed(turned_down, problem, now, tries), status not in (401, 403)


def hurry(gradebook: Gradebook, assignments: list[Assignment]) -> None:
    """Have these assignments' columns read at the next chance, though not before a rate limit has passed."""
    with gradebook.transaction():
        for assignment in assignments:
            Deliveries(gradebook.db).note(assignment.id, read_at=0, retry_at=0)


def _teachers_among(found: list[Entry], folder: CourseFolder, gradebook: Gradebook) -> set[str]:
    """Return the users whom Moodle will not grade, and whom only its list calls students: its non-editing teachers."""
    refused = [e for e in found if (e.state, e.delivery.status) == ("refused", 400) and e.student not in folder.listed]
    if not refused:
        return set()
    term = Term(folder, gradebook)
    marked = {s for a in folder.course.assignments for s, mark in term.marks(a).items() if mark.state != "missing"}
    return {entry.user for entry in refused if entry.student not in marked}


def _is_rate_limit(error: PlatformError) -> bool:
    return error.status == 429 or error.retry_after is not None
