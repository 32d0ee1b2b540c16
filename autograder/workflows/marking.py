"""Marks and comments for written questions and style, one at a time or by a sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.model import Assignment
from autograder.course.numbers import parse_points
from autograder.course.tables import key_of, read_table
from autograder.kit.errors import UserError
from autograder.kit.results import CheckResult, format_points
from autograder.marks.term import Term
from autograder.reports.legible import legible
from autograder.reports.tables import Cell
from autograder.workflows.courses import rubrics_of
from autograder.workflows.staff_decisions import StaffDecisions

_HEADER = ("student", "question", "answer", "rubric", "max", "points", "comment", "version")
_LONGEST_CELL = 30_000
_MOST_PROBLEMS = 20


class Conflict(UserError):
    """The answer or its mark changed after the marker looked."""


@dataclass(frozen=True)
class Answer:
    student: str
    attempt: int
    check: CheckResult
    # Names the answer and its present mark, so that a change of either shows.
    version: str
    marker: str
    comment: str


@dataclass(frozen=True)
class Entry:
    student: str
    question: str
    points: float
    # None to keep the comment that is there.
    comment: str | None
    # What the marker was looking at. None to mark whatever is there.
    version: str | None = None
    # Its file and row, if it is from a sheet.
    place: str = field(default="", compare=False)


@dataclass(frozen=True)
class Pile:
    """Identical answers to one question, which are marked once."""

    answers: list[Answer]

    @property
    def key(self) -> str:
        return self.answers[0].check.answer_hash

    @property
    def shown(self) -> Answer:
        return next((answer for answer in self.answers if answer.marker), self.answers[0])

    @property
    def is_marked(self) -> bool:
        return all(answer.check.score is not None for answer in self.answers)

    @property
    def is_mixed(self) -> bool:
        return len({(answer.check.score, answer.check.comment) for answer in self.answers}) > 1

    @property
    def version(self) -> str:
        """The latest mark that any of them has."""
        return str(max(int(answer.version.rpartition("-")[2]) for answer in self.answers))

    def entries(self, points: float, comment: str, seen_version: str) -> list[Entry]:
        if seen_version != self.version:
            given = f"{self.shown.marker} gave this {format_points(self.shown.check.score)} while you were looking"
            raise Conflict(f"{given}. Yours was not stored: save again to replace theirs.")
        return [Entry(answer.student, answer.check.id, points, comment, answer.version) for answer in self.answers]


def piles_of(term: Term, assignment: Assignment, question: str) -> list[Pile]:
    """In an order that says nothing of whose they are. Those without a written answer come last."""
    piles: dict[str, list[Answer]] = {}
    for answer in answers(term, assignment):
        if answer.check.id == question:
            piles.setdefault(answer.check.answer_hash, []).append(answer)
    return [Pile(piles[key]) for key in sorted(piles, key=lambda key: (not piles[key][0].check.answer, key))]


def answers(term: Term, assignment: Assignment) -> Iterator[Answer]:
    """All that a person marks, of the attempts that count."""
    sheet = term.sheet(assignment)
    for student, mark in term.marks(assignment).items():
        if (
            mark.attempt
            and mark.attempt.manual
            and mark.state not in ("excused", "missing")
            and mark.earned is not None
        ):
            for check in term.result(mark).checks:
                if check.by_hand:
                    given = sheet.manual_mark(student, check)
                    version = f"v{mark.attempt.id}-{check.answer_hash[:8]}-{given.id if given else 0}"
                    marker, comment = (given.who, given.value["comment"]) if given else ("", "")
                    yield Answer(student, mark.attempt.id, check, version, marker, comment)


def give_marks(
    desk: StaffDecisions, assignment: Assignment, entries: list[Entry], *, name_students: bool = True
) -> int:
    """All of them or none. Returns how many changed anything."""
    changed, problems = [], []
    with desk.gradebook.transaction():
        term = Term(desk.course, desk.gradebook, desk.term.roster)
        current = {(a.student, a.check.id.casefold()): a for a in answers(term, assignment)}
        for entry in entries:
            try:
                answer = current.get((entry.student, entry.question.casefold()))
                if not answer and name_students:
                    raise UserError(_why_not(desk, assignment, entry))
                if not answer:
                    raise Conflict("This answer no longer counts.")
                what = f"{entry.student}, {answer.check.id}" if name_students else answer.check.title
                if _give(desk, assignment, entry, answer, what):
                    changed.append(entry.student)
            except UserError as error:
                problems.append(type(error)(f"{entry.place}: {error}") if entry.place else error)
        if problems:
            raise _together(problems, is_sheet=bool(entries[0].place))
    desk.refresh(assignment, list(set(changed)))
    return len(changed)


def _give(desk: StaffDecisions, assignment: Assignment, entry: Entry, answer: Answer, what: str) -> bool:
    check, comment = answer.check, answer.comment if entry.comment is None else entry.comment
    if (check.score, check.comment) == (entry.points, comment):
        return False
    value = {"points": entry.points, "comment": comment}
    if entry.version and entry.version.partition("-")[2] != answer.version.partition("-")[2]:
        seen = desk.gradebook.decisions.by_id(entry.version.rpartition("-")[2])
        if entry.place and seen and seen.value == value:  # The row is as the sheet was made.
            return False
        change = f"{answer.marker} has given it {format_points(check.score)}"
        raise Conflict(f"{what}: {change if answer.marker else 'the answer has changed'} since you looked.")
    if entry.points > check.max_score:
        raise UserError(f"{what}: {entry.points:g} is above the maximum of {format_points(check.max_score)}.")
    item = f"{check.id} {check.answer_hash}"
    desk.gradebook.decisions.add("mark", value, desk.who, assignment=assignment.id, student=entry.student, item=item)
    return True


def _together(problems: list[UserError], is_sheet: bool) -> UserError:
    """So that a long sheet is put right in one go."""
    lines = list(dict.fromkeys(map(str, problems)))
    if len(lines) > _MOST_PROBLEMS:
        lines[_MOST_PROBLEMS:] = [f"... and {len(lines) - _MOST_PROBLEMS} more."]
    has_conflict = any(isinstance(problem, Conflict) for problem in problems)
    if has_conflict and is_sheet:
        lines.append("To keep what is stored, remove the row. To replace it, clear the row's `version`.")
    return (Conflict if has_conflict else UserError)(("\n" if is_sheet else " ").join([*lines, "Nothing was stored."]))


def marking_sheet(term: Term, assignment: Assignment) -> list[list[Cell]]:
    rubrics = rubrics_of(term.course, assignment)
    rows: list[list[Cell]] = [[*_HEADER]]
    for answer in sorted(answers(term, assignment), key=lambda answer: answer.check.id):
        check = answer.check
        text = legible(check.answer or term.source(term.mark(assignment, answer.student)))[:_LONGEST_CELL]
        rows.append(
            [
                answer.student,
                check.id,
                text,
                rubrics.get(check.id, ""),
                check.max_score,
                check.score,
                check.comment,
                answer.version,
            ]
        )
    if len(rows) == 1:
        raise UserError(f"Nothing in {assignment.id} is for a person to mark.")
    return rows


def read_marking_sheet(desk: StaffDecisions, assignment: Assignment, path: Path) -> list[Entry]:
    """Rows without points are passed over."""
    needed = ("student", "question", "points")
    table = read_table(path, lambda keys: set(needed) <= set(keys), "the columns student, question and points")
    columns, comments = [table.column(name) for name in (*needed, "version")], table.column("comment", "comments")
    if comments is None and (unknown := [title for title in table.header if key_of(title) not in ("", *_HEADER)]):
        raise UserError(f"{table.name} has no column `comment`, so `{unknown[0]}` would be lost. Rename or remove it.")
    # A spreadsheet drops leading zeros from an id, but leaves the version alone.
    owners = {
        f"v{a.id}": student for student, attempts in desk.term.sheet(assignment).attempts.items() for a in attempts
    }
    entries: dict[tuple[str, str], Entry] = {}
    problems = []
    for number, row in table.rows.items():
        student, question, points, version = ("" if c is None else _as_typed(row[c]) for c in columns)
        place, comment = f"{table.name}, row {number}", None if comments is None else _as_typed(row[comments])
        try:
            if not points:
                if comment:
                    raise ValueError("there is a comment, but no points.")
                continue
            if not (student and question):
                raise ValueError("there are points, but no student or question.")
            if comment and re.fullmatch(r"#[A-Z]+[?!]", comment):
                raise ValueError(
                    f"a spreadsheet has made {comment} of the comment. Type it again, after an apostrophe."
                )
            owner = owners.get(version.partition("-")[0], "")
            student = owner if owner and owner.lstrip("0") == student.lstrip("0") else desk.student(student)
            entry = Entry(student, question, parse_points(points), comment, version or None, place)
            if entries.setdefault((student, question.casefold()), entry) != entry:
                raise ValueError(f"{student} has two different marks for {question}.")
        except (ValueError, UserError) as error:
            problems.append(UserError(f"{place}: {error}"))
    if problems:
        raise _together(problems, is_sheet=True)
    return list(entries.values())


def _as_typed(cell: str) -> str:
    """Without the apostrophe that kept it from being a formula."""
    return re.sub(r"^'(?=[=+@-])", "", cell)


def _why_not(desk: StaffDecisions, assignment: Assignment, entry: Entry) -> str:
    mark = desk.term.mark(assignment, entry.student)
    if not desk.check_of(mark, entry.question).by_hand:
        return f"`{entry.question}` is an automatic check. To change its score, use an override."
    return f"{entry.student} cannot be marked now: their {assignment.id} is {mark.state}. {mark.reason}".strip()
