"""All that is known about one assignment: its attempts, deadlines, decisions and results."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial

from autograder.course.inherited import Record
from autograder.course.lateness import Deadline, add_days
from autograder.course.model import Assignment, Course
from autograder.gradebook.decisions import Decision
from autograder.gradebook.results import Result
from autograder.gradebook.store import Attempt, Gradebook
from autograder.kit.results import CheckResult
from autograder.marks.inherited import extensions_in, with_marks
from autograder.marks.records import Mark

NEVER = datetime.min.replace(tzinfo=UTC)
_NOTHING: Mapping[str, Decision] = {}


class Book:
    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        gradebook: Gradebook,
        attempts: list[Attempt],
        matches: Mapping[str, str],
    ) -> None:
        self.course, self.assignment, self.gradebook = course, assignment, gradebook
        standing = partial(gradebook.decisions.standing, assignment=assignment.id)
        self.extensions, self.excusals, self.overrides = (
            standing("extension"),
            standing("excusal"),
            standing("override"),
        )
        self.manual_marks, self.choices = standing("mark"), standing("attempt")
        # By attempt, which may have changed owner since.
        self.times = gradebook.decisions.standing_by_item("time", assignment.id)
        self._publications = gradebook.decisions.history("publish", assignment.id)
        self.is_published = bool(self._publications and self._publications[-1].value)
        self.usual_deadline = Deadline.of(course, assignment)
        self.records = course.inherited.records.get(assignment.id, {}) if course.inherited else {}
        self.extensions = extensions_in(self.records, self.usual_deadline.due) | self.extensions
        # Oldest first.
        self.attempts: dict[str, list[Attempt]] = {}
        self._unsettled: dict[str, str] = {}
        # A worksheet can tell whose an upload is after it was first stored under a label.
        owned = {(a.origin, a.hash) for a in attempts if a.arrival.lms and not a.arrival.candidates}
        attempts = [a for a in attempts if not (a.arrival.candidates and (a.origin, a.hash) in owned)]
        # It can also date one. Unless a TA has decided about that, it is no second attempt.
        dated = {(a.origin, a.hash) for a in attempts if a.arrival.lms and not a.arrival.lateness}
        chosen = {choice[""].value for choice in self.choices.values()}
        undated = {a.id for a in attempts if a.arrival.lateness == "unknown" and (a.origin, a.hash) in dated}
        attempts = [a for a in attempts if a.id not in undated or a.id in chosen or str(a.id) in self.times]
        for attempt in sorted(attempts, key=_order_of):
            self.attempts.setdefault(matches.get(attempt.student, attempt.student), []).append(attempt)
            if attempt.student not in matches and attempt.arrival.candidates:
                self._unsettled |= dict.fromkeys(attempt.arrival.candidates, attempt.student)

    @cached_property
    def max_score(self) -> float:
        return self.gradebook.max_score(self.assignment.id)

    def deadline(self, student: str) -> Deadline:
        if student not in self.extensions:
            return self.usual_deadline
        return Deadline.of(self.course, self.assignment, datetime.fromisoformat(self.extensions[student][""].value))

    def is_over(self, now: datetime) -> bool:
        """Whether every student's time is up, slip days included."""
        return self._is_over_for(self.extensions, now)

    def is_after_results(self, student: str, moment: datetime) -> bool:
        """Whether the student was both late by then, and shown their hidden results."""
        rule = self.assignment.show_results or self.course.show_results
        if rule == "at_once" or not self.deadline(student).is_late(moment):
            return False
        earlier = [decision for decision in self._publications if decision.moment <= moment]
        if earlier and earlier[-1].value:
            return True
        extended = (other for other, extension in self.extensions.items() if extension[""].moment <= moment)
        return rule == "after_deadline" and self._is_over_for(extended, moment)

    def _is_over_for(self, extended: Iterable[str], moment: datetime) -> bool:
        usual = self.usual_deadline
        moment = add_days(moment, 0 if usual.cutoff else -self.course.slip_days, usual.zone)
        return usual.is_over(moment) and all(self.deadline(student).is_over(moment) for student in extended)

    def came_late(self, mark: Mark) -> bool:
        if not mark.attempt:
            return False
        moment = self.time_of(mark.attempt)
        return self.deadline(mark.student).is_late(moment) if moment else mark.attempt.arrival.lateness == "late"

    def time_of(self, attempt: Attempt) -> datetime | None:
        given = self.times.get(str(attempt.id))
        return datetime.fromisoformat(given.value) if given else attempt.arrival.submitted_at

    def result(self, student: str, attempt: Attempt | None) -> Result:
        """The attempt's latest result, with manual marks and overrides in it."""
        if not attempt or attempt.result_id is None:
            result = Result(student, "needs_attention" if attempt else "missing", self.max_score)
            result = replace(result, reason="It has not been graded yet." if attempt else "")
        else:
            result = self.gradebook.result(attempt.result_id)
            if record := self.record(student, attempt):
                result = with_marks(result, record)
            result = replace(result, student=student, checks=tuple(self._judged(student, c) for c in result.checks))
        if result.checks and result.our_fault and all(check.status != "grader_error" for check in result.checks):
            result = replace(result, status="graded", reason="", our_fault=False)
        if override := self.overrides.get(student, _NOTHING).get(""):
            return replace(result, status="graded", reason="", overridden_score=override.value["points"])
        if reason := self.doubt_about_owner(student, attempt):
            return replace(result, status="needs_attention", reason=reason, our_fault=True)
        return result

    def manual_mark(self, student: str, check: CheckResult) -> Decision | None:
        """A mark belongs to an answer: it lapses if the answer changes, or the question is now worth less."""
        decision = self.manual_marks.get(student, _NOTHING).get(f"{check.id} {check.answer_hash}")
        return decision if decision and decision.value["points"] <= check.max_score else None

    def record(self, student: str, attempt: Attempt | None) -> Record | None:
        """What nbgrader has on this attempt. Its marks lapse when other work is handed in."""
        record = self.records.get(student)
        return record if record and attempt and record.submitted_at in (None, attempt.arrival.submitted_at) else None

    def _judged(self, student: str, check: CheckResult) -> CheckResult:
        override = self.overrides.get(student, _NOTHING).get(check.id)
        decision = override or (self.manual_mark(student, check) if check.by_hand else None)
        if not decision:
            return check
        points = decision.value["points"]
        comment = f"Set by staff: {decision.reason}" if override else decision.value["comment"]
        check = replace(check, cause="") if check.by_hand or check.status == "grader_error" else check
        return replace(check, status="passed" if points >= check.max_score else "failed", score=points, comment=comment)

    def doubt_about_owner(self, student: str, attempt: Attempt | None) -> str:
        if attempt and attempt.student == student and attempt.arrival.candidates:
            choices = ", ".join(attempt.arrival.candidates)
            return f"Whose is this? It fits {choices}. Settle it: autograder match {shlex.quote(student)} STUDENT"
        if not attempt and student in self._unsettled:
            return f"The upload {self._unsettled[student]} may be theirs."
        return ""


def _order_of(attempt: Attempt) -> tuple[datetime, int, int]:
    """Where the LMS gives no times, its own order holds, also for a correction of an attempt that a TA has dated."""
    arrival = attempt.arrival
    return (None if arrival.lateness else arrival.submitted_at) or NEVER, arrival.sequence, attempt.id
