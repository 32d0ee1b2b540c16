"""Staff's decisions about one student's mark. Each is checked, recorded, and shown at once in the feedback."""

from __future__ import annotations

from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path

from autograder.assignments.folder import CourseFolder
from autograder.course.dates import parse_moment
from autograder.course.lateness import add_days
from autograder.course.model import Assignment
from autograder.gradebook import decisions as kinds
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import (
    WHOLE,
    Decision,
    Kind,
    Override,
    Placing,
    StoredFile,
    Value,
    exact_moment,
    standing,
)
from autograder.gradebook.store import Gradebook
from autograder.kit.errors import UserError, count, did_you_mean
from autograder.kit.files import write_whole, zip_bytes
from autograder.kit.results import CheckResult, Marking, format_points, total
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.people.directory import Directory
from autograder.people.groups import group_name
from autograder.people.roster import Student
from autograder.reports.feedback import update_feedback, write_feedback
from autograder.reports.wording import hold_with_command, hold_words
from autograder.workflows.appeals import threads

# For more students than this, reading the whole class is quicker.
MOST_READ_ALONE = 10
_MOST_EXTRA_DAYS = 60
_LONGEST_TERM = timedelta(days=300)


class Unchanged(UserError):
    """Things are as they were asked to be, so nothing was stored. A command that is run twice has not failed."""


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
        """`until` is a date, a number of days after the usual due date such as `3`, or None to withdraw it."""
        book, show = self.term.book(assignment), self.course.format_time
        deadline, present = book.timeline.before_extension(student), book.timeline.extensions.get(student, (None,))[0]
        usual = deadline.due or deadline.cutoff
        if not usual:
            raise UserError(f"{assignment.id} has no due date to extend.")
        if not until:
            given = standing(book.stored.decisions, kinds.EXTENSION, lambda name: book.owner_of(name).id)
            if student not in given:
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

    def excuse(
        self, assignment: Assignment, student: str, excused: bool, reason: str, whole_group: bool = False
    ) -> Mark:
        group = self._group(assignment, student) if whole_group else ""
        given = self._given(kinds.EXCUSAL, assignment, student, group, WHOLE, is_withdrawal=not excused)
        if assignment.graded and excused == bool(given):
            who = group_name(group) or student
            raise Unchanged(f"{who} is {'already' if excused else 'not'} excused from {assignment.id}.")
        return self._decide(kinds.EXCUSAL, excused or None, assignment, student, reason, WHOLE, group)

    def override(
        self,
        assignment: Assignment,
        student: str,
        points: float | None,
        reason: str,
        check: str = WHOLE,
        extra_credit: bool = False,
        whole_group: bool = False,
    ) -> Mark:
        """Set the points of one check or the whole score, before any late penalty. None withdraws the override."""
        book, mark = self.term.book(assignment), self.term.mark(assignment, student)
        group = self._group(assignment, student) if whole_group else ""
        given = self._given(kinds.OVERRIDE, assignment, student, group, check, is_withdrawal=points is None)
        given = given or book.reply_points_of(student, mark.attempt).get(check)
        if points is None:
            if not given:
                raise UserError(f"{student} has no override of {check or 'the whole score'} for {assignment.id}.")
            return self._decide(given.kind, None, assignment, student, reason, given.item, given.filed_under)
        if not reason.strip():
            raise UserError("An override needs a reason. The student will see it.")
        value = self._points(assignment, mark, check, points, extra_credit)
        if given and (given.kind, given.value, given.reason) == (kinds.OVERRIDE, value, reason):
            raise Unchanged(f"{student} has that override already.")
        is_own = mark.attempt and book.owner_of(mark.attempt.filed_under).id == student
        filed_under = group or (mark.attempt.filed_under if mark.attempt and is_own else "")
        return self._decide(kinds.OVERRIDE, value, assignment, student, reason, check, filed_under)

    def confirm_override(self, assignment: Assignment, student: str, check: str) -> Mark:
        """Give an override again as it is, for the work that counts now and out of today's maximum."""
        attempt = self.term.mark(assignment, student).attempt
        if not (given := self.term.book(assignment).overrides_of(student, attempt).get(check)):
            raise UserError(f"{student} has no override of {check or 'the whole score'} for {assignment.id}.")
        value, is_groups = given.value, self.term.book(assignment).owner_of(given.filed_under).kind == "group"
        return self.override(assignment, student, value.points, given.reason, check, value.extra_credit, is_groups)

    def set_time(self, assignment: Assignment, student: str, text: str | None) -> Mark:
        """Say when the work that counts was handed in. None withdraws the time that was last given."""
        book = self.term.book(assignment)
        if text is None:
            given = [book.times[a.id] for a in book.attempts.get(student, []) if a.id in book.times]
            if not (last := max(given, key=lambda time: time.id, default=None)):
                raise UserError(f"No time was given for {student}'s {assignment.id}.")
            return self._decide(kinds.TIME, None, assignment, student, "", last.item, last.filed_under)
        attempt = book.first_of(student, _attempt(self.term.mark(assignment, student)))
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
        self._require_effect(assignment, student)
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
            self._require_effect(assignment, student)
        return self._decide(
            kinds.CHOICE, chosen, assignment, student, reason, WHOLE, book.groups.group_of.get(student, "")
        )

    def reply(
        self,
        assignment: Assignment,
        student: str,
        check: str,
        text: str,
        points: float | None,
        extra_credit: bool = False,
    ) -> None:
        """Answer an appeal. New points for the check belong to the work that counts now, and to no later work."""
        if not text:
            raise UserError("Write a reply. The student will see it.")
        if all(thread.check != check for thread in threads(self.term, assignment, student)):
            raise UserError(f"{student} has not appealed about that check.")
        with self.gradebook.transaction():
            if points is not None:
                self._give_in_reply(assignment, self.term.mark(assignment, student), check, points, extra_credit, text)
            group = self.term.groups(assignment).group_of.get(student, "")
            self._decide(kinds.REPLY, True, assignment, student, text, check, group)

    def publish(self, assignment: Assignment, published: bool) -> None:
        if published and (waits := [n for n in self.term.notices([assignment]) if n.code == "download_waits"]):
            raise UserError(f"{hold_words(waits[0])} Publish when the server has finished it.")
        is_so = self.term.book(assignment).timeline.is_published == published
        if not is_so:
            self.gradebook.decisions.add(kinds.PUBLICATION, published or None, self.who, assignment=assignment.id)
        self.refresh(assignment)
        if is_so:
            raise Unchanged(f"{assignment.id} is {'already' if published else 'not'} published.")

    def publish_solutions(self, assignment: Assignment) -> None:
        """Store the model solutions as they are now, for students to see, and write them as a zip to hand out."""
        path = self.solutions_path(assignment)
        if reason := self.term.why_still_open(assignment):
            path.unlink(missing_ok=True)
            raise UserError(f"The solutions of {assignment.id} cannot be published yet. {hold_with_command(reason)}")
        content = zip_bytes(self.folder.model_solutions(assignment))
        with self.gradebook.transaction():
            file = StoredFile(path.name, self.gradebook.put_blob(content))
            if file != self.term.book(assignment).solutions:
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
        term_of = cache(lambda only: self.term if only == self.term.only else Term(self.folder, self.gradebook, only))
        for assignment in assignments:
            everyone = students and sorted(self.term.groups(assignment).around(students) | set(students))
            is_few = everyone and len(everyone) <= MOST_READ_ALONE
            parts = [(term_of(s), [s]) for s in everyone] if everyone and is_few else [(term_of(None), everyone)]
            for term, own in parts:
                update_feedback(term, assignment, own)
            if not parts[0][0].open_solutions(assignment):
                self.solutions_path(assignment).unlink(missing_ok=True)

    def open_examples(self, name: str) -> dict[str, bool]:
        """Return whether students see failing examples, for the assignment with this id, or for all."""
        return {a.id: self.term.examples_are_open(a) for a in self.course.assignments if name in (a.id, "")}

    def follow_examples(self, were_open: dict[str, bool]) -> None:
        """Write everyone's feedback again if a decision about one student has shown or hidden the examples."""
        for name in (name for name in were_open if self.open_examples(name) != were_open):
            write_feedback(Term(self.folder, self.gradebook), self.course.assignment(name))

    def _group(self, assignment: Assignment, student: str) -> str:
        if not (group := self.term.book(assignment).group(student)):
            raise UserError(f"{student} is in no group for {assignment.id}.")
        return group

    def _given(
        self, kind: Kind[Value], assignment: Assignment, student: str, group: str, item: str, is_withdrawal: bool
    ) -> Decision[Value] | None:
        """Return the decision that stands for this group or, without one, for the student alone."""
        book = self.term.book(assignment)
        given = standing(book.stored.decisions, kind, lambda name: book.owner_of(name).id)
        own, theirs = given.get(group or student, {}).get(item), book.groups.group_of.get(student, "")
        if is_withdrawal and not own and theirs and item in given.get(theirs, ()):
            raise UserError(f"That {kind.name} is for all of {group_name(theirs)}. Withdraw it for the whole group.")
        return own

    def _require_effect(self, assignment: Assignment, student: str) -> None:
        if student in self.term.book(assignment).excusals:
            raise UserError(f"{student} is excused, so this would change nothing. Withdraw the excusal first.")

    def _points(self, assignment: Assignment, mark: Mark, check: str, points: float, extra_credit: bool) -> Override:
        """Return points for a check or for the whole score, unless they are too many or would change nothing."""
        most = self.check_of(mark, check).max_score if check else mark.max_score
        if not most:
            raise UserError(f"{assignment.id} has not been graded for anyone, so its maximum is not known yet.")
        if points > most + 1e-6 and not extra_credit:
            raise UserError(
                f"{points:g} is above the maximum of {format_points(most)}. If you mean that, make it extra credit."
            )
        self._require_effect(assignment, mark.student)
        if check and (whole := self.term.book(assignment).overrides.get(mark.student, {}).get(WHOLE)):
            raise UserError(
                f"{whole.who} has set the whole score to {format_points(whole.value.points)}, so a check's points "
                "would change nothing. Change or withdraw that override."
            )
        if check and any(step.code == "past_cutoff" for step in mark.steps):
            raise UserError("It came after the cut-off, so no check counts. Extend, or override the whole score.")
        work = mark.attempt.hash if mark.attempt else ""
        return Override(points if extra_credit else min(points, most), extra_credit, work, most)

    def _give_in_reply(
        self, assignment: Assignment, mark: Mark, name: str, points: float, extra_credit: bool, reason: str
    ) -> None:
        """They take the place of the check's override. For a question they are its mark, which a later one replaces."""
        book, attempt, check = self.term.book(assignment), _attempt(mark), self.check_of(mark, name)
        value = self._points(assignment, mark, name, points, extra_credit)
        if value.points == check.score:
            raise UserError(f"The check has {format_points(check.score)} already. To keep that, leave the points out.")
        add = partial(self.gradebook.decisions.add, who=self.who, assignment=assignment.id, reason=reason)
        # In a group, a member's own override stays.
        override = self._given(kinds.OVERRIDE, assignment, mark.student, book.group(mark.student), name, False)
        for old in (override, book.reply_points_of(mark.student, attempt).get(name)):
            if old:
                add(old.kind, None, filed_under=old.filed_under, item=old.item)
        if not check.by_hand or value.points > check.max_score:
            add(kinds.REPLY_POINTS, value, filed_under=attempt.filed_under, item=f"{attempt.hash} {name}")
            return
        marked = book.marked(mark.student, attempt, check)
        marking, comment = marked.marking or Marking(), marked.comment if marked.marking else ""
        earned = {line.key: line.points for line in marking.lines if line.is_earned}
        adjustment, rubric = total([value.points, -total(earned.values())]), book.rubric(name, check.max_score)
        given = rubric.mark(earned if marking.lines else None, adjustment, comment, marking.line_comments)
        add(kinds.HAND_MARK, given, filed_under=attempt.filed_under, item=f"{name} {check.answer_hash}")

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
        were_open = self.open_examples(assignment.id)
        where = {"assignment": assignment.id, "filed_under": filed_under or self.term.key_of(student), "item": item}
        book = self.term.book(assignment)
        # A decision for a whole group forms it, as an upload does.
        is_forming = filed_under and filed_under == book.group(student) and student not in book.groups.group_of
        add = partial(
            self.gradebook.decisions.add, who=self.who, reason=reason, at=exact_moment() if is_forming else ""
        )
        with self.gradebook.transaction():
            for member in book.mates(student) if is_forming else ():
                add(kinds.GROUP, Placing(filed_under), assignment=assignment.id, filed_under=self.term.key_of(member))
            add(kind, value, **where)
        self.refresh(assignment, students=[student])
        self.follow_examples(were_open)
        return self.term.mark(assignment, student)


def _attempt(mark: Mark) -> Attempt:
    if not mark.attempt:
        raise UserError(f"{mark.student} has handed in nothing for {mark.assignment}.")
    return mark.attempt
