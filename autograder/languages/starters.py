"""Tells what a student wrote from what any release gave them."""

from __future__ import annotations

import functools
import posixpath
import re

from autograder.languages.found import Wanted
from autograder.languages.reading import Piece, Reading
from autograder.languages.release import Release


class Starters:
    """Every release of an assignment."""

    def __init__(self, wanted: Wanted, reading: Reading) -> None:
        self._releases, self.reading = wanted.releases, reading
        self.texts = [_whole(release, wanted) for release in wanted.releases]
        pieces = [piece for text in self.texts for piece in pieces_of(text, reading)]
        self._code = {piece.code for piece in pieces}
        self.words = [text for piece in pieces for text in piece.words]
        # The names that a file of work may have, without their suffix.
        self.modules = {
            posixpath.splitext(posixpath.basename(entry))[0]
            for entry in (wanted.entry, *(r.entry for r in wanted.releases))
        }
        shown = {piece.name for piece in pieces if piece.name}
        # What students must write, and all that the assignment defines.
        holes = {name for piece in pieces if piece.has_hole for name in piece.binds}
        # A starter that was written by hand need not mark its holes.
        given = shown | {name for piece in pieces if re.match(r"\w+ = |[\w.]+ <- ", piece.code) for name in piece.binds}
        self.tasks = holes | (set(wanted.asked) - given if holes else set(wanted.asked))
        # Whether work may define nothing that it can be known by.
        self.is_open = wanted.is_script or not self.tasks
        self.names = self.tasks | {name for name in shown if not name.startswith("_")}

    def is_own(self, piece: Piece) -> bool:
        """Return whether this is code that the student wrote."""
        return bool(piece.code) and not piece.is_unstarted and piece.code not in self._code

    def most_like(self, code: str) -> Release:
        """Return the release that shares most lines with this code. A tie goes to the oldest."""
        own = _lines(code)
        shared = [len(own & _lines(text)) for text in self.texts]
        return self._releases[shared.index(max(shared))]


def _whole(release: Release, wanted: Wanted) -> str:
    others = (name for name in wanted.written if name != release.entry and name.endswith(".py"))
    return "\n".join(release.starter.get(name, b"").decode() for name in (release.entry, *others))


@functools.lru_cache(maxsize=256)
def pieces_of(starter: str, reading: Reading) -> list[Piece]:
    """Return the statements of a starter, which are read once for the class."""
    return reading.pieces(starter)


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}
