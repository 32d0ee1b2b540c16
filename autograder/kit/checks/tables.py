"""Compares DataFrames and Series by their labels and values, and says which column or row differs."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.kit.causes import Cause
from autograder.kit.checks.diagnose import diagnose_values
from autograder.kit.checks.rows import Column, agreeing, unpaired
from autograder.kit.values.base import TYPES, Difference, as_numbers, differs_at, show
from autograder.kit.values.frames import cells_of, is_row_count
from autograder.kit.values.pandas_scalars import pandas

if TYPE_CHECKING:
    from autograder.kit.checks.compare import Comparison

_ROWS_AT_ONCE = 2000


def compare_tables(actual: Any, expected: Any, place: str, comparison: Comparison) -> Difference | None:
    """Return the first difference between two DataFrames, or between two Series."""
    if expected.ndim == 1:
        pairs = [("", actual, expected)]
    else:
        ours, theirs = _positions(actual.columns), _positions(expected.columns)
        if difference := _other_columns(actual, expected, ours, theirs, place):
            return difference
        names = cells_of(expected.columns)
        pairs = [(show(names[n]), actual.iloc[:, ours[key]], expected.iloc[:, n]) for key, n in theirs.items()]
    if is_row_count(expected.index):
        return _Rows(actual, expected, pairs, 0, place, comparison).difference()
    levels = expected.index.nlevels
    if actual.index.nlevels != levels and len(actual) == len(expected):
        return differs_at(Cause("index_levels"), place, f"It has {actual.index.nlevels}, not {levels}.")
    if actual.index.nlevels != levels:
        return _other_length(len(actual), len(expected), place)
    labels = [("", _level(actual.index, level), _level(expected.index, level)) for level in range(levels)]
    return _Rows(actual, expected, labels + pairs, levels, place, comparison).difference()


def compare_values(actual: Any, expected: Any, place: str, comparison: Comparison) -> Difference | None:
    """Return the first difference between one of pandas' objects and a list or an array. Labels do not count."""
    pd = pandas()
    columns = [column for _, column in actual.items()] if actual.ndim == 2 else [actual]
    is_numeric = all(isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufc" for column in columns)
    if is_numeric and as_numbers(expected) is not None:
        return comparison.between(np.asarray(actual), expected, place)
    if len(actual) != len(expected):
        return _other_length(len(actual), len(expected), place)
    rows = list(expected)
    if actual.ndim == 1:
        wanted = [rows]
    else:
        rows = [TYPES[type(row)].plain(row) for row in rows]
        if any(TYPES[type(row)].kind != "sequence" or len(row) != len(columns) for row in rows):
            return differs_at(Cause("wrong_shape"), place, f"Its shape is {actual.shape}.")
        wanted = [[row[number] for row in rows] for number in range(len(columns))]
    names = [show(name) for name in cells_of(actual.columns)] if actual.ndim == 2 else [""]
    pairs = [
        (name, ours, pd.Series(_objects(cells), dtype=object)) for name, ours, cells in zip(names, columns, wanted)
    ]
    return _Rows(actual, expected, pairs, 0, place, comparison).difference()


class _Rows:
    """Two tables whose columns are paired by name. The first `levels` pairs are those of the index."""

    def __init__(
        self, actual: Any, expected: Any, pairs: list[Any], levels: int, place: str, comparison: Comparison
    ) -> None:
        self.found, self.wanted, self.pairs, self.levels = len(actual), len(expected), pairs, levels
        self.place, self.comparison = place, comparison

    def difference(self) -> Difference | None:
        if self.found > 2 * self.wanted + _ROWS_AT_ONCE or not self.pairs:
            return _other_length(self.found, self.wanted, self.place)
        columns = [self._column(ours, theirs) for _, ours, theirs in self.pairs]
        row = self._first_wrong_row(columns) if self.found == self.wanted else 0
        if row is None:
            return None
        lacking, extra = unpaired(columns, self.found, self.wanted)
        if self.found != self.wanted:
            example = f" This row is missing: {self._row(2, lacking)}." if lacking is not None else ""
            example += f" This row is not expected: {self._row(1, extra)}." if extra is not None else ""
            return _other_length(self.found, self.wanted, self.place, example)
        if lacking is None:
            if self.comparison.any_order:
                return None
            detail = f"Row {row}, counting from 0, is {self._row(1, row)} instead of {self._row(2, row)}."
            return differs_at(Cause("row_order"), self.place, detail)
        if self.comparison.any_order:
            kinds = (self._cell(number, 0, columns) for number in range(len(columns)))
            other_kind = next((found for found in kinds if found and found.cause.code == "column_kind"), None)
            detail = f"This row is missing: {self._row(2, lacking)}."
            return other_kind or differs_at(Cause("wrong_rows"), self.place, detail)
        return next(filter(None, (self._cell(number, row, columns) for number in range(len(columns)))))

    def _first_wrong_row(self, columns: list[Column]) -> int | None:
        for start in range(0, self.wanted, _ROWS_AT_ONCE):
            rows = np.arange(start, min(start + _ROWS_AT_ONCE, self.wanted))
            if len(right := agreeing(columns, rows, rows)) < len(rows):
                return int(np.delete(rows, right)[0])
        return None

    def _column(self, actual: Any, expected: Any) -> Column:
        ours, theirs = _as_array(actual), _as_array(expected)
        if ours is not None and theirs is not None:
            kinds = ours.dtype.kind + theirs.dtype.kind
            if "m" not in kinds.lower():
                return self.comparison.column(ours, theirs)
            zones = [getattr(values.dtype, "tz", None) for values in (actual, expected)]
            if kinds in ("mm", "MM") and zones[0] == zones[1]:
                ours, theirs = (times.astype(np.result_type(ours, theirs)) for times in (ours, theirs))
                return Column(ours, theirs, lambda a, b: ours[a].view(np.int64) == theirs[b].view(np.int64))
        return self.comparison.column(_as_objects(actual), _as_objects(expected))

    def _cell(self, number: int, row: int, columns: list[Column]) -> Difference | None:
        """Explain the difference in one cell, if there is one."""
        column, (name, *sides) = columns[number], self.pairs[number]
        if column.agree(np.array([row]), np.array([row]))[0]:
            return None
        ours, theirs = (_as_objects(side.take([row]))[0] for side in sides)
        found = self.comparison.ordered.between(ours, theirs, "")
        cause, is_label = found.cause if found else Cause("wrong_values"), number < self.levels
        if ours is None or theirs is None:
            cause = Cause("missing_value" if ours is None else "unexpected_value")
        elif cause.code == "wrong_kind":
            cause = Cause("column_kind", {**cause.facts, "part": is_label})
        elif column.expected.dtype.kind in "biufc":
            with np.errstate(all="ignore"):
                known = ~(np.isnan(column.actual) | np.isnan(column.expected))
                cause = Cause(diagnose_values(column.actual[known], column.expected[known]))
        if is_label and cause.code != "column_kind" and not cause.code.endswith("time_zone"):
            cause = Cause("wrong_labels")
        labels = [_cell_at(theirs, row) for _, _, theirs in self.pairs[: self.levels]]
        where = f"row {row}, counting from 0"
        if labels and not is_label:
            where = f"the row labelled {show(labels[0] if len(labels) == 1 else tuple(labels))}"
        where = f"the index at {where}" if is_label else f"column {name}, {where}" if name else where
        values = f"{show(_cell_at(sides[0], row))} instead of {show(_cell_at(sides[1], row))}"
        return differs_at(cause, self.place, f"The first difference is in {where}: {values}.")

    def _row(self, side: int, row: int) -> str:
        return show([_cell_at(pair[side], row) for pair in self.pairs[:13]])


def _other_columns(actual: Any, expected: Any, ours: Any, theirs: Any, place: str) -> Difference | None:
    missing = expected.columns.take([number for key, number in theirs.items() if key not in ours])
    extra = actual.columns.take([number for key, number in ours.items() if key not in theirs])
    if not len(missing) and not len(extra):
        return None
    lists = (("Missing", missing), ("Not expected", extra))
    detail = " ".join(f"{what}: {show(cells_of(names))}." for what, names in lists if len(names))
    if actual.shape == expected.shape[::-1] and len(actual) and ours.keys() == _positions(expected.index).keys():
        code = "transposed"
    elif len(missing) and _are_levels(missing, actual.index):
        code = "column_in_index"
    elif len(extra) and _are_levels(extra, expected.index):
        code = "index_in_columns"
    else:
        code = "extra_columns" if not len(missing) else "column_names" if len(extra) else "lacks_columns"
    return differs_at(Cause(code), place, detail)


def _other_length(found: int, wanted: int, place: str, example: str = "") -> Difference | None:
    cause = Cause("too_many_rows" if found > wanted else "too_few_rows")
    return differs_at(cause, place, f"It has {found}, not {wanted}.{example}") if found != wanted else None


def _are_levels(names: Any, index: Any) -> bool:
    return set(map(_key, cells_of(names))) <= {_key(name) for name in index.names if name is not None}


def _positions(names: Any) -> dict[Any, int]:
    """Return where each column is. Columns of one name are told apart by their order."""
    seen: Counter[Any] = Counter()
    positions = {}
    for number, key in enumerate(map(_key, cells_of(names))):
        positions[key, seen[key]] = number
        seen[key] += 1
    return positions


def _key(label: Any) -> Any:
    if type(label) is tuple:
        return tuple(map(_key, label))
    if TYPES[type(label)].kind in ("object", "sequence", "dict", "set", "frame", "series", "labels"):
        return None if label is pandas().NA or label is pandas().NaT else ("shown", show(label))
    return None if pandas().isna(label) else label


def _level(index: Any, level: int) -> Any:
    """`get_level_values` would take a level's number for the name of another."""
    return index.set_names([None] * index.nlevels).get_level_values(level) if index.nlevels > 1 else index


def _cell_at(values: Any, row: int) -> Any:
    return cells_of(values.take([row]))[0]


def _as_array(values: Any) -> Any:
    """Return numbers or times as a numpy array, or None for any other values."""
    dtype = values.dtype
    if isinstance(dtype, pandas().DatetimeTZDtype):
        return np.asarray(pandas().DatetimeIndex(values).tz_convert(None))
    if isinstance(dtype, np.dtype):
        return np.asarray(values) if dtype.kind in "biufcmM" else None
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype") and not values.isna().any():
        return values.to_numpy(dtype.numpy_dtype)
    return values.to_numpy(dtype=float, na_value=np.nan) if dtype.kind in "bf" else None


def _as_objects(values: Any) -> Any:
    """Return the cells, with None for each that is missing."""
    cells = _objects(cells_of(values))
    cells[pandas().isna(cells)] = None
    return cells


def _objects(cells: list[Any]) -> Any:
    return np.fromiter(cells, object, len(cells))
