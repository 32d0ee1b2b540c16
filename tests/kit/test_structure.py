"""Rules on structure, decided from the source."""

import pytest
from pydantic import ValidationError

from autograder.course.model import Assignment
from autograder.kit.checks.structure import names_in_probe, notes_on, rules_of, watched_names, with_rules
from autograder.kit.dialect import Dialect
from autograder.kit.results import CheckResult
from autograder.kit.work import RunConfig, Work

PASSED = CheckResult("c", "c", True, "passed", 1, 1)
LOOP = "def h(xs):\n    for x in xs: pass\n"
ACCOUNT = "class A:\n def take(self): self.items.pop()\n def pop(self):\n  while 1: pass\n"
ACCOUNT += " def __str__(self):\n  while 1: pass\n"


def config_of(forbid, require, starter):
    return RunConfig(rules=rules_of(forbid, require, starter, Dialect()))


def lost_at(source, forbid=(), require=(), names=("f",), starter="", **beside):
    beside = {f"{name.replace('_', '/')}.py": text.encode() for name, text in beside.items()}
    config = config_of(forbid, require, lambda: Work.of("w", starter))
    result = with_rules(PASSED, Work.of("w", source, beside), config, names)
    assert (result.score == 0) == (result.where is not None)
    return result.where and result.where.line


@pytest.mark.parametrize(
    ("rule", "source", "line"),
    [
        ("for", "def f(xs):\n    for x in xs: pass", 2),
        ("for", "def f(xs):\n    return sum(x for x in xs)", 2),
        ("while", "def f(xs):\n    for x in xs: pass", None),
        ("for in f", LOOP + "def f(xs): return h(xs)", 2),
        ("for in f", LOOP + "def f(h): return h(1)", None),
        ("for in h", LOOP + "def f(xs): return h(xs)", 2),
        ("for in h", "def h(): pass\ndef f(xs): return [h() for x in xs]", None),
        ("for", LOOP + "def f(xs): return 1\nfor i in range(3): print(f(i), h(i))", None),
        ("for", "def f(xs): return 1\nf = [f(x) for x in y]", None),
        ("for", "def f(xs): return N\nN = 1\nif __name__ == '__main__':\n for N in y: pass", None),
        ("for", LOOP.replace("h(", "f(") + "def f(xs): return 1", None),
        ("for", LOOP.replace("h(", "f(") + "old = f\ndef f(xs): return old(xs)", 2),
        ("for", LOOP.replace("h(", "f(") + "def f(xs): raise NotImplementedError", 2),
        ("for", "# %%\nf = h([1])\n" + LOOP, 4),
        ("for in f", LOOP + "f = h", 2),
        ("for in f", "f = lambda xs: [x for x in xs]", 1),
        ("for", LOOP + "@h\ndef f(): pass", 2),
        ("for", LOOP + "def f(xs, g=h): return g(xs)", 2),
        ("for", LOOP + "def f(xs): return globals()['h'](xs)", 2),
        ("for", "def f(xs):\n\n    return eval('[x for x in xs]')", 3),
        ("for", "def f(xs):\n    return 'for x in xs: pass'", None),
        ("for", "T = []\nfor i in range(9): T.append(i)\ndef f(n): return T[n]", 2),
        ("for", "class H:\n def go(self):\n  for x in y: pass\ndef f(): return H().go()", 3),
        ("for", "class H:\n def __call__(self):\n  for x in y: pass\nf = H()", 3),
        ("for", "def f(xs):\n    for x in xs: pass\ndef broken(:\n", 2),
        ("import numpy", "import numpy as np\ndef f(x): return np.sum(x)", 2),
        ("import numpy", "import numpy as np\ndef f(x: np.ndarray): return x\nnp.ones(1)", None),
        ("import numpy", "def f(x):\n    from numpy.linalg import inv", 2),
        ("import numpy", "from numpy import *\ndef f(x): return sum(x)", 2),
        ("import numpy", "def f(x): return __import__('numpy').sum(x)", 1),
        ("import numpy", "import numpyro\ndef f(x): return numpyro.sum(x)", None),
        ("sum in f", "add = sum\ndef f(x): return add(x)", 1),
        ("sum in f", "def f(x):\n    sum = 0\n    return sum", None),
        ("recursion", "def f(n): return f(n - 1)", 1),
        ("recursion", "def f(n):\n    f.calls += 1", None),
    ],
)
def test_what_is_forbidden_costs_the_checks_that_reach_it(rule, source, line):
    assert lost_at(source, [rule]) == line


