"""A reference that is a notebook, or a file in jupytext's percent format."""

import base64
import json
import subprocess
import sys

import nbclient
import nbformat
import pytest

from autograder.course.loading import load_course
from autograder.grading.solution import Solution
from autograder.kit.errors import UserError
from autograder.languages.found import Wanted
from autograder.languages.notebook import Cell
from autograder.languages.python.notebook_work import notebook_source
from autograder.languages.python.percent import read_percent, with_notebook_as_file
from autograder.languages.python.reading import PYTHON
from autograder.languages.release import Release
from autograder.languages.starters import Starters

from ..conftest import Folder


def solved(code, indent=""):
    return "\n".join(indent + line for line in ("### BEGIN SOLUTION", code, "### END SOLUTION"))


CELLS = [
    ("markdown", "# Huffman coding: prices\n\n![chart](attachment:a%20b.png)"),
    ("code", "%config Completer.use_jedi = False\nimport pandas as pd\nsales = pd.DataFrame({'price': [2, 4, None]})"),
    ("markdown", "## 1\nDrop the empty rows."),
    ("code", solved("sales = sales.dropna()")),
    ("code", "sales['price'] = sales['price'] * 10\nsales.head()"),
    ("markdown", "## 2\nFind the mean.\n%% is no marker here."),
    ("code", solved("mean_price = sales.price.mean()")),
    ("code", "print(round(mean_price, 1))"),
    ("markdown", "## 3\nDouble a table."),
    ("code", f"def double(table):\n{solved('return table.mul(2)', '    ')}"),
    ("markdown", "That is all."),
]
CHECKS = """
import pandas as pd
import pytest
from autograder import assert_close

@pytest.mark.public
@pytest.mark.points(1)
def test_rows(student):
    assert len(student.sales) == 2

@pytest.mark.public
@pytest.mark.points(1)
def test_mean(student):
    assert student.mean_price > 10

@pytest.mark.public
@pytest.mark.points(1)
def test_double(student):
    assert_close(student.double(pd.DataFrame({"a": [1]})), pd.DataFrame({"a": [2]}))

@pytest.mark.points(2)
def test_hidden(student, reference):
    assert_close(student.mean_price, reference.mean_price)
    assert_close(student.double(reference.sales), reference.double(reference.sales))
"""
COURSE = """
title: T
seed: 12345678
assignments:
  - {id: lab, title: Lab, questions: [{id: why, title: Why, rubric: {Clear: 1}, prompt: Explain.}]}
"""


def notebook(cells, output="an output of the reference"):
    shown = [{"output_type": "stream", "name": "stdout", "text": output}]
    made = [{"cell_type": kind, "source": text, "outputs": shown} for kind, text in cells]
    made[0]["attachments"] = {"a b.png": {"image/png": base64.b64encode(b"picture").decode()}}
    return json.dumps({"cells": made, "nbformat": 4}).encode()


@pytest.fixture
def course(tmp_path):
    folder = Folder(tmp_path)
    folder.write(
        {"course.yml": COURSE, "solutions/lab/lab.ipynb": notebook(CELLS), "solutions/lab/test_lab.py": CHECKS}
    )
    return folder


def test_a_percent_file_is_cut_into_cells():
    source = (
        "# ---\n# jupyter:\n#   jupytext: {}\n# ---\n\nimport os\n\n"
        '# %% Title [markdown] tags=["a"]\n# # One\n#\n# Two\n\n'
        '#%%\n# %matplotlib inline\ntext = """\n# %%\n"""\n\n'
        '# %% [md]\n"""\nThree\n"""\n\n'
        "# %% [raw]\n# Four\nx = 1\n"
    )
    assert [(cell.kind, cell.text) for cell in read_percent(source)] == [
        ("code", "import os"),
        ("markdown", "# One\n\nTwo"),
        ("code", '%matplotlib inline\ntext = """\n# %%\n"""'),
        ("markdown", "Three"),
        ("raw", "Four"),
        ("code", "x = 1"),
    ]
    assert read_percent("# %%time\nx = 1\n") == []


