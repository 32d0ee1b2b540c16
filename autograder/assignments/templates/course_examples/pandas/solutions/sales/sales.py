from pathlib import Path

import pandas as pd

SALES = pd.read_csv(Path(__file__).parent / "data" / "sales.csv", parse_dates=["day"])


def with_revenue(sales):
    """Return the table `sales` with one more column, `revenue`, which is `price` times `quantity`."""
    ### BEGIN SOLUTION
    return sales.assign(revenue=sales["price"] * sales["quantity"])
    ### END SOLUTION


def by_shop(sales):
    """Return a table with the columns `shop` and `revenue`: one row for each shop, with its total, in any order."""
    ### BEGIN SOLUTION
    return with_revenue(sales).groupby("shop")["revenue"].sum().reset_index()
    ### END SOLUTION


# Set `average_price` to the average price of a cup in SALES: all revenue, divided by all cups sold.
### BEGIN SOLUTION
average_price = with_revenue(SALES)["revenue"].sum() / SALES["quantity"].sum()
### END SOLUTION
