import subprocess

import pytest

from autograder.kit.results import Location
from autograder.kit.slips.slip import Symptom
from autograder.kit.work import Work
from autograder.languages.r.runtime import RRuntime
from autograder.languages.r.syntax import parse

# Words of the hint, the body with the slip, and the right body.
SLIPS = [
    ("recycles", "m - colMeans(m)", "t(t(m) - colMeans(m))"),
    ("drop = FALSE", "m[1, ]", "head(m, 1)"),
    ("counts down", "s <- 0; for (i in 1:(n - 3)) s <- s + 1; s", "n - 3"),
    ("counts down", "s <- 0; for (i in 1:length(v[v > 8])) s <- s + 1; s", "sum(v > 8)"),
    ("goes before", "1:n-1", "seq_len(n - 1)"),
    ("matrix product", "m * t(m)", "tcrossprod(m)"),
    ("item itself", "as.list(v)[2]", "v[2]"),
    ("index 0", "v[0] + 1", "v[1] + 1"),
    ("leaves an item", "v[-1]", "tail(v, 1)"),
    ("`pmax`", "max(v, 3)", "pmax(v, 3)"),
    ("`ifelse`", "if (v > 2) { 1 } else { 0 }", "as.numeric(v > 2)"),
    ("`any` or `all`", "if (v > 8) return(1); 0", "as.numeric(max(v) > 8)"),
    ("single values", "v > 1 && v < 6", "v > 1 & v < 6"),
    ("margin", "apply(m, 2, max)", "apply(m, 1, max)"),
    ("in a column", "apply(m, 1, cumsum)", "t(apply(m, 1, cumsum))"),
    ("`nrow`", "sum(m) / length(m)", "mean(rowSums(m))"),
    ("`nchar`", "length(strrep('a', n))", "n"),
    ("`rowSums` gives", "colSums(m)", "rowSums(m)"),
    ("base", "log(v)", "log2(v)"),
    ("`is.na`", "c(v, NA) == NA", "is.na(c(v, NA))"),
    ("inside a loop", "s <- 0; for (x in v) { s <- s + x; return(s) }", "sum(v)"),
    ("inside a loop", "for (x in v) { if (x > 8) return(TRUE) else return(FALSE) }", "max(v) > 8"),
    ("own brackets", "return (n + 1) / 2", "n / 2 + 0.5"),
    ("last line", "s <- 0; for (x in v) s <- s + x", "sum(v)"),
    ("last line", "v[1] <- 0", "c(0, v[-1])"),
    ("last line", "message(n)", "n"),
    ("byrow", "matrix(1:6, 2)", "rbind(1:3, 4:6)"),
    ("does not keep", "out <- c(); for (x in v) { append(out, x) }; out", "v"),
    ("does not keep", "c(v, n); v", "c(v, n)"),
]
TRY = """
inputs <- list(list(matrix(c(1, 5, 2, 7, 4, 9), 2), c(4, 1, 7), 3), list(matrix((1:12)^2, 4), c(2, 9, 5, 3), 5))
answers <- function(text) tryCatch(lapply(inputs, do.call, what = eval(parse(text = text))), error = function(e) e)
for (case in strsplit(strsplit(readChar("cases", 1e8), "\\f")[[1]], "\\v")) {
  right <- answers(case[1])
  cat(Position(function(text) isTRUE(all.equal(answers(text), right)), case[-1]), "\\n")
}
"""


def work(body):
    return Work({"a.R": f"k <- 1\nf <- function(m, v, n) {{\n  {body}\n}}\n".encode()}, "a.R")


def slips(body, error=""):
    symptom = Symptom(frozenset("f"), frozenset(), "wrong_values", error, Location("a.R", 3))
    return list(RRuntime().slips(work(body), symptom, work("NULL")))


@pytest.mark.needs_r
def test_the_first_edit_that_mends_a_function_names_its_slip(tmp_path):
    proposed = [slips(wrong) for _, wrong, _ in SLIPS]
    cases = [
        [work(right).source, work(wrong).source, *(slip.edit.work().source for slip in own)]
        for (_, wrong, right), own in zip(SLIPS, proposed)
    ]
    assert not [text for case in cases for text in case if any(statement.error_line for statement in parse(text))]
    (tmp_path / "cases").write_text("\f".join(map("\v".join, cases)))
    (tmp_path / "try.R").write_text(TRY)
    places = subprocess.run(["Rscript", "try.R"], cwd=tmp_path, capture_output=True, text=True).stdout.split()
    for (words, wrong, _), own, place in zip(SLIPS, proposed, places, strict=True):
        assert place not in ("NA", "1"), wrong
        slip = own[int(place) - 2]
        assert (words in slip.hint, slip.where.line) == (True, 3), (wrong, slip.hint)


def test_a_slip_with_no_trial_needs_its_error():
    assert [slip.where.line for slip in slips("True", "NameError: object 'True' not found") if not slip.edit] == [3]
    assert all(slip.edit for slip in slips("len(v)", 'NameError: could not find function "lens"'))
