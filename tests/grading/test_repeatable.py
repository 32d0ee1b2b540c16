"""Checks that share state or draw from the global generators."""

REFERENCE = """
LEDGER = []
def pay(amount):
    LEDGER.append(amount)
    return len(LEDGER)
def other():
    return 1
def balance():
    return sum(LEDGER)
def same(value):
    return value
"""
CHECKS = """
import random
import numpy as np
import pytest
pytestmark = pytest.mark.points(1)
def test_pay(student):
    assert student.pay(5) == 1
def test_other(student):
    assert student.other() == 1
def test_balance(student):
    assert student.balance() == 5
@pytest.mark.parametrize("draw", [random.random, np.random.random, lambda: np.random.default_rng().random()] * 8)
def test_same(student, draw):
    assert student.same(value := draw()) == value
"""


def test_a_mark_depends_on_the_work_alone(course):
    course.write({"solutions/interest/interest.py": REFERENCE, "solutions/interest/test_interest.py": CHECKS})
    (course / "solutions/interest/mistakes.py").unlink()
    work = dict.fromkeys("abc", REFERENCE.replace("return value", "return min(value, 0.5)"))
    work |= {"wrong": REFERENCE.replace("sum(", "len("), "crash": REFERENCE.replace("return 1", "raise SystemExit")}
    work |= {"exit": REFERENCE.replace("return 1", "import os; os._exit(1)")}
    course.write({f"in/{name}/interest.py": source for name, source in work.items()})
    results = course.grade("interest", "in")
    assert [results[name]["score"] for name in ("wrong", "crash", "exit")] == [3, 3, 3]
    assert 3 < results["a"]["score"] < 4 and results["a"]["checks"] == results["b"]["checks"] == results["c"]["checks"]
