"""Positional encoding: how a transformer tells "dog bites man" from "man bites dog"."""

from __future__ import annotations

import numpy as np


def frequencies(d: int, base: float = 10000.0) -> np.ndarray:
    """Return how fast each pair of columns turns, in radians for each position.

    Args:
        d: the number of columns; even, and 2 or more.
        base: a number above 1.

    Returns:
        Shape (d / 2,). Entry k, counted from 0, is 1 divided by `base` to the power 2k / d.
    """
    ### BEGIN SOLUTION
    return base ** (-np.arange(0, d, 2) / d)
    ### END SOLUTION


def sinusoids(n: int, d: int, base: float = 10000.0) -> np.ndarray:
    """Return the encodings of positions 0 to n - 1, for n of 1 or more. `d` and `base` are as in `frequencies`.

    Returns:
        Shape (n, d). In row t, column 2k is the sine and column 2k + 1 the cosine of t times frequency k.
    """
    ### BEGIN SOLUTION
    angles = np.outer(np.arange(n), frequencies(d, base))
    table = np.empty((n, d))
    table[:, ::2] = np.sin(angles)
    table[:, 1::2] = np.cos(angles)
    return table
    ### END SOLUTION


def add_positions(embeddings: np.ndarray, start: int = 0) -> np.ndarray:
    """Return the embeddings plus the encodings of their positions, with base 10000.

    Args:
        embeddings: floats of shape (n, d), one word in each row; d is even. Leave this array unchanged.
        start: the position of the first row, 0 or more. It is above 0 when the words continue an earlier text.

    Returns:
        A new array of shape (n, d).
    """
    ### BEGIN SOLUTION
    n, d = embeddings.shape
    return embeddings + sinusoids(start + n, d)[start:]
    ### END SOLUTION


def sentence_vector(embeddings: np.ndarray, use_positions: bool) -> np.ndarray:
    """Summarise a sentence by one round of self-attention.

    If `use_positions` is True, first add the positions, from 0. The rows then serve as queries, as keys and as values
    in scaled dot-product attention, with no causal mask. Scores stay below 100.

    Args:
        embeddings: floats of shape (n, d); d is even.
        use_positions: whether to add positions.

    Returns:
        Shape (d,): the mean of the n rows that attention puts out.
    """
    ### BEGIN SOLUTION
    words = add_positions(embeddings) if use_positions else embeddings
    exponentials = np.exp(words @ words.T / np.sqrt(words.shape[1]))
    weights = exponentials / exponentials.sum(axis=1, keepdims=True)
    return (weights @ words).mean(axis=0)
    ### END SOLUTION


def shift_matrix(offset: int, d: int) -> np.ndarray:
    """Return the matrix M that moves any encoding on by `offset` positions, with base 10000.

    For every position t, `encoding[t] @ M` equals `encoding[t + offset]`.

    Args:
        offset: a whole number; it may be 0 or negative.
        d: even, and 2 or more.

    Returns:
        Shape (d, d). It is zero except for one 2 by 2 block on the diagonal for each pair of columns.
    """
    ### BEGIN SOLUTION
    matrix = np.zeros((d, d))
    for k, angle in enumerate(offset * frequencies(d)):
        pair = slice(2 * k, 2 * k + 2)
        matrix[pair, pair] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    return matrix
    ### END SOLUTION


# Question 1. Take d = 4 and a base of 100. What is in column 2 of the encoding of position 5? Both count from 0,
# and angles are in radians.
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 0.48
### END SOLUTION

# Question 2. With no positions and no causal mask, attention reads "dog bites man" and then "man bites dog". What
# happens to the new vector of "dog"?
#   (a) It differs, since other words stand beside it.
#   (b) It trades values with the new vector of "man".
#   (c) It differs, since the weighted sum is taken in another order.
#   (d) It is the same in both sentences.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "d"
### END SOLUTION
