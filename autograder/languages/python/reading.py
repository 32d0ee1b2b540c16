"""How the Python files and notebooks of an upload are read."""

from __future__ import annotations

import re

from autograder.languages.python.pieces import defines_any, read_pieces
from autograder.languages.python.sources import is_python, read_source
from autograder.languages.python.written_answers import without_answers
from autograder.languages.reading import Reading, is_notebook

_IMPORT = re.compile(r"^[ \t]*+(?:from +(\w+)|import +([^#\n]*))", re.MULTILINE)
# Strings are matched only to pass over them. None needs its closing quote, so no text is read twice.
_STRING_OR_COMMENT = re.compile(
    r"""('{3}|"{3})(?:\\.|(?!\1).)*+\1?|(['"])(?:\\.|(?!\2)[^\n])*+\2?|(#[^\n]*)""", re.DOTALL
)


def imported_words(code: str) -> set[str]:
    """Return the words of a file's import statements that may name a module."""
    return set(re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(code)))))


def _comments(code: str) -> list[str]:
    return [found[3] for found in _STRING_OR_COMMENT.finditer(code) if found[3]]


PYTHON = Reading(
    is_python, is_notebook, read_source, read_pieces, defines_any, imported_words, _comments, without_answers
)
