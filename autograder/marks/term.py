"""A snapshot of the whole course's marks. Open a new one after anything is stored."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

from autograder.course.model import Assignment, Course
from autograder.gradebook.results import Result
from autograder.gradebook.store import Gradebook
from autograder.marks.book import Book
from autograder.marks.records import Mark
from autograder.marks.scoring import mark_of
from autograder.people.roster import Student, read_roster


class Term:
    def __init__(
        self, course: Course, gradebook: Gradebook, roster: dict[str, Student] | None = None, only: str | None = None
    ) -> None:
        """With `only`, it has the marks of that student alone."""
        self.course, self.gradebook, self._only = course, gradebook, only
        self.roster = read_roster(course) if roster is None else roster
        self.now = datetime.now(UTC)
        self.matches = {
            label: match.value for label, match in gradebook.decisions.standing("match").get("", {}).items()
        }
        self._sheets: dict[str, Book] = {}
        self._marks: dict[str, dict[str, Mark]] = {}

    def sheet(self, assignment: Assignment) -> Book:
        if assignment.id not in self._sheets:
            if self._only is None:
                attempts = self.gradebook.attempts(assignment.id)
            else:
                labels = {label for label, owner in self.matches.items() if owner == self._only}
                labels |= {self._only, *self.gradebook.unsettled_labels(assignment.id)}
                attempts = [attempt for label in labels for attempt in self.gradebook.attempts(assignment.id, label)]
            self._sheets[assignment.id] = Book(self.course, assignment, self.gradebook, attempts, self.matches)
        return self._sheets[assignment.id]

    def marks(self, assignment: Assignment) -> dict[str, Mark]:
        """By student: everyone on the roster, and anyone else with an upload or a decision."""
        if assignment.id not in self._marks:
            sheet = self.sheet(assignment)
            students = (
                [self._only]
                if self._only
                else sorted({*self.roster, *sheet.attempts, *sheet.excusals, *sheet.overrides})
            )
            spent, unsure = self._slip_days_before(assignment)
            marks = {student: mark_of(sheet, student, self.course.slip_days - spent[student]) for student in students}
            for student in unsure.keys() & marks.keys():
                if marks[student].slip_days and marks[student].state != "undecided":
                    reason = f"Its slip days depend on {unsure[student]}, which is undecided."
                    marks[student] = replace(marks[student], state="undecided", score=None, reason=reason)
            self._marks[assignment.id] = marks
        return self._marks[assignment.id]

    def mark(self, assignment: Assignment, student: str) -> Mark:
        return self.marks(assignment).get(student) or mark_of(self.sheet(assignment), student)

    def result(self, mark: Mark) -> Result:
        return self._sheets[mark.assignment].result(mark.student, mark.attempt)

    def source(self, mark: Mark) -> str:
        return self.gradebook.source(mark.attempt.result_id) if mark.attempt and mark.attempt.result_id else ""

    def students(self) -> list[str]:
        return sorted({student for assignment in self.course.assignments for student in self.marks(assignment)})

    def name_of(self, student: str) -> str:
        return self.roster[student].name if student in self.roster else ""

    def results_are_out(self, assignment: Assignment) -> bool:
        """Whether the server shows students their hidden results and marks."""
        rule = assignment.show_results or self.course.show_results
        if rule == "after_deadline":
            return self.examples_are_open(assignment)
        return rule == "at_once" or self.sheet(assignment).is_published

    def examples_are_open(self, assignment: Assignment) -> bool:
        """Not while anyone could still hand in for full marks."""
        sheet = self.sheet(assignment)
        return sheet.is_published or sheet.is_over(self.now)

    def _slip_days_before(self, assignment: Assignment) -> tuple[Counter[str], dict[str, str]]:
        """They are spent in the order of the due dates. Also returns whose count is not certain, and why."""
        spent: Counter[str] = Counter()
        unsure: dict[str, str] = {}
        dated = [(self.course.instant(a.due), n, a) for n, a in enumerate(self.course.assignments) if a.due]
        for _, _, earlier in sorted(dated) if self.course.slip_days and assignment.due else []:
            if earlier.id == assignment.id:
                break
            for student, mark in self.marks(earlier).items():
                spent[student] += mark.slip_days
                if mark.state == "undecided":
                    unsure[student] = earlier.id
        return spent, unsure
