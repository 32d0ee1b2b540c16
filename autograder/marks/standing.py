"""Where an upload stands: whether it counts, and what its lateness costs. No hidden result has a part in that.

The course's own rules are run on a book in which all work earns full marks.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

import msgspec

from autograder.course.model import Assignment
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import EXCUSAL, OVERRIDE, REPLY_POINTS
from autograder.gradebook.results import Hold, Result
from autograder.marks.book import Book
from autograder.marks.counting import Contender
from autograder.marks.records import Mark
from autograder.marks.scoring import mark_of
from autograder.marks.term import Term
from autograder.people.groups import group_name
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
    # Whether it makes an override lapse, and whether it is an upload that would leave a reply's points behind.
    ends_override: bool = False
    leaves_reply_points: bool = False
    # Of those that earlier assignments left.
    slip_days_left: int = 0
    # The later assignments whose slip days it takes, each with the most points that it loses.
    losses_elsewhere: tuple[tuple[str, float], ...] = ()
    # The group that it is for, and the name of the other member who sent the attempt that it replaces.
    group: str = ""
    other_from: str = ""
    # Whether it counts for the others alone, as this member is excused.
    is_for_others: bool = False


class _FullMarks(Book):
    """One student's part of a book, without results. Under the rule `best`, the favourite scores most."""

    favourite = 0
    whole: Book

    @classmethod
    def of(cls, book: Book, attempts: list[Attempt], is_for_others: bool = False) -> _FullMarks:
        left_out = (OVERRIDE, REPLY_POINTS, *[EXCUSAL] * is_for_others)
        decisions = [decision for decision in book.stored.decisions if decision.kind not in left_out]
        attempts = [a if a.score is None else msgspec.structs.replace(a, score=a.max_score) for a in attempts]
        stored = replace(book.stored, attempts=attempts, decisions=decisions)
        part = cls(book.course, book.assignment, stored, lambda name, **_: book.owner_of(name))
        part.whole = book
        return part

    def mates(self, student: str) -> tuple[str, ...]:
        return self.whole.mates(student)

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
        spent = dict(slip_days_spent(term, student))
        order = list(spent)
        place = order.index(assignment.id) if assignment.id in order else 0
        self._left = term.course.slip_days - sum(spent[name] for name in order[:place])
        self._later = [term.course.assignment(name) for name in order[place + 1 :] if assignment.id in order]
        # An excused member's upload still counts for the rest of the group, and so must be described as theirs.
        excusals = self._book.excusals
        self._is_for_others = student in excusals and any(mate not in excusals for mate in self._book.mates(student))
        self._present = self._with(self.attempts)

    def of(self, attempt: Attempt) -> Standing:
        is_open = self._term.results_are_out(self._assignment) and all(a.result_id for a in self.attempts)
        published = self._term.mark(self._assignment, self._student) if is_open and not self._is_for_others else None
        return self._standing(self._present, attempt, published)

    def of_upload(self, arrived: datetime, digest: str = "", work_hash: str = "", is_blank: bool = False) -> Standing:
        """Return where an upload would stand. With no hash, it is new work."""
        arrival, key = Arrival(submitted_at=arrived, by_student=True), self._term.key_of(self._student)
        upload = Attempt(_NO_ROW, key, digest or "new", arrived, arrival, work_hash=work_hash, is_blank=is_blank)
        standing = self._standing(self._with([*self.attempts, upload]), upload, None)
        if standing.same_as or not self._term.results_are_out(self._assignment):
            return standing
        replied = self._book.reply_points_of(self._student, self._term.mark(self._assignment, self._student).attempt)
        return replace(standing, leaves_reply_points=bool(replied))

    def _with(self, attempts: list[Attempt]) -> _FullMarks:
        return _FullMarks.of(self._book, attempts, self._is_for_others)

    def _standing(self, book: _FullMarks, attempt: Attempt, published: Mark | None) -> Standing:
        student, attempts = self._student, book.attempts[self._student]
        place = next(place for place, other in enumerate(attempts) if other.id == attempt.id)
        attempt, book.favourite = attempts[place], attempt.id
        supposed, cost = mark_of(book, student, self._left, attempt), self._cost(book, attempt)
        mark = published or mark_of(book, student, self._left)
        counted = mark.attempt if mark.attempt and mark.state != "missing" else None
        counted = None if published and self._book.leaves_override(student, counted) else counted
        first, earlier = book.first_of(student, attempt), functools.cache(lambda: self._with(attempts[:place]))
        standing = Standing(
            attempt.number,
            "counts",
            Cost(cost.is_late, is_unknown=cost.is_unknown) if self._is_for_others else cost,
            same_as=None if first.id == attempt.id else first.number,
            needs_choice=supposed.hold is not None and supposed.hold.code == "unknown_last",
            slip_days_left=self._left,
            group=group_name(self._book.group(student)),
            is_for_others=self._is_for_others,
        )
        is_by_score = book.rule == "best" and not published and student not in book.choices
        if mark.state == "practice" or mark.state == "excused":
            return replace(standing, outcome=mark.state, cost=Cost())
        # An upload without work spends slip days too, if it is all there is.
        is_aside = attempt.is_blank and student in self._book.overrides
        may_count = standing.needs_choice or (counted and counted.id == attempt.id)
        if may_count and not is_aside and cost.slip_days and self._later and not self._is_for_others:
            losses = self._losses_elsewhere(earlier(), self._with(attempts[: place + 1]))
            standing = replace(standing, losses_elsewhere=losses)
        if attempt.is_blank or not counted or counted.id != attempt.id:
            reasons: dict[Outcome, object] = {
                "no_work": attempt.is_blank,
                "past_cutoff": supposed.state == "missing",
                "hindsight": attempt in book.with_hindsight(student),
                "chosen": student in book.choices,
                "passed_over": True,
            }
            is_open = is_by_score or standing.needs_choice
            other = counted.number if counted and not (counted.is_blank or is_open) else None
            return replace(standing, outcome=next(code for code, holds in reasons.items() if holds), other=other)
        if not (is_by_score and standing.same_as):  # That would tell which attempt scored most.
            given = (override.moment for override in self._book.suspended_by(student, attempt))
            is_new = attempt.id == _NO_ROW
            standing = replace(standing, ends_override=any(is_new or moment <= attempt.stored_at for moment in given))
        if is_by_score:
            rivals = [other for other in attempts if other.id != attempt.id and not other.is_blank]
            return replace(standing, outcome="if_best") if rivals else standing
        if book.rule == "best":
            return standing
        before = mark_of(earlier(), student, self._left)
        if not before.attempt or before.attempt.is_blank or before.state == "missing":
            return standing
        lowers = cost.exceeds(self._cost(earlier(), before.attempt))
        sender = book.sender(before.attempt)
        other_from = book.names([sender])[0] if sender not in ("", student) else ""
        return replace(standing, other=before.attempt.number, lowers=lowers, other_from=other_from)

    def _cost(self, book: _FullMarks, attempt: Attempt) -> Cost:
        mark = mark_of(book, self._student, self._left, attempt)
        is_late = book.timeline.is_late(self._student, book.first_of(self._student, attempt))
        is_unknown = mark.hold is not None and mark.hold.code in ("flagged_late", "unknown_time", "imported_penalty")
        return Cost(is_late, mark.late_percent, mark.penalty, mark.slip_days, is_unknown)

    def _losses_elsewhere(self, earlier: _FullMarks, with_it: _FullMarks) -> tuple[tuple[str, float], ...]:
        """Return the points that each later assignment loses through the slip days that one more attempt takes."""
        student, losses, is_best = self._student, [], self._book.rule == "best"
        before, after = (self._left - _dearest(book, student, self._left, is_best)[0] for book in (earlier, with_it))
        for assignment in self._later if after < before else ():
            (spent, penalty), (now_spent, now_penalty) = (
                _lateness_of(self._term, assignment, student, left) for left in (before, after)
            )
            losses += [(assignment.id, round(now_penalty - penalty, 6))] * (now_penalty > penalty)
            before, after = before - spent, after - now_spent
        return tuple(losses)


