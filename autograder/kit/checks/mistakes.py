"""Typical wrong answers: how one is declared and run."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import inspect
import os
import sys
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any, Callable, TypeVar

from autograder.kit.checks.call_graph import MAIN, CallGraph, Part
from autograder.kit.errors import did_you_mean
from autograder.kit.work import Work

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


def why_no_target(reference: Work, target: str) -> str | None:
    """Return the end of a sentence that says why a mistake cannot have this target, if it cannot."""
    graph = CallGraph(reference.listing)
    if target in (MAIN, reference.entry) or _home(graph, target):
        return None
    return f"the reference lacks.{did_you_mean(target, graph.names())}"


def with_mistake(reference: Work, mistakes_source: bytes, index: int) -> Work:
    """Return the reference with a line that swaps in the mistake at that place in mistakes.py."""
    target, files = declared[index].target, {**reference.files, "_mistakes.py": mistakes_source}

    def insert(file: str, after: int, name: str, condition: str = "") -> None:
        lines = files[file].decode().split("\n")
        lines.insert(after, f"{condition}__import__({__name__!r}, fromlist=['*']).swap_in(vars(), {name!r}, {index})")
        files[file] = "\n".join(lines).encode()

    if target in (MAIN, reference.entry):
        futures = [s for s in ast.parse(reference.source).body if getattr(s, "module", "") == "__future__"]
        insert(reference.entry, (futures[-1].end_lineno or 0) if futures else 0, MAIN, f"__name__ == {MAIN!r} and ")
    elif home := _home(CallGraph(reference.listing), target):
        part, name = home
        ends = [statement.end_lineno or 0 for statement in ast.parse(reference.listing[part.file]).body]
        after = next(end for end in ends if end >= part.line)
        if part.is_function and part.file == reference.entry:
            # The reference's own lines may assert what the function gives. Only a script needs it before they run.
            insert(part.file, ends[-1], name, f"__name__ == {MAIN!r} or ")
            insert(part.file, after, name, f"__name__ == {MAIN!r} and ")
        else:
            insert(part.file, after, name)
    return replace(reference, files=files)


def _home(graph: CallGraph, target: str) -> tuple[Part, str] | None:
    """Return the top-level definition that is or holds the target, and the target's name in that file."""
    outer, _, member = target.rpartition(".")
    for kind in graph.named(outer) if outer else ():
        stored = (n.id for n in ast.walk(kind.node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
        if isinstance(kind.node, ast.ClassDef) and (graph.named(target) or member in stored):
            return kind, f"{kind.name}.{member}"
    return next(((part, part.name) for part in graph.named(target) if target != MAIN), None)


def swap_in(namespace: dict[str, Any], name: str, index: int) -> None:
    """Put the mistake in the place of `name`, in a module of the reference that is loading. Runs confined."""
    if "_mistakes" in sys.modules:
        return  # This is the copy that mistakes.py imports, which stays right so that a mistake can build on it.
    outer, _, member = name.rpartition(".")
    _import_mistakes(namespace, outer or name)
    wrong = declared[index].function
    if name == MAIN:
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
        files = {name: str(getattr(module, "__dict__", {}).get("__file__")) for name, module in sys.modules.items()}
        return {name: sys.modules.pop(name) for name in files if files[name].startswith(folder) and name != MAIN}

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
