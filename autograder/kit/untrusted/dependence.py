"""Works out which top-level statements the work's global names depend on. Runs on the confined side."""

from __future__ import annotations

import ast
import dis
import functools
from collections.abc import Iterable, Iterator
from types import CodeType, FrameType

from autograder.kit.protocol.messages import Denied
from autograder.kit.statements import DEFINITIONS, Broken, split

_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue, ast.Yield, ast.YieldFrom)
# Methods of streams and loggers, which change nothing that an answer is made from.
_OUTPUT = {"write", "writelines", "writerow", "writerows", "close", "debug", "info", "warning", "error", "exception"}


class Dependence:
    """Names from all the work's files are pooled, so `helper.TABLE` and an imported `TABLE` are one."""

    def __init__(self) -> None:
        self._spoilt: dict[str, Denied] = {}
        self._statements: list[ast.stmt] = []
        # For each name, what the statements that set it refer to. It is filled only once something is spoilt.
        self._refers: dict[str, set[str]] = {}
        self._imported: set[str] = set()

    def spoil(self, names: Iterable[str], denial: Denied) -> None:
        self._spoilt.update(dict.fromkeys(names, denial))

    def denial_before(self, statement: ast.stmt) -> Denied | None:
        """Return the denial that a statement which is about to run depends on."""
        if not self._spoilt or isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ImportFrom)):
            return None
        return None if isinstance(statement, ast.ClassDef) else self.denial_behind(_reads(statement))

    def ran(self, statement: ast.stmt, denial: Denied | None, writes: bool) -> None:
        """Record a top-level statement, with the denial that it met."""
        self._statements.append(statement)
        if denial:
            self._catch_up()
            self.spoil(_binds(statement) | (_changes(statement, writes) - self._imported), denial)
        elif self._spoilt and isinstance(statement, (ast.Assign, *DEFINITIONS)):
            for name in _binds(statement):
                self._spoilt.pop(name, None)

    def denial_behind(self, names: Iterable[str]) -> Denied | None:
        """Return the denial that spoilt one of these names, or anything that they refer to."""
        if not self._spoilt:
            return None
        self._catch_up()
        pending, seen = ["*", *sorted(names)], set()
        while pending:
            if (name := pending.pop()) in self._spoilt:
                return self._spoilt[name]
            if name not in seen:
                seen.add(name)
                pending += sorted(self._refers.get(name, ()))
        return None

    def _catch_up(self) -> None:
        for statement in self._statements:
            reads = _reads(statement)
            for name in _binds(statement):
                self._refers.setdefault(name, set()).update(reads)
            if isinstance(statement, ast.Import):
                self._imported |= _binds(statement)
        self._statements.clear()


def essentials(statements: list[ast.stmt], wanted: set[str]) -> set[ast.stmt]:
    """Return the statements that call nothing, define or import, and all that those or the `wanted` names rest on."""
    # What a call of each function can change outside itself.
    effects: dict[str, set[str]] = {}
    setters: dict[str, list[ast.stmt]] = {}
    pending: list[ast.stmt] = []
    for statement in statements:
        nodes, reads = list(ast.walk(statement)), _reads(statement)
        changed = {name for called in reads for name in effects.get(called, ())}
        if isinstance(statement, DEFINITIONS):
            changed |= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
            changed |= {name for part in statement.body for name in _changes(part, writes=False)} & reads
            effects[statement.name] = changed
            pending.append(statement)
            continue
        for name in changed | _binds(statement) | _changes(statement, writes=False):
            setters.setdefault(name, []).append(statement)
        is_quick = not any(isinstance(node, (ast.Call, ast.comprehension, ast.For, ast.While)) for node in nodes)
        if is_quick or any(isinstance(node, ast.alias) for node in nodes):
            pending.append(statement)
    pending += [statement for name in wanted - effects.keys() for statement in setters.pop(name, ())]
    needed = set()
    while pending:
        if (statement := pending.pop()) not in needed:
            needed.add(statement)
            pending += [setter for name in _reads(statement) for setter in setters.pop(name, ())]
    return needed


def names_in(code: CodeType) -> Iterator[str]:
    """Yield each name and string that some compiled code mentions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
        elif isinstance(constant, str):
            yield constant


def state_of(frames: Iterable[FrameType]) -> Iterator[str]:
    """Yield the global names in which these running functions can keep a result for later calls."""
    for frame in frames:
        code = frame.f_code
        if code.co_name != "<module>":
            yield from (step.argval for step in dis.get_instructions(code) if step.opname == "STORE_GLOBAL")
            for name in (code.co_name, *code.co_names):
                value = frame.f_globals.get(name)
                if hasattr(type(value), "cache_info") or (isinstance(value, (dict, list, set)) and not value):
                    yield name


@functools.lru_cache(maxsize=64)
def is_aside(source: str, line: int, *, raises: bool, writes: bool) -> bool:
    """Return whether the work goes on just the same when this line fails, as after a `try` that only saves a plot."""
    nodes = (node for piece in split(source) if not isinstance(piece, Broken) for node in ast.walk(piece))
    around = [node for node in nodes if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)]
    for node in reversed(around):
        if isinstance(node, DEFINITIONS):
            break
        if isinstance(node, ast.Expr) and not raises:
            return True
        if isinstance(node, ast.Try) and node.handlers and line < node.handlers[0].lineno:
            parts = list(ast.walk(node))
            opened = {part.optional_vars for part in parts if isinstance(part, ast.withitem)}
            stores = [part for part in parts if isinstance(getattr(part, "ctx", None), ast.Store)]
            is_plain = set(stores) <= opened and not any(isinstance(part, (*_JUMPS, ast.Assert)) for part in parts)
            is_alone = len(node.body) == 1 and not node.orelse
            return writes and is_plain and is_alone and not any(map(_is_exit, parts))
    return False


def _is_exit(node: ast.AST) -> bool:
    return getattr(node, "id", getattr(node, "attr", "")) in ("exit", "quit", "_exit")


def _outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
            pending += ast.iter_child_nodes(node)


def _binds(statement: ast.stmt) -> set[str]:
    names = set()
    for node in _outside_definitions(statement):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _changes(statement: ast.stmt, writes: bool) -> set[str]:
    """Return the names whose values a statement may change in place. Saving a value does not change it."""
    changed: list[ast.AST] = []
    for node in _outside_definitions(statement):
        if isinstance(node, (ast.Subscript, ast.Attribute)) and isinstance(node.ctx, ast.Store):
            changed.append(node)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and not (writes and node is statement):
            called = node.value.func
            if isinstance(called, ast.Attribute) and called.attr not in _OUTPUT:
                changed.append(called)
            elif isinstance(called, ast.Name) and called.id not in ("print", "display"):
                changed += [argument for argument in node.value.args if isinstance(argument, ast.Name)]
    names = set()
    for node in changed:
        while isinstance(node, (ast.Subscript, ast.Attribute)):
            node = node.value
        if isinstance(node, ast.Name):
            names.add(node.id)
    return names


def _reads(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    if isinstance(statement, ast.AugAssign):
        read |= _binds(statement)
    elif isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        local |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        local -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        read -= local - {node.id for node in ast.walk(statement.args) if isinstance(node, ast.Name)}
    read |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return read | {node.name for node in nodes if isinstance(node, ast.alias)}
