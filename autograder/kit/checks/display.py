"""Writes values and calls briefly, the way a beginner would type them."""

from __future__ import annotations

from typing import Any

from autograder.kit.values.base import CodePrinter, Printer, show
from autograder.kit.values.tensors import without_torch

__all__ = ["as_code", "is_shown_whole", "show", "show_call", "without_torch"]


def is_shown_whole(value: Any) -> bool:
    """Return whether `show` leaves nothing of the value out."""
    printer = Printer()
    printer.text(value)
    return printer.is_whole


def as_code(value: Any) -> str:
    """Return code that makes the value, where numpy is `np` and pandas is `pd`."""
    return CodePrinter().text(value)


def show_call(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    parts = [*map(as_code, args), *(f"{key}={as_code(value)}" for key, value in kwargs.items())]
    if sum(map(len, parts)) + len(name) <= 70:
        return f"{name}({', '.join(parts)})"
    return f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + ")"
