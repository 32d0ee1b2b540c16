"""The Outline of work in Python."""

from __future__ import annotations

import ast
from collections.abc import Collection

from autograder.kit.checks.call_graph import MAIN, CallGraph, Part
from autograder.kit.results import Location
from autograder.kit.work import Work, module_name


class PythonOutline:
    def __init__(self, work: Work) -> None:
        self._graph = CallGraph(work.listing)
        modules = self._graph.modules.values()
        self._top = {_name(part): part for names in modules for part in names.values() if part and not part.origin}
        self.functions = [name for name, part in self._top.items() if isinstance(part.node, ast.FunctionDef)]

    def meant(self, asked: Collection[str]) -> frozenset[str]:
        return frozenset({*map(_name, self._roots(asked))} & self._top.keys() | {MAIN} & {*asked})

    def reach(self, asked: Collection[str]) -> frozenset[str]:
        return frozenset({*map(_name, self._reach(asked))} & self._top.keys())

    def mentions(self, asked: Collection[str]) -> frozenset[str]:
        parts = self._reach(asked)
        used = {word for part in parts for use in part.uses for word in use.what.split(".")}
        return frozenset(used | {part.name.partition(".")[0] for part in parts})

    def before(self, definitions: Collection[str]) -> frozenset[str]:
        parts = [self._top[name] for name in definitions if name in self._top]
        above = ((name, self._top[name]) for name in self.functions if parts)
        return frozenset(name for name, f in above if all(f.file == p.file and f.line < p.line for p in parts))

    def has_open_loop(self, asked: Collection[str]) -> bool:
        return any(use.what in ("while", "itertools.count.") for part in self._reach(asked) for use in part.uses)

    def at(self, where: Location) -> str:
        own = ((name, part) for name, part in self._top.items() if part.file == where.file)
        return next((name for name, p in own if p.line <= where.line <= getattr(p.node, "end_lineno", 0)), "")

    def _roots(self, asked: Collection[str]) -> list[Part]:
        names = [name.replace(":", ".") for name in sorted(asked)]
        roots = [part for name in names for part in self._graph.named(name)]
        # An object may come from a fixture that an earlier check ran.
        return roots or [part for part in self._top.values() if part.methods.keys() & {*names}]

    def _reach(self, asked: Collection[str]) -> list[Part]:
        return self._graph.reach(self._roots(asked), asked)


def _name(part: Part) -> str:
    return f"{module_name(part.file)}:{part.name.partition('.')[0]}"
