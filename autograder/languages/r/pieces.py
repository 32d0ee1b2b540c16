"""An R file's top-level statements, spelt in one way so that they can be compared with those of a starter."""

from __future__ import annotations

import re
from collections.abc import Iterable

from autograder.languages.markers import HOLE
from autograder.languages.r.starter import NOT_STARTED
from autograder.languages.r.syntax import Node, Statement, assigned, assignment, bare, parse, walk
from autograder.languages.r.written_answers import answer_in
from autograder.languages.reading import Piece

_UNFILLED_HOLE = re.compile(rf"{HOLE}\s+{re.escape(NOT_STARTED)}")
_LONGEST_BAD_TEXT = 20_000


def read_pieces(source: str) -> list[Piece]:
    """Return one piece for each statement of `parse`, also where some are not valid R."""
    return [_piece(statement, source[statement.node.start : statement.node.end]) for statement in parse(source)]


def defines_any(text: str, names: Iterable[str]) -> bool:
    """Return whether some line of this text looks like a definition of one of these names."""
    any_name = "|".join(map(re.escape, names))
    pattern = rf"""(^|;)[ \t]*+([`"']?({any_name})[`"']?\s*+(<<?-|=(?!=))|assign\(["']({any_name})["'])"""
    return bool(any_name and re.search(rf"{pattern}|->[ \t]*+({any_name})(?![\w.])", text, re.MULTILINE))


def _piece(statement: Statement, text: str) -> Piece:
    node, name = statement.node, statement.name
    if node.kind == "broken":
        words = () if statement.is_function else (text[:_LONGEST_BAD_TEXT],)
        return Piece(f"# {bare(text)}", name * statement.is_function, frozenset({name} - {""}), words=words)
    if answer := answer_in(node):
        return Piece("", answer=answer)
    if node.kind == "string":
        return Piece("", words=(node.value,))
    code, binds, found = bare(text), frozenset(assigned(node)), assignment(node)
    if found and statement.is_function:
        has_hole = HOLE in text or NOT_STARTED in text
        is_unstarted = has_hole and _is_unstarted(
            found.value, text.count(HOLE) == len(_UNFILLED_HOLE.findall(text)) > 0
        )
        return Piece(code, name, binds, has_hole, is_unstarted)
    if found and name and (found.value.kind, found.value.value) == ("constant", "NA"):
        return Piece(code, binds=binds, has_hole=True, is_unstarted=True)
    strings = [n.value for n in walk(node) if n.kind == "string" and (" " in n.value or (found and n is found.value))]
    # A word without quotes is valid R.
    return Piece(code, binds=binds, words=(code,) if node.kind == "name" else tuple(strings))


def _is_unstarted(function: Node, holes_are_unfilled: bool) -> bool:
    """Return whether a function can only say that it is not started."""
    body = function.parts[-1]
    for statement in body.parts if body.kind == "{" else [body]:
        if statement.called == NOT_STARTED:
            return True
        if not holes_are_unfilled or any(node.called in ("return", "stop") for node in walk(statement)):
            break
    return False
