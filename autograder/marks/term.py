"""A snapshot of the whole course's marks. Open a new one after anything is stored."""

from __future__ import annotations

import base64
import dataclasses
import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import Any, Protocol, TypeVar

from msgspec.structs import replace

from autograder.course.model import Assignment, Course
from autograder.course.sections import date_for
from autograder.gradebook import incoming
from autograder.gradebook.decisions import ACCOMMODATION, MATCH, WHOLE, Decision, StoredFile, standing
from autograder.gradebook.results import Hold, Result
from autograder.gradebook.store import Gradebook
from autograder.marks.book import Book
from autograder.marks.imported import Imports
from autograder.marks.memory import Marks, Memory, Sheet, keep
from autograder.marks.records import Mark
from autograder.marks.scoring import mark_of
from autograder.marks.stored import SlipDays, Stored
from autograder.marks.year import keep_settings, require_this_year
from autograder.people.groups import MOST_MEMBERS, Groups, group_name, is_group
from autograder.people.identities import Identities
from autograder.people.names import resembles
from autograder.people.owners import People

Value = TypeVar("Value")


class CourseSource(Protocol):
    """What marks depend on outside the gradebook."""

    course: Course
    memory: Memory

    def identities(self, gradebook: Gradebook, labels: Collection[str]) -> Identities: ...

    def checks_hash(self, assignment: Assignment) -> str: ...

    def imports(self, assignment: Assignment) -> Imports: ...


