import math


def balance(amount, rate, years):
    """What `deposit` has grown to after a whole number of `years`, at a yearly `rate` of any size."""
    # YOUR CODE HERE
    raise NotImplementedError


def years_to_double(rate):
    """The number of whole years until a deposit has at least doubled. Raises ValueError unless `rate` is above 0."""
    # YOUR CODE HERE
    raise NotImplementedError


# Why. Why does interest compound?
ANSWER_WHY = r"""
YOUR ANSWER HERE
"""
