"""Typical wrong answers: how one is declared and run, and which one's hint a student gets."""

from __future__ import annotations

import importlib
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Callable, TypeVar

from autograder.kit.work import Work

Function = TypeVar("Function", bound=Callable[..., Any])
Key = TypeVar("Key")


@dataclass(frozen=True)
class Mistake:
    target: str
    hint: str
    function: Callable[..., Any]

    @property
    def name(self) -> str:
        return self.function.__name__


# A process imports the mistakes of one assignment only.
declared: list[Mistake] = []


def mistake(target: str, *, hint: str) -> Callable[[Function], Function]:
    """Mark a function as a wrong version of the reference's `target`. A student who answers alike gets `hint`."""

    def declare(function: Function) -> Function:
        declared.append(Mistake(target, " ".join(hint.split()), function))
        return function

    return declare


def best_hints(matches: Mapping[Key, tuple[str, ...]]) -> dict[Key, tuple[str, ...]]:
    """Of the hints that match each check, keep those that explain the most checks."""
    support = Counter(hint for hints in matches.values() for hint in hints)
    return {
        check: tuple(hint for hint in hints if support[hint] == max(support[other] for other in hints))
        for check, hints in matches.items()
    }


def with_mistake(reference: Work, mistakes_source: bytes, index: int) -> Work:
    """Return the reference with one function replaced by the mistake at that place in the file."""
    files = {**reference.files, "_untouched.py": reference.source.encode(), "_mistakes.py": mistakes_source}
    last_line = f"__import__({__name__!r}, fromlist=['*']).swap_in(__name__, {index})"
    return Work.of(reference.module, f"{reference.source}\n{last_line}\n", files)


def swap_in(module: str, index: int) -> None:
    """Replace a function of the loaded reference. mistakes.py imports an untouched copy, so it can build on that."""
    loaded, sys.modules[module] = sys.modules[module], importlib.import_module("_untouched")
    importlib.import_module("_mistakes")
    sys.modules[module] = loaded
    setattr(loaded, declared[index].target, declared[index].function)
