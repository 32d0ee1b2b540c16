"""Marks as people type them."""

from __future__ import annotations

import re

from autograder.kit.errors import UserError


def parse_points(text: str) -> float:
    """With a decimal point or comma. Raises ValueError, with the fix."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text.strip()):
        raise ValueError(f"`{text}` can be read in two ways. Write it with a decimal point, or without the comma.")
    if not re.fullmatch(r"\+?(\d{1,7}([.,]\d{0,20})?|[.,]\d{1,20})(E[+-]0\d)?", text.strip(), re.ASCII):
        raise ValueError(f"`{text}` is not a number of points. Write it like 7.5, and not below 0.")
    return round(float(text.replace(",", ".")), 6)


def points_from(text: str) -> float:
    """For what someone has just typed, where there is no file and row to name."""
    try:
        return parse_points(text)
    except ValueError as error:
        raise UserError(str(error)) from None
