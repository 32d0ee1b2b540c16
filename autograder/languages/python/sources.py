"""Reads one file of an upload as Python, whether it is a Python file or a notebook."""

from __future__ import annotations

import re

from autograder.languages.notebook import read_students_cells
from autograder.languages.python.notebook_work import notebook_source
from autograder.languages.python.pieces import defines_any, read_pieces
from autograder.languages.reading import Source, is_notebook, plain_text
from autograder.languages.starters import Starters
from autograder.languages.unusable import Unusable

_PYTHON = re.compile(r".*\.(py|ipynb)(\.txt|\.json)?", re.IGNORECASE)
_STATEMENT = re.compile(r"^[ \t]*+((def|class|import|from|while|raise|print) |[A-Za-z_][\w.]*+(\(| *+=))", re.MULTILINE)


def is_python(file: str) -> bool:
    """Return whether this is the name of a Python file or a notebook."""
    return bool(_PYTHON.fullmatch(file))


def read_source(file: str, content: bytes, starters: Starters) -> Source:
    """Return the code of a Python file or notebook. Raises Unusable."""
    if not content.strip():
        raise Unusable("empty_file", file=file)
    if is_notebook(file, content):
        return notebook_source(read_students_cells(file, content), starters)
    if (text := plain_text(file, content)) is None:
        raise Unusable("not_code", file=file)
    source = Source(text, {0: text}, read_pieces(text))
    if not (_STATEMENT.search(text) or defines_any(text, starters.names) or any(p.answer for p in source.pieces)):
        if any(text.encode().split() == given.split() for given in starters.most_like(text).starter.values()):
            return source  # A starter may be no more than a comment.
        raise Unusable("not_code", file=file)
    return source
