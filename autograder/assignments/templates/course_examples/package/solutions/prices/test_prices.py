import csv

import pytest

from autograder import assert_close

BASKET, OLD, NEW = {"bread": 4, "milk": 2}, {"bread": 2, "milk": 1}, {"bread": 2, "milk": 2}


@pytest.mark.public
@pytest.mark.points(1)
def test_dearer_milk(student):
    """If the basket's cost goes from 10 to 12, the index is 120."""
    assert_close(student.econ.index.price_index(BASKET, OLD, NEW), 120.0)


@pytest.mark.public
@pytest.mark.points(1)
def test_a_wage_of_600(student):
    """At an index of 120, a wage of 600 is worth 500."""
    assert_close(student.econ.wages.real_wage(600, BASKET, OLD, NEW), 500.0)


@pytest.mark.public
@pytest.mark.points(1)
def test_own_basket(submitted):
    """basket.csv lists at least three goods, each with a quantity."""
    assert "basket.csv" in submitted, "Save basket.csv beside the folder econ."
    rows = list(csv.DictReader(submitted["basket.csv"].decode("utf-8-sig", "replace").splitlines()))
    goods = {row["good"] for row in rows if row.get("good") and row.get("quantity")}
    assert len(goods) >= 3, "Start with the line good,quantity and list at least three goods below it."


def random_shopping(rng):
    """Return a basket, old prices and new prices."""
    return [dict(zip(["bread", "milk", "rice"], rng.integers(1, 20, 3).tolist())) for _ in range(3)]


# Hidden, since it is not marked public. `rng` gives the whole class the same numbers.
@pytest.mark.points(4)
def test_price_index(student, reference, rng):
    """The index for other baskets and prices."""
    for _ in range(5):
        shopping = random_shopping(rng)
        assert_close(student.econ.index.price_index(*shopping), reference.econ.index.price_index(*shopping))


@pytest.mark.points(3)
def test_real_wage(student, reference, rng):
    """Other wages, baskets and prices."""
    for wage in rng.integers(300, 900, 5).tolist():
        shopping = random_shopping(rng)
        assert_close(student.econ.wages.real_wage(wage, *shopping), reference.econ.wages.real_wage(wage, *shopping))
