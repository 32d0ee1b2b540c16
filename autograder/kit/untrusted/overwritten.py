"""Gives back functions whose name a later line took, as in `loss = loss(y)`, which R allows. Runs confined."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from typing import Any

from autograder.kit.statements import DEFINITIONS


class Overwritten:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._definitions: list[ast.stmt] = []
        self._functions: dict[str, tuple[ast.FunctionDef, Any]] = {}
        # The line that took each name, and whether it is an import.
        self._takers: dict[str, tuple[int, bool]] = {}

    def note(self, statement: ast.stmt) -> None:
        """Call it after each top-level statement has run."""
        if isinstance(statement, DEFINITIONS):
            self._definitions.append(statement)
            self._takers.pop(statement.name, None)
            self._functions.pop(statement.name, None)
            if isinstance(statement, ast.FunctionDef) and callable(self._namespace.get(statement.name)):
                self._functions[statement.name] = (statement, self._namespace[statement.name])
            return
        for node in ast.walk(statement) if self._functions else ():
            if isinstance(node, ast.alias):
                names = list(self._functions) if node.name == "*" else [node.asname or node.name]
            else:
                names = [node.id] if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load) else []
            for name in names:
                if name in self._functions and self._namespace.get(name) is not self._functions[name][1]:
                    self._takers[name] = (statement.lineno, isinstance(node, ast.alias))

    def restore(self) -> Iterator[tuple[int, str]]:
        """Yields the line and the name of each. What was replaced on purpose stays so."""
        on_purpose = _read_as_values(self._definitions) if self._takers else set()
        for name, (line, is_import) in self._takers.items():
            (definition, function), value = self._functions[name], self._namespace.get(name)
            if is_import:
                is_lost = not (self._is_own(value) or _is_unstarted(definition))
            else:
                is_lost = not (callable(value) or name in on_purpose)
            if is_lost:
                self._namespace[name] = function
                yield line, name

    def _is_own(self, value: Any) -> bool:
        file = getattr(getattr(value, "__code__", None), "co_filename", "")
        return file.startswith(os.path.dirname(self._namespace["__file__"]))


def _is_unstarted(function: ast.FunctionDef) -> bool:
    return isinstance(function.body[-1], ast.Raise) and "NotImplementedError" in ast.dump(function.body[-1])


def _read_as_values(definitions: list[ast.stmt]) -> set[str]:
    """The global names that a function reads without calling them, as after `table = table()`."""
    read: set[str] = set()
    for definition in definitions:
        nodes = list(ast.walk(definition))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        read |= {name.id for name in names} - (local - shared)
    return read
