"""This file is given. Do not change it."""


def cost(basket, prices):
    """Return what a basket such as {"bread": 2} costs at prices such as {"bread": 1.5}."""
    return sum(quantity * prices[good] for good, quantity in basket.items())
