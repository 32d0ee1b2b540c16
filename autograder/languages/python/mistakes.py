"""Makes the work that a known mistake stands for: the reference, with the mistake in the place of its target."""

from __future__ import annotations

import ast
from dataclasses import replace

from autograder.kit.checks import mistakes
from autograder.kit.checks.call_graph import MAIN, CallGraph, Part, graph_of
from autograder.kit.errors import did_you_mean
from autograder.kit.work import Work


def why_no_target(reference: Work, target: str) -> str | None:
    """Return the end of a sentence that says why a mistake cannot have this target, if it cannot."""
    graph = graph_of(reference.listing)
    if target in (MAIN, reference.entry) or _home(graph, target):
        return None
    return f"the reference lacks.{did_you_mean(target, graph.names())}"


def with_mistake(reference: Work, mistakes_source: bytes, index: int) -> Work:
    """Return the reference with a line that swaps in the mistake at that place in mistakes.py."""
    target, files = mistakes.declared[index].target, {**reference.files, "_mistakes.py": mistakes_source}

    def insert(file: str, after: int, name: str, condition: str = "") -> None:
        lines = files[file].decode().split("\n")
        module = f"__import__({mistakes.__name__!r}, fromlist=['*'])"
        lines.insert(after, f"{condition}{module}.swap_in(vars(), {name!r}, {index})")
        files[file] = "\n".join(lines).encode()

    if target in (MAIN, reference.entry):
        futures = [s for s in ast.parse(reference.source).body if getattr(s, "module", "") == "__future__"]
        insert(reference.entry, (futures[-1].end_lineno or 0) if futures else 0, MAIN, f"__name__ == {MAIN!r} and ")
    elif home := _home(graph_of(reference.listing), target):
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
