"""What goes into a sandbox."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Callable

from autograder.kit.dialect import Dialect
from autograder.kit.files import decode_source
from autograder.kit.programs.limits import Limits
from autograder.kit.results import Location
from autograder.kit.rules import Rules

_TOOL_FILE = r"(test_.*|conftest|handin|explore)\.py|(check|handin)\.r|checker\.\w+|.*\.rproj"
_BUNDLE_FILE = re.compile(rf"{_TOOL_FILE}|(data|figures)(/.*)?|.*\.(zip|[rq]?md|ipynb|html|png|pdf)")
_CODE = (".py", ".R", ".r")
# A copy such as `attention (1).py` cannot be imported.
_NOT_IMPORTABLE = re.compile(r".*[^\w/].*\.py")


@dataclass(frozen=True)
class Work:
    """A set of files, and the one of them that is loaded."""

    files: Mapping[str, bytes]
    entry: str
    # The files in the assignment's `collect`. Only the checks get them.
    collected: Mapping[str, bytes] = field(default_factory=dict)
    # The instructor's files among `files`.
    given: tuple[str, ...] = ()
    # The files that students are to write, all of which are loaded. It is empty where that is one plain module.
    written: tuple[str, ...] = ()
    # The functions, each as `module:name`, that the reference answers for. See `grading/follow_through.py`.
    stand_ins: tuple[str, ...] = ()

    @classmethod
    def of(cls, module: str, source: str, beside: Mapping[str, bytes] | None = None) -> Work:
        """Make the work that consists of one Python module and the files beside it."""
        return cls({**(beside or {}), f"{module}.py": source.encode()}, f"{module}.py")

    def with_files(self, files: Mapping[str, bytes]) -> Work:
        """Return this work with some files added or replaced."""
        return replace(self, files={**self.files, **files})

    @property
    def module(self) -> str:
        return module_name(self.entry)

    @cached_property
    def source(self) -> str:
        """The text of the entry."""
        return self.files[self.entry].decode()

    @cached_property
    def listing(self) -> dict[str, str]:
        """The text of each file that the student wrote, the entry first."""
        suffix = posixpath.splitext(self.entry)[1]
        own = (name for name in self.files if name.endswith((suffix, suffix.lower())) or name in self.written)
        names = [self.entry, *sorted(name for name in own if name not in self.given)]
        return {name: self.files[name].decode(errors="replace") for name in names}

    def line_at(self, where: Location) -> str:
        """Return the text of a line that the student wrote, or "" if there is none."""
        return "".join(self.listing.get(where.file, "").split("\n")[where.line - 1 : where.line])


@dataclass(frozen=True)
class RunConfig:
    """What an assignment gives to every process."""

    limits: Limits = Limits()
    libraries: tuple[str, ...] = ()
    data: Path | None = None
    forbid: tuple[str, ...] = ()
    rules: Rules = Rules()
    keeps_figures: bool = False
    dialect: Dialect = Dialect()


def libraries_to_preload(work: Work, config: RunConfig) -> tuple[str, ...]:
    """Return the libraries to import before the work is loaded."""
    return tuple(dict.fromkeys([*config.libraries, *config.dialect.libraries(work.listing)]))


def is_bundle_file(name: str) -> bool:
    """Whether this is one of the files around a student's work, rather than a part of it."""
    return bool(_BUNDLE_FILE.fullmatch(name.casefold()))


def is_tool_file(name: str) -> bool:
    """Return whether this is one of the bundle's files that check or hand in the work."""
    return bool(re.fullmatch(_TOOL_FILE, name.casefold()))


def module_name(file: str) -> str:
    """Return the name that imports a file: `geo.shapes` for geo/shapes.py, and `geo` for geo/__init__.py."""
    return posixpath.splitext(file)[0].removesuffix("/__init__").replace("/", ".")


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Return whether one of these patterns of course.yml names this file, or a folder that it is in."""
    return any(re.fullmatch(as_regex(pattern), name) for pattern in patterns)


def as_regex(pattern: str) -> str:
    """Return the regular expression for the files that a pattern of course.yml names."""
    wildcards = {"**/": "(?:[^/]+/)*", "**": ".+", "*": "[^/]*", "?": "[^/]"}
    inside = "" if "*" in pattern.rpartition("/")[2] else "(?:/.+)?"
    return "".join(wildcards.get(part, re.escape(part)) for part in re.findall(r"\*\*/?|.", pattern)) + inside


def gather(
    written: Mapping[str, bytes], beside: Iterable[str], read: Callable[[str], bytes], patterns: Iterable[str] = ()
) -> dict[str, bytes]:
    """Return the written files, those beside them that a pattern names, and all that any of these mention."""
    taken = {name.lower() for name in written}
    folders = sorted({name[: name.rfind("/") + 1] for name in written} | {""}, key=len, reverse=True)
    by_word: dict[str, list[str]] = {}
    pending = []
    for name in beside:
        if not (is_bundle_file(name) or _NOT_IMPORTABLE.fullmatch(name) or name.lower() in taken):
            inside = name.removeprefix(next(folder for folder in folders if name.startswith(folder)))
            if inside == "__init__.py" != name or matches(name, patterns):
                pending.append(name)
            else:
                for word in re.findall(r"\w+", inside)[:1]:
                    by_word.setdefault(word, []).append(name)
    files = dict(written)
    texts = [content.decode(errors="replace") for name, content in written.items() if name.endswith(_CODE)]
    while pending or (texts and by_word):
        if not pending:
            words = sorted(by_word.keys() & set(re.findall(r"\w+", texts.pop())))
            pending = [name for word in words for name in by_word.pop(word)]
            continue
        name = pending.pop()
        files[name] = read(name)
        if name.endswith(_CODE) and (text := decode_source(files[name])) is not None:
            files[name] = text.encode()
            texts.append(text)
    return files
