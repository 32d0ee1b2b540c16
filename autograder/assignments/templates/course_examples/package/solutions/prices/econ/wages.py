from econ.index import price_index


def real_wage(wage, basket, old_prices, new_prices):
    """Return the wage that bought as many baskets at the old prices as `wage` buys at the new ones."""
    ### BEGIN SOLUTION
    return 100 * wage / price_index(basket, old_prices, new_prices)
    ### END SOLUTION
