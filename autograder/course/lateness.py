"""Deadlines and late penalties, as pure functions."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from autograder.course.model import Assignment, Course
from autograder.course.sections import date_for
from autograder.course.settings import Late


@dataclass(frozen=True)
class Lateness:
    # Started hours or days, after slip days are spent.
    units: int = 0
    percent: Decimal = Decimal(0)
    slip_days: int = 0
    past_cutoff: bool = False


@dataclass(frozen=True)
class Deadline:
    """One student's, in UTC. Its last minute counts whole: 23:59:40 is in time for 23:59."""

    due: datetime | None
    cutoff: datetime | None
    policy: Late
    zone: ZoneInfo

    @classmethod
    def of(
        cls,
        course: Course,
        assignment: Assignment,
        extended_to: datetime | None = None,
        section: str = "",
        extra_days: int = 0,
    ) -> Deadline:
        """An extension never makes a deadline earlier. An accommodation's `extra_days` move the cut-off too."""
        policy, zone = assignment.late or course.late, course.zone
        due, cutoff = (at and add_days(course.instant(at), extra_days, zone) for at in dates_of(assignment, section))
        if extended_to and (usual := due or cutoff):
            due = max(usual, extended_to)
        if due and not cutoff and policy.cutoff_days is not None:
            cutoff = add_days(due, policy.cutoff_days, zone)
        if due and cutoff:
            cutoff = max(cutoff, due + timedelta(minutes=policy.grace_minutes))
        return cls(due, cutoff, policy, zone)

    def is_past_cutoff(self, moment: datetime) -> bool:
        return self.cutoff is not None and _minute(moment) > self.cutoff

    def is_over(self, now: datetime) -> bool:
        """Past the cut-off or, if there is none, past the due date and its grace."""
        return self.is_past_cutoff(now) if self.cutoff else self.is_late(now)

    @property
    def ever_closes(self) -> bool:
        """Whether a time comes after which work earns nothing: by a cut-off, or by a penalty that takes all."""
        return bool(self.cutoff or (self.due and self.policy.penalty and self.policy.cap == 100))

    def is_closed(self, now: datetime, slip_days: int) -> bool:
        """Return whether that time has come, even for a student who has all these slip days left."""
        return self.is_past_cutoff(now) if self.cutoff else self.assess(now, slip_days).percent == 100

    def is_late(self, moment: datetime) -> bool:
        return self.due is not None and self._units(self.due, moment, "hour") > 0

    def assess(self, moment: datetime | None, slip_days_left: int = 0) -> Lateness:
        if moment and self.is_past_cutoff(moment):
            return Lateness(past_cutoff=True)
        if not (moment and self.due and self.policy.penalty):
            return Lateness()
        slip_days = min(slip_days_left, self._units(self.due, moment, "day"))
        # A slip day moves the grace period along, so the last one may not be needed.
        if slip_days and not self._units(add_days(self.due, slip_days - 1, self.zone), moment, "day"):
            slip_days -= 1
        units = self._units(add_days(self.due, slip_days, self.zone), moment, self.policy.per)
        return Lateness(units, min(self.policy.cap, units * self.policy.penalty), slip_days)

    def _units(self, due: datetime, moment: datetime, unit: str) -> int:
        """Hours are elapsed time. Days end at the due time on the course's clock, also when the clocks change."""
        moment = _minute(moment)
        if moment <= due + timedelta(minutes=self.policy.grace_minutes):
            return 0
        if unit == "hour":
            return math.ceil((moment - due) / timedelta(hours=1))
        days = max(1, (moment - due).days)
        while add_days(due, days, self.zone) < moment:
            days += 1
        return days


def dates_of(assignment: Assignment, section: str) -> tuple[datetime | None, datetime | None]:
    """Return a section's due date and cut-off. One that has no date of its own gets the latest."""
    due, cutoff = (date_for(section, dates) for dates in (assignment.due_by_section, assignment.cutoff_by_section))
    return due or assignment.due, cutoff or assignment.cutoff


def add_days(moment: datetime, days: int, zone: ZoneInfo) -> datetime:
    return (moment.astimezone(zone) + timedelta(days=days)).astimezone(UTC) if days else moment


def _minute(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0)
