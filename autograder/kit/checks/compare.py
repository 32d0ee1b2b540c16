"""`assert_close`: compares an answer with the expected one, and explains a difference."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.kit.checks.diagnose import NO_RETURN, WRONG_VALUES, diagnose_shape, diagnose_values
from autograder.kit.checks.display import show, without_torch

DEFAULT_RTOL = 1e-5
DEFAULT_ATOL = 1e-8
_SEQUENCE = (list, tuple, np.ndarray)
_NUMBER = (int, float, complex, np.number, np.bool_)


@dataclass(frozen=True)
class Difference:
    """`cause` is a fixed phrase. `detail` quotes values."""

    cause: str
    detail: str = ""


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
    comparison = _Comparison(rtol, atol)
    difference = None if comparison.plainly_close(actual, expected) else comparison.between(actual, expected, "")
    if difference:
        raise Mismatch(difference, actual, expected)


def as_numbers(value: Any) -> Any:
    """The value as a numeric array, or None if it is anything else."""
    value = without_torch(value)
    if isinstance(value, (list, tuple)):
        parts = value if all(type(item) in (int, float) for item in value) else [as_numbers(item) for item in value]
        if parts is not value and any(part is None or part.shape != parts[0].shape for part in parts):
            return None
        value = parts
    elif not isinstance(value, (np.ndarray, *_NUMBER)):
        return None
    array = np.asarray(value)
    return array if array.dtype.kind in "biufc" else None


class _Comparison:
    def __init__(self, rtol: float | None, atol: float | None) -> None:
        self.exact_integers = rtol is None and atol is None
        self.rtol = DEFAULT_RTOL if rtol is None else rtol
        self.atol = DEFAULT_ATOL if atol is None else atol

    def plainly_close(self, actual: Any, expected: Any) -> bool:
        """A short cut for the commonest case: two float64 arrays of one shape, all within the absolute tolerance."""
        actual, expected = without_torch(actual), without_torch(expected)
        if not (type(actual) is type(expected) is np.ndarray and actual.dtype == expected.dtype == float):
            return False
        if actual.shape != expected.shape or not actual.size:
            return False
        with np.errstate(all="ignore"):
            return bool(np.abs(actual - expected).max() <= self.atol)

    def between(self, actual: Any, expected: Any, place: str) -> Difference | None:
        actual, expected = _plain(actual), _plain(expected)
        ours, theirs = as_numbers(actual), as_numbers(expected)
        if ours is not None and theirs is not None:
            with np.errstate(all="ignore"):
                return self.arrays(ours, theirs, place)
        if _kind(actual) != _kind(expected):
            if actual is None and not place:
                return Difference(NO_RETURN)
            subject = "A part of the answer" if place else "The answer"
            return Difference(f"{subject} is {_kind(actual)} where {_kind(expected)} is expected.", _at(place))
        if isinstance(expected, Mapping):
            return _members("keys", actual, expected, place) or self.parts(actual, expected, expected, place)
        if isinstance(expected, (set, frozenset)):
            return _members("items", actual, expected, place)
        if isinstance(expected, _SEQUENCE):
            if len(actual) != len(expected):
                cause = f"The answer has too {'many' if len(actual) > len(expected) else 'few'} items."
                return Difference(cause, f"{_at(place)} It has {len(actual)}, not {len(expected)}.".strip())
            return self.parts(actual, expected, range(len(expected)), place)
        if actual == expected:
            return None
        cause = "The text is not the expected one." if isinstance(expected, str) else WRONG_VALUES
        return Difference(cause, _values(place, actual, expected))

    def parts(self, actual: Any, expected: Any, keys: Any, place: str) -> Difference | None:
        differences = (self.between(actual[key], expected[key], f"{place}[{show(key)}]") for key in keys)
        return next(filter(None, differences), None)

    def arrays(self, actual: Any, expected: Any, place: str) -> Difference | None:
        if actual.shape != expected.shape:
            detail = f"{_at(place)} Its shape is {actual.shape}, not {expected.shape}.".strip()
            return Difference(diagnose_shape(actual, expected), detail)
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
        return Difference(diagnose_values(actual, expected), _values(place, actual[index], expected[index]))


def _plain(value: Any) -> Any:
    value = without_torch(value)
    return value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value


def _kind(value: Any) -> str:
    kinds: tuple[tuple[Any, str], ...] = (
        (_SEQUENCE, "a list or array"),
        (_NUMBER, "a number"),
        (str, "text"),
        (bytes, "bytes"),
        (Mapping, "a dict"),
        ((set, frozenset), "a set"),
        (type(None), "None"),
    )
    return next((name for types, name in kinds if isinstance(value, types)), "another kind of object")


def _members(what: str, actual: Any, expected: Any, place: str) -> Difference | None:
    missing, extra = [key for key in expected if key not in actual], [key for key in actual if key not in expected]
    if missing:
        return Difference(f"The answer lacks some {what}.", f"{_at(place)} Missing: {show(missing)}.".strip())
    if extra:
        return Difference(f"The answer has extra {what}.", f"{_at(place)} Not expected: {show(extra)}.".strip())
    return None


def _at(place: str) -> str:
    return f"Look at {place}." if place else ""


def _values(place: str, actual: Any, expected: Any) -> str:
    return f"The first difference is at {place}: {show(actual)} instead of {show(expected)}." if place else ""
