"""One of a student's definitions as text and as a tree, which the rows of the table search and edit."""

from __future__ import annotations

import ast
import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

_TEXT_OR_COMMENT = re.compile(r"""#.*|('''|\"\"\")(?:\\.|[^\\])*?\1|(['"])(?:\\.|[^\\\n])*?\2""")
_TOKEN = re.compile(r"[A-Za-z_]\w*|\d[\d.]*|\*\*|//|[<>=!]=|[-+*/@<>^%&|]")


class Splice(NamedTuple):
    """Puts `text` in the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


# The first splice is on the line that the hint points to.
Change = list[Splice]


def masked(text: str) -> str:
    """Return text of the same length, without comments and with nothing inside its strings."""

    def blank(found: re.Match[str]) -> str:
        return " " * len(found[0]) if found[0][0] == "#" else f'"{"·" * (len(found[0]) - 2)}"'

    return _TEXT_OR_COMMENT.sub(blank, text)


def tokens(text: str) -> list[str]:
    """Return the names, numbers and operators in some code."""
    return _TOKEN.findall(masked(text))


def are_twins(one: str, other: str) -> bool:
    """Return whether two names differ in one character, as `beta1` and `beta2` do, and so are easily mixed up."""
    return len(one) == len(other) > 2 and sum(a != b for a, b in zip(one, other)) == 1


class Code:
    def __init__(self, source: str, node: Any, signatures: dict[str, list[str]]) -> None:
        """`node` is a function or class of `source`. `signatures` has the parameters of the work's functions."""
        self.source, self.node, self.signatures = source, node, signatures
        self.first_line: int = min(part.lineno for part in [node, *node.decorator_list])
        self._lines: list[str] = source.split("\n")[self.first_line - 1 : node.end_lineno]
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        self.text = "\n".join(self._lines) + "\n"
        self.masked = masked(self.text)
        self.functions = [inner for inner in ast.walk(node) if isinstance(inner, ast.FunctionDef)]
        self.nodes: list[Any] = [inner for statement in body_of(node) for inner in _walk(statement)]
        self._by_kind: dict[type, list[Any]] = {}
        for inner in self.nodes:
            self._by_kind.setdefault(type(inner), []).append(inner)
        self.parameters = [arg.arg for f in self.functions for arg in ast.walk(f.args) if isinstance(arg, ast.arg)]
        self.reads = [name for name in self.all(ast.Name) if isinstance(name.ctx, ast.Load)]

    def all(self, *kinds: type) -> list[Any]:
        return [node for kind in kinds for node in self._by_kind.get(kind, ())]

    @functools.cached_property
    def variables(self) -> dict[str, int]:
        """The line on which each parameter and variable first gets a value."""
        stored = [(name.lineno, name.id) for name in self.all(ast.Name) if isinstance(name.ctx, ast.Store)]
        lines = {name: line for line, name in sorted(stored, reverse=True)} | dict.fromkeys(self.parameters, 0)
        return {name: line for name, line in lines.items() if name not in ("_", "self")}

    @functools.cached_property
    def read_counts(self) -> Counter[str]:
        return Counter(name.id for name in self.reads)

    @functools.cached_property
    def unused(self) -> set[str]:
        return self.variables.keys() - self.read_counts.keys()

    def known_at(self, node: Any) -> list[str]:
        """Return the variables that may have a value at a node, the latest first."""
        return sorted((n for n, line in self.variables.items() if line <= node.lineno), key=self._lateness)

    def _lateness(self, name: str) -> int:
        return -self.variables[name]

    def blocks(self) -> Iterator[tuple[Any, list[Any]]]:
        """Yield each list of statements, with the statement that holds it."""
        for holder in [self.node, *self.all(ast.FunctionDef, ast.For, ast.While, ast.If, ast.With, ast.Try)]:
            yield from ((holder, block) for block in (body_of(holder), getattr(holder, "orelse", [])) if block)

    def span(self, node: Any) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int, column: int) -> int:
        line -= self.first_line
        return self._starts[line] + len(self._lines[line].encode()[:column].decode(errors="ignore"))

    def line_at(self, offset: int) -> int:
        return self.first_line + self.text.count("\n", 0, offset)

    def of(self, node: Any) -> str:
        """Return a node's text."""
        return self.text[slice(*self.span(node))]

    def put(self, node: Any, text: str) -> Splice:
        return Splice(*self.span(node), f"({text})" if isinstance(node, ast.expr) else text)

    def indent(self, statement: Any) -> str:
        line: str = self._lines[statement.lineno - self.first_line]
        return line[: len(line) - len(line.lstrip())]

    def insert(self, text: str, beside: Any, *, after: bool = False) -> Splice:
        """Return the splice that adds a statement before or after another one."""
        place = self._starts[(beside.end_lineno + 1 if after else beside.lineno) - self.first_line]
        return Splice(place, place, f"{self.indent(beside)}{text}\n")

    def move(self, statements: list[Any], beside: Any, *, after: bool = False) -> Change:
        """Return the change that moves some statements to before or after another one."""
        text = "\n".join(map(ast.unparse, statements)).replace("\n", f"\n{self.indent(beside)}")
        return [*(self.put(statement, "pass") for statement in statements), self.insert(text, beside, after=after)]

    def changed(self, change: Change) -> str:
        text = self.text
        for start, end, new in sorted(change, reverse=True):
            text = text[:start] + new + text[end:]
        return text


def called(node: Any) -> str:
    """Return the name of the function or method that a node calls, or ""."""
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def body_of(node: Any) -> list[Any]:
    """Return a node's statements, without a docstring."""
    return [s for s in node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes that are worth an edit: none in a type hint, an f-string or an error's message."""
    yield node
    for field, value in () if isinstance(node, (ast.JoinedStr, ast.Raise)) else ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns", "ctx"):
                yield from _walk(child)
