"""Where an upload stands: whether it counts, and what its lateness costs. No hidden result has a part in that.

The course's own rules are run on a book in which all work earns full marks.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from autograder.course.model import Assignment
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import OVERRIDE, REPLY_POINTS
from autograder.gradebook.results import Result
from autograder.marks.book import Book
from autograder.marks.counting import Contender
from autograder.marks.records import Mark
from autograder.marks.scoring import mark_of
from autograder.marks.term import Term
from autograder.submissions.arrival import Arrival

# `if_best` counts unless another attempt scores more. From `no_work` on, each is a reason why it does not count.
Outcome = Literal[
    "counts", "if_best", "practice", "excused", "no_work", "past_cutoff", "hindsight", "chosen", "passed_over"
]
_NO_ROW = 2**62


@dataclass(frozen=True)
class Cost:
    """What lateness costs work that earns full marks. Less work may lose fewer points."""

    is_late: bool = False
    percent: float = 0
    points: float = 0
    slip_days: int = 0
    # Staff have yet to give the time, or the penalty.
    is_unknown: bool = False

    def exceeds(self, other: Cost) -> bool:
        is_dearer = (self.percent, self.slip_days) > (other.percent, other.slip_days)
        return is_dearer or (self.is_unknown and not other.is_unknown)


@dataclass(frozen=True)
class Standing:
    # Attempts are numbered from one, oldest first.
    number: int
    outcome: Outcome
    cost: Cost
    # The attempt that it replaces or, if it does not count, the one that does.
    other: int | None = None
    # Whether it replaces work that lateness cost less.
    lowers: bool = False
    # An earlier attempt with the same work, whose time it keeps.
    same_as: int | None = None
    # Whether staff must say if it or an upload to the LMS came last.
    needs_choice: bool = False
    # Whether it is an upload that would make a published override lapse, or leave a reply's points behind.
    ends_override: bool = False
    leaves_reply_points: bool = False
    # Of those that earlier assignments left, and the later assignments that then have too few.
    slip_days_left: int = 0
    short_of_slip_days: tuple[str, ...] = ()


class _FullMarks(Book):
    """One student's part of a book, without results. Under the rule `best`, the favourite scores most."""

    favourite = 0

    @classmethod
    def of(cls, book: Book, attempts: list[Attempt]) -> _FullMarks:
        decisions = [decision for decision in book.stored.decisions if decision.kind not in (OVERRIDE, REPLY_POINTS)]
        stored = replace(book.stored, attempts=attempts, decisions=decisions)
        return cls(book.course, book.assignment, stored, lambda name, **_: book.owner_of(name))

    def result(self, student: str, attempt: Attempt | None) -> Result:
        if not attempt:
            return super().result(student, attempt)
        return Result(student, "graded", self.max_score, overridden_score=attempt.max_score or self.max_score)

    def _contenders(self, student: str) -> list[Contender]:
        contenders = super()._contenders(student)
        return [replace(c, most_it_can_earn=math.inf if c.id == self.favourite else 0) for c in contenders]


