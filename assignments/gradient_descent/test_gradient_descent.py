"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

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


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)
