"""One of a student's R functions, and the ways in which a row of the table finds its edits in it."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator

from autograder.kit.slips.code import Change, Splice
from autograder.kit.slips.rows import each_and_all
from autograder.languages.r.syntax import Node, Statement, assigned, assignment, bare, parse, walk
from autograder.languages.r.tokens import spelt

_PLACEHOLDER = re.compile(r"\b[A-D]\b")
_LOOPS = ("for", "while", "repeat")


class Code:
    """Offsets are those of the whole file."""

    def __init__(self, source: str, statement: Statement) -> None:
        self._source, self.statement = source, statement
        self.nodes = list(walk(statement.node))
        self.functions = [node for node in self.nodes if node.kind == "function"]
        # What stands on the left of an assignment.
        self.targets = {node.parts[node.value.endswith(">")] for node in self.nodes if assignment(node)}
        self.text = self.of(statement.node)

    def of(self, node: Node) -> str:
        return self._source[node.start : node.end]

    def changed(self, change: Change) -> str:
        """Return the text of the definition with this change."""
        text, offset = self.text, self.statement.node.start
        for start, end, new in sorted(change, reverse=True):
            text = text[: start - offset] + new + text[end - offset :]
        return text

    def line_at(self, offset: int) -> int:
        return self.statement.line + self._source.count("\n", self.statement.node.start, offset)

    def put(self, node: Node, template: str, **parts: Node) -> Splice:
        """Return the splice that puts a template in a node's place, with brackets wherever they may be needed."""
        text = _PLACEHOLDER.sub(lambda found: _operand(parts[found[0]], self.of(parts[found[0]])), template)
        return Splice(node.start, node.end, _operand(_parsed(template), text))


Finder = Callable[[Code], Iterator[Change]]


def shape(pattern: str, *replacements: str) -> Finder:
    """Replace code of a shape such as "A - B", where each of the capitals A to D stands for any expression."""

    def find(code: Code) -> Iterator[Change]:
        wanted = _parsed(pattern)
        places = [(node, parts) for node in code.nodes if _matches(code, wanted, node, parts := dict[str, Node]())]
        for new in replacements:
            yield from each_and_all([code.put(node, new, **parts) for node, parts in places])

    return find


def signs(*groups: str) -> Finder:
    """Replace an operator by each other one in its group, such as "< <="."""
    swaps = [shape(f"A {old} B", f"A {new} B") for old, new in _swaps(groups)]
    return lambda code: (change for find in swaps for change in find(code))


def words(*groups: str) -> Finder:
    """Replace the name of a function, called or passed on, by each other name in its group, such as "min max"."""

    def find(code: Code) -> Iterator[Change]:
        for old, new in _swaps(groups):
            names = (node for node in code.nodes if (node.kind, node.value) == ("name", old))
            yield from each_and_all([Splice(node.start, node.end, new) for node in names])

    return find


def around(functions: str, *replacements: str) -> Finder:
    """Replace each call of one of these functions, which a replacement calls `A`."""

    def find(code: Code) -> Iterator[Change]:
        for new in replacements:
            yield from each_and_all([code.put(call, new, A=call) for call in _calls(code, functions)])

    return find


def switch(functions: str, argument: str) -> Finder:
    """Turn an option of these functions on, or else over."""

    def splice(code: Code, call: Node) -> Splice:
        given = dict(call.arguments).get(argument)
        return code.put(given, "!A", A=given) if given else _added(call, f"{argument} = TRUE")

    return lambda code: each_and_all([splice(code, call) for call in _calls(code, functions)])


def other_margin(code: Code) -> Iterator[Change]:
    """Swap 1 and 2 in `apply` and `sweep`."""
    calls = _calls(code, "apply sweep prop.table proportions")
    margins = (dict(call.arguments).get("MARGIN") or call.parts[2] for call in calls if len(call.parts) > 2)
    return each_and_all([code.put(margin, "3 - A", A=margin) for margin in margins if margin.kind == "number"])


def kept_dimensions(code: Code) -> Iterator[Change]:
    """Add `drop = FALSE` where a matrix is indexed."""
    indexed = (node for node in code.nodes if (node.kind, node.value) == ("call", "[") and len(node.names) > 1)
    bare_ones = (node for node in indexed if node not in code.targets and "drop" not in node.names)
    return each_and_all([_added(node, "drop = FALSE") for node in bare_ones])


