"""Cuts a Python file down to some of its definitions and the names that those reach."""

from __future__ import annotations

import ast
import copy
import functools
import symtable
from collections.abc import Collection, Iterator
from dataclasses import dataclass

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# What pytest and unittest use by name, in a file and in a class.
_OF_FILE = {"pytestmark", "setUpModule", "tearDownModule"}
_OF_FILE |= {f"{step}_{scope}" for step in ("setup", "teardown") for scope in ("module", "function")}
_OF_CLASS = {"pytestmark", "maxDiff", "longMessage", "failureException", "__test__", "__init__"}
_OF_CLASS |= {f"{step}_{scope}" for step in ("setup", "teardown") for scope in ("method", "class")}
_OF_CLASS |= {"setUp", "tearDown", "setUpClass", "tearDownClass", "asyncSetUp", "asyncTearDown"}


@dataclass(eq=False)
class _Piece:
    node: ast.stmt
    text: str
    defines: set[str]
    uses_now: set[str]
    uses_when_called: set[str]


def excerpt(source: str, wanted: Collection[str], unwanted: Collection[str] = ()) -> str:
    """Names are of functions, or `Class::method`. Comments between statements and the file's docstring are dropped."""
    pieces = list(_pieces(source, wanted, unwanted))
    kept = _reached(pieces, {name.partition("::")[0] for name in wanted} | _OF_FILE)
    text, previous = "", None
    for piece in (piece for piece in pieces if piece in kept):
        text += ("" if previous is None else _gap(previous, piece.node)) + piece.text
        previous = piece.node
    return text + "\n"


def names_needed(source: str) -> set[str]:
    """Return the names that a file may want from a conftest.py: its fixtures, and what it imports or looks up."""
    tree = ast.parse(source)
    names = {name for node in tree.body for name in _names(node)[2]}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").endswith("conftest"):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Attribute) and _last_name(node.value) == "conftest":
            names.add(node.attr)
    return names


def imported_packages(source: str) -> set[str]:
    packages = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            packages |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            packages.add(node.module.partition(".")[0])
    return packages


def _reached(pieces: list[_Piece], names: set[str]) -> set[_Piece]:
    """Follows each name as it stands at the place that reads it, since one name can hold two tables in turn."""
    end = len(pieces)
    pending = [(index, end) for index, piece in enumerate(pieces) if _always_needed(piece.node)]
    pending += [(index, end) for name in names for index in _makers(pieces, name, end)]
    seen = set()
    while pending:
        index, reader = step = pending.pop()
        if step not in seen:
            seen.add(step)
            piece = pieces[index]
            places = [(name, index) for name in piece.uses_now]
            places += [(name, place) for name in piece.uses_when_called for place in (reader, end)]
            pending += [(maker, place) for name, place in places for maker in _makers(pieces, name, place)]
    return {pieces[index] for index, _ in seen}


def _makers(pieces: list[_Piece], name: str, place: int) -> list[int]:
    """The statements that set and change the object which the name stands for just before that place."""
    makers: list[int] = []
    for index, piece in enumerate(pieces):
        if name in piece.defines:
            if _rebinds(piece.node, name):
                if index >= place:
                    break
                makers = []
            makers.append(index)
    return makers


def _rebinds(node: ast.stmt, name: str) -> bool:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        return node.name == name
    if isinstance(node, ast.AnnAssign):
        return node.value is not None and name in _stored(node.target)
    return isinstance(node, ast.Assign) and any(name in _stored(target) for target in node.targets)


def _stored(target: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(target) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}


def _pieces(source: str, wanted: Collection[str], unwanted: Collection[str]) -> Iterator[_Piece]:
    whole = _whole_pieces(source)
    classes = [piece.node for piece in whole if isinstance(piece.node, ast.ClassDef)]
    for piece in whole:
        node = _public_part(piece.node, classes, wanted, unwanted) if isinstance(piece.node, ast.ClassDef) else None
        yield _Piece(node, ast.unparse(node), *_names(node)) if node and node is not piece.node else piece


@functools.lru_cache(8)  # A notebook needs an excerpt for each check of a file.
def _whole_pieces(source: str) -> list[_Piece]:
    lines, pieces = source.split("\n"), []
    for statement in ast.parse(source).body:
        for node in _separate(statement):
            if node is not statement:
                text = ast.unparse(node)
            elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                start = min(part.lineno for part in [node, *node.decorator_list])
                text = "\n".join(lines[start - 1 : node.end_lineno])
            else:
                text = ast.get_source_segment(source, node) or ""
            pieces.append(_Piece(node, text, *_names(node)))
    return pieces


def _separate(node: ast.stmt) -> list[ast.stmt]:
    """One statement can hold a public name beside a hidden one."""
    if isinstance(node, ast.Import) and len(node.names) > 1:
        return [ast.Import([name]) for name in node.names]
    if isinstance(node, ast.ImportFrom) and len(node.names) > 1:
        return [ast.ImportFrom(node.module, [name], node.level) for name in node.names]
    if isinstance(node, ast.Assign) and len(node.targets) == 1:
        target, value = node.targets[0], node.value
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            names = {name.id for name in target.elts if isinstance(name, ast.Name)}
            is_swap = any(isinstance(part, ast.Name) and part.id in names for part in ast.walk(value))
            if len(names) == len(target.elts) and not is_swap:
                return [ast.Assign([name], item, lineno=node.lineno) for name, item in zip(target.elts, value.elts)]
    return [node]


