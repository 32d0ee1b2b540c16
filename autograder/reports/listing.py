"""The files of a piece of work, for a reader who gets one text."""

from __future__ import annotations

from collections.abc import Mapping


def as_one_text(listing: Mapping[str, str]) -> str:
    """Return the entry, followed by each other file under its name."""
    return "".join(f"\n# ===== {name} =====\n{text}" if n else text for n, (name, text) in enumerate(listing.items()))
