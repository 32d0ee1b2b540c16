"""The staff's page of submissions that resemble each other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from autograder.kit.errors import shorten
from autograder.languages.words import split_lines
from autograder.reports.listing import as_one_text, line_numbers
from autograder.reports.pages import render
from autograder.reports.similarity import LOWEST_SCORE, compare_by_language

_CONTEXT = 2
_MOST_LINES = 300
_LONGEST_LINE = 240


class Line(NamedTuple):
    number: int
    text: str
    is_shared: bool


class Excerpt(NamedTuple):
    lines: list[Line]
    shared_left_out: int


def similarity_report(
    course_title: str,
    assignment_title: str,
    listings: Mapping[str, Mapping[str, str]],
    starters: Sequence[tuple[str, str]],
    names: Mapping[str, str],
    site: str = "",
) -> bytes:
    """`site` is as for the class report."""
    comparison = compare_by_language(listings, starters)
    excerpts = [
        {
            match.left: _excerpt(listings[match.left], match.left_lines),
            match.right: _excerpt(listings[match.right], match.right_lines),
        }
        for match in comparison.matches
    ]
    return render(
        "similarity.html",
        course=course_title,
        assignment=assignment_title,
        submissions=len(listings),
        comparison=comparison,
        excerpts=excerpts,
        lowest_score=LOWEST_SCORE,
        names=names,
        site=site,
    )


def _excerpt(listing: Mapping[str, str], shared: frozenset[int]) -> Excerpt:
    """The whole file, since shared comments are evidence too. Of a long one, only what lies around shared lines."""
    lines, own = split_lines(as_one_text(listing).rstrip()), line_numbers(listing)
    numbers = list(range(1, len(lines) + 1))
    if len(lines) > _MOST_LINES:
        near = {line + step for line in shared for step in range(-_CONTEXT, _CONTEXT + 1)}
        numbers = [number for number in numbers if number in near or not own[number - 1]][:_MOST_LINES]
    shown = [Line(own[n - 1], shorten(lines[n - 1], _LONGEST_LINE), n in shared) for n in numbers]
    return Excerpt(shown, len(shared.difference(numbers)))
