"""What a value type must do, and the registry that finds the type of a value."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, Optional

from autograder.kit.causes import Cause
from autograder.kit.errors import printable, shorten


@dataclass(frozen=True)
class Difference:
    """`cause` holds no value, so it suits a hidden check. `detail` quotes values."""

    cause: Cause
    detail: str = ""


# Compares two parts at a place such as "[0]['name']".
Between = Callable[[Any, Any, str], Optional[Difference]]


class ValueType:
    """One kind of value. This base is also the type of every object that is not data."""

    classes: tuple[type, ...] = ()
    # The tags of the nodes that `decode` reads.
    tags: tuple[str, ...] = ()
    # A key of `differences.KINDS`. Only values of one kind are compared.
    kind = "object"

    def matches(self, cls: type) -> bool:
        return issubclass(cls, self.classes)

    def encode(self, value: Any, encoder: Any, depth: int) -> Any:
        """Return the value's node in the JSON tree."""
        return encoder.object(value, depth)

    def decode(self, node: list[Any], decoder: Any, depth: int) -> Any:
        """Return the value of a node that has one of `tags`. The rest of the node may be hostile."""
        raise ValueError("unknown tag")

    def plain(self, value: Any) -> Any:
        """Return what is compared in the value's place."""
        return value

    def as_numbers(self, value: Any) -> Any:
        """Return the value as a numpy array if it may hold only numbers, or else None."""
        return None

    def compare(self, actual: Any, expected: Any, place: str, between: Between) -> Difference | None:
        """Return the first difference between two values of this kind that are not both numeric arrays."""
        return None if actual == expected else unequal(Cause("wrong_values"), actual, expected, place)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return repr(value)

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        """Return nested lists of text and floats that stand for a value that is not a numeric array."""
        return type(value).__name__

    def copy(self, value: Any) -> Any:
        return value


class _Registry(dict[type, ValueType]):
    """Maps a class to its value type. Only the first look-up of a class searches."""

    def register(self, *types: ValueType) -> None:
        self._types = types
        self.by_tag = {tag: value_type for value_type in types for tag in value_type.tags}

    def __missing__(self, cls: type) -> ValueType:
        if len(self) > 1000:  # A check may define a new class each time that it runs.
            self.clear()
        found = self[cls] = next((value_type for value_type in self._types if value_type.matches(cls)), ValueType())
        return found


TYPES = _Registry()


class Printer:
    """Writes a value briefly, and remembers whether it left anything out."""

    is_whole, as_code = True, False
    most_characters, most_letters, most_cells, most_items, most_depth = 700, 300, 60, 12, 3

    def text(self, value: Any) -> str:
        text = printable(self.show(value, 0))
        return self.cut(shorten(text, self.most_characters)) if len(text) > self.most_characters else text

    def show(self, value: Any, depth: int) -> str:
        return TYPES[type(value)].show(value, self, depth)

    def cut(self, text: str) -> str:
        """Return text that stands for something left out."""
        self.is_whole = False
        return text


class CodePrinter(Printer):
    """Writes a value as code that makes it again, with its type. Only a far longer value is cut short."""

    as_code = True
    most_characters, most_letters, most_cells, most_items, most_depth = 3000, 2000, 200, 100, 8


def show(value: Any) -> str:
    """Return a value as a beginner would type it, shortened if it is long."""
    return Printer().text(value)


# Values of these types hold no others, and cannot change.
ATOMS = frozenset({int, float, str, bool, type(None)})


def copy_value(value: Any) -> Any:
    """Return a copy of data. Other objects are shared, and so are Generators, so that their state advances."""
    return value if type(value) in ATOMS else TYPES[type(value)].copy(value)


def as_numbers(value: Any) -> Any:
    """Return the value as a numeric array, or None if it is anything else."""
    array = TYPES[type(value)].as_numbers(value)
    return array if array is not None and array.dtype.kind in "biufc" else None


def differs_at(cause: Cause, place: str, detail: str = "") -> Difference:
    return Difference(cause, f"Look at {place}. {detail}".strip() if place else detail)


def unequal(cause: Cause, actual: Any, expected: Any, place: str) -> Difference:
    detail = f"The first difference is at {place}: {show(actual)} instead of {show(expected)}." if place else ""
    return Difference(cause, detail)
