"""Grades uploads as they arrive. The queue is the gradebook itself: every submission that has no result."""

from __future__ import annotations

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from autograder.course.model import Assignment, Course
from autograder.gradebook.results import Result
from autograder.gradebook.store import Gradebook, Submission, open_gradebook
from autograder.grading.batch import Batch, Graded, checks_hash_of
from autograder.grading.pool import Worker, core_count
from autograder.grading.secrets import require_confinement
from autograder.kit.errors import UserError
from autograder.marks.term import Term
from autograder.people.roster import Student
from autograder.reports.feedback import update_feedback
from autograder.workflows.courses import read_solution

# Work that takes longer gives up its lane, and goes on beside the others.
_SLOW_SECONDS = 1.0
_RETRY_SECONDS = 5.0
_log = logging.getLogger("autograder")


@dataclass(frozen=True)
class _Waiting:
    submission: int
    assignment: str
    student: str


class Queue:
    """`current` gives the course and roster as they are now."""

    def __init__(
        self, current: Callable[[], tuple[Course, dict[str, Student]]], lanes: int | None, confined: bool
    ) -> None:
        self._current, self._confined, self._lanes = current, confined, lanes or core_count()
        self._changed = threading.Condition()
        self._waiting: dict[int, _Waiting] = {}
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

    def start(self) -> None:
        with open_gradebook(self._current()[0].grades, create=True) as gradebook:
            for row in gradebook.ungraded():
                self.add(*row)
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

    def add(self, submission: int, assignment: str, student: str) -> None:
        with self._changed:
            self._waiting[submission] = _Waiting(submission, assignment, student)
            self._changed.notify_all()

    def warm(self, assignment: Assignment) -> None:
        """Start a worker ahead of the first upload."""
        with self._changed:
            has_one = any(batch.assignment_id == assignment.id for batch in (*self._idle, *self._busy))
            if not (has_one or self._warming or self._waiting or self._stopping):
                self._warming.add(assignment.id)
                self._spawn(self._warm, assignment)

    def _warm(self, assignment: Assignment) -> None:
        try:
            with contextlib.suppress(UserError, OSError), self._batch(self._current()[0], assignment) as batch:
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
                    del self._waiting[job.submission]
                    self._running[job.student] = time.monotonic()
                    self._spawn(self._run, job)
                else:
                    self._changed.wait(0.1 if self._waiting else None)

    def _next(self) -> _Waiting | None:
        """Oldest first, but those whose last upload was slow come last and never take the last places."""
        now = time.monotonic()
        quick = sum(now - began < _SLOW_SECONDS for began in self._running.values())
        if quick >= self._lanes or len(self._running) >= 6 * self._lanes:
            return None
        ready = [job for job in self._waiting.values() if job.student not in self._running]
        if len(self._running) >= 2 * self._lanes:
            ready = [job for job in ready if job.student not in self._slow_students]
        return min(ready, key=lambda job: (job.student in self._slow_students, job.submission), default=None)

    def _run(self, job: _Waiting) -> None:
        try:
            course, roster = self._current()
            with open_gradebook(course.grades, create=True) as gradebook:
                self._grade(job, Term(course, gradebook, roster, only=job.student), gradebook)
        except Exception as error:
            # Such as a full disk or a mistake in course.yml. The upload is safe, so it waits for better times.
            _log.error("Submission %d was not graded, and will be tried again: %s", job.submission, error)
            with self._changed:
                self._changed.wait_for(lambda: self._stopping, _RETRY_SECONDS)
                self._waiting[job.submission] = job
        finally:
            self.previews.pop(job.submission, None)
            with self._changed:
                took = time.monotonic() - self._running.pop(job.student)
                (self._slow_students.add if took > 5 * _SLOW_SECONDS else self._slow_students.discard)(job.student)
                self._changed.notify_all()

    def _grade(self, job: _Waiting, term: Term, gradebook: Gradebook) -> None:
        assignment, submission = term.course.assignment(job.assignment), gradebook.submission(job.submission)
        graded = self._graded(term.course, assignment, submission)
        with gradebook.transaction():
            if self._stopping or gradebook.history(job.submission):
                return
            gradebook.record(submission, graded.result, graded.source)
        update_feedback(term, assignment, [job.student])

    def _graded(self, course: Course, assignment: Assignment, submission: Submission) -> Graded:
        assert submission.id
        try:
            with self._batch(course, assignment) as batch:
                if not self._waiting and (preview := batch.preview(submission)):
                    self.previews[submission.id] = preview
                return batch.grade_now(submission)
        except UserError as error:
            reason = f"A fault of the grader: {error} Then run `autograder regrade {assignment.id}`."
            return Graded(submission, Result(submission.student, "needs_attention", 0, reason=reason, our_fault=True))

    @contextlib.contextmanager
    def _batch(self, course: Course, assignment: Assignment) -> Iterator[Batch]:
        """A warm worker if there is one for the checks as they are now."""
        solution = read_solution(course, assignment)
        wanted = (assignment.id, checks_hash_of(solution, self._confined))
        with self._changed:
            batch = next((b for b in reversed(self._idle) if (b.assignment_id, b.checks_hash) == wanted), None)
            if batch:
                self._idle.remove(batch)
        if not batch:
            if self._confined:
                require_confinement(solution, [course.root])
            batch = Batch(solution, [Worker(solution, self._confined)], self._confined).__enter__()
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
