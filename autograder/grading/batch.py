"""Grades many submissions on all cores. The calling thread is the gradebook's only writer."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from autograder.gradebook.results import Result
from autograder.gradebook.store import Gradebook, Submission
from autograder.grading import requests
from autograder.grading.answer_key import AnswerKey
from autograder.grading.environment import environment_hash
from autograder.grading.pool import Worker, WorkerFault, in_parallel
from autograder.kit.files import digest_of
from autograder.languages.unusable import Unusable


@dataclass(frozen=True)
class Graded:
    submission: Submission
    result: Result
    # The text that line numbers refer to.
    source: str = ""


def checks_hash_of(key: AnswerKey, confined: bool) -> str:
    """Two results of one submission with this hash are the same."""
    return digest_of({key.digest(): b"", environment_hash(): b"%d" % confined})


class Batch:
    def __init__(self, key: AnswerKey, workers: list[Worker], confined: bool) -> None:
        self._workers, self._releases = workers, [key.release()]
        self.assignment_id = key.id
        self.checks_hash = checks_hash_of(key, confined)

    def __enter__(self) -> Batch:
        try:
            for worker in self._workers:
                worker.start()
            self.max_score = self._workers[0].ask(requests.max_score)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def abandon(self) -> None:
        """Interrupt it, from any thread."""
        for worker in self._workers:
            worker.abandon()

    def warm(self) -> None:
        self._workers[0].ask(requests.warm)

    def preview(self, submission: Submission) -> Graded | None:
        """The public checks alone. It is not a result, and is never stored."""
        with contextlib.suppress(WorkerFault):
            if found := self._workers[0].ask(requests.preview, submission.files, self._releases):
                result = Result(submission.student, "graded", 0, found.checks, found.notes, file=found.file)
                return Graded(submission, result, next(iter(found.listing.values())))
        return None

    def grade_now(self, submission: Submission) -> Graded:
        """In the calling thread, without storing it."""
        return self._grade_one(self._workers[0], submission)

    def grade(
        self, submissions: Iterable[Submission], gradebook: Gradebook, advance: Callable[[], None], *, again: bool
    ) -> None:
        """Stores each as it finishes. Without `again`, one that has a result of these same checks is skipped."""

        def is_done(submission: Submission) -> bool:
            return not again and gradebook.has_result(submission, self.checks_hash)

        def to_grade() -> Iterator[Submission]:
            for submission in submissions:
                if is_done(submission):
                    advance()
                else:
                    yield submission

        with contextlib.closing(in_parallel(self._workers, self._grade_one, to_grade())) as finished:
            for graded in finished:
                with gradebook.transaction():
                    if not is_done(graded.submission):  # Another batch may have got there first.
                        gradebook.record(graded.submission, graded.result, graded.source)
                advance()

    def _grade_one(self, worker: Worker, submission: Submission) -> Graded:
        result = Result(submission.student, "needs_attention", self.max_score, reason=submission.problem)
        result = replace(result, submission_hash=submission.hash, checks_hash=self.checks_hash)
        if submission.problem:
            return Graded(submission, result)
        try:
            found = worker.ask(requests.examine, submission.files, self._releases)
        except WorkerFault as fault:
            return Graded(submission, replace(result, reason=f"A fault of the grader: {fault}.", our_fault=True))
        if isinstance(found, Unusable):
            return Graded(submission, replace(result, reason=str(found)))
        result = replace(result, checks=found.checks, notes=found.notes, file=found.file)
        if broken := [check for check in found.checks if check.status == "grader_error"]:
            details = " ".join(f"{c.id}: {c.evidence.message.rstrip('.') if c.evidence else ''}." for c in broken)
            reason = f"A fault of the grader: {details} Run `autograder verify`."
            return Graded(
                submission, replace(result, reason=reason, our_fault=True), next(iter(found.listing.values()))
            )
        return Graded(submission, replace(result, status="graded"), next(iter(found.listing.values())))
