"""One thing that a check asks of the student's code, and the code with which a student can repeat a series of them."""

from __future__ import annotations

import ast
import inspect
import itertools
import keyword
import linecache
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.kit.checks.display import as_code, show_call
from autograder.kit.protocol import wire
from autograder.kit.protocol.messages import Raised, Reply, Returned
from autograder.kit.protocol.operations import COMPARISONS, SYMBOLS
from autograder.kit.values.encoding import Decoder

# These change nothing, so a student need not repeat them.
_READS = frozenset({"get", "vars", "getattr", "len", "bool", "str", "repr", "format", "hash", "contains", *COMPARISONS})
_FORMS = {
    **{name: f"{{0}} {symbol} {{1}}" for name, symbol in {**SYMBOLS, **COMPARISONS}.items()},
    **{f"r{name}": f"{{1}} {symbol} {{0}}" for name, symbol in SYMBOLS.items()},
    **{f"i{name}": f"{{0}} {symbol}= {{1}}" for name, symbol in SYMBOLS.items()},
    "neg": "-{0}",
    "pos": "+{0}",
    "invert": "~{0}",
    "contains": "{1} in {0}",
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
    "enter": "{0}.__enter__()",
    "exit": "{0}.__exit__(None, None, None)",
    "copy": "copy.copy({0})",
    "deepcopy": "copy.deepcopy({0})",
}
_MOST_LINES = 30


@dataclass
class Step:
    """`operation` is "function", "get", "set", "probe" or "run" with a `name`, or acts on the first argument."""

    operation: str
    name: str
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] | None = None
    arguments: bytes = b""
    # Of the data in the arguments. None if they hold none.
    fingerprint: int | None = None
    # How many steps just like it came before.
    repeat: int = 0
    has_objects: bool = False
    # See `Link.effects`.
    effects: tuple[bytes, ...] = ()
    reply: Reply | None = None
    error: BaseException | None = None

    @property
    def key(self) -> tuple[str, str, int | None, int]:
        """Equal for the same step of two runs of a check."""
        return self.operation, self.name, self.fingerprint, self.repeat


@dataclass(frozen=True)
class Code:
    text: str
    # Whether it has inputs, and all of them are in the text.
    is_complete: bool


class Shown:
    """Stands for an object in a value that is decoded only to be shown or summarised."""

    def __init__(self, text: str, number: int | None = None) -> None:
        self.text, self.number = text, number

    def __repr__(self) -> str:
        return self.text


class Showing:
    """Decodes objects without touching them. It collects the handles that it meets."""

    def __init__(self, link: Any = None, names: dict[int, str] | None = None) -> None:
        self._link, self._names = link, names or {}
        self.met: list[Shown] = []
        self.is_complete = True

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        _, kind, key, *rest = node
        parts = [decoder.value(part, depth + 1) for part in _nodes_in(node)]
        if kind in ("rich", "part", "record"):
            self.met += [Shown("result", key)] if kind == "rich" else []
            return parts[0]
        if kind == "name":
            return Shown(key.strip(":").rpartition(":")[2])
        if kind == "class":
            return Shown(self._class_name(key))
        if kind == "handle" or (kind == "error" and len(rest) == 3):
            label = self._class_name(rest[0] if rest else key)
            self.met.append(Shown(self._names.get(key, f"<{label} object>"), key))
            return self.met[-1]
        text = rest[-1] if kind == "copy" else _source_of(self._link.lender.lent[key]) if self._link else ""
        self.is_complete &= bool(text)
        return Shown(text or f"<the check's {rest[0] if kind == 'lent' and rest else 'object'}>")

    def _class_name(self, number: int) -> str:
        return str(self._link.class_name(number)) if self._link else "an"


def _nodes_in(node: list[Any]) -> list[Any]:
    """Return the values inside an object's node, which may have bytes after the tree."""
    places = {"rich": [4], "part": [3], "record": [4], "copy": [2, 3], "errors": [4]}.get(node[1], [])
    places = ([4] if len(node) == 6 else [3, 4]) if node[1] == "error" else places
    return [node[place] for place in places]


def shown_value(encoded: bytes, link: Any = None) -> Any:
    """Decode a value again, with a Shown for each object in it."""
    return wire.decode(encoded, objects=Showing(link))


def code_for(last: Step, earlier: Sequence[Step], link: Any) -> Code:
    """Return the last step as code, after those earlier ones that made or changed its objects."""
    steps, names, lines, is_complete = _leading_to(last, earlier, link), dict[int, str](), [], True
    if last.operation == "next" and isinstance(last.error, StopIteration):
        steps = [step for step in steps if step.operation != "next" or step.arguments != last.arguments]
        steps.append(Step("list", "", arguments=last.arguments))
    for step in steps:
        showing = Showing(link, names)
        text = _expression(step, showing)
        is_complete &= showing.is_complete and all(shown.number in names for shown in showing.met)
        if step is steps[-1]:
            lines.append(text)
        elif isinstance(step.reply, Raised):
            lines.append(f"try: {text}\nexcept Exception: pass")
        elif line := _naming(step, text, names, link):
            lines.append(line)
    repeats = [(line, len(list(same))) for line, same in itertools.groupby(lines[:-1])]
    lines[:-1] = [
        f"for _ in range({n}): {line}" if n > 1 and "\n" not in line else "\n".join([line] * n) for line, n in repeats
    ]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES // 2 : -_MOST_LINES // 2], is_complete = ["# ... more steps"], False
    return Code("\n".join(lines), is_complete and any(step.fingerprint is not None for step in steps))


