"""Writes R's values as the code that makes them."""

from __future__ import annotations

import json
import math
import re

import numpy as np

from autograder.kit.r.rds import NA_DOUBLE, NA_INTEGER, Vector
from autograder.kit.values.base import Printer

# The attribute of a Vector that stands for code, such as a function's.
_CODE = "code"
_RESERVED = "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA".split()  # noqa: SIM905
_EMPTY = {"character": "character(0)", "list": "list()", "logical": "logical(0)", "raw": "raw(0)"}


def code(text: str) -> Vector:
    """Return a value that is written as this text."""
    return Vector("character", [text], {_CODE: None})


def deparse(value: Vector | None, printer: Printer, depth: int = 0) -> str:
    """Return R code for the value, cut short as the printer says."""
    if value is None:
        return "NULL"
    if _CODE in value.attributes:
        return str(value.values[0])
    classes, shape = value.attribute("class"), list(value.attribute("dim"))
    if len(shape) == 2 and all(shape):
        rows = np.array(value.values, object if type(value.values) is list else None).reshape(shape, order="F")
        most = max(printer.most_cells // shape[1], 1)
        parts = [_vector(Vector(value.kind, row), printer, depth) for row in rows[:most]]
        parts += [printer.cut(f"... ({shape[0]} rows in all)")] if shape[0] > most else []
        return f"rbind({', '.join(parts)})" if shape[1] > 1 or shape[0] == 1 else f"cbind({_vector(value, printer, 0)})"
    text = _vector(value, printer, depth)
    if len(shape) > 1:
        return f"array({text}, dim = c({', '.join(map(str, shape))}))"
    if "data.frame" in classes:
        rows = value.attributes["row.names"]
        labels = f", row.names = {_vector(rows, printer, depth)}" if rows.kind == "character" else ""
        is_renamed = any(name != name_code(name) for name in value.attribute("names"))
        return f"data.frame({text[5:-1]}{labels}{', check.names = FALSE' * is_renamed})"
    if "factor" in classes:
        levels = _vector(value.attributes["levels"], printer, depth)
        return f"factor({levels}[{text}], levels = {levels})"
    if "Date" in classes:
        return f'as.Date({text}, origin = "1970-01-01")'
    return f'as.POSIXct({text}, "UTC", origin = "1970-01-01")' if "POSIXct" in classes else text


def arguments(value: Vector, printer: Printer, depth: int = 0) -> list[str]:
    """Return the code of each item, after its name if it has one."""
    most = printer.most_items if value.kind in ("list", "character") else printer.most_cells
    names = value.attribute("names") or [""] * min(most, len(value.values))
    parts = [
        (f"{name_code(name)} = " if name else "")
        + (deparse(item, printer, depth + 1) if value.kind == "list" else _cell(value.kind, item, printer))
        for name, item in zip(names, value.values[:most])
    ]
    return parts + ([printer.cut(f"... ({len(value.values)} in all)")] if len(value.values) > most else [])


def name_code(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z][\w.]*", name, re.ASCII) and name not in _RESERVED
    return name if is_plain else _quoted(name)


def _vector(value: Vector, printer: Printer, depth: int) -> str:
    if not len(value.values):
        return _EMPTY.get(value.kind, "numeric(0)")
    if depth > printer.most_depth and value.kind == "list":
        return printer.cut("...")
    parts = ", ".join(arguments(value, printer, depth))
    if value.kind in ("list", "raw"):
        return f"list({parts})" if value.kind == "list" else f"as.raw(c({parts}))"
    return parts if len(value.values) == 1 and "names" not in value.attributes else f"c({parts})"


def _cell(kind: str, cell: object, printer: Printer) -> str:
    if cell is None or (kind in ("logical", "integer") and cell == NA_INTEGER):
        return "NA"
    if isinstance(cell, str):
        return _quoted(cell if len(cell) <= printer.most_letters else printer.cut(cell[: printer.most_letters] + "..."))
    if kind == "logical":
        return "TRUE" if cell else "FALSE"
    if kind == "complex":
        return str(cell).replace("j", "i")
    number = float(cell)  # type: ignore[arg-type]
    if math.isnan(number):
        return "NA" if np.float64(cell).tobytes()[:4] == NA_DOUBLE.tobytes()[:4] else "NaN"  # type: ignore[arg-type]
    text = repr(number).removesuffix(".0") if printer.as_code or number.is_integer() else f"{number:.7g}"
    return text.replace("inf", "Inf")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
