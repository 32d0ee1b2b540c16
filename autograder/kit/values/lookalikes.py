"""Values that arrive as something plainer: a range as a list, and another library's number as Python's."""

from __future__ import annotations

import numbers
from collections import deque
from collections.abc import ItemsView, KeysView, ValuesView
from typing import Any

from autograder.kit.values.base import ValueType
from autograder.kit.values.encoding import Encoder

_LISTS = (range, deque, KeysView, ValuesView, ItemsView)


class Lookalike(ValueType):
    def matches(self, cls: type) -> bool:
        return issubclass(cls, (*_LISTS, numbers.Real))

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        if isinstance(value, _LISTS):
            return encoder.container("list", value, depth)
        if isinstance(value, numbers.Integral):
            return encoder.node(int(value), depth)
        return float(value)
