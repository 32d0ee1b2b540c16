"""Turns Python's values into those that an R user expects. docs/r.md has the table."""

from __future__ import annotations

import datetime
import numbers
import sys
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any, Callable

import numpy as np

from autograder.kit.forms import SCALARS, Form, Signature, by_place
from autograder.kit.r.rds import NA_DOUBLE, NA_INTEGER, Vector, text
from autograder.kit.values.base import as_numbers

# Gives the Vector that stands for something that is not data, such as a function.
Lend = Callable[[Any], Vector]
_EMPTY: Form = {}


def _refuse(value: Any) -> Vector:
    raise TypeError(f"R has no value for a {type(value).__name__}")


def arguments_to_r(
    signature: Signature, args: tuple[Any, ...], kwargs: Mapping[str, Any], lend: Lend = _refuse
) -> Vector:
    """Return the list for `do.call`, with positions counted from 1."""
    names = [*signature.parameters, *[""] * len(args)][: len(args)] + list(kwargs)
    values = [
        to_r(shifted(value, 1) if name in signature.positions else value, signature.arguments.get(place, _EMPTY), lend)
        for name, (place, value) in zip(names, by_place(args, kwargs).items())
    ]
    return Vector("list", values, {"names": text(*[""] * len(args), *kwargs)} if kwargs else {})


def answer_to_r(signature: Signature, value: Any, lend: Lend = _refuse) -> Vector | None:
    """Return what the function returns in R, if this is its answer to a check."""
    return to_r(shifted(value, 1) if "return" in signature.positions else value, signature.answer, lend)


def shifted(value: Any, by: int) -> Any:
    """Return the value with `by` added to each number in it. A dict's keys stay."""
    if isinstance(value, (list, tuple, set, frozenset)):
        return type(value)(shifted(item, by) for item in value)
    if isinstance(value, Mapping):
        return {key: shifted(item, by) for key, item in value.items()}
    is_array = any(kind in str(getattr(value, "dtype", "")) for kind in ("int", "float"))
    return value + by if is_array or type(value) in (int, float) else value


def to_r(value: Any, form: Form = _EMPTY, lend: Lend = _refuse) -> Vector | None:
    """Return the R value. `form` gives an empty list its kind. A Generator is advanced by the seed that it gives."""
    pandas, torch = sys.modules.get("pandas"), sys.modules.get("torch")
    if value is None:
        return None
    if isinstance(value, np.random.Generator):
        value = value.integers(1, 2**31 - 1)
    elif torch and isinstance(value, torch.Tensor):
        value = value.detach().numpy()
    elif isinstance(value, (list, tuple)) and form and form.keys() <= {"array", "tensor"}:
        value = value if (cells := as_numbers(value)) is None else cells  # Checks write an expected matrix as lists.
    if isinstance(value, np.ndarray):
        vector = _cells(value.ravel("F"), lend)
        if value.ndim > 1:
            vector.attributes["dim"] = Vector("integer", value.shape)
        return vector
    if _kind_of(value):
        return _atomic([value]) or _refuse(value)
    if isinstance(value, bytes):
        return Vector("raw", np.frombuffer(value, "u1"))
    if isinstance(value, Mapping):
        parts = form.get("dict", {"value": _EMPTY, "at": _EMPTY})
        values = [to_r(item, parts["at"].get(key, parts["value"]), lend) for key, item in value.items()]
        return Vector("list", values, {"names": text(*map(name_of, value))})
    if isinstance(value, (list, tuple, range, Set)):
        items = sorted(value, key=lambda v: (_kind_of(v), v if _kind_of(v) else 0)) if isinstance(value, Set) else value
        part = form.get("list") or form.get("set") or form.get("tuple", _EMPTY).get("0", _EMPTY)
        if not items and part and part.keys() <= SCALARS:
            return Vector("character" if "text" in part else "double", [])
        if len(items) == 1 and form and form.keys() <= {*SCALARS, "none"}:  # It came as `list(2)`, and not as `2`.
            return Vector("list", [to_r(next(iter(items)), _EMPTY, lend)])
        places = form.get("tuple", _EMPTY)
        parts_of = (to_r(item, places.get(str(place), part), lend) for place, item in enumerate(items))
        return _atomic(items) or Vector("list", list(parts_of))
    if pandas and isinstance(value, pandas.DataFrame):
        return _frame(value, lend)
    if pandas and isinstance(value, (pandas.Series, pandas.Index)):
        vector = _column(value, lend)
        if isinstance(value, pandas.Series) and _has_labels(value.index):
            vector.attributes["names"] = text(*map(name_of, value.index))
        return vector
    return lend(value)


