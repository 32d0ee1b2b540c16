from fractions import Fraction

import numpy as np
import pytest
import scipy.stats
import torch

CAPITALS = np.array([0.7, 0.15, 0.1, 0.05])


@pytest.fixture
def reference(solution):
    return solution("temperature")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("temperature", [1e-4, 0.3, 1, 2, 50])
def test_apply_temperature_matches_torch(reference, temperature):
    probs = np.insert(np.random.default_rng(0).dirichlet(np.ones(6)), 2, 0)
    expected = torch.softmax(torch.tensor(probs).log() / temperature, dim=0).numpy()
    np.testing.assert_allclose(reference.apply_temperature(probs, temperature), expected)


def test_a_near_tie_at_a_low_temperature_matches_exact_arithmetic(reference):
    counts = [40_000, 39_997, 20_003]
    powers = [count**10_000 for count in counts]
    expected = [float(Fraction(power, sum(powers))) for power in powers]
    np.testing.assert_allclose(reference.apply_temperature(np.array(counts) / sum(counts), 1e-4), expected)


@pytest.mark.parametrize("temperature", [0, -1, float("nan")])
def test_a_temperature_that_is_not_positive_is_refused(reference, temperature):
    with pytest.raises(ValueError, match="greater than 0"):
        reference.apply_temperature(CAPITALS, temperature)


@pytest.mark.parametrize(
    ("temperature", "expected"),
    [(2, [0.4743528, 0.2195827, 0.1792885, 0.1267761]), (0.5, [0.9333333, 0.0428571, 0.0190476, 0.0047619])],
)
def test_the_lectures_example(reference, temperature, expected):
    np.testing.assert_allclose(reference.apply_temperature(CAPITALS, temperature), expected, atol=1e-7)


@pytest.mark.parametrize("temperature", [0.5, 2])
def test_draws_pass_a_chi_squared_test(reference, temperature):
    draws = reference.sample(CAPITALS, temperature, 100_000, np.random.default_rng(1))
    powers = CAPITALS ** (1 / temperature)
    assert scipy.stats.chisquare(np.bincount(draws), 100_000 * powers / powers.sum()).pvalue > 1e-6
