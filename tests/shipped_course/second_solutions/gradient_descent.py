import math

import numpy as np


def numerical_gradient(loss, w, h=1e-5):
    return [(loss(w + nudge) - loss(w - nudge)) / (2 * h) for nudge in h * np.eye(len(w))]


def regression_gradient(w, x, y):
    return 2 * np.mean([(row.dot(w) - outcome) * row for row, outcome in zip(x, y)], axis=0)


def descend(gradient, start, rate, n_steps):
    path = np.tile(start, (n_steps + 1, 1))
    for t in range(n_steps):
        path[t + 1] = path[t] - rate * gradient(path[t].copy())
    return path


def best_rate(loss, gradient, start, rates, n_steps):
    ends = {rate: loss(descend(gradient, start, rate, n_steps)[-1]) for rate in rates}
    return min((rate for rate in rates if math.isfinite(ends[rate])), key=ends.get)


def adam(gradient, start, rate, n_steps, beta1=0.9, beta2=0.999, eps=1e-8):
    """The corrected running means are weighted averages of all gradients so far."""
    path, seen = [start], []
    for t in range(n_steps):
        seen.insert(0, gradient(path[-1]))
        mean = np.average(seen, 0, [beta1**age for age in range(t + 1)])
        square = np.average(np.square(seen), 0, [beta2**age for age in range(t + 1)])
        path.append(path[-1] - rate * mean / (square**0.5 + eps))
    return path


question_1 = 4.44
question_2 = " c "