def name_of(key: Any) -> str:
    """Return the name that a key has in R."""
    return " ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def _kind_of(value: Any) -> str:
    if isinstance(value, str):
        return "character"
    if isinstance(value, (bool, np.bool_)):
        return "logical"
    if isinstance(value, (float, int, numbers.Real, Decimal)):
        return "double"
    if isinstance(value, datetime.date):
        return "POSIXct" if isinstance(value, datetime.datetime) else "Date"
    return "complex" if isinstance(value, numbers.Complex) else ""


def _atomic(items: Iterable[Any]) -> Vector | None:
    """Return the items as one vector, if they are of one kind or missing."""
    items = list(items)
    kinds = {_kind_of(item) for item in items if item is not None}
    if len(kinds) != 1 or not (kind := kinds.pop()):
        return None
    if kind == "character":
        return Vector(kind, items)
    if kind == "Date":
        items = [item and (item - datetime.date(1970, 1, 1)).days for item in items]
    elif kind == "POSIXct":
        items = [item and item.replace(tzinfo=item.tzinfo or datetime.timezone.utc).timestamp() for item in items]
    missing = NA_INTEGER if kind == "logical" else NA_DOUBLE
    values = [missing if item is None else item for item in items]
    if kind in ("logical", "complex"):
        return Vector(kind, np.array(values, "i4" if kind == "logical" else complex))
    classes = {"Date": {"class": text("Date")}, "POSIXct": {"class": text("POSIXct", "POSIXt"), "tzone": text("UTC")}}
    return Vector("double", np.array(values, float), classes.get(kind, {}))


def _cells(cells: Any, lend: Lend) -> Vector:
    if kind := {"b": "logical", "i": "double", "u": "double", "f": "double", "c": "complex"}.get(cells.dtype.kind):
        return Vector(kind, cells.astype({"logical": "i4", "double": float, "complex": complex}[kind], copy=False))
    if cells.dtype.kind == "M":
        days = cells.astype("M8[D]")
        cells = days if ((days == cells) | np.isnat(cells)).all() else cells.astype("M8[us]")
    items = cells.tolist()
    if cells.dtype.kind == "U" or not items:
        return Vector("character", items)
    return _atomic(items) or Vector("list", [to_r(item, _EMPTY, lend) for item in items])


def _column(column: Any, lend: Lend) -> Vector:
    if str(column.dtype) == "category":
        codes, levels = np.asarray(column.array.codes, "i4"), text(*map(name_of, column.dtype.categories))
        classes = text("ordered", "factor") if column.dtype.ordered else text("factor")
        return Vector("integer", np.where(codes < 0, NA_INTEGER, codes + 1), {"levels": levels, "class": classes})
    cells, is_missing = column.to_numpy(), np.asarray(column.isna())
    if cells.dtype.kind == "f":
        cells = np.where(is_missing, NA_DOUBLE, cells.astype(float))
    elif cells.dtype.kind == "O":
        if is_missing.all() and len(cells):
            return Vector("logical", np.full(len(cells), NA_INTEGER))
        cells = np.where(is_missing, None, cells)
    return _cells(cells, lend)


def _has_labels(index: Any) -> bool:
    return any(index.names) or index.dtype.kind not in "iu"


def _frame(frame: Any, lend: Lend) -> Vector:
    rows = Vector("integer", [NA_INTEGER, -len(frame)] if len(frame) else [])
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif _has_labels(frame.index):
        rows = text(*map(name_of, frame.index))
    attributes = {"names": text(*map(name_of, frame.columns)), "class": text("data.frame"), "row.names": rows}
    return Vector("list", [_column(column, lend) for _, column in frame.items()], attributes)
