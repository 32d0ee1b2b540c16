"""jupytext's percent format: a Python file that `# %%` lines cut into cells. A reference notebook is read as one."""

from __future__ import annotations

import ast
import base64
import re
from collections.abc import Iterator
from urllib.parse import quote

from autograder.kit.errors import UserError
from autograder.kit.statements import parse
from autograder.languages.markers import BEGIN, find_regions
from autograder.languages.notebook import Cell, read_cells
from autograder.languages.unusable import Unusable

_MARKER = re.compile(r"\s*#\s*%%+(\s.*)?")
_KIND = re.compile(r"\[(markdown|md|raw)\]")
_HEADER = re.compile(r"\A(#!.*\n)?(#.*coding[:=].*\n)?# ---\n(#.*\n)*?# ---\n")
_PROSE = re.compile(r"[rR]?(\"\"\"|''')((?s:.*?))\1|(?:#.*\n?|[ \t]*\n)*")
_MAGIC = r"(%{1,2}[A-Za-z]|![A-Za-z]|[\w.]+\?{1,2}$)"
_RUNS_ITS_BODY = ("%%time", "%%prun", "%%capture")


def read_percent(source: str) -> list[Cell]:
    """Return the cells of a file, or none if it has no `# %%` line."""
    source = _HEADER.sub("", source)
    lines = source.split("\n")
    if not (starts := [number for number, line in enumerate(lines) if _MARKER.fullmatch(line)]):
        return []
    # A marker inside a string or a function cuts nothing.
    inside = {number for node in ast.parse(source).body for number in range(node.lineno, node.end_lineno or 0)}
    if not (starts := [number for number in starts if number not in inside]):
        return []
    cells = _cells("", lines[: starts[0]])
    for start, end in zip(starts, [*starts[1:], len(lines)]):
        cells += _cells(lines[start], lines[start + 1 : end])
    return [cell for cell in cells if cell.text.strip()]


def _cells(marker: str, lines: list[str]) -> list[Cell]:
    text = "\n".join(lines).strip("\n")
    if not (kind := _KIND.search(marker)):
        # Only sure magics are put back, as a comment can start with `!` or end with `?` too.
        return [Cell("code", re.sub(r"(?m)^# (?=%{1,2}[a-z_]+( |$)|!pip )", "", text), {})]
    prose = _PROSE.match(text)
    assert prose
    words = prose[2] if prose[1] else re.sub(r"(?m)^# ?", "", prose[0])
    # Grading runs code that follows the prose with no marker of its own, so students need it as code too.
    return [Cell("raw" if kind[1] == "raw" else "markdown", words.strip("\n"), {}), *_cells("", [text[prose.end() :]])]


def with_notebook_as_file(files: dict[str, bytes], name: str) -> dict[str, bytes]:
    """Return an assignment's files with `name.py` and figures in place of `name.ipynb`, whose outputs are dropped.

    A `name.py` that exists already is kept, as jupytext pairs the two.
    """
    files = dict(files)
    content = files.pop(f"{name}.ipynb", None)
    if content is None or f"{name}.py" in files:
        return files
    place = f"solutions/{name}/{name}.ipynb"
    try:
        cells = read_cells(place, content)
        pictures = [list(_pictures(cell)) for cell in cells]
    except (Unusable, ValueError, LookupError, TypeError, AttributeError):
        raise UserError(f"{place} cannot be read as a notebook. Open it in Jupyter, and save it again.") from None
    parts = []
    for number, cell in enumerate(cells, 1):
        text = cell.text.strip("\n")
        for index, (attached, picture, suffix) in enumerate(pictures[number - 1]):
            files[figure := f"figures/cell_{number}_{index}.{suffix}"] = picture
            for spelling in (attached, quote(attached)):
                text = text.replace(f"(attachment:{spelling})", f"({figure})")
        if cell.kind == "code":
            parts.append(f"# %%\n{_code(text, f'{place}, cell {number}')}\n")
        elif BEGIN in text:
            raise UserError(f"{place}, cell {number}: only a code cell can hold a solution. Students get all the text.")
        else:
            text = re.sub(r"(?m)^(\s*)%%(?=%*(\s|$))", r"\1\\%%", text)
            parts.append(f"# %% [{'raw' if cell.kind == 'raw' else 'markdown'}]\n{_commented(text)}\n")
    code = "\n".join(cell.text for cell in cells if cell.kind == "code")
    if re.search(r"(?<![.\w])display\(", code) and not re.search(r"\b(def|import)\b.*\bdisplay\b", code):
        first = next(index for index, cell in enumerate(cells) if cell.kind == "code")
        parts.insert(first, "# %%\nfrom IPython.display import display\n")
    # The empty line keeps prose off the first two lines, where Python would read "coding: x" as an encoding.
    return files | {f"{name}.py": "\n".join(["", *parts]).encode()}


def _code(text: str, place: str) -> str:
    """Return a cell as Python, with its magics as comments."""
    if text.startswith("%%") and not text.startswith(_RUNS_ITS_BODY):
        raise UserError(f"{place}: a reference cannot have a `{text.split()[0]}` cell. Write it in Python.")
    if isinstance(parse(text), SyntaxError):
        text = re.sub(r"(?m)^([ \t]*(?:[\w, ]+= *)?)%time +", r"\1", text)
        text = re.sub(rf"(?m)^(?={_MAGIC})", "# ", text)
    if isinstance(error := parse(text), SyntaxError):
        raise UserError(f"{place}, line {error.lineno or 1}: {error.msg}.")
    find_regions(text, place)
    return text


def _commented(text: str) -> str:
    return "\n".join(f"# {line}" if line else "#" for line in text.split("\n"))


def _pictures(cell: Cell) -> Iterator[tuple[str, bytes, str]]:
    """Yield the name, the bytes and the suffix of each picture that was pasted into a cell."""
    for name, forms in (cell.attachments or {}).items():
        for suffix in ("png", "jpeg", "gif", "webp"):
            if picture := forms.get(f"image/{suffix}"):
                yield name, base64.b64decode("".join(picture)), suffix
