"""The public checks. Run them with: python -m pytest"""

import numpy as np
import pytest
from autograder import assert_close
from autograder import read_choice
from autograder import read_number

TOLERANCE = {"rtol": 1e-4, "atol": 1e-6}
COLD_TOLERANCE = {"rtol": 5e-3, "atol": 1e-6}
DRAWS = 20_000
SHARE_TOLERANCE = {"rtol": 0, "atol": 0.0225}
CAPITALS = np.array([0.7, 0.15, 0.1, 0.05])


def as_list(answer):
    """Turn an array or a tensor, or a list of them, into plain Python numbers."""
    if isinstance(answer, (list, tuple)):
        return [as_list(item) for item in answer]
    return answer.tolist() if hasattr(answer, "tolist") else answer


def draw(student, probs, temperature, n, rng):
    """Call the student's sampler, and make sure that the answer is n indices."""
    draws = np.array(as_list(student.sample(probs, temperature, n, rng)))
    assert draws.shape == (n,), f"sample should return {n} indices, of shape ({n},), but its shape is {draws.shape}."
    last = len(probs) - 1
    assert np.isin(draws, range(len(probs))).all(), f"Each draw should be a whole number from 0 to {last}."
    return draws.astype(int)


def shares(draws, size):
    return np.bincount(draws, minlength=size) / len(draws)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_paris_at_temperature_2(student):
    """At temperature 2, Paris falls from 0.70 to 0.47."""
    assert_close(student.apply_temperature(CAPITALS, 2.0), [0.4743528, 0.2195827, 0.1792885, 0.1267761], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(0.5)
def test_an_impossible_city(student):
    """A probability of 0 stays 0, even at temperature 10."""
    assert_close(student.apply_temperature(np.array([0.75, 0.0, 0.25]), 10.0), [0.527438, 0.0, 0.472562], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_paris_at_temperature_one_half(student):
    """At temperature 0.5, Paris rises from 0.70 to 0.93."""
    assert_close(student.apply_temperature(CAPITALS, 0.5), [0.9333333, 0.0428571, 0.0190476, 0.0047619], **TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_paris_near_and_at_temperature_0(student):
    """At temperature 0.0001 only Paris is left, and temperature 0 raises a ValueError."""
    assert_close(student.apply_temperature(CAPITALS, 1e-4), [1.0, 0.0, 0.0, 0.0], **COLD_TOLERANCE)
    with pytest.raises(ValueError):
        student.apply_temperature(CAPITALS, 0.0)


@pytest.mark.public
@pytest.mark.points(1)
def test_share_of_paris(student, rng):
    """At temperature 2, the shares of the four cities are near 0.47, 0.22, 0.18 and 0.13."""
    draws = draw(student, CAPITALS, 2.0, DRAWS, rng)
    assert_close(shares(draws, 4), [0.4743528, 0.2195827, 0.1792885, 0.1267761], **SHARE_TOLERANCE)


@pytest.mark.public
@pytest.mark.points(1)
def test_seed_decides_the_cities(student):
    """The same seed gives the same cities, and another seed gives others."""
    # Two independent runs of 100 draws agree with a chance below 1e-48.
    first, again, other = [draw(student, CAPITALS, 2.0, 100, np.random.default_rng(seed)) for seed in (1, 1, 2)]
    assert np.array_equal(first, again), "The same seed gave different draws. Take all randomness from rng."
    assert not np.array_equal(first, other), (
        "Different seeds gave the same draws. Draw from the rng that you are given."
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


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_3(student):
    """Your answer to question 3 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_3)
