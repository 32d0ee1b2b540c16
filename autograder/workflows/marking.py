"""Gives and withdraws the marks for written questions and style."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.course.model import Assignment
from autograder.course.numbers import points_from
from autograder.gradebook.decisions import HAND_MARK, HandMark, exact_moment
from autograder.kit.errors import UserError, count
from autograder.kit.results import LineComment, format_points, total
from autograder.marks.records import Mark
from autograder.marks.rubric import Rubric
from autograder.marks.scoring import as_the_groups
from autograder.marks.term import Term
from autograder.reports.feedback import write_feedback
from autograder.reports.wording import hold_words
from autograder.workflows.answers import Answer, Version, own_answers
from autograder.workflows.staff_decisions import MOST_READ_ALONE, StaffDecisions
from autograder.workflows.versions import Conflict

_MOST_PROBLEMS = 20


@dataclass(frozen=True)
class GivenMark:
    student: str
    question: str
    # The total. Beside `lines`, what it differs from their sum is the adjustment.
    points: float | None
    # None to keep the comment that is there.
    comment: str | None
    # What the marker was looking at. None to mark whatever is there.
    version: Version | None = None
    # Its file and row, if it is from a sheet.
    place: str = field(default="", compare=False)
    # The numbers of the rubric's lines that are earned, from one. None for a mark of bare points.
    lines: tuple[int, ...] | None = None
    adjustment: float = 0
    # None to keep those that are there.
    line_comments: tuple[LineComment, ...] | None = None
    is_withdrawal: bool = False


class Stored(NamedTuple):
    """How many marks changed, and the students among those for whom an override counts instead."""

    changed: int
    overridden: list[str]


def give_marks(
    staff: StaffDecisions, assignment: Assignment, entries: list[GivenMark], *, name_students: bool = True
) -> Stored:
    """Store all of the marks or none."""
    changed, problems = [], []
    # A group's answer is marked once, however many of its members are named.
    shared: dict[tuple[int, str], GivenMark] = {}
    # The marks of one save share a reason and an exact moment, and so are undone together.
    group = {"reason": f"One save for {len(entries)} students, and one undo.", "at": exact_moment()}
    step = group if len(entries) > 1 and not entries[0].place else {}
    students = {entry.student for entry in entries}
    with staff.gradebook.transaction():
        whole = Term(staff.folder, staff.gradebook) if len(students) > MOST_READ_ALONE else None
        terms = {student: whole or Term(staff.folder, staff.gradebook, student) for student in students}
        current = {s: own_answers(term, assignment, _to_mark(term, assignment, s)) for s, term in terms.items()}
        for entry in entries:
            try:
                own = current[entry.student]
                answer = next((own[name] for name in own if name.casefold() == entry.question.casefold()), None)
                if not answer and name_students:
                    raise UserError(_why_not(staff, terms[entry.student], assignment, entry))
                if not answer:
                    raise Conflict("This answer no longer counts.")
                try:
                    first = shared.get(place := (answer.attempt.id, answer.check.id))
                    if first and first.student != entry.student:
                        if _value(entry, answer) != _value(first, answer) and not _is_there(
                            _value(entry, answer), answer
                        ):
                            raise UserError(f"{first.student} is in the same group, and is given another mark.")
                    elif _give(staff, assignment, entry, answer, step):
                        changed.append(answer)
                        shared[place] = entry
                except UserError as error:
                    what = f"{entry.student}, {answer.check.id}" if name_students else answer.check.title
                    raise type(error)(f"{what}: {error}") from None
            except UserError as error:
                problems.append(type(error)(f"{entry.place}: {error}") if entry.place else error)
        if problems:
            raise together(problems, is_sheet=bool(entries[0].place))
    staff.refresh()
    whole = whole and Term(staff.folder, staff.gradebook)
    # A mark changes nobody's slip days, so no other assignment's feedback depends on it.
    for student in {mate for answer in changed for mate in staff.term.groups(assignment).mates(answer.student)}:
        write_feedback(whole or Term(staff.folder, staff.gradebook, student), assignment, [student])
    return Stored(len(changed), sorted({answer.student for answer in changed if answer.is_overridden}))


def _to_mark(term: Term, assignment: Assignment, student: str) -> Mark:
    """An excused member's work is still marked for the rest of the group."""
    mark = term.mark(assignment, student)
    return as_the_groups(term.book(assignment), mark) if mark.state == "excused" else mark


def line_numbers(text: str) -> tuple[int, ...]:
    """Return the lines of a rubric as people type them: `1 3`, `1,3` or `none`."""
    if not re.fullmatch(r"none|0|[1-9]\d{0,2}([ ,;+]+[1-9]\d{0,2})*", text := text.strip().lower(), re.ASCII):
        raise UserError(f"`{text}` is not a list of the rubric's lines. Write it like `1 3`, or `none`.")
    return tuple(sorted({int(number) for number in re.findall(r"[1-9]\d*", text)}))


