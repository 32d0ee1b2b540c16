"""Reads one file of an upload as R, whether it is a script, an R Markdown or Quarto document, or a notebook."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping

from autograder.kit.cells import numbered
from autograder.kit.work import is_tool_file
from autograder.languages.notebook import MAX_SOURCE_MB, Cell, is_in_r, read_students_cells
from autograder.languages.r.markdown import blocks
from autograder.languages.r.pieces import defines_any, read_pieces
from autograder.languages.r.syntax import parse
from autograder.languages.r.tokens import tokens
from autograder.languages.r.written_answers import without_answers
from autograder.languages.reading import Piece, Reading, Source, is_notebook, plain_text
from autograder.languages.starters import Starters
from autograder.languages.unusable import Unusable

_CODE = re.compile(r".*\.(r|rmd|qmd|ipynb)(\.txt|\.json)?", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(rmd|qmd)\b", re.IGNORECASE)
_CHUNK = re.compile(rb"^[ \t>]*+`{3,}+ *+\{([rR]|python)[ ,}]", re.MULTILINE)
_STATEMENT = re.compile(r"^[ \t]*+[\w.]++(\(| *+(<-|=))", re.MULTILINE)
_SOURCED = re.compile(r"""["']([^"'\n]{1,300})\.[rR]["']""")
_CELL_MAGIC = re.compile(r"\A\s*+%%R\b")
_MOST_DOCUMENT_MB = 10


def claims(file: str, content: bytes) -> bool:
    """Return whether this file is a student's code in R."""
    if not _CODE.fullmatch(file) or is_tool_file(posixpath.basename(file)):
        return False
    if _DOCUMENT.search(posixpath.basename(file)):
        return set(_CHUNK.findall(content)) != {b"python"}
    return ".ipynb" not in posixpath.basename(file).lower() or is_in_r(content)


def without_by_products(files: dict[str, bytes]) -> dict[str, bytes]:
    """Return an upload without what rendering its documents made, and without a project's library of packages."""
    stems = {posixpath.splitext(file)[0] for file in files if _CODE.fullmatch(file)}

    def is_made(file: str) -> bool:
        made = re.fullmatch(r"(.*?)((\.nb)?\.html|(\.knit|\.utf8)\.md|\.tex|\.log|\.Rout|_(files|cache)/.*)", file)
        return bool(made and made[1] in stems) or bool(re.search(r"(^|/)(renv/|renv\.lock$|rsconnect/)", file))

    return {file: content for file, content in files.items() if not is_made(file)}


def _has_cells(file: str, content: bytes) -> bool:
    return is_notebook(file, content) or _is_markdown(file, content)


def _is_markdown(file: str, content: bytes) -> bool:
    return bool(_DOCUMENT.search(posixpath.basename(file)) or _CHUNK.search(content))


def _read_source(file: str, content: bytes, starters: Starters) -> Source:
    if not content.strip():
        raise Unusable("empty_file", file=file)
    if is_notebook(file, content):
        cells = read_students_cells(file, content)
        if not claims(file, content):
            raise Unusable("not_r", file=file)
        return _notebook_source(cells, starters)
    is_markdown = _is_markdown(file, content)
    if (text := plain_text(file, content, _MOST_DOCUMENT_MB if is_markdown else MAX_SOURCE_MB)) is None:
        raise Unusable("not_r", file=file)
    # A script may have been saved under a document's name, or have a document in one of its strings.
    if is_markdown and "```" in text and (_DOCUMENT.search(file) or not _is_valid(text)):
        return _document_source(file, text, starters)
    if len(text) > MAX_SOURCE_MB * 2**20:
        raise Unusable("too_much_code", file=file, megabytes=MAX_SOURCE_MB)
    if not (_STATEMENT.search(text) or defines_any(text, starters.names) or (_is_valid(text) and not parse(text))):
        raise Unusable("not_r", file=file)
    return Source(text, {0: text}, read_pieces(text))


def _is_valid(text: str) -> bool:
    # A chunk's fences are never valid.
    return len(text) <= MAX_SOURCE_MB * 2**20 and not any(statement.error_line for statement in parse(text))


