"""A pure check runs once for equal answers, and no score depends on that. One worker grades each class, in order."""

import builtins
import sys
import textwrap
from pathlib import Path
from types import ModuleType

import pytest

from autograder.grading.purity import state_of
from autograder.kit.libraries import libraries_for

REFERENCE = """
    import time

    def double(x):
        return 2 * x

    def echo(x):
        return x
"""
HEAD = """
    import pathlib, pytest, numpy as np

    def count():
        folder = pathlib.Path({folder!r})
        (folder / str(len(list(folder.iterdir())))).symlink_to("a side effect that no real check has")
"""


@pytest.fixture
def grade(course, tmp_path):
    """Return a function that grades works, which each add code to the reference, and counts the calls of `count`."""

    def run(checks, works, reference=REFERENCE, language="py"):
        checks = textwrap.dedent(HEAD.format(folder=str(tmp_path))) + textwrap.dedent(checks)
        course.write({"course.yml": "title: T\nseed: 7\nassignments: [{id: w, title: W, limits: {seconds: 0.5}}]\n"})
        course.write({f"solutions/w/w.{language}": reference, "solutions/w/test_w.py": checks})
        for number, added in enumerate(works):
            course.write({f"in/s{number}/w.{language}": "\n" * number + textwrap.dedent(reference) + added + "\n"})
        results = course.grade("w", "in", "--jobs", 1)
        statuses = [" ".join(check["status"] for check in results[name]["checks"]) for name in sorted(results)]
        return statuses, len(list(tmp_path.iterdir()))

    return run


PURE = REFERENCE.replace("    import time\n", "")
SERIES = """
    def test_series(student, reference, rng):
        count()
        for x in [1, 2, 3, int(rng.integers(10, 99))]:
            assert student.double(x) == pytest.approx(reference.double(x))
"""


def test_a_check_runs_once_for_each_series_of_answers(grade):
    as_float = "def double(x): return 2.0 * x"
    assert grade(SERIES, ["", "", as_float, "", as_float], PURE) == (["passed"] * 5, 2)


def test_work_that_leaves_a_transcript_halfway_gets_its_own_verdict(grade):
    at_3 = ["return 7", "raise ValueError", "import os; os._exit(1)", "return (lambda: 0)", "return 6.0"]
    works = [f"def double(x):\n    if x == 3: {line}\n    return 2 * x" for line in at_3]
    loops = "def double(x):\n    while x == 3: pass\n    return 2 * x"
    statuses, _ = grade(SERIES, ["", *works, loops, ""], PURE)
    assert statuses == ["passed", "failed", "failed", "crashed", "failed", "passed", "timeout", "passed"]


def test_no_question_is_asked_twice_and_the_time_limit_is_one(grade):
    once = "seen = []\ndef double(x):\n    seen.append(x)\n    return 2.0 * x if x == 3 else x * 2 // seen.count(x)"
    burn = "import time\ndef double(x):\n    end = time.process_time() + {1: 0.4, 3: 0.4}.get(x, 0)\n"
    burn += "    while time.process_time() < end: pass\n    return 2 * x + (x == 2) * 1e-9 if x == 2 else 2 * x"
    assert grade(SERIES, ["", once, burn], PURE)[0] == ["passed", "passed", "timeout"]


def test_a_check_with_a_clock_always_runs(grade):
    checks = """
        from time import perf_counter

        def elapsed(start):
            return perf_counter() - start

        def test_quick(student):
            start = perf_counter()
            count()
            assert student.double(1) == 2 and elapsed(start) >= 0
    """
    assert grade(checks, ["", "", ""]) == (["passed"] * 3, 3)


def test_a_reference_that_can_reach_a_clock_is_always_asked(grade):
    assert grade(SERIES, ["", "", ""]) == (["passed"] * 3, 3)


@pytest.mark.parametrize(
    ("keep", "kept"),
    [
        ("KEPT[:] = [y]", "KEPT[0]"),
        ("reference.keep(y)", "reference.kept()"),
        ("pytest.kept = y", "pytest.kept"),
        ("(lambda library: library.kept.update(y=y))(pytest)", "getattr(pytest, 'kept')['y']"),
        ("FILE.write_text(str(y))", "int(FILE.read_text())"),
        ("np.set_printoptions(precision=y)", "np.get_printoptions()['precision']"),
    ],
)
def test_checks_that_share_state_judge_each_work_by_its_own(grade, tmp_path, keep, kept):
    checks = f"""
        KEPT, FILE, pytest.kept = [], pathlib.Path({str(tmp_path / "kept")!r}), {{}}

        def test_first(student, reference):
            y = student.double(1)
            {keep}

        def test_second(student, reference):
            assert student.echo(2) == {kept}
    """
    reference = PURE + "\n    STATE = {}\n    def keep(y): STATE['y'] = y\n    def kept(): return STATE['y']\n"
    wrong = "def double(x): return 3"
    statuses, _ = grade(checks, ["", "", wrong, wrong, "", wrong, ""], reference)
    assert [status == "passed passed" for status in statuses] == [True, True, False, False, True, False, True]


