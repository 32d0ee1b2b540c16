"""Turns a notebook into the Python file that its cells amount to. It needs no metadata."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable

from autograder.kit.cells import as_file, as_parts
from autograder.kit.student.history import bound_and_needed
from autograder.languages.notebook import Cell
from autograder.languages.python.pieces import read_pieces
from autograder.languages.reading import Piece, Source
from autograder.languages.starters import Starters, pieces_of

_MAY_BE_CODE = re.compile(r"^(def |class |\w+ = r?['\"])", re.MULTILINE)
_HOLE = re.compile(r"raise NotImplementedError|\A\w+ = \.\.\.\Z")
_names = functools.lru_cache(maxsize=1024)(bound_and_needed)


def notebook_source(cells: list[Cell], starters: Starters) -> Source:
    """Return the cells in order, as Run All would take them, with what moving or copying them broke put right."""
    typed = {number: cell.text for number, cell in enumerate(cells, 1) if cell.kind == "code"}
    code = as_parts(typed)
    pieces = functools.cache(read_pieces)

    def written(texts: Iterable[str]) -> set[str]:
        parts = [piece for text in texts for piece in pieces(text)]
        answers = {_subject(piece) for piece in parts if piece.answer and piece.answer[1]}
        return answers | {piece.name for piece in parts if piece.name and starters.is_own(piece)}

    done = written(code.values())
    for number, cell in enumerate(cells, 1):
        # An answer whose cell was turned into text by a stray key.
        if (
            cell.kind != "code"
            and not cell.is_as_released
            and _MAY_BE_CODE.search(cell.text)
            and "```" not in cell.text
        ):
            wanted = starters.names | {_subject(piece) for piece in pieces(cell.text) if piece.answer}
            if (written([cell.text]) & wanted) - done:
                code[number] = cell.text
    code = {number: text for number, text in sorted(code.items()) if text.strip()}
    done = written(code.values())
    filled = {name for text in code.values() for p in pieces(text) if starters.is_own(p) for name in p.binds}

    def is_stale_stub(text: str) -> bool:
        parts = pieces(text)
        return bool(parts) and all(
            p.has_hole and not starters.is_own(p) and (p.name in done if p.name else p.binds <= filled) for p in parts
        )

    text_by_cell = {number: text for number, text in code.items() if not is_stale_stub(text)}
    # Given code goes on top if its cell was deleted, or moved below code that may need it as it is defined.
    leading = itertools.takewhile(lambda text: not written([text]), code.values())
    present = {piece.code for text in leading for piece in pieces(text)}
    release = starters.most_like("\n".join(code.values()))
    starter = release.starter[release.entry].decode()
    whole = (piece for piece in pieces_of(starter, starters.reading) if piece.code and not _HOLE.search(piece.code))
    given = [piece.code for piece in whole if piece.name not in done and piece.code not in present]
    text = as_file(text_by_cell, typed, _able_to_lead(given, starter))
    return Source(text, code, [piece for part in code.values() for piece in pieces(part)], tuple(cells))


def _able_to_lead(given: list[str], starter: str) -> list[str]:
    """Return the given statements that can run first. The rest need an answer, or code that runs in a cell."""
    absent, able = set(_names(starter)[0]), []
    for code in given:
        binds, needs = _names(code)
        if absent.isdisjoint(needs) and not code.endswith(" = ..."):
            able.append(code)
            absent -= binds
    return able


def _subject(piece: Piece) -> str:
    """The question that a piece answers, spelt so that no function has that name."""
    return f"?{piece.answer[0]}" if piece.answer else ""
