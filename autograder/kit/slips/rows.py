"""The kinds of row in the table of slips, and the ways in which a row finds its edits."""

from __future__ import annotations

import ast
import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, Callable, Generic, TypeVar

from autograder.kit.slips.code import Change, Code, Splice, body_of
from autograder.kit.slips.roles import COLLECTION, roles_in
from autograder.kit.slips.slip import Symptom

Finder = Callable[[Code], Iterable[Change]]
# A definition, as one language's finders read it.
_Code = TypeVar("_Code")
# A low rank is tried first. An edit of the rank GUESS could pass one check by luck.
LIKELY, USUAL, GUESS = 0, 1, 2
_VAGUE = {"wrong_values"}
_PLACEHOLDER = re.compile(r"\b(?<!\.)[A-Z]\b")
_AS_COLLECTION = re.compile(r"\bN[.[]|len\(N\)|@ N")


class Tried(Generic[_Code]):
    """A slip that is named only if one of its edits makes the checks pass.

    `cues` are the errors and codes of causes that make it likelier. With `only`, it is tried for no others.
    Each edit of a guess ranks `step` later than the one before, so that a row with many does not use up the trials.
    """

    def __init__(
        self,
        hint: str,
        *finders: Callable[[_Code], Iterable[Change]],
        rank: float = USUAL,
        cues: str = "",
        only: str = "",
        step: float = 0.02,
    ) -> None:
        self.hint, self.finders, self.rank, self.step = hint, finders, rank, step if rank >= GUESS else 0
        self.cues, self.only = {*cues.split(), *only.split()} - _VAGUE, set(only.split())

    def is_for(self, symptom: Symptom) -> bool:
        return (not self.only or symptom.code in self.only) and (not symptom.hints or self.hint in symptom.hints)


class Certain:
    """A slip that is plain from the `error`, as "TypeError: its message", and from the `line` that raised it."""

    def __init__(self, hint: str, error: str, line: str = "") -> None:
        self.hint, self._error, self._line = hint, error, line

    def fits(self, error: str, line: str) -> bool:
        return bool(re.match(self._error, error) and re.search(self._line, line))


def text(pattern: str, *replacements: str) -> Finder:
    """Replace a regular expression, outside strings and comments: at each place, and then at all of them."""

    def find(code: Code) -> Iterator[Change]:
        start = code.span(body_of(code.node)[0])[0]
        places = list(_compiled(pattern).finditer(code.masked, start))
        for new in replacements:
            yield from each_and_all([Splice(*place.span(), _qualified(place.expand(new))) for place in places])

    return find


def words(*groups: str) -> Finder:
    """Replace the name of a function or an attribute by each other name in its group, such as "min max"."""
    finders = [
        text(rf"(?:(?<=\.){word}\b|\b{word}(?=\())", *(other for other in group.split() if other != word))
        for group in groups
        for word in group.split()
    ]
    names = [word for group in groups for word in group.split()]
    return lambda code: (change for name, find in zip(names, finders) if name in code.masked for change in find(code))


def shape(pattern: str, *replacements: str) -> Finder:
    """Replace code of a shape such as "A - B", where a capital stands for any expression. `N` is any variable."""

    def find(code: Code) -> Iterator[Change]:
        wanted = _parsed(pattern)
        places = [(node, parts) for node in code.all(type(wanted)) if _matches(wanted, node, parts := dict[str, Any]())]
        return _filled(code, places, replacements)

    return find


def at(places: Callable[[Code], Iterable[Any]], *replacements: str) -> Finder:
    """Replace each of some expressions, which a replacement calls `A`. `N` is any variable."""
    return lambda code: _filled(code, [(node, {"A": node}) for node in places(code)], replacements, together=False)


def _filled(
    code: Code, places: list[tuple[Any, dict[str, Any]]], replacements: Iterable[str], *, together: bool = True
) -> Iterator[Change]:
    def splice(node: Any, parts: dict[str, Any], new: str, variable: str = "") -> Splice:
        return code.put(
            node, _PLACEHOLDER.sub(lambda m: f"({code.of(parts[m[0]])})" if m[0] in parts else variable, new)
        )

    for new in map(_qualified, replacements if places else ()):
        if "N" in _PLACEHOLDER.findall(new):
            # Each place gets its likeliest variable before any gets its second, so a limit spares the late lines.
            for names in itertools.zip_longest(*(_variables_for(code, node, new) for node, _ in places)):
                yield from ([splice(*place, new, name)] for place, name in zip(places, names) if name)
        else:
            splices = [splice(*place, new) for place in places]
            yield from each_and_all(splices) if together else ([one] for one in splices)


def _variables_for(code: Code, node: Any, new: str) -> list[str]:
    if new == "N":
        return roles_in(code).instead_of(node)
    return roles_in(code).beside(node, COLLECTION if _AS_COLLECTION.search(new) else "")


def each_and_all(splices: list[Splice]) -> Iterator[Change]:
    """Yield each splice alone, and then all at once, since a habit makes the same slip in several places."""
    yield from ([splice] for splice in splices)
    if len(ordered := sorted(splices)) > 1 and all(a.end <= b.start for a, b in zip(ordered, ordered[1:])):
        yield ordered


def _qualified(new: str) -> str:
    """Return a replacement that works whatever the student has imported."""
    return new.replace("np.", "__import__('numpy').").replace("deepcopy(", "__import__('copy').deepcopy(")


def _matches(wanted: Any, node: Any, parts: dict[str, Any]) -> bool:
    if isinstance(wanted, ast.Name) and _PLACEHOLDER.fullmatch(wanted.id):
        first = parts.setdefault(wanted.id, node)
        return isinstance(node, ast.expr) and (first is node or ast.unparse(first) == ast.unparse(node))
    if type(wanted) is not type(node):
        return False
    if isinstance(wanted, list):
        return len(wanted) == len(node) and all(_matches(*pair, parts) for pair in zip(wanted, node))
    if not isinstance(wanted, ast.AST):
        return bool(wanted == node)
    return all(name == "ctx" or _matches(part, getattr(node, name), parts) for name, part in ast.iter_fields(wanted))


_compiled = functools.cache(re.compile)


@functools.cache
def _parsed(pattern: str) -> ast.AST:
    (statement,) = ast.parse(pattern).body
    return statement.value if isinstance(statement, ast.Expr) else statement
