"""What a program printed, and where that first differs from what is expected."""

from __future__ import annotations

import os
import sys
from types import CodeType

_AROUND = 40


class Output(str):
    """Text that remembers a failed comparison, so that a plain `assert` can say where the difference is."""

    __slots__ = ("stream", "unequal")
    stream: str
    # If the last comparison failed: the other text, and the code and line that compared them.
    unequal: tuple[str, CodeType, int] | None

    def __new__(cls, text: str, stream: str = "stdout") -> Output:
        output = super().__new__(cls, text)
        output.stream, output.unequal = stream, None
        return output

    def __eq__(self, other: object) -> bool:
        is_equal, frame = str.__eq__(self, other), sys._getframe(1)
        # pytest compares them again as it words the failure.
        if not frame.f_globals.get("__name__", "").startswith(("_pytest", "difflib")):
            self.unequal = (str(other), frame.f_code, frame.f_lineno) if is_equal is False else None
        return is_equal

    __hash__ = str.__hash__


def first_difference(actual: str, expected: str) -> tuple[str, str]:
    """Return a code for how two unequal texts differ, and a sentence on the first place where they do."""
    place = len(os.path.commonprefix([actual, expected]))
    start = actual.rfind("\n", 0, place) + 1
    ours, theirs = (_line(text, start, place) for text in (actual, expected))
    line, column = actual.count("\n", 0, place) + 1, place - start + 1
    detail = f"The first difference is in line {line}, column {column}: yours has {ours} where {theirs} is expected."
    if not actual:
        return "empty", detail
    if "".join(actual.split()) == "".join(expected.split()):
        return "spaces", detail
    if actual.casefold() == expected.casefold():
        return "case", detail
    return "short" if place == len(actual) else "long" if place == len(expected) else "other", detail


def _line(text: str, start: int, place: int) -> str:
    """Return the line around a place in quotes, which show its spaces, tabs and line break."""
    end = text.find("\n", place) + 1 or len(text)
    first, last = max(start, place - _AROUND), min(end, place + _AROUND)
    return f"{'...' * (first > start)}{text[first:last]!r}{'...' * (last < end)}" if first < last else "nothing more"
