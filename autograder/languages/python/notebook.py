"""Reads a Jupyter notebook of any age, trusting nothing in it."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from autograder.kit.cells import is_set_up
from autograder.languages.unusable import Unusable

MAX_CELLS = 5000
MAX_SOURCE_MB = 1
_KINDS = ("code", "markdown", "raw", "heading")


@dataclass(frozen=True)
class Cell:
    kind: str
    text: str
    # Its `nbgrader` metadata, whatever that holds.
    nbgrader: dict[str, Any]

    @property
    def is_students_code(self) -> bool:
        """Any code but the cell that sets up our checker, which may have lost its metadata."""
        return self.kind == "code" and not is_set_up(self.text)

    @property
    def is_as_released(self) -> bool:
        """Whether its checksum shows that the student has not changed it, whichever release it is from."""
        try:
            return "checksum" in self.nbgrader and self.nbgrader["checksum"] == checksum(
                self.kind, self.text, self.nbgrader
            )
        except (LookupError, TypeError, ValueError, OverflowError):
            return False


def checksum(kind: str, text: str, metadata: dict[str, Any]) -> str:
    """Return nbgrader's checksum of a cell."""
    grade, solution = bool(metadata.get("grade")), bool(metadata.get("solution"))
    locked = not solution and (grade or bool(metadata.get("locked")))
    parts = [text, kind, grade, solution, locked, metadata["grade_id"], *([float(metadata["points"])] if grade else [])]
    return hashlib.md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()


def read_students_cells(name: str, content: bytes) -> list[Cell]:
    """Return the cells of an uploaded notebook. Raises Unusable, also if there is too much code."""
    cells = read_cells(name, content)
    if sum(len(cell.text) for cell in cells if cell.is_students_code) > MAX_SOURCE_MB * 2**20:
        raise Unusable("too_much_code", file=name, megabytes=MAX_SOURCE_MB)
    return cells


def read_cells(name: str, content: bytes) -> list[Cell]:
    try:
        notebook = json.loads(content)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        if len(cells) > MAX_CELLS:
            raise Unusable("too_many_cells", file=name, limit=MAX_CELLS)
        return [_cell(cell) for cell in cells]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unusable("damaged_notebook", file=name) from None


def _cell(cell: Any) -> Cell:
    text = "".join(cell.get("source") or cell.get("input") or "").encode(errors="replace").decode()
    if cell["cell_type"] not in _KINDS:  # It may be code, and to pass over it would cost points.
        raise ValueError
    metadata = cell.get("metadata")
    marks = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return Cell(
        cell["cell_type"],
        re.sub("\r\n?", "\n", text).replace("\0", ""),
        marks if isinstance(marks, dict) else {},
    )
