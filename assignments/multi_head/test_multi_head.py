"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}
TWO_WORDS = np.array([[2.0, 4.0], [6.0, 0.0]])
EVEN_PARAMS = {"w_q": np.zeros((2, 2)), "w_k": np.eye(2), "w_v": np.eye(2), "w_o": np.array([[1.0, 2.0], [0.0, 10.0]])}


@pytest.mark.public
@pytest.mark.points(1)
def test_split_in_two(student):
    """Four columns split into two heads of two adjacent columns."""
    x = np.array([[1.0, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]])
    assert_close(student.split_heads(x, 2), [[[1, 2], [5, 6], [9, 10]], [[3, 4], [7, 8], [11, 12]]])


@pytest.mark.public
@pytest.mark.points(1)
def test_join_two(student):
    """Two heads are joined side by side."""
    heads = np.array([[[1.0, 2], [5, 6], [9, 10]], [[3, 4], [7, 8], [11, 12]]])
    assert_close(student.join_heads(heads), [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_sat_looks_two_ways(student):
    """The word "sat" gives 0.7 to "cat" in one head, and 0.6 to "mat" in the other."""
    queries, keys = np.zeros((2, 1, 3)), np.zeros((2, 6, 3))
    queries[:, 0, 0] = 1.7320508
    keys[:, :, 0] = np.log([[1, 14, 1, 1, 1, 2], [1, 1, 1, 12, 1, 24]])
    expected = [[[0.05, 0.7, 0.05, 0.05, 0.05, 0.1]], [[0.025, 0.025, 0.025, 0.3, 0.025, 0.6]]]
    assert_close(student.head_weights(queries, keys), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_one_large_head(student):
    """Causal weights of two heads, of which one has large scores."""
    assert_close(
        student.head_weights(
            np.array([[[1.0], [2.0]], [[1000.0], [1000.0]]]), np.array([[[1.0], [0.0]], [[1.0], [2.0]]]), True
        ),
        [[[1.0, 0.0], [0.880797, 0.1192029]], [[1.0, 0.0], [0.0, 1.0]]],
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_even_attention(student):
    """Two heads that attend evenly, without and with the causal mask."""
    assert_close(student.multi_head_attention(TWO_WORDS, EVEN_PARAMS, 2), [[4, 28], [4, 28]], **TOLERANCE)
    assert_close(student.multi_head_attention(TWO_WORDS, EVEN_PARAMS, 2, True), [[2, 44], [4, 28]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_uneven_attention(student):
    """Two heads that attend differently, over three words."""
    x, params = (
        np.array([[1.0, 0.0], [0.5, 2.0], [-1.0, 1.0]]),
        {**EVEN_PARAMS, "w_q": np.array([[1.0, 0.5], [0.0, -1.0]])},
    )
    assert_close(
        student.multi_head_attention(x, params, 2),
        [[0.670505, 14.542577], [0.475861, 2.896691], [-0.554375, 1.426405]],
        **TOLERANCE,
    )


@pytest.mark.public
@pytest.mark.points(0.5)
def test_parts_of_even_attention(student):
    """The result [4, 28] is [4, 8] from one head plus [0, 20] from the other."""
    expected = [[[4, 8], [4, 8]], [[0, 20], [0, 20]]]
    assert_close(student.head_contributions(TWO_WORDS, EVEN_PARAMS, 2), expected, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_parts_of_wider_heads(student):
    """The parts of two heads that are two columns wide."""
    x = np.array([[1.0, 2.0, 3.0, 4.0]])
    params = {"w_q": np.eye(4), "w_k": np.eye(4), "w_v": np.eye(4), "w_o": np.arange(16.0).reshape(4, 4)}
    assert_close(
        student.head_contributions(x, params, 2), [[[8.0, 11.0, 14.0, 17.0]], [[72.0, 79.0, 86.0, 93.0]]], **TOLERANCE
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
