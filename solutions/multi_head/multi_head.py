"""Multi-head attention: split the vectors into heads, attend in each, join them, and project."""

from __future__ import annotations

import numpy as np

WORDS = ["The", "cat", "sat", "on", "the", "mat"]


def cat_example() -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return x and params for WORDS, made up for two heads. This function is given.

    x is one-hot, so row i of w_q, w_k and w_v is simply the query, key and value of word i.
    """
    # Three columns for each head. A query of 1 gives the words weights in proportion to that column of `odds`.
    queries = [
        [0, 0, 1, 0, 0, 0],
        [0, 1, 0, 0, 0, 1],
        [1, 0, 0, 1, 0, 0],
        [0, 1, 0, 0, 0, 1],
        [0, 0, -1, 0, 0, 0],
        [0, 1, 0, 0, 1, 0],
    ]
    odds = [
        [1, 1, 1, 1, 1, 1],
        [14, 1, 20, 1, 1, 1],
        [1, 20, 1, 1, 10, 1],
        [1, 1, 1, 12, 1, 1],
        [1, 1, 1, 1, 1, 1],
        [2, 1, 0.05, 24, 1, 20],
    ]
    # Both heads get the same values: is the word an animal, an action, a place?
    features = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0], [0, 0, 1]], dtype=float)
    return np.eye(6), {
        "w_q": np.sqrt(3) * np.array(queries),
        "w_k": np.log(odds),
        "w_v": np.hstack([features, features]),
        "w_o": np.diag([2.0, 1.0, 1.0, 1.0, 1.0, 2.0]),
    }


def split_heads(x: np.ndarray, n_heads: int) -> np.ndarray:
    """Cut the columns of x into n_heads runs of adjacent columns.

    Args:
        x: shape (n, d), one word in each row.
        n_heads: H, from 1 to d.

    Returns:
        Shape (H, n, d_h), where d_h is d / H. Head 0 has the first d_h columns, head 1 the next, and so on.

    Raises:
        ValueError: if d is not a multiple of H.
    """
    ### BEGIN SOLUTION
    # np.split raises the ValueError itself.
    return np.stack(np.split(x, n_heads, axis=1))
    ### END SOLUTION


def join_heads(heads: np.ndarray) -> np.ndarray:
    """Undo `split_heads`: put heads of shape (H, n, d_h) side by side, in the shape (n, H times d_h)."""
    ### BEGIN SOLUTION
    return np.hstack(list(heads))
    ### END SOLUTION


def head_weights(queries: np.ndarray, keys: np.ndarray, causal: bool = False) -> np.ndarray:
    """Return the attention weights of every head.

    The answer must be right for large scores (1000 and more), also if only some heads or rows have them.

    Args:
        queries: shape (H, n, d_h), already split.
        keys: shape (H, m, d_h).
        causal: if True, query i sees only keys 0 to i, with i included. It is True only where n equals m.

    Returns:
        Shape (H, n, m). Entry [h, i, j] is the weight that query i gives to key j in head h.
    """
    ### BEGIN SOLUTION
    _, n, head_size = queries.shape
    scores = queries @ keys.swapaxes(1, 2) / np.sqrt(head_size)
    if causal:
        scores = np.where(np.tri(n, dtype=bool), scores, -np.inf)
    exponentials = np.exp(scores - scores.max(axis=2, keepdims=True))
    return exponentials / exponentials.sum(axis=2, keepdims=True)
    ### END SOLUTION


def multi_head_attention(
    x: np.ndarray, params: dict[str, np.ndarray], n_heads: int, causal: bool = False
) -> np.ndarray:
    """Let the words of a sentence attend to each other with several heads.

    Args:
        x: shape (n, d), one word in each row.
        params: "w_q", "w_k", "w_v" and "w_o", each of shape (d, d) and applied as x @ w.
        n_heads: a divisor of d.
        causal: as in `head_weights`.

    Returns:
        Shape (n, d): the new vector of each word.
    """
    ### BEGIN SOLUTION
    return join_heads(_head_outputs(x, params, n_heads, causal)) @ params["w_o"]
    ### END SOLUTION


def head_contributions(x: np.ndarray, params: dict[str, np.ndarray], n_heads: int, causal: bool = False) -> np.ndarray:
    """Return each head's part of the result of `multi_head_attention`, which takes the same arguments.

    Returns:
        Shape (H, n, d). Entry h is what the result would be if the outputs of all other heads were 0
        before they were joined. The H entries add up to the whole result.
    """
    ### BEGIN SOLUTION
    return _head_outputs(x, params, n_heads, causal) @ np.stack(np.split(params["w_o"], n_heads))
    ### END SOLUTION


### BEGIN SOLUTION
def _head_outputs(x: np.ndarray, params: dict[str, np.ndarray], n_heads: int, causal: bool) -> np.ndarray:
    queries, keys, values = (split_heads(x @ params[name], n_heads) for name in ("w_q", "w_k", "w_v"))
    return head_weights(queries, keys, causal) @ values


### END SOLUTION


# Question 1. A model has d = 144 and 4 heads. By what number does each head divide its dot products?
# Answer with a whole number.
### BEGIN SOLUTION
question_1 = 6
### END SOLUTION

# Question 2. You go from 2 heads to 8, and keep d the same. What happens to the number of weights in w_q, w_k, w_v
# and w_o?
#   (a) It stays the same.
#   (b) It becomes four times as large.
#   (c) It becomes four times as small.
#   (d) It grows, but only in w_o.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "a"
### END SOLUTION
