"""The Outline of work in Python."""

from __future__ import annotations

import ast
from collections.abc import Collection

from autograder.kit.checks.call_graph import MAIN, Part, graph_of
from autograder.kit.results import Location
from autograder.kit.statements import DEFINITIONS
from autograder.kit.work import Work, module_name
from autograder.languages.python.endless_loops import endless_loops


class PythonOutline:
    def __init__(self, work: Work) -> None:
        self._graph = graph_of(work.listing)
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
        # A variable may be a question to answer by hand, which the reference must not work out.
        has_variable = any(not isinstance(part.node, DEFINITIONS) for part in parts)
        above = ((name, self._top[name]) for name in self.functions if parts and not has_variable)
        return frozenset(name for name, f in above if all(f.file == p.file and f.line < p.line for p in parts))

    def is_endless_at(self, where: Location) -> bool:
        functions = (part.node for part in self._graph.parts if part.file == where.file and part.is_function)
        loops = (loop for function in functions for loop in endless_loops(function))
        return any(loop.lineno <= where.line <= (loop.body[-1].end_lineno or 0) for loop in loops)

    def _roots(self, asked: Collection[str]) -> list[Part]:
        names = [name.replace(":", ".") for name in sorted(asked)]
        roots = [part for name in names for part in self._graph.named(name)]
        # An object may come from a fixture that an earlier check ran.
        return roots or [part for part in self._top.values() if part.methods.keys() & {*names}]

    def _reach(self, asked: Collection[str]) -> list[Part]:
        return self._graph.reach(self._roots(asked), asked)


def _name(part: Part) -> str:
    return f"{module_name(part.file)}:{part.name.partition('.')[0]}"
