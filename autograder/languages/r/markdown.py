"""Cuts an R Markdown or Quarto document into its chunks of R and its prose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_OPENING = re.compile(r"([ \t>]*+)(`{3,}+)[ \t]*+([^`]*+)")
_CHUNK = re.compile(r"\{[ \t]*+(\w++)")
_HEADER = re.compile(r"\s*+---[ \t]*+\n(?:(?!```).*+\n)*?(?:---|\.\.\.)[ \t]*+$", re.MULTILINE)
_IS_IDLE = re.compile(r"\beval\s*+=\s*+F(ALSE)?\b")
_IDLE_OPTION = re.compile(r"#\|.*\beval\s*+[:=]\s*+(false|no|f)\b", re.IGNORECASE)
_ENGINE = re.compile(r"""\bengine\s*+=\s*+["'](\w++)""")


class Block(NamedTuple):
    # `code` for R that runs, `idle` for code that is only shown, `other` for another language, or `prose`.
    kind: str
    # The number of its first line, counted from 0.
    start: int
    lines: list[str]


def blocks(text: str) -> Iterator[Block]:
    """Yield the blocks in order, without their fences and without the header."""
    lines = text.split("\n")
    start = number = header[0].count("\n") + 1 if (header := _HEADER.match(text)) else 0
    while number < len(lines):
        if not (opening := _OPENING.fullmatch(lines[number])):
            number += 1
            continue
        yield Block("prose", start, lines[start:number])
        indent, fence, info = opening.groups()
        start = number = number + 1
        # knitr ends a chunk at the start of the next one too.
        while number < len(lines) and not (closing := _closing(lines[number], fence)):
            number += 1
        body = [line.removeprefix(indent) if line.strip(" \t>") else "" for line in lines[start:number]]
        yield Block(_kind(info, body), start, body)
        start = number = number + (number < len(lines) and closing == "end")
    yield Block("prose", start, lines[start:])


def _closing(line: str, fence: str) -> str:
    found = _OPENING.fullmatch(line)
    if not found or len(found[2]) < len(fence):
        return ""
    return "next" if _CHUNK.match(found[3]) else "end" if not found[3].strip() else ""


def _kind(info: str, body: list[str]) -> str:
    if not (chunk := _ENGINE.search(info) or _CHUNK.match(info)):
        return "idle" if info.strip(" {.}").lower() in ("", "r") else "other"
    if chunk[1].lower() != "r":
        return "other"
    return "idle" if _IS_IDLE.search(info) or any(map(_IDLE_OPTION.match, body)) else "code"
