"""Where a marker's comments stand in the code that a page shows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from autograder.kit.results import LineComment

# A page shows no more of a file than this.
MOST_LINES = 5000


def place_of(comment: LineComment, listing: Mapping[str, Sequence[str]]) -> int:
    """Return the nearest line with the text that was commented on, or 0. A new upload or a regrade can move it."""
    lines = enumerate(listing.get(comment.file, ())[:MOST_LINES], 1)
    alike = (number for number, line in lines if line.strip() == comment.code)
    return min(alike, key=lambda number: abs(number - comment.line), default=0)


def by_line(comments: Iterable[LineComment], listing: Mapping[str, Sequence[str]]) -> dict[tuple[str, int], list[str]]:
    """Return the comments' texts by file and line."""
    found: dict[tuple[str, int], list[str]] = {}
    for comment in comments:
        found.setdefault((comment.file, place_of(comment, listing)), []).append(comment.text)
    return found
