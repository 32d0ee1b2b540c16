"""Where staff make decisions. Each is checked, recorded, and shown at once in the student's feedback."""

from __future__ import annotations

from datetime import datetime
from functools import cached_property
from typing import Any

from autograder.course.dates import parse_moment
from autograder.course.lateness import add_days
from autograder.course.model import Assignment, Course
from autograder.gradebook.decisions import Kind
from autograder.gradebook.store import Attempt, Gradebook
from autograder.kit.errors import UserError, count, did_you_mean
from autograder.kit.results import CheckResult, format_points
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.people.roster import Directory, Student
from autograder.reports.feedback import update_feedback, write_feedback


class StaffDecisions:
    def __init__(self, course: Course, gradebook: Gradebook, who: str, term: Term | None = None) -> None:
        self.course, self.gradebook, self.who = course, gradebook, who
        self.term = term or Term(course, gradebook)

    @cached_property
    def _directory(self) -> Directory:
        return Directory(self.term.roster)

    def student(self, text: str, *, may_be_new: bool = False) -> str:
        """By id, email or name. Without a roster, someone who has handed in nothing can only be taken on trust."""
        if text in self.term.roster:
            return text
        found = self._directory.find(text)
        known = found if len(found) == 1 else self.term.students()
        if text not in known:
            found = found or Directory({student: Student(student) for student in known}).find(text)
            if len(found) > 1:
                raise UserError(f"`{text}` fits {' and '.join(found)}. Use the id.")
            if not found and (self.term.roster or not may_be_new):
                raise UserError(f"`{text}` is nobody in this course.{did_you_mean(text, known)}")
            return found[0] if found else text
        return text

    def moment(self, text: str) -> datetime:
        try:
            return self.course.instant(parse_moment(text))
        except ValueError as error:
            raise UserError(str(error)) from None

    def extend(self, assignment: Assignment, student: str, until: str | None, reason: str) -> Mark:
        """`until` is a date, a number of days such as `3`, or None to withdraw the extension."""
        deadline = self.term.sheet(assignment).usual_deadline
        usual = deadline.due or deadline.cutoff
        if not usual:
            raise UserError(f"{assignment.id} has no due date to extend.")
        days = (until or "").lower().strip("+ ").removesuffix("days").removesuffix("day").removesuffix("d").strip()
        due = (
            add_days(usual, int(days), deadline.zone)
            if days.isdecimal() and len(days) < 4
            else until and self.moment(until)
        )
        if due and due <= usual:
            raise UserError(f"That is not later than the usual due date, {self.course.format_time(usual)}.")
        return self._decide("extension", assignment, student, due.isoformat() if due else None, reason)

    def excuse(self, assignment: Assignment, student: str, excused: bool, reason: str) -> Mark:
        return self._decide("excusal", assignment, student, excused or None, reason)

    def override(
        self,
        assignment: Assignment,
        student: str,
        points: float | None,
        reason: str,
        check: str = "",
        extra_credit: bool = False,
    ) -> Mark:
        """Of one check or of the whole score, before any late penalty. None withdraws it."""
        if not reason.strip():
            raise UserError("An override needs a reason. The student will see it.")
        mark = self.term.mark(assignment, student)
        if points is None:
            if check not in self.term.sheet(assignment).overrides.get(student, {}):
                raise UserError(f"{student} has no override of {check or 'the whole score'} for {assignment.id}.")
            return self._decide("override", assignment, student, None, reason, check)
        most = self.check_of(mark, check).max_score if check else mark.max_score
        if not most:
            raise UserError(f"{assignment.id} has not been graded for anyone, so its maximum is not known yet.")
        if points > most + 1e-6 and not extra_credit:
            raise UserError(
                f"{points:g} is above the maximum of {format_points(most)}. If you mean that, make it extra credit."
            )
        value = {"points": points if extra_credit else min(points, most), "extra_credit": extra_credit}
        return self._decide(
            "override",
            assignment,
            student,
            value | {"submission": mark.attempt.hash if mark.attempt else ""},
            reason,
            check,
        )

    def set_time(self, assignment: Assignment, student: str, text: str | None) -> Mark:
        """Of the attempt that counts. None withdraws the time that was last given for any of their attempts."""
        if text is None:
            sheet = self.term.sheet(assignment)
            given = [sheet.times[str(a.id)] for a in sheet.attempts.get(student, []) if str(a.id) in sheet.times]
            if not given:
                raise UserError(f"No time was given for {student}'s {assignment.id}.")
            return self._decide("time", assignment, student, None, "", max(given, key=lambda time: time.id).item)
        attempt, moment = self._attempt(self.term.mark(assignment, student)), self.moment(text)
        if moment > self.term.now:
            raise UserError(f"{self.course.format_time(moment)} is in the future.")
        return self._decide("time", assignment, student, moment.isoformat(), "", str(attempt.id))

    def choose_attempt(self, assignment: Assignment, student: str, number: int | None, reason: str) -> Mark:
        """Counted from one, oldest first. None goes back to the course's rule."""
        attempts = self.term.sheet(assignment).attempts.get(student, [])
        if number is not None and not 1 <= number <= len(attempts):
            raise UserError(f"{student} has {count(len(attempts), 'attempt')} for {assignment.id}.")
        return self._decide("attempt", assignment, student, attempts[number - 1].id if number else None, reason)

    def match(self, label: str, student: str) -> None:
        """From now on, in every assignment, uploads with this label are that student's."""
        labels = {a.student for assignment in self.course.assignments for a in self.gradebook.attempts(assignment.id)}
        if label not in labels or label in self.term.roster:
            raise UserError(
                f"No upload waits under the label `{label}`.{did_you_mean(label, labels - self.term.roster.keys())}"
            )
        if student == label or student in self.term.matches:
            raise UserError(f"`{student}` is a label itself. Name a student.")
        affected = [label, student, self.term.matches.get(label, label)]
        self.gradebook.decisions.add("match", student, self.who, item=label)
        for assignment in self.course.assignments:
            self.refresh(assignment, affected)

    def reply(
        self,
        assignment: Assignment,
        student: str,
        check: str,
        text: str,
        points: float | None,
        extra_credit: bool = False,
    ) -> None:
        """To a request for a regrade. New points are an override of that check."""
        if not text:
            raise UserError("Write a reply. The student will see it.")
        if points is not None:
            self.override(assignment, student, points, text, check, extra_credit)
        self._decide("reply", assignment, student, True, text, check)

    def publish(self, assignment: Assignment, published: bool) -> None:
        self.gradebook.decisions.add("publish", published or None, self.who, assignment=assignment.id)
        self.refresh(assignment, None)

    def check_of(self, mark: Mark, name: str) -> CheckResult:
        self._attempt(mark)
        checks = {check.id: check for check in self.term.result(mark).checks}
        if name not in checks:
            raise UserError(f"{mark.student} has no result for `{name}`.{did_you_mean(name, checks)}")
        return checks[name]

    def refresh(self, assignment: Assignment, students: list[str] | None) -> Term:
        """Read the gradebook anew, and write these students' feedback again."""
        self.term = Term(self.course, self.gradebook, self.term.roster)
        update_feedback(self.term, assignment, students)
        return self.term

    def _attempt(self, mark: Mark) -> Attempt:
        if not mark.attempt:
            raise UserError(f"{mark.student} has handed in nothing for {mark.assignment}.")
        return mark.attempt

    def _decide(
        self, kind: Kind, assignment: Assignment, student: str, value: Any, reason: str, item: str = ""
    ) -> Mark:
        were_open = self.term.examples_are_open(assignment)
        self.gradebook.decisions.add(
            kind, value, self.who, assignment=assignment.id, student=student, item=item, reason=reason
        )
        if self.refresh(assignment, [student]).examples_are_open(assignment) != were_open:
            write_feedback(self.term, assignment)
        return self.term.mark(assignment, student)
