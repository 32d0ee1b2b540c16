"""The answers as a sheet to fill in, and the marks in one that is filled in."""

from __future__ import annotations

import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from autograder.course.model import Assignment
from autograder.course.numbers import parse_points
from autograder.course.tables import key_of, read_table
from autograder.gradebook.decisions import HAND_MARK
from autograder.kit.errors import UserError
from autograder.kit.results import format_points
from autograder.marks.book import Book
from autograder.reports.legible import legible
from autograder.reports.listing import as_one_text
from autograder.reports.tables import Cell
from autograder.workflows.answers import Answer, Version, answers, answers_once, brief_of
from autograder.workflows.marking import GivenMark, line_numbers, numbers_of, together
from autograder.workflows.staff_decisions import StaffDecisions
from autograder.workflows.versions import token

_HEADER = ("student", "question", "answer", "rubric", "max", "points", "comment", "version", "lines", "original")
_LONGEST_CELL = 30_000


class _Shown(NamedTuple):
    """What a row held when the sheet was made, which tells what the marker changed.

    The column `original` has it after a copy of the version, so that clearing `version` only waives a conflict.
    """

    points: float | None
    lines: tuple[int, ...] | None
    # A hash of it.
    comment: str

    @classmethod
    def of(cls, points: float | None, lines: tuple[int, ...] | None, comment: str) -> _Shown:
        return cls(points, lines, token(comment.strip().splitlines())[:8])

    @classmethod
    def parse(cls, text: str) -> _Shown:
        if not (found := re.fullmatch(r"(\d+(?:\.\d+)?)?:(none|[\d+]+)?:(\w+)", text.lower(), re.ASCII)):
            raise ValueError("its `original` was changed. Put it back, or clear it.")
        return cls(float(found[1]) if found[1] else None, line_numbers(found[2]) if found[2] else None, found[3])

    def __str__(self) -> str:
        points = "" if self.points is None else f"{self.points:.9f}".rstrip("0").rstrip(".")
        lines = "" if self.lines is None else "+".join(map(str, self.lines)) or "none"
        return f"{points}:{lines}:{self.comment}"

    def has_points(self, points: float | None) -> bool:
        return points is not None and self.points is not None and abs(points - self.points) < 1e-6

    def is_left_in(self, entry: GivenMark) -> bool:
        is_comment_left = entry.comment is None or self.of(None, None, entry.comment).comment == self.comment
        return self.has_points(entry.points) and entry.lines in (None, self.lines) and is_comment_left


