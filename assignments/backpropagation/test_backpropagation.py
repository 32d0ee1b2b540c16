"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}


@pytest.mark.public
@pytest.mark.points(1)
def test_the_lectures_network(student):
    """The lecture's network goes forwards through 5, 15 and 25, and backwards through -10 and -30."""
    expected = {"h": 5, "y_hat": 15, "loss": 25, "d_y_hat": -10, "d_h": -30, "d_w2": -50, "d_w1": -60, "d_b1": -30}
    assert_close(student.tiny_network(2.0, 20.0, 2.0, 1.0, 3.0), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_small_linear_layer(student):
    """Backwards through a layer with two examples, three inputs and one unit."""
    inputs, weights = np.array([[1.0, 2.0, 0.0], [3.0, 0.0, 1.0]]), np.array([[2.0], [-1.0], [4.0]])
    expected = [[2, -1, 4], [20, -10, 40]], [[31], [2], [10]], [11]
    assert_close(student.linear_backward(inputs, weights, np.array([[1.0], [10.0]])), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_relu_is_a_gate(student):
    """ReLU lets a gradient through only where its input was positive."""
    d_z = student.relu_backward(np.array([[2.0, -1.0, 0.0, 3.0]]), np.array([[5.0, 6.0, 7.0, -8.0]]))
    assert_close(d_z, [[5, 0, 0, -8]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_i_love_r(student):
    """Probabilities of 0.7, 0.2 and 0.1 with target 0 give a gradient of -0.3, 0.2 and 0.1."""
    answer = student.loss_backward(np.log([[0.7, 0.2, 0.1]]), np.array([0]))
    assert_close(answer, (0.356675, [[-0.3, 0.2, 0.1]]), **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_loss_of_two_rows(student):
    """Two rows have their own targets and share the gradient, also if a logit is large."""
    assert_close(
        student.loss_backward(np.log([[0.7, 0.2, 0.1], [0.3, 0.5, 0.2]]), np.array([0, 2])),
        (0.983056, [[-0.15, 0.1, 0.05], [0.15, 0.25, -0.4]]),
        **TOLERANCE,
    )
    assert_close(
        student.loss_backward(np.array([[1000.0, 0.0, 0.0], [0.0, 1.0, 2.0]]), np.array([1, 2])),
        (500.203803, [[0.5, -0.5, 0.0], [0.0450153, 0.1223642, -0.1673795]]),
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_handouts_two_layers(student):
    """The handout's two-layer network."""
    params = {
        "w1": np.array([[1.0, -1.0]]),
        "b1": np.array([1.0, 0.0]),
        "w2": np.array([[1.0, -1.0], [2.0, 0.0]]),
        "b2": np.array([-3.0, 3.0]),
    }
    gradients = {"w1": [[-2, 0]], "b1": [-1, 0], "w2": [[-1.5, 1.5], [0, 0]], "b2": [-0.5, 0.5]}
    assert_close(student.backpropagate(np.array([[2.0]]), np.array([0]), params), (0.693147, gradients), **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_two_examples_of_three_inputs(student):
    """Two examples with three inputs each go through two layers."""
    params = {
        "w1": np.array([[1.0, -1.0], [0.5, 2.0], [-1.0, 0.0]]),
        "b1": np.array([0.5, 0.0]),
        "w2": np.array([[1.0, -1.0], [0.5, 0.0]]),
        "b2": np.array([0.0, 1.0]),
    }
    assert_close(
        student.backpropagate(np.array([[1.0, 0.0, 0.5], [0.0, 1.0, 2.0]]), np.array([1, 0]), params),
        (
            1.003204,
            {
                "w1": [[0.731059, 0.0], [0.0, -0.125], [0.365529, -0.25]],
                "b1": [0.731059, -0.125],
                "w2": [[0.365529, -0.365529], [-0.5, 0.5]],
                "b2": [0.1155293, -0.1155293],
            },
        ),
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
