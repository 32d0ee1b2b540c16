"""Parses R source into its top-level statements. A syntax error costs only the statement that it is in."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autograder.languages.r.tokens import NAME, Token, tokens

# R itself allows 50 open brackets.
_MOST_DEPTH = 150
# Broken statements may have the text read this many times over. After that, reading goes on from each error.
_MOST_READINGS = 8
_LEVELS = ("?", "=", "<- <<- :=", "-> ->>", "~", "| ||", "& &&", "!", "< > <= >= == !=", "+ -", "* /", "% |>", ":")
_POWER = {sign: power for power, signs in enumerate((*_LEVELS, "negative", "^ **"), 1) for sign in signs.split()}
_TO_THE_RIGHT = {_POWER["="], _POWER["<-"], _POWER["^"]}
_PREFIX = {sign: _POWER[sign] + 1 for sign in "?~!"} | dict.fromkeys("+-", _POWER["negative"])
_ATOMS = ("name", "string", "number", "constant")
_DEFINITION = re.compile(rf"[ \t]*+(?:({NAME})|`([^`\n]++)`)\s*+(?:<<?-|=(?!=))\s*+(function\b|\\)?")
_AFTER_FUNCTION = re.compile(rf"^(?:(?={NAME}[ \t]*+(?:<-|=)[ \t]*+(?:function\b|\\))|\}}[ \t]*+(?:#.*)?\n)", re.M)
_AFTER_OTHER = re.compile(r"^(?=[\w.`])(?!else\b)", re.MULTILINE)


@dataclass(eq=False, slots=True)
class Node:
    """An expression, with its offsets in the source.

    | kind | value | parts |
    | name, string, number, constant | the text, without quotes | |
    | call | `(`, `[` or `[[` | what is called or indexed, then the arguments |
    | binary, unary | the operator, also `$` and `::` | the operands |
    | function | | each parameter's default, then the body |
    | `{`, `(`, if, for, while, repeat | | as they are written |
    | empty | | (a missing argument or default) |
    | broken | what is wrong | its names and loops, loose |
    """

    kind: str
    start: int
    end: int
    value: str = ""
    parts: Sequence[Node] = ()
    # A function's parameters, or the name of each argument of a call, which may be empty.
    names: Sequence[str] = ()

    @property
    def called(self) -> str:
        """The name of the function that this calls, without its package."""
        if self.kind != "call" or self.value != "(":
            return ""
        callee = self.parts[0].parts[1] if self.parts[0].is_operator("::", ":::") else self.parts[0]
        return callee.value if callee.kind in ("name", "string") else ""

    @property
    def arguments(self) -> list[tuple[str, Node]]:
        return list(zip(self.names, self.parts[1:]))

    def is_operator(self, *signs: str) -> bool:
        return self.kind == "binary" and self.value in signs


class Assignment(NamedTuple):
    # The variable that is set, which is `x` for `names(x)[2] <- 1` too.
    name: str
    value: Node
    is_whole: bool
    # Whether it is `<<-` or `->>`.
    is_outer: bool


@dataclass(frozen=True)
class Statement:
    node: Node
    line: int
    last_line: int
    # The variable that it sets as a whole, and whether to a function. A broken statement may show both.
    name: str = ""
    is_function: bool = False
    # The line of its syntax error.
    error_line: int = 0


@functools.lru_cache(maxsize=16)
def parse(source: str) -> tuple[Statement, ...]:
    """Return the top-level statements, in order. One that R cannot read has a node of the kind `broken`."""
    statements, parser = [], _Parser(source, 0)
    line, counted, allowance = 1, 0, _MOST_READINGS * len(source) + 100_000
    while (start := parser.next_statement()) is not None:
        line, counted, error_line = line + source.count("\n", counted, start), start, 0
        try:
            node = parser.statement()
            found = assignment(node)
            name, is_function = (
                (found.name, found.value.kind == "function") if found and found.is_whole else ("", False)
            )
        except _Unexpected:
            token, head = parser.token, _DEFINITION.match(source, start)
            name, is_function = (head[1] or head[2], bool(head[3])) if head else ("", False)
            allowance -= token.end - start
            after = start + 1 if allowance > 0 else max(start + 1, token.end)
            resumed = (_AFTER_FUNCTION if is_function else _AFTER_OTHER).search(source, after)
            end = resumed.end() if resumed else len(source)
            node, parser = _broken(source[start:end].rstrip(), start, token), _Parser(source, end)
            error_line = line + source.count("\n", start, min(token.start, node.end))
        last_line = line + source.count("\n", start, node.end)
        statements.append(Statement(node, line, last_line, name, is_function, error_line))
    return tuple(statements)


def walk(root: Node, *, into_functions: bool = True) -> Iterator[Node]:
    """Yield a node and all below it, in the order of the text."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        if into_functions or node.kind != "function":
            pending += reversed(node.parts)


