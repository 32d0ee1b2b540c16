"""Small summaries of the answers given in a check, to tell whether two attempts went wrong in the same way."""

from __future__ import annotations

import hashlib
import math
from typing import Any

import numpy as np

from autograder.kit.values.base import TYPES, as_numbers

_SAMPLED = 24
_BUDGET = 400


def summarise(value: Any) -> Any:
    """Return nested lists of text and floats, which JSON can hold. A large value is sampled."""
    return _summarise(value, [_BUDGET])


def hash_of(summary: Any) -> str:
    """Equal for answers that agree to four digits."""

    def rounded(part: Any) -> Any:
        if isinstance(part, list):
            return [rounded(item) for item in part]
        return f"{round(part, 9) + 0.0:.4g}" if isinstance(part, float) else part

    return hashlib.sha256(ascii(rounded(summary)).encode()).hexdigest()[:16]


def same_summary(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, list) and isinstance(theirs, list):
        if len(ours) != len(theirs):
            return False
        scale = max((abs(item) for item in theirs if isinstance(item, float)), default=0.0)
        return all(
            math.isclose(a, b, rel_tol=2e-5, abs_tol=1e-6 * scale + 1e-12)
            if isinstance(a, float) and isinstance(b, float)
            else same_summary(a, b)
            for a, b in zip(ours, theirs)
        )
    return bool(ours == theirs)


def _summarise(value: Any, budget: list[int]) -> Any:
    budget[0] -= 1
    if budget[0] < 0:
        return "..."
    numbers = as_numbers(value)
    if numbers is not None:
        return _summarise_numbers(numbers)
    return TYPES[type(value)].summarise(value, lambda part, budget=budget: _summarise(part, budget))


def _summarise_numbers(array: Any) -> list[Any]:
    with np.errstate(all="ignore"):
        flat = (np.abs(array) if array.dtype.kind == "c" else array).astype(float).ravel()
        if flat.size > _SAMPLED:
            # Weighted by position, so that a difference between the sampled places still shows.
            weights = np.linspace(0, 2, flat.size)
            flat = np.append(flat[np.linspace(0, flat.size - 1, _SAMPLED).astype(int)], np.mean(np.abs(flat) * weights))
    return [str(array.shape), *[float(f"{x:.7g}") if math.isfinite(x) else str(x) for x in flat.tolist()]]
