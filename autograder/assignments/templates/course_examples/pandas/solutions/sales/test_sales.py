import pandas as pd
import pytest

from autograder import assert_close

THREE_SALES = pd.DataFrame({"shop": ["North", "Market", "North"], "price": [2.0, 1.5, 3.0], "quantity": [10, 4, 5]})


@pytest.mark.public
@pytest.mark.points(1)
def test_revenue_of_three_sales(student):
    """Ten cups at 2.00 bring in 20.00."""
    assert_close(student.with_revenue(THREE_SALES), THREE_SALES.assign(revenue=[20.0, 6.0, 15.0]))


@pytest.mark.public
@pytest.mark.points(1)
def test_two_shops(student):
    """North's two sales add up to 35.00."""
    expected = pd.DataFrame({"shop": ["North", "Market"], "revenue": [35.0, 6.0]})
    assert_close(student.by_shop(THREE_SALES), expected, any_order=True)


def random_sales(rng, rows):
    shops = rng.choice(["Harbour", "Market", "North"], rows)
    return pd.DataFrame({"shop": shops, "price": rng.integers(3, 9, rows) / 2, "quantity": rng.integers(2, 20, rows)})


# Hidden, since it is not marked public. The small table comes first, so that a failing example is easy to read.
@pytest.mark.points(2)
def test_with_revenue(student, reference, rng):
    """Revenue in other tables."""
    for sales in (random_sales(rng, 3), random_sales(rng, 50)):
        assert_close(student.with_revenue(sales), reference.with_revenue(sales))


@pytest.mark.points(4)
def test_by_shop(student, reference, rng):
    """Totals for each shop in other tables."""
    for sales in (random_sales(rng, 4), random_sales(rng, 50)):
        assert_close(student.by_shop(sales), reference.by_shop(sales), any_order=True)


@pytest.mark.points(2)
def test_average_price(student, reference):
    """The average price of a cup, to the cent."""
    assert_close(student.average_price, reference.average_price, atol=0.005)
