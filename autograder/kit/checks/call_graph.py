"""Reads from the source which parts of the work reach which, and what each part uses. It runs none of the work."""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import importlib
from collections import ChainMap, deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Optional

from autograder.kit.as_meant import as_meant
from autograder.kit.statements import DEFINITIONS, dotted_parts, parse
from autograder.kit.work import module_name

MAIN = "__main__"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CONSTRUCTS: dict[type, str] = {ast.For: "for", ast.AsyncFor: "for", ast.While: "while", ast.Lambda: "lambda"}
_CONSTRUCTS.update(dict.fromkeys(_COMPREHENSIONS, "comprehension"))
_CHANGING_METHODS = {"append", "extend", "insert", "add", "update", "setdefault", "remove", "pop", "appendleft"}
_RUNS_TEXT = {"eval", "exec"}
_LOOKS_UP_TEXT = {"globals", "vars", "locals", "getattr", "__dict__", "methodcaller", "attrgetter"}
_IMPORTS_TEXT = {"__import__", "import_module", "modules"}
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_BUILT_IN_METHODS = {name for kind in (list, dict, set, str) for name in dir(kind)}
# What `import *` brings from the libraries that every computer has.
_STARRED = ("math", "numpy")


class Use(NamedTuple):
    """A construct, or the dotted name of something from outside the work."""

    what: str
    node: ast.AST
    line: int


@dataclass(eq=False)
class Part:
    """A function, a class, an imported name or a top-level statement."""

    file: str
    name: str
    node: ast.AST
    # The class of a method.
    owner: Part | None = None
    # What an imported name stands for.
    origin: str = ""
    uses: list[Use] = field(default_factory=list)
    # The parts that this one calls or passes on, and those that it only depends on.
    calls: list[Part] = field(default_factory=list)
    needs: list[Part] = field(default_factory=list)
    # The attributes that it takes from values of unknown type.
    attributes: set[str] = field(default_factory=set)
    methods: dict[str, Part] = field(default_factory=dict)
    # For a class, one part that needs all the methods that operators and built-ins call.
    special: list[Part] = field(default_factory=list)

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, _FUNCTIONS)

    @property
    def has_hole(self) -> bool:
        return any(_id(node) == "NotImplementedError" for node in ast.walk(self.node))

    @property
    def line(self) -> int:
        return getattr(self.node, "lineno", 1)


# None is for a local variable.
Scope = ChainMap[str, Optional[Part]]


