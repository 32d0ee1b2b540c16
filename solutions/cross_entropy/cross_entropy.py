"""Softmax, cross-entropy and perplexity: how a language model's predictions are scored."""

from __future__ import annotations

import numpy as np


def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn logits into probabilities, over the last axis.

    The answer must be right for logits near 1000, where np.exp overflows. That holds too if only
    some logits are that large, or only some rows.

    Args:
        logits: floats with one or more axes, such as (V,), (n, V) or (batch, n, V), for V words.

    Returns:
        Probabilities in the same shape, which sum to 1 along the last axis.
    """
    ### BEGIN SOLUTION
    return np.exp(_log_softmax(logits))
    ### END SOLUTION


def cross_entropy(y_true: np.ndarray, y_pred: np.ndarray) -> float:
    """Return the loss of one prediction, with the natural logarithm.

    Args:
        y_true: the true distribution, floats of shape (V,). It may be soft, such as [0.5, 0.5, 0].
        y_pred: the predicted distribution, floats of shape (V,). These are probabilities, not logits.
            It may be 0 where y_true is 0: count 0 * log(0) as 0.

    Returns:
        One number.
    """
    ### BEGIN SOLUTION
    possible = y_true > 0
    return float(-np.sum(y_true[possible] * np.log(y_pred[possible])))
    ### END SOLUTION


def mean_loss(logits: np.ndarray, targets: np.ndarray) -> float:
    """Return the average cross-entropy of n predictions.

    The answer must be right for large logits (near 1000), even where the target's logit is so far
    below another that its probability rounds to 0.

    Args:
        logits: floats of shape (n, V), one prediction in each row.
        targets: integers of shape (n,), the id of the right word for each row, from 0 to V - 1.

    Returns:
        One number.
    """
    ### BEGIN SOLUTION
    rows = np.arange(len(targets))
    return float(-np.mean(_log_softmax(logits)[rows, targets]))
    ### END SOLUTION


def perplexity(logits: np.ndarray, targets: np.ndarray) -> float:
    """Return e to the power of the mean loss.

    Args:
        logits: floats of shape (n, V), one prediction in each row.
        targets: integers of shape (n,), the id of the right word for each row, from 0 to V - 1.

    Returns:
        One number.
    """
    ### BEGIN SOLUTION
    return float(np.exp(mean_loss(logits, targets)))
    ### END SOLUTION


### BEGIN SOLUTION
def _log_softmax(logits: np.ndarray) -> np.ndarray:
    # After the shift the largest exponential is 1, so the sum neither overflows nor rounds to 0.
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


### END SOLUTION


# Question 1. A model gives "R" 0.25, "Python" 0.6 and "Stata" 0.15. The true word is "R". What is the loss?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 1.39
### END SOLUTION

# Question 2. You add 5 to every logit. What happens to the probabilities that softmax gives?
#   (a) The largest grows, and the others shrink.
#   (b) They move closer to each other.
#   (c) They stay as they were.
#   (d) They all grow by the same factor.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "c"
### END SOLUTION

# Question 3. One model has a perplexity of 20, and another of 40, on the same text. How do their mean losses
# compare?
#   (a) The second is about 0.69 higher.
#   (b) The second is twice as high.
#   (c) The second is 20 higher.
#   (d) The second is about 0.69 lower.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_3 = "a"
### END SOLUTION