def slip_days_spent(term: Term, student: str) -> Iterator[tuple[str, int]]:
    """Yield the slip days of each assignment as they fall due. Where that is not settled, it is the most possible."""
    course, left = term.course, term.course.slip_days
    dated = [(course.instant(a.due), place, a) for place, a in enumerate(course.assignments) if a.due and left]
    for _, _, assignment in sorted(dated):
        spent = _lateness_of(term, assignment, student, left)[0]
        left -= spent
        yield assignment.id, spent


def _lateness_of(term: Term, assignment: Assignment, student: str, left: int) -> tuple[int, float]:
    """Return the most slip days and points that lateness can cost a student who has so many slip days left."""
    book = term.book(assignment)
    attempts = book.attempts.get(student, [])
    if not any(attempt.arrival.lateness or book.timeline.is_late(student, attempt) for attempt in attempts):
        return 0, 0
    full, counted = _FullMarks.of(book, attempts), book.counted(student, left)
    if book.leaves_override(student, counted):
        return 0, 0
    is_hidden = book.rule == "best" and student not in book.choices and not term.results_are_out(assignment)
    if is_hidden or mark_of(book, student, left).hold == Hold("unknown_last"):
        return _dearest(full, student, left, True)
    mark = mark_of(full, student, left, next(a for a in full.attempts[student] if counted and a.id == counted.id))
    return mark.slip_days, mark.penalty


def _dearest(book: _FullMarks, student: str, left: int, any_may_count: bool) -> tuple[int, float]:
    marks = [mark_of(book, student, left)]
    if any_may_count or marks[0].hold == Hold("unknown_last"):
        marks += [mark_of(book, student, left, attempt) for attempt in book.attempts.get(student, ())]
    return max((mark.slip_days, mark.penalty) for mark in marks)
