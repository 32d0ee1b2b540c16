"""Writes values and calls briefly, the way a beginner would type them."""

from __future__ import annotations

import itertools
import sys
from typing import Any

import numpy as np

from autograder.kit.errors import printable, shorten

_MOST_ITEMS = 12
_MOST_CHARACTERS = 700


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def without_torch(value: Any) -> Any:
    if not is_tensor(value):
        return value
    try:
        return value.numpy()
    except (RuntimeError, TypeError):  # It needs grad, or numpy cannot share its memory.
        return (value.float() if value.dtype == sys.modules["torch"].bfloat16 else value).numpy(force=True)


def show(value: Any) -> str:
    return shorten(printable(_show(value, 0)), _MOST_CHARACTERS)


def show_call(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    parts = [*map(show, args), *(f"{key}={show(value)}" for key, value in kwargs.items())]
    if sum(map(len, parts)) + len(name) <= 70:
        return f"{name}({', '.join(parts)})"
    return f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _show(value: Any, depth: int) -> str:
    if type(value) is float:
        return repr(float(f"{value:.7g}"))
    value = without_torch(value)
    if isinstance(value, np.ndarray):
        if value.size > 60:
            start = ", ".join(_show(item, depth) for item in value.flat[:4])
            return f"<array of shape {value.shape} that starts {start}, ...>"
        return _show(value.tolist(), 0) if value.size else f"<empty array of shape {value.shape}>"
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, (float, np.floating)):
        return _show(float(value), depth)
    if isinstance(value, int) and value.bit_length() > 300:
        return "<a huge whole number>"
    if isinstance(value, (str, bytes)):
        return repr(value[:300]) + ("..." if len(value) > 300 else "")
    if isinstance(value, np.random.Generator):
        return "rng"
    if isinstance(value, (list, tuple, set, frozenset, dict)) and value:
        return "..." if depth > 3 else _show_container(value, depth)
    return repr(value)


def _show_container(value: Any, depth: int) -> str:
    first = list(itertools.islice(value, _MOST_ITEMS))
    parts = [_show(item, depth + 1) for item in first]
    if isinstance(value, dict):
        parts = [f"{part}: {_show(value[key], depth + 1)}" for part, key in zip(parts, first)]
    if len(value) > _MOST_ITEMS:
        parts.append(f"... ({len(value)} in all)")
    inside = ", ".join(parts)
    if isinstance(value, tuple):
        return f"({inside},)" if len(value) == 1 else f"({inside})"
    return f"[{inside}]" if isinstance(value, list) else f"{{{inside}}}"
