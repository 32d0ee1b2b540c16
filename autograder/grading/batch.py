"""Grades stored submissions on all cores, and stores their results. The calling thread does all the storing."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder.gradebook.attempts import Attempt, Submission
from autograder.gradebook.results import Hold, Result, hold_for
from autograder.gradebook.store import Gradebook
from autograder.grading import requests
from autograder.grading.answer_key import AnswerKey, Findings
from autograder.grading.environment import environment_hash
from autograder.grading.pool import Worker, WorkerFault, in_parallel
from autograder.kit.files import digest_of
from autograder.languages.release import Release
from autograder.languages.unusable import HOLDS_NO_WORK, Unusable

# A commit waits for the disk, so results that finish this close together share one.
_COMMIT_SECONDS = 0.25


class Graded(NamedTuple):
    submission: int
    result: Result
    listing: dict[str, str]
    figures: tuple[bytes, ...] = ()


class Batch:
    """One version of an assignment's checks. Its workers are started by `start`, and ended by `close`."""

    def __init__(self, key: AnswerKey, releases: Sequence[Release], confined: bool) -> None:
        self.key, self._releases, self.checks_hash = key, releases, key.checks_hash()[:16]
        parts = [key.digest(), environment_hash(), str(confined), *(release.id for release in releases)]
        self.digest = digest_of({" ".join(parts): b""})[:16]
        self._workers: list[Worker] = []
        self._is_abandoned = False

    def is_current(self, attempt: Attempt) -> bool:
        """Whether grading the attempt again would give the same result."""
        return attempt.digest == self.digest and not attempt.our_fault

    def start(self, workers: list[Worker]) -> None:
        self._workers = workers
        try:
            for worker in workers:
                worker.start()
            self.max_score = workers[0].ask(requests.max_score)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def abandon(self) -> None:
        """Interrupt it, from any thread. What it was grading gets no result."""
        self._is_abandoned = True
        for worker in self._workers:
            worker.abandon()

    def warm(self) -> None:
        self._workers[0].ask(requests.warm)

    def preview(self, number: int, submission: Submission) -> Graded | None:
        """Run the public checks alone. That is not a result, and is never stored."""
        with contextlib.suppress(WorkerFault):
            if found := self._workers[0].ask(requests.preview, submission.files, self._releases):
                return Graded(number, self._result(submission, found), found.listing)
        return None

    def grade(
        self, numbers: Iterable[int], gradebook: Gradebook, advance: Callable[[], None], *, again: bool = False
    ) -> set[int]:
        """Grade these submissions, and return those that got a new result. Only `again` repeats a current one."""
        recorded: set[int] = set()
        finished: list[Graded] = []

        def is_wanted(number: int) -> bool:  # Another process may have got there first.
            return again or not self.is_current(gradebook.attempt(number))

        def submissions() -> Iterator[tuple[int, Submission]]:
            for number in numbers:
                if is_wanted(number):
                    yield number, gradebook.submission(number)
                else:
                    advance()

        def store() -> None:
            with gradebook.transaction():
                for graded in finished:
                    if is_wanted(graded.submission):
                        gradebook.record(*graded)
                        recorded.add(graded.submission)
            finished.clear()

        next_commit = 0.0
        try:
            with contextlib.closing(in_parallel(self._workers, self._grade_one, submissions())) as results:
                for graded in itertools.takewhile(lambda _: not self._is_abandoned, results):
                    finished.append(graded)
                    if time.monotonic() >= next_commit:
                        store()
                        next_commit = time.monotonic() + _COMMIT_SECONDS
                    advance()
        finally:
            if finished:
                store()
        return recorded

    def results(self, numbers: Iterable[int], gradebook: Gradebook, advance: Callable[[], None]) -> list[Graded]:
        """Grade these submissions, and store nothing."""
        submissions, found = ((number, gradebook.submission(number)) for number in numbers), []
        with contextlib.closing(in_parallel(self._workers, self._grade_one, submissions)) as results:
            for graded in results:
                found.append(graded)
                advance()
        return found

    def _grade_one(self, worker: Worker, numbered: tuple[int, Submission]) -> Graded:
        number, submission = numbered
        try:
            found = submission.problem or worker.ask(requests.examine, submission.files, self._releases)
        except WorkerFault as fault:
            found = Hold("fault", {"detail": f"{fault}."})
        if isinstance(found, Unusable):
            found = Hold(found.code, found.facts)
        result = self._result(submission, found)
        return Graded(number, result, *(({}, ()) if isinstance(found, Hold) else (found.listing, found.figures)))

    def _result(self, submission: Submission, found: Findings | Hold) -> Result:
        result = Result("", "needs_attention", self.max_score, checks_hash=self.checks_hash, digest=self.digest)
        result = replace(result, submission_hash=submission.hash)
        if isinstance(found, Hold):
            return replace(result, hold=found, is_blank=found.code in HOLDS_NO_WORK)
        result = replace(result, checks=found.checks, notes=found.notes, file=found.file, release=found.release)
        result = replace(result, work_hash=found.work_hash[:16], is_blank=found.is_blank)
        if hold := hold_for(found.checks):
            return replace(result, hold=hold)
        return replace(result, status="graded")
