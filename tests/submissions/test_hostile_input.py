"""Inputs that once crashed or stalled a parser. benchmarks/fuzz.py looks for more.

Nothing here is timed. What Python is given to parse is counted, and a pattern gets an input that it would never finish.
"""

import ast
import json

import pytest

from autograder.integrations.lms import blackboard, brightspace, canvas, moodle
from autograder.kit.cells import as_python
from autograder.kit.errors import UserError
from autograder.kit.files import zip_bytes
from autograder.kit.statements import Broken, split
from autograder.languages.finding import find_module
from autograder.languages.found import Wanted
from autograder.languages.other_files import is_named_for
from autograder.languages.python.reading import PYTHON
from autograder.languages.python.starter import make_stub
from autograder.languages.release import Release
from autograder.languages.unusable import Unusable
from autograder.submissions.entries import Reader

REGION = "def f(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION\n"
GOOD = "def good():\n    return 1\n"
WANTED = Wanted("work.py", [Release({"work.py": b""}, "work.py")], ("good",))


@pytest.fixture
def parse_at_most(monkeypatch):
    """Return a function that sets how many characters Python may be given to parse."""
    parse = ast.parse

    def allow(characters):
        def counted(source, *args, **options):
            nonlocal characters
            characters -= len(source)
            if characters < 0:
                monkeypatch.undo()
                pytest.fail("the same text was parsed too many times")
            return parse(source, *args, **options)

        monkeypatch.setattr(ast, "parse", counted)

    return allow


@pytest.mark.parametrize("piece", ["x = (\n", " def f(): pass\n", "x = 1 + \\\n"])
def test_a_file_of_broken_lines_is_not_read_again_for_each(parse_at_most, piece):
    source = f"x = 1\n{piece * 5000}$\n{GOOD}"
    parse_at_most(4 * len(source) + 1_100_000)
    last = split(source)[-1]
    assert isinstance(last, ast.FunctionDef) and last.name == "good"


def test_many_open_brackets_do_not_cost_a_later_function_its_margin_lines():
    source = "def bad():\n    return (1\n" * 300 + 'def good():\n    """Text\nat the margin."""\n    return [\n1]\n'
    assert [isinstance(piece, Broken) for piece in split(source)] == [True] * 300 + [False]


def test_a_huge_cell_is_not_read_again_for_each_magic(parse_at_most):
    cell = "!ls\n" * 100 + "x = 1\n" * 50_000
    parse_at_most(11 * len(cell))
    assert as_python(cell).startswith("get_ipython().system(")


def test_many_cells_of_magics_share_one_allowance(parse_at_most):
    cells = [{"cell_type": "code", "source": source} for source in [GOOD, *[f"!{'a' * 100}\n" * 100] * 50]]
    parse_at_most(6_000_000)
    assert GOOD in find_module({"work.ipynb": json.dumps({"cells": cells}).encode()}, WANTED, PYTHON).work.source


def test_an_f_string_with_endless_fields_is_never_given_to_python(parse_at_most):
    parse_at_most(1000)
    broken, good = split("x = f'" + "{x}" * 300_000 + f"'\n{GOOD}")
    assert "too many braces" in broken.message and good.name == "good"


def test_reading_stops_after_ten_thousand_errors():
    good, *broken = split(GOOD + "$\n" * 500_000)
    assert good.name == "good" and len(broken) == 10_001 and "too many errors" in broken[-1].message


def test_a_long_run_of_spaces_is_no_magic():
    cell = "x = 1\n" + " " * 900_000 + "$"
    assert as_python(cell) == cell


def test_a_notebook_is_not_read_again_for_each_step(parse_at_most):
    cell = GOOD * 1000
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell}]}).encode()
    parse_at_most(3 * len(cell))
    assert cell in find_module({"work.ipynb": notebook}, WANTED, PYTHON).work.source


@pytest.mark.parametrize("marks", [" copy" * 60, " copy 1" * 60, " " * 900])
def test_a_name_that_only_starts_like_a_copy_is_not_one(marks):
    assert not is_named_for(f"work{marks}x.py", "work")
    assert is_named_for(f"work{marks}.py", "work")


def test_a_path_too_long_for_any_disk_needs_a_person():
    upload = {"work.zip": zip_bytes({"work.py": GOOD.encode(), ".py" * 20_000 + "x": b"", "a" + " " * 60_000: b""})}
    with pytest.raises(Unusable) as refused:
        Reader().unzip(upload)
    assert refused.value.code == "path_too_long"


@pytest.mark.parametrize(
    ("lms", "name"),
    [
        (blackboard, "a_" * 500_000),
        (brightspace, "1-1 - " + "a- " * 300_000),
        (canvas, "a_1_1_" * 100_000),
        (moodle, "a_1_assignsubmission_file_" * 30_000),
    ],
    ids=["blackboard", "brightspace", "canvas", "moodle"],
)
def test_an_endless_name_is_no_lms_name(lms, name):
    assert lms.parse_name(name) is None


@pytest.mark.parametrize(
    "ending", ["cl\n    pass\n", "\0", "x = " + "-" * 20_000 + "1\n"], ids=["indent", "nul", "deep"]
)
def test_a_reference_that_is_not_python_is_explained(ending):
    with pytest.raises(UserError, match=r"work\.py, line \d+: this is not valid Python"):
        make_stub(REGION + ending, "work.py")


def test_a_reference_is_not_read_again_for_each_region(parse_at_most):
    source = REGION * 2000
    parse_at_most(3 * len(source))
    assert make_stub(source, "work.py").count("raise NotImplementedError") == 2000
