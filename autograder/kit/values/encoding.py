"""Walks a value to encode or decode it, and enforces the caps on size and depth."""

from __future__ import annotations

import functools
import json
import struct
from typing import Any, Callable, NoReturn

from autograder.kit.causes import Cause
from autograder.kit.differences import WHY_UNSENDABLE
from autograder.kit.values.base import TYPES, ValueType

MAX_BYTES = 64 * 2**20
MAX_TREE_BYTES = 16 * 2**20
MAX_ITEMS = 1_000_000
MAX_DEPTH = 60
MAX_HANDLES = 100_000
LENGTH = struct.Struct("<I")
# Any other is tagged.
JSON_INTEGERS = range(-(2**63), 2**63)

TOO_LARGE, TOO_DEEP, NOT_DATA = "too_large", "too_deep", "not_data"
UNSENDABLE = {
    TOO_LARGE: Cause(TOO_LARGE, {"mb": MAX_BYTES >> 20, "items": MAX_ITEMS}),
    TOO_DEEP: Cause(TOO_DEEP, {"levels": MAX_DEPTH}),
    NOT_DATA: Cause(NOT_DATA),
}
_NOT_SCALARS = frozenset([list, dict])
_FEW_ITEMS = 4
_dump = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


@functools.lru_cache(maxsize=512)
def _dump_fixed(node: tuple[Any, ...]) -> bytes:
    """A node that is a tuple says only how to read the raw bytes, so it is the same for many values."""
    return _dump(node).encode()


class Unsendable(TypeError):
    """A value cannot cross the line. `reason` is TOO_LARGE, TOO_DEEP or NOT_DATA."""

    def __init__(self, reason: str, detail: str = "") -> None:
        words = WHY_UNSENDABLE[reason].format_map(UNSENDABLE[reason].facts)
        super().__init__(f"{words}: {detail}" if detail else words)
        self.reason, self.detail = reason, detail


class Malformed(ValueError):
    """These bytes are not something that an Encoder writes."""


# What these packages derive from a kind of data is nothing more than that data.
_PLAIN_PACKAGES = frozenset(["builtins", "numpy", "pandas", "torch", "datetime", "fractions", "decimal"])


class _Encoders(dict[type, Callable[[Any, "Encoder", int], Any]]):
    """Maps a class to the function that returns the node of one of its values."""

    def __missing__(self, cls: type) -> Any:
        if len(self) > 1000:
            self.clear()
        value_type = TYPES[cls]
        is_rich = type(value_type) is not ValueType and str(cls.__module__).partition(".")[0] not in _PLAIN_PACKAGES
        found = self[cls] = _rich if is_rich else value_type.encode
        return found


def _rich(value: Any, encoder: Encoder, depth: int) -> Any:
    return (
        encoder.objects.encode(value, encoder, depth, is_data=True) if encoder.objects else encoder.data(value, depth)
    )


_ENCODERS = _Encoders()


class Encoder:
    """`objects` encodes what is not plain data. Without it, that is refused or made plain."""

    def __init__(self, generators: list[Any], keep_grad: bool = False, objects: Any = None) -> None:
        self.generators, self.keep_grad, self.objects = generators, keep_grad, objects
        self.buffers: list[bytes] = []
        self.size = self.text = self.items = self.objects_seen = 0

    def message(self, value: Any) -> bytes:
        node = self.node(value, 0)
        tree = _dump_fixed(node) if type(node) is tuple else _dump(node).encode()
        if len(tree) > MAX_TREE_BYTES or LENGTH.size + len(tree) + self.size > MAX_BYTES:
            raise Unsendable(TOO_LARGE)
        return b"".join([LENGTH.pack(len(tree)), tree, *self.buffers])

    def node(self, value: Any, depth: int) -> Any:
        return _ENCODERS[type(value)](value, self, depth)

    def data(self, value: Any, depth: int) -> Any:
        """Return the node of a value as its plain type."""
        return TYPES[type(value)].encode(value, self, depth)

    def object(self, value: Any, depth: int) -> Any:
        if depth >= MAX_DEPTH:
            raise Unsendable(TOO_DEEP)
        return self.objects.encode(value, self, depth, is_data=False) if self.objects else self.refuse(value)

    def container(self, tag: str, items: Any, depth: int) -> list[Any]:
        if depth >= MAX_DEPTH:
            raise Unsendable(TOO_DEEP)
        self.items += len(items)
        if self.items > MAX_ITEMS:
            raise Unsendable(TOO_LARGE)
        if len(items) > _FEW_ITEMS and self._are_their_own_nodes(items):
            return [tag, *items]
        return [tag, *[_ENCODERS[type(item)](item, self, depth + 1) for item in items]]

    def _are_their_own_nodes(self, items: Any) -> bool:
        """Return whether all are JSON's scalars. To ask that of all at once is several times quicker."""
        kinds = set(map(type, items))
        if kinds == {str}:
            self.count_text(sum(map(len, items)))
            return True
        return kinds == {float} or (kinds == {int} and min(items) in JSON_INTEGERS and max(items) in JSON_INTEGERS)

    def count_text(self, length: int) -> None:
        self.text += length
        if self.text > MAX_TREE_BYTES:
            raise Unsendable(TOO_LARGE)

    def reserve(self, size: int) -> None:
        """Count bytes that are about to be added to `buffers`."""
        self.size += size
        if self.size > MAX_BYTES:
            raise Unsendable(TOO_LARGE)

    def refuse(self, value: Any) -> NoReturn:
        raise Unsendable(NOT_DATA, f"it is or holds a `{type(value).__name__}`")


class Decoder:
    def __init__(self, rest: memoryview, generators: list[Any], objects: Any = None) -> None:
        self.rest, self.generators, self.objects = rest, generators, objects
        self.items = self.cells = self.objects_seen = 0

    def value(self, node: Any, depth: int) -> Any:
        if type(node) is list:
            if node[0] == "object" and self.objects:
                return self.objects.decode(node, self, depth)
            return TYPES.by_tag[node[0]].decode(node, self, depth)
        if type(node) is dict:
            raise ValueError("untagged object")
        return node

    def children(self, node: Any, depth: int) -> list[Any]:
        self.items += len(node) - 1
        if type(node) is not list or depth >= MAX_DEPTH or self.items > MAX_ITEMS:
            raise ValueError("too deep or too many items")
        values = node[1:]
        if len(values) > _FEW_ITEMS and _NOT_SCALARS.isdisjoint(map(type, values)):
            return values
        for place, child in enumerate(values):
            if type(child) in _NOT_SCALARS:
                values[place] = self.value(child, depth + 1)
        return values

    def take(self, size: Any) -> memoryview:
        """Return the next of the raw bytes that follow the tree."""
        if type(size) is not int or not 0 <= size <= len(self.rest):
            raise ValueError("bytes missing")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken
