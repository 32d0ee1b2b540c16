from helpers import cost


def price_index(basket, old_prices, new_prices):
    """Return what the basket costs at the new prices, if its cost at the old prices counts as 100."""
    ### BEGIN SOLUTION
    return 100 * cost(basket, new_prices) / cost(basket, old_prices)
    ### END SOLUTION
