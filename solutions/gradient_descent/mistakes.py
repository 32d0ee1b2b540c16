import numpy as np
from gradient_descent import adam, best_rate, descend, numerical_gradient, regression_gradient

from autograder import mistake


def _adam(gradient, start, rate, n_steps, beta1, beta2, eps, corrected=True, inside_root=False):
    path, mean, square = [start], 0.0, 0.0
    for t in range(1, n_steps + 1):
        slope = gradient(path[-1])
        mean, square = beta1 * mean + (1 - beta1) * slope, beta2 * square + (1 - beta2) * slope**2
        m, v = (mean / (1 - beta1**t), square / (1 - beta2**t)) if corrected else (mean, square)
        path.append(path[-1] - rate * m / (np.sqrt(v + eps) if inside_root else np.sqrt(v) + eps))
    return np.array(path)


@mistake("numerical_gradient", hint="Your slopes are twice too large. How far apart are the two nudged points?")
def divided_by_h(loss, w, h=1e-5):
    return 2 * numerical_gradient(loss, w, h)


@mistake("numerical_gradient", hint="You nudge all weights at once. Move one and hold the others fixed.")
def nudges_all_weights(loss, w, h=1e-5):
    return np.full(len(w), (loss(w + h) - loss(w - h)) / (2 * h))


@mistake(
    "numerical_gradient", hint="You divide by 2 and then multiply by h. Put brackets around the whole denominator."
)
def step_not_bracketed(loss, w, h=1e-05):
    return numerical_gradient(loss, w, h) * h**2


@mistake("regression_gradient", hint="This is the gradient of the sum of squared errors. The loss is their mean.")
def sum_for_mean(w, x, y):
    return regression_gradient(w, x, y) * len(y)


@mistake("regression_gradient", hint="Your sign is flipped. The error here is the prediction minus the outcome.")
def residual_for_error(w, x, y):
    return -regression_gradient(w, x, y)


@mistake("descend", hint="You walk uphill. The gradient points to where the loss rises, so step against it.")
def ascends(gradient, start, rate, n_steps):
    return descend(gradient, start, -rate, n_steps)


@mistake(
    "descend",
    hint={
        "python": "You take one step too few. Unlike R's 1:n, Python's range(1, n) stops before n.",
        "r": "You take one step too few. The start has a row of its own, so the path has n_steps + 1 rows.",
    },
)
def one_step_short(gradient, start, rate, n_steps):
    return descend(gradient, start, rate, n_steps - 1)


@mistake("descend", hint="Your path lacks its first row, which is the start itself.")
def start_left_out(gradient, start, rate, n_steps):
    return descend(gradient, start, rate, n_steps)[1:]


@mistake(
    "descend",
    hint="All your rows are one array, since -= changes it in place. Make a new array at each step.",
    only="python",
)
def updates_in_place(gradient, start, rate, n_steps):
    w = start.copy()
    path = [w]
    for _ in range(n_steps):
        w -= rate * gradient(w)
        path.append(w)
    return np.array(path)


@mistake(
    "best_rate",
    hint={
        "python": "A run that ends in nan wins. Unlike R's which.min, np.argmin does not skip nan.",
        "r": "A run that ends in NaN wins. which.min() skips such runs.",
    },
)
def nan_wins(loss, gradient, start, rates, n_steps):
    return rates[np.argmin([loss(descend(gradient, start, rate, n_steps)[-1]) for rate in rates])]


@mistake("best_rate", hint="You return the place of the best rate in the list. Return the rate itself.", only="python")
def place_for_rate(loss, gradient, start, rates, n_steps):
    return rates.index(best_rate(loss, gradient, start, rates, n_steps))


@mistake("adam", hint="Your running means are not corrected for starting at zero, so the steps have the wrong size.")
def uncorrected(gradient, start, rate, n_steps, beta1=0.9, beta2=0.999, eps=1e-8):
    return _adam(gradient, start, rate, n_steps, beta1, beta2, eps, corrected=False)


@mistake("adam", hint="You add eps under the square root. It goes outside, which matters for tiny gradients.")
def eps_under_the_root(gradient, start, rate, n_steps, beta1=0.9, beta2=0.999, eps=1e-8):
    return _adam(gradient, start, rate, n_steps, beta1, beta2, eps, inside_root=True)


@mistake(
    "adam", hint="In Python ^ is not a power, as it is in R, and it fails on decimals. Write two stars.", only="python"
)
def caret_for_power(gradient, start, rate, n_steps, beta1=0.9, beta2=0.999, eps=1e-8):
    return np.array([start, *(gradient(start) ^ 2 for _ in range(n_steps))])


@mistake(
    "adam",
    hint={
        "python": "Your path is all nan. At t = 0 the correction divides by zero, so count the steps of Adam from 1.",
        "r": "Your path is all NaN. At t = 0 the correction divides by zero, so count the steps of Adam from 1.",
    },
)
def steps_from_zero(gradient, start, rate, n_steps, beta1=0.9, beta2=0.999, eps=1e-08):
    path = adam(gradient, start, rate, n_steps, beta1, beta2, eps)
    path[1:] = np.nan
    return path


@mistake("question_1", hint="That is w after the first step. Take one more.")
def one_step():
    return 5.4


@mistake("question_1", hint="You used the first slope twice. Work out the slope again at the new w.")
def old_slope():
    return 3.8


@mistake("question_1", hint="The slope of the square of w - 3 is twice w - 3. You left out the 2.")
def slope_halved():
    return 5.56


@mistake("question_1", hint="The slope points uphill, so subtract the step from w.")
def added_slope():
    return 10.84


@mistake("question_2", hint="The slope at 7 is 8, but the bottom is only 4 away. Work out the first step.")
def question_2_a():
    return "a"


@mistake(
    "question_2", hint="That happens at rates between 0.5 and 1. Work out two steps, and compare the distances to 3."
)
def question_2_b():
    return "b"


@mistake("question_2", hint="That happens at rates above 1. Work out two steps, and compare the distances to 3.")
def question_2_d():
    return "d"
