from econ.index import price_index

from autograder import mistake


@mistake("econ.index.price_index", hint="Each price counts as often as its good is in the basket. Use `cost`.")
def ignores_quantities(basket, old_prices, new_prices):
    return 100 * sum(new_prices.values()) / sum(old_prices.values())


@mistake("econ.wages.real_wage", hint="Higher prices make a wage worth less, so divide by the index.")
def multiplies(wage, basket, old_prices, new_prices):
    return wage * price_index(basket, old_prices, new_prices) / 100
