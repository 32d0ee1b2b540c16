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
    ### BEGIN SOLUTION
    if min(token_ids) < 0 or max(token_ids) >= len(table):
        raise ValueError("A token id is not in the table.")
    return table[token_ids]
    ### END SOLUTION


def cosine_similarity(a: np.ndarray, b: np.ndarray) -> float:
    """Return the cosine of two vectors of shape (d,), a number from -1 to 1.

    If either vector is all zeros, return 0. Vectors that are merely short get their true cosine.
    """
    ### BEGIN SOLUTION
    lengths = np.linalg.norm(a) * np.linalg.norm(b)
    return float(a @ b / lengths) if lengths else 0.0
    ### END SOLUTION


def similarity_matrix(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Compare every row of `left`, of shape (n, d), with every row of `right`, of shape (m, d).

    Returns:
        Shape (n, m). Entry [i, j] is the cosine of left[i] and right[j], or 0 if either is all zeros.
    """
    ### BEGIN SOLUTION
    return np.array([[cosine_similarity(a, b) for b in right] for a in left])
    ### END SOLUTION


def nearest_neighbours(table: np.ndarray, words: list[str], word: str, top_n: int) -> list[str]:
    """Return the `top_n` words with the highest cosine to `word`, the nearest first.

    Args:
        table: floats of shape (V, d). Row i is the vector of words[i].
        words: V different words.
        word: one of `words`. It is never its own neighbour, but another word with the same vector is one.
        top_n: 1 or more. If there are not that many other words, return them all.

    Words with equal cosines may come in any order.
    """
    ### BEGIN SOLUTION
    target = table[words.index(word)]
    cosines = {other: cosine_similarity(target, vector) for other, vector in zip(words, table) if other != word}
    return sorted(cosines, key=cosines.get, reverse=True)[:top_n]
    ### END SOLUTION


def embed_text(table: np.ndarray, words: list[str], tokens: list[str]) -> np.ndarray:
    """Return one vector for a whole text: the mean of the vectors of its tokens.

    Args:
        table: floats of shape (V, d). Row i is the vector of words[i].
        words: V different words.
        tokens: the text. A token counts as often as it occurs. Tokens that are not in `words` are left out.

    Returns:
        Shape (d,). All zeros if no token is left, or if there was none.
    """
    ### BEGIN SOLUTION
    token_ids = [words.index(token) for token in tokens if token in words]
    return table[token_ids].mean(axis=0) if token_ids else np.zeros(table.shape[1])
    ### END SOLUTION


# Question 1. What is the cosine of the vectors [1, 2, 2] and [0, 3, 4]?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 0.93
### END SOLUTION

# Question 2. You multiply the vector of "queen" by 10. What happens to its cosine with "king"?
#   (a) It becomes ten times as large.
#   (b) It becomes ten times as small.
#   (c) It moves closer to 1.
#   (d) It stays as it was.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "d"
### END SOLUTION
