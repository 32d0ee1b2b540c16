from autograder import mistake


@mistake("balance", hint="Interest is also paid on earlier interest, so the growth is a power, not a product.")
def simple_interest(deposit, rate, years):
    return deposit * (1 + rate * years)


@mistake("years_to_double", hint="The rule of 72 is only an estimate. Work out the year exactly.")
def rule_of_72(rate):
    if rate <= 0:
        raise ValueError("the rate must be above 0")
    return round(0.72 / rate)