def assignment(node: Node) -> Assignment | None:
    """Return what a node assigns, if it is an assignment."""
    if node.called == "assign" and len(node.parts) > 2 and node.parts[1].kind == "string":
        return Assignment(node.parts[1].value, node.parts[2], True, len(node.parts) > 3)
    if not node.is_operator("<-", "=", "<<-", "->", "->>"):
        return None
    whole, value = node.parts[::-1] if node.value.endswith(">") else node.parts
    target = whole
    while target.kind == "call" or target.is_operator("$", "@"):
        target = target.parts[target.value == "(" and len(target.parts) > 1]
    while value.kind == "(":
        value = value.parts[0]
    is_named = target.kind in ("name", "string")
    return Assignment(target.value, value, target is whole, len(node.value) == 3) if is_named else None


def assigned(root: Node) -> list[str]:
    """Return the variables that some code sets or changes in its own scope, in order."""
    nodes = walk(root, into_functions=False)
    names = (n.parts[0].value if n.kind == "for" and n.parts else (a := assignment(n)) and a.name for n in nodes)
    return list(dict.fromkeys(filter(None, names)))


def bare(source: str) -> str:
    """Return code without its comments and layout."""
    return " ".join(token.text for token in tokens(source) if token.kind not in ("comment", "newline", ";", "end"))


def _broken(text: str, start: int, unexpected: Token) -> Node:
    kept = (token for token in tokens(text) if token.kind in ("name", "for", "while", "repeat"))
    parts = [Node(token.kind, start + token.start, start + token.end, token.value) for token in kept]
    what = {"end": "end of input", "newline": "end of line", "unclosed": "end of input in a string"}
    why = f"unexpected {what.get(unexpected.kind) or repr(unexpected.text[:20])}"
    return Node("broken", start, start + len(text), why, parts)


class _Unexpected(Exception):
    """The parser's current token cannot stand where it does."""


