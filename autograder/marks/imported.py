"""Marks, extensions and penalties that another grader keeps. They are only read, and our decisions come first."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from autograder.gradebook.results import Result
from autograder.kit.causes import Cause
from autograder.kit.results import CheckResult, CheckStatus, Note


@dataclass(frozen=True)
class ImportedMark:
    points: float | None = None
    extra_credit: float = 0
    comment: str = ""


@dataclass(frozen=True)
class ImportedRecord:
    """What the other grader has on one student's work."""

    # The marks and the penalty are for the work handed in at this time.
    submitted_at: datetime | None = None
    extension: timedelta | None = None
    # None if no penalty has been worked out.
    penalty: float | None = None
    # By "<notebook>/<cell>".
    marks: dict[str, ImportedMark] = field(default_factory=dict)

    def applied_to(self, result: Result) -> Result:
        marks = {short: mark for name, mark in self.marks.items() for short in (name.rpartition("/")[2], name)}
        ids = {check.id for check in result.checks}
        # An answer that tests judge has no points of its own, but may have a comment.
        notes = [
            Note(Cause("comment", {"name": name, "text": mark.comment}))
            for name, mark in self.marks.items()
            if ids and mark.comment and not ids & {name, name.rpartition("/")[2]}
        ]
        checks = tuple(_marked(check, marks[check.id]) if check.id in marks else check for check in result.checks)
        return replace(result, checks=checks, notes=(*result.notes, *notes))


@dataclass(frozen=True)
class Imports:
    """What the other grader has on one assignment."""

    records: dict[str, ImportedRecord] = field(default_factory=dict)
    # Whether late penalties come from code that only the other grader runs.
    sets_penalties: bool = False


def with_points(check: CheckResult, points: float, comment: str) -> CheckResult:
    """Return the check with the points that a person gave it."""
    cause = None if check.by_hand or check.status == "grader_error" else check.cause
    status: CheckStatus = "passed" if points >= check.max_score else "failed"
    return replace(check, status=status, score=points, comment=comment, cause=cause)


def _marked(check: CheckResult, mark: ImportedMark) -> CheckResult:
    points = check.score if mark.points is None else mark.points
    if points is None or (mark.points is None and not mark.extra_credit):
        return replace(check, comment=mark.comment)
    return with_points(check, points + mark.extra_credit, mark.comment or ("" if check.by_hand else "Set by staff."))
