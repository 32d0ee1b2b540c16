"""pandas' DataFrames, Series, indexes and arrays. `checks/tables.py` compares them."""

from __future__ import annotations

import copy
from typing import Any, Callable

import numpy as np

from autograder.kit.values.base import Printer, copy_value
from autograder.kit.values.columns import (
    OBJECT_ITEMS,
    decode_index,
    decode_values,
    encode_index,
    encode_values,
    small_labels,
)
from autograder.kit.values.costs import spend
from autograder.kit.values.encoding import Decoder, Encoder
from autograder.kit.values.pandas_scalars import PandasType, pandas

_MOST_SHOWN, _START_SHOWN = 12, 3
_SAMPLED = 8


class Frame(PandasType):
    tags, kind = ("frame",), "frame"

    def pandas_classes(self, pd: Any) -> Any:
        return pd.DataFrame

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        spend(encoder, 3 * OBJECT_ITEMS)
        columns = [encode_values(column, encoder, depth + 1) for _, column in value.items()]
        index = encode_index(value.index, encoder, depth + 1, len(value) if columns else None)
        return ["frame", columns, index, encode_index(small_labels(value.columns), encoder, depth + 1, len(columns))]

    def build(self, pd: Any, node: list[Any], decoder: Decoder, depth: int) -> Any:
        spend(decoder, 3 * OBJECT_ITEMS)
        _, columns, index, names = node
        columns = [decode_values(column, decoder, depth + 1) for column in columns]
        if len(set(map(len, columns))) > 1:
            raise ValueError("columns of different lengths")
        index = decode_index(index, decoder, depth + 1, len(columns[0]) if columns else None)
        rows = pd.RangeIndex(len(index))
        # pandas guesses a type for objects that are not in a Series yet.
        columns = [pd.Series(own, rows, object, copy=False) if own.dtype == object else own for own in columns]
        frame = pd.DataFrame(dict(enumerate(columns)), rows)
        frame.index, frame.columns = index, small_labels(decode_index(names, decoder, depth + 1, len(columns)))
        return frame

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        if depth > 3:
            return printer.cut("...")
        part = value.iloc[: _shown(len(value)), : _shown(value.shape[1])]
        names = [printer.show(name, depth + 1) for name in part.columns]
        columns = [_show_values(column, printer, depth) for _, column in part.items()]
        text = ", ".join(f"{name}: {column}" for name, column in zip(names, columns))
        text = f"pd.DataFrame({{{text}}}{_show_labels(part.index, printer, depth)})"
        if part.shape != value.shape:
            return printer.cut(f"<DataFrame of shape {value.shape} that starts {text}>")
        return text if len(set(names)) == len(names) else printer.cut(text)

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        names = [str(summarise(name, budget=[20])) for name in value.columns[:40]]
        order = sorted(range(len(names)), key=names.__getitem__)
        columns = [[names[number], _summarise_values(value.iloc[:, number], summarise)] for number in order]
        return [f"DataFrame {value.shape}", _summarise_labels(value.index, summarise), *columns]

    def copy(self, value: Any) -> Any:
        copied = value.copy()
        for number in np.flatnonzero([dtype == np.dtype(object) for dtype in value.dtypes]):
            copied.isetitem(int(number), copy_value(value.iloc[:, number]))
        return copied


class Series(PandasType):
    tags, kind = ("series",), "series"

    def pandas_classes(self, pd: Any) -> Any:
        return pd.Series

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        values = encode_values(value, encoder, depth + 1)
        index = encode_index(value.index, encoder, depth + 1, len(value))
        return ["series", values, index, encoder.node(value.name, depth + 1)]

    def build(self, pd: Any, node: list[Any], decoder: Decoder, depth: int) -> Any:
        _, values, index, name = node
        values = decode_values(values, decoder, depth + 1)
        index = decode_index(index, decoder, depth + 1, len(values))
        return pd.Series(values, index, values.dtype, decoder.value(name, depth + 1))

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        if depth > 3:
            return printer.cut("...")
        part = value.iloc[: _shown(len(value))]
        name = "" if value.name is None else f", name={printer.show(value.name, depth + 1)}"
        text = f"pd.Series({_show_values(part, printer, depth)}{_show_labels(part.index, printer, depth)}{name})"
        return text if len(part) == len(value) else printer.cut(f"<Series of {len(value)} rows that starts {text}>")

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return ["Series", _summarise_labels(value.index, summarise), _summarise_values(value, summarise)]

    def copy(self, value: Any) -> Any:
        if value.dtype != object:
            return value.copy()
        cells = np.fromiter(map(copy_value, value), object, len(value))
        return pandas().Series(cells, value.index.copy(), object, value.name)


