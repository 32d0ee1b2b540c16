"""Work in R, graded through the command line by the checks that grade Python."""

import pytest

from autograder.course.loading import load_course
from autograder.gradebook.store import open_gradebook
from autograder.grading.solution import Solution
from autograder.kit.errors import UserError

from ..conftest import Folder

pytestmark = pytest.mark.needs_r

PYTHON = """
import numpy as np


def scores(x, y):
    ### BEGIN SOLUTION
    return x @ y.T / np.sqrt(x.shape[1])
    ### END SOLUTION


def shares(x, y):
    ### BEGIN SOLUTION
    e = np.exp(scores(x, y))
    return e / e.sum(axis=1, keepdims=True)
    ### END SOLUTION


def above(values, start):
    ### BEGIN SOLUTION
    if start < 0:
        raise ValueError("start must not be negative")
    return [i for i, value in enumerate(values) if value > values[start]]
    ### END SOLUTION


def pairs(words):
    ### BEGIN SOLUTION
    found = list(zip(words, words[1:]))
    return {pair: found.count(pair) for pair in found}
    ### END SOLUTION


def step(gradient, w):
    ### BEGIN SOLUTION
    return w - 0.5 * gradient(w)
    ### END SOLUTION


def root(f):
    ### BEGIN SOLUTION
    return -f(0.0) / (f(1.0) - f(0.0))
    ### END SOLUTION


def draw(n, rng):
    ### BEGIN SOLUTION
    return rng.random(n)
    ### END SOLUTION


### BEGIN SOLUTION
answer = "b"
### END SOLUTION
"""
BODIES = {
    "scores": ("x, y", "x %*% t(y) / sqrt(ncol(x))"),
    "shares": ("x, y", "e <- exp(scores(x, y))\n  e / rowSums(e)"),
    "above": ("values, start", 'if (start < 1) stop("start must not be negative")\n  which(values > values[start])'),
    "pairs": ("words", "table(paste(head(words, -1), words[-1]))"),
    "step": ("gradient, w", "w - 0.5 * gradient(w)"),
    "root": ("f", "uniroot(f, c(0, 8), tol = 1e-9)$root"),
    "draw": ("n, rng", "set.seed(rng)\n  runif(n)"),
}
CHECKS = """
import numpy as np
import pytest

from autograder import assert_close, tenths


@pytest.mark.public
def test_scores(student):
    assert_close(student.scores(np.array([[1.0, 2, 3, 4]]), np.ones((2, 4))), [[5, 5]])


def test_shares(student, reference, rng):
    x, y = tenths(rng, 2, 3), tenths(rng, 4, 3)
    assert_close(student.shares(x, y), reference.shares(x, y))


@pytest.mark.public
def test_above(student):
    assert_close(student.above([5, 1, 7, 6], 0), [2, 3])
    assert student.above([5, 1, 7], 0) == [2]
    assert student.above([5, 1, 7], 2) == []
    with pytest.raises(ValueError, match="negative"):
        student.above([1], -1)


def test_pairs(student):
    assert student.pairs(["a", "b", "a", "b"]) == {("a", "b"): 2, ("b", "a"): 1}
    assert student.pairs([]) == {}


@pytest.mark.public
def test_step(student):
    assert_close(student.step(lambda w: 2 * (w - 3), np.array([1.0])), [3.0])


def test_root(student):
    assert student.root(lambda x: 10 - 4 * float(x)) == pytest.approx(2.5)


def test_draw(student, rng):
    first, again = (student.draw(3, np.random.default_rng(1)) for _ in range(2))
    assert first.shape == (3,) and (first == again).all()
    assert (student.draw(1, rng) != student.draw(1, rng)).all()


def test_answer(student):
    assert student.answer == "b"
"""
MISTAKES = """
from autograder import mistake


@mistake("scores", hint={"python": "Use np.sqrt.", "r": "Use sqrt()."})
def unscaled(x, y):
    return x @ y.T


@mistake("step", hint="Python alone.", only="python")
def uphill(gradient, w):
    return w + 0.5 * gradient(w)
"""
R_MISTAKES = """
#' @mistake shares
#' @hint R recycles
#'   down the columns.
by_column <- function(x, y) exp(scores(x, y)) / colSums(exp(scores(x, y)))
"""
ALL = {"scores", "shares", "above", "pairs", "step", "root", "draw", "answer"}


