"""Cuts R source into tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

NAME = r"(?:[^\W\d_]|\.(?!\d))[\w.]*+"
KEYWORDS = frozenset({"function", "if", "else", "for", "in", "while", "repeat"})
CONSTANTS = frozenset({"TRUE", "FALSE", "NULL", "NA", "Inf", "NaN", "break", "next"})
CONSTANTS |= {"NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
# A string that is never closed takes the rest of the text, so that no text is read twice.
_TOKEN = re.compile(
    rf"""[^\S\n]*+(?:
        (?P<newline>\n)
      | (?P<comment>\#[^\n]*+)
      | (?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'
          | [rR](?P<quote>["'])(?P<dashes>-{{0,99}}+)
            (?:\(.*?\)(?P=dashes)(?P=quote)|\[.*?\](?P=dashes)(?P=quote)|\{{.*?\}}(?P=dashes)(?P=quote)))
      | (?P<quoted>`(?:[^`\\]++|\\.)++`)
      | (?P<unclosed>[rR]?["'].*|`.*)
      | (?P<number>(?:0[xX][\da-fA-F.]++(?:[pP][-+]?\d++)?|(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)[Li]?)
      | (?P<name>{NAME}|_(?![\w.]))
      | (?P<sign><<-|->>|:::|<-|->|::|:=|\|>|\|\||&&|[<>=!]=|\*\*|\[\[|%[^%\n]*+%|[-+*/^<>=!&|~?:$@(){{}}\[\],;\\])
      | (?P<end>\Z)
      | (?P<unknown>.))""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:x([\da-fA-F]{1,2})|u\{?([\da-fA-F]{1,4})\}?|([0-7]{1,3})|(.))", re.DOTALL)


class Token(NamedTuple):
    # newline, comment, string, name, number, constant, end, unclosed or unknown. A sign or keyword is its own kind.
    kind: str
    text: str
    start: int
    end: int

    @property
    def value(self) -> str:
        """The text without its quotes."""
        text = self.text
        if self.kind == "string" and text[0] in "rR":
            fence = len(text) - len(text[2:].lstrip("-"))
            return text[fence + 1 : -fence]
        return _ESCAPE.sub(_unescaped, text[1:-1]) if self.kind == "string" or text.startswith("`") else text


def tokens(source: str, start: int = 0) -> Iterator[Token]:
    """Yield the tokens from this offset on. The last is of the kind `end`."""
    for found in _TOKEN.finditer(source, start):
        group = found.lastgroup or ""
        kind, text = group, found[group]
        if kind == "sign" or (kind == "name" and text in KEYWORDS):
            kind = text
        elif kind in ("name", "quoted"):
            kind = "constant" if text in CONSTANTS else "name"
        yield Token(kind, text, found.start(group), found.end())
        if kind == "end":
            return


def spelt(name: str) -> str:
    """Return a name as code writes it."""
    return name if re.fullmatch(NAME, name) and name not in KEYWORDS | CONSTANTS else f"`{name}`"


def _unescaped(found: re.Match[str]) -> str:
    if found[4]:
        return {"n": "\n", "t": "\t", "r": "\r"}.get(found[4], found[4])
    character = chr(int(found[3], 8) if found[3] else int(found[1] or found[2], 16))
    return character.encode(errors="replace").decode()
