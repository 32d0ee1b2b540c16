"""Markdown as HTML that needs no script: formulas become MathML, and raw HTML stays text."""

from __future__ import annotations

import contextlib
import functools
import html
import re
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert, convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

# Marked for the style sheet, since the library sets `\sin a \cos b` as "sinacosb".
_FUNCTION_NAME = re.compile(r"<mi(?=>[a-z]{2,}</mi>)")
_MATH_TAGS = re.compile(
    r"math|m(i|n|o|text|space|row|frac|sqrt|root|style|sub|sup|subsup|over|under|underover|table|tr|td)"
)
_MATH_ATTRIBUTES = re.compile(r"display(style)?|mathvariant|stretchy|fence|form|accent|columnalign|linethickness")
# A macro can expand without bound.
_DEFINES = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
_LONGEST_FORMULA = 2000
_LONGEST_ANSWER = 30_000
_MOST_CELLS = 5000
_MOST_LINES_SEARCHED = 100_000
_ROW_OF_DASHES = re.compile(r"[-|: \t]+")
_INLINE_DATA = re.compile(r"(?<=\]\()data:[^)\s]*+")


def handout_html(text: str) -> Markup:
    """For an instructor's text only: LaTeX can smuggle markup into MathML."""
    return Markup(_parser().render(text))


def answer_html(text: str) -> Markup:
    """For anybody's text. It has no link, picture or heading, and only a formula's plain elements are kept."""
    text = _INLINE_DATA.sub("", text)
    if len(text) > _LONGEST_ANSWER:
        return Markup('<p class="words">{}</p>').format(text)
    # Each line may be filled up to the width of a table, and each `$$` is followed to the last line.
    columns = max((run.count("|") + 1 for run in _ROW_OF_DASHES.findall(text) if "-" in run), default=0)
    lines = len(text.splitlines())
    too_costly = {"table": columns * lines > _MOST_CELLS, "math_block": text.count("$$") * lines > _MOST_LINES_SEARCHED}
    return Markup(_answer_parser(*(rule for rule in too_costly if too_costly[rule])).render(text))


@functools.cache
def _answer_parser(*without: str) -> MarkdownIt:
    # A definition of a link would vanish from the text.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    parser.disable(["link", "autolink", "reference"])
    parser.add_render_rule("heading_open", lambda *_: "<p><strong>")
    parser.add_render_rule("heading_close", lambda *_: "</strong></p>")
    parser.add_render_rule("image", lambda _, tokens, place, *rest: _in_place_of_picture(tokens[place].attrs["src"]))
    options = {"allow_space": False, "allow_digits": False, "allow_labels": False, "double_inline": True}
    return parser.use(dollarmath_plugin, renderer=_plain_mathml, **options).disable(without)


def _in_place_of_picture(address: str) -> str:
    """Return nothing for a pasted picture, which is shown below the text."""
    is_pasted = not address or address.startswith("attachment:")
    return "" if is_pasted else f"<em>(a link to the picture {escape(address)})</em>"


def _plain_mathml(latex: str, options: dict[str, Any]) -> str:
    if len(latex) <= _LONGEST_FORMULA and not _DEFINES.search(latex):
        with contextlib.suppress(Exception):  # The library's errors share no base class.
            formula = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
            return _FUNCTION_NAME.sub('<mi class="function"', _written(formula))
    return f'<code class="unrendered">{escape(latex)}</code>'


def _written(element: Element) -> str:
    tag = element.tag if _MATH_TAGS.fullmatch(element.tag) else "mrow"
    kept = (f' {name}="{escape(value)}"' for name, value in element.items() if _MATH_ATTRIBUTES.fullmatch(name))
    return f"<{tag}{''.join(kept)}>{escape(html.unescape(element.text or ''))}{''.join(map(_written, element))}</{tag}>"


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.use(dollarmath_plugin, renderer=_mathml, allow_space=False, allow_digits=False, double_inline=True)


def _mathml(latex: str, options: dict[str, Any]) -> str:
    try:
        mathml = convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # The library's errors share no base class.
        return f'<code class="unrendered">{escape(latex)}</code>'
    return _FUNCTION_NAME.sub('<mi class="function"', mathml)
