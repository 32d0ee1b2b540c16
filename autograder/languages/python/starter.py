"""Derives what students start from by cutting the marked regions out of the reference."""

from __future__ import annotations

import ast

from autograder.kit.errors import UserError
from autograder.languages.markers import BEGIN, END, HOLE, Region, find_regions
from autograder.languages.python.asked import Asked

_Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def make_stub(source: str, place: str, asked: Asked = Asked()) -> str:  # noqa: B008
    regions = find_regions(source, place)
    if not regions:
        raise UserError(f"{place} has no `{BEGIN}` marker, so students would get the whole solution.")
    try:
        tree = _parse(source)
        scopes = {node.lineno: node for node in _scopes(tree)}
    except SyntaxError as error:
        raise UserError(f"{place}, line {error.lineno or 1}: this is not valid Python ({error.msg}).") from None
    original = source.split("\n")
    lines = list(original)
    holes: dict[int, str] = {}
    removed = 0
    for region in regions:
        start = region.begin - removed
        indent = holes[start + 1] = _indent_of(region, original, scopes, place)
        lines[start - 1 : region.end - removed] = [indent + HOLE, f"{indent}pass" if indent else ""]
        removed += region.end - region.begin - 1
    try:
        in_functions = _lines_in_functions(_parse("\n".join(lines)))
    except SyntaxError as error:
        distances = [abs(number - (error.lineno or 0)) for number in holes]
        nearest = regions[distances.index(min(distances))]
        problem = f"without this region the file is not valid Python ({error.msg})"
        raise UserError(f"{place}, line {nearest.begin}: {problem}. Mark whole statements.") from None
    variables = {region: _asked_variables(tree, region, asked) for region in regions}
    has_task = bool(in_functions & holes.keys()) or any(variables.values())
    for region, (number, indent) in reversed(list(zip(regions, holes.items()))):
        is_outside = not any(node.lineno < region.begin <= (node.end_lineno or 0) for node in scopes.values())
        is_program = asked.is_script and is_outside and (not has_task or _acts(tree, region))
        if variables[region] and not indent:
            lines[number - 1 : number] = [f"{name} = ..." for name in variables[region]]
        elif number in in_functions or is_program:
            lines[number - 1] = f"{indent}raise NotImplementedError"
        elif not indent:
            wanted = ", ".join(f"`{name}`" for name in _asked_definitions(tree, region, asked))
            lines[number - 2 : number] = [f"{HOLE}: write {wanted}" if wanted else f"{HOLE}, if you need any"]
    return "\n".join(lines)


def holds_no_solution(source: str) -> bool:
    """Return whether a file has only a docstring, imports and names such as `__all__`, as an __init__.py does."""
    for node in ast.parse(source).body:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
                pass
            case ast.Assign([ast.Name(name)]) if name.startswith("__"):
                pass
            case _:
                return False
    return True


def assigned(statements: list[ast.stmt]) -> list[str]:
    """Return the variables that these statements set in their own scope, in order."""
    names: list[str] = []
    pending: list[ast.AST] = list(reversed(statements))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif not isinstance(node, (_Scope, ast.comprehension)):
            pending += reversed(list(ast.iter_child_nodes(node)))
    return list(dict.fromkeys(names))


def _asked_variables(tree: ast.Module, region: Region, asked: Asked) -> list[str]:
    """Return the variables that the checks want of a region, unless earlier code has set them."""
    kept = assigned([node for node in tree.body if node.lineno < region.begin])
    inside = assigned([node for node in tree.body if region.begin < node.lineno < region.end])
    return [name for name in inside if name in asked.names and name not in kept]


def _asked_definitions(tree: ast.Module, region: Region, asked: Asked) -> list[str]:
    """Return the functions and classes that the checks want, and that students must write from the first line."""
    inside = (node for node in tree.body if isinstance(node, _Scope) and region.begin < node.lineno < region.end)
    return list(dict.fromkeys(node.name for node in inside if node.name in asked.names))


def _acts(tree: ast.Module, region: Region) -> bool:
    """Return whether a region outside functions does more than define things."""
    inside = [node for node in tree.body if region.begin < node.lineno < region.end]
    return not inside or any(
        isinstance(node, (ast.Expr, ast.If, ast.For, ast.While, ast.With, ast.Try)) for node in inside
    )


def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except (ValueError, RecursionError, MemoryError):
        raise SyntaxError("it is too deeply nested, or holds characters that Python cannot read") from None


def _scopes(tree: ast.Module) -> list[_Scope]:
    """Outer ones first."""
    return [node for node in ast.walk(tree) if isinstance(node, _Scope)]


def _indent_of(region: Region, lines: list[str], scopes: dict[int, _Scope], place: str) -> str:
    """Refuses a region that leaves the block it began in, since students would lose the definitions that follow."""
    code = [line for line in region.code.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    first = code[0] if code else lines[region.begin - 1]
    indent = first[: len(first) - len(first.lstrip())]
    for number in range(region.begin + 1, region.end):
        if (node := scopes.get(number)) and node.col_offset < len(indent):
            raise UserError(f"{place}, line {region.begin}: this region runs on into `{node.name}`. Add `{END}`.")
    return indent


def _lines_in_functions(tree: ast.Module) -> set[int]:
    """Anywhere else, a `raise` would stop the file or the class from loading."""
    lines: set[int] = set()
    for node in _scopes(tree):
        body = range(node.lineno + 1, (node.end_lineno or 0) + 1)
        if isinstance(node, ast.ClassDef):
            lines.difference_update(body)
        else:
            lines.update(body)
    return lines
