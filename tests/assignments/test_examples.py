"""Each example of `init` is a whole course, and the manual quotes from them."""

import ast
import importlib.util
import re

import pytest

from autograder.assignments.scaffold import start_course
from autograder.cli.teaching import Example
from autograder.kit.errors import UserError
from autograder.kit.files import read_tree
from tests.conftest import REPOSITORY, Folder

EXAMPLES = REPOSITORY / "autograder/assignments/templates/course_examples"
# The assignment, what students hand in, an edit that makes a listed mistake, its score, and a part of its hint.
CASES = {
    "pandas": ("sales", ["sales.py"], (".sum().reset_index()", ".mean().reset_index()"), 5, "average sale"),
    "classes": ("bank", ["bank.py"], ("cents > self", "cents >= self"), 7, "may be emptied"),
    "script": ("tip", ["tip.py"], ("{bill * 1.1", "{bill * 0.1"), 5, "not the tip alone"),
    "r": ("growth", ["growth.R"], ("head(levels, -1)", "levels[-1]"), 5, "earlier level"),
    "package": (
        "prices",
        ["econ/__init__.py", "econ/index.py", "econ/wages.py", "basket.csv"],
        ("100 * wage / price_index", "wage / 100 * price_index"),
        6,
        "divide by the index",
    ),
}
MARKS = {"classes": (), "r": (pytest.mark.slow, pytest.mark.needs_r)}


@pytest.mark.parametrize(
    "example", [pytest.param(kind.value, marks=MARKS.get(kind, pytest.mark.slow)) for kind in Example]
)
def test_an_example_is_released_and_grades_the_reference_the_stub_and_a_mistake(example, tmp_path):
    name, files, edit, score, hint = CASES[example]
    course = Folder(tmp_path)
    course.run("init", ".", "--example", example)
    assert [path.name for path in (course / "solutions").iterdir()] == [name]
    assert f"solutions/{name}" in course.read("README.md")
    released = course.run("release")
    assert "passes" not in released.stdout + released.stderr, "A cheat passes a check."
    for file in files:
        right = course.read(f"solutions/{name}/{file}")
        course.write({f"in/right/{file}": right, f"in/wrong/{file}": right.replace(*edit)})
        if file.endswith((".py", ".R")):
            course.write({f"in/stub/{file}": course.read(f"assignments/{name}/{file}")})
    scores = {student: result["score"] for student, result in course.grade(name, "in").items()}
    assert scores == {"right": 10, "stub": 0, "wrong": score}
    assert hint in " ".join(course.run("show", name, "wrong").stdout.split())


@pytest.mark.slow
@pytest.mark.parametrize("example", [example for example in CASES if example != "r"])
def test_an_example_catches_every_mutant(example, tmp_path):
    start_course(tmp_path, example)
    assert "(100.0%)" in Folder(tmp_path).run("verify", "--mutate").stdout


def test_without_pandas_its_example_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(UserError, match="pip install pandas"):
        start_course(tmp_path, "pandas")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("page", "example"), [("data", "pandas"), ("scripts", "script"), ("files", "package")])
def test_the_manual_quotes_the_example(page, example):
    text = (REPOSITORY / f"docs/{page}.md").read_text("utf-8")
    source = b"\n".join(read_tree(EXAMPLES / example).values()).decode()
    quoted = [
        ast.get_source_segment(block, statement)
        for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL)
        for statement in ast.parse(block).body
    ]
    assert f"--example {example}" in text
    assert quoted and [code for code in quoted if code not in source] == []
