"""Finds the loops that cannot end once they have begun. Where it is unsure, a loop counts as one that can."""

from __future__ import annotations

import ast

_WAYS_OUT = (ast.Break, ast.Return, ast.Raise, ast.Yield, ast.YieldFrom, ast.Assert)
_WAYS_AROUND = (ast.Try, ast.With, ast.Global, ast.Nonlocal)
_CHANGE_NOTHING = {"len", "abs", "min", "max", "sum", "print", "range", "int", "float", "str", "round"}


def endless_loops(function: ast.AST) -> list[ast.While | ast.For]:
    """Return the function's loops that have no way out, and a condition that nothing in them changes."""
    nodes = list(ast.walk(function))
    if any(isinstance(node, _WAYS_AROUND) for node in nodes):
        return []
    loops = (node for node in nodes if isinstance(node, (ast.While, ast.For)))
    return [loop for loop in loops if _never_ends(loop, nodes)]


def _never_ends(loop: ast.While | ast.For, around: list[ast.AST]) -> bool:
    body = [node for statement in loop.body for node in ast.walk(statement)]
    if any(isinstance(node, _WAYS_OUT) for node in body):
        return False
    if isinstance(loop, ast.For):
        return isinstance(loop.iter, ast.Call) and ast.unparse(loop.iter.func) == "itertools.count"
    test = list(ast.walk(loop.test))
    if any(_may_change(node) or isinstance(node, (ast.NamedExpr, ast.Attribute)) for node in test):
        return False
    read = _names(loop.test) - _CHANGE_NOTHING
    if read & {node.id for node in body if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}:
        return False
    return not read or not _aliases(read, around) & {name for node in body for name in _changed_by(node)}


def _may_change(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) not in _CHANGE_NOTHING


def _changed_by(node: ast.AST) -> set[str]:
    """Return the names whose objects a node may change in place."""
    if isinstance(node, ast.Call) and _may_change(node):
        # An item or a sum of a list is not the list.
        return _names(node.func) | {part.id for part in ast.iter_child_nodes(node) if isinstance(part, ast.Name)}
    if isinstance(node, (ast.Subscript, ast.Attribute)) and not isinstance(node.ctx, ast.Load):
        return _names(node.value)
    return _names(node.target) if isinstance(node, ast.AugAssign) else set()


def _aliases(names: set[str], nodes: list[ast.AST]) -> set[str]:
    """Return these names, and all that share an assignment or an inner function with one of them."""
    groups = [_names(node) for node in nodes if isinstance(node, ast.Assign) and not isinstance(node.value, ast.BinOp)]
    groups += [{node.name, *_names(node)} for node in nodes[1:] if isinstance(node, ast.FunctionDef)]
    while more := {name for group in groups if group & names for name in group} - names - _CHANGE_NOTHING:
        names = names | more
    return names


def _names(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
