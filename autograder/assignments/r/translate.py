"""Turns a check into steps, by running what does not depend on the student and writing down what does.

It reads the check's syntax tree, since `is`, `type` and `try` cannot be watched from a stand-in value. Whatever is not
known here is Untranslatable, so a gap in this file never becomes a verdict.
"""

from __future__ import annotations

import ast
import contextlib
import copy
import inspect
import itertools
import re
import types
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pytest

from autograder.assignments.r.steps import Ask, Callback, Let, Step, Term, Untranslatable
from autograder.kit.causes import Cause
from autograder.kit.checks.answers import read_choice, read_number
from autograder.kit.checks.compare import assert_close
from autograder.kit.r.to_r import to_r
from autograder.kit.values.tensors import without_torch

Scope = dict[str, Any]

_MOST_STEPS = 2000
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.MatMult: "%*%"}
_COMPARISONS = {ast.Eq: "==", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.In: "in", ast.Is: "is"}
_NEGATED = {ast.NotEq: "!=", ast.NotIn: "not in", ast.IsNot: "is not"}
# These take one argument.
_FUNCTIONS: dict[Any, str] = {
    len: "length",
    abs: "abs",
    all: "all",
    any: "any",
    list: "as.list",
    np.array: "as.array",
    np.asarray: "as.array",
    np.shape: "dim",
    **{getattr(np, name): name for name in ("sum", "mean", "max", "min", "exp", "log", "sqrt", "sin", "cos", "tanh")},
    np.abs: "abs",
}
_METHODS = ("sum", "mean", "max", "min", "all", "any")
_PURE = (*_FUNCTIONS, np.zeros, np.ones, np.eye, np.arange, range, float, int)
# Python and R read such a pattern alike.
_PLAIN_PATTERN = re.compile(r"(\(\?i\))?([A-Za-z0-9_ ,:;'|<>=-]|\.\*?|\\[.()])*")


@dataclass(frozen=True)
class Student:
    """The student's module, or the function of it that has this name."""

    function: str = ""


@dataclass(frozen=True)
class _Helper:
    """A function of the course that reaches the student's work."""

    function: types.FunctionType


class _Return(Exception):
    def __init__(self, value: Any) -> None:
        self.value = value


