import pytest

from autograder.course.rules import _forbid
from autograder.kit.rules import Rules
from autograder.kit.work import Work
from autograder.languages.r.rules import RStructure, given_digests


def work(source, **others):
    return Work({"a.R": source.encode(), **{f"{name}.R": text.encode() for name, text in others.items()}}, "a.R")


def lines(source, forbid=(), require=(), asked=("f",), starter="", stand_ins=(), **others):
    rules = Rules(tuple(_forbid(list(forbid))), tuple(require), tuple(given_digests(work(starter))))
    return [note.where.line for note in RStructure(work(source, **others), rules).breaches(asked, stand_ins)]


@pytest.mark.parametrize(
    "body",
    [
        "optim(x)",
        "stats::optim(x)",
        "stats:::`optim`(x)",
        "'optim'(x)",
        "x |> optim()",
        "x %>% optim",
        "do.call('optim', x)",
        "do.call(args = x, what = 'optim')",
        "name <- 'optim'; get(name)(x)",
        "match.fun('optim')(x)",
        "sapply(x, optim)",
        "sapply(x, 'optim')",
        "x |> sapply('optim')",
        "getExportedValue('stats', 'optim')(x)",
        "other <- optim; other(x)",
        "optim <- optim; optim(x)",
        "optim <- optim(x)",
        "optim <- 1; optim(x)",
        "eval(parse(text = 'optim(x)'))",
        "(function(g = optim) g(x))()",
        "optim(" + "(" * 200 + "x" + ")" * 201,
    ],
)
@pytest.mark.parametrize("rule", ["optim", "stats::optim", "optim() in f"])
def test_a_forbidden_name_is_found_however_it_is_reached(body, rule):
    source = f"f <- function(x) {{\n  {body}\n}}\ng <- function(x) x"
    assert (lines(source, [rule])[:1], lines(source, [rule], asked=["g"])) == ([2], [])


@pytest.mark.parametrize(
    "source",
    [
        "f <- function(optim) optim(1)",
        "f <- function(x) { optim <- 0; for (i in x) optim <- max(optim, i); optim }",
        "f <- function(x) { optim <- function(y) y; sapply(x, optim) }",
        "f <- function(x) optim(x)\noptim <- function(x) x",
        "optim <- 3\nf <- function(x) c(x, optim)",
        "f <- function(x) list(optim = x$optim, 'optim') # optim(x)",
        "f <- function(x) lm(y ~ optim, subset(x, optim > 1, optim))",
        "f <- function(x) x\nprint(optim(f))",
        "f <- function(x) { if (FALSE) optim(x); return(x); optim(x) }",
    ],
)
def test_a_students_own_name_or_a_trial_costs_nothing(source):
    assert lines(source, ["optim"]) == []


def test_a_rule_follows_helpers_aliases_and_variables_but_not_replaced_functions():
    assert lines("o <- stats::optim\nf <- function(x) o(x)", ["optim"]) == [1]
    assert lines("optim <- optim\nf <- function(x) optim(x)", ["optim"]) == [1]
    assert lines("k <- 0\nfor (i in 1:3) k <- k + i\nf <- function() k", ["for"]) == [2]
    assert lines("source('b.R')\nf <- function(x) g(x)", ["loops"], b="\n\ng <- function(x) repeat x") == [3]
    source = "g <- function(x) while (x) 1\nf <- function(x) g(x)"
    assert (lines(source, ["while"]), lines(source, ["while"], stand_ins=["a:g"])) == ([1], [])
    assert (lines(source, ["while in g"]), lines(source, ["while in f"], asked=["g"])) == ([1], [])


def test_a_function_cannot_hide_behind_what_the_loader_passes_over():
    assert lines("f <- function(x) optim(x)\nf <- 1", ["optim"]) == [1]
    assert lines("f <- function(x) x\ng <- function() +* 1\nf <- (\\(x) optim(x))", ["optim"]) == [3]


def test_given_code_costs_and_earns_nothing():
    starter = "g <- function(n) if (n) g(sum(n))\nf <- function(x) {\n  for (i in x) {\n .NotYetImplemented() }\n}"
    done = starter.replace(".NotYetImplemented()", "g(i)")
    assert lines(done, ["for", "sum", "recursion"], starter=starter) == []
    assert lines(done, require=["recursion in f"], starter=starter) == [2]
    assert lines(done.replace("g(i)", "for (j in i) sum(j)"), ["for", "sum"], starter=starter) == [4, 4]


@pytest.mark.parametrize(
    ("source", "is_recursive"),
    [
        ("f <- function(n) f(n - 1)", True),
        ("f <- function(n) Recall(n - 1)", True),
        ("f <- function(n) g(n)\ng <- function(n) sapply(n, f)", True),
        ("f <- function(n) { go <- function(k) go(k); go(n) }", True),
        ("f <- function(n) { f <- 1; for (i in n) f <- f * i; f }", False),
        ("f <- function(n) { go <- function(k) k; go(go(n)) }", False),
    ],
)
def test_recursion(source, is_recursive):
    assert (bool(lines(source, ["recursion"])), not lines(source, require=["recursion"])) == (is_recursive,) * 2


@pytest.mark.needs_r
def test_a_package_costs_the_functions_that_use_it():
    source = "library(tools)\nf <- function(x) toTitleCase(x)\ng <- function(x) toupper(x)\nh <- \\(x) tools::md5sum(x)"
    for rule in ("library(tools)", "tools", "import tools"):
        assert [lines(source, [rule], asked=[name]) for name in "fgh"] == [[2], [], [4]]
    assert lines("f <- function(x) median(x)", ["stats"]) == [1]


def test_r_spellings_are_accepted():
    entries = ["is.na", "stats::lm", "%*%", "repeat in my.total", "library('dplyr')", "as.numeric()"]
    assert _forbid(entries) == ["is.na", "stats::lm", "%*%", "while in my.total", "import dplyr", "as.numeric"]
    assert lines("f <- function(a) a %*% a", entries) == [1]


def test_a_stub_below_the_answer_hides_nothing():
    source = "f <- function(x) optim(x)\nf <- function(x) {\n  .NotYetImplemented()\n}"
    assert lines(source, forbid=["optim"]) == [1]
