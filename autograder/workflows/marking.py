"""Marks and comments for written questions and style, one at a time or by a sheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from autograder.course.model import Assignment
from autograder.course.numbers import parse_points
from autograder.course.tables import key_of, read_table
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import HAND_MARK, HandMark
from autograder.kit.errors import UserError
from autograder.kit.results import CheckResult, format_points
from autograder.marks.term import Term
from autograder.reports.legible import legible
from autograder.reports.listing import as_one_text
from autograder.reports.tables import Cell
from autograder.reports.wording import hold_words
from autograder.workflows.staff_decisions import StaffDecisions
from autograder.workflows.versions import Conflict

_HEADER = ("student", "question", "answer", "rubric", "max", "points", "comment", "version")
_LONGEST_CELL = 30_000
_MOST_PROBLEMS = 20


class Version(NamedTuple):
    """What a marker was looking at: an attempt, its answer, and the decision that gave its mark, if any."""

    attempt: int
    answer: str
    decision: int

    def __str__(self) -> str:
        return f"v{self.attempt}-{self.answer}-{self.decision}"

    @classmethod
    def parse(cls, text: str) -> Version:
        if not (found := re.fullmatch(r"v(\d{1,18})-(\w*)-(\d{1,18})", text, re.IGNORECASE)):
            raise ValueError(f"`{text}` is not a `version` of ours. Put it back, or clear it.")
        return cls(int(found[1]), found[2].lower(), int(found[3]))


@dataclass(frozen=True)
class Answer:
    student: str
    attempt: Attempt
    check: CheckResult
    version: Version
    marker: str
    comment: str


@dataclass(frozen=True)
class GivenMark:
    student: str
    question: str
    points: float
    # None to keep the comment that is there.
    comment: str | None
    # What the marker was looking at. None to mark whatever is there.
    version: Version | None = None
    # Its file and row, if it is from a sheet.
    place: str = field(default="", compare=False)


@dataclass(frozen=True)
class AnswerGroup:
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
        return str(max(answer.version.decision for answer in self.answers))

    def entries(self, points: float, comment: str, seen_version: str) -> list[GivenMark]:
        if seen_version != self.version:
            given = f"{self.shown.marker} gave this {format_points(self.shown.check.score)} while you were looking"
            raise Conflict(f"{given}. Yours was not stored: save again to replace theirs.")
        return [GivenMark(answer.student, answer.check.id, points, comment, answer.version) for answer in self.answers]


def groups_of(term: Term, assignment: Assignment, question: str) -> list[AnswerGroup]:
    """In an order that says nothing of whose they are. Those without a written answer come last."""
    groups: dict[str, list[Answer]] = {}
    for answer in answers(term, assignment):
        if answer.check.id == question:
            groups.setdefault(answer.check.answer_hash, []).append(answer)
    return [AnswerGroup(groups[key]) for key in sorted(groups, key=lambda key: (not groups[key][0].check.answer, key))]


def answers(term: Term, assignment: Assignment) -> Iterator[Answer]:
    """All that a person marks, of the attempts that count."""
    book = term.book(assignment)
    for student, mark in term.marks(assignment).items():
        if (
            mark.attempt
            and mark.attempt.by_hand
            and mark.state not in ("excused", "missing")
            and mark.earned is not None
        ):
            for check in term.result(mark).checks:
                if check.by_hand:
                    given = book.hand_mark(student, mark.attempt, check)
                    version = Version(mark.attempt.id, check.answer_hash[:8], given.id if given else 0)
                    marker, comment = (given.who, given.value.comment) if given else ("", "")
                    yield Answer(student, mark.attempt, check, version, marker, comment)


def give_marks(
    staff: StaffDecisions, assignment: Assignment, entries: list[GivenMark], *, name_students: bool = True
) -> int:
    """All of them or none. Returns how many changed anything."""
    changed, problems = [], []
    with staff.gradebook.transaction():
        term = Term(staff.folder, staff.gradebook)
        current = {(a.student, a.check.id.casefold()): a for a in answers(term, assignment)}
        for entry in entries:
            try:
                answer = current.get((entry.student, entry.question.casefold()))
                if not answer and name_students:
                    raise UserError(_why_not(staff, assignment, entry))
                if not answer:
                    raise Conflict("This answer no longer counts.")
                what = f"{entry.student}, {answer.check.id}" if name_students else answer.check.title
                if _give(staff, assignment, entry, answer, what):
                    changed.append(entry.student)
            except UserError as error:
                problems.append(type(error)(f"{entry.place}: {error}") if entry.place else error)
        if problems:
            raise _together(problems, is_sheet=bool(entries[0].place))
    staff.refresh(assignment, students=list(set(changed)))
    return len(changed)


def _give(staff: StaffDecisions, assignment: Assignment, entry: GivenMark, answer: Answer, what: str) -> bool:
    check, comment = answer.check, answer.comment if entry.comment is None else entry.comment
    if (check.score, check.comment) == (entry.points, comment):
        return False
    value = HandMark(entry.points, comment)
    if entry.version and entry.version[1:] != answer.version[1:]:
        seen = staff.gradebook.decisions.by_id(entry.version.decision)
        if entry.place and seen and seen.value == value:  # The row is as the sheet was made.
            return False
        change = f"{answer.marker} has given it {format_points(check.score)}"
        raise Conflict(f"{what}: {change if answer.marker else 'the answer has changed'} since you looked.")
    if entry.points > check.max_score:
        raise UserError(f"{what}: {entry.points:g} is above the maximum of {format_points(check.max_score)}.")
    where = {"filed_under": answer.attempt.filed_under, "item": f"{check.id} {check.answer_hash}"}
    staff.gradebook.decisions.add(HAND_MARK, value, staff.who, assignment=assignment.id, **where)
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


def marking_sheet(staff: StaffDecisions, assignment: Assignment) -> list[list[Cell]]:
    term, rubrics = staff.term, staff.folder.answer_key(assignment).rubrics()
    rows: list[list[Cell]] = [[*_HEADER]]
    for answer in sorted(answers(term, assignment), key=lambda answer: answer.check.id):
        check = answer.check
        whole = f"{check.cause or ''}\n{as_one_text(term.listing(term.mark(assignment, answer.student)))}".lstrip("\n")
        text = legible(check.answer or whole)[:_LONGEST_CELL]
        rows.append(
            [
                answer.student,
                check.id,
                text,
                rubrics.get(check.id, ""),
                check.max_score,
                check.score,
                check.comment,
                str(answer.version),
            ]
        )
    if len(rows) == 1:
        raise UserError(f"Nothing in {assignment.id} is for a person to mark.")
    return rows


def read_marking_sheet(staff: StaffDecisions, assignment: Assignment, path: Path) -> list[GivenMark]:
    """Rows without points are passed over."""
    needed = ("student", "question", "points")
    table = read_table(path, lambda keys: set(needed) <= set(keys), "the columns student, question and points")
    columns, comments = [table.column(name) for name in (*needed, "version")], table.column("comment", "comments")
    if comments is None and (unknown := [title for title in table.header if key_of(title) not in ("", *_HEADER)]):
        raise UserError(f"{table.name} has no column `comment`, so `{unknown[0]}` would be lost. Rename or remove it.")
    # A spreadsheet drops leading zeros from an id, but leaves the version alone.
    owners = {a.id: student for student, attempts in staff.term.book(assignment).attempts.items() for a in attempts}
    entries: dict[tuple[str, str], GivenMark] = {}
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
            seen = Version.parse(version) if version else None
            owner = owners.get(seen.attempt, "") if seen else ""
            student = owner if owner and owner.lstrip("0") == student.lstrip("0") else staff.student(student)
            entry = GivenMark(student, question, parse_points(points), comment, seen, place)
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


def _why_not(staff: StaffDecisions, assignment: Assignment, entry: GivenMark) -> str:
    mark = staff.term.mark(assignment, entry.student)
    if not staff.check_of(mark, entry.question).by_hand:
        return f"`{entry.question}` is an automatic check. To change its score, use an override."
    return (
        f"{entry.student} cannot be marked now: their {assignment.id} is {mark.state}. {hold_words(mark.hold)}".strip()
    )
