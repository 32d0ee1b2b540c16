"""The Outline of work in R."""

from __future__ import annotations

from collections.abc import Collection

from autograder.kit.results import Location
from autograder.kit.work import Work, module_name
from autograder.languages.outline import own_name
from autograder.languages.r.call_graph import Part, graph_of
from autograder.languages.r.syntax import Node, assigned, assignment, walk

# A loop that calls anything else may be ended by it.
_ONLY_COMPUTE = {"length", "nrow", "ncol", "abs", "min", "max", "sum", "mean", "sqrt", "exp", "log", "round", "nchar"}
_ONLY_COMPUTE |= {"c", "print", "cat", "paste", "paste0", "any", "all", "is.null", "is.na", "list", "t", "append"}
_WAYS_OUT = {"break", "return", "stop", "stopifnot", "quit", "q", "abort", "invokeRestart", "eval", "signalCondition"}
_WAYS_AROUND = {"try", "tryCatch", "withCallingHandlers", "<<-", "->>", "assign"}


class ROutline:
    def __init__(self, work: Work) -> None:
        self._graph = graph = graph_of(tuple(work.listing.items()))
        order = sorted(graph.setters.items(), key=lambda item: (item[1][0].file != work.entry, item[1][0].node.start))
        self._top = {f"{module_name(part.file)}:{name}": part for name, (part,) in order}
        self.functions = [name for name in self._top if own_name(name) in graph.functions]
        # The top-level names that are not functions.
        self.variables = [name for name in self._top if own_name(name) not in graph.functions]

    def meant(self, asked: Collection[str]) -> frozenset[str]:
        names = {spelling for name in asked for spelling in (own_name(name), name.partition(".")[2])}
        return self._names(self._roots(asked)) & {name for name in self._top if own_name(name) in names}

    def reach(self, asked: Collection[str]) -> frozenset[str]:
        return self._names(self._graph.reach(self._roots(asked)))

    def mentions(self, asked: Collection[str]) -> frozenset[str]:
        parts = self._graph.reach(self._roots(asked))
        used = {own_name(use.what) for part in parts for use in part.uses}
        return frozenset(used | set(map(own_name, self._names(parts))))

    def before(self, definitions: Collection[str]) -> frozenset[str]:
        parts = [self._top[name] for name in definitions if name in self._top]
        # A variable may be a question to answer by hand, which the reference must not work out.
        above = ((name, self._top[name]) for name in self.functions if parts and all(p.is_function for p in parts))
        return frozenset(n for n, f in above if all(f.file == p.file and f.node.start < p.node.start for p in parts))

    def is_endless_at(self, where: Location) -> bool:
        for part in self._graph.functions.values():
            if part.file == where.file and part.statement.line <= where.line <= part.statement.last_line:
                nodes = list(walk(part.node))
                if _WAYS_AROUND.isdisjoint(node.value for node in nodes):
                    loops = (node for node in nodes if node.kind in ("while", "repeat") and node.parts)
                    lines = self._graph.listing[part.file].split("\n")[: where.line]
                    start, end = (sum(len(line) + 1 for line in above) for above in (lines[:-1], lines))
                    return any(self._never_ends(loop) for loop in loops if loop.start < end and start < loop.end)
        return False

    def _never_ends(self, loop: Node) -> bool:
        """Where this is unsure, a loop counts as one that can end."""
        inside = list(walk(loop))
        own = self._graph.reach(part for node in inside for part in self._graph.setters.get(node.called, ()))
        in_helpers = {node.value for part in own for node in walk(part.node)} - {"return", "break"}
        if _WAYS_OUT & {node.value for node in inside} or (_WAYS_OUT | _WAYS_AROUND) & in_helpers:
            return False
        test = list(walk(loop.parts[0])) if loop.kind == "while" else []
        if any(assignment(n) or n.value == "$" or (n.value == "(" and n.called not in _ONLY_COMPUTE) for n in test):
            return False
        return {node.value for node in test if node.kind == "name"}.isdisjoint(assigned(loop))

    def _roots(self, asked: Collection[str]) -> list[Part]:
        return [part for name in sorted(asked) for part in self._graph.named(name)]

    def _names(self, parts: list[Part]) -> frozenset[str]:
        among = set(parts)
        return frozenset(name for name, part in self._top.items() if part in among)