def signed_points(text: str) -> float:
    """Return points that may be a deduction."""
    sign, size = (-1, text.strip()[1:]) if text.strip().startswith(("-", "\N{MINUS SIGN}")) else (1, text)
    return sign * points_from(size) + 0.0


def numbers_of(keys: Collection[str], rubric: Rubric) -> tuple[int, ...]:
    return tuple(number for number, line in enumerate(rubric.lines, 1) if line.key in keys)


def together(problems: list[UserError], is_sheet: bool) -> UserError:
    """Return the problems as one, so that a long sheet is put right in one go."""
    lines = list(dict.fromkeys(map(str, problems)))
    if len(lines) > _MOST_PROBLEMS:
        lines[_MOST_PROBLEMS:] = [f"... and {len(lines) - _MOST_PROBLEMS} more."]
    has_conflict = any(isinstance(problem, Conflict) for problem in problems)
    if has_conflict and is_sheet:
        lines.append(
            "To keep what is stored, remove the row. To replace it, clear the row's `version`. "
            "Any `lines` that you typed are then read by today's rubric."
        )
    return (Conflict if has_conflict else UserError)(("\n" if is_sheet else " ").join([*lines, "Nothing was stored."]))


def _give(
    staff: StaffDecisions, assignment: Assignment, entry: GivenMark, answer: Answer, step: dict[str, str]
) -> bool:
    check, given, seen = answer.check, answer.given, entry.version
    if seen and seen.rubric not in ("", answer.rubric.version) and (entry.lines is not None or not entry.place):
        raise Conflict("the rubric has changed since you looked.")
    value = _value(entry, answer)
    if _is_there(value, answer):
        return False
    if seen and (seen.answer, seen.decision) != answer.version[1:3]:
        change = f"{answer.marker} has given it {format_points(check.score)}"
        raise Conflict(f"{change if given else 'the answer or its mark has changed'} since you looked.")
    if value and value.points > check.max_score + 1e-6:
        raise UserError(f"{value.points:g} is above the maximum of {format_points(check.max_score)}.")
    where = {"filed_under": answer.attempt.filed_under, "item": f"{check.id} {check.answer_hash}"}
    if given and not value:
        where = {"filed_under": given.filed_under, "item": given.item}
    staff.gradebook.decisions.add(HAND_MARK, value, staff.who, assignment=assignment.id, **where, **step)
    return True


def _value(entry: GivenMark, answer: Answer) -> HandMark | None:
    return None if entry.is_withdrawal else _mark_for(entry, answer)


def _mark_for(entry: GivenMark, answer: Answer) -> HandMark:
    rubric, lines, adjustment = answer.rubric, entry.lines, entry.adjustment
    comment = (answer.check.comment if answer.given else "") if entry.comment is None else entry.comment
    line_comments = answer.marking.line_comments if entry.line_comments is None else entry.line_comments
    if lines is None and answer.has_lines and entry.points == answer.check.score and not answer.marking.shifts:
        lines, adjustment = numbers_of(answer.earned, rubric), answer.marking.adjustment  # Only the comment is new.
    if lines is None:
        return rubric.mark(None, adjustment if entry.points is None else entry.points, comment, line_comments)
    if max(lines, default=0) > len(rubric.lines):
        raise UserError(f"the rubric has {count(len(rubric.lines), 'line')}, so there is no line {max(lines)}.")
    earned = {rubric.lines[number - 1].key: rubric.lines[number - 1].points for number in lines}
    if entry.points not in (None, rubric.mark(earned, adjustment, "", ()).points):
        adjustment = total([entry.points, -total(earned.values())])
    return rubric.mark(earned, adjustment, comment, line_comments)


def _is_there(value: HandMark | None, answer: Answer) -> bool:
    """Return whether storing this would change nothing."""
    if value is None:
        return not answer.given
    if not answer.given:
        is_bare = not (value.line_comments or any(line.is_earned for line in value.lines))
        return is_bare and (value.points, value.comment) == (answer.check.score, answer.check.comment)
    is_same = (value.points, answer.rubric.applied_to(value)[1]) == (answer.check.score, answer.marking)
    return is_same and value.comment == answer.check.comment


def _why_not(staff: StaffDecisions, term: Term, assignment: Assignment, entry: GivenMark) -> str:
    mark = term.mark(assignment, entry.student)
    if not StaffDecisions(staff.folder, staff.gradebook, staff.who, term).check_of(mark, entry.question).by_hand:
        return f"`{entry.question}` is an automatic check. To change its score, use an override."
    return (
        f"{entry.student} cannot be marked now: their {assignment.id} is {mark.state}. {hold_words(mark.hold)}".strip()
    )
