import random
import subprocess

import pytest

from autograder.kit.errors import UserError
from autograder.kit.results import Location
from autograder.kit.work import Work
from autograder.languages.r.outline import ROutline
from autograder.languages.r.starter import make_stub
from autograder.languages.r.syntax import parse
from autograder.languages.r.tokens import tokens

SHAPES = r"""
shape <- function(e) {
  if (!is.call(e)) return(".")
  if (identical(e[[1]], quote(`function`))) e <- c(e[[1]], as.list(e[[2]]), list(e[[3]]))
  paste0("(", paste(vapply(as.list(e), shape, ""), collapse = ""), ")")
}
for (text in strsplit(readChar("texts", 1e8), "\f")[[1]]) {
  shapes <- tryCatch(vapply(suppressWarnings(parse(text = text)), shape, ""), error = function(e) "error")
  cat(shapes, "\n", sep = "")
}
"""
FUNCTIONS = r"""
for (package in c("base", "stats")) for (name in ls(asNamespace(package))[c(TRUE, rep(FALSE, 5))]) {
  f <- get(name, asNamespace(package))
  if (is.function(f) && !is.primitive(f)) cat(deparse(f), "\f", sep = "\n")
}
"""
ODD = [
    'x <- r"--(a)"b)--"; `a b` = \\(x, y = 2) -x^-2 -> z',
    "{ if (a) b\n\n # c\n else d\n if (a) b\n e }",
    "if (a) b\nelse d",
    "f(a = , 'b' = 1, , NULL = 2)[[1]][, 2]$x@y",
    "a[b[1]]; a[[b[1]]]; a[[b[[1]] ] ]; a[]",
    "!a == b & c || ~ d + e %in% f : -g ** 2",
    "a < b < c",
    "x = y <- function(a) b = 0x1Fp2 + 1e-3L + .5i",
    "if (a = 1) b",
    "function(a, a) 1",
    "for (i in\n 1:3)\n repeat\n while (TRUE) break",
    "x <-\n 1 +\n 2\n-3",
    "stats::lm(y ~ ., d)$\n coef",
]


def shape(node):
    parts = list(node.parts)
    if node.kind == "constant" and node.value in ("break", "next"):
        return "(.)"
    if node.is_operator("->", "->>"):
        parts.reverse()
    if not parts and node.kind != "{":
        return "."
    return "(" + "." * (node.value != "(") + "".join(map(shape, parts)) + ")"


def rscript(code, folder):
    (folder / "run.R").write_text(code)
    return subprocess.run(["Rscript", "run.R"], cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.mark.needs_r
def test_the_parser_agrees_with_r_on_its_own_functions_and_on_damaged_ones(tmp_path):
    rng = random.Random(1)
    texts = [text for text in rscript(FUNCTIONS, tmp_path).split("\f") if 20 < len(text) < 3000]
    assert len(texts) > 200
    for text in [*rng.choices([text for text in texts if len(text) < 500], k=800), *ODD * 30]:
        one, other = rng.choices(list(tokens(text)), k=2)
        put = rng.choice(["", "\n", other.text, f"{one.text} {other.text}", *"(){}[],;=-!"])
        texts.append(f"{text[: one.start]} {put} {text[one.end :]}")
    texts += ODD
    (tmp_path / "texts").write_text("\f".join(texts))
    expected = rscript(SHAPES, tmp_path).splitlines()
    assert 200 < expected.count("error") < len(texts) - 400
    for text, theirs in zip(texts, expected, strict=True):
        statements = parse(text)
        ours = "error" if any(s.error_line for s in statements) else "".join(shape(s.node) for s in statements)
        assert ours == theirs, text


@pytest.mark.parametrize("damage", ["x +* 1", "if (x) {", "'open", "g(x", "x)", "}}", "(" * 5000])
def test_a_syntax_error_costs_one_function(damage):
    statements = parse(f"a <- 1\nf <- function(x) {{\n  {damage}\n}}\ng = function() 2\nb <- 3\n")
    named = [(s.name, s.line, s.is_function) for s in statements if s.name]
    assert named == [("a", 1, False), ("f", 2, True), ("g", 5, True), ("b", 6, False)]
    assert any(2 <= s.error_line <= 4 for s in statements)


def test_a_stub_has_a_hole_for_each_region():
    def marked(code):
        return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION\n"

    source = f"f <- function(x) {{\n{marked('  x + 1')}}}\n{marked('step <- 2; q1 <- step')}{marked('h <- 1')}"
    assert make_stub(source, "a.R", {"q1"}).split("\n") == [
        *["f <- function(x) {", "  # YOUR CODE HERE", "  .NotYetImplemented()", "}"],
        *["# YOUR CODE HERE", "q1 <- NA", "# YOUR CODE HERE, if you need any", ""],
    ]
    for bad in ["f <- function() {\n" + marked("1\n}\ng <- function() {\n2") + "}", f"c(\n{marked('1')})", marked("(")]:
        with pytest.raises(UserError, match=r"a\.R, line \d"):
            make_stub(bad, "a.R")


def outline(source):
    return ROutline(Work({"a.R": source.encode()}, "a.R"))


def test_the_outline_follows_calls_and_scopes():
    found = outline("k <- 2\nf <- function(x) x * k\ng <- function(f) f(1)\nh = \\(x) sapply(x, 'f')\nq <- g(sum)")
    assert (found.functions, found.variables) == (["a:f", "a:g", "a:h"], ["a:k", "a:q"])
    assert (found.reach(["h"]), found.reach(["a:g"])) == ({"a:h", "a:f", "a:k"}, {"a:g"})
    assert (found.before(["a:h"]), found.before(["a:q"])) == ({"a:f", "a:g"}, set())
    assert found.meant(["a.h", "other"]) == {"a:h"}
    assert {"f", "sapply"} <= found.mentions(["h"])


@pytest.mark.parametrize(
    ("loop", "is_endless"),
    [
        ("repeat x <- x + 1", True),
        ("while (TRUE) {}", True),
        ("while (i < length(x)) x2 <- 1", True),
        ("while (i < 3) i <- i + 1", False),
        ("while (x[1] < 3) x[1] <- 5", False),
        ("repeat if (x) break", False),
        ("while (TRUE) check(x)", False),
        ("while (runif(1) < 2) 1", False),
        ("for (i in 1:1e9) 1", False),
    ],
)
def test_only_a_loop_with_no_way_out_is_endless(loop, is_endless):
    found = outline(f"f <- function(x, i) {{\n  {loop}\n}}\ncheck <- function(x) stop('no')")
    assert found.is_endless_at(Location("a.R", 2)) == is_endless
    assert not found.is_endless_at(Location("a.R", 1))
