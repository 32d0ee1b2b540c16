"""Typical wrong answers: how one is declared and run."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import itertools
import os
import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Callable, TypeVar

_MAIN = "__main__"
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Mistake:
    target: str
    # By language. The empty name stands for any.
    hints: dict[str, str]
    function: Callable[..., Any]

    @property
    def name(self) -> str:
        return self.function.__name__


# A process imports the mistakes of one assignment only.
declared: list[Mistake] = []


def mistake(target: str, *, hint: str | dict[str, str], only: str = "") -> Callable[[Function], Function]:
    """Mark a function or class as a wrong version of the reference's `target`. Work that answers alike gets `hint`.

    The target is like `total`, `Account`, `Account.take` or `geo.shapes.area`. For a variable, the function returns the
    wrong value. For `__main__`, the function is run in place of the whole script.

    `hint` may be a dict with the words for "python" and for "r". `only` names the one language that gets the hint.
    """
    hints = {only: hint} if isinstance(hint, str) else hint
    hints = {language.lower(): " ".join(words.split()) for language, words in hints.items()}
    if unknown := hints.keys() - {"", "python", "r"}:
        raise ValueError(f'`{min(unknown)}` is not a language. Write "python" or "r".')

    def declare(function: Function) -> Function:
        declared.append(Mistake(target, hints, function))
        return function

    return declare


def swap_in(namespace: dict[str, Any], name: str, index: int) -> None:
    """Put the mistake in the place of `name`, in a module of the reference that is loading. Runs confined."""
    if "_mistakes" in sys.modules:
        return  # This is the copy that mistakes.py imports, which stays right so that a mistake can build on it.
    outer, _, member = name.rpartition(".")
    _import_mistakes(namespace, outer or name)
    wrong = declared[index].function
    if name == _MAIN:
        wrong()
        sys.exit()
    elif outer:
        setattr(namespace[outer], member, _in_place_of(inspect.getattr_static(namespace[outer], member, None), wrong))
    else:
        namespace[name] = _in_place_of(namespace[name], wrong)


def _import_mistakes(namespace: dict[str, Any], target: str) -> None:
    """Import mistakes.py with its own copy of the reference's modules."""
    folder = os.path.join(os.path.dirname(str(getattr(importlib.util.find_spec("_mistakes"), "origin", ""))), "")

    def take_own() -> dict[str, ModuleType]:
        # A process has this module before any work. To look at a library's thousands would copy their pages.
        later = itertools.takewhile(lambda item: item[0] != __name__, reversed(sys.modules.items()))
        files = {name: str(getattr(module, "__dict__", {}).get("__file__")) for name, module in later}
        return {name: sys.modules.pop(name) for name in files if files[name].startswith(folder) and name != _MAIN}

    loaded = take_own()
    try:
        mistakes = importlib.import_module("_mistakes")
    finally:
        copies = take_own()
        sys.modules.update(loaded)
    sys.modules["_mistakes"] = mistakes
    # The checks know the loaded classes, so a mistake must raise and return those.
    for module in copies.values():
        for name, value in list(vars(module).items()):
            if isinstance(value, type) and value.__name__ != target and value.__module__ in loaded:
                vars(module)[name] = getattr(loaded[value.__module__], value.__name__, value)


def _in_place_of(right: Any, wrong: Any) -> Any:
    if isinstance(wrong, type):
        wrong.__name__ = wrong.__qualname__ = getattr(right, "__name__", wrong.__name__)
        return wrong
    if isinstance(right, property):
        return right.getter(wrong)
    if isinstance(right, (classmethod, staticmethod)):
        return type(right)(wrong)
    is_function = inspect.isroutine(right) or isinstance(right, type) or hasattr(right, "__wrapped__")
    return wrong if is_function or inspect.signature(wrong).parameters else wrong()
