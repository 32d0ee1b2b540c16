"""Counts what a value costs beyond its bytes. Both sides count alike, so honest code is told the limit."""

from __future__ import annotations

from autograder.kit.values.encoding import MAX_BYTES, MAX_ITEMS, TOO_LARGE, Decoder, Encoder, Unsendable


def spend(coder: Encoder | Decoder, items: int = 0, size: int = 0) -> None:
    """Count time, in items of a list, and memory, in bytes, against a message's caps."""
    coder.items += items
    if isinstance(coder, Encoder):
        coder.reserve(size)
    else:
        coder.cells += size
    if coder.items > MAX_ITEMS or (isinstance(coder, Decoder) and coder.cells > MAX_BYTES):
        raise Unsendable(TOO_LARGE)