class CallGraph:
    def __init__(self, listing: Mapping[str, str]) -> None:
        """The first file is the entry."""
        self.parts: list[Part] = []
        self.entry = module_name(next(iter(listing)))
        self.modules: dict[str, dict[str, Part | None]] = {module_name(file): {} for file in listing}
        self._packages = {name.rsplit(".", up)[0] for name in self.modules for up in range(name.count(".") + 1)}
        self._stars: dict[str, list[str]] = {name: [] for name in self.modules}
        self._program: list[Part] = []
        self._unread: deque[tuple[Part, Scope]] = deque()
        self._mentions: list[tuple[Part, Part | None, list[str], ast.AST]] = []
        for file, text in listing.items():
            for statement in as_meant(text) if file.endswith(".py") else ():
                if isinstance(statement, ast.stmt):
                    self._read_statement(file, statement)
        while self._unread:  # A function's body sees the names as they are once its file has run.
            self._read_function(*self._unread.popleft())
        for mention in self._mentions:
            self._link(*mention)

    def meant(self, name: str) -> list[Part]:
        """Return what a rule's name stands for. One that the entry lacks may be in any other module."""
        return self.named(name) or [part for module in sorted(self.modules) for part in self.named(f"{module}.{name}")]

    def named(self, name: str) -> list[Part]:
        """Return what a name such as `total`, `Account.take` or `geo.shapes.area` stands for."""
        if name == MAIN:
            return self._program
        for whole in (name, f"{self.entry}.{name}"):
            found, rest = self._follow(whole.split("."))
            for attribute in () if found and found[-1].origin else rest:
                found = [method for kind in found[-1:] if (method := self._method(kind, attribute))]
            if found:
                return found[-1:]
        return []

    def names(self) -> list[str]:
        """Return the names of what the work defines, as `named` takes them."""
        return [
            f"{'' if module == self.entry else module}.{member.name}".lstrip(".")
            for module, names in self.modules.items()
            for part in names.values()
            if part and not part.origin
            for member in [part, *part.methods.values()]
        ]

    def reach(self, roots: Iterable[Part], attributes: Iterable[str] = (), without: Container[Part] = ()) -> list[Part]:
        """Return the parts that can run once these do, nearest first. `attributes` are taken from their values."""
        reached = dict.fromkeys(roots)
        queue, wanted = deque(reached), set(attributes)
        waiting: dict[str, list[Part]] = {}
        while queue:
            part = queue.popleft()
            following = [*part.calls, *part.needs]
            for name, method in part.methods.items():
                (following if name in wanted else waiting.setdefault(name, [])).append(method)
            for name in sorted(part.attributes - wanted):
                # `self.items.pop()` is far more often a list's method than the one beside it.
                if not (part.owner and name in part.owner.methods and name in _BUILT_IN_METHODS):
                    wanted.add(name)
                    following += waiting.pop(name, [])
            for other in following:
                if other not in reached and other not in without:
                    reached[other] = None
                    queue.append(other)
        return list(reached)

    def _add(self, file: str, name: str, node: ast.AST, owner: Part | None = None, origin: str = "") -> Part:
        self.parts.append(part := Part(file, name, node, owner, origin))
        return part

    def _read_statement(self, file: str, statement: ast.stmt) -> None:
        names = self.modules[module_name(file)]
        part, nodes = self._add(file, "", statement), list(_walk([statement]))
        if module_name(file) == self.entry:
            self._program.append(part)
        is_main = isinstance(statement, ast.If) and any(_text(node) == MAIN for node in ast.walk(statement.test))
        has_loop = any(_CONSTRUCTS.get(type(node), "lambda") != "lambda" for node in nodes)
        own = {name: None for node in nodes if isinstance(node, ast.comprehension) for name in _changed(node.target)}
        defined: dict[str, Part | None] = {}
        self._read(part, nodes, ChainMap(defined, dict(own), names), names)
        for name, definition in defined.items():
            earlier = names.get(name)
            is_library = definition and definition.origin and definition.origin.partition(".")[0] not in self._packages
            # The loader keeps a function whose name an import from a library takes.
            if not (earlier and (is_main or (is_library and earlier.is_function and not earlier.has_hole))):
                if definition and earlier and isinstance(statement, (ast.If, ast.Try)):
                    definition.calls.append(earlier)  # Either may be the one that stays.
                names[name] = definition
        changed = {name for node in nodes for name in _changed(node, deep=False)} - own.keys()
        replaced = {
            name for name in changed if isinstance(statement, ast.Assign) and name in map(_id, statement.targets)
        }
        for name in () if is_main else sorted(changed):
            earlier = names.get(name)
            if earlier and earlier.origin and name not in replaced:
                continue
            if earlier and earlier.is_function and has_loop:
                continue  # The loader keeps a function whose name a trial line takes.
            variable = names[name] = self._add(file, name, statement)
            variable.calls.append(part)
            if earlier and (name not in replaced or earlier.is_function):
                variable.calls.append(earlier)
                variable.methods, variable.special = earlier.methods, earlier.special

    def _read_function(self, part: Part, outer: Scope) -> None:
        function = part.node
        assert isinstance(function, _FUNCTIONS)
        nodes = list(_walk(function.body if isinstance(function.body, list) else [function.body]))
        local = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
        local |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        local -= {name for node in nodes if isinstance(node, (ast.Global, ast.Nonlocal)) for name in node.names}
        scope = outer.new_child(dict.fromkeys(local))
        self._read(part, nodes, scope, None)

    def _read(self, part: Part, nodes: list[ast.AST], scope: Scope, module: dict[str, Part | None] | None) -> None:
        """Note what the nodes define, use and mention. `module` is given for code that runs as its file loads."""
        words = {_id(node) or getattr(node, "attr", "") for node in nodes}
        texts = [(text, node) for node in nodes if (text := _text(node))]
        for text, node in texts if words & _RUNS_TEXT else ():
            if isinstance(code := parse(text.strip()), list):
                for inner in (inner for statement in code for inner in ast.walk(statement)):
                    ast.copy_location(inner, node)
                nodes += _walk(code)
        before = scope.parents if module is not None else scope
        # A function that a top-level statement defines looks its names up in the module, and later.
        inside = scope if module is None else ChainMap(module)
        for node in nodes:
            if type(node) in _CONSTRUCTS:
                part.uses.append(Use(_CONSTRUCTS[type(node)], node, getattr(node, "lineno", 1)))
            self._define(part, node, scope, inside)
        bases = {node.value for node in nodes if isinstance(node, ast.Attribute)}
        idle = {node.value for node in nodes if isinstance(node, (ast.Expr, ast.Return))}
        for node in nodes:
            if node not in bases and (path := dotted_parts(node)):
                target = scope.get(path[0])
                if path[0] not in scope or target:
                    self._mentions.append((part, target, path, node))
                    if before is not scope and (earlier := before.get(path[0])) and earlier is not target:
                        part.needs.append(earlier)
                elif path[0] in ("self", "cls") and part.owner:
                    method = part.owner.methods.get(path[1]) if path[1:] else None
                    part.calls += [method] if method and isinstance(getattr(node, "ctx", None), ast.Load) else []
                    part.attributes.update(path[1:])
                    if not path[1:] and node not in idle:
                        part.needs += part.owner.special
                else:
                    part.attributes.update(path[1:])
            elif isinstance(node, ast.Attribute) and not dotted_parts(node):
                part.attributes.add(node.attr)
        for text, node in texts:
            if words & _LOOKS_UP_TEXT and text.isidentifier():
                part.attributes.add(text)
                part.needs += [found for names in self.modules.values() if (found := names.get(text))]
            if words & _IMPORTS_TEXT:
                part.uses.append(Use(f"{text}.", node, getattr(node, "lineno", 1)))

    def _define(self, part: Part, node: ast.AST, scope: Scope, inside: Scope) -> None:
        if isinstance(node, ast.Lambda):
            part.calls.append(function := self._add(part.file, part.name, node, part.owner))
            self._unread.append((function, inside))
        elif isinstance(node, DEFINITIONS):
            owner = None if isinstance(node, ast.ClassDef) else part.owner
            defined = scope[node.name] = self._add(part.file, f"{part.name}.{node.name}".lstrip("."), node, owner)
            if node is part.node:
                defined.needs.append(part)  # It has the decorators, the defaults and the bases.
            if isinstance(node, ast.ClassDef):
                self._read_class(defined, node, inside)
            else:
                self._unread.append((defined, inside))
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for name, origin, whole in _imported(node, part.file):
                if name == "*":
                    self._stars[module_name(part.file)].append(origin.removesuffix(".*"))
                else:
                    imported = scope[name] = self._add(part.file, name, node, origin=origin)
                    imported.uses.append(Use(f"{origin}.", node, node.lineno))
                if whole.partition(".")[0] not in self._packages:
                    part.uses.append(Use(f"import {whole}", node, node.lineno))

    def _read_class(self, kind: Part, node: ast.ClassDef, scope: Scope) -> None:
        for member in node.body:
            if isinstance(member, (ast.FunctionDef, ast.AsyncFunctionDef)):
                method = self._add(kind.file, f"{kind.name}.{member.name}", member, kind)
                if member.decorator_list and member.name in kind.methods:
                    method.needs.append(kind.methods[member.name])  # A property's getter.
                kind.methods[member.name] = method
                self._unread.append((method, scope))
        rest = [
            n for n in _walk([*node.bases, *node.body]) if kind.methods.get(getattr(n, "name", "")) is None or _id(n)
        ]
        self._read(kind, rest, scope.new_child(), None)
        special = [method for name, method in kind.methods.items() if name.endswith("__")]
        kind.special = [Part(kind.file, kind.name, node, needs=special)]
        kind.calls += [kind.methods[name] for name in _CONSTRUCTORS if name in kind.methods]

    def _link(self, part: Part, target: Part | None, path: list[str], node: ast.AST) -> None:
        module, line = module_name(part.file), getattr(node, "lineno", 1)
        if target and not target.origin:
            found, rest = [target], path[1:]
        else:
            whole = [*target.origin.split("."), *path[1:]] if target else self._starred(module, path)
            found, rest = self._follow(whole)
            if not found or found[-1].origin:
                part.uses.append(Use(".".join(rest).removeprefix("builtins.") + ".", node, line))
                return
            part.needs += [target, *found[:-1]] if target else found[:-1]
        last = found[-1]
        part.attributes.update(rest)
        (part.needs if rest else part.calls).append(last)
        if rest and rest[0] in last.methods:
            part.calls.append(last.methods[rest[0]])
        elif not rest and last is not part.owner and not isinstance(part.node, ast.ClassDef):
            part.needs += last.special

    def _starred(self, module: str, path: list[str]) -> list[str]:
        """Return the whole path of a name that its file does not define."""
        stars = self._stars[module][:-20:-1]
        for star in stars:
            if path[0] in self.modules.get(star, ()) or path[0] in _exported_by(star):
                return [*star.split("."), *path]
        unknown = [star for star in stars if star not in self.modules and star not in _STARRED]
        return [*(unknown[0] if unknown and not hasattr(builtins, path[0]) else "builtins").split("."), *path]

    def _follow(self, path: list[str]) -> tuple[list[Part], list[str]]:
        """Return the parts that a dotted path leads through, and what is left of it: all, if it leaves the work."""
        found: list[Part] = []
        for _ in range(20):  # Imports may go round in a circle.
            cuts = (n for n in range(min(len(path) - 1, 20), 0, -1) if ".".join(path[:n]) in self.modules)
            if not (cut := next(cuts, 0)):
                break
            module, rest = ".".join(path[:cut]), path[cut:]
            if not (part := self.modules[module].get(rest[0])):
                path = self._starred(module, rest)
                continue
            found.append(part)
            if not part.origin:
                return found, rest[1:]
            path = [*part.origin.split("."), *rest[1:]]
        return found, path

    def _method(self, kind: Part, name: str) -> Part | None:
        return next((part.methods[name] for part in self.reach([kind]) if name in part.methods), None)


