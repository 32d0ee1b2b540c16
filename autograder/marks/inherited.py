"""Brings marks, comments and extensions that were given in nbgrader into ours. They are read, never stored."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from autograder.course.inherited import CellMark, Record
from autograder.gradebook.decisions import Decision
from autograder.gradebook.results import Result
from autograder.kit.results import CheckResult, Note


def extensions_in(records: Mapping[str, Record], due: datetime | None) -> dict[str, dict[str, Decision]]:
    """In the shape of standing decisions."""
    return {
        student: {"": Decision(0, "extension", "", student, "", (due + record.extension).isoformat(), "", "", "")}
        for student, record in records.items()
        if due and record.extension
    }


def with_marks(result: Result, record: Record) -> Result:
    ids = {check.id for check in result.checks}
    # An answer that tests judge has no points of its own, but may have a comment.
    notes = [
        Note(f"Comment on `{name}`: {mark.comment}")
        for name, mark in record.marks.items()
        if ids and mark.comment and not ids & {name, name.rpartition("/")[2]}
    ]
    checks = tuple(_marked(check, record.mark_for(check.id)) for check in result.checks)
    return replace(result, checks=checks, notes=(*result.notes, *notes))


def _marked(check: CheckResult, mark: CellMark | None) -> CheckResult:
    if not mark:
        return check
    points = check.score if mark.points is None else mark.points
    if points is None or (mark.points is None and not mark.extra_credit):
        return replace(check, comment=mark.comment)
    points += mark.extra_credit
    check = replace(check, cause="") if check.by_hand or check.status == "grader_error" else check
    comment = mark.comment or ("" if check.by_hand else "Set by staff.")
    return replace(check, status="passed" if points >= check.max_score else "failed", score=points, comment=comment)
