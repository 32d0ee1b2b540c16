import numpy as np
import pytest

from autograder import assert_close


@pytest.mark.public
@pytest.mark.points(1)
def test_up_and_down(student):
    """From 100 to 110 to 99, the rates are 0.1 and -0.1."""
    assert_close(student.growth_rates([100.0, 110.0, 99.0]), [0.1, -0.1])


# The checks count from 0. `@positions return` in growth.R has the student's answer counted from 1.
@pytest.mark.public
@pytest.mark.points(1)
def test_best_year(student):
    """The second year is the best of three, and one level has no best year."""
    assert_close(student.best_year([100.0, 101.0, 120.0, 121.0]), 1)
    with pytest.raises(ValueError):
        student.best_year([100.0])


# Hidden, since it is not marked public. `rng` gives the whole class the same numbers.
@pytest.mark.points(4)
def test_any_levels(student, rng):
    """The rates are right for one, two and more levels."""
    for size in (1, 2, 6):
        levels = rng.integers(50, 150, size).astype(float)
        assert_close(np.atleast_1d(student.growth_rates(levels)), np.diff(levels) / levels[:-1])


@pytest.mark.points(4)
def test_any_best_year(student, rng):
    """The best year is right for any levels."""
    for _ in range(5):
        levels = rng.uniform(50, 150, 6).round(1)
        assert_close(student.best_year(levels), np.argmax(np.diff(levels) / levels[:-1]))
