"""An nbgrader course with an R kernel, graded by us and by nbgrader with IRkernel."""

import shutil
from pathlib import Path

import pytest

from ..conftest import Folder
from ..integrations.test_nbgrader_course import answer, cell, graded, notebook

pytestmark = pytest.mark.needs_r
KERNEL = {"kernelspec": {"name": "ir", "language": "R", "display_name": "R"}, "language_info": {"name": "R"}}
SQUARES = "squares <- function(n) {\n  %s\n}"
RIGHT = 'if (n < 1) stop("too few")\n  (1:n)^2'
ANSWERS = {
    "right": (SQUARES % RIGHT, "drawn <- runif(1)"),
    "no_error": (SQUARES % "(1:n)^2", "drawn <- runif(2)[2]"),
    "untouched": (SQUARES % "# YOUR CODE HERE\n  fail()", "drawn <- 1"),
    "syntax": (SQUARES % "(1:n)^^2", "drawn <- runif(1)"),
    "stops_early": ('log("a")\n' + SQUARES % RIGHT, "drawn <- runif(1)"),
    "stops_late": (SQUARES % RIGHT + '\nlog("a")', "drawn <- NULL"),
    "cubes": (SQUARES % RIGHT.replace("^2", "^3"), "drawn <- runif(1)"),
}


def cells(squares, drawn, autotest=False):
    tests = [
        graded("stopifnot(squares(2) == c(1, 4))\n### BEGIN HIDDEN TESTS\nstopifnot(squares(3)[3] == 9)\n"
               "### END HIDDEN TESTS", "values", 2),
        graded('test_that("none", {\n  expect_error(squares(0), "few")\n})', "error"),
        graded('if (squares(4)[4] != 16) message("wrong")', "message"),
        graded("squares(2)[2] == 4", "bare_comparison"),
        graded("expect_equal(drawn, 0.2655087, tolerance = 1e-6)", "seeded"),
        *[graded("### AUTOTEST squares(3)\n### HASHED AUTOTEST squares(5)", "auto")] * autotest,
    ]  # fmt: skip
    return [cell("library(testthat)\nset.seed(1)", "top", locked=True), answer(squares), answer(drawn, "draw"), *tests]


def saved(*parts):
    for part in parts:
        part.update(execution_count=None, outputs=[])
    return notebook(*parts, **KERNEL)


def new_course(path, students, autotest=False):
    course = Folder(path)
    master = cells(SQUARES % f"### BEGIN SOLUTION\n  {RIGHT}\n  ### END SOLUTION", "drawn <- runif(1)", autotest)
    course.write({"source/ps1/p.ipynb": saved(*master), "nbgrader_config.py": "c = get_config()"})
    course.write({f"submitted/{name}/ps1/p.ipynb": saved(*cells(*work, autotest)) for name, work in students.items()})
    return course


def test_r_cells_are_graded_and_a_crash_costs_only_its_own_tests(tmp_path):
    others = {
        "quits": (SQUARES % "base::quit('no')", "drawn <- runif(1)"),
        "chatty": ('setwd("C:/x")\n' + SQUARES % f'message("hi"); warning("oh")\n  {RIGHT}', "drawn <- runif(1)"),
    }
    results = new_course(tmp_path, ANSWERS | others).grade("ps1", "submitted")
    assert {name: [check["score"] for check in result["checks"]] for name, result in results.items()} == {
        "right": [2, 1, 1, 1, 1],
        "chatty": [2, 1, 1, 1, 1],
        "no_error": [2, 0, 1, 1, 0],
        "untouched": [0, 0, 0, 0, 0],
        "syntax": [0, 0, 0, 0, 1],
        "stops_early": [0, 0, 0, 0, 1],
        "stops_late": [2, 1, 1, 1, 0],
        "cubes": [0, 1, 0, 1, 1],
        "quits": [0, 0, 0, 0, 1],
    }
    assert results["untouched"]["checks"][0]["status"] == "not_attempted"


@pytest.mark.slow
def test_each_cell_scores_as_in_nbgrader_with_irkernel(tmp_path):
    from ..integrations.test_real_nbgrader import SAMPLE, nbgrader, our_scores, their_scores

    course = new_course(tmp_path, ANSWERS, autotest=True)
    shutil.copy(Path(SAMPLE, "autotests.yml"), course.path)
    nbgrader(course, "generate_assignment", "ps1")
    nbgrader(course, "autograde", "ps1")
    ours = our_scores(course, "ps1")
    assert ours == their_scores(course, "ps1")
    assert sum(ours["right"].values()) == 7 and ours["cubes"]["auto"] == 0


def test_an_edited_script_that_the_master_would_replace_goes_to_a_person_if_it_matters(tmp_path):
    course, test = Folder(tmp_path), graded("stopifnot(twice(2) == 4)", "twice")
    given, own = "times <- function(x, n) n * x\n", "twice <- function(x) times(x, 2)\n"
    inline, sourced = (saved(answer(f'source("given.R")\n{code}'), test) for code in (own, ""))
    course.write({"source/ps1/p.ipynb": inline, "source/ps1/given.R": given, "nbgrader_config.py": "c = get_config()"})
    course.write({"submitted/same/ps1/p.ipynb": inline, "submitted/same/ps1/given.R": given})
    course.write({"submitted/edited/ps1/p.ipynb": sourced, "submitted/edited/ps1/given.R": given + own})
    results = course.grade("ps1", "submitted")
    assert (results["same"]["score"], results["edited"]["status"]) == (1, "needs_attention")
