"""When work was handed in, when it was due, and when its results came out, for one assignment."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from autograder.course.lateness import Deadline, add_days
from autograder.course.model import Assignment, Course
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import Decision
from autograder.gradebook.results import Hold
from autograder.people.roster import Student

NEVER = datetime.min.replace(tzinfo=UTC)


class Timeline:
    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        attempts: Iterable[Attempt],
        given_times: Mapping[int, datetime],
        extensions: Mapping[str, tuple[datetime, datetime]],
        publications: list[Decision[bool]],
        roster: Mapping[str, Student],
        accommodations: Mapping[str, Decision[int]],
        mates: Callable[[str], Sequence[str]],
    ) -> None:
        """`given_times` is by attempt. `extensions` has each student's new due date, and when it was given."""
        self._roster = roster if assignment.due_by_section or assignment.cutoff_by_section else {}
        self.accommodations = accommodations if assignment.due or assignment.cutoff else {}
        # Who has longer than the last section, and since when.
        self._later = [(student, given_at) for student, (_, given_at) in extensions.items()]
        self._later += [(student, given.moment) for student, given in self.accommodations.items()]
        self._deadline = functools.cache(functools.partial(Deadline.of, course, assignment))
        self._course, self._assignment, self._mates = course, assignment, mates
        self._attempts, self._given_times = {attempt.id: attempt for attempt in attempts}, given_times
        self.extensions, self._publications = extensions, publications
        self.is_published = bool(publications and publications[-1].value)
        # That of the last section.
        self.usual_deadline = Deadline.of(course, assignment)
        self._results_rule = assignment.show_results or (course.show_results if assignment.graded else "at_once")

    def deadline(self, student: str) -> Deadline:
        """Return the student's deadline. In a group, that is the latest of any member."""
        if len(mates := self._mates(student)) == 1:
            return self.own_deadline(student)
        each = list(map(self.own_deadline, mates))
        due, cutoff = [one.due for one in each if one.due], [one.cutoff for one in each if one.cutoff]
        return replace(each[0], due=max(due, default=None), cutoff=max(cutoff, default=None))

    def own_deadline(self, student: str) -> Deadline:
        extension = self.extensions.get(student)
        return self._deadline(extension[0], *self._terms(student)) if extension else self.before_extension(student)

    def before_extension(self, student: str) -> Deadline:
        """Return the deadline of the student's section, with their accommodation."""
        return self._deadline(None, *self._terms(student))

    def of_section(self, student: str) -> Deadline:
        return self._deadline(None, self._terms(student)[0])

    def _terms(self, student: str) -> tuple[str, int]:
        row, accommodation = self._roster.get(student), self.accommodations.get(student)
        return row.section if row else "", accommodation.value if accommodation else 0

    def time_of(self, attempt: Attempt) -> datetime | None:
        """Return when an attempt was handed in, if that is known."""
        while attempt.id not in self._given_times and attempt.arrival.corrects in self._attempts:
            attempt = self._attempts[attempt.arrival.corrects]
        return self._given_times.get(attempt.id, attempt.arrival.submitted_at)

    def in_order(self, attempts: list[Attempt]) -> list[Attempt]:
        """Sort one owner's attempts, oldest first. Where an LMS only flags lateness, its own order holds."""
        if len(attempts) == 1:
            return attempts
        places: dict[int, tuple[datetime, int]] = {}
        # An upload that came again after an undo still stands before its corrections.
        corrected = {attempt.arrival.corrects for attempt in attempts}
        stored = sorted(attempts, key=lambda a: (a.id in corrected and a.arrival.replaces) or a.id)
        for attempt in stored:
            arrival = attempt.arrival
            if arrival.lateness != "unknown":
                place = ((not arrival.lateness and arrival.submitted_at) or NEVER, arrival.sequence)
            elif moment := self.time_of(attempt):
                place = (moment, arrival.sequence)
            else:  # A download holds the current attempt, so this came after all that were stored before it.
                place = max(places.values(), default=(NEVER, 0))
            places[attempt.id] = places.get(arrival.corrects, place)
        return sorted(stored, key=lambda attempt: places[attempt.id])

    def is_late(self, student: str, attempt: Attempt) -> bool:
        moment = self.time_of(attempt)
        return self.deadline(student).is_late(moment) if moment else attempt.arrival.lateness == "late"

    def is_over(self, now: datetime) -> bool:
        """Whether every student's time is up, slip days included."""
        return self._is_over_for((student for student, _ in self._later), now)

    def results_are_out(self, now: datetime) -> bool:
        """Whether the server shows students their hidden results and marks."""
        rule = self._results_rule
        return self.is_published or rule == "at_once" or (rule == "after_deadline" and self.is_over(now))

    def examples_are_open(self, now: datetime) -> bool:
        """Whether students see failing examples: not while anyone can earn full marks, unless staff publish."""
        if not self._assignment.graded:
            return self.results_are_out(now)
        usual = self.usual_deadline
        lateness_costs = usual.cutoff is not None or min(usual.policy.penalty, usual.policy.cap) > 0
        return self.is_published or (lateness_costs and self.is_over(now))

    def why_still_open(self, now: datetime) -> Hold | None:
        """Return why somebody can still hand in work that earns points, or None if nobody can."""
        if not self._assignment.graded:
            return None
        usual, slip_days = self.usual_deadline, self._course.slip_days
        if not usual.ever_closes:
            return Hold("no_cutoff")
        if not usual.is_closed(now, slip_days):
            return Hold("late_window" if usual.is_late(now) else "not_due")
        extended = sorted({s for s, _ in self._later if not self.own_deadline(s).is_closed(now, slip_days)})
        return Hold("extended", {"students": extended}) if extended else None

    def is_after_results(self, student: str, moment: datetime) -> bool:
        """Whether the student was both late by then, and shown their hidden results."""
        if self._results_rule == "at_once" or not self.deadline(student).is_late(moment):
            return False
        earlier = [decision for decision in self._publications if decision.moment <= moment]
        if earlier and earlier[-1].value:
            return True
        extended = (other for other, given_at in self._later if given_at <= moment)
        return self._results_rule == "after_deadline" and self._is_over_for(extended, moment)

    def _is_over_for(self, extended: Iterable[str], moment: datetime) -> bool:
        usual = self.usual_deadline
        moment = add_days(moment, 0 if usual.cutoff else -self._course.slip_days, usual.zone)
        return usual.is_over(moment) and all(self.own_deadline(student).is_over(moment) for student in extended)
