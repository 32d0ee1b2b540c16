"""Turns a notebook into the Python file that its cells amount to. It needs no metadata."""

from __future__ import annotations

import ast
import functools
import itertools
import re
from collections.abc import Iterator

from autograder.kit.statements import Broken, split
from autograder.languages.python.notebook import Cell, without_magics

_OUR_CALL = re.compile(r"^(run_checks|explore|score_check)\(.*\)[ \t]*$", re.MULTILINE)
_OUR_COMMENT = re.compile(r"^# (When all is done, remove|explore\().*$", re.MULTILINE)


def notebook_source(cells: list[Cell], names: tuple[str, ...], stub: str) -> str:
    """Cells in order, as Run All would take them, with what moving or copying them broke put right."""
    stub_parts = dict(_statements(stub))
    unstarted = {text for text in stub_parts if "raise NotImplementedError" in text}
    code = {n: c.text for n, c in enumerate(cells, 1) if c.is_students_code}
    length = sum(map(len, code.values()))
    code = {number: _plain(text, length) for number, text in code.items()}
    statements = functools.cache(lambda text: list(_statements(text)))

    def written(text: str) -> set[str]:
        return {name for part, name in statements(text) if name and part not in stub_parts}

    done = set().union(*map(written, code.values()))
    for number, cell in enumerate(cells, 1):
        # An answer whose cell was turned into text by a stray key.
        if (
            cell.kind != "code"
            and re.search(r"^(def |class |ANSWER_)", cell.text, re.MULTILINE)
            and "```" not in cell.text
        ):
            found = {name for name in written(cell.text) if name in names or name.startswith("ANSWER_")}
            if found - done:
                code[number] = cell.text
    done = set().union(*map(written, code.values()))
    texts = []
    for number, text in sorted(code.items()):
        parts = statements(text)
        is_stale_copy = bool(parts) and all(part in unstarted and name in done for part, name in parts)
        if text.strip() and not is_stale_copy:
            texts.append(f"# Cell {number}\n{text.strip(chr(10))}")
    # Given code goes on top if its cell was deleted, or moved below code that may need it as it is defined.
    leading = itertools.takewhile(lambda text: not written(text), (text for _, text in sorted(code.items())))
    present = {part for text in leading for part, _ in statements(text)}
    given = [p for p, name in stub_parts.items() if p not in unstarted and name not in done and p not in present]
    given = [part for part in given if not part.startswith(("'", '"', "ANSWER_"))]
    if not texts:
        return ""
    if any("display(" in text for text in texts):
        given.append("display = print")
    return "\n\n\n".join([*(["\n".join(["# Given", *given])] if given else []), *texts]) + "\n"


def _plain(text: str, notebook_length: int) -> str:
    return _OUR_COMMENT.sub("", _OUR_CALL.sub("", without_magics(text, notebook_length)))


def _statements(source: str) -> Iterator[tuple[str, str]]:
    """Each top-level statement, spelt in one way, and the function, class or answer that it defines."""
    for piece in split(source):
        if isinstance(piece, Broken):
            yield f"broken on line {piece.line}", piece.name or ""
            continue
        try:
            text = ast.unparse(piece)
        except (RecursionError, ValueError):
            text = f"too deep on line {piece.lineno}"
        yield text, getattr(piece, "name", "") or (text.partition(" ")[0] if text.startswith("ANSWER_") else "")


def is_untouched(source: str, stub: str) -> bool:
    stub_parts = {text for text, _ in _statements(stub)}
    return all(text in stub_parts for text, _ in _statements(source))