def _document_source(file: str, text: str, starters: Starters) -> Source:
    """Return the document with all but its code made blank, so that each line keeps its number."""
    found = list(blocks(text))
    texts = {block.start: "\n".join(block.lines) for block in found}
    code, idle = ({b.start: texts[b.start] for b in found if b.kind == kind} for kind in ("code", "idle"))
    if sum(map(len, [*code.values(), *idle.values()])) > MAX_SOURCE_MB * 2**20:
        raise Unusable("too_much_code", file=file, megabytes=MAX_SOURCE_MB)
    code, pieces = _to_run(code, idle, starters)
    if not code and defines_any(text, starters.tasks):
        raise Unusable("not_r", file=file)
    lines: list[str] = []
    for start, chunk in code.items():
        lines += [""] * (start - len(lines)) + chunk.split("\n")
    own = "\n".join([*lines, ""])
    prose = [texts[block.start] for block in found if block.kind == "prose" or block.start not in code]
    cells = tuple(Cell("markdown", words, {}) for words in prose)
    return Source(own + _lacking(own, pieces, starters), {0: own}, pieces, cells)


def _notebook_source(cells: list[Cell], starters: Starters) -> Source:
    """Return the cells in order, each under its number."""
    typed = {n: _CELL_MAGIC.sub("# %%R", cell.text) for n, cell in enumerate(cells, 1) if cell.is_students_code}
    # An answer's cell may have been turned into text by a stray key.
    texts = {n: cell.text for n, cell in enumerate(cells, 1) if cell.kind != "code" and not cell.is_as_released}
    idle = {n: text for n, text in texts.items() if defines_any(text, starters.tasks) and _is_valid(text)}
    code, pieces = _to_run({n: text for n, text in typed.items() if text.strip()}, idle, starters)
    own = numbered(code)
    return Source(own and own + _lacking(own, pieces, starters), code, pieces, tuple(cells))


def _to_run(code: Mapping[int, str], idle: Mapping[int, str], starters: Starters) -> tuple[dict[int, str], list[Piece]]:
    """Return the cells to load, and their pieces. An idle cell is among them if it has an answer that no other has."""
    pieces = {number: read_pieces(text) for number, text in {**code, **idle}.items()}

    def written(number: int) -> set[str]:
        answers = {f"?{piece.answer[0]}" for piece in pieces[number] if piece.answer and piece.answer[1]}
        return answers | {name for piece in pieces[number] if starters.is_own(piece) for name in piece.binds}

    done = set[str]().union(*map(written, code))
    kept = [*code, *(n for n in idle if any(name in starters.tasks or name[0] == "?" for name in written(n) - done))]
    done = done.union(*map(written, kept))
    chosen = {}
    for number in sorted(kept):
        text = code.get(number) or idle.get(number, "")
        # A copy of the stub must not undo the answer above it.
        stale = [
            statement.node
            for statement, piece in zip(parse(text), pieces[number])
            if piece.has_hole and not starters.is_own(piece) and piece.binds <= done & starters.tasks
        ]
        ends, starts = [0, *(node.end for node in stale)], [*(node.start for node in stale), len(text)]
        gaps = [*("NULL" + "\n" * text.count("\n", node.start, node.end) for node in stale), ""]
        chosen[number] = "".join(text[end:start] + gap for end, start, gap in zip(ends, starts, gaps))
    return chosen, [piece for number in chosen for piece in pieces[number]]


def _lacking(code: str, pieces: list[Piece], starters: Starters) -> str:
    """Return the given definitions that the student did not copy into their document, to go at its end."""
    release = starters.most_like(code)
    starter, bound = release.starter[release.entry].decode(), {name for piece in pieces for name in piece.binds}
    given = [
        starter[statement.node.start : statement.node.end]
        for statement, piece in zip(parse(starter), read_pieces(starter))
        if piece.code and statement.name and statement.name not in bound and not piece.has_hole
    ]
    return "\n".join(["", "# Given", *given, ""]) if given else ""


def _sourced(code: str) -> set[str]:
    paths = {posixpath.normpath(path.replace("\\", "/")) for path in _SOURCED.findall(code)}
    return paths | set(map(posixpath.basename, paths))


def _comments(code: str) -> list[str]:
    return [token.text for token in tokens(code) if token.kind == "comment" and not token.text.startswith("#|")]


R = Reading(
    lambda file: bool(_CODE.fullmatch(file)),
    _has_cells,
    _read_source,
    read_pieces,
    defines_any,
    _sourced,
    _comments,
    without_answers,
)
