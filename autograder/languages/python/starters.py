"""Tells what a student wrote from what any release gave them."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterable

from autograder.languages.found import Wanted
from autograder.languages.python.pieces import Piece, read_pieces
from autograder.languages.release import Release


class Starters:
    """Every release of an assignment."""

    def __init__(self, wanted: Wanted) -> None:
        self._releases = wanted.releases
        self.texts = [_whole(release, wanted) for release in wanted.releases]
        pieces = [piece for text in self.texts for piece in _read(text)]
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
        given = shown | {name for piece in pieces if re.match(r"\w+ = ", piece.code) for name in piece.binds}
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

    def given(self, release: Release) -> list[Piece]:
        """Return the statements of a release that students need not touch."""
        pieces = _read(release.starter[release.entry].decode())
        is_hole = re.compile(r"raise NotImplementedError|\A\w+ = \.\.\.\Z").search
        return [piece for piece in pieces if piece.code and not is_hole(piece.code)]


def defines_any(text: str, names: Iterable[str]) -> bool:
    """Return whether some line of this text looks like a definition of one of these names."""
    any_name = "|".join(map(re.escape, names))
    variable = rf"(\w++, *+){{0,20}}({any_name})(, *+\w++){{0,20}} *+(:[^=\n]{{1,80}})?="
    pattern = rf"^[ \t]*+((async +)?(def|class) +({any_name})\b|{variable})"
    return bool(any_name and re.search(pattern, text, re.MULTILINE))


def _whole(release: Release, wanted: Wanted) -> str:
    others = (name for name in wanted.written if name != release.entry and name.endswith(".py"))
    return "\n".join(release.starter.get(name, b"").decode() for name in (release.entry, *others))


@functools.lru_cache(maxsize=256)
def _read(starter: str) -> list[Piece]:
    return read_pieces(starter)


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}
