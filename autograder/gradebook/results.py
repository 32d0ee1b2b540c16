"""What grading found in one submission."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from autograder.kit.causes import Cause
from autograder.kit.results import CheckResult, Note, total
from autograder.languages.unusable import UNUSABLE_WORDS

ResultStatus = Literal["graded", "missing", "needs_attention"]


@dataclass(frozen=True)
class Hold:
    """Why work needs a person: a code with facts. `reports.wording` has the words."""

    code: str
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def is_about_upload(self) -> bool:
        """Whether the student can put it right, and so may read it."""
        return self.code in UNUSABLE_WORDS


@dataclass(frozen=True)
class Result:
    student: str
    status: ResultStatus
    max_score: float
    checks: tuple[CheckResult, ...] = ()
    notes: tuple[Note, ...] = ()
    hold: Hold | None = None
    file: str = ""
    submission_hash: str = ""
    # The version of the checks. It is empty if that is not known.
    checks_hash: str = ""
    # Covers the engine, the packages and the releases too: grading again with the same digest gives the same result.
    digest: str = ""
    # These three are as in `Findings`. An upload that provably holds no work is blank too.
    work_hash: str = ""
    is_blank: bool = False
    release: str = ""
    # The blobs of the figures that the work drew.
    figures: tuple[str, ...] = ()
    # Never stored: an override is a decision of its own.
    overridden_score: float | None = None

    @property
    def score(self) -> float | None:
        if self.overridden_score is not None:
            return self.overridden_score
        return total(check.score for check in self.checks) if self.status == "graded" else None

    @property
    def our_fault(self) -> bool:
        return self.hold is not None and not self.hold.is_about_upload


def hold_for(checks: Iterable[CheckResult]) -> Hold | None:
    """Return why a person is needed, if any check could not be judged. A fault of ours comes first."""
    broken = [check for check in checks if check.status == "grader_error"]
    ours = [check for check in broken if check.cause in (None, Cause("our_fault"))]
    if not broken:
        return None
    first, more = (ours or broken)[0], f" and {len(broken) - 1} more" * (len(broken) > 1)
    message = first.evidence.message if first.evidence else ""
    if first.cause and not ours:
        message = message.partition("\n")[0] if first.cause.code == "denied" else str(first.cause)
    details = f"{first.id}{more}: {' '.join(message.split())}"
    return Hold("broken_checks" if ours else "not_judged", {"details": details})
