"""First steps in Python: numbers, lists, dicts and arrays."""

from __future__ import annotations

import numpy as np


def future_value(deposit: float, rate: float, years: int) -> float:
    """Return what a deposit grows to: the deposit times (1 + rate) to the power `years`.

    For example, 100 at a rate of 0.5 grows to 225 in 2 years.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def changes(prices: list[float]) -> list[float]:
    """Return each price minus the one before it, like `diff` in R.

    For example, [10, 12, 11] gives [2, -1]. A single price gives [].
    """
    # YOUR CODE HERE
    raise NotImplementedError


def count_words(words: list[str]) -> dict[str, int]:
    """Return how often each word occurs, like `table` in R.

    For example, ["tax", "cut", "tax"] gives {"tax": 2, "cut": 1}. No words give {}.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def demean(table: np.ndarray) -> np.ndarray:
    """Subtract from each entry the mean of its column.

    Args:
        table: floats of shape (n, d): n households in the rows, and what they spend on d goods in the columns.

    Returns:
        Shape (n, d). Each column has mean 0.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def budget_shares(table: np.ndarray) -> np.ndarray:
    """Divide each entry by the sum of its row.

    Args:
        table: floats above 0 of shape (n, d), as in `demean`.

    Returns:
        Shape (n, d). Each row sums to 1.
    """
    # YOUR CODE HERE
    raise NotImplementedError
