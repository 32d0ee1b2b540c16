"""Results as lines of plain text, for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping

from autograder.kit.errors import printable
from autograder.kit.results import CheckResult, Evidence, Location, Note


def check_lines(result: CheckResult, listing: Mapping[str, str], *, name_files: bool = True) -> list[str]:
    """Return the lines that say why a check did not pass, with whatever evidence the result still holds."""
    evidence = result.evidence or Evidence()
    lines = [*str(result.cause or "").splitlines(), *evidence.message.splitlines()]
    rows = [
        ("the call", evidence.call),
        ("came back", evidence.got),
        ("expected", evidence.expected),
        ("printed", "\n".join(evidence.printed.splitlines()[:10])),
        ("your file" if name_files else "your code", _quote(result.where, listing, name_files) if result.where else ""),
        *(("hint", hint) for hint in result.hints),
    ]
    for label, text in rows:
        if text:
            lines += f"{label + ':':<11}{textwrap.indent(text, ' ' * 11).lstrip()}".splitlines()
    return lines


def note_lines(note: Note, listing: Mapping[str, str], *, name_files: bool = True) -> list[str]:
    """Return the line of code that a note is about, if there is one, and then the note."""
    return [_quote(note.where, listing, name_files), f"    {note.cause}"] if note.where else [str(note.cause)]


def _quote(where: Location, listing: Mapping[str, str], name_files: bool) -> str:
    code = "".join(listing.get(where.file, "").split("\n")[where.line - 1 : where.line]).strip()[:160]
    return printable(f"{where.file}, line {where.line}:  {code}" if name_files else code)
