"""An assignment's reference as students may read it after the cut-off."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from autograder.course.model import Course
from autograder.kit.files import read_tree
from autograder.languages.markers import find_regions, without_markers
from autograder.languages.notebook import Cell
from autograder.languages.python.percent import read_percent

if TYPE_CHECKING:
    from autograder.grading.solution import Solution


def model_solutions(course: Course, solution: Solution) -> dict[str, bytes]:
    """Return the reference's version of each file that students hand in, and a notebook if it is written in cells."""
    work = solution.work
    files = dict(work.collected) | {name: v.work.files[name] for v in solution.versions for name in v.written}
    for name in (name for v in solution.versions for name in v.written if name.endswith(v.runtime.suffix)):
        find_regions(
            source := files[name].decode(), f"solutions/{solution.stem}/{name}"
        )  # It refuses hidden tests too.
        files[name] = without_markers(source).encode()
    has_notebook = solution.assignment.has_notebook and solution.runtime.is_importable
    if has_notebook and (cells := read_percent(files[work.entry].decode())):
        files[f"{solution.stem}.ipynb"] = plain_notebook(cells)
        # A released figure has its numbers filled in.
        figures = solution.files | read_tree(course.root / "assignments" / solution.id)
        shown = (name for name in figures if name.startswith("figures/") and any(name in c.text for c in cells))
        files |= {name: figures[name] for name in shown}
    return files


def plain_notebook(cells: Sequence[Cell], attachments: Sequence[Any] = (), kernel: Any = None) -> bytes:
    """Return a notebook of these cells' text, with each cell's pasted pictures and without outputs or metadata."""
    written: list[dict[str, Any]] = []
    for cell, pictures in zip_longest(cells, attachments):
        if cell.text.strip():
            own: dict[str, Any] = {"execution_count": None, "outputs": []} if cell.kind == "code" else {}
            own |= {"attachments": pictures} if pictures and "attachment:" in cell.text else {}
            kind = "markdown" if cell.kind == "heading" else cell.kind
            written.append({"cell_type": kind, "metadata": {}, "source": cell.text.strip("\n"), **own})
    metadata = {"kernelspec": kernel or {"display_name": "Python 3", "language": "python", "name": "python3"}}
    return json.dumps({"cells": written, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()
