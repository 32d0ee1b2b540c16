"""`assert_close`: compares an answer with the expected one, and explains a difference."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from autograder.kit.causes import Cause
from autograder.kit.checks.diagnose import diagnose_shape, diagnose_values
from autograder.kit.checks.rows import Column, unpaired
from autograder.kit.checks.tables import compare_tables, compare_values
from autograder.kit.objects.handles import Running
from autograder.kit.values.base import TYPES, Difference, as_numbers, differs_at, show, unequal
from autograder.kit.values.encoding import MAX_ITEMS
from autograder.kit.values.frames import cells_of

DEFAULT_RTOL = 1e-5
DEFAULT_ATOL = 1e-8


class Mismatch(AssertionError):
    def __init__(self, difference: Difference, actual: Any, expected: Any) -> None:
        self.difference, self.actual, self.expected = difference, actual, expected

    def __str__(self) -> str:
        summary = f"{self.difference.cause} {self.difference.detail}".strip()
        return f"{summary}\n     got: {show(self.actual)}\nexpected: {show(self.expected)}"


def assert_close(
    actual: Any, expected: Any, *, rtol: float | None = None, atol: float | None = None, any_order: bool = False
) -> None:
    """Fail unless both have one shape and each number is within `atol + rtol * |expected|`.

    The defaults are rtol=1e-5 and atol=1e-8. With neither given, expected whole numbers must be met exactly.
    Lists, tuples, arrays and tensors count as the same kind of thing. NaN equals only an expected NaN.

    A DataFrame's columns are matched by name. Index labels must agree, unless the expected index is unnamed whole
    numbers, and against a list or array only the values count. With `any_order`, rows or items may be in any order.
    """
    __tracebackhide__ = True
    if not _is_handle(expected) and isinstance(expected, Iterator):  # The reference answers with a generator too.
        expected = list(islice(expected, MAX_ITEMS + 1))
        if len(expected) > MAX_ITEMS:
            raise ValueError("the expected iterator is too long to compare; take its start with itertools.islice")
    actual = _listed(actual, expected)
    if difference := Comparison(rtol, atol, any_order).between(actual, expected, ""):
        raise Mismatch(difference, actual, expected)


def _is_handle(value: Any) -> bool:
    return getattr(type(value), "_is_handle", False) is True


class _Start(list[Any]):
    """The first items of a student's iterator, which has more than are expected."""


def _listed(actual: Any, expected: Any) -> Any:
    """Return the items of a handle that stands where a sequence is expected. It may never end."""
    if not _is_handle(actual) or _is_handle(expected):
        return actual
    expected = TYPES[type(expected)].plain(expected)
    if TYPES[type(expected)].kind not in ("sequence", "labels"):
        return actual
    try:
        start = islice(actual, len(expected) + 1)
    except TypeError:
        return actual
    items = list(start)
    return _Start(items) if len(items) > len(expected) else items


