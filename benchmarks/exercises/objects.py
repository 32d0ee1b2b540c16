"""A class, whose checks use its objects through handles: 20 checks and about 300 steps."""

from exercises.model import Exercise, Part, checks_of

WORK = '''
    $top

    class OutOfStock(Exception):
        """More was asked for than there is."""


    class Stock:
        def __init__(self, items):
            self.items = dict(items)

        $add

        $take

        $worth

        $__len__

        $low
'''
PARTS = [
    Part(
        "Stock.add",
        "self, name, number",
        right=[
            "self.items[name] = self.items.get(name, 0) + number",
            "if name in self.items:\n    self.items[name] += number\nelse:\n    self.items[name] = number",
            "self.items.setdefault(name, 0)\nself.items[name] += number",
        ],
        slips=["self.items[name] = number", "self.items[name] = self.items.get(name, 0) + 1"],
    ),
    Part(
        "Stock.take",
        "self, name, number",
        right=[
            "if number > self.items[name]:\n    raise OutOfStock(name)\nself.items[name] -= number",
            "left = self.items[name] - number\nif left < 0:\n    raise OutOfStock\nself.items[name] = left",
        ],
        slips=[
            "self.items[name] -= number\nif self.items[name] < 0:\n    raise OutOfStock(name)",
            "if number > self.items[name]:\n    return OutOfStock(name)\nself.items[name] -= number",
        ],
    ),
    Part(
        "Stock.worth",
        "self, prices",
        right=[
            "return sum(prices[name] * number for name, number in self.items.items())",
            "total = 0\nfor name in self.items:\n    total += self.items[name] * prices[name]\nreturn total",
        ],
        slips=["return sum(prices[name] for name in self.items)", "return sum(prices[n] * items[n] for n in prices)"],
    ),
    Part(
        "Stock.__len__",
        "self",
        right=[
            "return sum(self.items.values())",
            "n = 0\nfor number in self.items.values():\n    n += number\nreturn n",
        ],
        slips=["return len(self.items)", "return max(self.items.values())"],
    ),
    Part(
        "Stock.low",
        "self, limit",
        right=[
            "for name in sorted(self.items):\n    if self.items[name] < limit:\n        yield name",
            "return (name for name, number in sorted(self.items.items()) if number < limit)",
            "yield from sorted(filter(lambda name: self.items[name] < limit, self.items))",
        ],
        slips=[
            "for name in sorted(self.items):\n    if self.items[name] <= limit:\n        yield name",
            "for name in sorted(self.items):\n    if self.items[name] > limit:\n        yield name",
        ],
    ),
]
HEAD = """
import random

import pytest


def goods(seed):
    draw = random.Random(seed)
    return {f"good {number}": draw.randint(2, 40) for number in range(10 * SCALE)}
"""
CHECKS = [
    checks_of(
        "add",
        "stock = student.Stock({'tea': 2})\nstock.add('tea', 3)\nassert stock.items == {'tea': 5}",
        """
        ours, theirs = reference.Stock(goods(case)), student.Stock(goods(case))
        for name, number in [*goods(case + 9).items()][:9] + [("new", 4)]:
            ours.add(name, number)
            theirs.add(name, number)
            assert theirs.items == ours.items
        """,
    ),
    checks_of(
        "take",
        """
        stock = student.Stock({"tea": 2})
        with pytest.raises(student.OutOfStock):
            stock.take("tea", 3)
        assert stock.items == {"tea": 2}
        """,
        """
        stock = student.Stock(goods(case))
        for name, number in [*goods(case).items()][:5]:
            stock.take(name, number - 1)
            with pytest.raises(student.OutOfStock):
                stock.take(name, 2)
            assert stock.items[name] == 1
        """,
        "student",
    ),
    checks_of(
        "worth",
        "assert student.Stock({'tea': 2, 'jam': 3}).worth({'tea': 5, 'jam': 1}) == 13",
        """
        ours, theirs = reference.Stock(goods(case)), student.Stock(goods(case))
        for seed in range(10):
            assert theirs.worth(goods(seed)) == ours.worth(goods(seed))
        """,
    ),
    checks_of(
        "len",
        "assert len(student.Stock({'tea': 2, 'jam': 3})) == 5",
        "for seed in range(case, 15, 3):\n    assert len(student.Stock(goods(seed))) == sum(goods(seed).values())",
        "student",
    ),
    checks_of(
        "low",
        "assert list(student.Stock({'tea': 2, 'jam': 3, 'oil': 9}).low(3)) == ['tea']",
        """
        ours, theirs = reference.Stock(goods(case)), student.Stock(goods(case))
        for limit in [*goods(case).values()][:3]:
            assert list(theirs.low(limit)) == list(ours.low(limit))
        """,
    ),
]
EXERCISE = Exercise({"work.py": WORK}, PARTS, HEAD + "".join(CHECKS))
