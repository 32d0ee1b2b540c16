"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

TOLERANCE = {"rtol": 1e-4, "atol": 1e-4}
HEADLINES = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
HIDDEN = {"weights": np.array([[1.0, 1.0], [1.0, 1.0]]), "bias": np.array([0.0, -1.0]), "activation": "relu"}
OUTPUT = {
    "weights": np.array([[0.0, 0.0, 0.0, 0.0, -2.0, 2.0], [0.0, 0.0, 0.0, 0.0, 5.0, -5.0]]),
    "bias": np.array([0.0, 0.0, 0.0, 0.0, 2.0, 0.0]),
    "activation": "identity",
}


@pytest.mark.public
@pytest.mark.points(0.5)
def test_economy_is_word_457(student):
    """Word 457 of 10,000 has id 456, and a single 1 in that column."""
    assert_close(student.one_hot(np.array([456]), 10_000), [[0] * 456 + [1] + [0] * 9543])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_several_ids(student):
    """Each id gets its own row, and an id outside the vocabulary raises a ValueError."""
    assert_close(
        student.one_hot(np.array([2, 0, 2]), 4),
        [[0.0, 0.0, 1.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]],
        **TOLERANCE,
    )
    with pytest.raises(ValueError):
        student.one_hot(np.array([1, -1]), 4)
    with pytest.raises(ValueError):
        student.one_hot(np.array([1, 4]), 4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_three_activations(student):
    """The three activations of -2, 0 and 3."""
    z = np.array([-2.0, 0.0, 3.0])
    assert_close(student.activate(z, "relu"), [0.0, 0.0, 3.0], **TOLERANCE)
    assert_close(student.activate(z, "sigmoid"), [0.119203, 0.5, 0.952574], **TOLERANCE)
    assert_close(student.activate(z, "identity"), [-2.0, 0.0, 3.0], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_activation_of_a_matrix(student):
    """A matrix keeps its shape, and an unknown name raises a ValueError."""
    assert_close(
        student.activate(np.array([[1.0, -2.0, 3.0], [-4.0, 5.0, 0.0]]), "relu"),
        [[1.0, 0.0, 3.0], [0.0, 5.0, 0.0]],
        **TOLERANCE,
    )
    with pytest.raises(ValueError):
        student.activate(np.array([1.0]), "tanh")


@pytest.mark.public
@pytest.mark.points(1)
def test_hidden_layer_of_the_headlines(student):
    """The hidden layer of the four headlines."""
    assert_close(student.apply_layer(HEADLINES, HIDDEN), [[0, 0], [1, 0], [1, 0], [2, 1]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_scores_of_the_headlines(student):
    """Two layers give the scores of the four headlines."""
    expected = [[0, 0, 0, 0, 2, 0], [0, 0, 0, 0, 0, 2], [0, 0, 0, 0, 0, 2], [0, 0, 0, 0, 3, -1]]
    assert_close(student.forward(HEADLINES, [HIDDEN, OUTPUT]), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_the_example_collapses(student):
    """Without its ReLU, the example is a single layer."""
    expected = {"weights": [[0, 0, 0, 0, 3, -3]] * 2, "bias": [0, 0, 0, 0, -3, 5], "activation": "identity"}
    assert_close(student.collapse([HIDDEN, OUTPUT]), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_workers_verdict(student):
    """The worker cheers when prices fall or wages rise."""
    embedding = np.array([[0.0], [1.0], [0.0], [1.0], [0.0], [0.0]])
    contexts = np.array([[0, 2], [0, 3], [1, 2], [1, 3]])
    assert_close(student.predict_next(contexts, embedding, [HIDDEN, OUTPUT]), [4, 5, 5, 4])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_vectors_end_to_end(student):
    """The vectors of a context are laid end to end, one whole word after the other."""
    embedding = np.array([[1.0, 2.0], [4.0, 3.0], [0.0, 5.0]])
    layer = {"weights": np.eye(4, 3), "bias": np.zeros(3), "activation": "identity"}
    assert_close(student.predict_next(np.array([[0, 1], [1, 2]]), embedding, [layer]), [2, 0])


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
