"""Says which of a file's statements run, and in what order. The loader and the rules must read a file alike."""

from __future__ import annotations

import ast

from autograder.kit.statements import DEFINITIONS, Broken, dotted_parts, split


def as_meant(source: str) -> list[ast.stmt | Broken]:
    """Return the file's statements, without the stubs that were left below their answers."""
    pieces: list[ast.stmt | Broken] = []
    defined: dict[str, ast.stmt | Broken] = {}
    for piece in split(source):
        if isinstance(piece, (*DEFINITIONS, Broken)) and piece.name:
            if piece.name in defined and _is_stub_of(piece, defined[piece.name]):
                continue
            defined[piece.name] = piece
        pieces.append(piece)
    return pieces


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
