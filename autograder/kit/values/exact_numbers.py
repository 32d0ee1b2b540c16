"""Fractions and decimals. They cross exactly, and `assert_close` takes them as floats."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any, Callable

import numpy as np

from autograder.kit.values.base import Printer, ValueType
from autograder.kit.values.costs import spend
from autograder.kit.values.encoding import Decoder, Encoder


class _Exact(ValueType):
    kind = "number"

    def as_numbers(self, value: Any) -> Any:
        try:
            number = float(value)
        except (OverflowError, ValueError):
            return None
        return None if math.isinf(number) and value != number else np.asarray(number)

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return "a huge number"


class Ratio(_Exact):
    classes, tags = (Fraction,), ("fraction",)

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        parts = int(value.numerator), int(value.denominator)
        _pay_for_reducing(encoder, *parts)
        return encoder.container("fraction", parts, depth)

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        numerator, denominator = decoder.children(node, depth)
        if type(numerator) is not int or type(denominator) is not int:
            raise ValueError("not whole numbers")
        _pay_for_reducing(decoder, numerator, denominator)
        return Fraction(numerator, denominator)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return f"Fraction({printer.show(value.numerator, depth)}, {printer.show(value.denominator, depth)})"


class DecimalNumber(_Exact):
    classes, tags = (Decimal,), ("decimal",)

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        if value.is_snan():  # It raises an error when it is compared.
            return encoder.refuse(value)
        text = Decimal.__str__(value)
        _pay_for_digits(encoder, value, text)
        return ["decimal", encoder.node(text, depth)]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        _, text = node
        if type(text) is not str or (value := Decimal(text)).is_snan():
            raise ValueError("not a decimal")
        _pay_for_digits(decoder, value, text)
        return value

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return f"Decimal({printer.show(str(value), depth)})"


def _pay_for_reducing(coder: Encoder | Decoder, numerator: int, denominator: int) -> None:
    spend(coder, numerator.bit_length() * denominator.bit_length() // 100_000)


def _pay_for_digits(coder: Encoder | Decoder, value: Decimal, text: str) -> None:
    """`1e999999999` is short, but the time that `int` or `round` takes grows with the square of its digits."""
    spend(coder, (len(text) + abs(value.adjusted())) ** 2 // 20_000)
