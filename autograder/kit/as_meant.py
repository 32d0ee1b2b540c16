"""Says which of a file's statements run, and in what order. The loader and the rules must read a file alike."""

from __future__ import annotations

import ast
import builtins
import re

from autograder.kit.statements import DEFINITIONS, Broken, dotted_parts, split

CELL = re.compile(r"^# (Cell \d+$|%%)", re.MULTILINE)
_MOST_ROUNDS = 10


def as_meant(source: str) -> list[ast.stmt | Broken]:
    """Return the file's statements, without the stubs that were left below their answers.

    Cells can be run in any order, so in a file of cells an assignment that needs a later line comes last.
    """
    pieces: list[ast.stmt | Broken] = []
    defined: dict[str, ast.stmt | Broken] = {}
    for piece in split(source):
        if isinstance(piece, (*DEFINITIONS, Broken)) and piece.name:
            if piece.name in defined and _is_stub_of(piece, defined[piece.name]):
                continue
            defined[piece.name] = piece
        pieces.append(piece)
    late = _too_early(pieces) if CELL.search(source) else {}
    return [*(piece for piece in pieces if piece not in late), *late]


def blanked_by(statement: ast.stmt) -> list[ast.expr]:
    """Return the targets of a statement like the stub's `x = ...`. Any other statement has none."""
    if isinstance(statement, ast.Assign) and getattr(statement.value, "value", None) is ...:
        return statement.targets
    return []


def _too_early(pieces: list[ast.stmt | Broken]) -> dict[ast.stmt, None]:
    """Return the assignments that can only fail where they stand, and would replace no other value at the end."""
    known, waiting = {*vars(builtins), "__file__"}, {}
    for piece in (piece for piece in pieces if isinstance(piece, ast.stmt)):
        sets, needs = _names(piece)
        if isinstance(piece, (ast.Assign, ast.AugAssign)) and not needs <= known and "*" not in known:
            waiting[piece] = sets, needs
        elif not blanked_by(piece):
            known |= sets
    waiting = {piece: (sets, needs) for piece, (sets, needs) in waiting.items() if sets and known.isdisjoint(sets)}
    late: dict[ast.stmt, None] = {}
    for _ in range(_MOST_ROUNDS):
        for piece, (sets, needs) in waiting.items():
            if piece not in late and needs <= known:
                late[piece] = None
                known |= sets
    return late


def _names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """Return the names that a statement may set, and those that it reads at once if it is an assignment."""
    sets, needs, own = set[str](), set[str](), set[str]()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (needs if isinstance(node.ctx, ast.Load) else sets).add(node.id)
        elif isinstance(node, ast.alias):
            sets.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, DEFINITIONS):
            sets.add(node.name)
        elif isinstance(node, (ast.comprehension, ast.Lambda)):
            inner = node.target if isinstance(node, ast.comprehension) else node
            own |= {name.id for name in ast.walk(inner) if isinstance(name, ast.Name)}
    if not isinstance(statement, (ast.Assign, ast.AugAssign)):
        return sets, needs
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    whole = {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)} & sets
    needs -= own | (sets - whole)
    return whole | (sets - own), needs | whole if isinstance(statement, ast.AugAssign) else needs


def _is_stub_of(later: ast.stmt | Broken, earlier: ast.stmt | Broken) -> bool:
    if isinstance(later, ast.ClassDef) and isinstance(earlier, ast.ClassDef):
        members = set(map(ast.dump, earlier.body))
        changed = [member for member in later.body if ast.dump(member) not in members]
        return bool(changed) and all(map(_is_blank, changed))
    return _is_blank(later) and not isinstance(earlier, ast.ClassDef)


def _is_blank(piece: ast.stmt | Broken) -> bool:
    """Return whether this is a function with nothing but the stub's `raise`, and perhaps a docstring."""
    if not isinstance(piece, ast.FunctionDef) or len(piece.body) != 1 + (ast.get_docstring(piece) is not None):
        return False
    error = piece.body[-1].exc if isinstance(piece.body[-1], ast.Raise) else None
    return error is not None and dotted_parts(getattr(error, "func", error)) == ["NotImplementedError"]
