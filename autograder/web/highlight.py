"""Code as lines of escaped, coloured HTML."""

from __future__ import annotations

import difflib

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from autograder.kit.errors import printable
from autograder.languages.runtime import runtime_of_listed
from autograder.reports.listing import as_one_text

_LONGEST_COLOURED = 100_000
_MOST_COMPARED = 1500


def highlighted(listing: dict[str, str]) -> dict[str, list[str]]:
    return {name: lines_of(source, name) for name, source in listing.items()}


def changed_lines(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """Return what differs between the first lines of two listings, as a unified diff without its heading."""
    old, new = (as_one_text(listing).split("\n")[:_MOST_COMPARED] for listing in (before, after))
    return list(difflib.unified_diff(old, new, n=2, lineterm=""))[2:]


def lines_of(source: str, file: str) -> list[str]:
    """Return the lines of some code in the language of this file."""
    source = printable(source).rstrip()
    if not source or len(source) > _LONGEST_COLOURED:
        return source.split("\n") if source else []
    html = highlight(
        source, get_lexer_by_name(runtime_of_listed(file).lexer, stripnl=False), HtmlFormatter(nowrap=True)
    )
    return [Markup(line) for line in html.removesuffix("\n").split("\n")]
