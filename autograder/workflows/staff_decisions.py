"""Staff's decisions about one student's mark. Each is checked, recorded, and shown at once in the feedback."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

from autograder.assignments.folder import CourseFolder
from autograder.course.dates import parse_moment
from autograder.course.lateness import add_days
from autograder.course.model import Assignment
from autograder.gradebook import decisions as kinds
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import WHOLE, Kind, Override, StoredFile, Value
from autograder.gradebook.store import Gradebook
from autograder.kit.errors import UserError, count, did_you_mean
from autograder.kit.files import write_whole, zip_bytes
from autograder.kit.results import CheckResult, format_points
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.people.directory import Directory
from autograder.people.roster import Student
from autograder.reports.feedback import update_feedback, write_feedback
from autograder.reports.wording import hold_with_command


class StaffDecisions:
    def __init__(self, folder: CourseFolder, gradebook: Gradebook, who: str, term: Term | None = None) -> None:
        self.folder, self.course, self.gradebook, self.who = folder, folder.course, gradebook, who
        self.term = term or Term(folder, gradebook)

    def student(self, text: str, *, may_be_new: bool = False) -> str:
        """Return the owner with this id, address, name or label. Without a roster, a new one is taken on trust."""
        if text in self.term.roster:
            return text
        found = self.term.people.identities.find(text)
        known = found if len(found) == 1 else self.term.students(with_practice=True)
        if text in known:
            return text
        found = found or Directory({student: Student(student) for student in known}).find(text)
        if len(found) > 1:
            raise UserError(f"`{text}` fits {' and '.join(found)}. Use the id.")
        if not found and (self.term.roster or not may_be_new):
            raise UserError(f"`{text}` is nobody in this course.{did_you_mean(text, known)}")
        return found[0] if found else text

    def moment(self, text: str) -> datetime:
        try:
            return self.course.instant(parse_moment(text))
        except ValueError as error:
            raise UserError(str(error)) from None

    def extend(self, assignment: Assignment, student: str, until: str | None, reason: str) -> Mark:
        """`until` is a date, a number of days such as `3`, or None to withdraw the extension."""
        deadline = self.term.book(assignment).timeline.usual_deadline
        usual = deadline.due or deadline.cutoff
        if not usual:
            raise UserError(f"{assignment.id} has no due date to extend.")
        due = None
        if until:
            days = until.lower().strip("+ ").removesuffix("days").removesuffix("day").removesuffix("d").strip()
            due = (
                add_days(usual, int(days), deadline.zone) if days.isdecimal() and len(days) < 4 else self.moment(until)
            )
            if due <= usual:
                raise UserError(f"That is not later than the usual due date, {self.course.format_time(usual)}.")
        return self._decide(kinds.EXTENSION, due, assignment, student, reason)

    def excuse(self, assignment: Assignment, student: str, excused: bool, reason: str) -> Mark:
        return self._decide(kinds.EXCUSAL, excused or None, assignment, student, reason)

    def override(
        self,
        assignment: Assignment,
        student: str,
        points: float | None,
        reason: str,
        check: str = WHOLE,
        extra_credit: bool = False,
    ) -> Mark:
        """Set the points of one check or the whole score, before any late penalty. None withdraws the override."""
        if not reason.strip():
            raise UserError("An override needs a reason. The student will see it.")
        mark = self.term.mark(assignment, student)
        if points is None:
            if not (given := self.term.book(assignment).overrides.get(student, {}).get(check)):
                raise UserError(f"{student} has no override of {check or 'the whole score'} for {assignment.id}.")
            return self._decide(kinds.OVERRIDE, None, assignment, student, reason, check, given.filed_under)
        most = self.check_of(mark, check).max_score if check else mark.max_score
        if not most:
            raise UserError(f"{assignment.id} has not been graded for anyone, so its maximum is not known yet.")
        if points > most + 1e-6 and not extra_credit:
            raise UserError(
                f"{points:g} is above the maximum of {format_points(most)}. If you mean that, make it extra credit."
            )
        work, filed_under = (mark.attempt.hash, mark.attempt.filed_under) if mark.attempt else ("", "")
        value = Override(points if extra_credit else min(points, most), extra_credit, work, most)
        return self._decide(kinds.OVERRIDE, value, assignment, student, reason, check, filed_under)

    def set_time(self, assignment: Assignment, student: str, text: str | None) -> Mark:
        """Say when the work that counts was handed in. None withdraws the time that was last given."""
        book = self.term.book(assignment)
        if text is None:
            given = [book.times[a.id] for a in book.attempts.get(student, []) if a.id in book.times]
            if not (last := max(given, key=lambda time: time.id, default=None)):
                raise UserError(f"No time was given for {student}'s {assignment.id}.")
            return self._decide(kinds.TIME, None, assignment, student, "", last.item, last.filed_under)
        attempt, moment = book.first_of(student, _attempt(self.term.mark(assignment, student))), self.moment(text)
        if moment > self.term.now:
            raise UserError(f"{self.course.format_time(moment)} is in the future.")
        return self._decide(kinds.TIME, moment, assignment, student, "", str(attempt.id), attempt.filed_under)

    def choose_attempt(self, assignment: Assignment, student: str, number: int | None, reason: str) -> Mark:
        """Make an attempt count. They are numbered from one, oldest first. None goes back to the course's rule."""
        attempts = self.term.book(assignment).attempts.get(student, [])
        if number is not None and not 1 <= number <= len(attempts):
            raise UserError(f"{student} has {count(len(attempts), 'attempt')} for {assignment.id}.")
        return self._decide(kinds.CHOICE, attempts[number - 1].id if number else None, assignment, student, reason)

    def reply(
        self,
        assignment: Assignment,
        student: str,
        check: str,
        text: str,
        points: float | None,
        extra_credit: bool = False,
    ) -> None:
        """Answer an appeal. New points are an override of that check."""
        if not text:
            raise UserError("Write a reply. The student will see it.")
        if points is not None:
            self.override(assignment, student, points, text, check, extra_credit)
        self._decide(kinds.REPLY, True, assignment, student, text, check)

    def publish(self, assignment: Assignment, published: bool) -> None:
        self.gradebook.decisions.add(kinds.PUBLICATION, published or None, self.who, assignment=assignment.id)
        self.refresh(assignment)

    def publish_solutions(self, assignment: Assignment) -> None:
        """Store the model solutions as they are now, for students to see, and write them as a zip to hand out."""
        path = self.solutions_path(assignment)
        if reason := self.term.book(assignment).timeline.why_still_open(self.term.now):
            path.unlink(missing_ok=True)
            raise UserError(f"The solutions of {assignment.id} cannot be published yet. {hold_with_command(reason)}")
        content = zip_bytes(self.folder.model_solutions(assignment))
        with self.gradebook.transaction():
            file = StoredFile(path.name, self.gradebook.put_blob(content))
            self.gradebook.decisions.add(kinds.SOLUTIONS, file, self.who, assignment=assignment.id)
        write_whole(path, content)
        self.refresh()

    def withdraw_solutions(self, assignment: Assignment) -> None:
        if not self.term.book(assignment).solutions:
            raise UserError(f"The solutions of {assignment.id} are not published.")
        self.gradebook.decisions.add(kinds.SOLUTIONS, None, self.who, assignment=assignment.id)
        self.refresh(assignment, students=[])

    def solutions_path(self, assignment: Assignment) -> Path:
        return self.course.grades / "solutions" / f"{assignment.id}-solutions.zip"

    def check_of(self, mark: Mark, name: str) -> CheckResult:
        _attempt(mark)
        checks = {check.id: check for check in self.term.result(mark).checks}
        if name not in checks:
            raise UserError(f"{mark.student} has no result for `{name}`.{did_you_mean(name, checks)}")
        return checks[name]

    def refresh(self, *assignments: Assignment, students: list[str] | None = None) -> None:
        """Read the gradebook anew, and write the feedback of these students again, or of all."""
        self.term = Term(self.folder, self.gradebook, self.term.only)
        for assignment in assignments:
            update_feedback(self.term, assignment, students)
            if not self.term.open_solutions(assignment):
                self.solutions_path(assignment).unlink(missing_ok=True)

    def _decide(
        self,
        kind: Kind[Value],
        value: Value | None,
        assignment: Assignment,
        student: str,
        reason: str,
        item: str = WHOLE,
        filed_under: str = "",
    ) -> Mark:
        """A decision about an upload is filed with that upload, so that it follows when a match changes."""
        if not assignment.graded and kind is not kinds.CHOICE:
            raise UserError(f"{assignment.id} is practice, so there is no mark to change.")
        were_open = self.term.examples_are_open(assignment)
        where = {"assignment": assignment.id, "filed_under": filed_under or self.term.key_of(student), "item": item}
        self.gradebook.decisions.add(kind, value, self.who, reason=reason, **where)
        self.refresh(assignment, students=[student])
        if self.term.examples_are_open(assignment) != were_open:
            write_feedback(self.term, assignment)
        return self.term.mark(assignment, student)


def _attempt(mark: Mark) -> Attempt:
    if not mark.attempt:
        raise UserError(f"{mark.student} has handed in nothing for {mark.assignment}.")
    return mark.attempt
