"""`mistake`: declares a typical wrong answer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, TypeVar

from autograder.kit.work import Work

Function = TypeVar("Function", bound=Callable[..., Any])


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


# While mistakes.py loads, the assignment's name means an untouched copy, so a mistake can build on the right version.
_SWAP = """
def _swap():
    import sys, _untouched
    from autograder.kit.checks.mistakes import declared
    this, sys.modules[__name__] = sys.modules[__name__], _untouched
    import _mistakes
    sys.modules[__name__] = this
    globals()[declared[{index}].target] = declared[{index}].function
_swap()
"""


def with_mistake(reference: Work, mistakes_source: bytes, index: int) -> Work:
    """The reference with one function replaced by the mistake at that place in the file."""
    files = {**reference.files, "_untouched.py": reference.source.encode(), "_mistakes.py": mistakes_source}
    return Work.of(reference.module, reference.source + _SWAP.format(index=index), files)
