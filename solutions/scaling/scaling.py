"""Where a model's parameters are, what more of them buy, and how to spend a budget."""

from __future__ import annotations

import numpy as np


def layer_parameters(d: int, hidden: int) -> int:
    """Return the exact number of parameters in one transformer layer of width d.

    The layer has four linear maps from d to d numbers (query, key, value and output), one from d to `hidden`, and one
    from `hidden` back to d. Each map has a matrix of weights, and one bias for each number that it puts out.
    It also has two layer norms, each with d scales and d shifts. `hidden` need not be 4 times d.
    """
    ### BEGIN SOLUTION
    attention = 4 * (d * d + d)
    feed_forward = (d * hidden + hidden) + (hidden * d + d)
    layer_norms = 2 * (d + d)
    return attention + feed_forward + layer_norms
    ### END SOLUTION


def model_parameters(vocabulary_size: int, context: int, d: int, n_layers: int, tied: bool = True) -> int:
    """Return the exact number of parameters in a model built like GPT-2.

    It has a learned vector of d numbers for each token and for each of `context` positions, then `n_layers` layers
    (0 or more) with a hidden size of 4 times d, then one more layer norm. If `tied` is True, the output reuses the
    token vectors and costs nothing. Otherwise it has a matrix of its own, d by `vocabulary_size`, with no bias.
    """
    ### BEGIN SOLUTION
    embeddings = (vocabulary_size + context) * d
    output = 0 if tied else d * vocabulary_size
    return embeddings + n_layers * layer_parameters(d, 4 * d) + 2 * d + output
    ### END SOLUTION


def fit_power_law(sizes: np.ndarray, losses: np.ndarray, floor: float = 0.0) -> tuple[float, float]:
    """Fit loss = floor + a * size ** -alpha, by ordinary least squares of log(loss - floor) on log(size).

    Args:
        sizes: positive floats of shape (n,), in any order, with at least two different values.
        losses: floats of shape (n,).
        floor: the loss that no size can beat. It is given, not fitted.

    Returns:
        (a, alpha). alpha is positive when the loss falls with size.

    Raises:
        ValueError: if any loss is at or below the floor.
    """
    ### BEGIN SOLUTION
    if np.any(losses <= floor):
        raise ValueError("Every loss must be above the floor.")
    slope, intercept = np.polyfit(np.log(sizes), np.log(losses - floor), 1)
    return float(np.exp(intercept)), float(-slope)
    ### END SOLUTION


def size_for_loss(target: float, a: float, alpha: float, floor: float = 0.0) -> float:
    """Return the size, not rounded, at which floor + a * size ** -alpha equals `target`.

    `a` and `alpha` are positive. If `target` is at or below the floor, no size will do: return infinity, np.inf.
    """
    ### BEGIN SOLUTION
    if target <= floor:
        return np.inf
    return (a / (target - floor)) ** (1 / alpha)
    ### END SOLUTION


def split_budget(compute: float, a: float, alpha: float, b: float, beta: float) -> tuple[float, float]:
    """Return the model size N and the number of training tokens D that get the most out of a budget.

    They minimise a * N ** -alpha + b * D ** -beta, subject to 6 * N * D = compute. All arguments are positive floats,
    and `compute` may be as large as 1e25.

    Returns:
        (N, D), not rounded, each right to within 0.1%.
    """
    ### BEGIN SOLUTION
    product = compute / 6
    size = (alpha * a / (beta * b) * product**beta) ** (1 / (alpha + beta))
    return size, product / size
    ### END SOLUTION


# Question 1. A loss follows a power law with alpha = 0.25, above a floor of 2. At its present size, a model has a
# loss of 3. What is the loss of a model 16 times as large?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 2.5
### END SOLUTION

# Question 2. You double the width d of a transformer, and its hidden size with it. What happens to the number of
# parameters in one layer?
#   (a) It about doubles.
#   (b) It stays about the same.
#   (c) It becomes about four times as large.
#   (d) It becomes about eight times as large.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "c"
### END SOLUTION