def test_parameters_that_come_from_the_work_are_each_work_s_own(grade):
    checks = """
        from w import double, echo

        def test_first():
            assert echo(1) == 1

        @pytest.mark.parametrize("twice", [double(4)])
        def test_second(twice):
            assert echo(8) == twice
    """
    statuses, _ = grade(checks, ["", "", "def double(x): return 3", ""], PURE)
    assert statuses == ["passed passed", "passed passed", "passed failed", "passed passed"]


def test_a_check_that_times_the_reference_s_script_runs_it_each_time(grade):
    checks = """
        import time

        def test_takes_time(script):
            start = time.perf_counter()
            expected = script.reference().stdout
            assert time.perf_counter() - start > 0.05 and script().stdout == expected
    """
    assert (
        grade(checks, ["", "", ""], "import select\nselect.select([], [], [], 0.05)\nprint(1)\n")[0] == ["passed"] * 3
    )


def test_work_may_ask_matplotlib_for_a_window(grade):
    window = "import matplotlib\ndef double(x):\n    matplotlib.use('TkAgg')\n    return 2 * x"
    assert grade(SERIES, [window], PURE)[0] == ["passed"]


def test_a_check_that_asks_otherwise_each_time_loses_its_transcripts(grade):
    checks = """
        import random

        def test_any(student):
            x = random.SystemRandom().getrandbits(60)
            assert student.double(x) == pytest.approx(2 * x)
    """
    works = ["", "def double(x): return 2.0 * x", "def double(x): return x", ""]
    assert grade(checks, works)[0] == ["passed", "passed", "failed", "passed"]


@pytest.mark.needs_r
@pytest.mark.parametrize(("body", "is_once"), [("2 * x", True), ("{ calls <<- 1; 2 * x }", False)])
def test_a_reference_in_r_counts_as_pure_unless_it_may_remember(grade, body, is_once):
    statuses, runs = grade(SERIES, [""] * 4, f"double <- function(x) {body}\n", "R")
    assert statuses == ["passed"] * 4
    assert (runs < 4) == is_once


def test_a_script_that_reads_the_clock_is_run_anew_for_each_student(grade, tmp_path):
    checks = """
        def test_fresh(script):
            before = __import__("time").time()
            assert script().stdout and float(script.reference().stdout) >= before
    """
    assert grade(checks, ["", "", ""], "import sys, time\nprint(time.time())\n")[0] == ["passed"] * 3


@pytest.fixture
def namespace_of(monkeypatch):
    """Return a function that runs code as a file of checks. The code may keep something as `kept` on a library."""
    for library in (pytest, builtins):
        monkeypatch.setattr(library, "kept", None, raising=False)

    def run(code):
        module = ModuleType("test_it")
        module.__file__ = "/course/test_it.py"
        monkeypatch.setitem(sys.modules, "test_it", module)
        exec(code, vars(module))
        return vars(module)

    return run


@pytest.mark.parametrize(
    "code",
    [
        "import time\ndef check(): time.time()",
        "def check():\n    import time",
        "from time import time as t\ndef helper(): return t()\ndef check(): return [helper() for _ in 'a']",
        "import time\ndef check(clock=time.monotonic): pass",
        "import time\nCLOCKS = {'a': time.time}\ndef check(): CLOCKS",
        "import datetime\ndef check(): datetime.date.today()",
        "import functools\n@functools.cache\ndef store(): return {}\ndef check(): store()",
        "items = (n for n in range(9))\ndef check(): next(items)",
        "def check(): globals()['x']",
        "from datetime import datetime\nclock = datetime.now\ndef check(): clock()",
        "import pytest\ndef check(): pytest.kept = 1",
        "def check():\n    import pytest\n    pytest.kept = 1",
        "from decimal import getcontext as context\ndef check():\n    own = context()\n    own.prec = 3",
        "from numpy import set_printoptions as show\ndef check(): show(precision=2)",
        "BIG = bytes(2**21)\ndef check(): BIG",
        "import pytest, time\npytest.kept = time.perf_counter\ndef check(): pytest.kept()",
        "from datetime import datetime\ndef check(): getattr(datetime, 'now')()",
        "import numpy as np\ndef check(): np.datetime64('now')",
        "import numpy as np\ndef check(): np.load('a.npy', mmap_mode='r+')",
        "import scipy.io\ndef check(): scipy.io.mmwrite('a', [[1]])",
        "import time\nclass Clock:\n    def __new__(cls): return time.time()\ndef check(): Clock()",
        pytest.param("from torch.utils.benchmark import timer\ndef check(): timer()", marks=pytest.mark.slow),
        pytest.param("import torch\nY = torch.ones(1).requires_grad_() * 2\ndef check(): Y", marks=pytest.mark.slow),
    ],
)
def test_what_is_not_pure(namespace_of, code):
    assert state_of(namespace_of(code)["check"], Path("/course")) is None