def _leading_to(last: Step, earlier: Sequence[Step], link: Any) -> list[Step]:
    def numbers(encoded: bytes) -> set[int | None]:
        if encoded:
            wire.decode(encoded, objects=(showing := Showing(link)))
        return {shown.number for shown in showing.met} if encoded else set()

    steps, needed = [last], numbers(last.arguments)
    for step in reversed(list(itertools.takewhile(lambda step: step is not last, earlier))):
        used, made = numbers(step.arguments), numbers(step.reply.encoded if isinstance(step.reply, Returned) else b"")
        # A call of a method has the method's handle as its argument, and reading the method has the object's.
        if (used | made) & needed or (step.operation == "call" and _owner_in(step, earlier, needed, numbers)):
            steps.append(step)
            needed |= used
    return steps[::-1]


def _owner_in(call: Step, earlier: Sequence[Step], needed: set[int | None], numbers: Any) -> bool:
    reads = (step for step in earlier if step.operation == "getattr" and isinstance(step.reply, Returned))
    return any(numbers(read.arguments) & needed for read in reads if read.reply.value is call.args[0])  # type: ignore[union-attr]


def _expression(step: Step, showing: Showing) -> str:
    name = step.name.rpartition(":")[2]
    if step.operation in ("get", "run"):
        return step.name if step.operation == "run" else name
    if step.operation == "set":
        return f"{name} = {as_code(wire.decode(step.arguments, objects=showing))}"
    args, kwargs = wire.decode(step.arguments, objects=showing)
    if step.operation in ("function", "probe"):
        remark = "  # the check's own function, which uses yours" if step.operation == "probe" else ""
        return show_call(name, args, kwargs) + remark
    if step.operation == "call":
        return show_call(as_code(args[0]), args[1:], kwargs)
    if step.operation in ("getattr", "setattr", "delattr"):
        text = f"{as_code(args[0])}.{args[1]}" + "".join(f" = {as_code(value)}" for value in args[2:])
        return f"del {text}" if step.operation == "delattr" else text
    if step.operation == "vars":
        return f"vars({as_code(args[0])})" + "".join(f"[{name!r}]" for name in args[1:])
    if step.operation in _FORMS:
        return _FORMS[step.operation].format(*map(as_code, args))
    return show_call(step.operation, args, kwargs)


def _naming(step: Step, text: str, names: dict[int, str], link: Any) -> str:
    """Name the objects in a step's answer. Return the step's line, which is empty if it needs none."""
    value = shown_value(step.reply.encoded, link) if isinstance(step.reply, Returned) else None
    new = [(path, shown) for path, shown in _places(value, "") if shown.number not in names]
    if step.operation in _READS or (step.operation == "iter" and not new):
        names.update({shown.number: text + path for path, shown in new if shown.number is not None})
        return ""
    if not new:
        return text
    stem = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", value.text[1:-8]).lower() if isinstance(value, Shown) else "result"
    stem = stem if stem.isidentifier() and not keyword.iskeyword(stem) and f"{stem}(" not in text else "result"
    name = next(
        n for n in (f"{stem}{count if count > 1 else ''}" for count in itertools.count(1)) if n not in names.values()
    )
    names.update({shown.number: name + path for path, shown in new if shown.number is not None})
    return f"{name} = {text}"


def _places(value: Any, path: str) -> Iterator[tuple[str, Shown]]:
    if isinstance(value, Shown) and value.number is not None:
        yield path, value
    elif type(value) in (list, tuple, dict):
        for key, item in itertools.islice(value.items() if type(value) is dict else enumerate(value), 100):
            yield from _places(item, f"{path}[{as_code(key)}]")


def _source_of(function: Any) -> str:
    """Return the text of a check's lambda, with the data that it uses written in, or else nothing."""
    if (
        not inspect.isfunction(function)
        or function.__name__ != "<lambda>"
        or function.__module__.startswith("_course_")
    ):
        return ""
    code = function.__code__
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    found = [node for node in ast.walk(tree) if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno]
    if len(found) != 1 or found[0].args.defaults:
        return ""
    variables = inspect.getclosurevars(function)
    used = {**variables.globals, **variables.nonlocals}
    texts = {name: _literal(value) for name, value in used.items() if not inspect.ismodule(value)}
    if not all(texts.values()):
        return ""
    for node in ast.walk(found[0]):
        if isinstance(node, ast.Name):
            node.id = texts.get(node.id, node.id)
    return ast.unparse(found[0])


def _literal(value: Any) -> str:
    try:
        wire.encode(value)
    except wire.Unsendable:
        return ""
    text = as_code(value)
    return f"({text})" if text.startswith("-") else text
