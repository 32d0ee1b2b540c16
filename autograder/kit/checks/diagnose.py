"""Names what can be seen in a wrong array, with a code from `differences.DIFFERENCES`."""

from __future__ import annotations

from typing import Any

import numpy as np


def diagnose_shape(actual: Any, expected: Any) -> str:
    if expected.ndim == 0:
        return "array_for_number"
    if actual.ndim == 0:
        return "number_for_array"
    if expected.ndim == 1 and actual.shape == (expected.size, 1):
        return "column"
    if expected.ndim == 1 and actual.shape == (1, expected.size):
        return "row"
    if actual.ndim >= 2 and np.swapaxes(actual, -1, -2).shape == expected.shape:
        if _near(np.swapaxes(actual, -1, -2), expected):
            return "transposed"
        return "axes_swapped"
    if actual.ndim != expected.ndim:
        return "too_many_axes" if actual.ndim > expected.ndim else "too_few_axes"
    if actual.ndim == 1 and abs(actual.size - expected.size) == 1:
        return "one_too_many" if actual.size > expected.size else "one_too_few"
    return "wrong_shape"


def diagnose_values(actual: Any, expected: Any) -> str:
    """For numeric arrays of one shape."""
    if (np.isnan(actual) & ~np.isnan(expected)).any():
        return "nan"
    if (np.isinf(actual) & np.isfinite(expected)).any():
        return "infinity"
    if not (np.isfinite(actual).all() and np.isfinite(expected).all()):
        return "wrong_values"
    are_counts = actual.dtype.kind in "iu" and expected.dtype.kind in "iu"
    actual, expected = actual + 0.0, expected + 0.0
    if _near(actual, expected):
        return "nearly"
    if _near(-actual, expected):
        return "wrong_sign"
    if actual.ndim >= 2 and _near(np.swapaxes(actual, -1, -2), expected):
        return "transposed"
    if are_counts and (np.abs(actual - expected) == 1).all() and _is_constant(actual - expected):
        return "off_by_one"
    if actual.ndim >= 2:
        for right, wrong in ((-1, -2), (-2, -1)):
            if _sums_to_one(expected, right) and _sums_to_one(actual, wrong) and not _sums_to_one(actual, right):
                return "other_axis"
    if _is_shifted(actual, expected):
        return "shifted"
    nonzero = np.abs(expected) > 1e-9 * np.abs(expected).max()
    if nonzero.sum() > 1 and not _is_constant(expected):
        factor = actual[nonzero][0] / expected[nonzero][0]
        if factor != 0 and _near(actual / factor, expected):
            return "scaled"
        if _is_constant(actual - expected):
            return "offset"
    return "wrong_values"


def _near(actual: Any, expected: Any) -> bool:
    if actual.shape != expected.shape or not expected.size or "U" in (actual.dtype.kind, expected.dtype.kind):
        return False
    # Loose, since a public check's expected numbers are often rounded.
    return bool(np.allclose(actual + 0.0, expected + 0.0, rtol=3e-3, atol=1e-4 * np.abs(expected + 0.0).max()))


def _is_constant(values: Any) -> bool:
    return _near(values, np.full(values.shape, values.flat[0]))


def _sums_to_one(values: Any, axis: int) -> bool:
    return bool(np.allclose(values.sum(axis), 1, atol=5e-3))


def _is_shifted(actual: Any, expected: Any) -> bool:
    for axis in range(actual.ndim):
        if actual.shape[axis] >= 3:
            ours, theirs = np.moveaxis(actual, axis, 0), np.moveaxis(expected, axis, 0)
            for overlap, target in ((ours[1:], theirs[:-1]), (ours[:-1], theirs[1:])):
                if _near(overlap, target) and not _is_constant(target):
                    return True
    return False
