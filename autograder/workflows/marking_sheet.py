"""The answers as a sheet to fill in, and the marks in one that is filled in."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from autograder.course.model import Assignment
from autograder.course.numbers import parse_points
from autograder.course.tables import key_of, read_table
from autograder.gradebook.decisions import HAND_MARK
from autograder.kit.errors import UserError
from autograder.kit.results import format_points
from autograder.reports.legible import legible
from autograder.reports.listing import as_one_text
from autograder.reports.tables import Cell
from autograder.workflows.answers import Answer, Version, answers, brief_of
from autograder.workflows.marking import GivenMark, line_numbers, numbers_of, together
from autograder.workflows.staff_decisions import StaffDecisions

_HEADER = ("student", "question", "answer", "rubric", "max", "points", "comment", "version", "lines")
_LONGEST_CELL = 30_000


def marking_sheet(staff: StaffDecisions, assignment: Assignment) -> list[list[Cell]]:
    term, briefs = staff.term, brief_of(staff.folder, assignment)
    rows: list[list[Cell]] = [[*_HEADER]]
    # A group has one row, under one of its members.
    once = {(answer.attempt.id, answer.check.id): answer for answer in [*answers(term, assignment)][::-1]}
    for answer in sorted(once.values(), key=lambda answer: (answer.check.id, answer.student)):
        check = answer.check
        whole = f"{check.cause or ''}\n{as_one_text(term.listing(term.mark(assignment, answer.student)))}".lstrip("\n")
        text = legible(check.answer or whole)[:_LONGEST_CELL]
        if check.all_pictures or check.has_unshown_pictures or answer.drawn:
            text = f"(This work has pictures, which a sheet cannot show.)\n\n{text}"
        scheme = [briefs[check.id].mark_scheme] if check.id in briefs else []
        scheme += [f"[{n}] {line.text} ({format_points(line.points)})" for n, line in enumerate(answer.rubric.lines, 1)]
        lines = " ".join(map(str, numbers_of(answer.earned, answer.rubric))) or "none"
        rows.append(
            [
                *(answer.student, check.id, text, "; ".join(filter(None, scheme)), check.max_score),
                *(check.score, check.comment, str(answer.version), lines if answer.has_lines else ""),
            ]
        )
    if len(rows) == 1:
        raise UserError(f"Nothing in {assignment.id} is for a person to mark.")
    return rows


def read_marking_sheet(staff: StaffDecisions, assignment: Assignment, path: Path) -> list[GivenMark]:
    """Return the marks of the rows that were filled in or changed."""
    needed = {"student", "question"}
    table = read_table(
        path,
        lambda keys: needed <= set(keys) and not {"points", "lines"}.isdisjoint(keys),
        "the columns student, question and points",
    )
    columns = [table.column(name) for name in ("student", "question", "points", "lines", "version")]
    comments = table.column("comment", "comments")
    if comments is None and (unknown := [title for title in table.header if key_of(title) not in ("", *_HEADER)]):
        raise UserError(f"{table.name} has no column `comment`, so `{unknown[0]}` would be lost. Rename or remove it.")
    # A spreadsheet drops leading zeros from an id, but leaves the version alone.
    owners = {a.id: s for s, own in sorted(staff.term.book(assignment).attempts.items(), reverse=True) for a in own}
    current = {(answer.student, answer.check.id.casefold()): answer for answer in answers(staff.term, assignment)}
    entries: dict[tuple[str, str], GivenMark] = {}
    problems = []
    for number, row in table.rows.items():
        student, question, points, lines, version = ("" if c is None else _as_typed(row[c]) for c in columns)
        place, comment = f"{table.name}, row {number}", None if comments is None else _as_typed(row[comments])
        try:
            if not (points or lines):
                if comment:
                    raise ValueError("there is a comment, but no points.")
                continue
            if not (student and question):
                raise ValueError("there are points, but no student or question.")
            if comment and re.fullmatch(r"#[A-Z]+[?!]", comment):
                raise ValueError(
                    f"a spreadsheet has made {comment} of the comment. Type it again, after an apostrophe."
                )
            seen = Version.parse(version) if version else None
            owner = owners.get(seen.attempt, "") if seen else ""
            student = owner if owner and owner.lstrip("0") == student.lstrip("0") else staff.student(student)
            given = parse_points(points) if points else None
            entry = GivenMark(student, question, given, comment, seen, place, line_numbers(lines) if lines else None)
            if entries.setdefault((student, question.casefold()), entry) != entry:
                raise ValueError(f"{student} has two different marks for {question}.")
        except (ValueError, UserError) as error:
            problems.append(UserError(f"{place}: {error}"))
    if problems:
        raise together(problems, is_sheet=True)
    edited = (_edited(staff, assignment, entry, current.get(key)) for key, entry in entries.items())
    return [entry for entry in edited if entry]


def _edited(staff: StaffDecisions, assignment: Assignment, entry: GivenMark, answer: Answer | None) -> GivenMark | None:
    """Return what the marker means by a row, or None if it is as the sheet was made."""
    if not (answer and entry.version):
        return entry
    if answer.is_overridden:  # A sheet may show the override in the mark's place.
        shown = staff.check_of(staff.term.mark(assignment, entry.student), answer.check.id)
        if (entry.points, entry.comment, entry.lines) == (shown.score, shown.comment, None):
            return None
    seen = staff.gradebook.decisions.by_id(entry.version.decision)
    if not (seen and seen.kind is HAND_MARK and seen.value):
        # Points that the sheet came with, such as another grader's, give way to lines.
        is_left = entry.lines is not None and not answer.given and entry.points == answer.check.score
        return replace(entry, points=None) if is_left else entry
    points, marking = answer.rubric.applied_to(seen.value)
    lines = numbers_of([line.key for line in marking.lines if line.is_earned], answer.rubric)
    if entry.points not in (points, seen.value.points):
        return entry
    if entry.lines is None or (entry.lines == lines and seen.value.lines):
        return None if entry.comment in (None, seen.value.comment) else entry
    # The lines were changed and the points left standing, so the points follow the lines.
    return replace(entry, points=None, adjustment=marking.adjustment)


def _as_typed(cell: str) -> str:
    """Without the apostrophe that kept it from being a formula."""
    return re.sub(r"^'(?=[=+@-])", "", cell)
