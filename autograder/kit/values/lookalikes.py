"""Values that arrive as something plainer: a range as a list, a Fraction as a float, a DataFrame as an array."""

from __future__ import annotations

import numbers
import sys
from collections import deque
from collections.abc import ItemsView, KeysView, ValuesView
from decimal import Decimal
from typing import Any

from autograder.kit.values.base import ValueType
from autograder.kit.values.encoding import Encoder

_LISTS = (range, deque, KeysView, ValuesView, ItemsView)
_NUMBERS = (numbers.Real, Decimal)


class Lookalike(ValueType):
    def matches(self, cls: type) -> bool:
        frames = (sys.modules["pandas"].core.generic.NDFrame,) if "pandas" in sys.modules else ()
        return issubclass(cls, (*_LISTS, *_NUMBERS, *frames))

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        if isinstance(value, _LISTS):
            return encoder.container("list", value, depth)
        if isinstance(value, numbers.Integral):
            return encoder.node(int(value), depth)
        return float(value) if isinstance(value, _NUMBERS) else encoder.node(value.to_numpy(), depth)
