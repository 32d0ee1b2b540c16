"""Turns the code cells of a notebook into Python, for grading and for the checks in a student's notebook alike."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Mapping
from typing import Any

from autograder.kit.statements import Broken, parse, split

SHELL_MODULE = "autograder.kit.untrusted.shell"
EXPLORE_CELL = """# When all is done, remove the # below to see your work in action.
# explore("a", "b") does what `python explore.py a b` does in the text above.
# explore()"""
# The file that a released notebook's first code cell unpacks and runs.
TOOLS_FILE = "_notebook_tools.py"
# Students copy and change the cells that call our tools, so these lines are found wherever they are.
_TOOL_LINE = re.compile(
    r"^((run_checks|explore|score_check)\(.*\)|{})[ \t]*$".format("|".join(map(re.escape, EXPLORE_CELL.split("\n")))),
    re.MULTILINE,
)
# The body of these cell magics stays in place, so that it keeps its line numbers.
_KEEPS_ITS_BODY = re.compile(r"%%(time|timeit|prun|capture)(?!\S)(.*)")
_WRITES_MODULE = re.compile(r"(\s*%%(?:writefile|file) .*\.py\W*?)\n")
_TIMED = re.compile(r"^([ \t]*(?:[\w, ]+= *)?)%time +", re.MULTILINE)
_WITHOUT_PERCENT_SIGN = re.compile(r"(pip|conda|cd|ls|cat|mkdir|run|env|matplotlib|pylab|load_ext|time|timeit) .*\s*")
_MAY_BE_IPYTHON = re.compile(r"[%!?]|>>>|In \[")
_USES_IPYTHON = re.compile(r"\b(get_ipython|display|IPython|__IPYTHON__)\b")
_HISTORY = re.compile(r"\b(In|Out|_{1,3}|_\d+)\b")
# IPython reads a cell once more for each magic, so the cells of a huge notebook get fewer.
_MOST_MAGICS, _MOST_REREAD_CHARACTERS = 100, 800_000


def as_python(cell: str, notebook_length: int = 0) -> str:
    """Return the Python that IPython would run for a cell, with each line at its own number."""
    lines = textwrap.dedent(cell).split("\n")
    start, ending = 0, []
    while start < len(lines) and ((magic := _KEEPS_ITS_BODY.match(lines[start])) or not lines[start].strip()):
        if magic and magic[1] == "capture":
            lines[start], ending = f"get_ipython().begin_capture({magic[2].strip()!r})", ["get_ipython().end_capture()"]
        elif magic:
            lines[start] = f"# {lines[start]}"
        start += 1
    readings = min(_MOST_MAGICS, 1 + _MOST_REREAD_CHARACTERS // max(len(cell), notebook_length, 1))
    body = _transformed(lines[start:], readings) if start < len(lines) else []
    return "\n".join(lines[:start] + body + ending)


def _transformed(lines: list[str], readings: int) -> list[str]:
    code = textwrap.dedent("\n".join(lines))
    is_bare_magic = bool(_WITHOUT_PERCENT_SIGN.fullmatch(code))
    if not (is_bare_magic or _MAY_BE_IPYTHON.search(code)) or not isinstance(parse(code), SyntaxError):
        return code.split("\n")
    from IPython.core.inputtransformer2 import TransformerManager  # It takes a third of a second to import.

    manager: Any = TransformerManager()  # type: ignore[no-untyped-call]
    result = [f"{line}\n" for line in ("%" * is_bare_magic + code).split("\n")]
    for transform in manager.cleanup_transforms + manager.line_transforms:
        result = transform(result)
    for _ in range(readings):
        try:
            has_changed, changed = manager.do_one_token_transform(result)
        except (SyntaxError, ValueError, LookupError):
            break  # Python names the line when the cell is run.
        if not has_changed:
            break
        # IPython joins a magic's continued lines.
        after = next((number for number, (old, new) in enumerate(zip(result, changed), 1) if old != new), 0)
        result = changed[:after] + ["\n"] * (len(result) - len(changed)) + changed[after:]
    return [line.removesuffix("\n") for line in result] + [""] * (len(lines) - len(result))


def is_set_up(cell: str) -> bool:
    """Return whether this is the cell that unpacks our checker. It may have lost its metadata."""
    return f"/{TOOLS_FILE}" in cell


def as_parts(cells: Mapping[int, str]) -> dict[int, str]:
    """Return the part of one Python file that each code cell amounts to, by the cell's number."""
    own = {number: text for number, text in cells.items() if not is_set_up(text)}
    length = sum(map(len, own.values()))
    return {number: _TOOL_LINE.sub("", _as_part(text, length)) for number, text in own.items()}


def _as_part(cell: str, notebook_length: int) -> str:
    """Definitions count also where they are timed, or written to a module."""
    if found := _WRITES_MODULE.match(cell):
        return f"{as_python(cell, notebook_length).strip()}\n{cell[found.end() :]}"
    if _TIMED.search(cell) and isinstance(parse(cell), SyntaxError):
        cell = _TIMED.sub(r"\1", cell)
    return as_python(cell, notebook_length)


def as_file(parts: Mapping[int, str], cells: Mapping[int, str], given: list[str]) -> str:
    """Return the file that runs `given` and then the parts. `cells` has the text of every code cell."""
    if not parts:
        return ""
    code = "\n".join(parts.values())
    if has_history := _reads_history(code):
        counts = {number: count for count, number in enumerate((n for n in cells if cells[n].strip()), 1)}
        parts = {n: _with_history(text, cells[n], counts[n]) if n in counts else text for n, text in parts.items()}
    if "run_line_magic('pylab'" in code:
        given = [*given, "import pylab"]  # An import may take longer than any other statement.
    if has_history or _USES_IPYTHON.search(code):
        given = [*given, f"from {SHELL_MODULE} import use_ipython", "use_ipython(__name__)"]
    return ("\n".join(["# Given", *given]) + "\n\n\n" if given else "") + numbered(parts)


def numbered(parts: Mapping[int, str]) -> str:
    """Return the parts as one text, each under its cell's number."""
    return "\n\n".join(f"# Cell {number}\n{text.strip(chr(10))}\n" for number, text in parts.items())


def _reads_history(code: str) -> bool:
    if not _HISTORY.search(code):
        return False
    nodes = (node for piece in split(code) if not isinstance(piece, Broken) for node in ast.walk(piece))
    return any(isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load) and _HISTORY.fullmatch(n.id) for n in nodes)


def _with_history(part: str, cell: str, count: int) -> str:
    """Return the part with what it takes to fill `In`, `Out` and `_`."""
    body, lines = parse(part), part.encode().split(b"\n")
    if not isinstance(body, SyntaxError) and body and isinstance(last := body[-1], ast.Expr):
        first, final, end = last.lineno - 1, (last.end_lineno or 1) - 1, last.end_col_offset
        lines[final] = lines[final][:end] + b"))" + lines[final][end:]
        lines[first] = lines[first][: last.col_offset] + b"get_ipython().end_cell((" + lines[first][last.col_offset :]
    return f"get_ipython().begin_cell({cell!r}, {count})\n" + b"\n".join(lines).decode()
