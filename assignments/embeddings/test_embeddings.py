"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

TOLERANCE = {"rtol": 1e-4, "atol": 1e-5}
WORDS = ["king", "bread", "queen"]
TABLE = np.array([[0.8, 0.3, 0.1, 0.5], [0.1, 0.0, 0.9, 0.1], [0.7, 0.4, 0.1, 0.6]])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_looking_up_queen_and_king(student):
    """The ids 2 and 0 give the vectors of "queen" and "king"."""
    assert_close(student.look_up(TABLE, [2, 0]), [[0.7, 0.4, 0.1, 0.6], [0.8, 0.3, 0.1, 0.5]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_ids_just_outside(student):
    """A table of three rows has the ids 0, 1 and 2, and others raise a ValueError."""
    assert_close(student.look_up(TABLE, [1]), [[0.1, 0.0, 0.9, 0.1]], **TOLERANCE)
    with pytest.raises(ValueError):
        student.look_up(TABLE, [0, 3])
    with pytest.raises(ValueError):
        student.look_up(TABLE, [-1, 2])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_king_and_queen(student):
    """The cosine of "king" and "queen" is 0.985."""
    assert_close(student.cosine_similarity(TABLE[0], TABLE[2]), 0.985185, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_cosine_with_zeros(student):
    """The cosine with a vector of zeros is 0."""
    assert_close(student.cosine_similarity(TABLE[0], np.zeros(4)), 0.0, **TOLERANCE)
    assert_close(student.cosine_similarity(np.zeros(4), TABLE[0]), 0.0, **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_king_against_all(student):
    """The cosines of "king" with all three words are 1, 0.243 and 0.985."""
    assert_close(student.similarity_matrix(TABLE[:1], TABLE), [[1.0, 0.242698, 0.985185]], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_neighbours_of_king(student):
    """The neighbours of "king" are "queen", then "bread"."""
    assert_close(student.nearest_neighbours(TABLE, WORDS, "king", 2), ["queen", "bread"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_twins(student):
    """Two words with the same vector are each other's neighbours."""
    table, words = np.array([[1.0, 2.0], [2.0, -1.0], [1.0, 2.0]]), ["wage", "oil", "pay"]
    assert_close(student.nearest_neighbours(table, words, "wage", 1), ["pay"])
    assert_close(student.nearest_neighbours(table, words, "pay", 1), ["wage"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_king_and_queen_as_a_text(student):
    """The text "king and queen" lies halfway between its two known words."""
    assert_close(student.embed_text(TABLE, WORDS, ["king", "and", "queen"]), [0.75, 0.35, 0.1, 0.55], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_text_without_known_words(student):
    """A text without a known word gives zeros."""
    assert_close(student.embed_text(TABLE, WORDS, ["and"]), [0.0, 0.0, 0.0, 0.0], **TOLERANCE)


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
