"""Final grades, with all that is needed to show the working."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from autograder.course.model import Assignment
from autograder.course.scales import exact, lowest, on_scale
from autograder.course.settings import Category
from autograder.gradebook.results import Hold
from autograder.marks.exams import Exam, read_exam
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.people.identities import Identities
from autograder.people.roster import Student


class Part(NamedTuple):
    """One assignment or exam in a final grade. With neither a share nor a hold, it is excused."""

    name: str
    share: Fraction | None = None
    hold: Hold | None = None
    # An assignment has a mark, and an exam has points.
    mark: Mark | None = None
    points: float | None = None
    # The resits that the student has handed in, each with its own share. `share` is the better of all.
    resits: tuple[Part, ...] = ()
    # The resit whose mark counts, if one does.
    counts: str = ""
    # The resits that the student's group has handed in, which leave an excused student excused.
    resits_of_others: tuple[str, ...] = ()


@dataclass
class FinalGrade:
    student: str
    # By category. One in which nothing counts has no share.
    parts: dict[str, list[Part]] = field(default_factory=dict)
    shares: dict[str, Fraction] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    # None, and no grade, while anything holds it back.
    share: Fraction | None = None
    grade: str = ""
    passed: bool | None = None
    held_back_by: list[Part] = field(default_factory=list)


class Finals:
    def __init__(self, term: Term, only: Collection[str] | None = None) -> None:
        """With `only`, it gives running grades: of those assignments alone, leaving out whatever is not settled."""
        self.term, self.is_running, course = term, only is not None, term.course
        self.categories = course.final.categories or {"assignments": Category(weight=Decimal(1))}
        inside = [name for name, category in self.categories.items() if not category.file]
        self._members: dict[str, list[Assignment]] = {name: [] for name in self.categories}
        self._sizes = Counter[str]()
        for assignment in (assignment for assignment in course.graded_assignments if not assignment.resit_of):
            name = assignment.category or (inside[0] if inside else "none")
            self._sizes[name] += 1
            if name in self._members and (only is None or assignment.id in only):
                self._members[name].append(assignment)
        exams = {name: category for name, category in self.categories.items() if category.file and only is None}
        people = term.people.identities
        if exams and not term.roster:
            people = Identities({student: Student(student) for student in term.students()}, [])
        resits = [resit for resit in course.assignments if resit.resit_of and (only is None or resit.id in only)]
        self._resits = {resit.stem: [other for other in resits if other.stem == resit.stem] for resit in resits}
        self._exams = {name: self._read(name, category, people) for name, category in exams.items()}

    def notices(self) -> list[Hold]:
        """Return what anyone who reads these grades must know."""
        assignments = (a for members in (*self._members.values(), *self._resits.values()) for a in members)
        return [*self.term.notices(assignments), *(hold for exam in self._exams.values() for hold in exam.skipped)]

    def of(self, student: str) -> FinalGrade:
        final = FinalGrade(student)
        for name in self.categories:
            parts = [self._with_resits(assignment, student) for assignment in self._members[name]]
            final.parts[name] = parts = [self._exam(name, student)] if name in self._exams else parts
            held = [] if self.is_running else [part for part in parts if part.hold]
            final.held_back_by += held
            if not held and (shares := {part.name: part.share for part in parts if part.share is not None}):
                final.dropped += (dropped := lowest(shares, self._drops(name, parts)))
                kept = [share for part, share in shares.items() if part not in dropped]
                final.shares[name] = sum(kept, Fraction()) / len(kept)
        if not (final.shares or final.held_back_by):
            final.held_back_by.append(Part("", hold=Hold("nothing_counts")))
        if not final.held_back_by:
            weights = {name: Fraction(self.categories[name].weight) for name in final.shares}
            final.share = sum(weights[name] * share for name, share in final.shares.items()) / sum(
                weights.values(), Fraction()
            )
            final.grade, final.passed = on_scale(final.share, self.term.course.final)
        return final

    def _read(self, name: str, category: Category, people: Identities) -> Exam:
        course, known = self.term.course, self.term.memory.exams
        path = course.root / (category.file or "")
        stamp = (
            people,
            category,
            path.exists() and ((status := path.stat()).st_mtime_ns, status.st_ctime_ns, status.st_size),
        )
        if known.get(name, (None,))[0] != stamp:
            known[name] = stamp, read_exam(course, name, category, people)
        return known[name][1]

    def _drops(self, category: str, parts: list[Part]) -> int:
        """A running grade has earned the drops in step with the work that counts so far, so that they flatter none."""
        drops = self.categories[category].drop_lowest
        if not (self.is_running and drops):
            return drops
        to_come = self._sizes[category] - len(parts) + sum(part.share is None and bool(part.hold) for part in parts)
        counted = sum(part.share is not None for part in parts)
        return drops * counted // (counted + to_come)

    def _with_resits(self, assignment: Assignment, student: str) -> Part:
        """The better mark counts. A resit that is not settled holds the grade back only if it could be the better."""
        part = self._assignment(assignment, student)
        for resit in self._resits.get(assignment.id, ()):
            own, cap = self._assignment(resit, student), Fraction(resit.cap) / 100
            if not own.mark or own.mark.state == "excused" or (own.mark.state == "missing" and not own.mark.hold):
                continue
            if own.mark.group and part.mark and part.mark.state == "excused":  # The others may have sat it alone.
                part = part._replace(resits_of_others=(*part.resits_of_others, resit.id))
                continue
            part = part._replace(resits=(*part.resits, own))
            if part.hold or (part.share is not None and part.share >= cap):
                continue
            if own.hold:
                part = part if self.is_running else part._replace(hold=Hold("resit_open", {"resit": resit.id}))
            elif own.share is not None and (part.share is None or own.share > part.share):
                part = part._replace(share=own.share, counts=resit.id)
        return part

    def _assignment(self, assignment: Assignment, student: str) -> Part:
        mark, share = self.term.mark(assignment, student), None
        hold = mark.hold
        if mark.state == "excused":
            pass
        elif not mark.max_score:
            hold = hold if mark.needs_a_person else Hold("nobody_graded")
        elif mark.score is not None:
            share = _share(mark.score, mark.max_score)
        elif not hold and self.term.book(assignment).timeline.deadline(student).is_over(self.term.now):
            share = Fraction(0)
        elif not hold:
            hold = Hold("still_open" if assignment.due or assignment.cutoff else "no_due_date")
        return Part(assignment.id, share, hold, mark)

    def _exam(self, name: str, student: str) -> Part:
        category, marks = self.categories[name], self._exams[name].points
        if student not in marks:
            return Part(name, hold=Hold("no_exam_mark", {"file": category.file}))
        points = marks[student]
        return Part(name, None if points is None else _share(points, float(category.max or 0)), points=points)


@functools.lru_cache(maxsize=10_000)
def _share(points: float, most: float) -> Fraction:
    return exact(points) / exact(most)
