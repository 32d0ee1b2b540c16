"""Decisions about time: when work is due, when it came, and which attempt counts."""

from __future__ import annotations

from datetime import datetime, timedelta

from autograder.course.lateness import add_days
from autograder.course.model import Assignment
from autograder.gradebook import decisions as kinds
from autograder.gradebook.decisions import (
    WHOLE,
)
from autograder.kit.errors import UserError, count
from autograder.marks.records import Mark
from autograder.workflows.staff_decisions.staff import Staff, Unchanged, attempt_of

_MOST_EXTRA_DAYS = 60
_LONGEST_TERM = timedelta(days=300)


class TimeDecisions(Staff):
    def extend(self, assignment: Assignment, student: str, until: str | None, reason: str) -> Mark:
        """`until` is a date, a number of days after the usual due date such as `3`, or None to withdraw it."""
        book, show = self.term.book(assignment), self.course.format_time
        deadline, present = book.timeline.before_extension(student), book.timeline.extensions.get(student, (None,))[0]
        usual = deadline.due or deadline.cutoff
        if not usual:
            raise UserError(f"{assignment.id} has no due date to extend.")
        if not until:
            if student not in book.given(kinds.EXTENSION):
                raise Unchanged(f"{student} has no extension here to withdraw for {assignment.id}.")
            return self._decide(kinds.EXTENSION, None, assignment, student, reason)
        days = until.lower().strip("+ ").removesuffix("days").removesuffix("day").removesuffix("d").strip()
        is_in_days = days.isdecimal() and len(days) < 4
        due = add_days(usual, int(days), deadline.zone) if is_in_days else self.moment(until)
        if due <= usual:
            raise UserError(f"That is not later than the usual due date, {show(usual)}.")
        if due == present:
            raise Unchanged(f"{student} has until {show(due)} already.")
        if is_in_days and present and due < present:
            raise UserError(
                f"{student} has until {show(present)}. Days count from the usual due date, so this would shorten that "
                f"to {show(due)}. Give more days or, to shorten it, a date."
            )
        self._require_effect(assignment, student)
        return self._decide(kinds.EXTENSION, due, assignment, student, reason)

    def accommodate(self, student: str, days: int, reason: str) -> None:
        """Give the student this many more days on every assignment. 0 withdraws them."""
        if not 0 <= days <= _MOST_EXTRA_DAYS:
            raise UserError(f"Give a whole number of days, up to {_MOST_EXTRA_DAYS}.")
        if days == (given.value if (given := self.term.accommodations.get(student)) else 0):
            raise Unchanged(f"{student} has {count(days, 'extra day')} already.")
        were_open = self.open_examples("")
        where = {"filed_under": self.term.key_of(student), "reason": reason}
        self.gradebook.decisions.add(kinds.ACCOMMODATION, days or None, self.who, **where)
        self.refresh(*self.course.graded_assignments, students=[student])
        self.follow_examples(were_open)

    def set_time(self, assignment: Assignment, student: str, text: str | None) -> Mark:
        """Say when the work that counts was handed in. None withdraws the time that was last given."""
        book = self.term.book(assignment)
        if text is None:
            given = [book.times[a.id] for a in book.attempts.get(student, []) if a.id in book.times]
            if not (last := max(given, key=lambda time: time.id, default=None)):
                raise UserError(f"No time was given for {student}'s {assignment.id}.")
            return self._decide(kinds.TIME, None, assignment, student, "", last.item, last.filed_under)
        attempt = book.first_of(student, attempt_of(self.term.mark(assignment, student)))
        moment, show = self.time_of_handing_in(assignment, text), self.course.format_time
        # The due date may have been put forward since the flag was stored.
        dues = [due for due in (attempt.arrival.late_after, book.timeline.of_section(student).due) if due]
        if attempt.arrival.lateness == "late" and dues and moment <= min(dues):
            raise UserError(
                f"The LMS flags this work as late, but {show(moment)} is not after the due date, {show(min(dues))}. "
                "Check the date. To waive the penalty, give an extension."
            )
        if moment == book.timeline.time_of(attempt):
            raise Unchanged(f"{show(moment)} is its time already.")
        self._require_effect(assignment, book.member_for_group(student))
        return self._decide(kinds.TIME, moment, assignment, student, "", str(attempt.id), attempt.filed_under)

    def time_of_handing_in(self, assignment: Assignment, text: str) -> datetime:
        """Return the time that somebody typed, unless no work for this assignment can have come in then."""
        moment, now = self.moment(text), self.term.now
        if moment > now:
            raise UserError(f"{self.course.format_time(moment)} is in the future.")
        if moment < min(now, self.term.book(assignment).timeline.usual_deadline.due or moment) - _LONGEST_TERM:
            raise UserError(f"{self.course.format_time(moment)} is long before the due date. Is the year right?")
        return moment

    def choose_attempt(self, assignment: Assignment, student: str, number: int | None, reason: str) -> Mark:
        """Make the attempt with this number count. None goes back to the course's rule."""
        book = self.term.book(assignment)
        attempts, choice = {a.number: a.id for a in book.by_number(student)}, book.choices.get(student, {}).get(WHOLE)
        if number is not None and number not in attempts:
            has = f"{student} has {count(len(attempts), 'attempt')} for {assignment.id}"
            raise UserError(f"{has}. None has the number {number}.")
        if (chosen := attempts[number] if number else None) == (choice and choice.value):
            raise Unchanged(f"Attempt {number} is chosen already." if number else "No attempt has been chosen.")
        if chosen:
            self._require_effect(assignment, book.member_for_group(student))
        return self._decide(
            kinds.CHOICE, chosen, assignment, student, reason, WHOLE, book.groups.group_of.get(student, "")
        )
