import numpy as np
import pytest
from gradient_descent import adam, descend, numerical_gradient

from autograder import assert_close, read_choice, read_number, tenths

TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}


def parabola(bottom):
    """Return the loss (w - bottom)² and its gradient. Feedback writes out a lambda that has a line to itself."""
    return (
        lambda w: np.sum((w - bottom) ** 2),
        lambda w: 2 * (w - bottom),
    )


LECTURE_LOSS, LECTURE_GRADIENT = parabola(3)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_slope_at_zero(student):
    """The measured slope of (w - 3)² at w = 0 is -6."""
    assert_close(student.numerical_gradient(LECTURE_LOSS, np.array([0.0])), [-6.0], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_slopes_of_two_weights(student):
    """Each weight is nudged by itself, from where it was."""

    def loss(w):
        return w[0] * w[1] ** 2

    assert_close(student.numerical_gradient(loss, np.array([2.0, 3.0]), 0.5), [9.0, 12.0], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_gradient_of_three_observations(student):
    """The gradient of the handout's regression on three observations."""
    x, y = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 3.0, 5.0])
    assert_close(student.regression_gradient(np.array([0.0, 1.0]), x, y), [-4.0, -5.333333], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_the_lectures_steps(student):
    """From 0 at rate 0.1, w goes to 0.6, 1.08 and 1.464, and is 2.965412 at step 20."""
    path = student.descend(LECTURE_GRADIENT, np.array([0.0]), 0.1, 3)
    assert_close(path, [[0.0], [0.6], [1.08], [1.464]], **TOLERANCE)
    assert_close(student.descend(LECTURE_GRADIENT, np.array([0.0]), 0.1, 20)[-1], [2.965412], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_neither_too_small_nor_too_large(student):
    """On the lecture's loss, 0.1 beats 0.01 and 1.1, but loses to 0.4."""
    assert_close(student.best_rate(LECTURE_LOSS, LECTURE_GRADIENT, np.array([0.0]), [0.01, 0.1, 1.1], 20), 0.1)
    assert_close(student.best_rate(LECTURE_LOSS, LECTURE_GRADIENT, np.array([0.0]), [0.1, 0.01, 0.4], 5), 0.4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_rate_that_blows_up(student):
    """A rate of 1e200 ends in nan, and does not win."""
    with np.errstate(all="ignore"):
        assert_close(student.best_rate(LECTURE_LOSS, LECTURE_GRADIENT, np.array([0.0]), [1e200, 0.1, 0.01], 4), 0.1)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_three_steps_of_adam(student):
    """Adam's first three steps on the lecture's loss, at rate 1."""
    path = student.adam(LECTURE_GRADIENT, np.array([0.0]), 1.0, 3)
    assert_close(path, [[0.0], [1.0], [1.970352], [2.867110]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_adam_with_two_weights(student):
    """Adam with two weights, other betas and a large eps."""
    assert_close(
        student.adam(LECTURE_GRADIENT, np.array([0.0, 4.0]), 1.0, 2, 0.5, 0.75, 0.1),
        [[0.0, 4.0], [0.983607, 3.047619], [1.907979, 2.530248]],
        **TOLERANCE,
    )


def random_bowl(rng, d):
    """Return (curvature, bottom). A bowl's loss is (w - bottom)' curvature (w - bottom)."""
    rotation, _ = np.linalg.qr(rng.normal(size=(d, d)))
    return rotation @ np.diag(np.linspace(0.5, 2, d)) @ rotation.T, rng.normal(size=d)


def loss_of(bowl):
    curvature, bottom = bowl
    return lambda w: (w - bottom) @ curvature @ (w - bottom)


def gradient_of(bowl):
    curvature, bottom = bowl
    return lambda w: 2 * curvature @ (w - bottom)


def small_problem(rng):
    """Return a loss, its gradient and a start in round numbers, so that a failing example can be read."""
    return *parabola(int(rng.integers(3, 10))), tenths(rng, 2)


def descent_path(bowl, start, rate, n_steps):
    curvature, bottom = bowl
    shrink = np.eye(len(start)) - 2 * rate * curvature
    return [bottom + np.linalg.matrix_power(shrink, t) @ (start - bottom) for t in range(n_steps + 1)]


def adam_path(bowl, start, rate, n_steps, beta1=0.9, beta2=0.999, eps=1e-8):
    """Adam's corrected running means are weighted averages of all gradients so far."""
    path, slopes = [start], []
    for t in range(n_steps):
        slopes.append(gradient_of(bowl)(path[-1]))
        ages = np.arange(t, -1, -1)
        mean = np.average(slopes, axis=0, weights=beta1**ages)
        mean_square = np.average(np.square(slopes), axis=0, weights=beta2**ages)
        path.append(path[-1] - rate * mean / (np.sqrt(mean_square) + eps))
    return path


@pytest.mark.points(1)
def test_numerical_gradient(student, rng):
    """Measured slopes of a loss with several weights."""
    loss, gradient, w = small_problem(rng)
    assert_close(student.numerical_gradient(loss, w), gradient(w), **TOLERANCE)
    bowl, w = random_bowl(rng, 5), rng.normal(size=5)
    assert_close(student.numerical_gradient(loss_of(bowl), w), gradient_of(bowl)(w), **TOLERANCE)


@pytest.mark.points(1.5)
def test_large_nudges(rng):
    """Nudges go h up and h down, and leave the caller's weights as they were."""
    frequencies, w, h = rng.uniform(1, 2, size=4).round(2), rng.uniform(-0.1, 0.1, size=4).round(3), 0.4
    expected, before = np.cos(frequencies @ w) * np.sin(frequencies * h) / h, w.copy()
    # An imported function is the student's too, and its changes to an argument come back.
    slopes = numerical_gradient(lambda point: np.sin(frequencies @ point), w, h)
    assert_close(slopes, expected, **TOLERANCE)
    assert np.allclose(w, before, **TOLERANCE), "The caller's weights have changed."


@pytest.mark.points(1.5)
@pytest.mark.parametrize("shape", [(4, 3), (5, 5)], ids=["tall", "square"])
def test_regression_gradient(student, reference, rng, shape):
    """Gradients of random regressions."""
    w, x, y = (rng.normal(size=size).round(1) for size in (shape[1], shape, shape[0]))
    assert_close(student.regression_gradient(w, x, y), reference.regression_gradient(w, x, y), **TOLERANCE)


@pytest.mark.points(2)
@pytest.mark.parametrize("rate", [0.07, 0.6], ids=["calm", "wild"])
def test_descent(student, reference, rng, rate):
    """Paths down random bowls."""
    _, gradient, start = small_problem(rng)
    assert_close(student.descend(gradient, start, rate, 2), reference.descend(gradient, start, rate, 2), **TOLERANCE)
    bowl, arguments = random_bowl(rng, 3), (rng.normal(size=3), rate, 11)
    assert_close(student.descend(gradient_of(bowl), *arguments), descent_path(bowl, *arguments), **TOLERANCE)


@pytest.mark.points(1)
def test_descent_keeps_its_start(rng):
    """Descent takes the steps asked for, even none, and leaves the caller's start as it was."""
    bowl, start = random_bowl(rng, 4), rng.normal(size=4)
    for n_steps in (0, 2):
        expected, before = descent_path(bowl, start, 0.2, n_steps), start.copy()
        assert_close(descend(gradient_of(bowl), start, 0.2, n_steps), expected, **TOLERANCE)
        assert np.allclose(start, before, **TOLERANCE), "The caller's start has changed."


@pytest.mark.points(1.5)
def test_best_rate(student, rng):
    """The best rate is judged by the last loss, and the earliest wins a tie."""
    # The steep direction favours the small rate at first, and the flat one favours the large rate in the end.
    bottom = tenths(rng, 2)
    bowl, start = (np.diag([1.0, 0.05]), bottom), bottom + 1
    rates = rng.permutation([0.01, 0.5, 0.8, 1.2]).tolist()
    for n_steps, best in [(1, 0.5), (4, 0.5), (5, 0.8), (15, 0.8)]:
        assert_close(student.best_rate(loss_of(bowl), gradient_of(bowl), start, rates, n_steps), best)
    assert_close(student.best_rate(LECTURE_LOSS, LECTURE_GRADIENT, np.array([1.0]), [0.125, 0.75, 0.25], 2), 0.75)


@pytest.mark.points(1)
def test_runs_that_blow_up(student, rng):
    """A run that blows up never wins."""
    bowl, rates = random_bowl(rng, 3), [1e30, 0.001, 0.3, 1e20, 1e40]
    with np.errstate(all="ignore"):
        assert_close(student.best_rate(*small_problem(rng), [1e200, 0.001, 0.3], 3), 0.3)
        assert_close(student.best_rate(loss_of(bowl), gradient_of(bowl), rng.normal(size=3), rates, 13), 0.3)


@pytest.mark.points(1.5)
def test_adam(student, reference, rng):
    """Adam's path down a random bowl."""
    _, gradient, start = small_problem(rng)
    assert_close(student.adam(gradient, start, 0.5, 2), reference.adam(gradient, start, 0.5, 2), **TOLERANCE)
    bowl, arguments = random_bowl(rng, 4), (rng.normal(size=4), 0.2, 25)
    assert_close(student.adam(gradient_of(bowl), *arguments), adam_path(bowl, *arguments), **TOLERANCE)


@pytest.mark.points(1)
def test_adam_with_other_settings(rng):
    """Adam uses the settings that it is given, and leaves the caller's start as it was."""
    bowl, start = random_bowl(rng, 3), rng.normal(size=3)
    for n_steps in (0, 8):
        arguments = start, 0.3, n_steps, 0.6, 0.8, 0.05
        expected, before = np.array(adam_path(bowl, *arguments)), start.copy()
        assert_close(adam(gradient_of(bowl), *arguments), expected, **TOLERANCE)
        assert np.allclose(start, before, **TOLERANCE), "The caller's start has changed."


@pytest.mark.points(1)
def test_adam_on_flat_ground(student, rng):
    """Adam stays right when a gradient is tiny or zero."""
    bowl, arguments = (np.diag([1.0, 1e-8, 0.0]), np.zeros(3)), (rng.uniform(1, 2, size=3).round(2), 0.1, 6)
    assert_close(student.adam(gradient_of(bowl), *arguments), adam_path(bowl, *arguments), **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(0.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1, abs=0.005)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(0.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2
