"""Rules, slips and documents in R, graded through the command line."""

import json

import pytest

from autograder.assignments.forbidden_names import idle_rules
from autograder.course.loading import load_course
from autograder.gradebook.store import open_gradebook
from autograder.grading.solution import Solution
from autograder.kit.files import read_tree
from autograder.languages.found import is_blank

from .test_grading_r import new_course, written

pytestmark = pytest.mark.needs_r

FAILS = written(above='x <- 1\n  x + "a"').decode()
NOTEBOOK = {
    "cells": [{"cell_type": "code", "source": text} for text in ("library(stats)", written().decode())],
    "metadata": {"kernelspec": {"name": "ir"}},
}
# The work, and the one check that it loses.
SLIPS = {
    "item by item": (written(scores="x * t(y) / sqrt(ncol(x))"), "scores"),
    "does not keep": (written(step="w - 0.5 * gradient(w)\n  w"), "step"),
    "index 0": (written(above='stopifnot("negative" = start > 0)\n  which(values > values[start][0])'), "above"),
    "capitals": (written(draw="set.seed(rng)\n  if (True) runif(n)"), "draw"),
    "needs brackets": (written(step="return w"), "step"),
}
UPLOADS = {
    "loop/lab.R": written(step="for (i in 1) w <- w - 0.5 * gradient(w)\n  w"),
    "alias/lab.R": written(top="product <- base::tcrossprod", scores="product(x, y) / sqrt(ncol(x))"),
    "own/lab.R": written(top="tcrossprod <- \\(x, y) x %*% t(y)", scores="tcrossprod(x, y) / sqrt(ncol(x))"),
    "document/lab.Rmd": f"---\ntitle: Lab\n---\nWords\n\n```{{r}}\n{FAILS}```\n",
    "notebook/Untitled.ipynb": json.dumps(NOTEBOOK),
    "sourced/lab.R": written(top='source("R/mine.R")', step="mine(gradient, w)"),
    "sourced/R/mine.R": "mine <- function(g, w) w - 0.5 * g(w)",
    "loose.R": written(),
} | {f"{words.split()[0]}/lab.R": work for words, (work, _) in SLIPS.items()}


def course_with(path, forbid):
    folder = new_course(path)
    folder.edit("course.yml", "title: Lab,", f"title: Lab, forbid: [{forbid}],")
    return folder


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = course_with(tmp_path_factory.mktemp("r"), "for in step, tcrossprod, stats::lm, is.na, numpy.dot")
    folder.write({f"uploads/{name}": content for name, content in UPLOADS.items()})
    folder.write({"uploads/python/lab.py": folder.read("solutions/lab/lab.py").replace("x @ y.T", "np.dot(x, y.T)")})
    folder.grade("lab", "uploads")
    with open_gradebook(load_course(folder.path).grades) as book:
        results = {attempt.arrival.origin: book.result(attempt.result_id) for attempt in book.attempts("lab")}
    return {
        name: {c.id.removeprefix("test_"): c for c in r.checks if c.status != "passed"} for name, r in results.items()
    }


def test_a_rule_costs_only_its_own_checks(results):
    assert [set(results[name]) for name in ("loop", "alias", "own")] == [{"step"}, {"scores"}, set()]
    assert results["alias"]["scores"].where.line == 1
    assert set(results["python"]) == {"scores"}


def test_each_kind_of_upload_is_graded_and_keeps_its_lines(results):
    assert [set(results[name]) for name in ("notebook", "sourced", "loose.R")] == [set()] * 3
    line = UPLOADS["document/lab.Rmd"].split("\n").index('  x + "a"') + 1
    assert (set(results["document"]), results["document"]["above"].where.line) == ({"above"}, line)


@pytest.mark.parametrize("words", SLIPS)
def test_a_slip_is_named(results, words):
    assert words in results[words.split()[0]][SLIPS[words][1]].hints[0]


def test_a_rule_is_idle_only_if_no_language_has_its_name(tmp_path):
    forbid = "solve, stats::lm, sorted, library(absent), sapplly, stats::nothing, softmax, for in nowhere"
    idle = idle_rules(Solution.read(load_course(course_with(tmp_path, forbid).path), "lab"))
    assert [sentence.split("`")[1] for sentence in idle] == ["sapplly", "stats::nothing", "softmax", "for in nowhere"]


@pytest.mark.slow
def test_nothing_in_a_whole_bundle_is_taken_for_the_students(tmp_path):
    folder = new_course(tmp_path)
    question = "{id: why, title: Why, prompt: Say why., rubric: {Right: 1}}"
    folder.edit("course.yml", "title: Lab,", f"title: Lab, questions: [{question}],")
    folder.write({"solutions/lab/README.md": "# Lab\n\nWrite the functions.\n"})
    folder.run("release", "lab")
    solution, bundle = Solution.read(load_course(folder.path), "lab"), read_tree(folder / "assignments/lab")
    assert {"check.R", "lab.R", "lab.py"} <= bundle.keys()
    assert is_blank(*solution.find(bundle, [solution.release()]))
    for entry, hole in {"lab.R": b".NotYetImplemented()", "lab.py": b"raise NotImplementedError"}.items():
        found, writing = solution.find(bundle | {entry: bundle[entry].replace(hole, b"1")}, [solution.release()])
        assert (list(found.work.files), writing.answers) == ([entry], {"WHY": ""})
        assert (writing.prose, writing.remarks, writing.attachments) == ((), (), {})
