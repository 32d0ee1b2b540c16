"""Final grades, with the working shown."""

from __future__ import annotations

import functools
from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from autograder.course.model import Assignment
from autograder.course.scales import exact, lowest, on_scale, round_half_up
from autograder.course.settings import Category
from autograder.kit.results import format_points
from autograder.marks.exams import read_outside
from autograder.marks.term import Term
from autograder.people.roster import Student


@dataclass
class FinalGrade:
    student: str
    # By category. One in which all is excused is absent.
    shares: dict[str, Fraction] = field(default_factory=dict)
    # None, and no grade, while anything holds it back.
    share: Fraction | None = None
    grade: str = ""
    passed: bool | None = None
    held_back_by: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


def as_percent(share: Fraction) -> Decimal:
    return round_half_up(100 * share, 2)


class Finals:
    def __init__(self, term: Term, only: Collection[str] | None = None) -> None:
        """With `only`, a running grade: of those assignments alone, leaving out whatever is not settled."""
        self._term, self._only = term, only
        course = term.course
        self.categories = course.final.categories or {"assignments": Category(weight=Decimal(1))}
        inside = [name for name, category in self.categories.items() if not category.file]
        self._members: dict[str, list[Assignment]] = {name: [] for name in self.categories}
        for assignment in course.assignments:
            name = assignment.category or (inside[0] if inside else "none")
            if name in self._members and (only is None or assignment.id in only):
                self._members[name].append(assignment)
        outside = {name: category for name, category in self.categories.items() if category.file and only is None}
        people = (term.roster or {student: Student(student) for student in term.students()}) if outside else {}
        self._outside = {name: read_outside(course, name, category, people) for name, category in outside.items()}

    def of(self, student: str) -> FinalGrade:
        final = FinalGrade(student)
        for name, category in self.categories.items():
            final.lines.append(f"{name}, weight {category.weight}")
            share = self._outside_share(name, final) if name in self._outside else self._category_share(name, final)
            if share is not None:
                final.shares[name] = share
            elif self._only is not None:
                final.lines.append("  Nothing here counts yet.")
        if not (final.shares or final.held_back_by):
            final.held_back_by.append("nothing counts")
        if final.held_back_by:
            final.lines.append(f"No final grade yet: {'; '.join(final.held_back_by)}.")
        else:
            self._conclude(final)
        return final

    def _category_share(self, name: str, final: FinalGrade) -> Fraction | None:
        shares, held_before = {}, len(final.held_back_by)
        for assignment in self._members[name]:
            if (share := self._assignment_share(assignment, final)) is not None:
                shares[assignment.id] = share
        if len(final.held_back_by) > held_before or not shares:
            return None
        for dropped in lowest(shares, self.categories[name].drop_lowest):
            final.lines.append(f"  {dropped} is dropped as the lowest.")
            del shares[dropped]
        mean = sum(shares.values(), Fraction()) / len(shares)
        final.lines.append(f"  The mean of {len(shares)} is {as_percent(mean)}%.")
        return mean

    def _assignment_share(self, assignment: Assignment, final: FinalGrade) -> Fraction | None:
        mark, sheet = self._term.mark(assignment, final.student), self._term.sheet(assignment)
        share, obstacle = None, ""
        if mark.state == "excused":
            outcome = "excused"
        elif not mark.max_score:
            outcome = obstacle = "not graded for anyone yet"
        elif mark.score is not None:
            share, outcome = _share(mark.score, mark.max_score)
        elif mark.state != "missing":
            # A running grade is for the student, and the reason is for staff.
            outcome = obstacle = mark.reason.rstrip(".") if self._only is None else "no mark yet"
        elif sheet.deadline(final.student).is_over(self._term.now):
            share, outcome = Fraction(0), "missing, so 0%"
        else:
            why = "its deadline has not passed" if assignment.due or assignment.cutoff else "it has no due date"
            outcome = obstacle = f"not handed in, and {why}"
        if obstacle and self._only is None:
            final.held_back_by.append(f"{assignment.id}: {obstacle}")
        label = assignment.id if self._only is None else assignment.title
        final.lines += [f"  {label}: {outcome}", *(f"      {step}" for step in mark.steps)]
        return share

    def _outside_share(self, name: str, final: FinalGrade) -> Fraction | None:
        category = self.categories[name]
        assert category.max
        if final.student not in self._outside[name]:
            final.held_back_by.append(f"{name}: no mark in {category.file}")
            final.lines.append(f"  no mark in {category.file}")
            return None
        points = self._outside[name][final.student]
        share, outcome = (None, "excused") if points is None else _share(float(points), float(category.max))
        final.lines.append(f"  {category.file}: {outcome}")
        return share

    def _conclude(self, final: FinalGrade) -> None:
        settings = self._term.course.final
        weights = {name: self.categories[name].weight for name in final.shares}
        weighted = sum(Fraction(weight) * final.shares[name] for name, weight in weights.items())
        final.share = weighted / Fraction(sum(weights.values()))
        final.grade, final.passed = on_scale(final.share, settings)
        terms = " + ".join(f"{weight} x {as_percent(final.shares[name])}%" for name, weight in weights.items())
        final.lines.append(f"Total: ({terms}) / {sum(weights.values())} = {as_percent(final.share)}%")
        share = min(final.share, Fraction(1))
        number = (
            f"1 + 9 x the total = {float(1 + 9 * share):.4f}"
            if settings.scale == "dutch"
            else f"{float(100 * share):.4f}%"
        )
        verdict = {None: "", True: " (a pass)", False: " (a fail)"}[final.passed]
        final.lines.append(
            f"Grade: {number}, rounded half up to {Decimal(1).scaleb(-settings.decimals)}: {final.grade}{verdict}"
        )


@functools.lru_cache(maxsize=10_000)
def _share(points: float, most: float) -> tuple[Fraction, str]:
    share = exact(points) / exact(most)
    return share, f"{format_points(points, 6)} of {format_points(most)} = {as_percent(share)}%"
