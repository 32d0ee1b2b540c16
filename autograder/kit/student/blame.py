"""Says which function a lost check is about, as far as the student's own code tells without the reference."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from autograder.kit.checks.call_graph import graph_of
from autograder.kit.checks.check import Check
from autograder.kit.checks.hints import Seen
from autograder.kit.work import Work

# No other function's answer can lead to these.
_OWN_ERRORS = ("NameError", "UnboundLocalError", "SyntaxError", "IndentationError")


class Blame:
    def __init__(self, work: Work) -> None:
        self._graph = graph_of(work.listing)

    def function(self, asked: Collection[str], last: str) -> str:
        """Return the definition that a check tests. `last` is the name in the step at which it failed."""
        names = {part.name.partition(".")[0] for name in asked for part in self._graph.named(name)} - {""}
        return last if last in names or not names else names.pop() if len(names) == 1 else ""

    def reach(self, asked: Collection[str]) -> set[str]:
        """Return the definitions that can run when a check asks for these names."""
        roots = [part for name in sorted(asked) for part in self._graph.named(name)]
        parts = self._graph.reach(roots, asked)
        # A function that Python cannot read has no part, so only its callers' use of its name tells of it.
        unknown = {use.what.rstrip(".") for part in parts for use in part.uses}
        return {part.name.partition(".")[0] for part in parts} | unknown

    def with_through(self, seen: Mapping[Check, Seen]) -> dict[Check, Seen]:
        """Note in each lost check the other faulty functions that it calls, which are probably why it is lost."""
        faulty = {name: self.reach([name]) for name in {s.result.function for s in seen.values()} - {""}}
        noted = dict(seen)
        for check, one in seen.items():
            result = one.result
            if result.status != "passed":
                called = self.reach(one.asked) & faulty.keys() - {result.function}
                through = sorted(name for name in called if result.function not in faulty[name])
                if through and not self._is_own_fault(one):
                    noted[check] = one._replace(result=replace(result, through=tuple(through)))
        return noted

    def _is_own_fault(self, seen: Seen) -> bool:
        result, where = seen.result, seen.result.where
        is_certain = result.status == "not_attempted" or (
            result.cause and result.cause.facts.get("error") in _OWN_ERRORS
        )
        parts = self._graph.named(result.function) if is_certain and result.function else []
        return any(where and p.file == where.file and p.line <= where.line <= p.node.end_lineno for p in parts)  # type: ignore[attr-defined]
