"""The format of data that crosses the line: a JSON tree, then the raw bytes of its arrays in order.

JSON's own scalars stand for themselves. Anything else is a list that starts with a tag.
`decode` treats its input as hostile.
"""

from __future__ import annotations

import functools
import json
import math
import numbers
import re
import struct
import sys
from collections import Counter, deque
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from decimal import Decimal
from typing import Any, Callable

import numpy as np

MAX_BYTES = 64 * 2**20
MAX_TREE_BYTES = 16 * 2**20
MAX_ITEMS = 1_000_000
MAX_DEPTH = 60
MAX_INT_BITS = 1_000_000
LENGTH = struct.Struct("<I")
# A reply to a call starts with its kind, a line of the student's file, and the size of the Generators' states.
REPLY = struct.Struct("<BII")
REPLY_KINDS = ("returned", "raised", "unsendable", "missing", "forbidden")

_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f(2|4|8|16)|c(8|16|32)|[US][1-9]\d{0,5}|[Mm]8\[\w{1,4}\])")
_BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
_SEQUENCES: dict[str, Callable[[Any], Any]] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_dump = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

TOO_LARGE = f"it is too large (over {MAX_BYTES >> 20} MB, or over {MAX_ITEMS:,} separate items)"
TOO_DEEP = f"it contains itself, or is nested more than {MAX_DEPTH} levels deep"
NOT_DATA = "it is not plain data (numbers, text, lists, dicts, sets, arrays or tensors)"


