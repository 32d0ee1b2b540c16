"""What goes into a sandbox."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Callable

from autograder.kit.files import decode_source
from autograder.kit.programs.limits import Limits

_BUNDLE_FILE = re.compile(
    r"(test_.*|conftest|handin|explore)\.py|checker\.\w+|(data|figures)(/.*)?|.*\.(zip|md|ipynb|html|png|pdf)"
)
# A copy such as `attention (1).py` cannot be imported.
_NOT_IMPORTABLE = re.compile(r".*[^\w/].*\.py")


@dataclass(frozen=True)
class Work:
    """A set of files, and the one of them that is loaded."""

    files: Mapping[str, bytes]
    entry: str
    # The files in the assignment's `collect`. Only the checks get them.
    collected: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def of(cls, module: str, source: str, beside: Mapping[str, bytes] | None = None) -> Work:
        """Make the work that consists of one Python module and the files beside it."""
        return cls({**(beside or {}), f"{module}.py": source.encode()}, f"{module}.py")

    @property
    def module(self) -> str:
        return self.entry.rpartition(".")[0]

    @cached_property
    def source(self) -> str:
        """The text of the entry."""
        return self.files[self.entry].decode()

    @cached_property
    def listing(self) -> dict[str, str]:
        """The text of each file of code, the entry first."""
        suffix = self.entry[len(self.module) :]
        names = [self.entry, *sorted(name for name in self.files if name.endswith(suffix))]
        return {name: self.files[name].decode(errors="replace") for name in names}


@dataclass(frozen=True)
class RunConfig:
    """What an assignment gives to every process."""

    limits: Limits = Limits()
    libraries: tuple[str, ...] = ()
    data: Path | None = None
    forbid: tuple[str, ...] = ()


def is_bundle_file(name: str) -> bool:
    """Whether this is one of the files around a student's work, rather than a part of it."""
    return bool(_BUNDLE_FILE.fullmatch(name.casefold()))


def gather_work(module: str, source: str, beside: Iterable[str], read: Callable[[str], bytes]) -> Work:
    """The module with those files beside it that it mentions, directly or through another."""
    by_word: dict[str, list[str]] = {}
    for name in beside:
        if not (is_bundle_file(name) or _NOT_IMPORTABLE.fullmatch(name) or name.lower() == f"{module}.py".lower()):
            for word in re.findall(r"\w+", name)[:1]:
                by_word.setdefault(word, []).append(name)
    files: dict[str, bytes] = {}
    texts = [source]
    while texts and by_word:
        for word in sorted(by_word.keys() & set(re.findall(r"\w+", texts.pop()))):
            for name in by_word.pop(word):
                files[name] = read(name)
                if name.endswith(".py") and (text := decode_source(files[name])) is not None:
                    files[name] = text.encode()
                    texts.append(text)
    return Work.of(module, source, files)
