"""Values on their way to R and back, with real R in between."""

import contextlib
import datetime
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from autograder import assert_close
from autograder.kit.forms import Signature, learn
from autograder.kit.r import rds
from autograder.kit.r.from_r import answer_from_r, from_r
from autograder.kit.r.notation import deparse
from autograder.kit.r.to_r import arguments_to_r, to_r
from autograder.kit.values.base import CodePrinter

WORDS = st.text("abé", min_size=1, max_size=3)
SCALARS = [st.integers(-(2**40), 2**40), st.floats(allow_nan=False), st.booleans(), WORDS]
MATRICES = arrays(float, array_shapes(max_dims=3, max_side=3), elements=st.floats(-9, 9))
LISTS = [st.lists(scalar, max_size=3) for scalar in SCALARS]
VALUES = st.one_of(
    *SCALARS,
    *LISTS,
    st.none(),
    MATRICES,
    st.tuples(MATRICES, WORDS),
    st.lists(st.tuples(WORDS, WORDS), max_size=3),
    st.dictionaries(st.tuples(WORDS, WORDS), st.dictionaries(WORDS, st.integers(0, 9), max_size=2), max_size=3),
    st.dictionaries(st.integers(0, 10**6), LISTS[3], max_size=3),
    st.sets(WORDS, max_size=3),
)


def form_of(value):
    learn(form := {}, value)
    return json.loads(json.dumps(form))


def in_r(tmp_path, code, value=None):
    """Return what the code gives in R, where `x` is the value."""
    (tmp_path / "in").write_bytes(rds.dumps(value))
    program = f'x <- readRDS("in"); writeBin(serialize({{{code}}}, NULL, xdr = FALSE, version = 2), "out")'
    (tmp_path / "run.R").write_text(program, "utf-8")
    subprocess.run(["Rscript", "--encoding=UTF-8", "run.R"], cwd=tmp_path, check=True)
    return rds.loads((tmp_path / "out").read_bytes())


@settings(max_examples=300)
@given(VALUES)
def test_a_value_comes_back_as_it_went(value):
    form = form_of(value)
    back = from_r(rds.loads(rds.dumps(to_r(value, form))), form)
    assert type(back) is type(value)
    assert_close(back, value, rtol=0, atol=0)


@given(st.binary(max_size=60))
def test_other_bytes_are_read_or_refused(content):
    with contextlib.suppress(ValueError):
        assert isinstance(rds.loads(rds.dumps(None)[:14] + content), (rds.Vector, type(None)))


def test_positions_count_from_one_both_ways():
    signature = Signature(["ids", "size"], ["ids", "return"], answer={"dict": form_of({"a": 1})["dict"]})
    sent = arguments_to_r(signature, (np.array([0, 2]),), {"size": 3})
    assert [part.values.tolist() for part in sent.values] == [[1, 3], [3]]
    assert answer_from_r(signature, to_r({"a": 1})) == {"a": 0}


ARRIVALS = [
    (np.arange(6).reshape(2, 3), "rbind(c(0, 1, 2), c(3, 4, 5))"),
    (np.arange(8.0).reshape(2, 2, 2), "aperm(array(as.numeric(0:7), c(2, 2, 2)))"),
    (np.ones((2, 1)), "cbind(c(1, 1))"),
    ([1, 2.5, None], "c(1, 2.5, NA)"),
    ({("a", "b"): {"if": 1}, "é\n": [True]}, 'list(`a b` = list(`if` = 1), "é\\n" = TRUE)'),
    ([("a", "b"), None], 'list(c("a", "b"), NULL)'),
    (datetime.date(2027, 3, 1), 'as.Date("2027-03-01")'),
    (pd.Series([1.0, np.nan], index=["a", "b"]), "c(a = 1, b = NA)"),
    (
        pd.DataFrame({"n": [1, 2], "s": ["x", None], "f": pd.Categorical(["b", "a"])}),
        'data.frame(n = c(1, 2), s = c("x", NA), f = factor(c("b", "a")))',
    ),
    (pd.DataFrame({"n": [1]}, index=pd.Index(["x"], name="shop")), 'data.frame(shop = "x", n = 1)'),
]


@pytest.mark.needs_r
def test_values_arrive_as_an_r_user_expects_and_their_code_can_be_pasted(tmp_path):
    sent = [to_r(value) for value, _ in ARRIVALS]
    for codes in ([code for _, code in ARRIVALS], [deparse(value, CodePrinter()) for value in sent]):
        same = from_r(in_r(tmp_path, f"mapply(identical, x, list({', '.join(codes)}))", rds.Vector("list", sent)))
        assert [code for code, is_same in zip(codes, same) if not is_same] == []


ANSWERS = [
    ("3", 3),
    ("c(a = 2.5)", 2.5),
    ("1:3 %*% 1:3", 14.0),
    ("diag(2) %*% 1:2", np.array([1.0, 2.0])),
    ("7", np.array([7])),
    ('"a"', ["a"]),
    ("c()", []),
    ("character(0)", None),
    ('table(c("b", "a", "b"))', {"a": 1, "b": 2}),
    ("list(w = diag(2), loss = 1)", (np.eye(2), 1.0)),
    ('factor(c("y", "x"))', ["y", "x"]),
    ("c(`1` = 2)", {1: 2}),
    ("tapply(1:3, c('a', 'b', 'a'), sum)", pd.Series([4, 2], index=["a", "b"])),
    ("data.frame(shop = c('a', 'b'), n = c(4, 2))", pd.DataFrame({"n": [4, 2]}, pd.Index(["a", "b"], name="shop"))),
]


@pytest.mark.needs_r
def test_answers_are_read_in_the_form_of_the_references(tmp_path):
    answers = in_r(tmp_path, f"list({', '.join(code for code, _ in ANSWERS)})").values
    for answer, (code, expected) in zip(answers, ANSWERS):
        value = from_r(answer, form_of(expected))
        assert type(value) is type(expected), code
        assert_close(value, expected)


@pytest.mark.needs_r
def test_code_is_not_read_as_data(tmp_path):
    with pytest.raises(ValueError):
        in_r(tmp_path, "list(function() 1)")
