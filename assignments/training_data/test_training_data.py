"""The public checks. Run them with: python -m pytest"""

import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

ORIGINAL = "The bank raised its rate on Monday"
REWRITE = "The bank raised its rate on Tuesday"


@pytest.mark.public
@pytest.mark.points(0.5)
def test_good_and_bad_texts(student):
    """A sentence passes, and spam does not."""
    assert_close(student.quality_problems(ORIGINAL), [])
    assert_close(student.quality_problems("Buy now buy now BUY NOW"), ["repetitive"])
    assert_close(student.quality_problems("Page 1 / 20"), ["short", "symbols"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_texts_at_a_limit(student):
    """A text that is exactly at a limit passes that rule."""
    assert_close(student.quality_problems("Rates rose again in May."), [])
    assert_close(student.quality_problems("up down flat up down flat"), [])
    assert_close(student.quality_problems("Q1, Q2 and Q3 grew by some 1 2 3"), [])


@pytest.mark.public
@pytest.mark.points(1)
def test_a_copy_in_capitals(student):
    """A copy in capitals is dropped, and the first stays as it was."""
    assert_close(student.drop_exact_duplicates([REWRITE, ORIGINAL, REWRITE.upper()]), [REWRITE, ORIGINAL])


@pytest.mark.public
@pytest.mark.points(1)
def test_shingles_of_four_words(student):
    """Four words have two shingles of three."""
    assert_close(student.shingles("The bank raised rates", 3), {"the bank raised", "bank raised rates"})


@pytest.mark.public
@pytest.mark.points(0.5)
def test_two_shared_of_five(student):
    """Sets that share two of their five items have a similarity of 0.4."""
    assert_close(student.jaccard({"a", "b", "c"}, {"b", "c", "d", "e"}), 0.4)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_two_empty_sets(student):
    """Two empty sets have a similarity of 0."""
    assert_close(student.jaccard(set(), set()), 0.0)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_monday_and_tuesday(student):
    """The handout's rewrite is dropped at a threshold of 0.5, and kept at 0.8."""
    assert_close(student.drop_near_duplicates([ORIGINAL, REWRITE], 3, 0.5), [ORIGINAL])
    assert_close(student.drop_near_duplicates([ORIGINAL, REWRITE], 3, 0.8), [ORIGINAL, REWRITE])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_chain_of_near_copies(student):
    """A document at the threshold is dropped, and is not compared with later ones."""
    assert_close(student.drop_near_duplicates(["a b c", "b c d", "c d e"], 1, 0.5), ["a b c", "c d e"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_leaked_question(student):
    """Two of the three shingles of "Who raised its rate on" are in the training data."""
    assert_close(student.contamination("Who raised its rate on", [ORIGINAL], 3), 2 / 3)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_leak_in_two_documents(student):
    """Shingles may come from several documents, but none runs from one into the next."""
    assert_close(student.contamination("who raised the rate", ["guess who raised", "the rate fell"], 2), 0.666667)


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
