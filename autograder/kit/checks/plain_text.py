"""Results as lines of plain text, for a terminal."""

from __future__ import annotations

import textwrap

from autograder.kit.errors import printable
from autograder.kit.results import CheckResult, Evidence


def explanation(result: CheckResult, file: str, source: str) -> list[str]:
    """Why a check did not pass. It shows whatever evidence the result still holds."""
    evidence = result.evidence or Evidence()
    lines = [line for text in (result.cause, evidence.message) for line in text.splitlines()]
    rows = [
        ("the call", evidence.call),
        ("came back", evidence.got),
        ("expected", evidence.expected),
        ("printed", "\n".join(evidence.printed.splitlines()[:10])),
        ("your file", place(file, source, result.line) if result.line else ""),
        *(("hint", hint) for hint in result.hints),
    ]
    for label, text in rows:
        if text:
            lines += f"{label + ':':<11}{textwrap.indent(text, ' ' * 11).lstrip()}".splitlines()
    return lines


def place(file: str, source: str, line: int) -> str:
    return printable(f"{file}, line {line}:  {source_line(source, line)}")


def source_line(source: str, line: int) -> str:
    return "".join(source.split("\n")[line - 1 : line]).strip()[:160]