@pytest.mark.parametrize(
    ("source", "is_recursive"),
    [
        ("def f(n): return n and f(n - 1)", True),
        ("def f(n): return g(n)\ndef g(n): return f(n - 1)", True),
        ("def f(n):\n    def go(k): return go(k - 1)\n    return go(n)", True),
        ("def g(t): return list(map(g, t))\ndef f(t): return g(t)", True),
        ("f = lambda n: n and f(n - 1)", True),
        ("import math\ndef f(n): return math.f(n)", False),
        ("from math import factorial as f", False),
        ("import math\nf = math.factorial", False),
        ("def f(n):\n    return 1\n    f(n)", False),
        ("def f(n):\n    if False: f(n)\n    f\n    return 1", False),
        ("def f(n):\n    def go(): go()\n    return 1", False),
        ("def f(n):\n    f = 1\n    return f\nprint(f(3))", False),
        ("def g(n): g(n)\ndef f(n): return 1", False),
    ],
)
@pytest.mark.parametrize("rule", ["recursion", "recursion in f"])
def test_recursion_is_required(rule, source, is_recursive):
    assert (lost_at(source, require=[rule]) is None) == is_recursive


def test_methods_are_reached_one_by_one():
    assert [lost_at(ACCOUNT, ["while"], names=["A", name]) for name in ("take", "pop", "__str__")] == [None, 4, 6]
    assert [lost_at(ACCOUNT, ["while in A.pop"], names=["A", name]) for name in ("pop", "__str__")] == [4, None]
    tree = "class T:\n def size(self): return 1 + self.left.size()\n def top(self): return 1"
    assert [lost_at(tree, require=["recursion"], names=["T", name]) for name in ("size", "top")] == [None, 3]


@pytest.mark.parametrize(
    "source",
    ["from geo.util import h as f", "import geo.util\ndef f(): geo.util.h()", "from geo.util import *\nf = h"],
)
def test_a_rule_follows_imports(source):
    assert lost_at(source, ["for in f"], geo_util=LOOP) == 2
    assert lost_at("", ["for in geo.util.h"], names=["geo.util.h"], geo_util=LOOP) == 2


def test_a_function_may_share_the_name_of_its_module():
    assert lost_at(LOOP.replace("h(", "w("), ["for in w"], names=["w.w"]) == 2


def test_a_method_of_an_object_from_an_earlier_check_is_reached():
    assert lost_at(ACCOUNT, ["while"], names=["pop"]) == 4


def test_a_script_is_reached_whole():
    source = LOOP + "if __name__ == '__main__':\n    while input(): pass"
    assert [lost_at(source, [rule], names=["__main__"]) for rule in ("for", "while")] == [None, 4]


def test_given_code_costs_and_earns_nothing():
    starter = LOOP + "def r(n): r(n)\ndef f(xs):\n    for x in xs:\n        raise NotImplementedError\n"
    done = starter.replace("raise NotImplementedError", "h(r(x))")
    assert lost_at(done, ["for", "recursion"], starter=starter) is None
    assert lost_at(done + "    for x in xs: pass", ["for"], starter=starter) == 7
    assert lost_at(done, require=["recursion in f"], starter=starter) == 4
    assert notes_on(Work.of("w", starter), config_of(["for"], ["recursion in f"], lambda: Work.of("w", starter))) == []


def test_a_function_that_no_check_reaches_gets_a_note():
    notes = notes_on(Work.of("w", LOOP + "for i in y: pass"), config_of(["for"], [], lambda: Work.of("w", "")))
    assert [(note.cause.code, note.where.line) for note in notes] == [("breaks_rule", 2)]


def test_a_probe_reaches_what_it_names():
    inner = lambda module: module.total  # noqa: E731
    assert {"total", "mean"} <= names_in_probe(lambda module, name: inner(module), ["mean"])


@pytest.mark.parametrize(
    "typed",
    [
        ["for in total", "while in total"],
        {"total": ["for", "while"]},
        [{"total()": "for loops, while loops"}],
        [{"for": "total"}, {"while": ["total"]}],
        "loops in total",
    ],
)
def test_a_rule_has_one_spelling(typed):
    assert Assignment(id="a", title="a", forbid=typed).forbid == ["for in total", "while in total"]


@pytest.mark.parametrize("keys", [{"forbid": ["for in"]}, {"forbid": ["goto x"]}, {"require": ["recursoin"]}])
def test_an_unknown_rule_is_refused(keys):
    with pytest.raises(ValidationError):
        Assignment(id="a", title="a", **keys)


def test_only_plain_names_are_watched_as_the_work_runs():
    assert watched_names(["for", "sum", "sum in f", "import numpy", "numpy.sum"]) == ("sum", "numpy.sum")
