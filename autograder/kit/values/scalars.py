"""None, and Python's own numbers. JSON's scalars stand for themselves."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from autograder.kit.values.base import Printer, ValueType
from autograder.kit.values.encoding import JSON_INTEGERS, TOO_LARGE, Decoder, Encoder, Unsendable

MAX_INT_BITS = 1_000_000


class Nothing(ValueType):
    classes, kind = (type(None),), "none"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        return None


class Number(ValueType):
    classes, tags, kind = (int, float, complex), ("int", "complex"), "number"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        if type(value) in (float, bool) or (type(value) is int and value in JSON_INTEGERS):
            return value
        if not isinstance(value, int):
            return float(value) if isinstance(value, float) else ["complex", value.real, value.imag]
        if type(value) is not int:
            return self.encode(int(value), encoder, depth)
        if value.bit_length() > MAX_INT_BITS:
            raise Unsendable(TOO_LARGE)
        return ["int", encoder.node(hex(value), depth)]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        if node[0] == "complex":
            return complex(float(node[1]), float(node[2]))
        if len(node[1]) > MAX_INT_BITS // 4 + 4:
            raise ValueError("integer too long")
        return int(node[1], 16)

    def as_numbers(self, value: Any) -> Any:
        return np.asarray(value)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        if isinstance(value, int) and value.bit_length() > 300:
            return printer.cut("<a huge whole number>")
        if not isinstance(value, float):
            return repr(value)
        if printer.as_code:  # Probabilities must still sum to 1.
            return repr(float(f"{value:.12g}")) if math.isfinite(value) else f"float('{value}')"
        return repr(float(f"{value:.7g}"))
