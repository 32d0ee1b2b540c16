"""A member of staff at work: what they name, and how a decision is recorded and reaches the feedback."""

from __future__ import annotations

from datetime import datetime
from functools import cache, partial
from pathlib import Path

from autograder.assignments.folder import CourseFolder
from autograder.course.dates import parse_moment
from autograder.course.model import Assignment
from autograder.gradebook import decisions as kinds
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import (
    WHOLE,
    Kind,
    Placing,
    Value,
    exact_moment,
)
from autograder.gradebook.store import Gradebook
from autograder.kit.errors import UserError, did_you_mean
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.people.directory import Directory
from autograder.people.roster import Student
from autograder.reports.feedback import affected, update_feedback, write_feedback

# For more students than this, reading the whole class is quicker.
MOST_READ_ALONE = 10


class Unchanged(UserError):
    """Things are as they were asked to be, so nothing was stored. A command that is run twice has not failed."""


class Staff:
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

    def solutions_path(self, assignment: Assignment) -> Path:
        return self.course.grades / "solutions" / f"{assignment.id}-solutions.zip"

    def refresh(self, *assignments: Assignment, students: list[str] | None = None) -> None:
        """Read the gradebook anew, and write the feedback of these students again, or of all."""
        self.term = Term(self.folder, self.gradebook, self.term.only)
        term_of = cache(lambda only: self.term if only == self.term.only else Term(self.folder, self.gradebook, only))
        for assignment in assignments:
            everyone = students and affected(self.term, assignment, students)
            is_few = everyone and len(everyone) <= MOST_READ_ALONE
            parts = [(term_of(s), [s]) for s in everyone] if everyone and is_few else [(term_of(None), everyone)]
            for term, own in parts:
                update_feedback(term, assignment, own)
            if not parts[0][0].open_solutions(assignment):
                self.solutions_path(assignment).unlink(missing_ok=True)

    def marks_of(self, assignments: list[Assignment], students: list[str] | None) -> dict[tuple[str, str], Mark]:
        """Return the marks as they are now, by assignment and student. For more than a few students, they are all."""
        is_few = students is not None and len(students) <= MOST_READ_ALONE
        terms = [Term(self.folder, self.gradebook, only) for only in (students or () if is_few else [None])]
        return {
            (assignment.id, student): mark
            for assignment in assignments
            for term in terms
            for student, mark in term.marks(assignment).items()
            if term.has_mark(assignment, student)
        }

    def open_examples(self, name: str) -> dict[str, bool]:
        """Return whether students see failing examples, for the assignment with this id, or for all."""
        return {a.id: self.term.examples_are_open(a) for a in self.course.assignments if name in (a.id, "")}

    def follow_examples(self, were_open: dict[str, bool]) -> None:
        """Write everyone's feedback again if a decision about one student has shown or hidden the examples."""
        for name in (name for name in were_open if self.open_examples(name) != were_open):
            write_feedback(Term(self.folder, self.gradebook), self.course.assignment(name))

    def _require_effect(self, assignment: Assignment, student: str) -> None:
        if student in self.term.book(assignment).excusals:
            raise UserError(f"{student} is excused, so this would change nothing. Withdraw the excusal first.")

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


def attempt_of(mark: Mark) -> Attempt:
    if not mark.attempt:
        raise UserError(f"{mark.student} has handed in nothing for {mark.assignment}.")
    return mark.attempt
