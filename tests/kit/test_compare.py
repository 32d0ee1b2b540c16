import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder import assert_close
from autograder.kit.checks.compare import Mismatch
from autograder.kit.checks.summaries import same_summary, summarise

MATRIX = np.array([[0.1, 0.7, 0.2], [0.5, 0.1, 0.4], [0.25, 0.6, 0.15]])
ARRAYS = arrays.arrays(float, arrays.array_shapes(min_dims=0, max_side=4), elements=st.floats(-1e6, 1e6))


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ((1.0, 2.0), np.array([1.0, 2.0])),
        (torch.tensor([0.1], requires_grad=True) * 2, [0.2]),
        ([torch.tensor(1.0), np.float32(2)], [1, 2]),
        (np.array(3.0), 3),
        ([np.inf, -np.inf, np.nan], [np.inf, -np.inf, np.nan]),
        ({"a": [1, (2.0, "b")]}, {"a": (1, [2, "b"])}),
        (np.array(["a", "b"]), ["a", "b"]),
        ([np.ones(2), np.ones(3)], ([1, 1], [1, 1, 1])),
        (10**40, 10**40),
        ([], np.array([])),
    ],
)
def test_equal_answers_pass_in_any_container(actual, expected):
    assert assert_close(actual, expected) is None


@pytest.mark.parametrize(
    ("actual", "expected", "cause"),
    [
        (None, MATRIX, "no_return"),
        (np.ones((3, 1)), np.ones(3), "column"),
        (np.ones(1), 1.0, "array_for_number"),
        (1.0, np.ones(3), "number_for_array"),
        (MATRIX.T, MATRIX, "transposed"),
        (MATRIX[:2].T, MATRIX[:2], "transposed"),
        (MATRIX * 1.7, MATRIX, "scaled"),
        (-MATRIX, MATRIX, "wrong_sign"),
        (MATRIX / MATRIX.sum(0), MATRIX, "other_axis"),
        (np.roll(MATRIX, 1, 1), MATRIX, "shifted"),
        ([1, 4, 2], [0, 3, 1], "off_by_one"),
        (120.0, 121, "wrong_values"),
        ([np.nan, 1], [1, 1], "nan"),
        ([np.inf, 1], [1, 1], "infinity"),
        ([5.0], [np.inf], "wrong_values"),
        (MATRIX + 1e-5, MATRIX, "nearly"),
        (MATRIX**2, MATRIX, "wrong_values"),
        ("0.5", 0.5, "wrong_kind"),
        (174_604_259_329, 174_604_259_328, "nearly"),
        (174_604_259_329.0, 174_604_259_328, "nearly"),
        (np.array([255], np.uint8), [-1], "wrong_values"),
        ({"a": 1}, {"a": 1, "b": 2}, "lacks_members"),
        ({1, 2}, {1}, "extra_members"),
        (["a"], ["a", "b"], "too_few_items"),
        ([[1], [2, 3]], [[1, 2], [2, 3]], "one_too_few"),
        (10**40 + 1, 10**40, "wrong_values"),
    ],
)
def test_a_difference_is_named(actual, expected, cause):
    with pytest.raises(Mismatch) as caught:
        assert_close(actual, expected)
    assert caught.value.difference.cause.code == cause


@given(ARRAYS, ARRAYS)
def test_it_agrees_with_numpy_but_never_broadcasts(actual, expected):
    if actual.shape == expected.shape and np.allclose(actual, expected):
        assert_close(actual, expected)
    else:
        with pytest.raises(Mismatch):
            assert_close(actual, expected)


@given(ARRAYS)
def test_a_summary_survives_json_and_rounding_but_not_a_real_change(array):
    summary = json.loads(json.dumps(summarise({"x": array})))
    assert same_summary(summarise({"x": (array * (1 + 1e-7)).tolist()}), summary)
    assert not same_summary(summarise({"x": np.abs(array) * 2 + 1}), summary)