@pytest.mark.parametrize(
    "bad",
    [("code", "x = ("), ("code", "### BEGIN SOLUTION"), ("code", "%%bash\nls"), ("markdown", solved("Because."))],
)
def test_a_bad_cell_is_named(bad):
    with pytest.raises(UserError, match=r"lab\.ipynb, cell 2"):
        with_notebook_as_file({"lab.ipynb": notebook([CELLS[0], bad])}, "lab")


def test_only_code_changes_the_hash_of_the_checks(course):
    def checks_hash(content):
        course.write({"solutions/lab/lab.ipynb": content})
        return Solution.read(load_course(course.path), "lab").checks_hash()

    first = checks_hash(notebook(CELLS))
    assert checks_hash(notebook([("markdown", "New"), *CELLS[:-1]], "another output")) == first
    assert checks_hash(notebook([*CELLS, ("code", "x = 1")])) != first


def test_given_code_that_needs_an_answer_stays_below_it():
    given = ["RATE = 2", "first = double(RATE)", "print(first, best)"]
    stub = "\n".join(["def double(x):\n    raise NotImplementedError", "best = ...", *given])
    starters = Starters(Wanted("lab.py", [Release({"lab.py": stub.encode()}, "lab.py")], ("double", "best")), PYTHON)
    cells = [Cell("code", text, {}) for text in ("def double(x):\n    return x * RATE", "best = 1", *given[1:])]
    namespace = {}
    exec(notebook_source(cells, starters).text, namespace)
    assert (namespace["first"], namespace["best"]) == (4, 1)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["ipynb", "py"])
def test_the_released_notebook_keeps_the_prose_runs_its_checks_and_is_graded(course, form):
    if form == "py":
        (course / "solutions/lab/lab.ipynb").unlink()
        files = with_notebook_as_file({"lab.ipynb": notebook(CELLS)}, "lab")
        course.write({f"solutions/lab/{name}": content for name, content in files.items()})
    course.run("verify")
    assert subprocess.run([sys.executable, "-m", "pytest", "-q", "solutions/lab"], cwd=course.path).returncode == 0
    course.run("release")
    text = course.read("assignments/lab/lab.ipynb")
    assert not any(secret in text for secret in ("an output of", "dropna", "price.mean", "mul(2)"))
    released = nbformat.reads(text, 4)
    nbformat.validate(released)
    assert "data:image/png" in released.cells[0].source
    outline = [cell.source.split("\n")[0] for cell in released.cells[3:] if cell.source.startswith(("## ", "run_"))]
    assert outline == [
        *("## 1", 'run_checks("test_rows")', "## 2", 'run_checks("test_mean")', "## 3", 'run_checks("test_double")')
    ]
    assert released.cells[-1].cell_type == "code" and "ANSWER_WHY" in released.cells[-1].source

    answers = [
        "sales = sales[sales.price > 0]",
        "mean_price = sum(sales.price) / len(sales)",
        "def double(t): return t + t",
    ]
    for cell, answer in zip([cell for cell in released.cells if "YOUR CODE HERE" in cell.source], answers, strict=True):
        cell.source = answer
    course.write(
        {"uploads/blank/lab.ipynb": text.encode(), "uploads/done/lab.ipynb": nbformat.writes(released).encode()}
    )
    results = course.grade("lab", "uploads")
    assert {name: result["score"] for name, result in results.items()} == {"blank": 0, "done": 5}
    if form == "ipynb":
        course.write({"laptop/empty": ""})
        nbclient.execute(released, cwd=course / "laptop")
        shown = [cell.outputs[0].text for cell in released.cells if cell.source.startswith("run_checks")]
        assert len(shown) == 3 and all("1 of 1" in text for text in shown), shown
