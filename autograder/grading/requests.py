"""What the coordinator asks of a worker. Kept apart so that the coordinator need not import pytest or numpy."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from autograder.grading.solution import Solution
from autograder.kit.errors import UserError
from autograder.kit.results import CheckResult, Note
from autograder.kit.work import Work
from autograder.languages.python.finding import Wanted
from autograder.submissions.entries import Unusable

if TYPE_CHECKING:
    from autograder.grading.grader import Grader


@dataclass(frozen=True)
class Findings:
    file: str
    # The text that line numbers refer to.
    source: str
    checks: tuple[CheckResult, ...]
    notes: tuple[Note, ...]
    # Why some checks are a `grader_error`, if any are.
    fault: str = ""


class Examiner(Protocol):
    """It reads the upload too, so that no student's text can stall the coordinator or the server."""

    def max_score(self) -> float: ...

    def examine(self, files: dict[str, bytes]) -> Findings:
        """Raises Unusable if a person must look."""

    def preview(self, files: dict[str, bytes]) -> Findings | None:
        """The public checks alone, if they can run apart from the others."""

    def warm(self) -> None:
        """Does beforehand what the first preview would wait for."""


def wanted_by(solution: Solution) -> Wanted:
    stub = ""
    with contextlib.suppress(UserError):  # Bad markers are for `verify` to report; they change no mark.
        stub = solution.stub()
    return Wanted(solution.id, tuple(solution.names()), stub)


def max_score(examiner: Examiner) -> float:
    return examiner.max_score()


def examine(examiner: Examiner, files: dict[str, bytes]) -> Findings | Unusable:
    try:
        return examiner.examine(files)
    except Unusable as problem:
        return problem


def preview(examiner: Examiner, files: dict[str, bytes]) -> Findings | None:
    with contextlib.suppress(Unusable):
        return examiner.preview(files)
    return None


def warm(examiner: Examiner) -> None:
    examiner.warm()


def grade_within(
    grader: Grader, work: Work, memory_mb: int, started: float, deadline: float
) -> tuple[tuple[CheckResult, ...], tuple[Note, ...]]:
    from autograder.integrations.gradescope import budget

    return budget.grade_within(grader, work, memory_mb, started, deadline)
