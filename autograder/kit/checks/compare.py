"""`assert_close`: compares an answer with the expected one, and explains a difference."""

from __future__ import annotations

from typing import Any

import numpy as np

from autograder.kit.causes import Cause
from autograder.kit.checks.diagnose import diagnose_shape, diagnose_values
from autograder.kit.values.base import TYPES, Difference, as_numbers, differs_at, show, unequal

DEFAULT_RTOL = 1e-5
DEFAULT_ATOL = 1e-8


class Mismatch(AssertionError):
    def __init__(self, difference: Difference, actual: Any, expected: Any) -> None:
        summary = f"{difference.cause} {difference.detail}".strip()
        super().__init__(f"{summary}\n     got: {show(actual)}\nexpected: {show(expected)}")
        self.difference, self.actual, self.expected = difference, actual, expected


def assert_close(actual: Any, expected: Any, *, rtol: float | None = None, atol: float | None = None) -> None:
    """Fail unless both have one shape and each number is within `atol + rtol * |expected|`.

    The defaults are rtol=1e-5 and atol=1e-8. With neither given, expected whole numbers must be met exactly.
    Lists, tuples, arrays and tensors count as the same kind of thing. NaN equals only an expected NaN.
    """
    __tracebackhide__ = True
    if difference := _Comparison(rtol, atol).between(actual, expected, ""):
        raise Mismatch(difference, actual, expected)


class _Comparison:
    def __init__(self, rtol: float | None, atol: float | None) -> None:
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
        actual, expected = TYPES[type(actual)].plain(actual), TYPES[type(expected)].plain(expected)
        if self.plainly_close(actual, expected):
            return None
        ours, theirs = as_numbers(actual), as_numbers(expected)
        if ours is not None and theirs is not None:
            with np.errstate(all="ignore"):
                return self.arrays(ours, theirs, place)
        found, wanted = TYPES[type(actual)], TYPES[type(expected)]
        if found.kind == wanted.kind:
            return wanted.compare(actual, expected, place, self.between)
        if actual is None and not place:
            return Difference(Cause("no_return"))
        return differs_at(Cause("wrong_kind", {"got": found.kind, "expected": wanted.kind, "part": bool(place)}), place)

    def arrays(self, actual: Any, expected: Any, place: str) -> Difference | None:
        if actual.shape != expected.shape:
            detail = f"Its shape is {actual.shape}, not {expected.shape}."
            return differs_at(Cause(diagnose_shape(actual, expected)), place, detail)
        if expected.dtype.kind in "biu" and self.exact_integers:
            close = actual == expected if actual.dtype.kind in "biu" else np.abs(actual - expected) <= 1e-6
        else:
            wide = expected.astype(np.result_type(expected, np.float64), copy=False)
            close = np.abs(actual - wide) <= self.atol + self.rtol * np.abs(wide)
            if not np.isfinite(wide).all():
                close = np.where(np.isfinite(wide), close, (actual == wide) | (np.isnan(actual) & np.isnan(wide)))
        if close.all():
            return None
        index = np.unravel_index(np.argmin(close), close.shape)
        place += f"[{', '.join(map(str, index))}]" if index else ""
        return unequal(Cause(diagnose_values(actual, expected)), actual[index], expected[index], place)
