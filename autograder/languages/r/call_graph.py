"""Reads from R source which parts of the work reach which, and what each part uses. It runs none of the work."""

from __future__ import annotations

import functools
import re
from collections import ChainMap
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.languages.r.syntax import Node, Statement, assigned, assignment, parse, walk
from autograder.languages.r.tokens import tokens

_CONSTRUCTS = {"for": "for", "while": "while", "repeat": "while"}
_ATTACHES = ("library", "require", "requireNamespace", "loadNamespace", "attachNamespace", "p_load")
# The functions that take a function by its name, with that argument's place and name.
_LOOKS_UP = dict.fromkeys(["get", "get0", "mget", "dynGet", "getFromNamespace", "as.name", "as.symbol"], (0, "x"))
_LOOKS_UP |= dict.fromkeys(["Reduce", "Filter", "Map", "Find", "Position", "Negate"], (0, "f"))
_LOOKS_UP |= {"do.call": (0, "what"), "call": (0, "name"), "getFunction": (0, "name"), "getExportedValue": (1, "name")}
_LOOKS_UP |= dict.fromkeys(["match.fun", "mapply", "Vectorize"], (0, "FUN"))
_LOOKS_UP |= dict.fromkeys(["sapply", "lapply", "vapply"], (1, "FUN"))
_LOOKS_UP |= dict.fromkeys(["apply", "tapply", "outer", "aggregate", "by"], (2, "FUN")) | {"sweep": (3, "FUN")}
_RUNS_TEXT = {"parse": (-1, "text"), "str2lang": (0, "s"), "str2expression": (0, "text")}
_MAKES_FUNCTION = ("Vectorize", "Negate", "match.fun", "local", "get")
# A bare name in these calls is a column far more often than a function.
_TAKES_COLUMNS = {"with", "within", "subset", "transform", "aes", "select", "filter", "mutate", "arrange", "group_by"}
_TAKES_COLUMNS |= {"summarise", "summarize", "count", "pull", "rename", "distinct", "slice_max", "slice_min"}
_PIPES = ("%>%", "|>", "%<>%")
_MOST_SCOPES = _MOST_METHODS = 50


class Use(NamedTuple):
    """A construct, `import package`, or a name from outside the work with `::` before it, as `::lm` or `stats::lm`."""

    what: str
    node: Node
    # The offset in the file. It is not the node's if the code was in a string.
    offset: int


@dataclass(eq=False)
class Part:
    """A top-level statement, or a function that has a name inside another."""

    file: str
    name: str
    node: Node
    statement: Statement
    is_function: bool
    uses: list[Use] = field(default_factory=list)
    # The parts that this one calls, passes on or reads.
    calls: list[Part] = field(default_factory=list)


# A local variable's function, or else whether it may hold one.
_Scope = ChainMap[str, Part | bool]


