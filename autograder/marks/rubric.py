"""A question's rubric as it is today, and the points that a stored mark has by it."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from autograder.course.settings import Question
from autograder.gradebook.decisions import HandMark, RubricEdits
from autograder.kit.results import LineComment, Marking, RubricLine, RubricShift, total


@dataclass(frozen=True)
class Rubric:
    """The lines of course.yml, which set the maximum, and then those that staff added on the site, which do not."""

    given: tuple[RubricLine, ...]
    max_score: float
    edits: RubricEdits

    @classmethod
    def of(cls, question: Question | None, max_score: float, edits: RubricEdits) -> Rubric:
        lines = question.rubric.items() if question else ()
        return cls(tuple(RubricLine(_short_hash(text), text, float(worth)) for text, worth in lines), max_score, edits)

    @property
    def lines(self) -> tuple[RubricLine, ...]:
        return self.given + self.edits.added

    @property
    def version(self) -> str:
        """A hash that changes whenever the same lines by number would mean another mark."""
        return _short_hash(repr([self.max_score, *((line.key, line.points) for line in self.lines)]))

    def mark(
        self, earned: Collection[str] | None, adjustment: float, comment: str, line_comments: tuple[LineComment, ...]
    ) -> HandMark:
        """Return the mark with the lines that have these keys. With None, it is `adjustment` points and no lines."""
        lines = () if earned is None else tuple(replace(line, is_earned=line.key in earned) for line in self.lines)
        points = max(0.0, _sum(lines, adjustment))
        return HandMark(points, comment, lines, adjustment if lines else 0, line_comments, self.max_score)

    def applied_to(self, mark: HandMark) -> tuple[float, Marking]:
        """Return the points that a mark has today, and how they come about."""
        lines, shifts = self._followed(mark)
        points = max(0.0, _sum(lines, mark.adjustment)) if mark.lines else mark.points
        if not mark.lines and mark.out_of not in (None, self.max_score):
            shifts.append(RubricShift("maximum", f"{mark.out_of:g} {self.max_score:g}"))
        elif points > self.max_score + 1e-6 and not any(shift.kind == "gone" for shift in self._open(shifts)):
            shifts.append(RubricShift("above", self.version))
        # An added line may be a deduction, or one of several ways to part of the points, which nobody "misses".
        may_miss = self.given or [line for line in self.lines if line.points > 0 and points < self.max_score]
        shown = tuple(line for line in lines if line.is_earned or line in may_miss)
        return min(points, self.max_score), Marking(shown, mark.adjustment, mark.line_comments, (*self._open(shifts),))

    def _followed(self, mark: HandMark) -> tuple[list[RubricLine], list[RubricShift]]:
        """An earned line that is gone keeps its points, and a new line gives none, until staff have said otherwise."""
        today = {line.key for line in self.lines}
        then = {
            line.key if line.key in today else self.edits.renamed.get(line.key, line.key): line for line in mark.lines
        }
        earned = {line.key for line in mark.lines if line.is_earned}
        earned |= {new for old, new in self.edits.renamed.items() if old in earned and old not in today}
        lines, shifts = [], []
        for line in self.lines if mark.lines else ():
            if line.key not in then and (shift := RubricShift("new", line.key, line.text)) not in self.edits.accepted:
                shifts.append(shift)
            else:
                lines.append(replace(line, is_earned=line.key in earned))
        for key, line in then.items():
            shift = RubricShift("gone", line.key, line.text)
            if key not in today and line.is_earned and shift not in self.edits.accepted:
                shifts.append(shift)
                lines.append(line)
        return lines, shifts

    def _open(self, shifts: list[RubricShift]) -> Iterator[RubricShift]:
        return (shift for shift in shifts if shift not in self.edits.accepted)


def _sum(lines: Collection[RubricLine], adjustment: float) -> float:
    return total([adjustment, *(line.points for line in lines if line.is_earned)])


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
