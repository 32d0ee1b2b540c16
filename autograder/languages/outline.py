"""What a piece of work defines and what calls what, in any language. A definition's name is `module:name`."""

from __future__ import annotations

from collections.abc import Collection
from typing import Protocol

from autograder.kit.results import Location


class Outline(Protocol):
    @property
    def functions(self) -> list[str]:
        """The top-level functions, in order."""

    def meant(self, asked: Collection[str]) -> frozenset[str]:
        """Return the definitions that a check asks for by these names. A method stands for its class."""

    def reach(self, asked: Collection[str]) -> frozenset[str]:
        """Return the definitions that can run when a check asks for these names, themselves included."""

    def mentions(self, asked: Collection[str]) -> frozenset[str]:
        """Return the names, without a module, that this code uses, whether the work defines them or not."""

    def before(self, definitions: Collection[str]) -> frozenset[str]:
        """Return the functions that stand above all of these functions or classes, in their file."""

    def is_endless_at(self, where: Location) -> bool:
        """Return whether the line is in a loop that cannot end once it has begun."""


def own_name(definition: str) -> str:
    """Return a definition's name without its module."""
    return definition.rpartition(":")[2]
