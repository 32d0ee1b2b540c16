"""Code as the report on similarity compares it, in any language."""

from __future__ import annotations

import re
from typing import NamedTuple


class Word(NamedTuple):
    text: str
    line: int
    # Whether it is a name that a student is free to choose.
    is_variable: bool = False


# The statements of a file's top level, and those of each of its functions.
Bodies = list[list[list[Word]]]


def split_lines(source: str) -> list[str]:
    return re.split(r"\r\n?|\n", source)
