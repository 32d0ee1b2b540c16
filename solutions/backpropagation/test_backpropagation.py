import copy

import numpy as np
import pytest
from backpropagation import backpropagate

from autograder import assert_close, read_choice, read_number, tenths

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


@pytest.mark.points(2)
def test_tiny_network(student, reference, rng):
    """The tiny network with other numbers."""
    for signs in ([1, 1, 1, 1, 1], [-1, 1, 1, -1, -1]):
        numbers = (rng.uniform(0.5, 3, size=5).round(2) * signs).tolist()
        assert_close(student.tiny_network(*numbers), reference.tiny_network(*numbers), **TOLERANCE)


@pytest.mark.points(2.25)
@pytest.mark.parametrize("sizes", [(2, 3, 4), (4, 4, 4), (1, 6, 2)], ids=["oblong", "square", "single"])
def test_linear_backward(student, reference, rng, sizes):
    """Backwards through random linear layers."""
    n, p, q = sizes
    arguments = tenths(rng, n, p), tenths(rng, p, q), tenths(rng, n, q)
    assert_close(student.linear_backward(*arguments), reference.linear_backward(*arguments), **TOLERANCE)


@pytest.mark.points(1.75)
def test_relu_backward(student, reference, rng):
    """Backwards through ReLU, on both sides of its bend and at it."""
    for z, d_h in (tenths(rng, 2, 2, 4), rng.normal(size=(2, 6, 9))):
        z[1, :3] = [0.0, 1e-4, -1e-4]
        assert_close(student.relu_backward(z, d_h), reference.relu_backward(z, d_h), **TOLERANCE)


@pytest.mark.points(2.5)
@pytest.mark.parametrize("shape", [(4, 3), (5, 5)], ids=["oblong", "square"])
def test_loss_backward(student, reference, rng, shape):
    """The loss and gradient of random logits."""
    logits, targets = 2 * tenths(rng, *shape), rng.integers(shape[1], size=shape[0])
    assert_close(student.loss_backward(logits, targets), reference.loss_backward(logits, targets), **TOLERANCE)


@pytest.mark.points(1)
def test_large_logits(student, reference, rng):
    """The loss and gradient stay right when logits are large."""
    logits, targets = rng.integers(-8, 9, size=(3, 5)) / 4 + [[1000], [0], [-1000]], np.array([4, 0, 2])
    logits[1, 3] = 1200
    assert_close(student.loss_backward(logits, targets), reference.loss_backward(logits, targets), **TOLERANCE)


def random_problem(rng, n, p, q, vocabulary_size):
    shapes = {"w1": (p, q), "b1": (q,), "w2": (q, vocabulary_size), "b2": (vocabulary_size,)}
    params = {name: tenths(rng, *shape) for name, shape in shapes.items()}
    params["b1"] += 0.005  # Keeps z off ReLU's bend, where rounding would decide the slope.
    return tenths(rng, n, p), rng.integers(vocabulary_size, size=n), params


@pytest.mark.points(2.5)
@pytest.mark.parametrize("sizes", [(9, 3, 6, 4), (5, 5, 5, 5)], ids=["oblong", "square"])
def test_backpropagate(student, reference, rng, sizes):
    """Gradients of random two-layer networks."""
    for problem in (random_problem(rng, 2, 1, 3, 2), random_problem(rng, *sizes)):
        assert_close(student.backpropagate(*problem), reference.backpropagate(*problem), **TOLERANCE)


@pytest.mark.points(1)
def test_params_are_kept(reference, rng):
    """Finding the gradients leaves the parameters as they were."""
    inputs, targets, params = random_problem(rng, 6, 2, 7, 3)
    expected, before = reference.backpropagate(inputs, targets, params), copy.deepcopy(params)
    # An imported function is the student's too, and its changes to an argument come back.
    assert_close(backpropagate(inputs, targets, params), expected, **TOLERANCE)
    assert_close(params, before, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(0.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(0.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2
