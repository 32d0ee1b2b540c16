from collections import Counter

import numpy as np


def future_value(deposit, rate, years):
    for _ in range(years):
        deposit += deposit * rate
    return deposit


def changes(prices):
    return np.diff(prices)


def count_words(words):
    return Counter(words)


def demean(table):
    return np.array([column - sum(column) / len(column) for column in table.T]).T


def budget_shares(table):
    return [[amount / sum(row) for amount in row] for row in table]
