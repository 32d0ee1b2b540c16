"""What grading found in one submission."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from autograder.kit.results import CheckResult, Note, total

ResultStatus = Literal["graded", "missing", "needs_attention"]


@dataclass(frozen=True)
class Result:
    student: str
    status: ResultStatus
    max_score: float
    checks: tuple[CheckResult, ...] = ()
    notes: tuple[Note, ...] = ()
    # Why a person must look. If the fault is ours, this is for staff only.
    reason: str = ""
    our_fault: bool = False
    file: str = ""
    submission_hash: str = ""
    checks_hash: str = ""
    # Never stored: an override is a decision of its own.
    overridden_score: float | None = None

    @property
    def score(self) -> float | None:
        if self.overridden_score is not None:
            return self.overridden_score
        return total(check.score for check in self.checks) if self.status == "graded" else None
