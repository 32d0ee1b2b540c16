"""Which of a student's attempts counts, as a pure function of plain data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from autograder.course.lateness import Deadline
from autograder.course.model import AttemptRule


@dataclass(frozen=True)
class Contender:
    """All that the rule knows of an attempt."""

    id: int
    # When it was handed in, and when the same work first was. None counts as on time.
    handed_in: datetime | None = None
    first_handed_in: datetime | None = None
    # It is a PDF, another assignment's file or an untouched starter.
    is_blank: bool = False
    # It could not be graded, and a TA has since given the right files in its place.
    is_corrected: bool = False
    # It came late, when the student had been shown the hidden results of earlier work.
    has_hindsight: bool = False
    # Before any penalty, and with full marks for whatever a person marks. Only the rule `best` looks at these.
    most_it_can_earn: float = 0
    max_score: float = 0


def attempt_that_counts(
    contenders: Sequence[Contender], rule: AttemptRule, deadline: Deadline, slip_days_left: int = 0
) -> Contender:
    """Choose among attempts, which are given oldest first. A step that would leave none is skipped."""
    left = [c for c in contenders if not (c.is_corrected or c.has_hindsight)] or contenders
    left = [c for c in left if not (c.handed_in and deadline.is_past_cutoff(c.handed_in))] or left
    left = [c for c in left if not c.is_blank] or left

    def worth(contender: Contender) -> tuple[float, int]:
        lateness = deadline.assess(contender.first_handed_in, slip_days_left)
        penalty = contender.max_score * float(lateness.percent) / 100
        return round(contender.most_it_can_earn - penalty, 6), -lateness.slip_days

    if rule == "best":
        return max(reversed(left), key=worth)
    return left[0] if rule == "first" else left[-1]