class Translator:
    def __init__(self, sources: Mapping[str, str], module: str, names: Mapping[str, bool]) -> None:
        """`sources` has the course's Python files by path, and `names` says which of the work's names are functions."""
        self._trees = {path: ast.parse(text) for path, text in sources.items()}
        self._module, self._names = module, names
        self._steps: list[Step] = []
        self._slots = itertools.count(1)
        # Whether the code at hand runs any number of times on the laptop, so that it may have no effects.
        self._is_lazy = False
        self._file = ""

    def translate(self, function: types.FunctionType, arguments: dict[str, Any]) -> list[Step]:
        """Return the steps of a check that is called with these arguments. Raises Untranslatable."""
        self._steps, self._slots, self._is_lazy = [], itertools.count(1), False
        try:
            self._inline(function, (), arguments)
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            raise Untranslatable from error
        if not any(isinstance(step, Ask) for step in self._steps):
            raise Untranslatable
        return self._steps

    def _inline(self, function: types.FunctionType, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        node, bound = self._definition(function), inspect.signature(function).bind(*args, **kwargs)
        if node.args.vararg or node.args.kwarg or inspect.isgeneratorfunction(function):
            raise Untranslatable
        bound.apply_defaults()
        scope = self._scope_of(function) | {name: self._kept(value) for name, value in bound.arguments.items()}
        outer, self._file = self._file, function.__code__.co_filename
        try:
            if isinstance(node, ast.Lambda):
                return self._kept(self._value(node.body, scope))
            self._run(node.body, scope)
        except _Return as returned:
            return returned.value
        finally:
            self._file = outer
        return None

    def _definition(self, function: types.FunctionType) -> ast.FunctionDef | ast.Lambda:
        code = function.__code__
        found = [
            node
            for node in ast.walk(self._trees[code.co_filename])
            if isinstance(node, (ast.FunctionDef, ast.Lambda))
            and getattr(node, "name", "<lambda>") == code.co_name
            and [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
        ]
        if len(found) > 1:  # Lambdas on one line differ in where their instructions are.
            places = {(line, start, end) for line, _, start, end in code.co_positions()}
            bodies = [(node, node.body) for node in found if isinstance(node, ast.Lambda)]
            found = [node for node, body in bodies if (body.lineno, body.col_offset, body.end_col_offset) in places]
        if len(found) != 1 or hasattr(function, "__wrapped__"):
            raise Untranslatable
        return found[0]

    def _scope_of(self, function: types.FunctionType) -> Scope:
        cells = dict(zip(function.__code__.co_freevars, (cell.cell_contents for cell in function.__closure__ or ())))
        is_local = "<scope>" in function.__globals__  # It was defined in a scope of ours, which has the imports.
        imported = {} if is_local else self._imported(self._trees[function.__code__.co_filename])
        return function.__globals__ | imported | cells | {"<scope>": True}

    def _imported(self, tree: ast.Module) -> Scope:
        """Return the names that a file imports from the work. Its top level may not use them, or import a variable."""
        names: Scope = {}
        for node in tree.body:
            if isinstance(node, ast.Import):
                names |= {alias.asname or alias.name: Student() for alias in node.names if alias.name == self._module}
            elif isinstance(node, ast.ImportFrom) and node.module == self._module:
                if not all(self._names.get(alias.name) for alias in node.names):
                    raise Untranslatable
                names |= {alias.asname or alias.name: Student(alias.name) for alias in node.names}
        for node in tree.body:
            parts = [*node.decorator_list, node.args] if isinstance(node, ast.FunctionDef) else [node]
            if any(names.keys() & _names_in(part) for part in parts):
                raise Untranslatable
        return names

    def _is_open(self, value: Any, seen: tuple[Any, ...] = ()) -> bool:
        """Return whether a value depends on the student's work."""
        if isinstance(value, types.FunctionType) and value.__code__.co_filename in self._trees and value not in seen:
            scope, node = self._scope_of(value), self._definition(value)
            used = _names_in(node) - {argument.arg for argument in ast.walk(node.args) if isinstance(argument, ast.arg)}
            return any(self._is_open(scope.get(name), (*seen, value)) for name in used)
        return isinstance(value, (Term, Student, _Helper))

    def _is_known(self, node: ast.AST, scope: Scope) -> bool:
        """Return whether Python can run this code now."""
        if self._is_lazy and any(isinstance(part, (ast.Call, ast.NamedExpr)) for part in ast.walk(node)):
            return False
        return not any(self._is_open(scope.get(name)) for name in _names_in(node))

    def _run(self, body: list[ast.stmt], scope: Scope) -> None:
        for node in body:
            match node:
                case ast.Return(value):
                    raise _Return(value and self._kept(self._value(value, scope)))
                case ast.Expr(value):
                    self._kept(self._value(value, scope))
                case ast.Assign([ast.Name() | ast.Tuple() as target], value):
                    self._bind(target, self._kept(self._value(value, scope)), scope)
                case _ if self._is_lazy:
                    raise Untranslatable
                case ast.For(target, items, inner, []):
                    for item in self._known(items, scope):
                        self._bind(target, item, scope)
                        self._run(inner, scope)
                case ast.If(test, inner, otherwise):
                    self._run(inner if self._known(test, scope) else otherwise, scope)
                case ast.With([ast.withitem(ast.Call(function, args, keywords), None)], inner):
                    kwargs = self._keywords(keywords, scope)
                    self._run_with(self._known(function, scope), self._items(args, scope), kwargs, inner, scope)
                case ast.Assert(test, message) if not self._is_known(test, scope):
                    is_said = message is not None and self._is_known(message, scope)
                    words = str(self._known(message, scope)) if message and is_said else ""
                    claim = self._value(test, scope)
                    self._kept(_term("assert", claim, words or str(Cause("wrong_answer")), *_sides_of(claim)))
                case ast.FunctionDef(decorator_list=[]) if self._is_known(node.args, scope):
                    exec(compile(ast.Module([node], []), self._file, "exec"), scope)
                case ast.Assert() | ast.Assign() | ast.AugAssign() | ast.Pass() if self._is_known(node, scope):
                    exec(compile(ast.Module([node], []), self._file, "exec"), scope)
                case _:
                    raise Untranslatable

    def _run_with(self, manager: Any, args: list[Any], kwargs: Scope, body: list[ast.stmt], scope: Scope) -> None:
        start, pattern = len(self._steps), kwargs.get("match") or ""
        if manager is np.errstate and set(kwargs.values()) == {"ignore"}:
            return self._run(body, scope)
        if manager is not pytest.raises or len(args) != 1 or kwargs.keys() - {"match"} or len(body) != 1:
            raise Untranslatable
        self._run(body, scope)
        (call,), kinds = self._steps[start:], args[0] if isinstance(args[0], tuple) else args
        if not (isinstance(call, Ask) and call.args is not None and not call.raises):
            raise Untranslatable
        if not (_PLAIN_PATTERN.fullmatch(pattern) and all(isinstance(kind, type) for kind in kinds)):
            raise Untranslatable
        self._steps[start] = replace(call, raises=tuple(kinds), pattern=pattern)
        return None

    def _bind(self, target: ast.expr, value: Any, scope: Scope) -> None:
        if isinstance(target, ast.Name):
            scope[target.id] = value
        elif isinstance(target, ast.Tuple):
            if isinstance(value, Term):
                items = self._kept(_term("unpack", value, len(target.elts)))
                value = [_term("[", items, place) for place in range(len(target.elts))]
            for inner, item in zip(target.elts, value, strict=True):
                self._bind(inner, item, scope)
        else:
            raise Untranslatable

    def _kept(self, value: Any) -> Any:
        """Have a term worked out now, as Python would, since that can fail even if its value is never used."""
        if not isinstance(value, Term) or value.operation == "slot" or self._is_lazy:
            return value
        return self._add(Let(next(self._slots), value))

    def _add(self, step: Step) -> Term:
        if self._is_lazy or len(self._steps) >= _MOST_STEPS:
            raise Untranslatable
        self._steps.append(step)
        return _term("slot", step.slot)

    @contextlib.contextmanager
    def _lazily(self) -> Iterator[None]:
        before, self._is_lazy = self._is_lazy, True
        try:
            yield
        finally:
            self._is_lazy = before

    def _known(self, node: ast.expr, scope: Scope) -> Any:
        if self._is_open(value := self._value(node, scope)):
            raise Untranslatable
        return value

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        """Return an expression's value if it is known, and otherwise what stands for it."""
        if self._is_known(node, scope):
            return eval(compile(ast.Expression(node), self._file, "eval"), scope)

        def term(operation: str, *parts: ast.expr) -> Term:
            return _term(operation, *(self._value(part, scope) for part in parts))

        match node:
            case ast.Name(name):
                return _Helper(scope[name]) if isinstance(scope[name], types.FunctionType) else scope[name]
            case ast.Attribute(owner, name):
                return self._attribute(self._value(owner, scope), name)
            case ast.Call(function, args, keywords):
                return self._call(
                    self._value(function, scope), self._items(args, scope), self._keywords(keywords, scope)
                )
            case ast.Subscript(owner, index):
                return term("[", owner, index)
            case ast.List(items) | ast.Tuple(items):
                return _term("list" if isinstance(node, ast.List) else "tuple", *self._items(items, scope))
            case ast.BinOp(left, operator, right):
                return term(_OPERATORS[type(operator)], left, right)
            case ast.UnaryOp(ast.Not() | ast.USub() as operator, operand):
                return term("not" if isinstance(operator, ast.Not) else "negative", operand)
            case ast.BoolOp(operator, [first, *rest]):
                start = self._value(first, scope)
                with self._lazily():
                    return _term("and" if isinstance(operator, ast.And) else "or", start, *self._items(rest, scope))
            case ast.Compare(left, [first, *operators], [right, *others]):
                sides = [self._kept(self._value(side, scope)) for side in (left, right)]
                with self._lazily():
                    sides += self._items(others, scope)
                return _term("and", *map(_comparison, [first, *operators], sides, sides[1:]))
            case ast.ListComp(item, [ast.comprehension(target, items, [], 0)]):
                return self._comprehension(item, target, self._value(items, scope), dict(scope))
        raise Untranslatable

    def _items(self, nodes: list[ast.expr], scope: Scope) -> list[Any]:
        groups = (self._known(n.value, scope) if isinstance(n, ast.Starred) else [self._value(n, scope)] for n in nodes)
        return [item for group in groups for item in group]

    def _keywords(self, nodes: list[ast.keyword], scope: Scope) -> Scope:
        groups = ({n.arg: self._value(n.value, scope)} if n.arg else self._known(n.value, scope) for n in nodes)
        return {name: value for group in groups for name, value in group.items()}

    def _comprehension(self, item: ast.expr, target: ast.expr, items: Any, scope: Scope) -> Term:
        if not isinstance(items, Term):
            values = []
            for each in items:
                self._bind(target, each, scope)
                values.append(self._kept(self._value(item, scope)))
            return _term("list", *values)
        with self._lazily():
            self._bind(target, _term("slot", slot := next(self._slots)), scope)
            return _term("each", slot, items, self._value(item, scope))

    def _attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Student) and not owner.function:
            is_function = self._names[name]
            return Student(name) if is_function else self._add(Ask(next(self._slots), name, None, {}))
        if isinstance(owner, Term) and (name == "shape" or name in _METHODS):
            array = _term("only_array", owner)
            return _term("dim", array) if name == "shape" else _term("method", name, array)
        raise Untranslatable

    def _call(self, function: Any, args: list[Any], kwargs: Scope) -> Any:
        if isinstance(function, Student) and function.function:
            args, kwargs = list(map(self._argument, args)), {k: self._argument(v) for k, v in kwargs.items()}
            return self._add(Ask(next(self._slots), function.function, tuple(args), kwargs))
        if isinstance(function, Term) and function.operation == "method" and not (args or kwargs):
            return _term(function.operands[0], _term("flat", function.operands[1]))
        if isinstance(function, _Helper):
            return self._inline(function.function, tuple(args), kwargs)
        is_known = not any(map(self._is_open, [function, *args, *kwargs.values()]))
        if is_known and (not self._is_lazy or function in _PURE):
            return function(*args, **kwargs)
        if function in (assert_close, read_choice, read_number):
            bound = inspect.signature(function).bind(*args, **kwargs)
            bound.apply_defaults()
            return _term(function.__name__, *bound.arguments.values())
        if function in _FUNCTIONS and len(args) == 1 and not kwargs:
            return _term(_FUNCTIONS[function], *args)
        return self._inline(function, tuple(args), kwargs)

    def _argument(self, value: Any) -> Any:
        """Return an argument of the student's function as it is now, since the check may change it later."""
        if isinstance(value, types.FunctionType) and not self._is_open(value):
            parameters = {name: next(self._slots) for name in inspect.signature(value).parameters}
            with self._lazily():
                result = self._inline(value, tuple(_term("slot", slot) for slot in parameters.values()), {})
            return Callback(parameters, _operand(result))
        if isinstance(value, np.random.Generator):
            return to_r(value).values[0]  # type: ignore[union-attr]
        if self._is_open(value) or callable(value):
            raise Untranslatable
        return _operand(value)


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _term(operation: str, *operands: Any) -> Term:
    return Term(operation, tuple(map(_operand, operands)))


def _operand(value: Any) -> Any:
    """Return a Term, or a copy of plain data."""
    if isinstance(value, Term):
        return value
    if not _is_data(value):
        raise Untranslatable
    return copy.deepcopy(value)


def _is_data(value: Any) -> bool:
    if type(value) in (list, tuple, set, frozenset, dict):
        return all(map(_is_data, value.items() if type(value) is dict else value))
    if isinstance(value := without_torch(value), (np.ndarray, np.generic)):
        return value.dtype.kind in "biuf"
    return value is None or type(value) in (bool, int, float, str)


def _sides_of(claim: Any) -> list[Any]:
    """Return what a claim of equality takes from the answer, and what it expects. Feedback shows them in R."""
    parts = claim.operands if isinstance(claim, Term) and claim.operation == "and" else ()
    if len(parts) != 1 or not isinstance(parts[0], Term) or parts[0].operation not in ("==", "is", "approx"):
        return []
    return sorted(parts[0].operands[:2], key=lambda side: not isinstance(side, Term))


def _comparison(operator: ast.cmpop, left: Any, right: Any) -> Term:
    name = (_COMPARISONS | _NEGATED)[type(operator)]
    if name in ("not in", "is not"):
        return _term("not", _comparison(ast.In() if name == "not in" else ast.Is(), left, right))
    if name == "is":
        if right is not None:
            raise Untranslatable
        return _term("is.null", left)
    for value, approx in ((left, right), (right, left)):
        if (
            name == "=="
            and type(approx).__name__.startswith("Approx")
            and type(approx).__module__.startswith("_pytest")
        ):
            if approx.nan_ok:
                raise Untranslatable
            return _term("approx", value, approx.expected, approx.rel, approx.abs)
    return _term(name, left, right)