class CallGraph:
    def __init__(self, listing: Mapping[str, str]) -> None:
        """The first file is the entry. All files share one environment, as `source` has it."""
        self.listing = listing
        self.parts: list[Part] = []
        # The statements that give each name its value, and the function among them.
        self.setters: dict[str, list[Part]] = {}
        self.functions: dict[str, Part] = {}
        entry, *others = listing
        for file in (*others, entry):
            for statement in parse(listing[file]):
                part = Part(file, statement.name, statement.node, statement, statement.is_function)
                # The loader skips a stub that was left below the answer.
                if not (part.name in self.functions and _is_stub(part)):
                    self._define(part)
        self._methods: dict[str, list[Part]] = {}
        for name, part in self.functions.items():
            self._methods.setdefault(name.partition(".")[0], []).extend([part] if "." in name else [])
        for part in list(self.parts):
            self._read(part)

    def named(self, name: str) -> list[Part]:
        """Return the statements that set a name, which may have its module in front."""
        return self.setters.get(name) or self.setters.get(name.replace(":", ".").partition(".")[2], [])

    def reach(self, roots: Iterable[Part], without: Container[Part] = ()) -> list[Part]:
        """Return the parts that can run once these do, nearest first."""
        reached = list(seen := dict.fromkeys(roots))
        for part in reached:
            fresh = dict.fromkeys(other for other in part.calls if other not in seen and other not in without)
            seen |= fresh
            reached += fresh
        return reached

    def text_of(self, part: Part) -> str:
        return self.listing[part.file][part.node.start : part.node.end]

    def is_alias(self, part: Part) -> bool:
        """Return whether a statement gives another name to a function, or makes one of it."""
        found = assignment(part.node)
        return bool(
            found
            and (found.value.kind == "name" or found.value.is_operator("::") or found.value.called in _MAKES_FUNCTION)
        )

    def line_at(self, part: Part, offset: int) -> int:
        return part.statement.line + self.listing[part.file].count("\n", part.statement.node.start, offset)

    def _define(self, part: Part) -> None:
        self.parts.append(part)
        node = part.node
        for name in _set_by_broken(part, self.text_of(part)) if node.kind == "broken" else assigned(node):
            is_replaced = name == part.name and (
                part.is_function
                # The loader keeps a function whose name a trial line takes.
                or not (name in self.functions or sum(inner.value == name for inner in walk(node)) > 1)
            )
            # Each value leads to the one before it, so that the graph stays as small as the text.
            part.calls += [] if is_replaced else self.setters.get(name, [])
            self.setters[name] = [part]
            if name == part.name and part.is_function:
                self.functions[name] = part

    def _read(self, top: Part) -> None:
        found = assignment(top.node)
        named = {found.value: top} if found and top.is_function else {}
        texts = {a.name: a.value for n in walk(top.node) if (a := assignment(n)) and a.value.kind == "string"}
        run: set[str] = set()
        # A role is `call` for what is called, `value` for what is passed on, and `data` for what is computed with.
        pending: list[tuple[Node, str, Part, _Scope, int | None]] = [(top.node, "data", top, ChainMap(), None)]
        while pending:
            node, role, part, scope, quoted_at = pending.pop()
            offset = node.start if quoted_at is None else quoted_at
            if node.kind == "name":
                self._mention(part, Use(node.value, node, offset), role, scope)
                continue
            if node.kind == "function":
                if node not in named:
                    part.uses.append(Use("lambda", node, offset))
                part = named.get(node, part)
                scope = self._scope_of(node, part, scope, named)
            elif node.called == "Recall":
                part.calls.append(part)
            part.uses += [Use(what, node, offset) for what in _used_by(node)]
            children = [(child, role, quoted_at) for child, role in _children(node)]
            if (text := _text_for(node, _LOOKS_UP, texts)) is not None:
                children.append((Node("name", node.start, node.end, text), "call", offset))
            if quoted_at is None and (text := _text_for(node, _RUNS_TEXT, texts)) is not None:
                children += [(statement.node, "value", offset) for statement in (() if text in run else parse(text))]
                run.add(text)
            pending += [(child, role, part, scope, at) for child, role, at in reversed(children)]

    def _scope_of(self, function: Node, part: Part, outer: _Scope, named: dict[Node, Part]) -> _Scope:
        local: dict[str, Part | bool] = dict.fromkeys(function.names, True)
        for node in walk(function.parts[-1], into_functions=False):
            if node.kind == "for":
                local.setdefault(node.parts[0].value, False)
            elif (found := assignment(node)) and not found.is_outer and found.value.value != found.name:
                name, value = found.name, found.value
                if found.is_whole and value.kind == "function":
                    local[name] = named[value] = Part(part.file, f"{part.name}.{name}", value, part.statement, True)
                    self.parts.append(named[value])
                elif not local.get(name):
                    is_made = value.called in _MAKES_FUNCTION or (
                        value.called in self.functions and value.called != name
                    )
                    local[name] = found.is_whole and (value.kind == "name" or is_made)
        return ChainMap(local, *outer.maps[:_MOST_SCOPES])

    def _mention(self, part: Part, use: Use, role: str, scope: _Scope) -> None:
        """R passes over variables that are no functions when it looks for one to call."""
        name = use.what
        for local in (names[name] for names in scope.maps if name in names):
            if local or role != "call":
                part.calls += [local] if isinstance(local, Part) else []
                return
        own = [setter for setter in self.setters.get(name, ()) if setter is not part or part.is_function]
        if role == "call":
            part.calls += [method for method in self._methods.get(name, [])[:_MOST_METHODS] if method is not part]
            own = [setter for setter in own if name in self.functions or _may_be_function(setter)]
        part.calls += own
        is_being_set = not part.is_function and part.name != name and name in self.setters and role != "call"
        if not (own or is_being_set) and role != "data":
            part.uses.append(use._replace(what=f"::{name}"))


