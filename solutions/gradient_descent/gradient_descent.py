"""Gradient descent: how a model finds good weights by walking downhill."""

from __future__ import annotations

from typing import Callable

import numpy as np

# Both take a vector of d weights. A loss gives one number, and a gradient gives d slopes.
Loss = Callable[[np.ndarray], float]
Gradient = Callable[[np.ndarray], np.ndarray]


def lecture_loss(w: np.ndarray) -> float:
    """Return the lecture's loss, which is lowest at w = 3. This function is given."""
    return float(np.sum((w - 3) ** 2))


def lecture_gradient(w: np.ndarray) -> np.ndarray:
    """Return the slope of `lecture_loss`. This function is given."""
    return 2 * (w - 3)


def numerical_gradient(loss: Loss, w: np.ndarray, h: float = 1e-5) -> np.ndarray:
    """Measure the slope of a loss by nudging one weight at a time, by h up and by h down.

    Args:
        loss: a function. Call it as loss(weights), with an array of shape (d,).
        w: floats of shape (d,). The caller's array must keep its values.
        h: the size of the nudge. It may be large.

    Returns:
        Shape (d,): the central difference for each weight.
    """
    ### BEGIN SOLUTION
    return np.array([(loss(w + nudge) - loss(w - nudge)) / (2 * h) for nudge in h * np.eye(len(w))])
    ### END SOLUTION


def regression_gradient(w: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the exact gradient of the mean squared error of a linear regression.

    Args:
        w: coefficients of shape (d,).
        x: regressors of shape (n, d). Add no intercept: if there is one, it is a column of x.
        y: outcomes of shape (n,).

    Returns:
        Shape (d,).
    """
    ### BEGIN SOLUTION
    return 2 * x.T @ (x @ w - y) / len(y)
    ### END SOLUTION


def descend(gradient: Gradient, start: np.ndarray, rate: float, n_steps: int) -> np.ndarray:
    """Run gradient descent, and return every point that it visits.

    Args:
        gradient: a function. Call it as gradient(weights), with an array of shape (d,).
        start: floats of shape (d,). The caller's array must keep its values.
        rate: the learning rate.
        n_steps: 0 or more.

    Returns:
        Shape (n_steps + 1, d). Row 0 is the start, and row t holds the weights after t steps.
    """
    ### BEGIN SOLUTION
    w = start
    path = [w]
    for _ in range(n_steps):
        w = w - rate * gradient(w)
        path.append(w)
    return np.array(path)
    ### END SOLUTION


def best_rate(loss: Loss, gradient: Gradient, start: np.ndarray, rates: list[float], n_steps: int) -> float:
    """Run `descend` from the same start with each rate, and return the rate whose last loss is lowest.

    A run that blows up ends with a loss of inf or nan, and never wins. At least one run does not blow up.
    Of rates with equal losses, the earliest in the list wins.
    """
    ### BEGIN SOLUTION
    with np.errstate(all="ignore"):
        losses = [loss(descend(gradient, start, rate, n_steps)[-1]) for rate in rates]
    return rates[np.nanargmin(losses)]
    ### END SOLUTION


def adam(
    gradient: Gradient,
    start: np.ndarray,
    rate: float,
    n_steps: int,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
) -> np.ndarray:
    """Run Adam as the handout defines it, and return every point that it visits.

    The first four arguments and the result are as in `descend`. Gradients may be zero, or as small as eps.

    Args:
        beta1: how much of the running mean of the gradient is kept at each step.
        beta2: the same for the running mean of its square.
        eps: added to the denominator, outside the square root.
    """
    ### BEGIN SOLUTION
    w = start
    path = [w]
    mean = mean_square = np.zeros_like(w)
    for t in range(1, n_steps + 1):
        slope = gradient(w)
        mean = beta1 * mean + (1 - beta1) * slope
        mean_square = beta2 * mean_square + (1 - beta2) * slope**2
        w = w - rate * (mean / (1 - beta1**t)) / (np.sqrt(mean_square / (1 - beta2**t)) + eps)
        path.append(w)
    return np.array(path)
    ### END SOLUTION


# Question 1. The loss is the square of w - 3. You start at w = 7, with a rate of 0.2. What is w after two steps?
# Answer with a number, rounded to two decimals.
### BEGIN SOLUTION
question_1 = 4.44
### END SOLUTION

# Question 2. With the same loss and start, you set the rate to 1. What does w do?
#   (a) It lands on 3 in one step, and stays there.
#   (b) It jumps from side to side, and gets closer to 3.
#   (c) It jumps between the same two values for ever.
#   (d) It jumps from side to side, and gets farther from 3.
# Answer with one letter, in quotes.
### BEGIN SOLUTION
question_2 = "c"
### END SOLUTION
