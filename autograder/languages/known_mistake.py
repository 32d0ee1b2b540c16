"""A typical wrong answer that an author has declared, in any language."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from autograder.kit.work import Work


@dataclass(frozen=True)
class KnownMistake:
    name: str
    target: str
    # By the name of each Dialect whose students get it. The empty name stands for all others.
    hints: Mapping[str, str]
    # Gives the reference with the mistake in the target's place.
    work: Callable[[], Work]

    def hint_in(self, dialect: str) -> str:
        """Return the hint for work in this language, or nothing if the mistake is not one of its own."""
        return self.hints.get(dialect, self.hints.get("", ""))
