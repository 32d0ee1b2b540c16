"""What is left of a name that a file uses twice."""

import sys

import pytest

from autograder.kit.protocol.messages import Load, LoadProblem, Start
from autograder.kit.untrusted.loader import Loader

ONE = "def exp():\n    return 1\n"
UNSTARTED = "def exp():\n    raise NotImplementedError\n"


@pytest.fixture
def load(tmp_path):
    def load(source):
        loader = Loader(Start(str(tmp_path), "_loaded_work.py", (), 0, (), ()), lambda step: None)
        loader.load(source, Load())
        return loader

    yield load
    del sys.modules["_loaded_work"]


@pytest.mark.parametrize(
    "later",
    ["exp = exp()", "a, exp = 1, 2", "for exp in [1]: pass", "del exp", "from math import *", "import math as exp"],
)
def test_a_function_outlives_a_line_that_takes_its_name(load, later):
    loader = load(ONE + later)
    assert (loader.module.exp(), loader.problems) == (1, [LoadProblem("overwrites", "exp", loader.at(3))])


@pytest.mark.parametrize(
    "later",
    [
        "exp = exp()\ndef exp():\n    return 2",
        "exp = exp()\nexp = lambda: 2",
        "def two():\n    return 2\nexp = two",
        "def doubled(f):\n    return lambda: 2 * f()\nexp = doubled(exp)",
        "if True:\n    def exp():\n        return 2",
    ],
)
def test_a_new_version_counts(load, later):
    loader = load(ONE + later)
    assert (loader.module.exp(), loader.problems) == (2, [])


def test_a_value_that_a_function_reads_stays(load):
    assert load(ONE + "exp = exp()\ndef f():\n    return exp + 1").module.f() == 2


def test_an_import_may_stand_in_for_an_unstarted_function(load):
    assert load(UNSTARTED + "from math import exp").module.exp(0) == 1


@pytest.mark.parametrize(("source", "value"), [("x = 2\nx = ...", 2), ("x = ...\nx = 2", 2), ("x = ...", ...)])
def test_the_stubs_line_for_a_variable_takes_no_answer_away(load, source, value):
    loader = load(source)
    assert (loader.module.x, loader.problems) == (value, [])


@pytest.mark.parametrize("stub", [UNSTARTED, 'def exp():\n    """Doc."""\n    raise NotImplementedError()\n'])
def test_a_stub_below_a_function_takes_no_answer_away(load, stub):
    loader = load(ONE + stub)
    assert (loader.module.exp(), loader.problems) == (1, [])


@pytest.mark.parametrize(("last", "value"), [("raise NotImplementedError", 1), ("return 2", 2)])
def test_a_class_is_replaced_only_by_one_with_new_work(load, last, value):
    kind = "class A:\n    def given(self): return 0\n    def f(self): {}\n    def g(self): {}\n"
    source = kind.format("return 1", "return 1") + kind.format("raise NotImplementedError", last)
    assert load(source).module.A().g() == value


@pytest.mark.parametrize(
    "source",
    [
        "x = y + 1\ny = 1",
        "x = ...\nx = int(math.sqrt(4))\nimport math",
        "x = y\nx += 1\ny = 1",
        "x = y + 1\ny = z\nz = 1",
        "x = sum(f(n) for n in [1, 1])\ndef f(n): return n",
        "x = y\nx = 2\ny = 1",
        "x = abs(-2)\nabs = 1",
        "from math import *\nx = floor(2.5)\nfloor = 1",
        "f = lambda: y\ndef g(): return f()\ny = 2\nx = g()",
    ],
)
def test_an_assignment_in_a_cell_waits_for_a_name_that_is_set_below(load, source):
    assert load(f"# Cell 1\n{source}").module.x == 2


def test_a_file_without_cells_runs_from_top_to_bottom(load):
    assert not hasattr(load("x = y\ny = 1").module, "x")
