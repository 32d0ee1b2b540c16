"""Grades uploads as they arrive. The queue is the gradebook itself: every submission that has no result."""

from __future__ import annotations

import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment
from autograder.gradebook.database import StorageError
from autograder.gradebook.results import Hold, Result
from autograder.gradebook.store import Gradebook, open_gradebook
from autograder.grading.batch import Batch, Graded
from autograder.grading.pool import Worker, core_count
from autograder.grading.secrets import require_confinement
from autograder.kit.errors import UserError, count
from autograder.marks.term import Term
from autograder.reports.feedback import affected, update_feedback
from autograder.workflows.grading import grade_on_record

# Work that takes longer gives up its lane, and goes on beside the others.
_SLOW_SECONDS = 1.0
_RETRY_SECONDS = 5.0
_WHO = "the server"
_log = logging.getLogger("autograder")


@dataclass(frozen=True)
class _Job:
    # None to regrade all that other checks have graded.
    submission: int | None
    assignment: str
    # Jobs with one key run one at a time.
    key: str


class Queue:
    def __init__(self, current: Callable[[], CourseFolder], lanes: int | None, confined: bool) -> None:
        """`current` returns the course as it is now."""
        self._current, self._confined, self._lanes = current, confined, lanes or core_count()
        self._changed = threading.Condition()
        self._waiting: set[_Job] = set()
        # When each student's present job began. A student has one at a time.
        self._running: dict[str, float] = {}
        self._slow_students: set[str] = set()
        self._idle: list[Batch] = []
        self._busy: set[Batch] = set()
        self._warming: set[str] = set()
        self._threads: list[threading.Thread] = []
        self._stopping = False
        # The public checks of work that is still being graded.
        self.previews: dict[int, Graded] = {}
        # The submissions that wait for their first try, or are having it.
        self.under_way: frozenset[int | None] = frozenset()

    def start(self) -> None:
        folder = self._current()
        with open_gradebook(folder.course.grades, create=True) as gradebook:
            known = {assignment.id for assignment in folder.course.assignments}
            for row in (row for row in gradebook.ungraded() if row[1] in known):
                self.add(*row)
            for book in map(Term(folder, gradebook).book, folder.course.assignments):
                if any(book.is_outdated(attempt) for attempt in book.uploads):
                    self._add_regrade(book.assignment)
        self._spawn(self._dispatch)

    def stop(self) -> None:
        """What is interrupted stays in the queue."""
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
            for batch in self._busy:
                batch.abandon()
        for thread in list(self._threads):
            thread.join()
        for batch in self._idle:
            batch.close()

    def add(self, submission: int | None, assignment: str, key: str) -> None:
        with self._changed:
            self._waiting.add(_Job(submission, assignment, key))
            self.under_way |= {submission}
            self._changed.notify_all()

    def _add_regrade(self, assignment: Assignment) -> None:
        self.add(None, assignment.id, f"regrade {assignment.id}")

    def warm(self, assignment: Assignment) -> None:
        """Start a worker ahead of the first upload."""
        with self._changed:
            has_one = any(batch.key.id == assignment.id for batch in (*self._idle, *self._busy))
            if not (has_one or self._warming or self._waiting or self._stopping):
                self._warming.add(assignment.id)
                self._spawn(self._warm, assignment)

    def _warm(self, assignment: Assignment) -> None:
        try:
            folder = self._current()
            with (
                contextlib.suppress(UserError, OSError),
                open_gradebook(folder.course.grades, create=True) as gradebook,
                self._batch(folder, gradebook, assignment) as batch,
            ):
                batch.warm()
        finally:
            self._warming.discard(assignment.id)

    def _spawn(self, target: Callable[..., None], *args: object) -> None:
        thread = threading.Thread(target=target, args=args, daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def _dispatch(self) -> None:
        with self._changed:
            while not self._stopping:
                if job := self._next():
                    self._waiting.remove(job)
                    self._running[job.key] = time.monotonic()
                    self._spawn(self._run, job)
                else:
                    self._changed.wait(0.1 if self._waiting else None)

    def _next(self) -> _Job | None:
        """Oldest first, but those whose last upload was slow come last and never take the last places."""
        now = time.monotonic()
        quick = sum(now - began < _SLOW_SECONDS for began in self._running.values())
        if quick >= self._lanes or len(self._running) >= 6 * self._lanes:
            return None
        ready = [job for job in self._waiting if job.key not in self._running]
        if len(self._running) >= 2 * self._lanes:
            ready = [job for job in ready if job.key not in self._slow_students]
        return min(ready, key=lambda job: (job.key in self._slow_students, job.submission or math.inf), default=None)

    def _run(self, job: _Job) -> None:
        try:
            folder = self._current()
            with open_gradebook(folder.course.grades, create=True) as gradebook:
                assignment = folder.course.assignment(job.assignment)
                if job.submission:
                    self._grade(folder, gradebook, assignment, job.submission)
                else:
                    self._regrade(folder, gradebook, assignment)
        except Exception as error:
            # Such as a full disk or a mistake in course.yml. The upload is safe, so it waits for better times.
            _log.error("Work for %s was not graded, and will be tried again: %s", job.assignment, error)
            with self._changed:
                self._changed.wait_for(lambda: self._stopping, _RETRY_SECONDS)
                self._waiting.add(job)
        finally:
            self.previews.pop(job.submission or 0, None)
            with self._changed:
                self.under_way -= {job.submission}
                took = time.monotonic() - self._running.pop(job.key)
                (self._slow_students.add if took > 5 * _SLOW_SECONDS else self._slow_students.discard)(job.key)
                self._changed.notify_all()

    def _grade(self, folder: CourseFolder, gradebook: Gradebook, assignment: Assignment, number: int) -> None:
        try:
            with self._batch(folder, gradebook, assignment) as batch:
                if not self._waiting and (preview := batch.preview(number, gradebook.submission(number))):
                    self.previews[number] = preview
                batch.grade([number], gradebook, lambda: None)
        except StorageError:
            raise
        except UserError as error:
            result = Result("", "needs_attention", 0, hold=Hold("fault", {"detail": str(error)}))
            with gradebook.transaction():
                if not (self._stopping or gradebook.history(number)):
                    gradebook.record(number, result, {})
        else:
            if gradebook.has_other_checks(assignment.id, folder.checks_hash(assignment)):
                self._add_regrade(assignment)
        term = Term(folder, gradebook)
        for owner in affected(term, assignment, term.owners(assignment.id, gradebook.attempt(number).filed_under)):
            update_feedback(Term(folder, gradebook, only=owner), assignment, [owner])

    def _regrade(self, folder: CourseFolder, gradebook: Gradebook, assignment: Assignment) -> None:
        term = Term(folder, gradebook)
        try:
            with self._batch(folder, gradebook, assignment) as batch:
                attempts = term.book(assignment).uploads
                if not (numbers := [a.id for a in attempts if a.checks_hash not in (None, batch.checks_hash)]):
                    return
                changes = grade_on_record(folder, term, batch, numbers, _WHO)
        except UserError as error:  # The checks are broken for now. The next upload tries again.
            _log.error("%s was not regraded: %s", assignment.id, error)
            return
        _log.warning("The checks of %s changed, and so did %s.", assignment.id, count(len(changes), "mark"))
        update_feedback(Term(folder, gradebook), assignment)

    @contextlib.contextmanager
    def _batch(self, folder: CourseFolder, gradebook: Gradebook, assignment: Assignment) -> Iterator[Batch]:
        """Lend a worker for the checks as they are now: a warm one, if there is one."""
        batch = Batch(folder.answer_key(assignment), folder.releases(assignment, gradebook), self._confined)
        wanted = (assignment.id, batch.digest)
        with self._changed:
            if warm := next((other for other in reversed(self._idle) if (other.key.id, other.digest) == wanted), None):
                self._idle.remove(batch := warm)
        if not warm:
            if self._confined:
                require_confinement(batch.key, [folder.course.root])
            batch.start([Worker(batch.key, self._confined)])
        with self._changed:
            self._busy.add(batch)
            if self._stopping:
                batch.abandon()
        try:
            yield batch
        finally:
            with self._changed:
                self._busy.remove(batch)
                self._idle.append(batch)
                surplus = self._idle.pop(0) if len(self._idle) > 2 * self._lanes + 2 else None
            if surplus:
                surplus.close()
