"""Reads R's values as Python's, in the form that the checks expect. docs/r.md has the rules."""

from __future__ import annotations

import contextlib
import datetime
import importlib
import math
from typing import Any, Callable

import numpy as np

from autograder.kit.forms import MOST_PLACES, SCALARS, Form, Signature
from autograder.kit.r.rds import NA_INTEGER, Vector
from autograder.kit.r.to_r import shifted

# The class of a number that stands for something that is not data.
OBJECT = "autograder_object"
Borrow = Callable[[Vector], Any]
_SEQUENCES = ("array", "tensor", "list", "tuple", "set")
_EMPTY: Form = {}
_EPOCH = datetime.datetime(1970, 1, 1)


def answer_from_r(signature: Signature, value: Vector | None, borrow: Borrow = repr) -> Any:
    """Return a function's answer as the checks get it, with positions counted from 0."""
    answer = from_r(value, signature.answer, borrow)
    return shifted(answer, -1) if "return" in signature.positions else answer


def from_r(value: Vector | None, form: Form = _EMPTY, borrow: Borrow = repr) -> Any:
    """Return the Python value. `borrow` gives what stands for an R function or object."""
    sequence = next((kind for kind in _SEQUENCES if kind in form), "")
    if value is None:
        # `c()` is NULL, and so is what a loop collects in no rounds.
        if "none" in form or not (sequence or "dict" in form):
            return None
        value = Vector("list", [])
    classes, shape = value.attribute("class"), tuple(value.attribute("dim"))
    if OBJECT in classes:
        return borrow(value)
    if value.kind == "raw":
        return value.values.tobytes()
    if "data.frame" in classes and ("frame" in form or "dict" not in form):
        return _frame(value, form, borrow)
    if not len(value.values) and len(shape) < 2 and not sequence and ("dict" in form or "none" in form):
        return {} if "dict" in form else None
    if len(shape) > 1 and value.kind != "list" and not _stands_for_vector(shape, form):
        return _matrix(value, shape, form)
    names = value.attribute("names") or (_labels(value) if len(shape) == 1 else [])
    is_keyed = bool(names) and None not in names and len(set(names)) == len(names)
    if "series" in form and value.kind != "list":
        index = [_key(name, form["series"]) for name in names] if names else None
        return importlib.import_module("pandas").Series(_column(value, borrow), index=index)
    if is_keyed and ("dict" in form or (all(names) and (not form or (value.kind == "list" and not sequence)))):
        parts = form.get("dict", {"key": _EMPTY, "value": _EMPTY, "at": _EMPTY})
        items = _items(value, [parts["at"].get(name, parts["value"]) for name in names], borrow)
        return dict(zip((_key(name, parts["key"]) for name in names), items))
    if value.kind != "list" and len(value.values) == 1 and (not sequence or form.keys() & SCALARS):
        return _scalar(_cells(value)[0], form)
    if sequence in ("array", "tensor") and (value.kind != "list" or not value.values):
        return _array(value, () if set(form[sequence]) & set("0123") == {"0"} and len(value.values) == 1 else -1, form)
    if sequence == "tuple":
        places = form["tuple"]
        forms = [places.get(str(min(place, MOST_PLACES - 1)), _EMPTY) for place in range(len(value.values))]
        return tuple(_items(value, forms, borrow))
    part = form.get("list") or form.get("set") or {kind: {} for kind in form.keys() & SCALARS}
    items = _items(value, [part] * len(value.values), borrow)
    if sequence == "set":
        with contextlib.suppress(TypeError):
            return set(items)
    return items


def _items(value: Vector, forms: list[Form], borrow: Borrow) -> list[Any]:
    if value.kind == "list":
        return [from_r(item, form, borrow) for item, form in zip(value.values, forms)]
    return [_scalar(cell, form) for cell, form in zip(_cells(value), forms)]


def _labels(value: Vector) -> list[Any]:
    """Return the names of a table with one axis."""
    return next((list(axis.values) for axis in value.attribute("dimnames") if axis), [])


def _stands_for_vector(shape: tuple[int, ...], form: Form) -> bool:
    """Return whether this is one row or column where none is expected. R's `%*%` gives those for vectors."""
    axes = {*form.get("array", ()), *form.get("tensor", ())}
    part = form.get("list") or form.get("set") or form.get("tuple", _EMPTY).get("0", _EMPTY)
    if str(len(shape)) in axes or sum(size != 1 for size in shape) > 1:
        return False
    return bool("1" in axes or part.keys() & SCALARS or (math.prod(shape) == 1 and form.keys() & SCALARS))


