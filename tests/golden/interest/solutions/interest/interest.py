import math


def balance(deposit, rate, years):
    """What `deposit` has grown to after a whole number of `years`, at a yearly `rate` such as 0.05."""
    ### BEGIN SOLUTION
    return deposit * math.pow(1 + rate, years)
    ### END SOLUTION


def years_to_double(rate):
    """The number of whole years until a deposit has at least doubled. Raises ValueError unless `rate` is above 0."""
    ### BEGIN SOLUTION
    if rate <= 0:
        raise ValueError("the rate must be above 0")
    years = 1
    while (1 + rate) ** years < 2:
        years += 1
    return years
    ### END SOLUTION
