"""What the marks of one assignment are worked out from."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import Decision
from autograder.gradebook.results import Result
from autograder.marks.imported import Imports
from autograder.people.groups import Groups
from autograder.people.roster import Student


class Results(Protocol):
    def result(self, result_id: int) -> Result: ...

    def history(self, submission: int) -> list[tuple[datetime, Result]]: ...

    def graded_result(self, assignment: str, checks_hash: str, max_score: float) -> Result | None: ...


class SlipDays(NamedTuple):
    """What the assignments that were due earlier took, by student."""

    spent: dict[str, int] = {}
    # For a student whose count is not certain, the assignment that is undecided.
    unsure: dict[str, str] = {}


@dataclass(frozen=True)
class Stored:
    """What is on record for one assignment."""

    attempts: list[Attempt]
    decisions: list[Decision[Any]]
    results: Results
    # The version and the maximum of the checks that were last run, and the version that the course holds now.
    checks_hash: str = ""
    max_score: float = 0
    present_checks_hash: Callable[[], str] = lambda: ""
    imports: Imports = field(default_factory=Imports)
    # When each label was first matched to its owner.
    matched_at: Mapping[str, datetime] = field(default_factory=dict)
    # Both by the student's present id.
    roster: Mapping[str, Student] = field(default_factory=dict)
    accommodations: Mapping[str, Decision[int]] = field(default_factory=dict)
    groups: Groups = field(default_factory=Groups)
    # Those of the whole class. Only a group under the rule `best` needs them.
    slip_days: Callable[[], SlipDays] = SlipDays
