import pytest

from autograder import assert_close


@pytest.mark.public
@pytest.mark.points(1)
def test_two_years(student):
    """100 at 10% grows to 121 in two years."""
    assert_close(student.balance(100, 0.1, 2), 121.0)


@pytest.mark.public
@pytest.mark.points(1)
def test_doubling_at_ten_percent(student):
    """At 10%, money doubles in 8 years."""
    assert_close(student.years_to_double(0.1), 8)


# Hidden, since it is not marked public. `rng` gives the whole class the same numbers.
@pytest.mark.points(4)
def test_random_deposits(student, reference, rng):
    """Other deposits, rates and terms."""
    for years in (0, 1, 7, 30):
        deposit, rate = rng.uniform(10, 1000), rng.uniform(0.01, 0.2)
        assert_close(student.balance(deposit, rate, years), reference.balance(deposit, rate, years))


@pytest.mark.points(3)
def test_random_doubling(student, reference, rng):
    """Doubling at other rates."""
    for rate in [*rng.uniform(0.005, 0.3, size=20).tolist(), 1.0]:
        assert_close(student.years_to_double(rate), reference.years_to_double(rate))


@pytest.mark.points(1)
@pytest.mark.parametrize("rate", [0, -0.02])
def test_money_that_never_doubles(student, rate):
    """A rate that is not above 0 is refused."""
    with pytest.raises(ValueError):
        student.years_to_double(rate)
