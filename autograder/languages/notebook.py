"""Reads a Jupyter notebook of any age, trusting nothing in it."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from autograder.kit.cells import is_set_up
from autograder.languages.pictures import from_base64
from autograder.languages.unusable import Unusable

MAX_CELLS = 5000
MAX_SOURCE_MB = 1
_KINDS = ("code", "markdown", "raw", "heading")
_INLINE_PICTURE = re.compile(r"data:image/[\w+]{1,20};base64,([\w+/=]+)")
_R_KERNEL = re.compile(rb'"(kernelspec|language_info)"\s*+:\s*+\{[^{}]{0,500}"(language|name)"\s*+:\s*+"(R|r|ir)"')
_R_FUNCTION, _PYTHON_FUNCTION = re.compile(rb"<- *+function *+\("), re.compile(rb'("|\\\\n)def \w')


@dataclass(frozen=True)
class Cell:
    kind: str
    text: str
    # Its `nbgrader` metadata, whatever that holds.
    nbgrader: dict[str, Any]
    # Its attachments and its saved outputs, as the notebook has them.
    attachments: Any = field(default=None, compare=False, repr=False)
    outputs: Any = field(default=None, compare=False, repr=False)

    @property
    def pasted(self) -> list[bytes]:
        """What was pasted into it as a picture, unchecked."""
        attached = _pictures(self.attachments.values()) if isinstance(self.attachments, dict) else []
        return attached + [from_base64(data) for data in _INLINE_PICTURE.findall(self.text) if self.kind != "code"]

    @property
    def plots(self) -> list[bytes]:
        """The pictures among its saved outputs, unchecked."""
        outputs = self.outputs if isinstance(self.outputs, list) else []
        return _pictures(output.get("data") for output in outputs if isinstance(output, dict))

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


def is_in_r(content: bytes) -> bool:
    """Return whether a notebook has an R kernel, or else defines functions in R alone. It may be cut off."""
    return bool(_R_KERNEL.search(content) or (_R_FUNCTION.search(content) and not _PYTHON_FUNCTION.search(content)))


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
        cell.get("attachments"),
        cell.get("outputs"),
    )


def _pictures(bundles: Iterable[Any]) -> list[bytes]:
    """Return one picture from each bundle of formats, and an SVG only where there is no other."""
    found = []
    for bundle in (bundle for bundle in bundles if isinstance(bundle, dict)):
        if kinds := sorted(kind for kind in bundle if kind.startswith("image/")):
            data = bundle[kinds[0]]
            found.append(from_base64("".join(map(str, data)) if isinstance(data, list) else str(data)))
    return found
