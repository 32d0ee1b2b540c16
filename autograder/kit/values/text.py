"""Text and bytes."""

from __future__ import annotations

from typing import Any, Callable

from autograder.kit.causes import Cause
from autograder.kit.values.base import Between, Difference, Printer, ValueType, unequal
from autograder.kit.values.encoding import Decoder, Encoder


class _String(ValueType):
    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return repr(value[: printer.most_letters]) + (printer.cut("...") if len(value) > printer.most_letters else "")

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return f"{len(value)}:{value[:500]!r}"


class Text(_String):
    classes, kind = (str,), "text"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        text = value if type(value) is str else str.__str__(value)
        encoder.count_text(len(text))
        return text

    def compare(self, actual: Any, expected: Any, place: str, between: Between) -> Difference | None:
        return None if actual == expected else unequal(Cause("wrong_text"), actual, expected, place)


class Bytes(_String):
    classes, tags, kind = (bytes, bytearray), ("bytes",), "bytes"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        encoder.reserve(len(value))
        encoder.buffers.append(bytes(value))
        return ["bytes", len(value)]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        return bytes(decoder.take(node[1]))

    def copy(self, value: Any) -> Any:
        return value.copy() if isinstance(value, bytearray) else value
