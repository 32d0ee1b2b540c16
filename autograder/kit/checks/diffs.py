"""Keeps a failed comparison quick. The diffs of pytest and unittest take minutes over a thousand similar lines."""

from __future__ import annotations

import difflib
import sys
from collections.abc import Iterator
from typing import Any

_MOST_LINES, _MOST_CHARACTERS, _SHOWN_LINES = 40, 2000, 3
_ndiff = difflib.ndiff


def shorten_diffs() -> None:
    """Have pytest and unittest show long values only where they first differ. Other code gets the whole diff."""
    vars(difflib)["ndiff"] = _diff


def _diff(a: Any, b: Any, *args: Any, **kwargs: Any) -> Iterator[str]:
    is_for_a_message = sys._getframe(1).f_globals.get("__name__", "").startswith(("_pytest.", "unittest."))
    if not is_for_a_message or (len(a) + len(b) <= _MOST_LINES and sum(map(len, [*a, *b])) <= _MOST_CHARACTERS):
        return _ndiff(a, b, *args, **kwargs)
    start = next((n for n, (left, right) in enumerate(zip(a, b)) if left != right), min(len(a), len(b)))
    return (f"{sign} {line}" for sign, own in (("-", a), ("+", b)) for line in own[start : start + _SHOWN_LINES])
