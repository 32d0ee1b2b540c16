"""Decisions about points: excusals, overrides and replies to appeals."""

from __future__ import annotations

from functools import partial

from autograder.course.model import Assignment
from autograder.gradebook import decisions as kinds
from autograder.gradebook.decisions import (
    WHOLE,
    Decision,
    Kind,
    Override,
    Value,
)
from autograder.kit.errors import UserError, did_you_mean, listed
from autograder.kit.results import CheckResult, Marking, format_points, total
from autograder.marks.records import Mark
from autograder.marks.scoring import as_the_groups
from autograder.people.groups import group_name
from autograder.workflows.appeals import later_work, threads
from autograder.workflows.staff_decisions.staff import Staff, Unchanged, attempt_of


class PointDecisions(Staff):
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
        value = self._points(
            assignment, as_the_groups(book, mark, check) if group else mark, check, points, extra_credit
        )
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

    def reply(
        self,
        assignment: Assignment,
        student: str,
        check: str,
        text: str,
        points: float | None,
        extra_credit: bool = False,
    ) -> None:
        """Answer an appeal. New points for the check belong to the work that it was about, and to no later work."""
        if not text:
            raise UserError("Write a reply. The student will see it.")
        if not (thread := next((t for t in threads(self.term, assignment, student) if t.check == check), None)):
            raise UserError(f"{student} has not appealed about that check.")
        if points is not None and (later := later_work(self.term, thread)):
            raise UserError(
                f"Attempt {later.number} came after this appeal and counts now, so the appeal is about other work. "
                "Reply without points. To change that attempt's points, give an override or a mark."
            )
        with self.gradebook.transaction():
            if points is not None:
                mark = as_the_groups(self.term.book(assignment), self.term.mark(assignment, student), check)
                self._give_in_reply(assignment, mark, check, points, extra_credit, text)
            group = self.term.groups(assignment).group_of.get(student, "")
            self._decide(kinds.REPLY, True, assignment, student, text, check, group)

    def check_of(self, mark: Mark, name: str) -> CheckResult:
        attempt_of(mark)
        checks = {check.id: check for check in self.term.result(mark).checks}
        if name not in checks:
            fuller = [f"`{check}`" for check in checks if check.partition("[")[0].rpartition("::")[2] == name]
            advice = f" Give the whole id: {listed(fuller)}." if fuller else did_you_mean(name, checks)
            raise UserError(f"{mark.student} has no result for `{name}`.{advice}")
        return checks[name]

    def _group(self, assignment: Assignment, student: str) -> str:
        if not (group := self.term.book(assignment).group(student)):
            raise UserError(f"{student} is in no group for {assignment.id}.")
        return group

    def _given(
        self, kind: Kind[Value], assignment: Assignment, student: str, group: str, item: str, is_withdrawal: bool
    ) -> Decision[Value] | None:
        """Return the decision that stands for this group or, without one, for the student alone."""
        book = self.term.book(assignment)
        given = book.given(kind)
        own, theirs = given.get(group or student, {}).get(item), book.groups.group_of.get(student, "")
        if is_withdrawal and not own and theirs and item in given.get(theirs, ()):
            raise UserError(f"That {kind.name} is for all of {group_name(theirs)}. Withdraw it for the whole group.")
        return own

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
        book, attempt, check = self.term.book(assignment), attempt_of(mark), self.check_of(mark, name)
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