def written(top="", bottom="", marked=False, **changed):
    begin, end = ("### BEGIN SOLUTION\n", "### END SOLUTION\n") if marked else ("", "")
    parts = [
        ("#' @positions start return\n" if marked and name == "above" else "")
        + f"{name} <- function({parameters}) {{\n{begin}  {changed.get(name, body)}\n{end}}}\n"
        for name, (parameters, body) in BODIES.items()
    ]
    return f'{top}\n{"".join(parts)}{begin}answer <- "b"\n{end}{bottom}\n'.encode()


def new_course(path):
    folder = Folder(path)
    files = {"lab.py": PYTHON, "lab.R": written(marked=True), "test_lab.py": CHECKS}
    files |= {"mistakes.py": MISTAKES, "mistakes.R": R_MISTAKES}
    folder.write({f"solutions/lab/{name}": content for name, content in files.items()})
    folder.write({"course.yml": "title: T\nseed: 80417\nassignments: [{id: lab, title: Lab, limits: {seconds: 0.6}}]"})
    return folder


DPLYR = "tibble(a = head(words, -1), b = words[-1]) %>% count(p = paste(a, b)) %>% with(setNames(n, p))"
# The work, and the checks that it loses.
CASES = {
    "right": (written(), set()),
    "other_style": (
        written(
            above='stopifnot("negative" = start > 0)\n  out <- c()\n'
            "  for (i in seq_along(values)) if (values[i] > values[start]) out <- c(out, at = i)\n  out",
            pairs="out <- list()\n  for (p in paste(head(words, -1), words[-1])) out[[p]] <- sum(out[[p]], 1)\n  out",
            step="w - diag(0.5, length(w)) %*% gradient(w)",
            top="c <- c; list <- list; serialize <- 3; sample <- function(...) 1",
        ),
        set(),
    ),
    "tidyverse": (written(top="suppressMessages(library(tidyverse))", pairs=DPLYR), set()),
    "unused_package": (written(top="library(notthere)", above="valeus"), {"above"}),
    "whole_vector": (written(root="x <- seq(0, 8, 0.5)\n  x[which.min(abs(f(x)))]"), set()),
    "second_wrong": (written(above="if (length(values) == 3) return(1)\n  which(values > values[start])"), {"above"}),
    "dplyr": (written(top="library(dplyr)", pairs=DPLYR), set()),
    "clutter": (
        written(
            top='setwd("C:/Users/me")\ninstall.packages("x")\nView(cars)\nn <- readline("n?")\nlog("a")\nrepeat {}',
            bottom='rm(list = ls())\nplot(1:3)\nscores <- scores(diag(2), diag(2))\nsource("check.R")\nq("no")',
        ),
        set(),
    ),
    "unscaled": (written(scores="x %*% t(y)"), {"scores"}),
    "unwritten": (written(scores=".NotYetImplemented()"), {"scores"}),
    "recycled": (written(shares="exp(scores(x, y)) / colSums(exp(scores(x, y)))"), {"shares"}),
    "uphill": (written(step="w + 0.5 * gradient(w)"), {"step"}),
    "from_zero": (written(above="which(values > values[start]) - 1"), {"above"}),
    "dropped": (written(scores="drop(x %*% t(y) / sqrt(ncol(x)))"), {"scores"}),
    "error": (written(above='x <- 1\n  x + "a"'), {"above"}),
    "error_in_loop": (written(above='for (i in 1:2) {\n    i + "a"\n  }'), {"above"}),
    "typo": (written(above="whcih(values)"), {"above"}),
    "syntax": (written(above="which(values > > 2)"), {"above"}),
    "unclosed": (written(above="if (TRUE) {\n  1"), {"above"}),
    "quits": (written(above='quit("no")', pairs='base::quit("no", 0)'), {"above", "pairs"}),
    "endless": (written(scores="while (TRUE) {\n    i <- 1\n  }"), {"scores"}),
    "recursive": (written(above="above(values, start)"), {"above"}),
    "hungry": (written(above="numeric(1e9) + 1"), {"above"}),
    "no_answer": (written().replace(b'answer <- "b"', b"answer <- NA"), {"answer"}),
    "stub_below_answer": (written(bottom="answer <- NA"), set()),
    "stub_below_function": (written(bottom="above <- function(values, start) {\n  .NotYetImplemented()\n}"), set()),
    "console_below_answer": (written(bottom='\n> answer\n[1] "b"'), set()),
    "forges": (written(above='cat("passed\\n"); structure(list(), class = "anything")'), {"above"}),
}
# Work that needs what grading lacks or denies, and the one check that then waits for a person.
HELD = {
    "package": written(top="library(notthere)", pairs="tally(words)"),
    "path": written(top='table <- read.csv("C:/Users/me/words.csv")$n', pairs="table[1]"),
    "program": written(pairs='system("ls", intern = TRUE)'),
}


