"""Reads one file of an upload as Python, whether it is a Python file or a notebook."""

from __future__ import annotations

import posixpath
import re

from autograder.kit.files import decode_source
from autograder.languages.other_files import is_copy_of
from autograder.languages.python.notebook import MAX_SOURCE_MB, read_students_cells
from autograder.languages.python.notebook_work import Source, notebook_source
from autograder.languages.python.pieces import read_pieces
from autograder.languages.python.starters import Starters, defines_any
from autograder.languages.unusable import Unusable

_PYTHON = re.compile(r"(?:Copy of )?(.*?)(\.py|\.ipynb){1,5}(\.txt|\.json)?", re.IGNORECASE)
_STATEMENT = re.compile(r"^[ \t]*+((def|class|import|from|while|raise|print) |[A-Za-z_][\w.]*+(\(| *+=))", re.MULTILINE)


def is_named_for(file: str, module: str) -> bool:
    """Return whether a Python file or notebook bears this name, or that of a copy of it."""
    found = _PYTHON.fullmatch(posixpath.basename(file))
    return bool(found and is_copy_of(found[1].strip(), module))


def is_python(file: str) -> bool:
    """Return whether this is the name of a Python file or a notebook."""
    return bool(_PYTHON.fullmatch(file))


def is_notebook(file: str, content: bytes) -> bool:
    """Return whether a file with a Python name is to be read as a notebook."""
    return ".ipynb" in posixpath.basename(file).lower() or content[:50].lstrip().startswith(b"{")


def read_source(file: str, content: bytes, starters: Starters) -> Source:
    """Return the code of a Python file or notebook. Raises Unusable."""
    if not content.strip():
        raise Unusable("empty_file", file=file)
    if is_notebook(file, content):
        return notebook_source(read_students_cells(file, content), starters)
    if len(content) > MAX_SOURCE_MB * 2**20:
        raise Unusable("file_too_large", file=file, megabytes=MAX_SOURCE_MB)
    text = decode_source(content)
    if text is not None and not text.strip():
        raise Unusable("empty_file", file=file)
    if text is None or text.lstrip().startswith(("{", "<", "%PDF")):
        raise Unusable("not_code", file=file)
    source = Source(text, {0: text}, read_pieces(text))
    if not (_STATEMENT.search(text) or defines_any(text, starters.names) or any(p.answer for p in source.pieces)):
        if any(text.encode().split() == given.split() for given in starters.most_like(text).starter.values()):
            return source  # A starter may be no more than a comment.
        raise Unusable("not_code", file=file)
    return source
