"""Finds the written answers in an upload, and any other text that may be one."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from autograder.kit.cells import EXPLORE_CELL
from autograder.kit.work import is_tool_file
from autograder.languages.found import Found, Wanted, Writing, is_document, text_of
from autograder.languages.markers import BEGIN, END
from autograder.languages.other_files import folder_of, without_given
from autograder.languages.reading import Reading, Source
from autograder.languages.starters import Starters
from autograder.languages.unusable import Unusable

_MAY_HOLD_WORDS = (".py", ".R", ".ipynb", ".Rmd", ".qmd", ".md", ".txt", ".pdf", ".doc", ".docx", ".odt")
# What Jupyter adds to a notebook that is saved as a Python file, and what a magic is turned into.
_NOT_WORDS = re.compile(r"In\[[\d ]*\]:|!/usr/bin/env .*|(-\*- )?coding[:=].*|[%!][\w%].*")
_STEP = re.compile(r"handin\.py|(check|handin)\.R")
_LINK_TARGET = re.compile(r"\]\((figures/|data:)[^)\s]*+\)?")


def find_writing(files: dict[str, bytes], found: Found, wanted: Wanted, reading: Reading) -> Writing:
    """Return the answers in their places, and the text that is in no release and no file of the bundle."""
    # A collected table or model holds no answer in words.
    data = {found.origins[name] for name in found.work.collected if not name.endswith(_MAY_HOLD_WORDS)}
    files = {name: content for name, content in without_given(files, wanted).items() if name not in data}
    starters = Starters(wanted, reading)
    sources, texts, attachments = _sort(files, found.file, starters)
    entry = sources.pop(found.origins.get(found.work.entry, ""), Source("", {}, []))
    cells = [cell for source in (entry, *sources.values()) for cell in source.cells]
    released = [
        cell.text for cell in cells if cell.is_as_released or (cell.kind == "code" and not cell.is_students_code)
    ]
    stubs = [*starters.texts, EXPLORE_CELL, BEGIN, END]
    given = _Seen(
        [*stubs, *released, *starters.words, *(c for text in [*stubs, *released] for c in reading.comments(text))]
    )
    answers: dict[str, str] = {}
    for question, text in filter(None, (piece.answer for piece in entry.pieces)):
        answers[question] = text or answers.get(question, "")
    prose = [text for source in (entry, *sources.values()) for text in _text_cells(source)]
    remarks = given.new(_remarks(entry, reading))
    for name, text in list(found.work.listing.items())[1:]:
        origin = found.origins.get(name, "")
        texts.pop(origin, None)
        remarks += given.new(_remarks(sources.pop(origin, Source(text, {0: text}, [])), reading))
    # An export repeats its notebook's text cells as comments.
    given.new([*prose, *answers.values()])
    for source in sources.values():
        prose += given.new([*_remarks(source, reading), *(piece.answer[1] for piece in source.pieces if piece.answer)])
    handout = [cell.text for cell in cells if cell.is_as_released and cell.kind == "markdown"]
    for name, text in texts.items():
        is_handout = posixpath.basename(name) == "README.md" and bool(_STEP.search(text))
        prose += _added_to_handout(text, handout) if is_handout else [text.strip()]
    # The handout's own figures are in cells that are as released.
    pasted = tuple(picture for cell in cells if not cell.is_as_released for picture in cell.pasted)
    unlisted = tuple(dict.fromkeys(filter(None, prose)))
    plots: dict[bool, list[bytes]] = {True: [], False: []}
    for cell in cells:
        plots[cell.is_students_code and not cell.is_as_released and cell.text != EXPLORE_CELL] += cell.plots
    code = reading.without_answers(found.own_code)
    return Writing(answers, tuple(remarks), unlisted, attachments, pasted, code, (*plots[True],), (*plots[False],))


def _sort(
    files: dict[str, bytes], entry: str, starters: Starters
) -> tuple[dict[str, Source], dict[str, str], dict[str, bytes]]:
    """Return the upload's code, its other text and its remaining files, without those of the bundle."""
    sources, texts, attachments = {}, {}, {}
    bundles = tuple(folder_of(name) for name in files if posixpath.basename(name) in ("checker.json", "checker.rds"))
    for name, content in files.items():
        if name != entry and _is_ours(name, bundles):
            continue
        if starters.reading.is_code(name) and not is_document(name, content):
            try:
                sources[name] = starters.reading.source(name, content, starters)
                continue
            except Unusable:
                pass
        if (text := text_of(name, content)) is None:
            attachments[name] = content
        else:
            texts[name] = text
    return sources, texts, attachments


def _is_ours(name: str, bundles: tuple[str, ...]) -> bool:
    base = posixpath.basename(name)
    if base in ("pytest.ini", "requirements.txt") or is_tool_file(base):
        return True
    return name.startswith(tuple(bundle + folder for bundle in bundles for folder in ("data/", "figures/")))


def _text_cells(source: Source) -> list[str]:
    cells = (cell for number, cell in enumerate(source.cells, 1) if number not in source.parts)
    return [_LINK_TARGET.sub("]", c.text).strip() for c in cells if c.kind != "code" and not c.is_as_released]


def _remarks(source: Source, reading: Reading) -> list[str]:
    pieces = (piece for piece in source.pieces if not piece.is_unstarted)
    words = [text.encode(errors="replace").decode() for piece in pieces for text in piece.words]
    return ["\n".join(comment for text in source.parts.values() for comment in reading.comments(text)), *words]


def _added_to_handout(text: str, handout: list[str]) -> list[str]:
    """The bundle's notebook repeats all of the handout but the steps for a terminal, and so shows what was added."""
    parts = text.split("\n\n")
    steps = {number for number, part in enumerate(parts) if _STEP.search(part)}
    steps |= {number - 1 for number in steps if parts[number - 1].endswith(":")}  # The line that leads into them.
    paragraphs = [part for number, part in enumerate(parts) if number not in steps and not re.fullmatch("## .*", part)]
    return _Seen(handout).new(paragraphs) if handout else []


class _Seen:
    """Lines of text, whatever their spacing and whether or not they are comments."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._lines = {""} | {_bare(line) for text in texts for line in text.split("\n")}

    def new(self, texts: Iterable[str]) -> list[str]:
        """Return each text without the lines that were seen before, and remember the others."""
        found = []
        for text in texts:
            lines = [line for line in text.split("\n") if self._is_new(line)]
            found += ["\n".join(lines).strip()] if lines else []
        return found

    def _is_new(self, line: str) -> bool:
        bare = _bare(line)
        is_new = bare not in self._lines and not _NOT_WORDS.fullmatch(bare)
        self._lines.add(bare)
        return is_new


def _bare(line: str) -> str:
    return " ".join(_LINK_TARGET.sub("]", line).lstrip("# \t").split())
