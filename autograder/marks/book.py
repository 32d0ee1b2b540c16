"""All that is known about one assignment, sorted by owner: attempts, decisions and results."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol, TypeVar

import msgspec

from autograder.course.lateness import Deadline
from autograder.course.model import Assignment, Course
from autograder.gradebook import decisions as kinds
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import WHOLE, Decision, HandMark, RubricEdits, standing_items
from autograder.gradebook.results import Hold, Result, hold_for
from autograder.kit.causes import Cause
from autograder.kit.results import CheckResult, total
from autograder.marks.counting import Contender, attempt_that_counts
from autograder.marks.imported import ImportedRecord, with_points
from autograder.marks.parties import Parties
from autograder.marks.questions import Maxima, unread_hash, with_questions
from autograder.marks.rubric import Rubric
from autograder.marks.stored import Stored
from autograder.marks.timeline import NEVER, Timeline
from autograder.people.groups import is_group
from autograder.people.owners import Owner

# An assignment that became practice in mid-term may have these on record.
_ONLY_IF_GRADED = (kinds.EXCUSAL, kinds.OVERRIDE, kinds.APPEAL, kinds.REPLY_POINTS)


class _OfStudent(Protocol):
    @property
    def student(self) -> str: ...

    @property
    def attempt(self) -> Attempt | None: ...


# A mark, or an answer to a question.
Own = TypeVar("Own", bound=_OfStudent)


class Book(Parties):
    def __init__(self, course: Course, assignment: Assignment, stored: Stored, owner_of: Callable[..., Owner]) -> None:
        super().__init__(stored, owner_of)
        self.course, self.assignment = course, assignment
        maxima = Maxima(assignment.questions, functools.partial(stored.results.graded_result, assignment.id))
        self.max_score = maxima.of(stored.checks_hash, stored.max_score)
        self.rule = assignment.attempts or course.attempts
        history = [d for d in stored.decisions if assignment.graded or d.kind not in _ONLY_IF_GRADED]
        self.excusals, self.overrides = self._personal(history, kinds.EXCUSAL), self._personal(history, kinds.OVERRIDE)
        self.choices, self.hand_marks = self._shared(history, kinds.CHOICE), self._shared(history, kinds.HAND_MARK)
        self.appeals, self.replies = self._shared(history, kinds.APPEAL), self._shared(history, kinds.REPLY)
        self._reply_points = self._shared(history, kinds.REPLY_POINTS)
        self.times = {int(item): decision for item, decision in standing_items(history, kinds.TIME).items()}
        self.worksheet = next((d.value for d in standing_items(history, kinds.WORKSHEET).values()), None)
        self.solutions = next((d.value for d in standing_items(history, kinds.SOLUTIONS).values()), None)
        self._rubric_edits = {item: d.value for item, d in standing_items(history, kinds.RUBRIC).items()}
        self._rubrics: dict[tuple[str, float], Rubric] = {}
        attempts = self._hand_down()
        self.timeline = self._timeline(history, attempts)
        self._share_out(list(map(maxima.applied_to, attempts)), self.timeline.in_order)

    @functools.cached_property
    def checks_have_changed(self) -> bool:
        """Whether the marks come from other checks than those in the course now."""
        if not self.stored.checks_hash:  # An unknown version shows only by its maximum.
            return any(a.max_score and a.max_score != self.max_score for own in self.attempts.values() for a in own)
        return self.stored.checks_hash != self.stored.present_checks_hash()

    def is_outdated(self, attempt: Attempt) -> bool:
        """Whether other attempts have been graded by newer checks than this one."""
        return attempt.is_graded_by_other(self.stored.checks_hash)

    def by_number(self, student: str) -> list[Attempt]:
        return sorted(self.attempts.get(student, ()), key=lambda attempt: attempt.number)

    def counted(self, student: str, slip_days_left: int = 0) -> Attempt | None:
        """Return the attempt that staff chose, or else the one that the course's rule chooses."""
        attempts = self.attempts.get(student, ())
        if len(attempts) < 2:
            return attempts[0] if attempts else None
        by_id, choice = {attempt.id: attempt for attempt in attempts}, self.choices.get(student)
        if choice and choice[WHOLE].value in by_id:
            return by_id[choice[WHOLE].value]
        deadline = self.timeline.deadline(student)
        if members := self.choosing_together(student):
            spent = self.stored.slip_days().spent
            slip_days_left = self.course.slip_days - max(spent.get(member, 0) for member in members)
        counted = by_id[attempt_that_counts(self._contenders(student), self.rule, deadline, slip_days_left).id]
        if self.leaves_override(student, counted):
            given_for = {override.value.submission for override in self.overrides[student].values()}
            return next((attempt for attempt in attempts if attempt.hash in given_for), counted)
        return counted

    def choosing_together(self, student: str) -> Sequence[str]:
        """Return the members whose slip days decide which of a group's attempts is best, if any do.

        One attempt counts for all, so it is chosen for the member with the fewest days left.
        """
        members, attempts = self.groups.mates(student), self.attempts.get(student, ())
        if self.rule != "best" or not self.course.slip_days or min(len(members), len(attempts)) < 2:
            return ()
        if student in self.choices or not any(self.timeline.is_late(student, attempt) for attempt in attempts):
            return ()
        return [member for member in members if member not in self.excusals] or members

    def member_for_group(self, student: str, item: str | None = WHOLE) -> str:
        """Return the member on whom a decision for the whole group tells most, preferring the one that is named."""
        return min((student, *self.groups.mates(student)), key=lambda member: self._set_apart(member, item))

    def once_each(self, every: Iterable[Own], question_of: Callable[[Own], str] | None = None) -> list[Own]:
        """Return a group's mark once, or with `question_of` each of its answers, as that of who best stands for it."""
        if not self.groups.members:
            return list(every)
        found: dict[object, list[Own]] = {}
        for own in every:
            party = self.groups.group_of.get(own.student, own.student) if own.attempt else own.student
            # An override can keep one member at another attempt, whose answers are marked apart.
            place = (own.attempt.id, question_of(own)) if question_of and own.attempt else party
            found.setdefault(place, []).append(own)
        return [
            min(same, key=lambda own: self._set_apart(own.student, question_of(own) if question_of else None))
            for same in found.values()
        ]

    def _set_apart(self, member: str, item: str | None) -> tuple[bool, ...]:
        """Return what makes a member's mark differ from the group's, on one item or on any. The weightiest is first."""
        own = [name for name, given in self.overrides.get(member, {}).items() if not is_group(given.filed_under)]
        has_no_score = member in self.excusals or bool(self.unclaimed.get(member))
        return has_no_score, WHOLE in own, bool(own) if item is None else item in own, member in self.unclaimed

    def suspended_by(self, student: str, attempt: Attempt) -> list[Decision[kinds.Override]]:
        """Return the student's overrides that were given for other work than this attempt's, or for none."""
        same = {attempt.hash, *(other.hash for other in self.attempts.get(student, ()) if other.is_same_work(attempt))}
        return [given for given in self.overrides.get(student, {}).values() if given.value.submission not in same]

    def leaves_override(self, student: str, attempt: Attempt | None) -> bool:
        """Whether an override for other work stands all the same, as this attempt could count for nothing."""
        if not (attempt and student in self.overrides and self.suspended_by(student, attempt)):
            return False
        if student in self.choices and self.choices[student][WHOLE].value == attempt.id:
            return False
        moment = self.timeline.time_of(self.first_of(student, attempt))
        return bool(attempt.is_blank or (moment and self.timeline.deadline(student).is_past_cutoff(moment)))

    def first_of(self, student: str, attempt: Attempt) -> Attempt:
        """Return the attempt whose time holds for this one: work that is handed in again keeps its first time."""
        if len(self.attempts[student]) == 1:
            return attempt

        def may_be_late(other: Attempt) -> bool:
            is_undated = other.arrival.lateness and not self.timeline.time_of(other)
            return bool(is_undated) or self.timeline.is_late(student, other)

        same = [other for other in self.attempts[student] if other.is_same_work(attempt)]
        return min(same, key=may_be_late) if may_be_late(attempt) else attempt

    def with_hindsight(self, student: str) -> list[Attempt]:
        """Return the late uploads to our server that came after it had shown the hidden results of real work."""
        attempts = self.attempts.get(student, [])
        seen = next((n for n, a in enumerate(attempts) if a.status == "graded" and not a.is_blank), len(attempts))
        return [
            attempt
            for attempt in attempts[seen + 1 :]
            if attempt.arrival.by_student and not attempt.arrival.corrects
            if self.timeline.is_after_results(student, self.timeline.time_of(attempt) or NEVER)
        ]

    def result(self, student: str, attempt: Attempt | None) -> Result:
        """Return the attempt's latest result, with hand marks and overrides in it."""
        if not attempt or attempt.result_id is None:
            hold = Hold("ungraded") if attempt else None
            result = Result(student, "needs_attention" if attempt else "missing", self.max_score, hold=hold)
        else:
            result = self.before_decisions(student, attempt)
            checks = tuple(self._judged(student, attempt, check) for check in result.checks)
            result = replace(result, student=student, checks=checks)
        if result.checks and result.hold:  # Overrides may have settled some of the checks, or all.
            hold = hold_for(result.checks)
            result = replace(result, status=result.status if hold else "graded", hold=hold)
        if override := self.overrides.get(student, {}).get(WHOLE):
            checks = tuple(replace(c, is_waived=True) if c.score is None else c for c in result.checks)
            return replace(result, status="graded", hold=None, checks=checks, overridden_score=override.value.points)
        if hold := self.doubt_about_owner(student, attempt):
            return replace(result, status="needs_attention", hold=hold)
        return result

    def before_decisions(self, student: str, attempt: Attempt) -> Result:
        """Return a graded attempt's latest result, with today's questions and another grader's marks."""
        assert attempt.result_id is not None
        result = with_questions(
            self.stored.results.result(attempt.result_id), self.assignment.questions, unread_hash(attempt)
        )
        return record.applied_to(result) if (record := self.imported(student, attempt)) else result

    def rubric(self, question: str, max_score: float) -> Rubric:
        if (question, max_score) not in self._rubrics:
            asked = next((asked for asked in self.assignment.questions if asked.id == question), None)
            edits = self._rubric_edits.get(question, RubricEdits())
            self._rubrics[question, max_score] = Rubric.of(asked, max_score, edits)
        return self._rubrics[question, max_score]

    def hand_mark(self, student: str, attempt: Attempt, check: CheckResult) -> Decision[HandMark] | None:
        """Return the mark for this answer. It lapses if the student changes the answer."""
        given: Mapping[str, Decision[HandMark]] = self.hand_marks.get(student, {})
        decision = given.get(f"{check.id} {check.answer_hash}")
        if not decision and any(item.startswith(f"{check.id} ") for item in given):
            # A regrade may read another answer out of the same work, but the work is what was marked.
            items = set()
            for other in self.attempts[student]:
                earlier = (c for _, result in self.stored.results.history(other.id) for c in result.checks)
                hashes = [unread_hash(other), *(c.answer_hash for c in earlier if c.id == check.id)]
                if other.is_same_work(attempt) or hashes[-1] == check.answer_hash:
                    items |= {f"{check.id} {read}" for read in hashes}
            decision = max((given[item] for item in items & given.keys()), key=lambda d: d.id, default=None)
        return decision

    def marked(self, student: str, attempt: Attempt, check: CheckResult) -> CheckResult:
        """Return a question with the mark that a person gave it, whether or not an override hides that."""
        if given := self.hand_mark(student, attempt, check):
            points, marking = self.rubric(check.id, check.max_score).applied_to(
                self._with_maximum(given, attempt, check)
            )
            return replace(with_points(check, points, given.value.comment), marking=marking)
        # An upload without code, such as a PDF, may be the student's written answers.
        without_code = [a.number for a in self.attempts[student] if a.is_blank and a.score is None]
        if check.status == "not_attempted" and without_code:
            cause = Cause("answer_elsewhere", {"number": without_code[-1]})
            return replace(check, status="awaiting_mark", score=None, cause=cause)
        return check

    def overrides_of(self, student: str, attempt: Attempt | None) -> dict[str, Decision[kinds.Override]]:
        """Return by check the student's overrides, and the points that replies gave to this attempt's work."""
        return self.reply_points_of(student, attempt) | self.overrides.get(student, {})

    def reply_points_of(self, student: str, attempt: Attempt | None) -> dict[str, Decision[kinds.Override]]:
        if not attempt or student not in self._reply_points:
            return {}
        same = {other.hash for other in self.attempts[student] if other.is_same_work(attempt)}
        given = sorted(self._reply_points[student].values(), key=lambda decision: decision.id)
        return {d.item.partition(" ")[2]: d for d in given if d.value.submission in same}

    def imported(self, student: str, attempt: Attempt | None) -> ImportedRecord | None:
        """Return what another grader has on this attempt. Its marks lapse when other work is handed in."""
        record = self.stored.imports.records.get(student)
        if not (record and attempt):
            return None
        times = (other.arrival.submitted_at for other in self.attempts[student] if other.is_same_work(attempt))
        return record if record.submitted_at in (None, *times) else None

    def doubt_about_owner(self, student: str, attempt: Attempt | None) -> Hold | None:
        if not self.assignment.graded:
            return None
        if self.unclaimed.get(student):
            return Hold("namesake", {"candidates": self.unclaimed[student]})
        if not attempt and student in self.fitting_label:
            return Hold("may_own", {"label": self.fitting_label[student]})
        return None

    def _hand_down(self) -> Sequence[Attempt]:
        """Give an upload that came again after an undo its time, choice and corrections. Return all attempts."""
        attempts, replace = self.stored.attempts, msgspec.structs.replace
        again = {a.arrival.replaces: a for a in attempts if a.arrival.replaces and a.id not in self.dismissed}
        if not again:
            return attempts
        gone = sorted((a.id, a.arrival.replaces or a.id) for a in attempts if a.id in self.dismissed)
        heirs = {number: again[first] for number, first in gone if first in again}
        for number, heir in reversed(heirs.items()):
            if number in self.times and not heir.arrival.submitted_at:
                self.times.setdefault(heir.id, self.times[number])
        for student, own in self.choices.items():
            if chosen := heirs.get(own[WHOLE].value):
                self.choices[student] = {WHOLE: dataclasses.replace(own[WHOLE], value=chosen.id)}
        return [
            replace(a, arrival=replace(a.arrival, corrects=heirs[a.arrival.corrects].id))
            if a.arrival.corrects in heirs
            else a
            for a in attempts
        ]

    def _timeline(self, history: list[Decision[Any]], attempts: Sequence[Attempt]) -> Timeline:
        course, assignment, stored, groups = self.course, self.assignment, self.stored, self.groups
        due, imported = Deadline.of(course, assignment).due, stored.imports.records.items()
        extensions = {s: (due + record.extension, NEVER) for s, record in imported if due and record.extension}
        given = self._by_owner(history, kinds.EXTENSION)
        extensions |= {s: (own[WHOLE].value, own[WHOLE].moment) for s, own in given.items()}
        times = {number: decision.value for number, decision in self.times.items()}
        publications = [decision for decision in history if decision.kind is kinds.PUBLICATION]
        people = (stored.roster, stored.accommodations, self.mates if groups.listed.members else groups.mates)
        return Timeline(course, assignment, attempts, times, extensions, publications, *people)

    def _judged(self, student: str, attempt: Attempt, check: CheckResult) -> CheckResult:
        if override := self.overrides_of(student, attempt).get(check.id):
            return with_points(check, override.value.points, f"Set by staff: {override.reason}")
        return self.marked(student, attempt, check) if check.by_hand else check

    def _with_maximum(self, given: Decision[HandMark], attempt: Attempt, check: CheckResult) -> HandMark:
        """A mark that does not say what it was out of was out of what the result of that time says."""
        if given.value.out_of is not None:
            return given.value
        history = self.stored.results.history(attempt.id)
        then = next((result for at, result in reversed(history) if at <= given.moment), history[0][1])
        return msgspec.structs.replace(
            given.value, out_of=next((c.max_score for c in then.checks if c.id == check.id), None)
        )

    def _contenders(self, student: str) -> list[Contender]:
        attempts, time_of, with_hindsight = self.attempts[student], self.timeline.time_of, self.with_hindsight(student)
        corrected, is_best = {attempt.arrival.corrects for attempt in attempts}, self.rule == "best"
        return [
            Contender(
                attempt.id,
                handed_in=time_of(attempt),
                first_handed_in=time_of(self.first_of(student, attempt)) if is_best else None,
                is_blank=bool(attempt.is_blank),
                is_corrected=attempt.status == "needs_attention" and attempt.id in corrected,
                has_hindsight=attempt in with_hindsight,
                most_it_can_earn=self._most_it_can_earn(student, attempt) if is_best else 0,
                max_score=attempt.max_score or 0,
            )
            for attempt in attempts
        ]

    def _most_it_can_earn(self, student: str, attempt: Attempt) -> float:
        """One that has no score yet may be the best. Hand marks are left out, so that marking changes no choice."""
        if attempt.result_id is None or attempt.score is None:
            return -math.inf if attempt.result_id and not attempt.our_fault else math.inf
        replied = {name: given.value.points for name, given in self.reply_points_of(student, attempt).items()}
        if not (attempt.by_hand or replied):
            return attempt.score
        checks = with_questions(self.stored.results.result(attempt.result_id), self.assignment.questions).checks
        return total(replied.get(c.id, c.max_score if c.status == "awaiting_mark" else c.score) for c in checks)
