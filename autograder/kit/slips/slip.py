"""What a language is told of a failed check, and what it proposes in return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Callable

from autograder.kit.results import Location
from autograder.kit.work import Work

if TYPE_CHECKING:  # It needs numpy, which the command line starts without.
    from autograder.kit.protocol.messages import Question


@dataclass(frozen=True)
class Symptom:
    """How a check failed."""

    # The names that the check asked for, and the definitions that are not to be edited for it.
    asked: frozenset[str]
    cleared: frozenset[str]
    # The name of the error that the work raised, or else the code of the cause.
    code: str
    # As "TypeError: its message". It only chooses among fixed hints, and is never shown.
    error: str = ""
    where: Location | None = None
    # If there are any, only the edits with these hints are wanted.
    hints: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Edit:
    """A new text for one definition."""

    name: str
    old: str
    new: str
    # Whether it could pass a single check by luck.
    is_guess: bool
    # Return the question that puts a text in the definition's place in a running program, and the edited work.
    put: Callable[[str], Question]
    work: Callable[[], Work]


@dataclass(frozen=True)
class Slip:
    """A slip with no edit is certain. One with an edit is named only if that makes the checks pass."""

    hint: str
    where: Location
    edit: Edit | None = None
