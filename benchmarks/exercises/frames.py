"""Functions on DataFrames of 200 rows: 20 checks and 35 calls."""

from exercises.model import Exercise, Part, against_reference

PARTS = [
    Part(
        "with_revenue",
        "sales",
        right=[
            "return sales.assign(revenue=sales['price'] * sales['quantity'])",
            "table = sales.copy()\ntable['revenue'] = table.price * table.quantity\nreturn table",
            "revenue = [p * q for p, q in zip(sales.price, sales.quantity)]\nreturn sales.assign(revenue=revenue)",
        ],
        slips=[
            "return sales.assign(revenue=sales['price'] + sales['quantity'])",
            "return sales.assign(revenue=sales['Price'] * sales['quantity'])",
        ],
    ),
    Part(
        "by_shop",
        "sales",
        right=[
            "return with_revenue(sales).groupby('shop')['revenue'].sum().reset_index()",
            "return with_revenue(sales).groupby('shop', as_index=False).agg(revenue=('revenue', 'sum'))",
        ],
        slips=[
            "return with_revenue(sales).groupby('shop')['revenue'].mean().reset_index()",
            "return with_revenue(sales).groupby('shop')['revenue'].max().reset_index()",
        ],
    ),
    Part(
        "large",
        "sales, least",
        right=[
            "return sales[sales['quantity'] >= least].reset_index(drop=True)",
            "keep = sales.quantity.ge(least)\nreturn sales.loc[keep].reset_index(drop=True)",
        ],
        slips=[
            "return sales[sales['quantity'] > least].reset_index(drop=True)",
            "return sales[sales['price'] >= least].reset_index(drop=True)",
        ],
    ),
    Part(
        "with_region",
        "sales, shops",
        right=[
            "return sales.merge(shops, on='shop', how='left')",
            "return sales.assign(region=sales['shop'].map(shops.set_index('shop')['region']))",
            "return pd.merge(sales, shops, how='left')",
        ],
        slips=["return sales.merge(shops, on='shop')", "return sales.merge(shops, on='region', how='left')"],
    ),
    Part(
        "average_price",
        "sales",
        right=[
            "return with_revenue(sales)['revenue'].sum() / sales['quantity'].sum()",
            "table = with_revenue(sales)\nreturn sum(table.revenue) / sum(table.quantity)",
        ],
        slips=["return sales['price'].mean()", "return with_revenue(sales)['revenue'].mean()"],
    ),
]
HEAD = """
import numpy as np
import pandas as pd
import pytest

from autograder import assert_close

THREE = pd.DataFrame({"shop": ["North", "Market", "North"], "price": [2.0, 1.0, 4.0], "quantity": [10, 5, 1]})
TOTALS = pd.DataFrame({"shop": ["Market", "North"], "revenue": [5.0, 24.0]})
SHOPS = pd.DataFrame({"shop": ["North", "Harbour"], "region": ["Hills", "Coast"]})


class Draw:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def sales(self):
        rng, rows = self.rng, 200 * SCALE
        shops, prices = rng.choice(["Harbour", "Market", "North"], rows), rng.integers(3, 9, rows) / 2
        return pd.DataFrame({"shop": shops, "price": prices, "quantity": rng.integers(2, 20, rows)})
"""
CHECKS = [
    against_reference("with_revenue", "THREE", "THREE.assign(revenue=[20.0, 5.0, 4.0])", "draw.sales()", 2),
    against_reference("by_shop", "THREE", "TOTALS", "draw.sales()", 2),
    against_reference("large", "THREE, 5", "THREE.head(2)", "draw.sales(), 10", 2),
    against_reference(
        "with_region", "THREE, SHOPS", "THREE.assign(region=['Hills', np.nan, 'Hills'])", "draw.sales(), SHOPS", 2
    ),
    against_reference("average_price", "THREE", "1.8125", "draw.sales()", 2),
]
PLAIN_HEAD = """
def assert_close(actual, expected):
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(actual, expected)
    else:
        assert actual == pytest.approx(expected)
"""
WORK = "import pandas as pd\n$top\n" + "".join(f"\n\n${part.name}\n" for part in PARTS)
EXERCISE = Exercise({"work.py": WORK}, PARTS, HEAD + "".join(CHECKS), plain_head=PLAIN_HEAD)
