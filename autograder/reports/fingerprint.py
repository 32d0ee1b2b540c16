"""Reduces source to hashes that survive a disguise."""

from __future__ import annotations

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from autograder.languages.words import Bodies, Word

PASSAGE = 12  # Tokens: about one line. Shorter runs are shared by any two programs.

Hashes = NDArray[np.uint64]
Shape = tuple[str | int, ...]


@dataclass(frozen=True)
class Fingerprint:
    """One hash for each run of `PASSAGE` tokens, with the place of its first token in `token_lines`."""

    hashes: Hashes
    starts: NDArray[np.intp]
    token_lines: NDArray[np.intp]
    # The functions that are too short to hold a passage, which the hashes say nothing of.
    short_bodies: frozenset[Shape]

    def lines_of(self, hashes: Hashes) -> frozenset[int]:
        starts = self.starts[np.isin(self.hashes, hashes)]
        return frozenset(np.unique(self.token_lines[starts[:, None] + np.arange(PASSAGE)]).tolist())


def statement_shapes(bodies: Bodies) -> frozenset[Shape]:
    return frozenset(_shape(statement) for body in bodies for statement in body)


def fingerprint(bodies: Bodies, given: frozenset[Shape]) -> Fingerprint:
    """Statements of a `given` shape are left out. No passage spans two functions, so their order is of no account."""
    tokens: list[Word] = []
    firsts: list[int] = []
    short: set[Shape] = set()
    for body in bodies:
        begin = len(tokens)
        tokens += [token for statement in body if _shape(statement) not in given for token in statement]
        firsts += range(begin, len(tokens) - PASSAGE + 1)
        if 0 < len(tokens) - begin < PASSAGE:
            short.add(_shape(tokens[begin:]))
    starts = np.array(firsts, np.intp)
    shape = _shape(tokens)
    words = np.array([zlib.crc32(s.encode(errors="replace")) if isinstance(s, str) else 0 for s in shape], np.uint64)
    distances = np.array([0 if isinstance(s, str) else s for s in shape], np.uint64)
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(PASSAGE):
        back = distances[starts + offset]
        # A variable last used before the passage began counts as a new one.
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + words[starts + offset] + back * (back <= offset)
    return Fingerprint(hashes, starts, np.array([token.line for token in tokens], np.intp), frozenset(short))


def _shape(tokens: list[Word]) -> Shape:
    """A variable becomes the distance to its last use, so `a + a` equals `b + b` but not `a + b`."""
    last: dict[str, int] = {}
    shape: list[str | int] = []
    for place, (text, _, is_variable) in enumerate(tokens):
        shape.append(place - last.get(text, place) if is_variable else text)
        if is_variable:
            last[text] = place
    return tuple(shape)
