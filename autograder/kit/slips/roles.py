"""Guesses from their use which variables are numbers and which are collections, to say what could stand where."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator
from typing import Any

from autograder.kit.slips.code import Code, called

NUMBER, COLLECTION = "number", "collection"
_OF_COLLECTIONS = {"len", "enumerate", "zip", "sorted", "list", "tuple", "set"}
_MAKE_COLLECTIONS = {"list", "tuple", "set", "dict", "sorted", "split", "copy", "array", "zeros", "ones", "arange"}
_LITERALS = (ast.List, ast.Dict, ast.Set, ast.Tuple, ast.ListComp, ast.DictComp, ast.SetComp)


class Roles:
    def __init__(self, code: Code) -> None:
        self._code = code
        # What each expression must be, to stand where it does.
        self._needed = dict(_demands(code))
        signs = [(node.id, role) for node, role in self._needed.items() if isinstance(node, ast.Name)]
        self._signs = {*signs, *_sources(code)}
        # A variable has no value yet in the assignment that first gives it one.
        self._unset = {
            node: target.id
            for line in code.all(ast.Assign)
            if isinstance(target := line.targets[0], ast.Name) and code.variables.get(target.id) == line.lineno
            for node in ast.walk(line.value)
        }

    def of(self, name: str) -> str:
        """Return a variable's role, or "" if its uses show none, or both."""
        roles = [role for role in (NUMBER, COLLECTION) if (name, role) in self._signs]
        return roles[0] if len(roles) == 1 else ""

    def beside(self, node: Any, role: str = "") -> list[str]:
        """Return the variables that have a value at a node and could have a role: the unused, and then the latest."""
        names = (name for name in self._code.known_at(node) if name != self._unset.get(node))
        fitting = (name for name in names if not role or self.of(name) in (role, ""))
        return sorted(fitting, key=lambda name: name not in self._code.unused)

    def instead_of(self, node: Any) -> list[str]:
        """Return the variables that could take a node's place, those of its own role first."""
        own = getattr(node, "id", "")
        role = self.of(own) if own else NUMBER
        names = [name for name in self.beside(node, self._needed.get(node, "")) if name != own]
        return sorted(names, key=lambda name: 1 if not (role and self.of(name)) else 2 * (self.of(name) != role))


@functools.lru_cache(maxsize=1)
def roles_in(code: Code) -> Roles:
    return Roles(code)


def _demands(code: Code) -> Iterator[tuple[Any, str]]:
    yield from ((node.value, COLLECTION) for node in code.all(ast.Subscript))
    yield from ((node.value, COLLECTION) for node in code.all(ast.Attribute) if node.attr in ("shape", "T", "append"))
    yield from ((node.iter, COLLECTION) for node in code.all(ast.For, ast.comprehension))
    for node in code.all(ast.Compare):
        if isinstance(node.ops[0], (ast.In, ast.NotIn)):
            yield node.comparators[0], COLLECTION
    bounds = [end for node in code.all(ast.Slice) for end in (node.lower, node.upper) if end]
    for call in code.all(ast.Call):
        if called(call) == "range":
            bounds += call.args
        elif called(call) in _OF_COLLECTIONS and call.args and isinstance(call.func, ast.Name):
            yield call.args[0], COLLECTION
    while bounds:
        yield (bound := bounds.pop()), NUMBER
        if isinstance(bound, (ast.BinOp, ast.UnaryOp)):
            bounds += [part for part in ast.iter_child_nodes(bound) if isinstance(part, ast.expr)]


def _sources(code: Code) -> Iterator[tuple[str, str]]:
    """Yield the variables whose role shows in what they are given. A 0 shows none, as arrays may be added to it."""
    for loop in code.all(ast.For, ast.comprehension):
        if called(loop.iter) == "range":
            yield code.of(loop.target), NUMBER
    for line in code.all(ast.Assign):
        value = line.value
        if called(value) in ("len", "int") or getattr(getattr(value, "value", None), "attr", "") == "shape":
            yield code.of(line.targets[0]), NUMBER
        elif isinstance(value, _LITERALS) or called(value) in _MAKE_COLLECTIONS:
            yield code.of(line.targets[0]), COLLECTION
