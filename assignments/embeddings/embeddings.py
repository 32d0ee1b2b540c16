"""Words as vectors: look them up, compare them, and find their neighbours."""

from __future__ import annotations

import numpy as np


def look_up(table: np.ndarray, token_ids: list[int]) -> np.ndarray:
    """Return the vector of each token.

    Args:
        table: floats of shape (V, d). Row i is the vector of the token with id i, counted from 0.
        token_ids: n ids, at least one, in any order. They may repeat.

    Returns:
        Shape (n, d), in the order of `token_ids`.

    Raises:
        ValueError: if an id is negative, or V or more.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def cosine_similarity(a: np.ndarray, b: np.ndarray) -> float:
    """Return the cosine of two vectors of shape (d,), a number from -1 to 1.

    If either vector is all zeros, return 0. Vectors that are merely short get their true cosine.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def similarity_matrix(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Compare every row of `left`, of shape (n, d), with every row of `right`, of shape (m, d).

    Returns:
        Shape (n, m). Entry [i, j] is the cosine of left[i] and right[j], or 0 if either is all zeros.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def nearest_neighbours(table: np.ndarray, words: list[str], word: str, top_n: int) -> list[str]:
    """Return the `top_n` words with the highest cosine to `word`, the nearest first.

    Args:
        table: floats of shape (V, d). Row i is the vector of words[i].
        words: V different words.
        word: one of `words`. It is never its own neighbour, but another word with the same vector is one.
        top_n: 1 or more. If there are not that many other words, return them all.

    Words with equal cosines may come in any order.
    """
    # YOUR CODE HERE
    raise NotImplementedError


def embed_text(table: np.ndarray, words: list[str], tokens: list[str]) -> np.ndarray:
    """Return one vector for a whole text: the mean of the vectors of its tokens.

    Args:
        table: floats of shape (V, d). Row i is the vector of words[i].
        words: V different words.
        tokens: the text. A token counts as often as it occurs. Tokens that are not in `words` are left out.

    Returns:
        Shape (d,). All zeros if no token is left, or if there was none.
    """
    # YOUR CODE HERE
    raise NotImplementedError


# Question 1. What is the cosine of the vectors [1, 2, 2] and [0, 3, 4]?
# Answer with a number, rounded to two decimals.
# YOUR CODE HERE
question_1 = ...

# Question 2. You multiply the vector of "queen" by 10. What happens to its cosine with "king"?
#   (a) It becomes ten times as large.
#   (b) It becomes ten times as small.
#   (c) It moves closer to 1.
#   (d) It stays as it was.
# Answer with one letter, in quotes.
# YOUR CODE HERE
question_2 = ...
