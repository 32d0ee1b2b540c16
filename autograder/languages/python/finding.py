"""Finds the student's work among the files of an upload."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass

from autograder.kit.files import decode_text
from autograder.kit.work import Work, gather_work, is_bundle_file
from autograder.languages.python.notebook import read_cells
from autograder.languages.python.notebook_work import is_untouched, notebook_source
from autograder.languages.unusable import Unusable
from autograder.submissions.entries import Reader

MAX_SOURCE_MB = 1
_PYTHON = re.compile(r"(?:Copy of )?(.*?)(\.py|\.ipynb){1,5}(\.txt|\.json)?", re.IGNORECASE)
# What browsers, file managers and LMSs add to a second file of one name.
# Each mark is atomic: " copy 2" can be read in several ways, and trying them all takes exponential time.
_COPY_MARK = r"(?>\s*\(\d+\)|[- ]\d+|\s*(?:-\s*)?copy(?:\s*\d+)?)*"


@dataclass(frozen=True)
class Wanted:
    module: str
    names: tuple[str, ...]
    stub: str


def is_named_for(file: str, module: str) -> bool:
    found = _PYTHON.fullmatch(posixpath.basename(file))
    return bool(found and re.fullmatch(re.escape(module) + _COPY_MARK, found[1].strip(), re.IGNORECASE))


def choose_work(uploaded: dict[str, bytes], wanted: Wanted) -> tuple[str, Work]:
    """The name of the file to grade, and the work. Raises Unusable rather than guess."""
    files = Reader().unzip(uploaded)
    sources, rejected = _python_sources(files, wanted)
    named = {name: text for name, text in sources.items() if is_named_for(name, wanted.module)}
    others = {name: text for name, text in sources.items() if name not in named and _defines_any(text, wanted.names)}
    # An untouched stub beside the real work is no rival.
    rivals = len(named) + len(others) + len(rejected) > 1
    tiers = [
        {n: t for n, t in tier.items() if not (rivals and is_untouched(t, wanted.stub))} for tier in (named, others)
    ]
    if rejected and not tiers[0]:
        raise Unusable(rejected[0])
    candidates = next(filter(None, [*tiers, named, others]), None)
    if not candidates:
        found = f"It holds: {_listed(list(files))}." if files else "The upload is empty (links are not followed)."
        raise Unusable(
            f"There is no {wanted.module}.py, nor another Python file or notebook with its functions. {found}"
        )
    if len({text.strip() for text in candidates.values()}) > 1:
        raise Unusable(
            f"More than one file could be the answer: {_listed(list(candidates))}. Keep one, and grade again."
        )
    name = min(candidates, key=len)
    folder = name[: name.rfind("/") + 1]
    beside = [other.removeprefix(folder) for other in files if other.startswith(folder) and other not in candidates]
    return name, gather_work(wanted.module, candidates[name], beside, lambda other: files[folder + other])


def _python_sources(files: dict[str, bytes], wanted: Wanted) -> tuple[dict[str, str], list[str]]:
    """The readable Python files, and what is wrong with each unreadable one that bears the assignment's name."""
    sources, rejected = {}, []
    for name, content in files.items():
        is_named = is_named_for(name, wanted.module)
        is_notebook = ".ipynb" in name.lower() or content[:50].lstrip().startswith(b"{")
        if not _PYTHON.fullmatch(name) or not (is_named or is_notebook or not is_bundle_file(posixpath.basename(name))):
            continue
        try:
            content = _notebook_as_file(name, content, wanted) if is_notebook else content
        except Unusable as problem:
            rejected.append(str(problem))
            continue
        too_large = len(content) > MAX_SOURCE_MB * 2**20
        text = None if too_large else decode_text(content)
        if text is not None and _is_code(text, wanted.names):
            sources[name] = text
        elif is_named and too_large:
            rejected.append(f"{name} is larger than {MAX_SOURCE_MB} MB.")
        elif is_named:
            rejected.append(f"{name} is not Python code." if content.strip() else f"{name} is empty.")
    return sources, rejected


def _notebook_as_file(name: str, content: bytes, wanted: Wanted) -> bytes:
    cells = read_cells(name, content)
    if sum(len(cell.text) for cell in cells if cell.is_students_code) > MAX_SOURCE_MB * 2**20:
        raise Unusable(f"{name} holds more than {MAX_SOURCE_MB} MB of code.")
    return notebook_source(cells, wanted.names, wanted.stub).encode()


def _is_code(text: str, names: tuple[str, ...]) -> bool:
    if text.lstrip().startswith(("{", "<", "%PDF")):
        return False
    return _defines_any(text, names) or bool(
        re.search(r"^[ \t]*(def|class|import|from|while|raise) ", text, re.MULTILINE)
    )


def _defines_any(text: str, names: tuple[str, ...]) -> bool:
    any_name = "|".join(map(re.escape, names))
    return bool(re.search(rf"^[ \t]*((def|class) +({any_name})\b|({any_name}) *=)", text, re.MULTILINE))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