class Labels(PandasType):
    """An Index, or an array such as `unique` returns. It is compared as a list."""

    tags, kind = ("index", "pandas_array"), "labels"

    def pandas_classes(self, pd: Any) -> Any:
        return pd.Index, pd.api.extensions.ExtensionArray

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        if isinstance(value, pandas().Index):
            return ["index", encode_index(value, encoder, depth + 1)]
        return ["pandas_array", encode_values(pandas().Series(value, dtype=value.dtype), encoder, depth + 1)]

    def build(self, pd: Any, node: list[Any], decoder: Decoder, depth: int) -> Any:
        if node[0] == "index":
            return decode_index(node[1], decoder, depth + 1)
        values = decode_values(node[1], decoder, depth + 1)
        return pd.array(values, dtype=values.dtype)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        if depth > 3:
            return printer.cut("...")
        part = value[: _shown(len(value))]
        text = (_show_index if isinstance(value, pandas().Index) else _show_values)(part, printer, depth)
        return text if len(part) == len(value) else printer.cut(f"<{len(value)} values that start {text}>")

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return _summarise_values(value, summarise)

    def copy(self, value: Any) -> Any:
        return copy.deepcopy(value)


def is_row_count(index: Any) -> bool:
    """Return whether an index is unnamed whole numbers, which say nothing about the rows."""
    return bool(index.nlevels == 1 and index.name is None and (index.dtype.kind in "iu" or not len(index)))


def cells_of(values: Any) -> list[Any]:
    """Return the values as a list. pandas' own way goes through every unused label and category too."""
    if isinstance(values, pandas().MultiIndex):
        return list(zip(*(_coded(level, codes) for level, codes in zip(values.levels, values.codes))))
    if isinstance(values.dtype, pandas().CategoricalDtype):
        array = getattr(values, "array", values)
        return _coded(array.categories, array.codes)
    return list(values.tolist())


def _coded(labels: Any, codes: Any) -> list[Any]:
    known = iter(cells_of(labels.take(codes[codes >= 0])))
    return [next(known) if code >= 0 else np.nan for code in codes.tolist()]


def _shown(length: int) -> int:
    return length if length <= _MOST_SHOWN else _START_SHOWN


def _show_values(values: Any, printer: Printer, depth: int) -> str:
    pd, dtype = pandas(), values.dtype
    cells = ["np.nan" if type(c) is float and c != c else printer.show(c, depth + 1) for c in cells_of(values)]
    text = f"[{', '.join(cells)}]"
    if isinstance(dtype, pd.CategoricalDtype):
        categories = printer.show(cells_of(dtype.categories[: _MOST_SHOWN + 1]), depth + 1)
        return f"pd.Categorical({text}, {categories}{', ordered=True' * bool(dtype.ordered)})"
    return f"pd.array({text}, dtype={str(dtype)!r})" if getattr(dtype, "na_value", None) is pd.NA else text


def _show_index(index: Any, printer: Printer, depth: int) -> str:
    if index.nlevels > 1:
        labels, names = printer.show(cells_of(index), depth), printer.show(list(index.names), depth + 1)
        return f"pd.MultiIndex.from_tuples({labels}, names={names})"
    name = "" if index.name is None else f", name={printer.show(index.name, depth + 1)}"
    return f"pd.Index({_show_values(index, printer, depth)}{name})"


def _show_labels(index: Any, printer: Printer, depth: int) -> str:
    is_default = is_row_count(index) and index.equals(pandas().RangeIndex(len(index)))
    return "" if is_default else f", index={_show_index(index, printer, depth)}"


def _summarise_labels(index: Any, summarise: Callable[..., Any]) -> Any:
    return "" if is_row_count(index) else _summarise_values(index, summarise)


def _summarise_values(values: Any, summarise: Callable[..., Any]) -> Any:
    if values.dtype.kind in "biuf":
        return summarise(values.to_numpy(dtype=float, na_value=np.nan))
    rows = np.linspace(0, len(values) - 1, min(len(values), _SAMPLED)).astype(int)
    return [str(len(values)), *map(summarise, cells_of(values.take(rows)))]
