"""What one student has for one assignment."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

import msgspec

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.results import Hold

# `undecided` has no score until a person acts: an unusable upload, a namesake, an unknown time or a lapsed override.
# `practice` is the state of every mark of an assignment that is not graded.
State = Literal["graded", "missing", "excused", "awaiting_mark", "undecided", "practice"]


class Step(msgspec.Struct, frozen=True):
    """One step from the checks to the score, which a student may read: a code with facts."""

    code: str
    facts: dict[str, Any] = {}


class Mark(msgspec.Struct, frozen=True):
    # The id of its Owner.
    student: str
    assignment: str
    state: State
    max_score: float
    # After overrides, the late penalty and a resit's cap. None unless the state is `graded` or `practice`.
    score: float | None = None
    # The attempt that counts, and how many there are.
    attempt: Attempt | None = None
    attempts: int = 0
    # The sum so far, with hand marks and overrides, before the penalty.
    earned: float | None = None
    penalty: float = 0
    # The share of the maximum that lateness costs by the course's rules. The penalty is less if little was earned.
    late_percent: float = 0
    slip_days: int = 0
    due: datetime | None = None
    # What staff must settle before it goes into a final grade. A graded or missing mark can have one too.
    hold: Hold | None = None
    steps: tuple[Step, ...] = ()
    # The name of the student's group, and whether the attempt came under another's name or the group's.
    group: str = ""
    is_from_other: bool = False

    @property
    def so_far(self) -> float | None:
        """The score or, while a question awaits its mark, the points after the late penalty and a resit's cap."""
        if self.state != "awaiting_mark":
            return self.score
        caps = [step.facts["points"] for step in self.steps if step.code == "resit_cap"]
        return float(min([(self.earned or 0) - self.penalty, *caps]))

    @property
    def needs_a_person(self) -> bool:
        """Whether it waits for a decision, rather than only for marking."""
        return self.hold is not None and self.hold.code != "unmarked"
