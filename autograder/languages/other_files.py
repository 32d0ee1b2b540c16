"""Finds the files of an upload that are no code of the student's: the given ones, and those to collect."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from autograder.kit.work import matches
from autograder.languages.found import Wanted, normalised
from autograder.languages.unusable import Unusable

# What browsers, file managers and LMSs add to a second file of one name.
# Each mark is atomic: " copy 2" can be read in several ways, and trying them all takes exponential time.
COPY_MARK = r"(?>\s*\(\d+\)|[- ]\d+|\s*(?:-\s*)?copy(?:\s*\d+)?)*"
# The endings of the files that can be a student's work.
WORK_SUFFIXES = (".py", ".ipynb", ".r", ".rmd", ".qmd")
_WORK = re.compile(
    rf"(?:Copy of )?(.*?)({'|'.join(map(re.escape, WORK_SUFFIXES))}){{1,5}}(\.txt|\.json)?", re.IGNORECASE
)
_OF_THE_BUNDLE = re.compile(
    r"(^|/)((data|figures)/|(README\.md|requirements\.txt|checker\.\w+|(check|handin)\.R|pytest\.ini)$)"
)


def is_copy_of(stem: str, original: str) -> bool:
    """Return whether a name without its suffix is the original's, or that of a copy of it."""
    return bool(re.fullmatch(re.escape(original) + COPY_MARK, stem, re.IGNORECASE))


def is_named_for(file: str, module: str) -> bool:
    """Return whether a file of code or a notebook bears this name, or that of a copy of it."""
    found = _WORK.fullmatch(posixpath.basename(file))
    return bool(found and is_copy_of(found[1].strip(), module))


def folder_of(name: str) -> str:
    """Return the folder of a file, with its slash."""
    return name[: name.rfind("/") + 1]


def bears_name(file: str, name: str) -> bool:
    """Return whether a file, in whatever folder, has this name or that of a copy of it."""
    (stem, suffix), (original, wanted) = (posixpath.splitext(posixpath.basename(path)) for path in (file, name))
    return suffix.casefold() == wanted.casefold() and is_copy_of(stem, original)


def shared_folders(file: str, name: str) -> int:
    """Return how many of the folders that `name` lies in are also the nearest ones around `file`."""
    pairs = list(zip(file.casefold().split("/")[-2::-1], name.casefold().split("/")[-2::-1]))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def without_given(files: dict[str, bytes], wanted: Wanted) -> dict[str, bytes]:
    """Return an upload without its copies of the given files and of the checks, for which ours stand in."""
    written, ours = [*wanted.written, wanted.entry], [*wanted.given, *wanted.checks]
    homes = {posixpath.dirname(file) for file in files for name in written if bears_name(file, name)}

    def fit(file: str, names: Iterable[str]) -> tuple[int, int]:
        fits = ((shared_folders(file, name), -name.count("/")) for name in names if bears_name(file, name))
        return max(fits, default=(-1, 0))

    def is_ours(file: str) -> bool:
        folder, best = posixpath.dirname(file), fit(file, ours)
        # A folder that the student made inside the work may have an __init__.py or a helpers.py of its own.
        is_in_own_folder = posixpath.dirname(folder) in homes and folder not in homes and not best[0]
        return best > fit(file, written) and not is_in_own_folder

    return {file: content for file, content in files.items() if not is_ours(file)}


def find_collected(files: dict[str, bytes], wanted: Wanted, root: str) -> dict[str, str]:
    """Return the name in the upload of each file to collect. `root` is the work's folder there. Raises Unusable."""
    placed = {file.removeprefix(root): file for file in files if file.startswith(root)}
    placed = {name: file for name, file in placed.items() if matches(name, wanted.collect)}
    found = {name: [file] for name, file in placed.items()}
    taken = set(placed.values())
    strays = [file for file in files if file not in taken and not _OF_THE_BUNDLE.search(file.removeprefix(root))]
    for pattern in wanted.collect:
        folder, base = posixpath.split(pattern)
        if pattern in placed:
            found[pattern] += [
                f for f in strays if bears_name(f, base) and posixpath.dirname(f) == posixpath.dirname(placed[pattern])
            ]
        elif not any(matches(name, [pattern]) for name in placed):
            for file in strays:
                name = base if bears_name(file, base) else posixpath.basename(file)
                if matches(name, [base]):
                    found.setdefault(name if "*" in folder else posixpath.join(folder, name), []).append(file)
    for copies in found.values():
        if len(copies) > 1 and len({normalised(files[file]) for file in copies}) > 1:
            raise Unusable("several_works", files=copies)
    return {name: copies[0] for name, copies in found.items()}
