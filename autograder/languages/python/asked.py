"""Reads from the text of the checks what they want of the work."""

from __future__ import annotations

import ast
import functools
from collections.abc import Collection, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Asked:
    # What the checks take from `student`, or from one of the work's modules.
    names: frozenset[str] = frozenset()
    # Whether a check runs the work as a program.
    is_script: bool = False


def asked_by(checks: Iterable[str], modules: Collection[str]) -> Asked:
    """Return what these files of checks ask for. `modules` are the dotted names of the work's modules."""
    return _asked_by(tuple(checks), frozenset(modules))


@functools.lru_cache(maxsize=64)
def _asked_by(checks: tuple[str, ...], modules: frozenset[str]) -> Asked:
    packages = {module.partition(".")[0] for module in modules}
    names: set[str] = set()
    is_script = False
    for text in checks:
        nodes, roots = list(ast.walk(ast.parse(text))), {"student"}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] in packages:
                names |= {alias.name for alias in node.names}
                roots |= {a.asname or a.name for a in node.names if f"{node.module}.{a.name}" in modules}
                if node.names[0].name == "*":
                    names |= {other.id for other in nodes if isinstance(other, ast.Name)}
            elif isinstance(node, ast.Import):
                tops = ((alias.asname, alias.name.partition(".")[0]) for alias in node.names)
                roots |= {other or top for other, top in tops if top in packages}
            is_script |= isinstance(node, ast.arg) and node.arg == "script"
        for node in nodes:
            match node:
                case ast.Attribute(value, name) if _root(value) in roots:
                    names.add(name)
                case ast.Call(ast.Name("getattr"), [value, ast.Constant(str(name)), *_]) if _root(value) in roots:
                    names.add(name)
                case ast.Call(ast.Name("getattr"), [value, *_]) if _root(value) in roots:
                    names |= {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    return Asked(frozenset(names), is_script)


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
