from autograder import mistake


@mistake("future_value", hint="You add the interest of one year only. Use `years` as a power, as in part 3.")
def one_year(deposit, rate, years):
    return deposit + rate * deposit


@mistake("future_value", hint="The power applies to 1 + rate alone. Look at your brackets.")
def power_of_everything(deposit, rate, years):
    return (deposit * (1 + rate)) ** years


@mistake("future_value", hint="One star multiplies. A power is written with two stars.")
def one_star(deposit, rate, years):
    return deposit * (1 + rate) * years


@mistake("changes", hint="The first price has none before it. At i = 0, prices[i - 1] is the last price.")
def wraps_around(prices):
    return [prices[i] - prices[i - 1] for i in range(len(prices))]


@mistake("changes", hint="You start at 2, as in R. In Python the second price is prices[1].")
def starts_at_two(prices):
    return [prices[i] - prices[i - 1] for i in range(2, len(prices))]


@mistake("count_words", hint="Each count stays at 1. Add 1 to the count that the word has so far.")
def never_adds(words):
    return dict.fromkeys(words, 1)


@mistake("demean", hint="You subtract one mean of the whole table. Give `mean` an axis, to get one for each column.")
def grand_mean(table):
    return table - table.mean()


@mistake("budget_shares", hint="You divide by the sums of the columns. axis=1 gives the sums of the rows.")
def column_sums(table):
    return table / table.sum(axis=0)


@mistake("budget_shares", hint="numpy lays your row sums along each row. keepdims=True makes a column of them.")
def recycled_as_in_r(table):
    return table / table.sum(axis=1)
