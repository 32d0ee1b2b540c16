"""What changed between two attempts, line by line."""

from __future__ import annotations

import difflib
import os.path
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from autograder.gradebook.results import Result

# difflib is worse than quadratic on some texts, so a longer stretch of changes is shown as replaced whole.
_MOST_ALIGNED = 1000
_MOST_SHOWN = 3000
_CONTEXT = 3


class Line(NamedTuple):
    # A `gap` stands for lines that are the same.
    kind: Literal["same", "removed", "added", "gap"]
    text: str = ""


def texts_of(result: Result, listing: Mapping[str, str]) -> dict[str, str]:
    """Return the files that were graded, and the written answers that are not in them."""
    answers = {check.title: check.answer for check in result.checks if check.by_hand and check.answer}
    return {
        **listing,
        **{title: text for title, text in answers.items() if not any(text in t for t in listing.values())},
    }


def changes(old: Mapping[str, str], new: Mapping[str, str]) -> tuple[dict[str, list[Line]], int]:
    """Return the changed lines of each text that differs, and how many lines were left out for their number."""
    found, room, left_out = {}, _MOST_SHOWN, 0
    for name in {**new, **old}:
        before, after = old.get(name, "").splitlines(), new.get(name, "").splitlines()
        if before != after:
            lines = list(_aligned(before, after) if room else _replaced(before, after))
            found[name], left_out = lines[:room], left_out + len(lines[room:])
            room -= len(found[name])
    return {name: lines for name, lines in found.items() if lines}, left_out


def _aligned(before: list[str], after: list[str]) -> Iterator[Line]:
    start = max(0, len(os.path.commonprefix([before, after])) - _CONTEXT)
    before, after = before[start:], after[start:]
    end = max(0, len(os.path.commonprefix([before[::-1], after[::-1]])) - _CONTEXT)
    before, after = before[: len(before) - end], after[: len(after) - end]
    if max(len(before), len(after)) > _MOST_ALIGNED:
        yield from _replaced(before, after)
        return
    for number, group in enumerate(difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT)):
        if number:
            yield Line("gap")
        for tag, a, b, c, d in group:
            yield from (Line("same", t) for t in before[a:b]) if tag == "equal" else _replaced(before[a:b], after[c:d])


def _replaced(before: list[str], after: list[str]) -> list[Line]:
    return [*(Line("removed", text) for text in before), *(Line("added", text) for text in after)]
