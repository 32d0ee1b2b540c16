"""What finding the work in an upload needs to know of a language, and the shape in which it reads a file."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autograder.kit.cells import numbered
from autograder.kit.files import decode_source
from autograder.languages.notebook import MAX_SOURCE_MB, Cell
from autograder.languages.unusable import Unusable

if TYPE_CHECKING:
    from autograder.languages.starters import Starters


@dataclass(frozen=True)
class Piece:
    """One top-level statement."""

    # Without comments, docstrings or a layout of its own. It is empty for a statement that does nothing.
    code: str
    # The function or class that it defines.
    name: str = ""
    # Every name that it sets or changes.
    binds: frozenset[str] = frozenset()
    # Whether a starter's hole, or what is left of one, is in it.
    has_hole: bool = False
    # Whether its shape alone shows that the student has not begun it.
    is_unstarted: bool = False
    # Text that may be meant for a reader: docstrings, strings outside functions, and lines that are not code.
    words: tuple[str, ...] = ()
    # A question's id and the answer to it.
    answer: tuple[str, str] | None = None


@dataclass(frozen=True)
class Source:
    """A file of code, or the one that a notebook amounts to."""

    text: str
    # The student's own code, by the number of its cell. A plain file is one cell, numbered 0.
    parts: dict[int, str]
    pieces: list[Piece]
    cells: tuple[Cell, ...] = ()

    @property
    def own_text(self) -> str:
        return numbered(self.parts) if self.cells else self.text

    @property
    def own_code(self) -> str:
        return "\n".join(self.parts.values())


@dataclass(frozen=True)
class Reading:
    """How the files of one language are read."""

    # Whether this is the name of a file that may hold code.
    is_code: Callable[[str], bool]
    # Whether such a file has code among other things, as a notebook does.
    has_cells: Callable[[str, bytes], bool]
    # Returns the code of such a file. Raises Unusable.
    source: Callable[[str, bytes, Starters], Source]
    pieces: Callable[[str], list[Piece]]
    # Whether some line of a text looks like a definition of one of these names.
    defines_any: Callable[[str, Iterable[str]], bool]
    # The files and folders that some code may load, by their paths without a suffix.
    imports: Callable[[str], set[str]]
    comments: Callable[[str], list[str]]
    # Returns code without its places for written answers.
    without_answers: Callable[[str], str]


def is_notebook(file: str, content: bytes) -> bool:
    """Return whether a file with the name of code is to be read as a Jupyter notebook."""
    return ".ipynb" in posixpath.basename(file).lower() or content[:50].lstrip().startswith(b"{")


def plain_text(file: str, content: bytes, megabytes: int = MAX_SOURCE_MB) -> str | None:
    """Return the text of a file of code, or None if it is no plain text. Raises Unusable if it is empty or huge."""
    if len(content) > megabytes * 2**20:
        raise Unusable("file_too_large", file=file, megabytes=megabytes)
    text = decode_source(content)
    if text is not None and not text.strip():
        raise Unusable("empty_file", file=file)
    return None if text is None or text.lstrip().startswith(("{", "<", "%PDF")) else text
