"""Pairs the rows of an answer with the expected rows, in any order and within the tolerance."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

import numpy as np

from autograder.kit.checks.summaries import hash_of, summarise

# The bits of each number that a pass of quick pairing looks at.
_PRECISIONS = (40, 20, 10)
_MOST_MOVED = 200


class Column(NamedTuple):
    """The answer's values in one column, and the expected ones, as flat arrays."""

    actual: Any
    expected: Any
    # Takes the numbers of some rows of each, and returns which of these pairs agree.
    agree: Callable[[Any, Any], Any]


def agreeing(columns: Sequence[Column], ours: Any, theirs: Any) -> Any:
    """Return the positions at which row `ours` of the answer agrees with the expected row `theirs`."""
    left = np.arange(len(ours))
    for column in sorted(columns, key=lambda column: column.expected.dtype == object):
        left = left[column.agree(ours[left], theirs[left])]
    return left


def unpaired(columns: Sequence[Column], found: int, wanted: int) -> tuple[int | None, int | None]:
    """Return an expected row that has no partner. If all have one, return a row of the answer that is left over."""
    partners = np.full(found, -1)
    waiting = np.arange(wanted)
    for bits in _PRECISIONS:
        free = np.flatnonzero(partners < 0)
        by_key: dict[Any, list[int]] = {}
        for row, key in zip(waiting.tolist(), zip(*(_keys(c.expected[waiting], bits) for c in columns))):
            by_key.setdefault(key, []).append(row)
        keys = zip(*(_keys(column.actual[free], bits) for column in columns))
        pairs = [(row, by_key[key].pop()) for row, key in zip(free.tolist(), keys) if by_key.get(key)]
        ours, theirs = np.array(pairs, dtype=int).reshape(-1, 2).T
        right = agreeing(columns, ours, theirs)
        partners[ours[right]] = theirs[right]
        waiting = np.setdiff1d(waiting, theirs[right])
    for row in waiting.tolist():
        if not _find_partner(columns, row, partners):
            return row, None
    return None, next(iter(np.flatnonzero(partners < 0).tolist()), None)


def _find_partner(columns: Sequence[Column], row: int, partners: Any) -> bool:
    """Pair an expected row. Within a tolerance, that can take moving other rows on to other partners."""
    unseen = np.ones(len(partners), bool)
    paths: deque[tuple[int, list[tuple[int, int]]]] = deque([(row, [])])
    for _ in range(_MOST_MOVED):
        if not paths:
            break
        row, moves = paths.popleft()
        for is_free in (True, False):
            rows = np.flatnonzero(unseen & ((partners < 0) == is_free))
            close = rows[agreeing(columns, rows, np.full(len(rows), row))].tolist()
            if is_free and close:
                for ours, theirs in [*moves, (close[0], row)]:
                    partners[ours] = theirs
                return True
        unseen[close] = False
        paths.extend((partners[ours], [*moves, (ours, row)]) for ours in close[:_MOST_MOVED])
    return False


def _keys(values: Any, bits: int) -> Any:
    """Return a key for each value, which values that agree mostly share."""
    if values.dtype.kind in "mM":
        return values.view(np.int64).tolist()
    if values.dtype == object:
        return [value if type(value) is str else hash_of(summarise(value)) for value in values]
    with np.errstate(all="ignore"):
        fraction, exponent = np.frexp(np.nan_to_num(values.real.astype(float)))
        return np.ldexp(np.round(fraction * 2.0**bits), exponent - bits).tolist()