class Unsendable(TypeError):
    """A value cannot cross the line. `reason` is one of the three phrases above."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason


class Malformed(ValueError):
    """These bytes are not something that `encode` writes."""


def encode(value: Any, generators: list[np.random.Generator] | None = None, *, keep_grad: bool = False) -> bytes:
    """The bytes of a value. Each numpy Generator in it is added to `generators`.

    Arguments keep `requires_grad`. Answers lose it, so that a check can hand them to numpy.
    """
    encoder = _Encoder([] if generators is None else generators, keep_grad)
    tree = _dump(encoder.node(value, 0)).encode()
    if len(tree) > MAX_TREE_BYTES or LENGTH.size + len(tree) + encoder.size > MAX_BYTES:
        raise Unsendable(TOO_LARGE)
    return b"".join([LENGTH.pack(len(tree)), tree, *encoder.buffers])


def decode(message: bytes, generators: list[np.random.Generator] | None = None) -> Any:
    """A new value from bytes. Each numpy Generator in it is added to `generators`."""
    try:
        end = LENGTH.size + LENGTH.unpack_from(message)[0]
        if len(message) > MAX_BYTES or end > min(len(message), MAX_TREE_BYTES + LENGTH.size):
            raise ValueError("wrong length")
        decoder = _Decoder(memoryview(message)[end:], [] if generators is None else generators)
        value = decoder.value(_tree_of(message[LENGTH.size : end]), 0)
        if decoder.rest:
            raise ValueError("bytes left over")
    except (ValueError, TypeError, LookupError, ArithmeticError, RuntimeError, struct.error) as error:
        raise Malformed(str(error)[:200]) from None
    return value


def set_state(generator: np.random.Generator, state: Any) -> None:
    """Give a Generator a state from the other side. numpy uses the positions in it as indices, unchecked."""
    try:
        if not (0 <= state["state"].get("pos", 0) <= 624 and 0 <= state.get("buffer_pos", 0) <= 4):
            raise ValueError("position out of range")
        generator.bit_generator.state = state
    except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError) as error:
        raise Malformed(str(error)[:200]) from None


def _small_int(digits: str) -> int:
    if len(digits) > 20:
        raise ValueError("a long integer must be tagged")
    return int(digits)


_load = json.JSONDecoder(parse_int=_small_int).decode


def _tree_of(text: bytes) -> Any:
    return _small_tree(text) if len(text) < 300 else _load(text.decode())


@functools.lru_cache(maxsize=512)
def _small_tree(text: bytes) -> Any:
    """Arrays of one shape have one tree, and a check sends many. Decoding never changes a tree."""
    return _load(text.decode())


@functools.lru_cache(maxsize=64)
def _code_of(dtype: Any) -> str | None:
    return str(dtype.str) if _DTYPE.fullmatch(dtype.str) else None


@functools.lru_cache(maxsize=512, typed=True)
def _layout(code: str, *shape: int) -> tuple[Any, int, int]:
    """The dtype, and how many cells and bytes the array has."""
    if not _DTYPE.fullmatch(code) or not all(type(n) is int and n >= 0 for n in shape):
        raise ValueError("bad array header")
    dtype = np.dtype(code)
    return dtype, _cells(shape), math.prod(shape) * dtype.itemsize


class _Encoder:
    def __init__(self, generators: list[np.random.Generator], keep_grad: bool) -> None:
        self.generators = generators
        self.keep_grad = keep_grad
        self.buffers: list[bytes] = []
        self.size = 0
        self.text = 0
        self.items = 0

    def node(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is np.ndarray:
            return self.array("array", value, depth)
        if value is None or kind is bool or kind is float:
            return value
        if kind is int:
            if -(2**63) <= value < 2**63:
                return value
            if value.bit_length() > MAX_INT_BITS:
                raise Unsendable(TOO_LARGE)
            return ["int", self.node(hex(value), depth)]
        if kind is str:
            self.text += len(value)
            if self.text > MAX_TREE_BYTES:
                raise Unsendable(TOO_LARGE)
            return value
        if isinstance(value, np.ndarray):
            return self.array("array", value, depth)
        if isinstance(value, tuple):
            return self.container("tuple", value, depth)
        if "torch" in sys.modules and kind is sys.modules["torch"].Tensor:
            return self.tensor(value, depth)
        if kind is dict and not value:
            return ["dict"]
        if isinstance(value, (list, range, deque, KeysView, ValuesView, ItemsView)):
            return self.container("list", value, depth)
        if isinstance(value, Mapping):
            return ["dict", self.container("list", value.keys(), depth), self.container("list", value.values(), depth)]
        return self.rarer_node(value, depth)

    def rarer_node(self, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            return self.node(str.__str__(value), depth)
        if isinstance(value, (bytes, bytearray)):
            self.reserve(len(value))
            self.buffers.append(bytes(value))
            return ["bytes", len(value)]
        if isinstance(value, np.generic):
            return self.array("scalar", value, depth)
        if isinstance(value, (set, frozenset)):
            return self.container("set" if isinstance(value, set) else "frozenset", value, depth)
        if isinstance(value, numbers.Integral):
            return self.node(int(value), depth)
        if isinstance(value, (numbers.Real, Decimal)):
            return float(value)
        if isinstance(value, complex):
            return ["complex", value.real, value.imag]
        if isinstance(value, np.random.Generator):
            if value not in self.generators:
                self.generators.append(value)
            return ["generator", self.generators.index(value), self.node(value.bit_generator.state, depth + 1)]
        if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
            return self.tensor(value, depth)
        if "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].core.generic.NDFrame):
            return self.array("array", value.to_numpy(), depth)
        raise Unsendable(NOT_DATA, f"it is or holds a `{type(value).__name__}`")

    def container(self, tag: str, items: Any, depth: int) -> list[Any]:
        if depth >= MAX_DEPTH:
            raise Unsendable(TOO_DEEP)
        self.items += len(items)
        if self.items > MAX_ITEMS:
            raise Unsendable(TOO_LARGE)
        return [tag, *[self.node(item, depth + 1) for item in items]]

    def array(self, tag: str, value: Any, depth: int) -> Any:
        array = np.asarray(value)
        if (array.size or _cells(array.shape)) > MAX_BYTES:
            raise Unsendable(TOO_LARGE)
        if array.dtype.kind in "OT":
            if array.size > MAX_ITEMS or depth >= MAX_DEPTH:
                raise Unsendable(TOO_LARGE if array.size > MAX_ITEMS else TOO_DEEP)
            return self.node(array.tolist(), depth + 1)
        if not (code := _code_of(array.dtype)):
            raise Unsendable(NOT_DATA, f"it is an array of {array.dtype}")
        self.reserve(array.nbytes)
        self.buffers.append(array.tobytes())
        return [tag, code, array.shape]

    def tensor(self, tensor: Any, depth: int) -> list[Any]:
        try:
            plain, bfloat = tensor.numpy(), False
        except (RuntimeError, TypeError):  # It needs grad, or numpy cannot share its memory.
            if tensor.numel() * tensor.element_size() > MAX_BYTES:
                raise Unsendable(TOO_LARGE) from None
            dense = tensor.detach().to_dense()
            bfloat = dense.dtype == sys.modules["torch"].bfloat16  # numpy has no such type
            plain = (dense.float() if bfloat else dense).numpy(force=True)
        return ["tensor", self.array("array", plain, depth), bfloat, self.keep_grad and tensor.requires_grad]

    def reserve(self, size: int) -> None:
        self.size += size
        if self.size > MAX_BYTES:
            raise Unsendable(TOO_LARGE)


class _Decoder:
    def __init__(self, rest: memoryview, generators: list[np.random.Generator]) -> None:
        self.rest = rest
        self.generators = generators
        self.items = 0
        self.cells = 0

    def value(self, node: Any, depth: int) -> Any:
        if type(node) is not list:
            if type(node) is dict:
                raise ValueError("untagged object")
            return node
        tag = node[0]
        if tag == "array":
            return self.array(node)
        if tag in _SEQUENCES:
            items = self.children(node, depth)
            return _SEQUENCES[tag](_well_hashed(items) if tag.endswith("set") else items)
        if tag == "dict" and len(node) == 1:
            return {}
        if tag == "dict":
            keys, values = self.children(node[1], depth), self.children(node[2], depth)
            if len(keys) != len(values):
                raise ValueError("keys without values")
            return dict(zip(_well_hashed(keys), values))
        if tag == "scalar":
            return self.array(node)[()]
        if tag == "tensor":
            import torch

            tensor = torch.from_numpy(self.array(node[1]))
            tensor = tensor.bfloat16() if node[2] else tensor
            return tensor.requires_grad_() if node[3] is True else tensor
        if tag == "int" and len(node[1]) <= MAX_INT_BITS // 4 + 4:
            return int(node[1], 16)
        if tag == "complex":
            return complex(float(node[1]), float(node[2]))
        if tag == "bytes":
            return bytes(self.take(node[1]))
        if tag == "generator" and depth < MAX_DEPTH:
            return self.generator(node[1], self.value(node[2], depth + 1))
        raise ValueError("unknown tag")

    def children(self, node: Any, depth: int) -> list[Any]:
        self.items += len(node) - 1
        if type(node) is not list or depth >= MAX_DEPTH or self.items > MAX_ITEMS:
            raise ValueError("too deep or too many items")
        return [self.value(child, depth + 1) for child in node[1:]]

    def array(self, node: Any) -> Any:
        _, code, shape = node
        if len(shape) > 32 or len(code) > 16:
            raise ValueError("bad array header")
        dtype, cells, size = _layout(code, *shape)
        self.cells += cells
        if self.cells > MAX_BYTES:
            raise ValueError("array too large")
        raw = self.take(size)
        if dtype.kind == "U" and raw and np.frombuffer(raw, dtype.str[0] + "u4").max() > sys.maxunicode:
            raise ValueError("not Unicode")
        return np.ndarray(shape, dtype, raw).copy()

    def generator(self, index: Any, state: Any) -> np.random.Generator:
        if index == len(self.generators):
            if type(state) is not dict or state["bit_generator"] not in _BIT_GENERATORS or index >= 1000:
                raise ValueError("unknown kind of generator")
            # Seeded from the state, so that `spawn` repeats too without the original seed crossing the line.
            seed = np.frombuffer(encode(state["state"]), np.uint8)[-64:].tolist()
            generator = np.random.Generator(getattr(np.random, state["bit_generator"])(seed))
            set_state(generator, state)
            self.generators.append(generator)
        found: np.random.Generator = self.generators[index]
        return found

    def take(self, size: Any) -> memoryview:
        if type(size) is not int or not 0 <= size <= len(self.rest):
            raise ValueError("bytes missing")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken


def _cells(shape: Any) -> int:
    """An empty array of shape (10**9, 0) takes no bytes, but a check that loops over it would."""
    return math.prod([length or 1 for length in shape])


def _well_hashed(keys: list[Any]) -> list[Any]:
    """Keys made to share one hash would take quadratic time to put in a dict."""
    if len(keys) > 1000 and Counter(map(hash, keys)).most_common(1)[0][1] > 100:
        raise ValueError("too many keys share a hash")
    return keys
