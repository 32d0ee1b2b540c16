"""Scaled dot-product attention: how a word decides which other words to look at."""

from __future__ import annotations

import numpy as np


def attention_scores(queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return how well each query matches each key.

    Args:
        queries: floats of shape (n, d), one query in each row.
        keys: floats of shape (m, d), one key in each row. m need not equal n.

    Returns:
        Shape (n, m). Entry [i, j] is the dot product of query i and key j, divided by the square root of d.
    """
    ### BEGIN SOLUTION
    _, dimension = keys.shape
    return queries @ keys.T / np.sqrt(dimension)
    ### END SOLUTION


def attention_weights(queries: np.ndarray, keys: np.ndarray, causal: bool = False) -> np.ndarray:
    """Return the share of its attention that each query gives to each key.

    The answer must be right for large scores (1000 and more), where np.exp overflows. That holds too
    if only some scores are large, or only some rows, and with or without `causal`.

    Args:
        queries: floats of shape (n, d).
        keys: floats of shape (m, d).
        causal: if True, query i sees only keys 0 to i, with i included, and later keys get weight 0.
            It is True only where n equals m.

    Returns:
        Shape (n, m). Row i is the softmax of the scores of the keys that query i sees, so it sums to 1.
    """
    ### BEGIN SOLUTION
    scores = attention_scores(queries, keys)
    if causal:
        visible = np.tri(len(queries), dtype=bool)
        scores = np.where(visible, scores, -np.inf)
    # Shifting a row leaves its softmax unchanged and keeps exp from overflowing.
    exponentials = np.exp(scores - scores.max(axis=1, keepdims=True))
    return exponentials / exponentials.sum(axis=1, keepdims=True)
    ### END SOLUTION


def attention(queries: np.ndarray, keys: np.ndarray, values: np.ndarray, causal: bool = False) -> np.ndarray:
    """Return, for each query, the average of the values under its attention weights.

    Args:
        queries: floats of shape (n, d).
        keys: floats of shape (m, d).
        values: floats of shape (m, d_v), one row for each key. d_v need not equal d.
        causal: as in `attention_weights`.

    Returns:
        Shape (n, d_v). Row i is the new vector of the word that asked query i.
    """
    ### BEGIN SOLUTION
    return attention_weights(queries, keys, causal) @ values
    ### END SOLUTION


# Question 1. The query is [2, 0, 0, 2], and the two keys are [1, 0, 0, 1] and [1, 1, 1, 0]. What weight does the
# first key get?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 0.73
### END SOLUTION

# Question 2. You change the value of one word, but no query and no key. What changes?
#   (a) The weights, but not the new vectors.
#   (b) The new vectors, but not the weights.
#   (c) Both the weights and the new vectors.
#   (d) Neither the weights nor the new vectors.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "b"
### END SOLUTION

# Question 3. With causal=True, what is the new vector of the first word of a sentence?
#   (a) All zeros, since no word comes before it.
#   (b) The plain mean of all the values.
#   (c) Its own value.
#   (d) Its own query.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_3 = "c"
### END SOLUTION
