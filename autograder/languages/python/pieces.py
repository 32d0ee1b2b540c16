"""A file's top-level statements, spelt in one way so that they can be compared with those of a starter."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator

from autograder.kit.statements import DEFINITIONS, Broken, parse, split
from autograder.languages.markers import HOLE
from autograder.languages.python.written_answers import answer_in
from autograder.languages.reading import Piece

_UNFILLED_HOLE = re.compile(rf"{HOLE}\s+raise NotImplementedError")
_LONGEST_BAD_LINE = 2000


def read_pieces(source: str) -> list[Piece]:
    """Return the statements of a file, also where some are not valid Python."""
    lines = source.split("\n")
    return [_broken(part, lines) if isinstance(part, Broken) else _piece(part, lines) for part in split(source)]


def defines_any(text: str, names: Iterable[str]) -> bool:
    """Return whether some line of this text looks like a definition of one of these names."""
    any_name = "|".join(map(re.escape, names))
    variable = rf"(\w++, *+){{0,20}}({any_name})(, *+\w++){{0,20}} *+(:[^=\n]{{1,80}})?="
    pattern = rf"^[ \t]*+((async +)?(def|class) +({any_name})\b|{variable})"
    return bool(any_name and re.search(pattern, text, re.MULTILINE))


def _without_docstrings(tree: ast.AST) -> list[str]:
    """Take the strings that stand alone out of a tree's modules, classes and functions, and return them."""
    found, pending = [], [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, (ast.Module, *DEFINITIONS)):
            found += [text for statement in node.body if (text := _lone_string(statement)) is not None]
            node.body = [statement for statement in node.body if _lone_string(statement) is None] or [ast.Pass()]
        pending += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
    return found


def bare_code(source: str) -> str:
    """Return a file's code without its comments, docstrings and layout, or the whole text if it is not valid."""
    if isinstance(body := parse(source), SyntaxError):
        return source
    module = ast.Module(body, [])
    _without_docstrings(module)
    return "\n".join(map(_spelt, module.body))


def _broken(broken: Broken, lines: list[str]) -> Piece:
    line = lines[broken.line - 1][:_LONGEST_BAD_LINE].strip()
    if broken.name:
        return Piece(f"# {broken.name}: {line}", broken.name, frozenset([broken.name]))
    return Piece(f"# {line}", words=(line,))


def _piece(node: ast.stmt, lines: list[str]) -> Piece:
    if answer := answer_in(node):
        return Piece("", answer=answer)
    if (text := _lone_string(node)) is not None:
        return Piece("", words=(text,))
    if isinstance(node, DEFINITIONS):
        docstrings, text = _without_docstrings(node), "\n".join(lines[node.lineno - 1 : node.end_lineno])
        has_hole = HOLE in text or "raise NotImplementedError" in text
        is_unstarted = has_hole and _is_unstarted(node, text.count(HOLE) == len(_UNFILLED_HOLE.findall(text)) > 0)
        return Piece(_spelt(node), node.name, frozenset([node.name]), has_hole, is_unstarted, tuple(docstrings))
    code = "" if isinstance(node, ast.Pass) else _spelt(node)
    if code.startswith("get_ipython()."):  # A magic is neither an answer nor words for a reader.
        return Piece("")
    match node:
        case ast.Assign([ast.Name(name)], ast.Constant(value)) if value is ...:
            return Piece(code, binds=frozenset([name]), has_hole=True, is_unstarted=True)
    strings = [part for part in ast.walk(node) if isinstance(part, ast.Constant)]
    whole = getattr(node, "value", None)
    words = [part.value for part in strings if isinstance(part.value, str) and (" " in part.value or part is whole)]
    # A few words without quotes can happen to be valid Python.
    is_idle = isinstance(node, ast.Expr) and not isinstance(node.value, ast.Call)
    return Piece(code, binds=frozenset(_bound(node)), words=(code,) if is_idle else tuple(words))


def _is_unstarted(node: ast.stmt, holes_are_unfilled: bool) -> bool:
    """A function that can only raise NotImplementedError, or a class with nothing more than such methods."""
    if not isinstance(node, DEFINITIONS):
        return False
    if isinstance(node, ast.ClassDef):
        return all(_is_unstarted(member, holes_are_unfilled) for member in node.body)
    for statement in node.body:
        if isinstance(statement, ast.Raise):
            return _spelt(statement).startswith("raise NotImplementedError")
        if not holes_are_unfilled or any(
            isinstance(n, (ast.Return, ast.Raise, ast.Yield)) for n in ast.walk(statement)
        ):
            break
    return False


def _bound(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Attribute(ast.Name(name), _, ast.Store()):
                yield name
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                yield name
            case ast.alias(name, other):
                yield other or name.partition(".")[0]


def _lone_string(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Expr(ast.Constant(str(text))):
            return text
    return None


def _spelt(node: ast.stmt) -> str:
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return f"# too deep on line {node.lineno}"
