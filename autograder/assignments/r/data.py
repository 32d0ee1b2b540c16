"""Writes a check's steps and values as the R lists that the checker reads."""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from typing import Any

import numpy as np

from autograder.assignments.r.steps import Callback, Let, Step, Term, Untranslatable
from autograder.kit.dialect import Dialect
from autograder.kit.forms import Signature
from autograder.kit.r.rds import Vector, text
from autograder.kit.r.to_r import arguments_to_r
from autograder.kit.values.tensors import without_torch

# What `kind_of` in serve.R can call an error.
_ERRORS = (
    "RuntimeError",
    "NameError",
    "SyntaxError",
    "RecursionError",
    "NotImplementedError",
    "ModuleNotFoundError",
    "EOFError",
    "MemoryError",
    "SystemExit",
)
_INFIX = ("+", "-", "*", "/", "^", "%*%", "==", "!=", "<", "<=", ">", ">=")


def as_data(value: Any) -> Vector | None:
    """Return a dict as a named list, a list as a list, and a tuple as a vector of texts."""
    if value is None or isinstance(value, Vector):
        return value
    if isinstance(value, Mapping):
        return Vector("list", list(map(as_data, value.values())), {"names": text(*value)})
    if isinstance(value, list):
        return Vector("list", list(map(as_data, value)))
    if isinstance(value, (str, tuple)):
        return text(value) if isinstance(value, str) else text(*value)
    return Vector("raw", np.frombuffer(value, "u1")) if isinstance(value, bytes) else Vector("double", [value])


def value_data(value: Any) -> dict[str, Any]:
    """Return a term, or a value as laptop/values.R holds it. Raises Untranslatable for any other."""
    value = without_torch(value)
    if isinstance(value, Term):
        return {"kind": "term", "operation": value.operation, "operands": list(map(value_data, value.operands))}
    if value is None or isinstance(value, str):
        return {"kind": "none"} if value is None else {"kind": "text", "text": value}
    if isinstance(value, dict):
        return {"kind": "dict", "keys": list(map(value_data, value)), "items": list(map(value_data, value.values()))}
    if isinstance(value, (list, tuple)):
        return {"kind": "list" if isinstance(value, list) else "tuple", "items": list(map(value_data, value))}
    if isinstance(value, (set, frozenset)):
        return {"kind": "set", "items": list(map(value_data, sorted(value, key=repr)))}
    if not isinstance(value, (int, float, np.ndarray, np.generic)):
        raise Untranslatable
    array = np.asarray(value)
    kind = array.dtype.kind.replace("u", "i")
    if kind not in "bif" or (kind == "i" and (np.abs(array.astype(float)) >= 2**53).any()):
        raise Untranslatable
    shape, cells = Vector("integer", array.shape), Vector("double", array.ravel())
    return {"kind": "array" if array.ndim else "number", "type": kind, "shape": shape, "cells": cells}


def step_data(step: Step, dialect: Dialect) -> dict[str, Any]:
    """Return a step. Raises Untranslatable if it needs a value that the checker has not."""
    if isinstance(step, Let):
        return {"slot": str(step.slot), "term": value_data(step.term)}
    signature = (dialect.signatures or {}).get(step.name) or Signature()
    if signature.answer.keys() & {"frame", "series", "date"}:
        raise Untranslatable
    data: dict[str, Any] = {"slot": str(step.slot), "name": step.name}
    if step.args is not None:
        data["arguments"] = arguments_to_r(signature, step.args, step.kwargs, _callback_data)
    if step.raises:
        caught = (name for name in _ERRORS if isinstance(dialect.raised(getattr(builtins, name)()), step.raises))
        data |= {"errors": tuple(caught), "pattern": step.pattern}
    return data


def _callback_data(callback: Callback) -> Vector:
    names = {slot: name for name, slot in callback.parameters.items()}
    code = f"function({', '.join(callback.parameters)}) {_code(callback.result, names)}"
    vector = as_data({"slots": tuple(map(str, names)), "result": value_data(callback.result), "code": code})
    assert vector
    vector.attributes["class"] = text("callback")
    return vector


def _code(value: Any, names: dict[int, str], *, is_operand: bool = False) -> str:
    """Return R code for what a lent function gives, which a student can paste."""
    if isinstance(value, Term):
        operation, operands = value.operation, value.operands
        if operation == "slot":
            return names.get(operands[0], "...")
        if operation in ("only_array", "flat", "as.array"):
            return _code(operands[0], names, is_operand=is_operand)
        if operation == "[" and type(operands[1]) is int and operands[1] >= 0:
            return f"{_code(operands[0], names, is_operand=True)}[{operands[1] + 1}]"
        if operation in (*_INFIX, "negative"):
            sides = [_code(operand, names, is_operand=True) for operand in operands]
            code = f"-{sides[0]}" if operation == "negative" else f" {operation} ".join(sides)
            return f"({code})" if is_operand else code
        return f"{'c' if operation in ('list', 'tuple') else operation}({', '.join(_code(o, names) for o in operands)})"
    if isinstance(value, (np.ndarray, list, tuple)) and (isinstance(value, (list, tuple)) or value.ndim):
        maker = "rbind" if isinstance(value, np.ndarray) and value.ndim == 2 else "c"
        return f"{maker}({', '.join(_code(item, names) for item in value)})"
    if isinstance(value, (bool, np.bool_, str)) or value is None:
        return repr(value) if isinstance(value, str) else str(value).upper().replace("NONE", "NULL")
    if isinstance(value, (dict, set, frozenset)):
        return "..."
    return f"({value:.12g})" if is_operand and value < 0 else f"{value:.12g}"
