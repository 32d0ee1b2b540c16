import copy
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import assert_close
from autograder.kit.checks.compare import Mismatch
from autograder.kit.checks.display import is_shown_whole, show
from autograder.kit.differences import DIFFERENCES
from autograder.kit.protocol import wire
from autograder.kit.values import copy_value

KEYS = st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.binary(max_size=5)
VALUES = st.recursive(
    KEYS | st.floats() | st.sets(KEYS) | st.lists(st.floats()).map(np.array) | st.floats().map(np.float64),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


def nested(levels):
    return [nested(levels - 1)] if levels else 0


@given(VALUES)
def test_a_value_is_close_to_its_copy_and_to_what_arrives(value):
    assert assert_close(copy_value(value), value) is None
    assert assert_close(wire.decode(wire.encode(value)), value) is None


@given(VALUES, VALUES)
def test_any_difference_has_a_cause_with_wording(actual, expected):
    try:
        assert_close(actual, expected)
    except Mismatch as mismatch:
        assert mismatch.difference.cause.code in {*DIFFERENCES, "no_return"}
        assert str(mismatch.difference.cause) in str(mismatch)


def test_a_copy_shares_only_generators_and_objects():
    generator, other = np.random.default_rng(0), object()
    value = {"data": ([np.zeros(2)], {1}, bytearray(b"a")), "shared": [generator, other]}
    before, copied = copy.deepcopy(value["data"]), copy_value(value)
    copied["data"][0][0] += 1
    copied["data"][1].clear()
    copied["data"][2].clear()
    assert repr(value["data"]) == repr(before)
    assert copied["shared"][0] is generator and copied["shared"][1] is other


@pytest.mark.parametrize(
    ("whole", "cut"),
    [
        ("Wait...", "a" * 301),
        (list(range(12)), list(range(13))),
        (nested(4), nested(5)),
        (np.ones((6, 10)), np.ones((7, 10))),
        (2**299, 2**300),
        (["a" * 300] * 2, ["a" * 300] * 3),
    ],
    ids=["text", "items", "depth", "array", "integer", "characters"],
)
def test_it_is_known_whether_a_value_is_shown_whole(whole, cut):
    assert is_shown_whole(whole) and not is_shown_whole(cut)
    assert np.array_equal(eval(show(whole)), whole)


@pytest.mark.parametrize(
    ("value", "reason"),
    [([object()], wire.NOT_DATA), (nested(61), wire.TOO_DEEP), (range(10**9), wire.TOO_LARGE)],
)
def test_what_cannot_cross_gives_a_reason(value, reason):
    with pytest.raises(wire.Unsendable) as caught:
        wire.encode(value)
    assert caught.value.reason == wire.UNSENDABLE[reason].code == reason


def test_wording_a_cause_needs_no_numpy():
    code = "import sys, autograder.kit.causes; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
