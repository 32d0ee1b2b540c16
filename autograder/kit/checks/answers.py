"""`read_choice` and `read_number`: read a student's answer to a short question, or say what form it should have."""

from __future__ import annotations

import math
import re
from typing import Any

from autograder.kit.values.base import as_numbers


def read_choice(answer: Any, options: str = "abcd") -> str:
    """Return the chosen option in lower case, however it is written: "b", "B", " b ", "(b)", "b)" or "b.".

    The check fails unless the answer is exactly one of the letters in `options`.
    """
    __tracebackhide__ = True
    letters, letter = options.lower(), letter_in(answer)
    if letter is None or letter not in letters:
        raise AssertionError(f"Answer with one letter, in quotes. The options are {', '.join(letters)}.")
    return letter


def read_number(answer: Any) -> float:
    """Return the answer as a float. The check fails unless it is one finite number, of Python, numpy or torch."""
    __tracebackhide__ = True
    numbers = as_numbers(answer)
    if numbers is None or numbers.size != 1 or numbers.dtype.kind not in "iuf" or not math.isfinite(numbers.item()):
        raise AssertionError("Answer with one number, without quotes. Write its decimals after a point, not a comma.")
    return float(numbers.item())


def letter_in(answer: Any) -> str | None:
    """Return the one letter that a text consists of, in lower case, or None if it is anything else."""
    found = re.fullmatch(r"[(\[]?\s*([A-Za-z])\s*[)\]]?\.?", answer.strip()) if isinstance(answer, str) else None
    return found[1].lower() if found else None
