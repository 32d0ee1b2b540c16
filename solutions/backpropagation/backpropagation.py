"""Backpropagation: the chain rule, run backwards through a network.

A name such as d_h means the derivative of the loss with respect to h. It always has the shape of h.
"""

from __future__ import annotations

import numpy as np


def tiny_network(x: float, y: float, w1: float, b1: float, w2: float) -> dict[str, float]:
    """Go forwards and backwards through the lecture's network.

    The hidden value h is w1 times x plus b1, the prediction y_hat is w2 times h, and the loss is the
    square of y_hat minus y. There is no activation.

    Returns:
        A dict with exactly these keys: "h", "y_hat", "loss", "d_y_hat", "d_h", "d_w2", "d_w1" and "d_b1".
    """
    ### BEGIN SOLUTION
    h = w1 * x + b1
    y_hat = w2 * h
    d_y_hat = 2 * (y_hat - y)
    d_h = d_y_hat * w2
    forwards = {"h": h, "y_hat": y_hat, "loss": (y_hat - y) ** 2}
    return {**forwards, "d_y_hat": d_y_hat, "d_h": d_h, "d_w2": d_y_hat * h, "d_w1": d_h * x, "d_b1": d_h}
    ### END SOLUTION


def linear_backward(
    inputs: np.ndarray, weights: np.ndarray, d_outputs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Go backwards through outputs = inputs @ weights + bias.

    Args:
        inputs: shape (n, p), one example in each row. n may be 1.
        weights: shape (p, q).
        d_outputs: shape (n, q). Any division by n has been done already.

    Returns:
        (d_inputs, d_weights, d_bias), of shapes (n, p), (p, q) and (q,).
    """
    ### BEGIN SOLUTION
    return d_outputs @ weights.T, inputs.T @ d_outputs, d_outputs.sum(axis=0)
    ### END SOLUTION


def relu_backward(z: np.ndarray, d_h: np.ndarray) -> np.ndarray:
    """Go backwards through h = ReLU(z).

    Args:
        z: what went into the ReLU, of shape (n, q). Where it is exactly 0, take the slope to be 0.
        d_h: shape (n, q).

    Returns:
        d_z, of shape (n, q).
    """
    ### BEGIN SOLUTION
    return np.where(z > 0, d_h, 0.0)
    ### END SOLUTION


def loss_backward(logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean cross-entropy loss of the softmax of each row, and its gradient.

    Both must be right for large logits (1000 and more), also if a target's probability rounds to 0.

    Args:
        logits: shape (n, V).
        targets: n ids, counted from 0. They may repeat.

    Returns:
        (loss, d_logits): a number, in natural logs, and an array of shape (n, V).
    """
    ### BEGIN SOLUTION
    log_probs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    rows = np.arange(len(targets))
    errors = np.exp(log_probs)
    errors[rows, targets] -= 1
    return float(-log_probs[rows, targets].mean()), errors / len(targets)
    ### END SOLUTION


def backpropagate(
    inputs: np.ndarray, targets: np.ndarray, params: dict[str, np.ndarray]
) -> tuple[float, dict[str, np.ndarray]]:
    """Return the loss of a two-layer network, and its gradient for every parameter.

    The network is linear (w1, b1), then ReLU, then linear (w2, b2), which gives the logits.
    The loss is that of `loss_backward`.

    Args:
        inputs: shape (n, p).
        targets: n ids, counted from 0.
        params: "w1" of shape (p, q), "b1" (q,), "w2" (q, V) and "b2" (V,). They must keep their values.

    Returns:
        (loss, gradients), where gradients has the same keys and shapes as params.
    """
    ### BEGIN SOLUTION
    z = inputs @ params["w1"] + params["b1"]
    h = np.maximum(z, 0)
    loss, d_logits = loss_backward(h @ params["w2"] + params["b2"], targets)
    d_h, d_w2, d_b2 = linear_backward(h, params["w2"], d_logits)
    _, d_w1, d_b1 = linear_backward(inputs, params["w1"], relu_backward(z, d_h))
    return loss, {"w1": d_w1, "b1": d_b1, "w2": d_w2, "b2": d_b2}
    ### END SOLUTION


# Question 1. In the network of `tiny_network`, let x = 3, y = 10, w1 = 1, b1 = 1 and w2 = 2. What is d_w1?
# Answer with a whole number.
### BEGIN SOLUTION
question_1 = -24
### END SOLUTION

# Question 2. For one example, a hidden unit gets a sum of -2 before its ReLU. What gradient does that example give
# the weights into this unit?
#   (a) Zero.
#   (b) The same as without the ReLU.
#   (c) The same as without the ReLU, but with the other sign.
#   (d) The same as without the ReLU, but times -2.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "a"
### END SOLUTION
