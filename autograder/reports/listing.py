"""The files of a piece of work, for a reader who gets one text."""

from __future__ import annotations

from collections.abc import Mapping

from autograder.languages.words import split_lines


def as_one_text(listing: Mapping[str, str]) -> str:
    """Return the entry, followed by each other file under its name."""
    return "".join(f"\n# ===== {name} =====\n{text}" if n else text for n, (name, text) in enumerate(listing.items()))


def line_numbers(listing: Mapping[str, str]) -> list[int]:
    """Return the number that each line of `as_one_text` has in its own file. A file's name has the number 0."""
    counts = [len(split_lines(text)) for text in listing.values()]
    return [number for n, lines in enumerate(counts) for number in range(0 if n else 1, lines + 1)]
