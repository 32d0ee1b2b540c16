"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

SOURCE = "Inflation fell to 2.5% in 2024 as energy prices dropped."


@pytest.mark.public
@pytest.mark.points(1)
def test_numbers_in_a_sentence(student):
    """A sentence with 2.5%, 1,200 and 2024 has three numbers."""
    assert_close(student.extract_numbers("Up 2.5%, to 1,200 euros in 2024."), [2.5, 1200.0, 2024.0])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_support_of_two_claims(student):
    """Three of four words give 0.75, but a wrong number gives 0."""
    assert_close(student.support("Inflation fell and food prices fell.", SOURCE), 0.75)
    assert_close(student.support("Inflation fell to 1.5% in 2024.", SOURCE), 0.0)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_number_that_agrees(student):
    """A number that the source has too does no harm."""
    assert_close(student.support("Inflation fell to 2.50%.", SOURCE), 1.0)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_an_invented_claim(student):
    """Only the invented claim is flagged."""
    claims = ["Energy prices dropped.", "Wages doubled."]
    assert_close(student.unsupported_claims(claims, ["Exports grew.", SOURCE], 0.8), ["Wages doubled."])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_one_source_must_do(student):
    """Two sources cannot back a claim together, and support at the threshold is enough."""
    assert_close(
        student.unsupported_claims(["Exports fell."], ["Exports grew.", "Wages fell."], 0.8), ["Exports fell."]
    )
    assert_close(student.unsupported_claims(["Exports fell."], ["Exports grew."], 0.5), [])


@pytest.mark.public
@pytest.mark.points(1)
def test_he_and_she(student):
    """The words "he" and "she" trade places, and "the" is left alone."""
    assert_close(student.swap_words("He said she led the team.", [("he", "she")]), "She said he led the team.")


@pytest.mark.public
@pytest.mark.points(1)
def test_the_gap_of_three_pairs(student):
    """The handout's three pairs have a gap of 2 with a standard error of 0.577."""
    assert_close(student.paired_gap(np.array([8.0, 5.0, 9.0]), np.array([7.0, 3.0, 6.0])), (2.0, 0.577350))


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_p_value_of_three_pairs(student):
    """Differences of 1, 2 and 3 give a p-value of 0.25."""
    assert_close(student.sign_flip_p_value(np.array([1.0, 2.0, 3.0])), 0.25)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_negative_sum(student):
    """The p-value of differences whose sum is negative."""
    assert_close(student.sign_flip_p_value(np.array([-3.0, 1.0, -2.0, -4.0])), 0.25)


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
