import numpy as np
import pytest

from autograder import assert_close, read_choice, read_number

# Wide enough for work in 32-bit floats, which is torch's default. Dividing by 1e-4 magnifies their rounding.
TOLERANCE = {"rtol": 1e-4, "atol": 1e-6}
COLD_TOLERANCE = {"rtol": 5e-3, "atol": 1e-6}

# By Hoeffding's inequality, a share of N independent draws misses its probability by more than t with a
# chance of at most 2 exp(-2 N t^2), which is 3.3e-9 here. All checks together compare 25 shares, so a
# correct sampler fails one of them less than once in ten million runs.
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


def distribution(rng, size):
    """Return probabilities in random order, of which each is at least 1.4 times the next smaller one."""
    weights = rng.permutation(np.cumprod(rng.uniform(1.4, 2, size=size)))
    return weights / weights.sum()


@pytest.mark.points(1.5)
@pytest.mark.parametrize("bounds", [(0.3, 0.8), (1.2, 2), (3, 8)], ids=["cool", "warm", "hot"])
def test_apply_temperature(student, reference, rng, bounds):
    """Random probabilities at several temperatures."""
    probs, temperature = distribution(rng, 7), float(rng.uniform(*bounds))
    expected = reference.apply_temperature(probs, temperature)
    assert_close(student.apply_temperature(probs, temperature), expected, **TOLERANCE)


@pytest.mark.points(1)
def test_zeros_stay_zero(student, reference, rng):
    """An impossible word stays impossible."""
    probs = np.insert(distribution(rng, 4), [0, 3], 0.0)
    # A high temperature shows up any tiny number that was added to dodge log(0).
    for temperature in (0.7, 10.0):
        expected = reference.apply_temperature(probs, temperature)
        assert_close(student.apply_temperature(probs, temperature), expected, **TOLERANCE)


@pytest.mark.points(1)
@pytest.mark.parametrize("lead", [0.5, 2**-14], ids=["clear_lead", "close_race"])
def test_very_low_temperature(student, reference, rng, lead):
    """Probabilities stay right at a very low temperature."""
    probs = rng.permutation([0.4, 0.4 * (1 - lead), *(0.2 + 0.4 * lead) * np.array([0.2, 0.35, 0.45])])
    assert_close(student.apply_temperature(probs, 1e-4), reference.apply_temperature(probs, 1e-4), **COLD_TOLERANCE)


@pytest.mark.points(0.5)
def test_temperature_must_be_positive(student, reference, rng):
    """A ValueError is raised for the temperatures that make no sense, and only for those."""
    probs = distribution(rng, 3)
    assert_close(student.apply_temperature(probs, 0.1), reference.apply_temperature(probs, 0.1), **TOLERANCE)
    for temperature in (0.0, -0.5, -3.0):
        with pytest.raises(ValueError):
            student.apply_temperature(probs, temperature)


@pytest.mark.points(3)
@pytest.mark.parametrize("temperature", [0.5, 3.0], ids=["cool", "warm"])
def test_shares_of_draws(student, reference, rng, temperature):
    """Each word is drawn about as often as its probability says."""
    probs = distribution(rng, 6)
    expected = reference.apply_temperature(probs, temperature)
    assert_close(shares(draw(student, probs, temperature, DRAWS, rng), 6), expected, **SHARE_TOLERANCE)


@pytest.mark.points(1)
def test_draws_are_independent(student, reference, rng):
    """One draw says nothing about the next."""
    probs = distribution(rng, 3)
    adjusted = reference.apply_temperature(probs, 1.5)
    # Pairs that do not overlap are independent of each other, as the bound on their shares needs.
    draws = draw(student, probs, 1.5, 2 * DRAWS, rng)
    pairs = 3 * draws[::2] + draws[1::2]
    assert_close(shares(pairs, 9), np.outer(adjusted, adjusted).ravel(), **SHARE_TOLERANCE)


@pytest.mark.points(1)
def test_draws_come_from_the_generator(student, rng):
    """Draws repeat under the same seed, and move on with the generator."""
    probs, seed = distribution(rng, 5), int(rng.integers(2**32))
    generator = np.random.default_rng(seed)
    # No word has a chance above 0.5, so two independent runs agree with a chance below 0.5**150.
    first, second = [draw(student, probs, 1.5, 150, generator) for _ in range(2)]
    again = draw(student, probs, 1.5, 150, np.random.default_rng(seed))
    assert np.array_equal(first, again), "The same seed gave different draws. Take all randomness from rng."
    assert not np.array_equal(first, second), "Two calls with one generator gave the same draws."


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_1(student):
    """Your answer to question 1 is a number. Only grading tells whether it is right."""
    read_number(student.question_1)


@pytest.mark.points(1.9)
def test_question_1(student, reference):
    """The answer to question 1 is right."""
    assert read_number(student.question_1) == pytest.approx(reference.question_1, abs=0.005)


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_2(student):
    """Your answer to question 2 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_2)


@pytest.mark.points(1.9)
def test_question_2(student, reference):
    """The answer to question 2 is right."""
    assert read_choice(student.question_2) == reference.question_2


@pytest.mark.public
@pytest.mark.points(0.1)
def test_form_of_question_3(student):
    """Your answer to question 3 is one of the letters. Only grading tells whether it is right."""
    read_choice(student.question_3)


@pytest.mark.points(1.9)
def test_question_3(student, reference):
    """The answer to question 3 is right."""
    assert read_choice(student.question_3) == reference.question_3
