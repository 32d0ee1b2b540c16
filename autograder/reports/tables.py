"""The gradebook as tables and JSON."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from autograder.course.model import Assignment
from autograder.course.scales import as_percent
from autograder.kit.results import format_points
from autograder.marks.final import Finals
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.people.roster import Student
from autograder.reports.wording import hold_with_command
from autograder.reports.working import held_back_by

Cell = str | float | None


def results_json(term: Term, assignment: Assignment, marks: Iterable[Mark], max_score: float | None) -> dict[str, Any]:
    record = {
        "assignment": assignment.id,
        "max_score": _number(max_score),
        "results": [_result(term, m) for m in marks],
    }
    return record | ({"checks_changed": True} if term.book(assignment).checks_have_changed else {})


def marks_table(term: Term, assignments: list[Assignment], per_check: bool = False) -> list[list[Cell]]:
    """Scores after overrides and late penalties. Work without one is an empty cell, never 0."""
    columns: dict[str, dict[str, Cell]] = {}
    for assignment in assignments:
        marks = term.marks(assignment)
        for student, mark in marks.items() if per_check else ():
            is_outdated = mark.attempt and term.book(assignment).is_outdated(mark.attempt)
            for check in () if mark.earned is None or is_outdated else term.result(mark).checks:
                columns.setdefault(f"{assignment.id}:{check.id}", {})[student] = check.score
        if per_check and any(mark.penalty for mark in marks.values()):
            columns[f"{assignment.id}:late penalty"] = {
                student: mark.penalty or None for student, mark in marks.items()
            }
        columns[assignment.id] = {s: "excused" if mark.state == "excused" else mark.score for s, mark in marks.items()}
    students = sorted({student for assignment in assignments for student in term.marks(assignment)})
    rows = [[*_person(term, student), *(column.get(student) for column in columns.values())] for student in students]
    return [["student", "name", "email", *columns], *rows]


def finals_table(finals: Finals) -> list[list[Cell]]:
    term = finals.term
    header: list[Cell] = ["student", "name", "email", *(f"{name} %" for name in finals.categories)]
    rows = [[*header, "total %", "grade", "passed", "held back by"]]
    for student in sorted(term.roster) or term.students():
        final = finals.of(student)
        shares = [*map(final.shares.get, finals.categories), final.share]
        percents = [None if share is None else float(as_percent(share)) for share in shares]
        passed = {None: "", True: "yes", False: "no"}[final.passed]
        rows.append([*_person(term, student), *percents, final.grade, passed, held_back_by(final)])
    return rows


def to_csv(rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(
        [as_text(cell) if isinstance(cell, str) else format_points(cell, 6) for cell in row] for row in rows
    )
    return text.getvalue()


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell


def _person(term: Term, student: str) -> list[Cell]:
    person = term.roster.get(student) or Student(student)
    return [student, person.name, person.email]


def _result(term: Term, mark: Mark) -> dict[str, Any]:
    result = term.result(mark)
    checks = [
        {"id": check.id, "status": check.status, "score": _number(check.score), "max_score": _number(check.max_score)}
        | ({"through": list(check.through)} if check.through else {})
        for check in result.checks
    ]
    record: dict[str, Any] = {
        "student": mark.student,
        "status": result.status,
        "score": _number(result.score),
        "checks": checks,
    }
    if mark.state != "practice" and (hold := mark.hold or result.hold):
        record |= {"hold": hold.code, "reason": hold_with_command(hold, mark)}
    if mark.group:
        record["group"] = mark.group
    # Only where policy or a person makes the mark something other than the score.
    if mark.score != result.score or mark.state in ("excused", "practice"):
        record["mark"] = {"state": mark.state, "penalty": _number(mark.penalty), "score": _number(mark.score)}
    return record


def _number(points: float | None) -> float | None:
    return int(points) if points is not None and points == int(points) else points