class Term:
    def __init__(self, source: CourseSource, gradebook: Gradebook, only: str | None = None) -> None:
        """With `only`, it has the marks of that student alone."""
        self._source, self.course, self.gradebook, self.only = source, source.course, gradebook, only
        self.memory = source.memory
        self.now = datetime.now(UTC)
        require_this_year(self.course, gradebook)
        if self.memory.settings_kept is not self.course and keep_settings(self.course, gradebook):
            self.memory.settings_kept = self.course
        matches: dict[str, dict[str, str]] = {}
        self._first_matched: dict[tuple[str, str], datetime] = {}
        for match in gradebook.decisions.of_kind(MATCH):
            self._first_matched.setdefault((match.item, match.value), match.moment)
            matches.setdefault(match.assignment, {})[match.item] = match.value
        matches = {scope: {label: key for label, key in own.items() if key} for scope, own in matches.items()}
        identities = source.identities(gradebook, {label for own in matches.values() for label in own})
        self.people, self.roster = People(identities, matches), identities.roster
        self._matches, self._saw_a_transaction = matches, gradebook.db.in_transaction
        self._books: dict[str, Book] = {}
        self._groups: dict[str, Groups] = {}
        self._slip_days: dict[str, SlipDays] = {}
        self._sheets: dict[str, Sheet] = {}
        self._marks: dict[str, dict[str, Mark]] = {}

    def book(self, assignment: Assignment) -> Book:
        if (name := assignment.id) not in self._books:
            gradebook, source, identities = self.gradebook, self._source, self.people.identities
            index, present_hash = (
                self.memory.index(gradebook, name, identities),
                partial(source.checks_hash, assignment),
            )
            matches, groups = self._matches_in(name), self.groups(assignment)
            matched_at = {label: self._first_matched[label, key] for label, key in matches.items()}
            empty = Stored([], [], gradebook, *index.checks, present_hash, source.imports(assignment), matched_at)
            empty = dataclasses.replace(
                empty,
                roster=identities.rows,
                accommodations=self.accommodations,
                groups=groups,
                slip_days=self._class_slip_days(assignment, groups),
            )
            make_book = partial(Book, self.course, assignment, owner_of=partial(self.people.owner, name))
            if self.only is None:
                checks = index.checks, index.checks[0] and present_hash()
                basis = (assignment, self._settings, identities, checks, empty.imports, self.accommodations)
                self._sheets[name] = self.memory.sheet(gradebook, name, empty, basis, matches, make_book)
                self._books[name] = self._sheets[name].book
                self._saw_a_transaction |= gradebook.db.in_transaction
            else:
                names = self._names_around(self.only, assignment)
                rows = gradebook.attempts(name, names), gradebook.decisions.bearing_on(name, names)
                self._books[name] = make_book(dataclasses.replace(empty, attempts=rows[0], decisions=rows[1]))
        return self._books[name]

    def groups(self, assignment: Assignment) -> Groups:
        if (name := assignment.id) not in self._groups:
            self._groups[name] = self.memory.groups(self.gradebook, assignment, self.people, self._matches_in(name))
        return self._groups[name]

    def owners(self, assignment: str, filed_under: str) -> tuple[str, ...]:
        """Return the members of the group that something is filed under, or else its one owner."""
        groups = (self.groups(a) for a in self.course.assignments if a.id == assignment and is_group(filed_under))
        members = next((own.members.get(filed_under) for own in groups), None)
        return members or (self.people.owner(assignment, filed_under).id,)

    def marks(self, assignment: Assignment) -> dict[str, Mark]:
        """Return the marks by owner: everyone with an upload or a decision and, if all must do it, the roster."""
        if (name := assignment.id) not in self._marks:
            if self.only is None:
                book, slip_days = self.book(assignment), self._slip_days_before(assignment)
                with self.memory.turn(self.gradebook, name, self._sheets[name]) as last:
                    self._marks[name] = self._class_marks(book, slip_days, last)
            else:
                book, unsure = self.book(assignment), self._slip_days_before(assignment).unsure
                mark = mark_of(book, self.only, self.slip_days_left(assignment, self.only))
                self._marks[name] = {self.only: self._held(book, mark, unsure.get(self.only))}
        return self._marks[name]

    def has_mark(self, assignment: Assignment, owner: str) -> bool:
        """Return whether an owner is among the class's `marks`."""
        book = self.book(assignment)
        if owner in book.attempts or (owner in self.roster and assignment.graded and not assignment.resit_of):
            return True
        return (owner in book.excusals or owner in book.overrides) and book.owner_of(owner).kind != "nobody"

    def reach(self, assignment: Assignment) -> frozenset[str] | None:
        """Return whose marks the rows can change that came since a Term last read this class. None is everyone's."""
        self.book(assignment)
        return self._sheets[assignment.id].reach

    def each(self, assignment: Assignment, function: Callable[[Term, Assignment, Mark], Value]) -> dict[str, Value]:
        """Return the function's value for each student's mark. A server keeps it until that mark is worked anew."""
        derived = self.memory.derived if self.only is None else {}
        known = derived.get((assignment.id, function), {})
        derived[assignment.id, function] = values = {
            student: old if (old := known.get(student)) and old[0] is mark else (mark, function(self, assignment, mark))
            for student, mark in self.marks(assignment).items()
        }
        return {student: value for student, (_, value) in values.items()}

    def mark(self, assignment: Assignment, student: str) -> Mark:
        return self.marks(assignment).get(student) or mark_of(self.book(assignment), student)

    def slip_days_left(self, assignment: Assignment, student: str) -> int:
        return self.course.slip_days and self.course.slip_days - self._slip_days_before(assignment).spent.get(
            student, 0
        )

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
            return name == student or student in self.owners(assignment, name)

        names = {name for scope in [*scopes, *self.lost] for name in self._names_that_may_be({student}, scope)}
        names = {*names, *(self.groups(a).group_of.get(student, "") for a in self.course.assignments)} - {""}
        own = [d for d in self.gradebook.decisions.filed_under(names) if is_theirs(d.filed_under, d.assignment)]
        matches = self.gradebook.decisions.of_kind(MATCH)
        theirs = {name for d in matches for name in (d.item, d.value) if name and is_theirs(name, d.assignment)}
        own += [match for match in matches if {match.item, match.value} & theirs]
        return sorted(own, key=lambda decision: decision.id)

    def results_are_out(self, assignment: Assignment) -> bool:
        return self.book(assignment).timeline.results_are_out(self.now)

    def examples_are_open(self, assignment: Assignment) -> bool:
        return self.book(assignment).timeline.examples_are_open(self.now)

    def open_solutions(self, assignment: Assignment) -> StoredFile | None:
        """Return the zip of model solutions, if staff have published it and nobody can hand in any more."""
        book = self.book(assignment)
        return book.solutions if book.solutions and not self.why_still_open(assignment) else None

    def why_still_open(self, assignment: Assignment) -> Hold | None:
        """Return why its solutions could still earn points: here, or in a resit or its original."""
        for other in (
            assignment,
            *(a for a in self.course.assignments if a.stem == assignment.stem and a != assignment),
        ):
            if hold := self.book(other).timeline.why_still_open(self.now):
                return hold if other is assignment else Hold("same_checks_open", {"other": other.id})
        return None

    @cached_property
    def accommodations(self) -> dict[str, Decision[int]]:
        """Each student's extra days on every assignment."""
        given = self.gradebook.decisions.of_kind(ACCOMMODATION)
        by_student = standing(given, ACCOMMODATION, lambda key: self.people.owner("", key).id)
        return {student: own[WHOLE] for student, own in by_student.items()}

    @cached_property
    def lost(self) -> dict[str, Book]:
        """The work that is stored under an assignment's id that the course no longer has."""
        ids = sorted(set(self.gradebook.assignments()) - {assignment.id for assignment in self.course.assignments})
        if ids and self.only is not None:  # Whether it still counts as lost depends on everyone's work.
            return self._whole_class.lost
        books = {name: self.book(Assignment.model_construct(id=name, title=name)) for name in ids}
        return {name: book for name, book in books.items() if book.attempts}

    def notices(self, assignments: Iterable[Assignment]) -> Iterator[Hold]:
        """Yield what anyone who reads these assignments' marks must know."""
        dropped = {download.assignment for download in incoming.waiting(self.course.grades)}
        for book in (self.book(assignment) for assignment in assignments if assignment.graded):
            if book.assignment.id in dropped:
                yield Hold("download_waits", {"assignment": book.assignment.id})
            if book.checks_have_changed:
                yield Hold("checks_changed", {"assignment": book.assignment.id})
            if book.unclaimed:
                yield Hold("unclaimed_work", {"assignment": book.assignment.id, "labels": list(book.unclaimed)})
            if too_large := sorted(book.groups.listed.too_large):
                yield Hold("large_groups", {"assignment": book.assignment.id, "names": too_large, "most": MOST_MEMBERS})
            elif book.assignment.groups and not (book.groups.listed.members or book.groups.members):
                yield Hold("no_groups", {"assignment": book.assignment.id, "column": book.assignment.groups})
            if unplaced := self._without_section(book.assignment):
                yield Hold("no_section", {"assignment": book.assignment.id, "students": unplaced})
            if book.assignment.resit_of and self._has_shown_solutions(self.course.assignment(book.assignment.stem)):
                yield Hold("resit_after_solutions", {"assignment": book.assignment.id})
        for name, book in self.lost.items():
            yield Hold("lost_work", {"old": name, "students": len(book.attempts)})

    def _without_section(self, assignment: Assignment) -> list[str]:
        if not (dates := assignment.due_by_section or assignment.cutoff_by_section):
            return []
        is_placed = functools.cache(lambda section: date_for(section, dates))
        return [row.id for row in self.roster.values() if not is_placed(row.section)] if self.roster else ["everyone"]

    def _has_shown_solutions(self, assignment: Assignment) -> bool:
        """Return whether they were published before a resit was added, which has hidden them again."""
        return bool(self.book(assignment).solutions and self.why_still_open(assignment))

    def _matches_in(self, assignment: str) -> dict[str, str]:
        return self._matches.get("", {}) | self._matches.get(assignment, {})

    def _names_around(self, student: str, assignment: Assignment) -> list[str]:
        """Return all that the rows which bear on one student's mark can be filed under."""
        groups = self.groups(assignment)
        near = [*groups.listed.mates(student), *(member for key in groups.unclaimed for member in groups.members[key])]
        students = {mate for other in near for mate in groups.mates(other)}
        names = {*self._names_that_may_be(students, assignment.id), *groups.unclaimed}
        names.update(groups.group_of[mate] for mate in students if mate in groups.group_of)
        return [*names, *(old for taker, old in groups.taken_along.values() if taker in names)]

    def _names_that_may_be(self, students: set[str], assignment: str) -> list[str]:
        """Return the students' keys, and each label that is not plainly another's."""
        labels = self.memory.index(self.gradebook, assignment, self.people.identities).labels
        labels |= {*self._matches.get("", ()), *self._matches.get(assignment, ())}
        owners = {label: self.people.owner(assignment, label, may_be_name=False) for label in labels}
        return [
            *map(self.key_of, students),
            *(k for k, owner in owners.items() if owner.kind == "nobody" or owner.id in students),
        ]

    def _class_marks(self, book: Book, slip_days: SlipDays, last: Marks) -> dict[str, Mark]:
        """Return everyone's mark. Only those that may have changed since the last Term are worked out."""
        assignment, (spent, unsure) = book.assignment, slip_days
        lost = [(name, len(b.stored.attempts), len(b.stored.decisions), b.unclaimed) for name, b in self.lost.items()]
        doubts = (book.unclaimed, unsure, lost, lost and self._matches)
        is_kept = last.checks_have_changed == book.checks_have_changed
        if is_kept and (spent, doubts) == (last.spent, last.doubts) and not last.stale:
            return last.marks
        stale = last.stale | book.groups.around(student for student, _ in spent.items() ^ last.spent.items())
        known = {student: mark for student, mark in last.unheld.items() if is_kept and student not in stale}
        owners = {*self.roster, *book.attempts, *book.excusals, *book.overrides}
        students = sorted(owner for owner in owners if self.has_mark(assignment, owner))
        unheld = {s: known.get(s) or mark_of(book, s, self.slip_days_left(assignment, s)) for s in students}
        held = known if doubts == last.doubts else {}
        marks = {s: last.marks[s] if s in held else self._held(book, unheld[s], unsure.get(s)) for s in students}
        if not self._saw_a_transaction:
            done = Marks(unheld, book.checks_have_changed, spent, marks, doubts)
            keep(self.memory.sheets, assignment.id, self._sheets[assignment.id]._replace(last=done), self.gradebook)
        return marks

    def _held(self, book: Book, mark: Mark, undecided_earlier: str | None) -> Mark:
        """Add the holds that come from outside the student's own work on this assignment."""
        student = mark.student
        if mark.state in ("excused", "practice"):
            return mark
        if mark.attempt and any(map(book.is_outdated, book.attempts[student])):
            return replace(mark, state="undecided", score=None, max_score=book.max_score, hold=Hold("outdated"))
        undecided_earlier = undecided_earlier if mark.slip_days else None
        if (mark.slip_days or mark.penalty) and (members := book.choosing_together(student)):
            undecided_earlier = next(filter(None, map(book.stored.slip_days().unsure.get, members)), None)
        if undecided_earlier and mark.state != "undecided":
            return replace(mark, state="undecided", score=None, hold=Hold("slip_days", {"earlier": undecided_earlier}))
        if book.unclaimed.get(student) == ():
            return replace(mark, hold=Hold("unclaimed"))
        if not (mark.hold or WHOLE in book.overrides.get(student, ())) and (group := book.group_in_doubt(student)):
            return replace(mark, hold=Hold("which_group", {"group": group_name(group)}))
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

    def _slip_days_before(self, assignment: Assignment) -> SlipDays:
        """Return the slip days that are gone. They are spent in the order of the due dates."""
        if assignment.id not in self._slip_days:
            spent: dict[str, int] = {}
            unsure: dict[str, str] = {}
            if last := self._due_before.get(assignment.id):
                before = self._slip_days_before(last)
                spent, unsure = {**before.spent}, {**before.unsure}
                for student, mark in self.marks(last).items():
                    if mark.slip_days:
                        spent[student] = spent.get(student, 0) + mark.slip_days
                    if mark.state == "undecided":
                        unsure[student] = last.id
            self._slip_days[assignment.id] = SlipDays(spent, unsure)
        return self._slip_days[assignment.id]

    def _class_slip_days(self, assignment: Assignment, groups: Groups) -> Callable[[], SlipDays]:
        """Return how a book gets the slip days of a group's members."""
        if not groups.members or (assignment.attempts or self.course.attempts) != "best":
            return SlipDays
        if self.only is not None:
            return lambda: self._whole_class._slip_days_before(assignment)
        # The server remembers a class's book, which must not keep this Term alive.
        return partial(SlipDays, *self._slip_days_before(assignment))

    @cached_property
    def _whole_class(self) -> Term:
        return Term(self._source, self.gradebook)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        """Those of the course, so that a change to one assignment leaves the others' marks as they are."""
        return self.course.model_dump(exclude={"assignments"})

    @cached_property
    def _due_before(self) -> dict[str, Assignment]:
        dated = [a for a in self.course.assignments if a.due] if self.course.slip_days else []
        dated.sort(key=lambda assignment: self.course.instant(assignment.due or self.now))
        return {later.id: earlier for earlier, later in itertools.pairwise(dated)}
