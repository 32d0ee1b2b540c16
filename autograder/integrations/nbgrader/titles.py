"""Gives the scored cells of an assignment the titles that people know them by."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from autograder.integrations.nbgrader.cells.master import MasterCell, MasterNotebook

_DOCSTRING = re.compile(r'\s*"""\s*([^\n]+?)\s*("""|\n)')
_FENCED = re.compile(r"^(```|~~~).*?(^\1|\Z)", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+(.+)", re.MULTILINE)
_DECORATION = re.compile(r"[(\[][\d.]+ (points?|pts?|marks?)[)\]]|\*\*|<[^<>]*>|#+\s*$", re.IGNORECASE)
# The id that nbgrader's toolbar makes up.
_MADE_UP = re.compile(r"cell-[0-9a-f]{8,}")


def with_titles(notebooks: list[MasterNotebook]) -> tuple[MasterNotebook, ...]:
    """Return the notebooks with a title on each scored cell: a test's docstring, else its heading, else its id."""
    headings = [list(_headings(notebook)) for notebook in notebooks]
    in_notebooks = Counter(heading for own in headings for heading in set(own))
    titled = []
    for notebook, own in zip(notebooks, headings):
        uses, seen, cells = Counter(own), Counter[str](), []
        for cell, heading in zip(notebook.cells, own):
            seen[heading] += 1
            title = f"{notebook.name.removesuffix('.ipynb')}, {heading}" if in_notebooks[heading] > 1 else heading
            if uses[heading] > 1:
                title += f" ({seen[heading]})" if _MADE_UP.fullmatch(cell.grade_id) else f": {cell.grade_id}"
            cells.append(replace(cell, title=title if heading else _docstring(cell) or cell.check_id))
        titled.append(replace(notebook, cells=tuple(cells)))
    return tuple(titled)


def _headings(notebook: MasterNotebook) -> Iterator[str]:
    """Yield for each cell the heading that it stands under, or nothing if it needs none."""
    heading = ""
    for cell in notebook.cells:
        is_prose = not cell.is_code and cell.role in ("plain", "given", "task")
        if is_prose and (found := _HEADING.findall(_FENCED.sub("", cell.released))):
            heading = " ".join(_DECORATION.sub("", found[0 if cell.role == "task" else -1]).split())
        yield heading if cell.is_scored and not _docstring(cell) else ""


def _docstring(cell: MasterCell) -> str:
    return found[1] if cell.role == "test" and (found := _DOCSTRING.match(cell.released)) else ""
