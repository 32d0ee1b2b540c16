"""Brings back the changes that a call makes to its arguments. Each side finds an argument's parts by the same paths."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.kit.protocol import wire

Path = tuple[int, ...]
_NESTING = frozenset({list, tuple, dict})
_ATOMS = frozenset({int, float, str, bool, type(None)})
_LEAVES = frozenset({"set", "bytearray", "ndarray", "DataFrame", "Series", "Tensor"})


@dataclass
class Argument:
    """Stands for the part of the arguments at `path`, which now holds `value`."""

    path: Path
    value: Any


def parts_of(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield each part of some data that can be changed in place."""
    if type(value) in (list, dict) or type(value).__name__ in _LEAVES:
        yield path, value
    if type(value) in _NESTING:
        for place, item in enumerate(value.values() if type(value) is dict else value):
            if type(item) not in _ATOMS:
                yield from parts_of(item, (*path, place))


def update(original: Any, new: Any) -> None:
    """Give a container the contents of another, if that is of its type."""
    if type(original) is not type(new) or original is new:
        return
    with contextlib.suppress(ValueError, RuntimeError):  # It is read-only, or has another shape.
        if isinstance(original, (list, bytearray)):
            original[:] = new
        elif isinstance(original, (dict, set)):
            original.clear()
            original.update(new)
        elif isinstance(original, np.ndarray):
            original[...] = new.reshape(original.shape)
        elif type(original).__name__ == "Tensor":
            original.data = new
        elif type(original).__name__ in _LEAVES:
            original._update_inplace(new)


class Snapshot:
    """The arguments of a call as they arrived."""

    def __init__(self, arguments: Any) -> None:
        self._parts = {id(part): (path, part, _contents(part)) for path, part in parts_of(arguments)}

    def changes(self) -> list[tuple[Path, Any]]:
        """Return the path and the new contents of each part that has changed."""
        changed = [(path, part) for path, part, before in self._parts.values() if _differs(_contents(part), before)]
        return [(path, self._inside(part, False, set())) for path, part in changed]

    def marked(self, value: Any) -> Any:
        """Return an answer in which each part of the arguments is an Argument."""
        return self._marked(value, True, set()) if self._parts else value

    def _marked(self, value: Any, with_value: bool, seen: set[int]) -> Any:
        if id(value) in self._parts:
            return Argument(self._parts[id(value)][0], value if with_value else None)
        return value if id(value) in seen else self._inside(value, with_value, seen)

    def _inside(self, value: Any, with_value: bool, seen: set[int]) -> Any:
        if type(value) not in _NESTING:
            return value
        seen.add(id(value))
        if type(value) is dict:
            return {key: self._marked(item, with_value, seen) for key, item in value.items()}
        return type(value)(item if type(item) in _ATOMS else self._marked(item, with_value, seen) for item in value)


def _contents(part: Any) -> Any:
    if type(part) in (list, set, dict):
        return [*part, *part.values()] if type(part) is dict else list(part)
    try:
        return wire.encode(part)
    except wire.Unsendable:
        return b""


def _differs(now: Any, before: Any) -> bool:
    if type(now) is bytes:
        return bool(now != before)
    return len(now) != len(before) or not all(map(operator.is_, now, before))
