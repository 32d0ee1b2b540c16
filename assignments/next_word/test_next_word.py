"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

CAPITALS = {("France", "is"): {"Lyon": 1, "Paris": 3}, ("Spain", "is"): {"Madrid": 2}}


@pytest.mark.public
@pytest.mark.points(0.25)
def test_counts_of_two_words(student):
    """Step 1: "a b" has one context, ("a",), which b follows once."""
    assert_close(student.count_continuations(["a", "b"], 1), {("a",): {"b": 1}})


@pytest.mark.public
@pytest.mark.points(0.25)
def test_counts_without_repeats(student):
    """Step 2: the window slides over "a b c d", with a context of one word and then of two."""
    assert_close(
        student.count_continuations(["a", "b", "c", "d"], 1), {("a",): {"b": 1}, ("b",): {"c": 1}, ("c",): {"d": 1}}
    )
    assert_close(student.count_continuations(["a", "b", "c", "d"], 2), {("a", "b"): {"c": 1}, ("b", "c"): {"d": 1}})


@pytest.mark.public
@pytest.mark.points(0.5)
def test_counts_of_a_short_text(student):
    """Step 3: in "a b a b a c", b follows a twice and c follows it once."""
    words = ["a", "b", "a", "b", "a", "c"]
    assert_close(student.count_continuations(words, 1), {("a",): {"b": 2, "c": 1}, ("b",): {"a": 2}})


@pytest.mark.public
@pytest.mark.points(1)
def test_probabilities_after_france_is(student):
    """Three times Paris and once Lyon give 0.75 and 0.25."""
    assert_close(student.next_word_probabilities(CAPITALS, ("France", "is")), {"Paris": 0.75, "Lyon": 0.25})


@pytest.mark.public
@pytest.mark.points(0.5)
def test_the_capital_of_france(student):
    """After "France is" comes "Paris", and after an unseen context None."""
    assert_close(student.predict(CAPITALS, ("France", "is")), "Paris")
    assert_close(student.predict(CAPITALS, ("Peru", "is")), None)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_a_tie(student):
    """Of two equally likely words, the one that sorts first wins."""
    assert_close(student.predict({("a",): {"up": 2, "down": 2, "west": 1, "back": 1}}, ("a",)), "down")


@pytest.mark.public
@pytest.mark.points(0.5)
def test_generate_stops_at_a_dead_end(student):
    """The model adds "Madrid" to "The capital of Spain is", and then has to stop."""
    prompt = ["The", "capital", "of", "Spain", "is"]
    assert_close(student.generate(CAPITALS, prompt, 2, 3, np.random.default_rng(0)), [*prompt, "Madrid"])


@pytest.mark.public
@pytest.mark.points(0.5)
def test_generate_draws_both_words(student, rng):
    """A word with a count of 9 is drawn about nine times as often as one with a count of 1."""
    counts = {("up",): {"up": 9, "down": 1}, ("down",): {"up": 9, "down": 1}}
    words = student.generate(counts, ["up"], 1, 1000, rng)
    assert_close(np.mean([word == "up" for word in words]), 0.9, atol=0.06)


@pytest.mark.public
@pytest.mark.points(1)
def test_one_of_four_is_right(student):
    """One right prediction out of four is an accuracy of 0.25."""
    assert_close(student.accuracy(CAPITALS, ["France", "is", "Paris", "Spain", "is", "warm"], 2), 0.25)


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
