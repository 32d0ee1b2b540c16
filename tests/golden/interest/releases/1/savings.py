import math


def balance(deposit, rate, years):
    """What `deposit` has grown to after a whole number of `years`, at a yearly `rate` as a fraction."""
    growth = 1 + rate
    # YOUR CODE HERE
    raise NotImplementedError


def years_to_double(rate):
    """The number of whole years until a deposit has at least doubled. Raises ValueError unless `rate` is above 0."""
    # YOUR CODE HERE
    raise NotImplementedError


# Why. Explain compounding.
ANSWER_WHY = r"""
YOUR ANSWER HERE
"""
