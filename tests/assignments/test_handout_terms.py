"""What the end of every handout says about slip days, packages and rules."""

import pytest

from autograder.assignments.handout import grading_packages, render_handout
from autograder.course.loading import load_course
from autograder.grading.solution import Solution
from autograder.kit.checks.check import Check
from autograder.kit.errors import UserError


def read(course, own, settings=""):
    course.write({"course.yml": f"title: T\n{settings}\nassignments: [{{id: interest, title: I, {own}}}]"})
    (course / "solutions/interest/README.md").unlink()
    loaded = load_course(course.path)
    return loaded, Solution.read(loaded, "interest")


@pytest.mark.parametrize(
    ("own", "packages"),
    [
        ("", ["jinja2", "numpy"]),
        ("requirements: [PyYAML>=6, not-installed-here]", ["jinja2", "numpy", "yaml"]),
        ("forbid: [import numpy, jinja2]", []),
        ("forbid: [numpy.sum, import jinja2 in balance]", ["jinja2", "numpy"]),
    ],
)
def test_the_packages_are_those_that_grading_has_and_allows(course, own, packages):
    course.edit("solutions/interest/interest.py", "def balance(", "import json, jinja2\ndef balance(")
    course.write({"solutions/interest/explore.py": "import matplotlib"})
    assert grading_packages(read(course, own)[1]) == packages


@pytest.mark.parametrize(
    ("own", "slip_days", "is_defined"),
    [("due: 2020-01-01", 1, True), ("due: 2020-01-01", 0, False), ("graded: false", 1, False)],
)
def test_slip_days_are_defined_only_where_they_can_be_used(course, own, slip_days, is_defined):
    handout = render_handout(*read(course, own, f"late: {{penalty: 10}}\nslip_days: {slip_days}"), [])["README.md"]
    assert (b"**slip day**" in handout) == (b"slip day" in handout) == is_defined


def test_each_rule_is_named(course):
    handout = render_handout(*read(course, "forbid: [sum, while in balance], require: [recursion]"), [])["README.md"]
    assert all(words in handout for words in (b"`sum`", b"`while` loop in `balance`", b"recursion"))


@pytest.mark.parametrize(
    ("public", "words"),
    [
        ([False], b"worth 1 point. They are all hidden, so you cannot run them yourself.\n\n"),
        ([True], b"worth 1 point. You can run them all yourself.\n\n"),
        ([True, False], b"worth 2 points. The public ones, which you can run yourself, carry 1 of them.\nHidden"),
    ],
)
def test_the_handout_says_what_students_can_run(course, public, words):
    checks = [Check(f"c{n}", f"c{n}", "c", is_public, 1) for n, is_public in enumerate(public)]
    assert words in render_handout(*read(course, ""), checks)["README.md"]


def test_braces_in_a_formula_are_explained(course):
    course.write({"solutions/interest/README.md": r"$\frac{{\sum x}}{n}$"})
    loaded = load_course(course.path)
    with pytest.raises(UserError, match=r"(?s)README.md, line 1: .*put a space after the first brace"):
        render_handout(loaded, Solution.read(loaded, "interest"), [])
    course.edit("solutions/interest/README.md", "{{", "{ {")
    assert rb"$\frac{ {\sum x}}{n}$" in render_handout(loaded, Solution.read(loaded, "interest"), [])["README.md"]
