from sales import with_revenue

from autograder import mistake


@mistake("by_shop", hint="This is each shop's average sale. Add its sales up instead.")
def mean_for_sum(sales):
    return with_revenue(sales).groupby("shop")["revenue"].mean().reset_index()


@mistake("by_shop", hint="After groupby, the shops are the index. reset_index() makes them a column again.")
def shops_in_the_index(sales):
    return with_revenue(sales).groupby("shop")["revenue"].sum()