def return_in_loop(code: Code) -> Iterator[Change]:
    """Move a `return` from the end of a loop, or from an `else` there, to after the loop."""
    for loop in (node for node in code.nodes if node.kind in _LOOPS):
        last = _last(loop.parts[-1])
        last = _last(last.parts[2]) if last.kind == "if" and len(last.parts) == 3 else last
        if last.called == "return" and last.end < loop.end:
            yield [Splice(last.start, last.end, "NULL"), Splice(loop.end, loop.end, f"; {code.of(last)}")]


def short_return(code: Code) -> Iterator[Change]:
    """Have `return(a + b) / 2` return all of it."""
    for node in (node for node in code.nodes if node.kind == "binary" and not assignment(node)):
        if code.of(node).startswith("return") and any(
            n.called == "return" and n.start == node.start for n in walk(node)
        ):
            yield [Splice(node.start, node.end, f"return({code.of(node).removeprefix('return')})")]


def no_value(code: Code) -> Iterator[Change]:
    """End a function with one of its variables, where it ends in a loop, an assignment or printing."""
    for function in code.functions:
        last = _last(body := function.parts[-1])
        if last.called in ("cat", "message", "writeLines") and len(last.parts) == 2:
            yield [code.put(last, "A", A=last.parts[1])]
        is_idle = last.kind in _LOOPS or (last.kind == "if" and len(last.parts) == 2) or assignment(last)
        if is_idle or last.called in ("cat", "message", "print", "writeLines"):
            for name in reversed(assigned(body)):
                yield [Splice(last.start, last.end, f"{{ {code.of(last)}; {spelt(name)} }}")]


def lost_results(code: Code) -> Iterator[Change]:
    """Assign what a statement such as `append(x, 1)` gives to its first operand."""
    results = {_last(function.parts[-1]) for function in code.functions}
    bodies = (node.parts if node.kind == "{" else node.parts[-1:] for node in code.nodes if node.kind in ("{", *_LOOPS))
    splices = []
    for node in (statement for body in bodies for statement in body if statement not in results):
        is_sum = node.is_operator("+", "-", "*", "/", "==")
        first = node.parts[0] if is_sum else node.parts[1] if node.called and node.names else None
        if first and first.kind in ("name", "call") and node.called not in ("return", "print", "cat", "stop"):
            value = node.parts[1] if node.value == "==" else node
            splices.append(Splice(node.start, node.end, f"{code.of(first)} <- {code.of(value)}"))
    return each_and_all(splices)


def _last(body: Node) -> Node:
    return body.parts[-1] if body.kind == "{" and body.parts else body


def _calls(code: Code, functions: str) -> list[Node]:
    return [node for node in code.nodes if node.called in functions.split() and node.names]


def _added(call: Node, argument: str) -> Splice:
    return Splice(call.end - 1, call.end - 1, f", {argument}")


def _swaps(groups: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(old, new) for group in groups for old in group.split() for new in group.split() if new != old]


def _operand(node: Node, text: str) -> str:
    is_loose = node.kind in ("binary", "unary", "function", "if") and node.value not in ("$", "::")
    return f"({text})" if is_loose else text


def _matches(code: Code, wanted: Node, node: Node, parts: dict[str, Node]) -> bool:
    if wanted.kind == "name" and _PLACEHOLDER.fullmatch(wanted.value):
        first = parts.setdefault(wanted.value, node)
        return node.kind != "empty" and (first is node or bare(code.of(first)) == bare(code.of(node)))
    value = node.value.removesuffix("L") if node.kind == "number" else node.value
    is_alike = (wanted.kind, wanted.value, len(wanted.parts)) == (node.kind, value, len(node.parts))
    return (
        is_alike
        and wanted.names == node.names
        and all(_matches(code, *p, parts) for p in zip(wanted.parts, node.parts))
    )


@functools.cache
def _parsed(pattern: str) -> Node:
    (statement,) = parse(pattern)
    assert not statement.error_line, pattern
    return statement.node
