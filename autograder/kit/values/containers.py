"""Lists, tuples, dicts and sets."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import Any, Callable

import numpy as np

from autograder.kit.causes import Cause
from autograder.kit.values.base import Between, Difference, Printer, ValueType, as_numbers, copy_value, differs_at, show
from autograder.kit.values.encoding import Decoder, Encoder


class Sequence(ValueType):
    classes: tuple[type, ...] = (list, tuple)
    tags: tuple[str, ...] = ("list", "tuple")
    kind = "sequence"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        return encoder.container("tuple" if isinstance(value, tuple) else "list", value, depth)

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        items = decoder.children(node, depth)
        return items if node[0] == "list" else tuple(items)

    def as_numbers(self, value: Any) -> Any:
        if set(map(type, value)) <= {int, float}:
            return np.asarray(value)
        parts = [as_numbers(item) for item in value]
        return None if any(part is None or part.shape != parts[0].shape for part in parts) else np.asarray(parts)

    def compare(self, actual: Any, expected: Any, place: str, between: Between) -> Difference | None:
        if len(actual) == len(expected):
            return _first_difference(actual, expected, range(len(expected)), place, between)
        cause = Cause("too_many_items" if len(actual) > len(expected) else "too_few_items")
        return differs_at(cause, place, f"It has {len(actual)}, not {len(expected)}.")

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        form = "[{}]" if isinstance(value, list) else "({},)" if len(value) == 1 else "({})"
        return _show_items(value, form, printer, depth)

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return _summarise_items(value, summarise)

    def copy(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)([copy_value(item) for item in value])
        return copy.copy(value) if isinstance(value, list) else value


class Dict(ValueType):
    classes, tags, kind = (Mapping,), ("dict",), "dict"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        if type(value) is dict and not value:
            return ["dict"]
        return [
            "dict",
            encoder.container("list", value.keys(), depth),
            encoder.container("list", value.values(), depth),
        ]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        if len(node) == 1:
            return {}
        keys, values = decoder.children(node[1], depth), decoder.children(node[2], depth)
        if len(keys) != len(values):
            raise ValueError("keys without values")
        return dict(zip(well_hashed(keys), values))

    def compare(self, actual: Any, expected: Any, place: str, between: Between) -> Difference | None:
        return _members("keys", actual, expected, place) or _first_difference(
            actual, expected, expected, place, between
        )

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return _show_items(value, "{{{}}}", printer, depth, keyed=True)

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return _summarise_items([[key, value[key]] for key in _in_order(value, summarise)], summarise)

    def copy(self, value: Any) -> Any:
        return {key: copy_value(item) for key, item in value.items()} if isinstance(value, dict) else value


class Set(ValueType):
    classes, tags, kind = (set, frozenset), ("set", "frozenset"), "set"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        return encoder.container("set" if isinstance(value, set) else "frozenset", value, depth)

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        return (set if node[0] == "set" else frozenset)(well_hashed(decoder.children(node, depth)))

    def compare(self, actual: Any, expected: Any, place: str, between: Between) -> Difference | None:
        return _members("items", actual, expected, place)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return _show_items(value, "{{{}}}", printer, depth)

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return _summarise_items(_in_order(value, summarise), summarise)

    def copy(self, value: Any) -> Any:
        return copy.copy(value)


def well_hashed(keys: list[Any]) -> list[Any]:
    """Refuse keys made to share one hash, which would take quadratic time to put in a dict."""
    if len(keys) > 1000 and Counter(map(hash, keys)).most_common(1)[0][1] > 100:
        raise ValueError("too many keys share a hash")
    return keys


def _first_difference(actual: Any, expected: Any, keys: Any, place: str, between: Between) -> Difference | None:
    return next(filter(None, (between(actual[key], expected[key], f"{place}[{show(key)}]") for key in keys)), None)


def _members(what: str, actual: Any, expected: Any, place: str) -> Difference | None:
    if missing := [key for key in expected if key not in actual]:
        return differs_at(Cause("lacks_members", {"what": what}), place, f"Missing: {show(missing)}.")
    if extra := [key for key in actual if key not in expected]:
        return differs_at(Cause("extra_members", {"what": what}), place, f"Not expected: {show(extra)}.")
    return None


def _show_items(value: Any, form: str, printer: Printer, depth: int, keyed: bool = False) -> str:
    if not value or depth > printer.most_depth:
        return printer.cut("...") if value else repr(value)
    parts = [
        printer.show(item, depth + 1) + (f": {printer.show(value[item], depth + 1)}" if keyed else "")
        for item in islice(value, printer.most_items)
    ]
    if len(value) > printer.most_items:
        parts.append(printer.cut(f"... ({len(value)} in all)"))
    return form.format(", ".join(parts))


def _in_order(keys: Any, summarise: Callable[..., Any]) -> list[Any]:
    return sorted(islice(keys, 10_000), key=lambda key: str(summarise(key, budget=[20])))


def _summarise_items(items: Any, summarise: Callable[..., Any]) -> list[Any]:
    return [str(len(items)), *map(summarise, items[:100])]
