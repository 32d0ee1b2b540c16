"""Keeps the two copies of a list, dict or set alike, so that identity and changes in place work across the line."""

from __future__ import annotations

import contextlib
import itertools
import operator
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.kit.protocol import wire
from autograder.kit.values.base import ATOMS

_CONTAINERS = frozenset({list, dict, set})
_LEAVES = frozenset({"bytearray", "ndarray", "DataFrame", "Series", "Tensor"})
_MOST_NEW_PARTS = 20_000
# Each step looks at every part for changes, so the oldest are let go.
_KEPT_PARTS = 100
_KEPT_ITEMS = 5000


@dataclass
class Part:
    """Stands for a changeable part of a value, which both sides know by its number."""

    number: int
    value: Any


class SharedData:
    """The parts that one side shares with the other. The trusted side's own numbers are negative."""

    def __init__(self, *, is_trusted: bool) -> None:
        self._is_trusted = is_trusted
        self._next = itertools.count(-1, -1) if is_trusted else itertools.count(1)
        # Each with its contents as they were last agreed.
        self._parts: dict[int, tuple[Any, Any]] = {}
        self._numbers: dict[int, int] = {}
        # A module's variables are let go last.
        self.pins, self._pinned = False, set[int]()
        # Let go here, and not yet on the other side.
        self._unheld: list[int] = []

    def __bool__(self) -> bool:
        return bool(self._parts or self._unheld)

    def marked(self, value: Any, *, with_arrays: bool = False) -> Any:
        """Return the value with a Part in the place of each container."""
        return self._marked(value, with_arrays, {}, 0)

    def received(self, number: int, value: Any) -> Any:
        """Return this side's copy of a part that has just arrived."""
        if number not in self._parts:
            if is_changeable(value) and len(self._parts) < 3 * _MOST_NEW_PARTS:
                self._agree(number, value)
            return value
        if self._is_trusted and number > 0:  # Its handles may do more now that the check has asked for it.
            self._update(number, value)
        return self._parts[number][0]

    def changes(self, *, sweep: bool = False) -> list[tuple[int, Any]]:
        """Return the number and contents of each part that has changed here, and None for each that is let go.

        With `sweep`, the trusted side also lets go of the parts that nothing else holds.
        """
        if sweep:
            self.sweep()
        changed = [(number, self._parts[number][0]) for number in self.changed()]
        changes = [(number, self._inside(part, False, {}, 0)) for number, part in changed]
        for number, part in changed:
            self._agree(number, part)
        if not self._is_trusted:
            return changes
        unheld, self._unheld = self._unheld, []
        return [*changes, *((number, None) for number in (*unheld, *self._trim()))]

    def apply(self, changes: Any) -> None:
        for number, value in changes:
            if number in self._parts and value is None:
                self._forget(number)
            elif number in self._parts:
                self._update(number, value)

    def changed(self) -> list[int]:
        """Return the numbers of the parts that have changed here since they were agreed."""
        return [number for number, (part, old) in self._parts.items() if _differs(_contents(part), old)]

    def sweep(self) -> bool:
        """Let go of the unchanged parts that nothing else holds, and return whether that leaves none."""
        changed = set(self.changed())
        while unheld := [n for n, held in self._parts.items() if n not in changed and _holders(held) <= _ALONE]:
            self._unheld += unheld
            for number in unheld:
                self._forget(number)
        return not self._parts

    def _trim(self) -> list[int]:
        items, dropped, newest_first = 0, list[int](), list(self._parts)[::-1]
        for kept, number in enumerate(sorted(newest_first, key=lambda number: number not in self._pinned)):
            contents = self._parts[number][1]
            size = len(contents) // 64 if type(contents) is bytes else len(contents)
            if kept - len(dropped) >= _KEPT_PARTS or items + size > _KEPT_ITEMS:
                dropped.append(number)
            else:
                items += size
        for number in dropped:
            self._forget(number)
        return dropped

    def _agree(self, number: int, part: Any) -> None:
        self._parts[number], self._numbers[id(part)] = (part, _contents(part)), number
        if self.pins:
            self._pinned.add(number)

    def _update(self, number: int, value: Any) -> None:
        update(part := self._parts[number][0], value)
        self._agree(number, part)

    def _forget(self, number: int) -> None:
        self._numbers.pop(id(self._parts.pop(number)[0]), None)
        self._pinned.discard(number)

    def _marked(self, value: Any, with_arrays: bool, seen: dict[int, Part], depth: int) -> Any:
        if id(value) in seen:
            return seen[id(value)]
        if depth > wire.MAX_DEPTH // 3 or len(seen) >= _MOST_NEW_PARTS:
            return value
        inside = self._inside(value, with_arrays, seen, depth)
        if id(value) not in self._numbers:
            if type(value) not in _CONTAINERS and not (with_arrays and _is_leaf(value)):
                return inside
            self._agree(next(self._next), value)
        return seen.setdefault(id(value), Part(self._numbers[id(value)], inside))

    def _inside(self, value: Any, with_arrays: bool, seen: dict[int, Part], depth: int) -> Any:
        if type(value) not in (list, tuple, dict):
            return value
        items = value.values() if type(value) is dict else value
        marked = [item if type(item) in ATOMS else self._marked(item, with_arrays, seen, depth + 1) for item in items]
        return dict(zip(value, marked)) if type(value) is dict else type(value)(marked)


def _holders(held: tuple[Any, Any]) -> int:
    return sys.getrefcount(held[0])


_ALONE = _holders(([], None))


def is_changeable(value: Any) -> bool:
    """Return whether `update` can change the value."""
    return type(value) in _CONTAINERS or _is_leaf(value)


def _is_leaf(value: Any) -> bool:
    return type(value).__name__ in _LEAVES and not hasattr(type(value), "_is_handle")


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
        elif _is_leaf(original) and type(original).__name__ == "Tensor":
            original.data = new
        elif _is_leaf(original):
            original._update_inplace(new)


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