def _matrix(value: Vector, shape: tuple[int, ...], form: Form) -> Any:
    array = _array(value, shape, form)
    if "list" not in form or "array" in form:
        return array
    rows = form["list"]
    cells = _array(value, shape, {"array": rows.get("list") or rows.get("array") or _EMPTY})
    return list(cells) if "array" in rows else [tuple(row) if "tuple" in rows else row for row in cells.tolist()]


def _array(value: Vector, shape: Any, form: Form) -> Any:
    seen, cells = form.get("array") or form.get("tensor") or _EMPTY, value.values
    is_whole = value.kind in ("logical", "integer")
    if value.kind == "list":
        cells = np.zeros(0)
    elif value.kind == "character" or _has_meaning(value):
        cells = np.array(_cells(value))
    elif is_whole and (cells == NA_INTEGER).any():
        cells = np.where(cells == NA_INTEGER, np.nan, cells)
    elif is_whole:
        cells = cells.astype(bool if value.kind == "logical" else np.int64)
    if "int" in seen and cells.dtype.kind == "f" and (np.abs(cells) < 2**62).all() and (cells % 1 == 0).all():
        cells = cells.astype(np.int64)
    elif "float32" in seen and "float64" not in seen and cells.dtype.kind == "f":
        with np.errstate(over="ignore"):
            cells = cells.astype(np.float32)
    array = np.array(cells.reshape(shape, order="F"), order="C")
    is_tensor = "array" not in form and "tensor" in form and array.dtype.kind in "bifc"
    return importlib.import_module("torch").from_numpy(array) if is_tensor else array


def _has_meaning(value: Vector) -> bool:
    return bool({"factor", "Date", "POSIXct"}.intersection(value.attribute("class")))


def _cells(value: Vector) -> list[Any]:
    """Return an atomic vector's items. NA is None, except among doubles, where it is NaN."""
    if value.kind == "character":
        return list(value.values)
    cells, classes = np.asarray(value.values).tolist(), value.attribute("class")
    if value.kind in ("logical", "integer"):
        cells = [None if cell == NA_INTEGER else bool(cell) if value.kind == "logical" else cell for cell in cells]
    if "factor" in classes:
        levels = value.attribute("levels")
        return [cell and levels[cell - 1] for cell in cells]
    if "Date" in classes or "POSIXct" in classes:
        unit = datetime.timedelta(days=1) if "Date" in classes else datetime.timedelta(seconds=1)
        moments = [_EPOCH + cell * unit if cell is not None and math.isfinite(cell) else None for cell in cells]
        return [moment and moment.date() for moment in moments] if "Date" in classes else moments
    return list(cells)


def _scalar(cell: Any, form: Form) -> Any:
    if cell is None:
        return math.nan if "float" in form and "none" not in form else None
    if type(cell) is float and "none" in form and math.isnan(cell):
        return None
    if type(cell) is float and "int" in form and "float" not in form and cell.is_integer():
        return int(cell)
    if type(cell) is int and "float" in form and "int" not in form:
        return float(cell)
    return cell


def _key(name: str, form: Form) -> Any:
    if "text" in form:
        return name
    if "tuple" in form:
        return tuple(_key(word, form["tuple"].get(str(at), _EMPTY)) for at, word in enumerate(name.split(" ")))
    with contextlib.suppress(ValueError):
        if form.keys() & {"int", "float"}:
            return _scalar(float(name), form)
    return {"TRUE": True, "FALSE": False}.get(name.upper(), name) if "bool" in form else name


def _column(value: Vector | None, borrow: Borrow) -> Any:
    if value is None or value.kind == "list" or value.attribute("dim")[1:]:
        return [from_r(item, _EMPTY, borrow) for item in value.values] if value and value.kind == "list" else None
    if {"Date", "POSIXct"}.intersection(value.attribute("class")):
        return importlib.import_module("pandas").to_datetime(_cells(value))
    return _cells(value) if value.kind == "character" or _has_meaning(value) else _array(value, -1, _EMPTY)


def _frame(value: Vector, form: Form, borrow: Borrow) -> Any:
    pandas, rows = importlib.import_module("pandas"), value.attributes.get("row.names")
    columns = dict(enumerate(_column(column, borrow) for column in value.values))
    frame = pandas.DataFrame(columns, index=rows.values if rows and rows.kind == "character" else None)
    frame.columns = value.attribute("names")
    index = list(form.get("frame", ()))
    if "series" in form and "frame" not in form and frame.shape[1] == 2:  # As `aggregate` and `summarise` give it.
        return frame.set_index(frame.columns[0]).iloc[:, 0]
    if "array" in form and "frame" not in form:
        return frame.to_numpy()
    return frame.set_index(index) if index and set(index) < set(frame.columns) else frame
