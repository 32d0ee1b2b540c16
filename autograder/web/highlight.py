"""Python as lines of escaped, coloured HTML."""

from __future__ import annotations

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.kit.errors import printable

_LONGEST_COLOURED = 100_000


def highlighted(listing: dict[str, str]) -> dict[str, list[str]]:
    return {name: _lines(source) for name, source in listing.items()}


def _lines(source: str) -> list[str]:
    source = printable(source).rstrip()
    if not source or len(source) > _LONGEST_COLOURED:
        return source.splitlines()
    html = highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.removesuffix("\n").split("\n")]
