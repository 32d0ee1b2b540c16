"""Says what can be seen in a wrong array. The phrases hold no value, so they suit hidden checks too."""

from __future__ import annotations

from typing import Any

import numpy as np

NO_RETURN = "Your function returned None. Did you forget `return`?"
WRONG_VALUES = "The values are not the expected ones."
_TRANSPOSED = "The answer is transposed: its rows and columns are swapped."


def diagnose_shape(actual: Any, expected: Any) -> str:
    if expected.ndim == 0:
        return "The answer is an array where a single number is expected."
    if actual.ndim == 0:
        return "The answer is a single number where an array is expected."
    if expected.ndim == 1 and actual.shape == (expected.size, 1):
        return "The answer has the wrong shape: it is a column (two axes) where a flat vector is expected."
    if expected.ndim == 1 and actual.shape == (1, expected.size):
        return "The answer has the wrong shape: it is a row (two axes) where a flat vector is expected."
    if actual.ndim >= 2 and np.swapaxes(actual, -1, -2).shape == expected.shape:
        if _near(np.swapaxes(actual, -1, -2), expected):
            return _TRANSPOSED
        return "The answer has the wrong shape: it has the numbers of rows and columns swapped."
    if actual.ndim != expected.ndim:
        return f"The answer has the wrong shape: it has too {'many' if actual.ndim > expected.ndim else 'few'} axes."
    if actual.ndim == 1 and abs(actual.size - expected.size) == 1:
        which = "many" if actual.size > expected.size else "few"
        return f"The answer has the wrong shape: one item too {which}. Check where your counting starts and stops."
    return "The answer has the wrong shape."


def diagnose_values(actual: Any, expected: Any) -> str:
    """For numeric arrays of one shape."""
    if (np.isnan(actual) & ~np.isnan(expected)).any():
        return "The answer holds NaN (not a number). That comes from an overflow (inf / inf), 0 / 0 or 0 * log(0)."
    if (np.isinf(actual) & np.isfinite(expected)).any():
        return "The answer holds infinity. A number overflowed, or something was divided by 0, or log(0) was taken."
    if not (np.isfinite(actual).all() and np.isfinite(expected).all()):
        return WRONG_VALUES
    are_counts = actual.dtype.kind in "iu" and expected.dtype.kind in "iu"
    actual, expected = actual + 0.0, expected + 0.0
    if _near(actual, expected):
        return "The values are close, but not close enough. Do you round, or leave out or add a small constant?"
    if _near(-actual, expected):
        return "The values have the wrong sign."
    if actual.ndim >= 2 and _near(np.swapaxes(actual, -1, -2), expected):
        return _TRANSPOSED
    if are_counts and (np.abs(actual - expected) == 1).all() and _is_constant(actual - expected):
        return "The values are off by one. Python counts from 0."
    if actual.ndim >= 2:
        for right, wrong in ((-1, -2), (-2, -1)):
            if _sums_to_one(expected, right) and _sums_to_one(actual, wrong) and not _sums_to_one(actual, right):
                return "The answer is normalised along the other axis: look at which way it sums to 1."
    if _is_shifted(actual, expected):
        return "The values are shifted by one position."
    nonzero = np.abs(expected) > 1e-9 * np.abs(expected).max()
    if nonzero.sum() > 1 and not _is_constant(expected):
        factor = actual[nonzero][0] / expected[nonzero][0]
        if factor != 0 and _near(actual / factor, expected):
            return "The values are off by a constant factor: a scaling step is missing, wrong or done twice."
        if _is_constant(actual - expected):
            return "The values are all off by the same amount."
    return WRONG_VALUES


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