def marking_sheet(staff: StaffDecisions, assignment: Assignment) -> list[list[Cell]]:
    term, briefs = staff.term, brief_of(staff.folder, assignment)
    rows: list[list[Cell]] = [[*_HEADER]]
    for answer in sorted(answers_once(term, assignment), key=lambda answer: (answer.check.id, answer.student)):
        check = answer.check
        whole = f"{check.cause or ''}\n{as_one_text(term.listing(term.mark(assignment, answer.student)))}".lstrip("\n")
        text = legible(check.answer or whole)[:_LONGEST_CELL]
        if check.all_pictures or check.has_unshown_pictures or answer.drawn:
            text = f"(This work has pictures, which a sheet cannot show.)\n\n{text}"
        scheme = [briefs[check.id].mark_scheme] if check.id in briefs else []
        scheme += [f"[{n}] {line.text} ({format_points(line.points)})" for n, line in enumerate(answer.rubric.lines, 1)]
        gone = [shift.text for shift in answer.marking.shifts if shift.kind == "gone" and answer.rubric.lines]
        scheme += [f"It earned “{line}”, which is no longer a line. Editing this row takes that out" for line in gone]
        earned = numbers_of(answer.earned, answer.rubric)
        shown = _Shown.of(check.score, earned if answer.has_lines else None, check.comment)
        lines = " ".join(map(str, earned)) or "none"
        rows.append(
            [
                *(answer.student, check.id, text, "; ".join(filter(None, scheme)), check.max_score),
                *(check.score, check.comment, str(answer.version), lines if answer.has_lines else ""),
                f"{answer.version}:{shown}",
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
    columns = [table.column(name) for name in ("student", "question", "points", "lines", "version", "original")]
    comments = table.column("comment", "comments")
    if comments is None and (unknown := [title for title in table.header if key_of(title) not in ("", *_HEADER)]):
        raise UserError(f"{table.name} has no column `comment`, so `{unknown[0]}` would be lost. Rename or remove it.")
    book = staff.term.book(assignment)
    filed_under = {attempt.id: attempt.filed_under for attempt in (*book.stored.attempts, *book.uploads)}
    current = {(answer.student, answer.check.id.casefold()): answer for answer in answers(staff.term, assignment)}
    marked = {(a.check.id, str(a.version)): a for a in reversed(current.values()) if a.given}
    can_be_cleared = table.column("points") is not None
    entries: dict[tuple[str, str], GivenMark] = {}
    edits: dict[tuple[str, str], GivenMark | None] = {}
    problems = []
    for number, row in table.rows.items():
        student, question, points, lines, version, original = ("" if c is None else _as_typed(row[c]) for c in columns)
        place, comment = f"{table.name}, row {number}", None if comments is None else _as_typed(row[comments])
        try:
            if not (points or lines):
                if comment:
                    raise ValueError("there is a comment, but no points.")
                if can_be_cleared and (answer := marked.get((question, original.partition(":")[0]))):
                    raise ValueError(
                        "its mark was cleared. To keep the mark, remove the row. To withdraw it, run "
                        f"`autograder mark {assignment.id} {shlex.quote(answer.student)} {answer.check.id} --remove`."
                    )
                continue
            if not (student and question):
                raise ValueError("there are points, but no student or question.")
            if comment and re.fullmatch(r"#[A-Z]+[?!]", comment):
                raise ValueError(
                    f"a spreadsheet has made {comment} of the comment. Type it again, after an apostrophe."
                )
            made_at, _, rest = (original or version).partition(":")
            seen = Version.parse(made_at, "original" if original else "version") if made_at else None
            shown = _Shown.parse(rest) if rest else None
            given = parse_points(points) if points else None
            entry = GivenMark(student, question, given, comment, seen, place, line_numbers(lines) if lines else None)
            if shown and shown.is_left_in(entry):
                continue
            owner = _owner(book, filed_under[seen.attempt], student) if seen and seen.attempt in filed_under else ""
            entry = replace(entry, student=owner or staff.student(student))
            if entries.setdefault(key := (entry.student, question.casefold()), entry) != entry:
                raise ValueError(f"{entry.student} has two different marks for {question}.")
            edit = _edited(staff, assignment, entry, current[key], shown) if key in current else entry
            edits[key] = edit and replace(edit, version=seen if version else None)
        except (ValueError, UserError) as error:
            problems.append(UserError(f"{place}: {error}"))
    if problems:
        raise together(problems, is_sheet=True)
    return [edit for edit in edits.values() if edit]


def _owner(book: Book, filed_under: str, student: str) -> str:
    """Return which of an attempt's owners a row names, if any.

    A spreadsheet drops leading zeros from an id, and a label may have been matched since.
    """
    party, named = book.party_of(filed_under), book.owner_of(student).id
    owners = (owner for owner in book.groups.members.get(party) or (party,) if owner in book.attempts)
    return next((owner for owner in owners if owner == named or owner.lstrip("0") == student.lstrip("0")), "")


def _edited(
    staff: StaffDecisions, assignment: Assignment, entry: GivenMark, answer: Answer, shown: _Shown | None
) -> GivenMark | None:
    """Return what the marker means by a row, or None if it is as the sheet was made."""
    stored = (answer.check.score, numbers_of(answer.earned, answer.rubric))
    # Without a version, a row is taken as it stands, unless it shows the mark that is there.
    if not (entry.version or (answer.has_lines and (entry.points, entry.lines) == stored)):
        _refuse_old_points(entry, answer)
        return entry
    if answer.is_overridden and not shown:  # A sheet may show the override in the mark's place.
        check = staff.check_of(staff.term.mark(assignment, entry.student), answer.check.id)
        if (entry.points, entry.comment, entry.lines) == (check.score, check.comment, None):
            return None
    seen = staff.gradebook.decisions.by_id((entry.version or answer.version).decision)
    if not (seen and seen.kind is HAND_MARK and seen.value):
        # Points that the sheet came with, such as another grader's, give way to lines.
        is_left = shown.has_points(entry.points) if shown else not answer.given and entry.points == answer.check.score
        return replace(entry, points=None) if is_left and entry.lines is not None else entry
    points, marking = answer.rubric.applied_to(seen.value)
    earned = numbers_of([line.key for line in marking.lines if line.is_earned], answer.rubric)
    lines = earned if seen.value.lines else None
    if not shown:  # The sheet does not say, so it may have shown the mark as it was given or as it is now.
        points = seen.value.points if entry.points == seen.value.points else points
        shown = _Shown.of(points, lines, seen.value.comment)
    if shown.is_left_in(entry):
        return None
    are_points_left = shown.has_points(entry.points)
    if entry.lines == shown.lines or (entry.lines is None and are_points_left):
        entry = replace(entry, lines=lines)  # The same lines, whatever their numbers and names are now.
    if are_points_left and entry.lines is not None and answer.rubric.lines:
        # Points that were left standing follow the lines, as they do on the site.
        return replace(entry, points=None, adjustment=marking.adjustment)
    return entry


def _refuse_old_points(entry: GivenMark, answer: Answer) -> None:
    """In a row that does not say what it held, points that differ from the lines may be meant, or only left there."""
    if entry.points is None or entry.lines is None or answer.check.score is None:
        return
    earned = [line.key for number, line in enumerate(answer.rubric.lines, 1) if number in entry.lines]
    if abs((of_lines := answer.rubric.mark(earned, 0, "", ()).points) - entry.points) > 1e-6:
        raise ValueError(
            f"its `lines` come to {format_points(of_lines)}, not {format_points(entry.points)}, and it has no "
            "`original` to tell which you changed. Clear its `points` or its `lines`, or use a new sheet."
        )


def _as_typed(cell: str) -> str:
    """Without the apostrophe that kept it from being a formula."""
    return re.sub(r"^'(?=[=+@-])", "", cell)
