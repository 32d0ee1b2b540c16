"""Rules on structure, mistakes, mutants and cheats, in one course of classes, variables and modules."""

import json
import os
import re
import subprocess
import sys

import pytest

from ..conftest import Folder

COURSE = """
title: T
seed: 12345678
assignments:
  - {id: bank, title: Bank, files: [bank.py, geo/*.py], forbid: {total: [for, while]}, require: [recursion in total]}
"""
BANK = """
from geo.shapes import area

class Overdrawn(Exception):
    pass

class Account:
    def __init__(self, cents):
        self.cents = cents

    def take(self, cents):
        ### BEGIN SOLUTION
        if cents > self.cents:
            raise Overdrawn
        self.cents -= cents
        ### END SOLUTION

def total(xs):
    ### BEGIN SOLUTION
    return xs[0] + total(xs[1:]) if xs else 0
    ### END SOLUTION

def rent(side):
    return 2 * area(side)

### BEGIN SOLUTION
RATE = 3
### END SOLUTION
"""
SHAPES = "def area(side):\n    ### BEGIN SOLUTION\n    return side * side\n    ### END SOLUTION\n"
CHECKS = """
import pytest

@pytest.mark.public
def test_total(student):
    assert student.total([1, 2, 4]) == 7

def test_take(student):
    account = student.Account(5)
    account.take(2)
    with pytest.raises(student.Overdrawn):
        account.take(9)
    assert account.cents == 3

def test_rent(student):
    assert student.rent(3) == 18

def test_rate(student):
    assert student.RATE == 3

def test_weak(student):
    assert student.geo.shapes.area(1) == 1
"""
MISTAKES = """
import bank
from autograder import mistake
from geo import shapes

@mistake("Account.take", hint="hint-method")
def takes_twice(self, cents):
    bank.Account.take(self, 2 * cents)

@mistake("Account", hint="hint-class")
class Generous(bank.Account):
    def take(self, cents):
        self.cents -= cents

@mistake("RATE", hint="hint-variable")
def percent():
    return bank.RATE * 100

@mistake("geo.shapes.area", hint="hint-module")
def cube(side):
    return shapes.area(side) * side

@mistake("total", hint="hint-function")
def product(xs):
    return [x for x in xs][-1] * 2
"""
ANSWERS = {
    "method": ("bank.py", "self.cents -= cents", "self.cents -= 2 * cents", "test_take"),
    "class": ("bank.py", "raise Overdrawn", "pass", "test_take"),
    "variable": ("bank.py", "RATE = 3", "RATE = 300", "test_rate"),
    "module": ("geo/shapes.py", "side * side", "side ** 3", "test_rent"),
}
LOOP = BANK.replace("xs[0] + total(xs[1:]) if xs else 0", "sum(x for x in xs)")


def write_course(folder):
    files = {"bank.py": BANK, "geo/shapes.py": SHAPES, "test_bank.py": CHECKS, "mistakes.py": MISTAKES}
    folder.write({"course.yml": COURSE} | {f"solutions/bank/{name}": text for name, text in files.items()})
    return folder


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    folder = write_course(Folder(tmp_path_factory.mktemp("bank")))
    for student in [*ANSWERS, "loop"]:
        folder.write({f"in/{student}/bank.py": BANK, f"in/{student}/geo/shapes.py": SHAPES})
    for student, (file, old, new, _) in ANSWERS.items():
        folder.edit(f"in/{student}/{file}", old, new)
    folder.write({"in/loop/bank.py": LOOP})
    folder.results = folder.grade("bank", "in")
    return folder


def lost(bank, student):
    return {check["id"]: check for check in bank.results[student]["checks"] if check["status"] != "passed"}


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_mistake_of_each_kind_gives_its_hint(bank, kind):
    assert list(lost(bank, kind)) == [ANSWERS[kind][3]]
    assert set(re.findall(r"hint-(\w+)", bank.read(f"grades/feedback/bank/{kind}.html"))) == {kind}


def test_a_loop_costs_only_the_checks_that_reach_it(bank):
    assert list(lost(bank, "loop")) == ["test_total"]


@pytest.mark.slow
def test_verify_names_weak_checks_and_the_laptop_holds_the_rules(bank):
    lines = bank.run("verify", "--mutate").stdout.splitlines()
    assert [line.partition("passes")[2] for line in lines if "every answer" in line] == [" `test_weak`."]
    assert [line.split(": ")[1].partition(",")[0] for line in lines if "keeps full marks" in line] == ["bank.py"]
    bank.run("release")
    bank.write({"assignments/bank/bank.py": LOOP, "assignments/bank/geo/shapes.py": SHAPES})
    environment = os.environ | {"AUTOGRADER_RESULTS": str(bank / "laptop.json")}
    command = [sys.executable, "-m", "pytest"]
    done = subprocess.run(command, cwd=bank / "assignments/bank", env=environment, capture_output=True, text=True)
    assert [result["status"] for result in json.loads(bank.read("laptop.json"))] == ["failed"]
    assert "sum(x for x in xs)" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "named"), [("recursion in totl", "`total`"), ("recursion in geo.shapes.area", "line 1")]
)
def test_verify_refuses_a_rule_that_the_reference_lacks_or_breaks(tmp_path, rule, named):
    folder = write_course(Folder(tmp_path))
    folder.edit("course.yml", "recursion in total", rule)
    assert named in folder.refusal("verify")
