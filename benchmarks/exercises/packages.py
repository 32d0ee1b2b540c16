"""A package of three modules that import each other: 16 checks and 124 calls."""

from exercises.model import Exercise, Part, against_reference

FILES = {
    "econ/__init__.py": '"""Tools for comparing money across years."""\n',
    "econ/baskets.py": "$top\n\n$cost\n",
    "econ/index.py": "from .baskets import cost\n\n\n$price_index\n\n\n$inflation\n",
    "econ/wages.py": "from .index import price_index\n\n\n$real_wage\n",
}
PARTS = [
    Part(
        "econ.baskets.cost",
        "basket, prices",
        right=[
            "return sum(quantity * prices[good] for good, quantity in basket.items())",
            "total = 0\nfor good in basket:\n    total += basket[good] * prices[good]\nreturn total",
            "amounts = [prices[good] * basket[good] for good in sorted(basket)]\nreturn sum(amounts)",
        ],
        slips=[
            "return sum(prices[good] for good in basket)",
            "total = 0\nfor good in basket:\n    total += basket[good] * prices[good]\n    return total",
        ],
    ),
    Part(
        "econ.index.price_index",
        "basket, old, new",
        right=[
            "return 100 * cost(basket, new) / cost(basket, old)",
            "before = cost(basket, old)\nafter = cost(basket, new)\nreturn after / before * 100",
        ],
        slips=[
            "return 100 * (cost(basket, new) - cost(basket, old)) / cost(basket, old)",
            "return 100 * cost(basket, new) / cost(new, old)",
        ],
    ),
    Part(
        "econ.index.inflation",
        "levels",
        right=[
            "return [later / earlier - 1 for earlier, later in zip(levels, levels[1:])]",
            "out = []\nfor i in range(1, len(levels)):\n    out.append(levels[i] / levels[i - 1] - 1)\nreturn out",
        ],
        slips=[
            "return [(later - earlier) / later for earlier, later in zip(levels, levels[1:])]",
            "return [levels[i + 1] / levels[i] - 1 for i in range(len(levels))]",
        ],
    ),
    Part(
        "econ.wages.real_wage",
        "wage, basket, old, new",
        right=[
            "return 100 * wage / price_index(basket, old, new)",
            "factor = price_index(basket, old, new) / 100\nreturn wage / factor",
        ],
        slips=["return wage * price_index(basket, old, new) / 100", "return wage / price_index(basket, old, new)"],
    ),
]
HEAD = """
import random

import pytest

from autograder import assert_close

BASKET, OLD, NEW = {"bread": 4, "milk": 2}, {"bread": 2, "milk": 1}, {"bread": 2, "milk": 2}


class Draw(random.Random):
    def goods(self):
        return {f"good {number}": self.randint(1, 20) for number in range(10 * SCALE)}

    def levels(self):
        return [self.uniform(90, 140) for _ in range(20 * SCALE)]
"""
SHOPPING = "draw.goods(), draw.goods(), draw.goods()"
CHECKS = [
    against_reference("econ.baskets.cost", "BASKET, OLD", "10", "draw.goods(), draw.goods()", 10),
    against_reference("econ.index.price_index", "BASKET, OLD, NEW", "120.0", SHOPPING, 10),
    against_reference("econ.index.inflation", "[100, 110, 99]", "[0.1, -0.1]", "draw.levels()", 10),
    against_reference("econ.wages.real_wage", "600, BASKET, OLD, NEW", "500.0", f"draw.randint(9, 99), {SHOPPING}", 10),
]
MISTAKES_HEAD = "from econ.baskets import cost\nfrom econ.index import price_index\n"
EXERCISE = Exercise(FILES, PARTS, HEAD + "".join(CHECKS), MISTAKES_HEAD, settings="files: [econ/*.py]")
