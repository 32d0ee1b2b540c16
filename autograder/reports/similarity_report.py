"""The staff's page of submissions that resemble each other."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from autograder.kit.errors import shorten
from autograder.reports.fingerprint import split_lines
from autograder.reports.pages import render
from autograder.reports.similarity import LOWEST_SCORE, compare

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
    course_title: str, assignment_title: str, sources: Mapping[str, str], starter: str, names: Mapping[str, str]
) -> bytes:
    comparison = compare(sources, starter)
    excerpts = [
        {
            match.left: _excerpt(sources[match.left], match.left_lines),
            match.right: _excerpt(sources[match.right], match.right_lines),
        }
        for match in comparison.matches
    ]
    return render(
        "similarity.html",
        course=course_title,
        assignment=assignment_title,
        submissions=len(sources),
        comparison=comparison,
        excerpts=excerpts,
        lowest_score=LOWEST_SCORE,
        names=names,
    )


def _excerpt(source: str, shared: frozenset[int]) -> Excerpt:
    """The whole file, since shared comments are evidence too. Of a long one, only what lies around shared lines."""
    lines = split_lines(source.rstrip())
    numbers = list(range(1, len(lines) + 1))
    if len(lines) > _MOST_LINES:
        near = {line + step for line in shared for step in range(-_CONTEXT, _CONTEXT + 1)}
        numbers = [number for number in numbers if number in near][:_MOST_LINES]
    shown = [Line(number, shorten(lines[number - 1], _LONGEST_LINE), number in shared) for number in numbers]
    return Excerpt(shown, len(shared.difference(numbers)))