@pytest.mark.parametrize(
    "code",
    [
        "import heapq, random\ndef check(): heapq.heapify([random.choice([1]), random.random()])",
        "import numpy as np, pytest\ndef check(): np.abs(np.random.normal()) == pytest.approx(np.pi)",
        "import pandas as pd\nTABLE = pd.DataFrame({'a': [1], 'b': ['x']})\ndef check(): TABLE.a.sum()",
        "Model = dict[str, list[float]]\ndef check(): Model",
        "import dataclasses\n@dataclasses.dataclass\nclass Case:\n    x: int\nCASE = Case(1)\ndef check(): CASE.x",
    ],
)
def test_usual_code_leaves_the_state_as_it_is(namespace_of, code):
    check, folder = namespace_of(code)["check"], Path("/course")
    before = state_of(check, folder)
    check()
    assert before and state_of(check, folder) == before


KEEPER = """
import collections, enum
class Keeper({}):
    {}
    def keep(self): self.y = 1
KEEPER = {}
def check(): KEEPER.keep()
"""


@pytest.mark.parametrize(
    "code",
    [
        "N = 0\ndef check():\n    global N\n    N += 1",
        "import numpy as np\nA = np.zeros(3)\ndef bump(): A[1] += 1\ndef check(): bump()",
        "import numpy as np\nRNG = np.random.default_rng(0)\ndef check(): RNG.normal()",
        "def check(seen=[]): seen.append(1)",
        "import pytest\npytest.kept = []\ndef check(): pytest.kept.append(1)",
        "import pytest\npytest.kept = []\ndef check(): getattr(pytest, 'kept').append(1)",
        "import pytest\npytest.kept = [].append\ndef check(): pytest.kept(1)",
        "import pytest\ndef keep(library): library.kept = 1\ndef check(): keep(pytest)",
        "import pytest\npytest.kept = []\ndef check():\n    from pytest import kept\n    kept.append(1)",
        "import builtins\nbuiltins.kept = []\ndef check(): kept.append(1)",
        "K = []\nclass One:\n    def __new__(cls): return K\ndef check(): One().append(1)",
        "class M(type):\n    def __call__(cls, k=[]): k.append(1)\nclass A(metaclass=M): pass\ndef check(): A()",
        "import test_it\ndef __getattr__(name, seen=[]): seen.append(name)\ndef check(): test_it.anything",
        KEEPER.format("", "__getstate__ = lambda self: None", "Keeper()"),
        KEEPER.format("", "__slots__, __getstate__ = ['y'], lambda self: None", "Keeper()"),
        KEEPER.format("collections.Counter", "", "Keeper()"),
        KEEPER.format("enum.Enum", "A = 1", "Keeper.A"),
        pytest.param(
            "import torch\nW = torch.ones(1, requires_grad=True)\ndef check(): W.sum().backward()",
            marks=pytest.mark.slow,
        ),
        "def make():\n    n = [0]\n    return lambda: n.append(1)\ncheck = make()",
    ],
)
def test_the_state_shows_each_change(namespace_of, code):
    check, folder = namespace_of(code)["check"], Path("/course")
    before = state_of(check, folder)
    assert before and state_of(check, folder) == before
    check()
    assert state_of(check, folder) not in (before, None)


@pytest.mark.parametrize(
    ("code", "libraries"),
    [
        ("import numpy as np, pandas as pd", ("pandas",)),
        ("def f():\n    from sklearn.metrics import r2_score", ("scipy", "pandas", "sklearn")),
        ("import matplotlib as mpl\nimport torch.nn", ("torch", "matplotlib.pyplot")),
        ("import os; import scipy\ntry: import torch\nexcept ImportError: pass", ("torch", "scipy")),
        ("def test_it():\n    torch = pytest.importorskip('torch')", ("torch",)),
        ("# import pandas\nimport pandas_helper\nfrom mine import torch", ()),
    ],
)
def test_slow_libraries_are_found_in_a_fixed_order(code, libraries):
    assert libraries_for(code) == libraries
