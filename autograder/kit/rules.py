"""Rules on how the work is written, such as `for in total`."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from autograder.kit.results import Note

# What a rule can be about, besides an import or a name, with the words for it.
CONSTRUCTS = {
    "for": "a `for` loop",
    "while": "a `while` loop",
    "comprehension": "a comprehension",
    "lambda": "`lambda`",
    "recursion": "recursion",
}


class Rule(NamedTuple):
    # One of CONSTRUCTS, or like `import numpy`, or like `numpy.sum`.
    subject: str
    # Empty for all functions.
    function: str

    @classmethod
    def parse(cls, entry: str) -> Rule:
        """Return the rule of an entry as the course's model spells it."""
        subject, _, function = entry.partition(" in ")
        return cls(subject, function)

    @property
    def name(self) -> str:
        """The function, class or module that the rule is about, if any."""
        return "" if self.subject in CONSTRUCTS else self.subject.removeprefix("import ")


@dataclass(frozen=True)
class Rules:
    """What is decided from the source of the work."""

    forbid: tuple[str, ...] = ()
    require: tuple[str, ...] = ()
    # Digests of the code that students start with: of its parts, and of the whole.
    given: tuple[str, ...] = ()
    starter: str = ""
    # Whether a check runs the work as a program.
    is_script: bool = False

    def __bool__(self) -> bool:
        return bool(self.forbid or self.require)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Rules:
        return cls(**{name: tuple(value) if isinstance(value, list) else value for name, value in data.items()})  # type: ignore[arg-type]


class Structure(Protocol):
    """A piece of work as the rules see it, in any language."""

    @property
    def notes(self) -> list[Note]:
        """The first rules that its functions break, whether or not a check reaches them."""

    def breaches(self, names: Collection[str], stand_ins: Collection[str] = ()) -> Iterator[Note]:
        """Yield what breaks a rule in the code that these names reach. A function that is replaced does not run."""
