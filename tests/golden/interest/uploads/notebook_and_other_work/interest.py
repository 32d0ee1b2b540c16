import math


def balance(deposit, rate, years):
    """What `deposit` has grown to after a whole number of `years`, at a yearly `rate` such as 0.05."""
    # YOUR CODE HERE
    return deposit * math.pow(1 + rate, years)


def years_to_double(rate):
    """The number of whole years until a deposit has at least doubled. Raises ValueError unless `rate` is above 0."""
    # YOUR CODE HERE
    raise NotImplementedError


# Why. Why does interest compound?
ANSWER_WHY = r"""
YOUR ANSWER HERE
"""
