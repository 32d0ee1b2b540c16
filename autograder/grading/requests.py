"""What the coordinator asks of a worker. Kept apart so that the coordinator need not import pytest or numpy."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from autograder.grading.answer_key import Examiner, Findings
from autograder.languages.release import Release
from autograder.languages.unusable import Unusable


def max_score(examiner: Examiner) -> float:
    return examiner.max_score()


def examine(examiner: Examiner, files: dict[str, bytes], releases: Sequence[Release]) -> Findings | Unusable:
    try:
        return examiner.examine(files, releases)
    except Unusable as problem:
        return problem


def preview(examiner: Examiner, files: dict[str, bytes], releases: Sequence[Release]) -> Findings | None:
    with contextlib.suppress(Unusable):
        return examiner.preview(files, releases)
    return None


def warm(examiner: Examiner) -> None:
    examiner.warm()