class Comparison:
    def __init__(self, rtol: float | None, atol: float | None, any_order: bool = False) -> None:
        self.any_order = any_order
        # What is inside a row or an item keeps its order.
        self.ordered: Comparison = Comparison(rtol, atol) if any_order else self
        self.exact_integers = rtol is None and atol is None
        self.rtol = DEFAULT_RTOL if rtol is None else rtol
        self.atol = DEFAULT_ATOL if atol is None else atol

    def plainly_close(self, actual: Any, expected: Any) -> bool:
        """A short cut for the commonest case: two float64 arrays of one shape, all within the absolute tolerance."""
        if not (type(actual) is type(expected) is np.ndarray and actual.dtype == expected.dtype == float):
            return False
        if actual.shape != expected.shape or not actual.size:
            return False
        with np.errstate(all="ignore"):
            return bool(np.abs(actual - expected).max() <= self.atol)

    def between(self, actual: Any, expected: Any, place: str) -> Difference | None:
        actual = _listed(actual, expected)
        if _is_handle(actual) or _is_handle(expected):
            kinds = ["object" if _is_handle(value) else TYPES[type(value)].kind for value in (actual, expected)]
            if kinds[0] != kinds[1]:
                return _other_kind(kinds[0], kinds[1], place)
            return None if actual is expected else differs_at(Cause("wrong_values"), place)
        if type(actual) is _Start:
            return differs_at(Cause("too_many_items"), place, f"It has more than {len(expected)}.")
        actual, expected = TYPES[type(actual)].plain(actual), TYPES[type(expected)].plain(expected)
        if self.plainly_close(actual, expected):
            return None
        if TYPES[type(expected)].kind == "labels":
            expected = cells_of(expected)
        found, wanted = TYPES[type(actual)], TYPES[type(expected)]
        if found.kind in ("frame", "series", "labels") and wanted.kind == "sequence":
            return compare_values(actual, expected, place, self)
        if found.kind == "sequence" and wanted.kind in ("frame", "series"):
            return self.between(actual, expected.to_numpy(dtype=object).tolist(), place)
        if found.kind == wanted.kind and wanted.kind in ("frame", "series"):
            return compare_tables(actual, expected, place, self)
        if self.any_order and found.kind == wanted.kind == "sequence" and len(actual) == len(expected):
            return self.unordered(actual, expected, place)
        ours, theirs = as_numbers(actual), as_numbers(expected)
        if ours is not None and theirs is not None:
            with np.errstate(all="ignore"):
                return self.arrays(ours, theirs, place)
        if found.kind == wanted.kind:
            return wanted.compare(actual, expected, place, self.between)
        if actual is None and not place:
            return Difference(Cause("no_return"))
        return _other_kind(found.kind, wanted.kind, place)

    def unordered(self, actual: Any, expected: Any, place: str) -> Difference | None:
        """Compare two sequences of one length, whose items may be in any order."""
        ours, theirs = as_numbers(actual), as_numbers(expected)
        if ours is not None and theirs is not None and ours.shape == theirs.shape and ours.size:
            columns = list(map(self.column, ours.reshape(len(ours), -1).T, theirs.reshape(len(ours), -1).T))
        else:
            items = (np.fromiter(side, object, len(side)) for side in (actual, expected))
            columns = [self.column(*items)]
        lacking, _ = unpaired(columns, len(actual), len(expected))
        if lacking is None:
            return None
        return differs_at(Cause("wrong_items"), place, f"Missing: {show(expected[lacking])}.")

    def column(self, actual: Any, expected: Any) -> Column:
        """Return two flat arrays, both of numbers or both of objects, with the way to compare their cells."""
        if expected.dtype != object:
            return Column(actual, expected, lambda ours, theirs: self.close(actual[ours], expected[theirs]))

        def agree(ours: Any, theirs: Any) -> bool:
            if type(ours) is type(theirs) is str:
                return bool(ours == theirs)
            return (ours is None and theirs is None) or not self.ordered.between(ours, theirs, "")

        return Column(actual, expected, lambda a, b: np.fromiter(map(agree, actual[a], expected[b]), bool, len(a)))

    def close(self, actual: Any, expected: Any) -> Any:
        """Return which numbers of two arrays of one shape agree."""
        with np.errstate(all="ignore"):
            if expected.dtype.kind in "biu" and self.exact_integers:
                return actual == expected if actual.dtype.kind in "biu" else np.abs(actual - expected) <= 1e-6
            wide = expected.astype(np.result_type(expected, np.float64), copy=False)
            close = np.abs(actual - wide) <= self.atol + self.rtol * np.abs(wide)
            if np.isfinite(wide).all():
                return close
            return np.where(np.isfinite(wide), close, (actual == wide) | (np.isnan(actual) & np.isnan(wide)))

    def arrays(self, actual: Any, expected: Any, place: str) -> Difference | None:
        if actual.shape != expected.shape:
            detail = f"Its shape is {actual.shape}, not {expected.shape}."
            return differs_at(Cause(diagnose_shape(actual, expected)), place, detail)
        close = self.close(actual, expected)
        if close.all():
            return None
        if Running.run and Running.run.program.is_trial:  # Nobody reads why.
            return Difference(Cause("wrong_values"))
        index = np.unravel_index(np.argmin(close), close.shape)
        place += f"[{', '.join(map(str, index))}]" if index else ""
        return unequal(Cause(diagnose_values(actual, expected)), actual[index], expected[index], place)


def _other_kind(found: str, wanted: str, place: str) -> Difference:
    return differs_at(Cause("wrong_kind", {"got": found, "expected": wanted, "part": bool(place)}), place)