def _public_part(
    node: ast.ClassDef, classes: list[ast.ClassDef], wanted: Collection[str], unwanted: Collection[str]
) -> ast.ClassDef:
    """Return a class without its unwanted checks, and without what only they use. Its heirs' checks count too."""
    family = [node]
    for other in classes:
        if other is not node and {_last_name(base) for base in other.bases} & {member.name for member in family}:
            family.append(other)
    prefixes = tuple(f"{member.name}::" for member in family)
    if not any(name.startswith(prefixes) for name in unwanted):
        return node
    reached = {name.partition("::")[2] for name in wanted if name.startswith(prefixes)} | _OF_CLASS
    ancestors = [other for other in classes if other.name in map(_last_name, node.bases)]
    hidden = {name.rpartition("::")[2] for name in unwanted} - reached
    for member in (member for relative in [*family[1:], *ancestors] for member in relative.body):
        if getattr(member, "name", "") not in hidden:
            reached |= {part.attr for part in ast.walk(member) if isinstance(part, ast.Attribute)}
    members = {member: _names(member) for member in node.body}
    kept: set[ast.stmt] = set()
    while new := [m for m, (names, *_) in members.items() if m not in kept and (names & reached or _always_needed(m))]:
        kept.update(new)
        for member in new:
            reached.update(*members[member][1:])
            reached |= {part.attr for part in ast.walk(member) if isinstance(part, ast.Attribute)}
    public = copy.copy(node)
    public.body = [member for member in node.body if member in kept] or [ast.Pass()]
    return public


def _names(node: ast.stmt) -> tuple[set[str], set[str], set[str]]:
    """The global names that a statement sets or changes, those that it needs now, and those it needs when called."""
    top = symtable.symtable(ast.unparse(_ScopeComprehensions().visit(copy.deepcopy(node))), "checks", "exec")
    defines = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_assigned() or symbol.is_imported()}
    now = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_referenced()}
    later: set[str] = set()
    scopes = [(scope, False) for scope in top.get_children()]
    for scope, in_function in scopes:
        in_function |= isinstance(scope, symtable.Function) and scope.get_name() != "genexpr"
        (later if in_function else now).update(s.get_name() for s in scope.get_symbols() if s.is_global())
        scopes += [(child, in_function) for child in scope.get_children()]
    for part in ast.walk(node):
        if isinstance(part, _FUNCTIONS):
            defines |= _fixture_alias(part)
            later |= _requested_fixtures(part)
        elif isinstance(part, ast.Call) and _last_name(part.func) in ("usefixtures", "getfixturevalue"):
            later |= _strings(part)
    if not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        defines |= _changed_in_place(node)
    return defines, now - _own_variables(node), later


class _ScopeComprehensions(ast.NodeTransformer):
    """From Python 3.12, symtable counts a comprehension's variables as the file's, but not a generator's."""

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node, ast.DictComp):
            return ast.GeneratorExp(ast.Tuple([node.key, node.value]), node.generators)
        return ast.GeneratorExp(node.elt, node.generators) if isinstance(node, (ast.ListComp, ast.SetComp)) else node


def _own_variables(node: ast.stmt) -> set[str]:
    """Two loops over `case`, or two `with ... as file`, have only the name in common."""
    if isinstance(node, ast.For):
        targets, sources = [node.target], [node.iter]
    elif isinstance(node, ast.With):
        targets = [item.optional_vars for item in node.items if item.optional_vars]
        sources = [item.context_expr for item in node.items]
    else:
        return set()
    own = set().union(*map(_stored, targets), *map(_own_variables, node.body))
    return own - {part.id for source in sources for part in ast.walk(source) if isinstance(part, ast.Name)}


def _changed_in_place(node: ast.stmt) -> set[str]:
    """As in `TABLE["a"] = 1` and `TABLE.append(1)`."""
    changed = set()
    for part in ast.walk(node):
        target: ast.AST | None = None
        if isinstance(part, (ast.Subscript, ast.Attribute)) and not isinstance(part.ctx, ast.Load):
            target = part
        elif (
            isinstance(part, ast.Expr)
            and isinstance(part.value, ast.Call)
            and isinstance(part.value.func, ast.Attribute)
        ):
            target = part.value.func
        while isinstance(target, (ast.Subscript, ast.Attribute)):
            target = target.value
        if isinstance(target, ast.Name):
            changed.add(target.id)
    return changed


def _requested_fixtures(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    if not function.name.startswith("test") and not _decorators(function, "fixture"):
        return set()
    names = {argument.arg for argument in [*function.args.args, *function.args.kwonlyargs]}
    for call in _decorators(function, "parametrize"):
        if isinstance(call, ast.Call) and call.args and not any(word.arg == "indirect" for word in call.keywords):
            names -= {name.strip() for text in _strings(call.args[0]) for name in text.split(",")}
    return names


def _fixture_alias(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    calls = [call for call in _decorators(function, "fixture") if isinstance(call, ast.Call)]
    return {name for call in calls for word in call.keywords if word.arg == "name" for name in _strings(word)}


def _always_needed(node: ast.stmt) -> bool:
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__" or node.names[0].name == "*"
    calls = _decorators(node, "fixture") if isinstance(node, _FUNCTIONS) else []
    return any("autouse=True" in ast.unparse(call) for call in calls)


def _decorators(function: ast.FunctionDef | ast.AsyncFunctionDef, name: str) -> list[ast.expr]:
    return [d for d in function.decorator_list if _last_name(d.func if isinstance(d, ast.Call) else d) == name]


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _strings(node: ast.AST) -> set[str]:
    return {part.value for part in ast.walk(node) if isinstance(part, ast.Constant) and isinstance(part.value, str)}


def _gap(before: ast.stmt, after: ast.stmt) -> str:
    kinds = {isinstance(node, (ast.Import, ast.ImportFrom)) for node in (before, after)}
    if any(isinstance(node, (*_FUNCTIONS, ast.ClassDef)) for node in (before, after)):
        return "\n\n\n"
    return "\n" if len(kinds) == 1 else "\n\n"
