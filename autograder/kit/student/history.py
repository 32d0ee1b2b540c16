"""Works out a notebook's code cells from what its kernel has run, since a kernel cannot see the notebook."""

from __future__ import annotations

import ast
import contextlib
import io
from collections.abc import Iterator
from typing import Any

from autograder.kit.cells import as_file, as_parts
from autograder.kit.statements import Broken, split
from autograder.kit.untrusted.overwritten import Overwritten


class History:
    def __init__(self, shell: Any) -> None:
        self._inputs: list[str] = shell.history_manager.input_hist_raw
        # These are by the number of the input. They are kept on the shell, as the first cell may be run again.
        self._ids: dict[int, str] = vars(shell).setdefault("_autograder_ids", {})
        self._interrupted: set[int] = vars(shell).setdefault("_autograder_interrupted", set())
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)

    def _before(self, info: Any) -> None:
        if info.store_history and getattr(info, "cell_id", None):
            self._ids[len(self._inputs)] = info.cell_id

    def _after(self, result: Any) -> None:
        if result and isinstance(result.error_in_exec, KeyboardInterrupt):
            self._interrupted.add(len(self._inputs) - 1)

    def as_file(self, stub: str, *, with_interrupted: bool = True) -> str:
        """Return the file that grading would make from the latest version of each cell that was run."""
        # Not every program that shows notebooks tells the kernel which cell it runs.
        latest = {self._ids.get(number, text): number for number, text in enumerate(self._inputs)}
        numbers = [n for n in sorted(latest.values()) if with_interrupted or n not in self._interrupted]
        parts = {n: text for n, text in as_parts({n: self._inputs[n] for n in numbers}).items() if text.strip()}
        # As in grading, a copy of an untouched stub does not replace the answer.
        holes = {n for n, text in parts.items() if "NotImplementedError" in text or " = ..." in text}
        first = sorted(parts, key=lambda n: not (n in holes and parts[n].strip() in stub))
        every = {number: text for number, text in enumerate(self._inputs) if number}
        return as_file({number: parts[number] for number in _in_order({n: parts[n] for n in first})}, every, [])


def _in_order(parts: dict[int, str]) -> list[int]:
    """Return the cells' numbers, with each cell before those that need its names. A cell that is run again is last."""
    names = {number: bound_and_needed(text) for number, text in parts.items()}
    pending, order, known = list(parts), [], set()

    def take(number: int) -> None:
        pending.remove(number)
        binds, reads = names[number]
        for name in reads:
            if name not in known:
                setters = [other for other in pending if name in names[other][0]]
                setters = setters or [other for other in pending if "*" in names[other][0]]
                if setters:
                    take(setters[0])
        order.append(number)
        known.update(binds)

    while pending:
        take(next((number for number in pending if "from __future__" in parts[number]), pending[0]))
    return order


def bound_and_needed(code: str) -> tuple[set[str], list[str]]:
    """Return the names that some code sets as it runs, and those that it needs before it has set them."""
    binds: set[str] = set()
    reads: list[str] = []
    for statement in split(code):
        nodes = [] if isinstance(statement, Broken) else list(_as_it_runs(statement))
        stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        # A loop or a comprehension reads its own variables, but `x = x + 1` needs an earlier x.
        is_plain = isinstance(statement, (ast.Assign, ast.AugAssign))
        own = {n.target for n in nodes if isinstance(n, ast.comprehension)}
        local = {n.id for target in own for n in ast.walk(target) if isinstance(n, ast.Name)}
        needed = [n.id for n in nodes if isinstance(n, ast.Name) and (isinstance(n.ctx, ast.Load) or _adds(statement))]
        reads += [name for name in needed if name not in binds | (local if is_plain else stored)]
        binds |= stored - local
        binds |= {(n.asname or n.name).partition(".")[0] for n in nodes if isinstance(n, ast.alias)}
        binds |= {n.name for n in nodes if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))}
    return binds, reads


def _adds(statement: object) -> bool:
    return isinstance(statement, ast.AugAssign)


def _as_it_runs(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the parts of a statement other than the bodies of its functions."""
    yield node
    is_function = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda))
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not (is_function and field == "body"):
                yield from _as_it_runs(child)


def load_quietly(source: str, namespace: dict[str, Any]) -> None:
    """Run a notebook's file for a script that imports it. As in grading, a trial costs only its own statement."""
    overwritten = Overwritten(namespace)
    for statement in split(source):
        if not isinstance(statement, Broken):
            with contextlib.suppress(Exception, SystemExit), contextlib.redirect_stdout(io.StringIO()):
                code = compile(ast.Module([statement], []), namespace["__file__"], "exec", dont_inherit=True)
                exec(code, namespace)
            overwritten.note(statement)
    list(overwritten.restore())
