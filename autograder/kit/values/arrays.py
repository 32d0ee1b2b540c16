"""numpy's arrays and scalars. The node holds the dtype and the shape, and the raw bytes follow the tree."""

from __future__ import annotations

import functools
import math
import re
import sys
from typing import Any, Callable

import numpy as np

from autograder.kit.values.base import Between, Difference, Printer, ValueType
from autograder.kit.values.containers import Sequence
from autograder.kit.values.encoding import (
    MAX_BYTES,
    MAX_DEPTH,
    MAX_ITEMS,
    NOT_DATA,
    TOO_DEEP,
    TOO_LARGE,
    Decoder,
    Encoder,
    Unsendable,
)

_TIME = r"[Mm]8\[([1-9]\d{0,2})?([YMWDhm]|[munpfa]?s)\]"
_DTYPE = re.compile(rf"[<>|](b1|[iu][1248]|f(2|4|8|16)|c(8|16|32)|[US][1-9]\d{{0,5}}|{_TIME})")


class Array(Sequence):
    classes: tuple[type, ...] = (np.ndarray,)
    tags = ("array",)

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        array = np.asarray(value)
        if (array.size or _cells(array.shape)) > MAX_BYTES:
            raise Unsendable(TOO_LARGE)
        if not (code := _code_of(array.dtype)):
            return self._encode_other(array, encoder, depth)
        encoder.reserve(array.nbytes)
        encoder.buffers.append(array.tobytes())
        return self.tags[0], code, array.shape

    def _encode_other(self, array: Any, encoder: Encoder, depth: int) -> Any:
        if array.dtype.kind in "OT":
            if array.size > MAX_ITEMS or depth >= MAX_DEPTH:
                raise Unsendable(TOO_LARGE if array.size > MAX_ITEMS else TOO_DEEP)
            return encoder.node(array.tolist(), depth + 1)
        if array.dtype.str[1:] in ("M8", "m8"):  # NaT needs no unit.
            return Array.encode(self, array.astype(f"{array.dtype.str}[ns]"), encoder, depth)
        raise Unsendable(NOT_DATA, f"it is an array of {array.dtype}")

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        _, code, shape = node
        if len(shape) > 32 or len(code) > 16:
            raise ValueError("bad array header")
        dtype, cells, size = _layout(code, *shape)
        decoder.cells += cells
        if decoder.cells > MAX_BYTES:
            raise ValueError("array too large")
        raw = decoder.take(size)
        if dtype.kind == "U" and raw and np.frombuffer(raw, dtype.str[0] + "u4").max() > sys.maxunicode:
            raise ValueError("not Unicode")
        return np.ndarray(shape, dtype, raw).copy()

    def plain(self, value: Any) -> Any:
        return value if value.ndim else value[()]

    def as_numbers(self, value: Any) -> Any:
        return np.asarray(value)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        if value.size > printer.most_cells:
            start = ", ".join(printer.show(item, depth) for item in value.flat[:4])
            return printer.cut(f"<array of shape {value.shape} that starts {start}, ...>")
        if value.size and value.dtype.kind in "mM":  # `tolist` would turn nanoseconds into plain numbers.
            cells = value.astype(str if value.dtype.kind == "M" else np.int64).tolist()
            return f"np.array({printer.show(cells, 0)}, dtype={str(value.dtype)!r})"
        if printer.as_code:
            is_usual = value.dtype.kind in "USO" or value.dtype in (float, int, bool, complex)
            return as_call("np", "array", value, "" if is_usual and value.size else repr(str(value.dtype)), printer)
        return printer.show(value.tolist(), 0) if value.size else f"<empty array of shape {value.shape}>"

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return summarise(value.tolist() if value.size <= 10_000 else f"array of shape {value.shape}")

    def copy(self, value: Any) -> Any:
        return value.copy()


class NumpyScalar(Array):
    classes: tuple[type, ...] = (np.generic,)
    tags, kind = ("scalar",), "object"

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        return super().decode(node, decoder, depth)[()]

    def plain(self, value: Any) -> Any:
        return value

    def compare(self, actual: Any, expected: Any, place: str, between: Between) -> Difference | None:
        return ValueType.compare(self, actual, expected, place, between)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        item = value.item()  # A long double stays what it is.
        if isinstance(item, np.generic):
            item = complex(value) if value.dtype.kind == "c" else float(value)
        return printer.show(item, depth)


class NumpyNumber(NumpyScalar):
    classes, kind = (np.number, np.bool_), "number"


def as_call(library: str, maker: str, array: Any, dtype: str, printer: Printer) -> str:
    """Return the call that makes an array or a tensor. An empty `dtype` is left out."""
    is_short = array.dtype.kind == "f" and array.itemsize < 8  # Its shortest digits, not those of a wider float.
    cells = (array.astype(str).astype(float) if is_short else array).tolist() if array.size else array.shape
    return f"{library}.{maker if array.size else 'zeros'}({printer.show(cells, 0)}{dtype and f', dtype={dtype}'})"


@functools.lru_cache(maxsize=64)
def _code_of(dtype: Any) -> str | None:
    return str(dtype.str) if _DTYPE.fullmatch(dtype.str) else None


@functools.lru_cache(maxsize=512, typed=True)
def _layout(code: str, *shape: int) -> tuple[Any, int, int]:
    """Return the dtype, and how many cells and bytes the array has."""
    if not _DTYPE.fullmatch(code) or not all(type(n) is int and n >= 0 for n in shape):
        raise ValueError("bad array header")
    dtype = np.dtype(code)
    return dtype, _cells(shape), math.prod(shape) * dtype.itemsize


def _cells(shape: Any) -> int:
    """Count an axis of length 0 as 1. An array of shape (10**9, 0) takes no bytes, but a loop over it takes time."""
    return math.prod([length or 1 for length in shape])