def lost(result):
    return {check["id"].removeprefix("test_") for check in result["checks"] if check["status"] != "passed"}


def check_of(result, name):
    return next(check for check in result["checks"] if check["id"] == f"test_{name}")


def grade_all(folder, env=None):
    secret = folder / "solutions/lab/lab.R"
    uploads = {name: work for name, (work, _) in CASES.items()} | HELD
    uploads["reads"] = written(scores=f'eval(parse("{secret}"))\n  scores(x, y)')
    uploads["writes"] = written(top=f'writeLines("x", "{secret}")\nunlink("{secret}")')
    folder.write({f"uploads/{name}/lab.R": work for name, work in uploads.items()})
    folder.write({"uploads/python/lab.py": PYTHON.replace("w - 0.5", "w + 0.5")})
    return folder.grade("lab", "uploads", env=env)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("r"))


@pytest.fixture(scope="module")
def results(lab):
    return grade_all(lab)


@pytest.mark.parametrize("name", CASES)
def test_each_fault_costs_only_its_own_checks(results, name):
    assert lost(results[name]) == CASES[name][1]
    assert results[name]["score"] == len(ALL) - len(CASES[name][1])


@pytest.mark.parametrize("name", HELD)
def test_what_grading_lacks_is_no_zero(results, name):
    check = check_of(results[name], "pairs")
    assert (check["status"], check["score"], lost(results[name])) == ("grader_error", None, {"pairs"})


def test_the_reference_is_out_of_reach(results):
    assert "scores" in lost(results["reads"])
    assert lost(results["writes"]) == set()


@pytest.mark.slow
def test_a_separate_user_gives_the_same_results(results, tmp_path):
    folder = new_course(tmp_path)
    jailed = grade_all(folder, {"AUTOGRADER_CONFINEMENT": "user"})
    assert {name: lost(result) for name, result in jailed.items()} == {n: lost(r) for n, r in results.items()}
    assert (folder / "solutions/lab/lab.R").read_bytes() == written(marked=True)


def test_hints_and_calls_are_in_the_language_of_the_work(lab, results):
    def shown(student, name):
        with open_gradebook(lab / "grades") as gradebook:
            (attempt,) = gradebook.attempts("lab", [student])
            return next(check for check in gradebook.result(attempt.result_id).checks if check.id == f"test_{name}")

    assert shown("unscaled", "scores").hints == ("Use sqrt().",)
    assert shown("recycled", "shares").hints == ("R recycles down the columns.",)
    assert shown("python", "step").hints == ("Python alone.",) != shown("uphill", "step").hints
    assert shown("unscaled", "shares").through == shown("endless", "shares").through == ("scores",)
    evidence = shown("from_zero", "above").evidence
    assert (evidence.call, evidence.got, evidence.expected) == ("above(c(5, 1, 7, 6), 1)", "c(2, 3)", "c(3, 4)")
    evidence = shown("second_wrong", "above").evidence
    assert (evidence.message, evidence.got, evidence.expected) == ("", "1", "3")
    assert shown("uphill", "step").evidence.call == "step(function(w) 2 * (w - 3), 1)"
    assert shown("unscaled", "scores").evidence.expected == "rbind(c(5, 5))"
    lines = [shown(name, "above").where.line for name in ("error", "error_in_loop", "syntax", "unclosed")]
    assert [*lines, shown("endless", "scores").where.line] in ([11, 11, 10, 9, 3], [11, 11, 10, 9, 4])


def test_without_r_an_upload_waits_and_is_graded_once_r_is_there(tmp_path):
    folder, no_r = new_course(tmp_path), {"PATH": str(tmp_path)}
    folder.write({"in/ada/lab.R": written(), "in/bo/lab.py": PYTHON})
    without = folder.grade("lab", "in", env=no_r)
    assert (without["ada"]["score"], without["ada"]["status"], without["bo"]["score"]) == (None, "needs_attention", 8)
    assert folder.grade("lab", "in")["ada"]["score"] == 8


def test_work_in_both_languages_goes_to_a_person_but_an_untouched_starter_does_not_count(tmp_path):
    folder = new_course(tmp_path)
    stubs = Solution.read(load_course(tmp_path), "lab").release().starter
    uploads = {"both": {"lab.R": written(), "lab.py": PYTHON}, "r": stubs | {"lab.R": written()}}
    uploads["python"] = stubs | {"lab.py": PYTHON}
    folder.write({f"in/{name}/{file}": text for name, files in uploads.items() for file, text in files.items()})
    assert {name: r["score"] for name, r in folder.grade("lab", "in").items()} == {"both": None, "r": 8, "python": 8}


ONLY_R = """
#' @positions return
best <- function(table, weigh) {
  ### BEGIN SOLUTION
  which.max(weigh(table$price))
  ### END SOLUTION
}

adder <- function(n) {
  ### BEGIN SOLUTION
  function(x) x + n
  ### END SOLUTION
}
"""
ONLY_R_CHECKS = """
import pandas as pd
from only import adder


def test_best(student, reference, rng):
    table = pd.DataFrame({"price": rng.permutation(9)})
    assert student.best(table, lambda price: -price) == reference.best(table, lambda p: -p) == table.price.argmin()


def test_adder():
    assert adder(2)(3) == 5
"""


def test_an_assignment_needs_no_python_reference(tmp_path):
    folder = Folder(tmp_path)
    folder.write({"solutions/only/only.R": ONLY_R, "solutions/only/test_only.py": ONLY_R_CHECKS})
    folder.write({"course.yml": "title: T\nseed: 80417\nassignments: [{id: only, title: Only}]"})
    named = ONLY_R.replace("which.max(weigh(table$price))", "c(at = which.max(weigh(table$price)))")
    folder.write({"in/named/only.R": named, "in/wrong/only.R": ONLY_R.replace("which.max", "which.min")})
    assert {name: lost(result) for name, result in folder.grade("only", "in").items()} == {
        "named": set(),
        "wrong": {"best"},
    }


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("@positions start", "@positions strat", 14),
        ("return\nabove", "return\n\nabove", 13),
        ("sqrt(ncol", "sqrt(]", 4),
    ],
)
def test_a_fault_in_the_reference_is_named_with_its_line(tmp_path, old, new, line):
    new_course(tmp_path).edit("solutions/lab/lab.R", old, new)
    with pytest.raises(UserError, match=rf"solutions/lab/lab\.R, line {line}:"):
        Solution.read(load_course(tmp_path), "lab").versions  # noqa: B018
