"""Random inputs for checks."""

from __future__ import annotations

import numpy as np


def tenths(rng: np.random.Generator, *shape: int, below: int = 2) -> np.ndarray:
    """Round numbers, so that a failing example can be followed by hand. None is 0, which could hide a term."""
    numbers: np.ndarray = rng.integers(1, 10 * below, size=shape) * rng.choice([-1, 1], size=shape) / 10
    return numbers
