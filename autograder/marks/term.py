"""A snapshot of the whole course's marks. Open a new one after anything is stored."""

from __future__ import annotations

import base64
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any, Protocol

from msgspec.structs import replace

from autograder.course.model import Assignment, Course
from autograder.gradebook.decisions import MATCH, WHOLE, Decision, StoredFile
from autograder.gradebook.results import Hold, Result
from autograder.gradebook.store import Gradebook
from autograder.marks.book import Book, Stored
from autograder.marks.imported import Imports
from autograder.marks.records import Mark
from autograder.marks.scoring import mark_of
from autograder.people.identities import Identities
from autograder.people.names import resembles
from autograder.people.owners import People


class CourseSource(Protocol):
    """What marks depend on outside the gradebook."""

    course: Course

    def identities(self, gradebook: Gradebook, labels: Collection[str]) -> Identities: ...

    def checks_hash(self, assignment: Assignment) -> str: ...

    def imports(self, assignment: Assignment) -> Imports: ...


class Term:
    def __init__(self, source: CourseSource, gradebook: Gradebook, only: str | None = None) -> None:
        """With `only`, it has the marks of that student alone."""
        self._source, self.course, self.gradebook, self.only = source, source.course, gradebook, only
        self.now = datetime.now(UTC)
        matches: dict[str, dict[str, str]] = {}
        for match in gradebook.decisions.of_kind(MATCH):
            matches.setdefault(match.assignment, {})[match.item] = match.value
        matches = {scope: {label: key for label, key in own.items() if key} for scope, own in matches.items()}
        identities = source.identities(gradebook, {label for own in matches.values() for label in own})
        self.people, self.roster = People(identities, matches), identities.roster
        self._books: dict[str, Book] = {}
        self._slip_days: dict[str, tuple[Counter[str], dict[str, str]]] = {}
        self._marks: dict[str, dict[str, Mark]] = {}

    def book(self, assignment: Assignment) -> Book:
        if (name := assignment.id) not in self._books:
            gradebook, owner_of = self.gradebook, partial(self.people.owner, name)
            names = None
            if self.only is not None:  # All but the other students' own keys, as any label may be theirs.
                others = set(self.people.identities.keys.values()) - {self.key_of(self.only)}
                names = set(gradebook.names_filed_under(name)) - others
            stored = Stored(
                gradebook.attempts(name, names),
                gradebook.decisions.about(name),
                gradebook,
                *gradebook.latest_checks(name),
                partial(self._source.checks_hash, assignment),
                self._source.imports(assignment),
            )
            self._books[name] = Book(self.course, assignment, stored, owner_of)
        return self._books[name]

    def marks(self, assignment: Assignment) -> dict[str, Mark]:
        """Return the marks by owner: everyone with an upload or a decision and, unless it is practice, the roster."""
        if assignment.id not in self._marks:
            book, unsure = self.book(assignment), self._slip_days_before(assignment)[1]
            decided = (s for s in (*book.excusals, *book.overrides) if book.owner_of(s).kind != "nobody")
            expected = self.roster if assignment.graded else ()
            students = [self.only] if self.only else {*expected, *book.attempts, *decided}
            self._marks[assignment.id] = {
                s: self._held(book, mark_of(book, s, self.slip_days_left(assignment, s)), unsure.get(s))
                for s in sorted(students)
            }
        return self._marks[assignment.id]

    def mark(self, assignment: Assignment, student: str) -> Mark:
        return self.marks(assignment).get(student) or mark_of(self.book(assignment), student)

    def slip_days_left(self, assignment: Assignment, student: str) -> int:
        return self.course.slip_days and self.course.slip_days - self._slip_days_before(assignment)[0][student]

    def result(self, mark: Mark) -> Result:
        return self._books[mark.assignment].result(mark.student, mark.attempt)

    def listing(self, mark: Mark) -> dict[str, str]:
        return self.gradebook.listing(mark.attempt.result_id) if mark.attempt and mark.attempt.result_id else {}

    def figures(self, result: Result) -> list[str]:
        """Return each figure that the work drew, as the address for an image on a page."""
        return [f"data:image/png;base64,{base64.b64encode(self.gradebook.blob(f)).decode()}" for f in result.figures]

    def students(self, *, with_practice: bool = False) -> list[str]:
        assignments = self.course.assignments if with_practice else self.course.graded_assignments
        return sorted({student for assignment in assignments for student in self.marks(assignment)})

    def name_of(self, student: str) -> str:
        return self.roster[student].name if student in self.roster else ""

    def key_of(self, student: str) -> str:
        return self.people.identities.key_of(student)

    def log(self, student: str | None = None) -> list[Decision[Any]]:
        """Return every decision, or those about one student under any of their ids and labels."""
        if student is None:
            return self.gradebook.decisions.log()
        scopes = ["", *(assignment.id for assignment in self.course.assignments)]

        def is_theirs(name: str, assignment: str) -> bool:
            return name == student or self.people.owner(assignment, name).id == student

        found = self.gradebook.decisions.log(lambda name: any(is_theirs(name, scope) for scope in scopes))
        return [d for d in found if d.kind is MATCH or is_theirs(d.filed_under, d.assignment)]

    def results_are_out(self, assignment: Assignment) -> bool:
        return self.book(assignment).timeline.results_are_out(self.now)

    def examples_are_open(self, assignment: Assignment) -> bool:
        return self.book(assignment).timeline.examples_are_open(self.now)

    def open_solutions(self, assignment: Assignment) -> StoredFile | None:
        """Return the zip of model solutions, if staff have published it and nobody can hand in any more."""
        book = self.book(assignment)
        return book.solutions if book.solutions and not book.timeline.why_still_open(self.now) else None

    @cached_property
    def lost(self) -> dict[str, Book]:
        """The work that is stored under an assignment's id that the course no longer has."""
        ids = sorted(set(self.gradebook.assignments()) - {assignment.id for assignment in self.course.assignments})
        books = {name: self.book(Assignment.model_construct(id=name, title=name)) for name in ids}
        return {name: book for name, book in books.items() if book.attempts}

    def notices(self, assignments: Iterable[Assignment]) -> Iterator[Hold]:
        """Yield what anyone who reads these assignments' marks must know."""
        for book in (self.book(assignment) for assignment in assignments if assignment.graded):
            if book.checks_have_changed:
                yield Hold("checks_changed", {"assignment": book.assignment.id})
            if book.unclaimed:
                yield Hold("unclaimed_work", {"assignment": book.assignment.id, "labels": list(book.unclaimed)})
        for name, book in self.lost.items():
            yield Hold("lost_work", {"old": name, "students": len(book.attempts)})

    def _held(self, book: Book, mark: Mark, undecided_earlier: str | None) -> Mark:
        """Add the holds that come from outside the student's own work on this assignment."""
        student = mark.student
        if mark.state in ("excused", "practice"):
            return mark
        if mark.attempt and any(map(book.is_outdated, book.attempts[student])):
            return replace(mark, state="undecided", score=None, max_score=book.max_score, hold=Hold("outdated"))
        if undecided_earlier and mark.slip_days and mark.state != "undecided":
            return replace(mark, state="undecided", score=None, hold=Hold("slip_days", {"earlier": undecided_earlier}))
        if book.unclaimed.get(student) == ():
            return replace(mark, hold=Hold("unclaimed"))
        if mark.hold or (mark.score or 0) >= mark.max_score > 0:
            return mark
        if student in book.fitting_label:
            return replace(mark, hold=Hold("may_own", {"label": book.fitting_label[student]}))
        if label := next((label for label in book.unclaimed if resembles(label, self.name_of(student))), None):
            return replace(mark, hold=Hold("may_own", {"label": label}))
        if mark.score or WHOLE in book.overrides.get(student, ()):
            return mark
        # No student gets a 0 while work that could be theirs lies unclaimed.
        if label := next((label for label, fits in book.unclaimed.items() if not fits), None):
            return replace(mark, hold=Hold("may_own", {"label": label}))
        for name, lost in self.lost.items():
            if lost.unclaimed or any(student in own for own in (lost.attempts, lost.excusals, lost.overrides)):
                return replace(mark, hold=Hold("may_be_lost", {"old": name}))
        return mark

    def _slip_days_before(self, assignment: Assignment) -> tuple[Counter[str], dict[str, str]]:
        """They are spent in the order of the due dates. Also returns whose count is not certain, and why."""
        if assignment.id in self._slip_days:
            return self._slip_days[assignment.id]
        spent, unsure = self._slip_days[assignment.id] = Counter[str](), dict[str, str]()
        dated = [(self.course.instant(a.due), n, a) for n, a in enumerate(self.course.assignments) if a.due]
        for _, _, earlier in sorted(dated) if self.course.slip_days and assignment.due else []:
            if earlier.id == assignment.id:
                break
            for student, mark in self.marks(earlier).items():
                spent[student] += mark.slip_days
                if mark.state == "undecided":
                    unsure[student] = earlier.id
        return spent, unsure