def _id(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else ""


def _text(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _changed(node: ast.AST, deep: bool = True) -> Iterator[str]:
    """Yield the variables that a node sets, or changes in place."""
    for inner in ast.walk(node) if deep else [node]:
        is_set = isinstance(getattr(inner, "ctx", None), ast.Store)
        if is_set or (isinstance(inner, ast.Attribute) and inner.attr in _CHANGING_METHODS):
            while isinstance(inner, (ast.Attribute, ast.Subscript)):
                inner = inner.value
            if isinstance(inner, ast.Name):
                yield inner.id


def _imported(node: ast.Import | ast.ImportFrom, file: str) -> Iterator[tuple[str, str, str]]:
    """Yield each name that an import sets, what that stands for, and the whole of what is imported."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            top = alias.name.partition(".")[0]
            yield alias.asname or top, alias.name if alias.asname else top, alias.name
        else:
            package = file.split("/")[: -node.level] if node.level else []
            whole = ".".join(filter(None, [*package, node.module, alias.name]))
            yield alias.asname or alias.name, whole, whole


def _walk(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield the nodes that run with these, in order: no inner function's body, no type hint and no dead code."""
    stack = _live(list(roots))[::-1]
    while stack:
        yield (node := stack.pop())
        left_out = {"annotation", "returns", *(["body"] if isinstance(node, (*_FUNCTIONS, ast.ClassDef)) else [])}
        if isinstance(node, (ast.If, ast.IfExp, ast.While)) and isinstance(node.test, ast.Constant):
            left_out.add("orelse" if node.test.value else "body")
        for name, value in reversed(list(ast.iter_fields(node))):
            if name not in left_out:
                stack += _live(value if isinstance(value, list) else [value])[::-1]


def _live(values: Iterable[object]) -> list[ast.AST]:
    nodes = []
    for value in values:
        if isinstance(value, ast.AST) and not (isinstance(value, ast.Expr) and _id(value.value)):
            nodes.append(value)
        if isinstance(value, (ast.Return, ast.Raise)):
            break
    return nodes


def heading(node: ast.AST) -> str:
    """Return the first line of a node's code, in one spelling."""
    with contextlib.suppress(RecursionError, ValueError):
        return ast.unparse(getattr(node, "iter", None) or getattr(node, "test", None) or node).partition("\n")[0]
    return ""


@functools.lru_cache(maxsize=16)
def _exported_by(name: str) -> Sequence[str]:
    """Return the names that `from name import *` gives, if it is a library that we know."""
    if name not in _STARRED:
        return ()
    module = importlib.import_module(name)
    return getattr(module, "__all__", None) or dir(module)


def graph_of(listing: Mapping[str, str]) -> CallGraph:
    """Return the graph of these files, which must not be changed. Rules, follow-through and hints all ask for it."""
    return _graph_of(tuple(listing.items()))


@functools.lru_cache(maxsize=8)
def _graph_of(listing: tuple[tuple[str, str], ...]) -> CallGraph:
    return CallGraph(dict(listing))
