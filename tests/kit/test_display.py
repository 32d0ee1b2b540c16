"""What a student is shown of a call and of a failed assertion."""

import numpy as np
import pandas as pd
import pytest
import torch

from autograder import assert_close
from autograder.kit.checks.display import show_call
from autograder.kit.checks.verdict import _explain_objection
from autograder.kit.dialect import Dialect


def pasted(value):
    return eval(show_call("f", (value,), {}), {"f": lambda given: given, "np": np, "pd": pd, "torch": torch})


@pytest.mark.parametrize(
    "value",
    [
        np.arange(120.0).reshape(2, 3, 20) / 7,
        np.array([1, 2]),
        np.array([0.1, np.nan, -np.inf], dtype="float32"),
        np.array([True, False]),
        np.array(["a", "b"]),
        np.zeros((0, 3), dtype=int),
        torch.tensor([[0.1, 2.0]], dtype=torch.float64),
        torch.tensor([0.1], requires_grad=True),
        torch.tensor([3, 4]),
        torch.zeros((0, 2)),
        pd.Series([1.5, np.nan], index=["a", "b"]),
    ],
)
def test_a_pasted_call_gets_the_same_array(value):
    again = pasted({"layers": [{"weights": value}]})["layers"][0]["weights"]
    assert (type(again), again.dtype, again.shape) == (type(value), value.dtype, value.shape)
    assert getattr(again, "requires_grad", None) == getattr(value, "requires_grad", None)
    assert_close(again, value, rtol=1e-10)


def test_a_pasted_call_gets_frames_generators_and_long_lists():
    frame, words = pd.DataFrame({"a": [1.0, np.nan], "b": ["x", "y"]}), ["the", "cat"] * 20
    assert pasted(frame).equals(frame) and pasted(words) == words
    assert pasted(np.random.default_rng(7)).random() == np.random.default_rng(7).random()
    assert isinstance(pasted(np.random.default_rng(2**200)), np.random.Generator)


def bare(x):
    assert (x > 5).all()


def worded(x):
    assert np.allclose(x, 5) and x.any(), "Too small."


def compared(x):
    assert x.sum() == 5


@pytest.mark.parametrize(
    ("check", "ending"), [(bare, ": (x > 5).all()"), (worded, "Too small."), (compared, ": 2.0 == 5")]
)
def test_a_failed_assertion_is_shown_without_what_pytest_adds(check, ending):
    with pytest.raises(AssertionError) as caught:
        check(np.ones(2))
    message = _explain_objection(caught.value, None, Dialect())[1].message
    assert message.endswith(ending) and "assert" not in message and "False" not in message
