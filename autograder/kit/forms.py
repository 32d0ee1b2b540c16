"""Forms: the kinds of value that a function has been seen to give, without the values.

A language with fewer kinds than Python needs them. R has one value for `3` and `[3]`, and the form says which is meant.
A form is a tree of dicts, which JSON can hold. Each key is a kind that was seen, with the form of its parts:

    none, bool, int, float, text, date     nothing
    list, set                              the form of the items
    tuple                                  a form for each place: "0", "1", ...
    dict                                   "key" and "value" with their forms, and "at" with a form for some keys
    array, tensor                          each number of axes, and "int", "float32" or "float64" for such cells
    frame                                  the names of its index
    series                                 nothing
"""

from __future__ import annotations

import datetime
import sys
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

Form = dict[str, Any]
SCALARS = frozenset({"bool", "int", "float", "text", "date"})
MOST_PLACES = 10
_MOST_ITEMS, _MOST_DEPTH = 50, 6
_SCALAR_CLASSES = (
    ("none", type(None)),
    ("bool", (bool, np.bool_)),
    ("int", (int, np.integer)),
    ("float", (float, np.floating)),
    ("text", str),
    ("date", datetime.date),
)


@dataclass
class Signature:
    """What is known of one of the reference's functions or variables."""

    parameters: list[str] = field(default_factory=list)
    # The parameters whose whole numbers are positions, and "return" if those of the answer are.
    positions: list[str] = field(default_factory=list)
    is_function: bool = False
    # By the argument's place or name.
    arguments: dict[str, Form] = field(default_factory=dict)
    answer: Form = field(default_factory=dict)
    # Of what it passes to the functions that a check lends it, by place or name.
    callback: dict[str, Form] = field(default_factory=dict)


def learn(form: Form, value: Any, keys: Container[str] = (), depth: int = 0) -> None:
    """Add the value's kinds to the form. Of a dict's keys, only those in `keys` are recorded."""

    def add(part: Form, items: Any) -> None:
        for item in islice(items, _MOST_ITEMS if depth < _MOST_DEPTH else 0):
            learn(part, item, keys, depth + 1)

    pandas, torch = sys.modules.get("pandas"), sys.modules.get("torch")
    if kind := next((kind for kind, classes in _SCALAR_CLASSES if isinstance(value, classes)), None):
        form[kind] = {}
    elif isinstance(value, np.ndarray) or (torch and isinstance(value, torch.Tensor)):
        cells = [cell for cell in ("int", "float32", "float64") if cell in str(value.dtype)]
        seen = form.setdefault("array" if isinstance(value, np.ndarray) else "tensor", {})
        seen.update({name: {} for name in (str(value.ndim), *cells)})
    elif isinstance(value, tuple):
        places = form.setdefault("tuple", {})
        for place, item in enumerate(value[:MOST_PLACES]):
            add(places.setdefault(str(place), {}), [item])
    elif isinstance(value, (list, set, frozenset)):
        add(form.setdefault("list" if isinstance(value, list) else "set", {}), value)
    elif isinstance(value, Mapping):
        parts = form.setdefault("dict", {"key": {}, "value": {}, "at": {}})
        add(parts["key"], value)
        add(parts["value"], value.values())
        for key in (key for key in islice(value, _MOST_ITEMS) if isinstance(key, str) and key in keys):
            add(parts["at"].setdefault(key, {}), [value[key]])
    elif pandas and isinstance(value, pandas.DataFrame):
        form.setdefault("frame", {}).update({name: {} for name in value.index.names if isinstance(name, str)})
    elif pandas and isinstance(value, pandas.Series):
        add(form.setdefault("series", {}), value.index)


def by_place(args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """Return a call's arguments under the keys that a Signature uses."""
    return {**{str(place): value for place, value in enumerate(args)}, **kwargs}
