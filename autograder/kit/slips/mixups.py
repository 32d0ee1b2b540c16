"""Finders that take their edits from the student's own names, indices and keys, where one is mixed up or left out."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from autograder.kit.slips.code import Change, Code, are_twins, called
from autograder.kit.slips.finders import operands, values, variables
from autograder.kit.slips.roles import NUMBER, roles_in

_MOST_KEYS = 3


def twin_variable(code: Code) -> Iterator[Change]:
    """Replace a variable by one with nearly its name. A long function has too many pairs of variables to try all."""
    for node in variables(code):
        yield from ([code.put(node, name)] for name in code.known_at(node) if are_twins(name, node.id))


def later_version(code: Code) -> Iterator[Change]:
    """Replace a variable, or an item of it, by the variable that an earlier line made from it."""
    reads = [*variables(code), *(node for node in code.all(ast.Subscript) if isinstance(node.ctx, ast.Load))]
    for line in code.all(ast.Assign):
        new, old = line.targets[0], _made_from(line.value)
        if isinstance(new, ast.Name) and old in code.variables and old != new.id:
            later = [node for node in reads if node.lineno > line.end_lineno and _is_or_is_in(node, old)]
            yield from ([code.put(node, new.id)] for node in later)


def _made_from(node: Any) -> str:
    """Return the name of which an expression is a new version: the `x` of `x.copy()`, `list(x)` or `x[i] - y`."""
    if isinstance(node, ast.BinOp):
        return _made_from(node.left)
    if isinstance(node, ast.Subscript):
        return _made_from(node.value)
    if isinstance(node, ast.Call) and called(node) != "len":
        owner = getattr(node.func, "value", None)
        is_method = owner is not None and getattr(owner, "id", "") not in ("np", "numpy", "torch", "copy", "math")
        return _made_from(owner if is_method else next(iter(node.args), None))
    return str(getattr(node, "id", ""))


def _is_or_is_in(node: Any, name: str) -> bool:
    return getattr(getattr(node, "value", node), "id", "") == name


def missing_index(code: Code) -> Iterator[Change]:
    """Give a variable an index that its line has elsewhere, the variable of a loop around it, or an unused one."""
    indexed = {node.value for node in code.all(ast.Subscript, ast.Attribute)}
    picks = [node for node in code.all(ast.Subscript) if isinstance(node.slice, (ast.Name, ast.Compare))]
    loops = [loop for loop in code.all(ast.For) if isinstance(loop.target, ast.Name)]
    for node in variables(code):
        if node not in indexed and roles_in(code).of(node.id) != NUMBER:
            found = [pick.slice for pick in picks if pick.lineno == node.lineno]
            found += [loop.target for loop in loops if loop.lineno < node.lineno <= loop.end_lineno]
            for index in dict.fromkeys([*map(code.of, found), *sorted(code.unused)]):
                if index != node.id:
                    yield [code.put(node, f"{node.id}[{index}]")]


def other_key(code: Code) -> Iterator[Change]:
    for owner, keys in _unread_keys(code).items():
        own = [node.slice for node in _lookups(code) if code.of(node.value) == owner]
        yield from ([code.put(node, repr(key))] for key in keys for node in own)


def forgotten_key(code: Code) -> Iterator[Change]:
    """Bring an entry of a dict that the function never reads into one of its formulas."""
    entries = [f"{owner}[{key!r}]" for owner, keys in _unread_keys(code).items() for key in keys]
    for node in sorted({*values(code), *operands(code)}, key=code.span) if entries else ():
        yield from ([code.put(node, f"({code.of(node)}) {op} {entry}")] for op in "+@*-" for entry in entries)


def _lookups(code: Code) -> list[Any]:
    nodes = [node for node in code.all(ast.Subscript) if isinstance(node.value, ast.Name)]
    return [node for node in nodes if isinstance(node.slice, ast.Constant) and type(node.slice.value) is str]


def _unread_keys(code: Code) -> dict[str, list[str]]:
    """Return, for each dict, the keys that the docstring quotes or the file suggests, and that the code never uses."""
    used = {node.value for node in code.all(ast.Constant)}
    quoted = re.findall(r"""["'](\w+)["']""", ast.get_docstring(code.node) or "")
    lookups, unread = _lookups(code), {}
    words = dict.fromkeys(re.findall(r"""\w+(?=["'=])""", code.source)) if lookups else {}
    for owner in dict.fromkeys(node.value.id for node in lookups):
        own = {node.slice.value for node in lookups if node.value.id == owner}
        elsewhere = re.findall(rf"""\b{owner}\[["'](\w+)["']\]""", code.source)
        twins = [word for word in words if any(are_twins(word, key) for key in own)]
        keys = [key for key in dict.fromkeys([*quoted, *twins, *elsewhere]) if key not in used]
        # A key that no function reads is likelier to belong here than one that another function does.
        unread[owner] = sorted(keys, key=elsewhere.__contains__)[:_MOST_KEYS]
    return unread


def uncalled_function(code: Code) -> Iterator[Change]:
    """Call a function of the work that is only named, with the variables that are named like its parameters."""
    callees = {call.func for call in code.all(ast.Call)}
    for node in code.reads:
        if node.id in code.signatures and node.id not in code.variables and node not in callees:
            wanted = code.signatures[node.id]
            for names in ([name for name in wanted if name in code.variables], code.parameters[: len(wanted)]):
                yield [code.put(node, f"{node.id}({', '.join(names)})")]
            if len(wanted) == 1:
                yield from ([code.put(node, f"{node.id}({name})")] for name in roles_in(code).beside(node))