class Standings:
    """One student's attempts at one assignment."""

    def __init__(self, term: Term, assignment: Assignment, student: str) -> None:
        self._term, self._assignment, self._student = term, assignment, student
        self._book = term.book(assignment)
        self.attempts = self._book.attempts.get(student, [])
        self._spent = dict(slip_days_spent(term, student))
        order = list(self._spent)
        place = order.index(assignment.id) if assignment.id in order else 0
        self._left = term.course.slip_days - sum(self._spent[name] for name in order[:place])
        self._later = order[place + 1 :] if assignment.id in order else []
        self._present = self._with(self.attempts)

    def of(self, attempt: Attempt) -> Standing:
        is_open = self._term.results_are_out(self._assignment) and all(a.result_id for a in self.attempts)
        published = self._term.mark(self._assignment, self._student) if is_open else None
        return self._standing(self._present, attempt, published)

    def of_upload(self, arrived: datetime, digest: str = "", work_hash: str = "", is_blank: bool = False) -> Standing:
        """Return where an upload would stand. With no hash, it is new work."""
        arrival, key = Arrival(submitted_at=arrived, by_student=True), self._term.key_of(self._student)
        upload = Attempt(_NO_ROW, key, digest, arrived, arrival, work_hash=work_hash, is_blank=is_blank)
        standing = self._standing(self._with([*self.attempts, upload]), upload, None)
        if standing.same_as or not self._term.results_are_out(self._assignment):
            return standing
        replied = self._book.reply_points_of(self._student, self._term.mark(self._assignment, self._student).attempt)
        return replace(standing, ends_override=self._student in self._book.overrides, leaves_reply_points=bool(replied))

    def _with(self, attempts: list[Attempt]) -> _FullMarks:
        return _FullMarks.of(self._book, attempts)

    def _standing(self, book: _FullMarks, attempt: Attempt, published: Mark | None) -> Standing:
        student, attempts = self._student, book.attempts[self._student]
        numbers = {other.id: number for number, other in enumerate(attempts, 1)}
        attempt, book.favourite = attempts[numbers[attempt.id] - 1], attempt.id
        supposed, cost = mark_of(book, student, self._left, attempt), self._cost(book, attempt)
        mark = published or mark_of(book, student, self._left)
        counted = mark.attempt if mark.attempt and mark.state != "missing" else None
        first = book.first_of(student, attempt)
        standing = Standing(
            numbers[attempt.id],
            "counts",
            cost,
            same_as=None if first.id == attempt.id else numbers[first.id],
            needs_choice=supposed.hold is not None and supposed.hold.code == "unknown_last",
            slip_days_left=self._left,
        )
        is_by_score = book.rule == "best" and not published and student not in book.choices
        if mark.state == "practice" or mark.state == "excused":
            return replace(standing, outcome=mark.state, cost=Cost())
        if attempt.is_blank or not counted or counted.id != attempt.id:
            reasons: dict[Outcome, object] = {
                "no_work": attempt.is_blank,
                "past_cutoff": supposed.state == "missing",
                "hindsight": attempt in book.with_hindsight(student),
                "chosen": student in book.choices,
                "passed_over": True,
            }
            other = numbers[counted.id] if counted and not (counted.is_blank or is_by_score) else None
            return replace(standing, outcome=next(code for code, holds in reasons.items() if holds), other=other)
        standing = replace(standing, short_of_slip_days=self._short_of_slip_days(cost.slip_days))
        if is_by_score:
            rivals = [other for other in attempts if other.id != attempt.id and not other.is_blank]
            return replace(standing, outcome="if_best") if rivals else standing
        if book.rule == "best":
            return standing
        earlier = self._with(attempts[: standing.number - 1])
        before = mark_of(earlier, student, self._left)
        if not before.attempt or before.attempt.is_blank or before.state == "missing":
            return standing
        lowers = cost.exceeds(self._cost(earlier, before.attempt))
        return replace(standing, other=numbers[before.attempt.id], lowers=lowers)

    def _cost(self, book: _FullMarks, attempt: Attempt) -> Cost:
        mark = mark_of(book, self._student, self._left, attempt)
        is_late = book.timeline.is_late(self._student, book.first_of(self._student, attempt))
        percent = next((step.facts["percent"] for step in mark.steps if "percent" in step.facts), 0)
        is_unknown = mark.hold is not None and mark.hold.code in ("flagged_late", "unknown_time", "imported_penalty")
        return Cost(is_late, percent, mark.penalty, mark.slip_days, is_unknown)

    def _short_of_slip_days(self, spent_here: int) -> tuple[str, ...]:
        left, short = self._left - spent_here, []
        for name in self._later:
            short += [name] * (self._spent[name] > max(left, 0))
            left -= self._spent[name]
        return tuple(short)


def slip_days_spent(term: Term, student: str) -> Iterator[tuple[str, int]]:
    """Yield the slip days of each assignment as they fall due. Where hidden scores choose, it is the most possible."""
    course, left = term.course, term.course.slip_days
    dated = [(course.instant(a.due), place, a) for place, a in enumerate(course.assignments) if a.due and left]
    for _, _, assignment in sorted(dated):
        book = term.book(assignment)
        is_hidden = book.rule == "best" and student not in book.choices and not term.results_are_out(assignment)
        candidates = book.attempts.get(student, []) if is_hidden else [book.counted(student, left)]
        late = [a for a in candidates if a and (a.arrival.lateness or book.timeline.is_late(student, a))]
        spent = max((mark_of(book, student, left, attempt).slip_days for attempt in late), default=0)
        left -= spent
        yield assignment.id, spent