class _Parser:
    def __init__(self, source: str, start: int) -> None:
        self._tokens = (token for token in tokens(source, start) if token.kind != "comment")
        self.token = next(self._tokens)
        self._put_back: list[Token] = []
        # The open brackets. A line ends an expression only at the top level and in braces.
        self._open: list[str] = []
        self._depth = self._end = 0

    def next_statement(self) -> int | None:
        """Return the offset of the next statement, if there is one."""
        self._skip_lines()
        return None if self.token.kind == "end" else self.token.start

    def statement(self) -> Node:
        node = self._expression()
        if self.token.kind != "end":
            self._take("newline", ";")
        return node

    def _advance(self) -> Token:
        taken, self._end = self.token, self.token.end
        if taken.kind != "end":
            self.token = self._put_back.pop() if self._put_back else next(self._tokens)
        while self.token.kind == "newline" and self._open and self._open[-1] != "{":
            self.token = next(self._tokens)
        return taken

    def _skip_lines(self) -> None:
        while self.token.kind == "newline":
            self._advance()

    def _take(self, *kinds: str) -> Token:
        if self.token.kind not in kinds:
            raise _Unexpected
        return self._advance()

    def _enter(self, bracket: str) -> None:
        self._skip_lines()
        self._open.append(bracket)
        self._take(bracket)

    def _leave(self, bracket: str) -> None:
        self._open.pop()
        self._take(bracket)

    def _expression(self, least: int = 0) -> Node:
        """Return the longest expression whose operators bind at least as tightly as `least`."""
        self._depth += 1
        if self._depth > _MOST_DEPTH:
            raise _Unexpected
        self._skip_lines()
        left = self._operand()
        while True:
            kind = self.token.kind
            power = _POWER.get("%" if kind[0] == "%" else kind, -1)
            if kind in ("(", "[", "[["):
                left = self._call(left, kind)
            elif kind in ("$", "@") or (kind in ("::", ":::") and left.kind in ("name", "string")):
                self._advance()
                if kind in "$@":
                    self._skip_lines()
                member = _atom(self._take("name", "string"))
                left = Node("binary", left.start, self._end, kind, (left, member))
            elif power >= least and kind != "!":
                self._advance()
                right = self._expression(power + (power not in _TO_THE_RIGHT))
                if power == _POWER["<"] == _POWER.get(self.token.kind) or (kind == "|>" and right.kind != "call"):
                    raise _Unexpected
                left = Node("binary", left.start, self._end, "^" if kind == "**" else kind, (left, right))
            else:
                self._depth -= 1
                return left

    def _operand(self) -> Node:
        kind, start = self.token.kind, self.token.start
        if kind in _ATOMS:
            return _atom(self._advance())
        if kind in _PREFIX:
            self._advance()
            parts = [self._expression(_PREFIX[kind])]
            return Node("unary", start, self._end, kind, parts)
        if kind in ("function", "\\"):
            return self._function()
        if kind == "(":
            self._enter("(")
            parts = [self._expression()]
            self._leave(")")
        else:
            parts = self._block() if kind == "{" else self._control()
        return Node(kind, start, self._end if kind in "({" else parts[-1].end, "", parts)

    def _block(self) -> list[Node]:
        self._enter("{")
        parts = []
        while self.token.kind != "}":
            if self.token.kind not in ("newline", ";"):
                parts.append(self._expression())
            if self.token.kind != "}":
                self._take("newline", ";")
        self._leave("}")
        return parts

    def _control(self) -> list[Node]:
        kind, parts = self._take("if", "for", "while", "repeat").kind, []
        if kind != "repeat":
            self._enter("(")
            if kind == "for":
                parts.append(_atom(self._take("name")))
                self._take("in")
            parts.append(self._argument())
            self._leave(")")
        parts.append(self._expression(_POWER["="]))
        if kind == "if" and self._open and (newline := self.token).kind == "newline":
            end = self._end
            self._skip_lines()
            if self.token.kind != "else":
                self._put_back.append(self.token)
                self.token, self._end = newline, end
        if kind == "if" and self.token.kind == "else":
            self._advance()
            parts.append(self._expression(_POWER["="]))
        return parts

    def _function(self) -> Node:
        start, defaults = self._advance().start, dict[str, Node]()
        self._enter("(")
        while self.token.kind != ")":
            if defaults:
                self._take(",")
            if self.token.value in defaults:
                raise _Unexpected
            name = self._take("name").value
            defaults[name] = self._argument() if self.token.kind == "=" and self._advance() else self._empty()
        self._leave(")")
        body = self._expression(_POWER["="])
        return Node("function", start, body.end, "", [*defaults.values(), body], list(defaults))

    def _call(self, callee: Node, bracket: str) -> Node:
        self._enter(bracket)
        closing, parts, names = ")" if bracket == "(" else "]", [callee], list[str]()
        while self.token.kind != closing or (bracket != "(" and not names):
            if names:
                self._take(",")
            name, value = "", self._empty() if self.token.kind in (",", closing) else self._argument()
            if self.token.kind == "=" and (value.kind in ("name", "string") or value.value == "NULL"):
                self._advance()
                name, value = value.value, self._empty() if self.token.kind in (",", closing) else self._argument()
            parts.append(value)
            names.append(name)
        if bracket == "[[":
            self._take("]")
        self._leave(closing)
        return Node("call", callee.start, self._end, bracket, parts, names)

    def _argument(self) -> Node:
        """Return an expression in a place where `=` does not assign."""
        node = self._expression(_POWER["<-"])
        while self.token.kind == "?":
            self._advance()
            right = self._expression(_POWER["<-"])
            node = Node("binary", node.start, right.end, "?", (node, right))
        return node

    def _empty(self) -> Node:
        return Node("empty", self._end, self._end)


def _atom(token: Token) -> Node:
    return Node(token.kind, token.start, token.end, token.value)
