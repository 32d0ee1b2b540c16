import collections
import contextlib
import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.kit.protocol import wire

KEYS = st.none() | st.booleans() | st.integers() | st.text(st.characters()) | st.binary()
VALUES = st.recursive(
    KEYS | st.floats() | st.complex_numbers() | st.integers(min_value=10**30),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS | st.tuples(KEYS), inner),
    max_leaves=15,
)
DTYPES = arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes() | arrays.unicode_string_dtypes()
TAGS = st.sampled_from(["array", "list", "dict", "set", "int", "bytes", "generator", "tensor", "scalar", "<f8", "|O"])
TREES = st.recursive(TAGS | st.integers(-2, 9) | st.none() | st.floats(), lambda inner: st.lists(inner, max_size=4))


def crossed(value):
    return wire.decode(wire.encode(value))


def framed(tree, rest=b""):
    text = (tree if isinstance(tree, str) else json.dumps(tree)).encode()
    return wire.LENGTH.pack(len(text)) + text + rest


@given(VALUES)
def test_plain_values_arrive_with_their_types(value):
    assert repr(crossed(value)) == repr(value)


@given(st.sets(KEYS))
def test_sets_arrive(value):
    assert crossed([value, frozenset(value)]) == [value, value]


@given(arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0)))
def test_arrays_arrive_as_writable_copies(array):
    copy = crossed(array.T)
    assert (copy.dtype, copy.shape, copy.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())
    assert copy.flags.writeable


@given(TREES, st.binary(max_size=32))
def test_any_tree_is_decoded_or_refused(tree, rest):
    with contextlib.suppress(wire.Malformed):
        value = wire.decode(framed(tree, rest))
        assert repr(crossed(value)) == repr(value)


@given(VALUES, st.data())
def test_a_cut_message_is_refused(value, data):
    message = wire.encode(value)
    with pytest.raises(wire.Malformed):
        wire.decode(message[: data.draw(st.integers(0, len(message) - 1))])


@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16, torch.int64, torch.bool])
def test_tensors_keep_their_dtype(dtype):
    tensor = torch.arange(6).reshape(2, 3).to(dtype).T
    assert crossed(tensor).dtype == dtype
    assert torch.equal(crossed(tensor), tensor)


def test_only_arguments_keep_their_gradient():
    tensor = torch.ones(2, requires_grad=True)
    assert not crossed(tensor * 2).requires_grad
    assert wire.decode(wire.encode(tensor, keep_grad=True)).requires_grad


def test_subclasses_arrive_as_plain_data():
    point = collections.namedtuple("point", "x y")
    value = crossed([collections.Counter("aab"), collections.defaultdict(list), point(1, 2), range(2)])
    assert repr(value) == "[{'a': 2, 'b': 1}, {}, (1, 2), [0, 1]]"


@pytest.mark.parametrize("kind", ["PCG64", "MT19937", "Philox", "SFC64"])
def test_a_generator_goes_on_where_it_was(kind):
    generator = np.random.Generator(getattr(np.random, kind)(3))
    generator.random()
    first, second = crossed([generator, generator])
    assert first is second
    assert first.random() == generator.random()


@pytest.mark.parametrize(
    "message",
    [
        framed("[" * 100_000),
        framed(["array", "<f8", [10**9, 0]]),
        framed(["array", "|O", [1]], bytes(8)),
        framed(["array", "<U1", [1]], b"\xff" * 4),
        framed("1" * 4000),
        framed(["set", *(["int", hex(n * (2**61 - 1))] for n in range(2000))]),
    ],
    ids=["deep", "endless empty array", "object pointers", "not Unicode", "long digits", "one hash"],
)
def test_hostile_messages_are_refused(message):
    with pytest.raises(wire.Malformed):
        wire.decode(message)


def test_a_state_that_points_outside_the_generator_is_refused():
    generator = np.random.Generator(np.random.MT19937(1))
    state = generator.bit_generator.state
    state["state"]["pos"] = 10**6
    with pytest.raises(wire.Malformed):
        wire.set_state(generator, state)


@given(st.sampled_from([st.integers(-(2**64), 2**64), st.floats(), st.text(), st.booleans()]).flatmap(st.lists))
def test_a_long_list_of_one_kind_crosses_whole(items):
    assert repr(crossed(items * 5)) == repr(items * 5)


@pytest.mark.parametrize("number", [2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 10**19, -(10**25)])
def test_one_large_integer_crosses_among_small_ones(number):
    assert crossed([*range(9), number]) == [*range(9), number]