@functools.lru_cache(maxsize=8)
def graph_of(listing: tuple[tuple[str, str], ...]) -> CallGraph:
    """Return the graph of these files, which must not be changed."""
    return CallGraph(dict(listing))


def _is_stub(part: Part) -> bool:
    found = assignment(part.node)
    body = found.value.parts[-1] if found and part.is_function else part.node
    return body.kind == "{" and [(inner.called, len(inner.parts)) for inner in body.parts] == [
        (".NotYetImplemented", 1)
    ]


def _set_by_broken(part: Part, text: str) -> list[str]:
    """The loader may go on from any line of a broken statement that is not indented, so what follows one may be set."""
    resumed = re.search(r"\n[\w.`]", text)
    later = [token for token in tokens(text, resumed.start()) if token.kind != "newline"] if resumed else []
    names = [name.value for name, sign in zip(later, later[1:]) if name.kind == "name" and sign.kind in ("<-", "=")]
    return list(dict.fromkeys(filter(None, [part.name, *names])))


def _may_be_function(setter: Part) -> bool:
    found = assignment(setter.node)
    return not found or (found.value.kind not in ("number", "string", "constant") and found.value.called != found.name)


def _used_by(node: Node) -> Iterator[str]:
    if node.kind in _CONSTRUCTS:
        yield _CONSTRUCTS[node.kind]
    elif node.is_operator("::", ":::"):
        yield f"{node.parts[0].value}::{node.parts[1].value}"
    elif node.called in ("for", "while", "repeat"):
        yield _CONSTRUCTS[node.called]
    elif node.called in _ATTACHES:
        yield from (f"import {value.value}" for name, value in node.arguments if name in ("", "package"))


def _children(node: Node) -> list[tuple[Node, str]]:
    """Return the parts of a node that can run, each with its role."""
    parts = list(node.parts)
    if node.kind == "call":
        if node.called in _ATTACHES:
            return []
        callee = Node("name", node.start, parts[0].end, parts[0].value) if parts[0].kind == "string" else parts[0]
        role = "value" if node.value == "(" and node.called not in _TAKES_COLUMNS else "data"
        return [(callee, "call" if node.value == "(" else "data"), *((part, role) for part in parts[1:])]
    if found := assignment(node):
        target = parts[node.value.endswith(">")]
        return [(found.value, "value"), *([] if found.is_whole else [(target, "data")])]
    if node.is_operator("::", ":::"):
        return []
    if node.is_operator("$", "@"):
        return [(parts[0], "data")]
    if node.kind == "binary" and node.value[0] == "%":
        operator = Node("name", parts[0].end, parts[1].start, node.value)
        return [(parts[0], "data"), (operator, "call"), (parts[1], "call" if node.value in _PIPES else "data")]
    if node.kind == "for":
        parts = parts[1:]
    elif node.kind in ("if", "while") and parts and parts[0].kind == "constant":
        parts = parts[2:] if parts[0].value == "FALSE" else parts[:2]
    elif node.kind == "{":
        parts = parts[: next((n for n, part in enumerate(parts, 1) if part.called == "return"), None)]
    return [(part, "data" if node.kind in ("binary", "unary") else "value") for part in parts]


def _text_for(call: Node, places: Mapping[str, tuple[int, str]], variables: Mapping[str, Node]) -> str | None:
    """Return the text that a call of one of these functions is given, plainly or in a variable."""
    if call.called not in places:
        return None
    (place, wanted), arguments = places[call.called], call.arguments
    unnamed = [value for name, value in arguments if not name]
    given = [value for name, value in arguments if name == wanted] or (unnamed[: place + 1][-1:] if place >= 0 else [])
    strings = (variables.get(value.value, value) if value.kind == "name" else value for value in given)
    return next((string.value for string in strings if string.kind == "string"), None)
