"""Splits a Python file into top-level statements, also where some of them are not valid Python."""

from __future__ import annotations

import ast
import re
import warnings
from dataclasses import dataclass, replace

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_DEFINITION = re.compile(r"^[ \t]*(?:async[ \t]+)?(?:def|class)[ \t]+(\w+)", re.MULTILINE)
_METHOD = re.compile(r"([ \t]+)(?:async[ \t]+)?def[ \t]+\w")
_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = re.compile(r"never closed|unterminated triple|unexpected EOF|EOF while")
# How many lines that look like new statements a string or bracket may span in a file with an error.
_MAX_JOINS = 200
_NEVER_IN_BRACKETS = re.compile(r"(def|class|import|while|try|with)\b")
# Second attempts at a piece may read the file this many times over, and this many characters in all.
_MAX_REREADS, _MAX_REREAD_CHARACTERS = 100, 1_000_000
_MAX_BROKEN = 10_000
# Before 3.12, Python reads an f-string again for each field in it.
_F_STRING, _MAX_BRACES_TIMES_LENGTH = re.compile(r"""\b(fr?|rf)['"]""", re.IGNORECASE), 10**9


@dataclass(frozen=True)
class Broken:
    """Lines that are not valid Python."""

    name: str | None
    kind: str
    message: str
    line: int


def dotted_parts(node: ast.AST) -> list[str]:
    """Return the parts of a name that is read, such as `np.linalg.inv`. Return none for any other node."""
    attributes = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    return [node.id, *attributes[::-1]] if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) else []


def split(source: str) -> list[ast.stmt | Broken]:
    """The file's statements in order, with their own line numbers."""
    whole = parse(source)
    if not isinstance(whole, SyntaxError):
        return _one_name_per_import(whole)
    lines = source.split("\n")
    pieces: list[ast.stmt | Broken] = []
    cutter = _Cutter(lines, min(_MAX_REREADS * len(source), _MAX_REREAD_CHARACTERS))
    start = broken = 0
    while start < len(lines):
        if broken == _MAX_BROKEN:
            return [*pieces, Broken(None, "SyntaxError", "there are too many errors to read any further", start + 1)]
        end, parsed = cutter.piece_at(start)
        if isinstance(parsed, SyntaxError):
            broken += 1
            pieces += _mended_class(lines, start, end) or [_broken(lines, start, end, parsed)]
        else:
            pieces += _one_name_per_import([ast.increment_lineno(statement, start) for statement in parsed])
        start = end
    return pieces


def _broken(lines: list[str], start: int, end: int, error: SyntaxError, added_lines: int = 0) -> Broken:
    name, offset = _DEFINITION.search("\n".join(lines[start:end])), start - added_lines
    line = max(start + 1, min(offset + (error.lineno or 1), end))
    return Broken(name[1] if name else None, type(error).__name__, _reword(error.msg, offset), line)


def _mended_class(lines: list[str], start: int, end: int) -> list[ast.stmt | Broken]:
    """The class, with each method that is not valid Python made to raise its error. Empty if that is not enough."""
    first = next((line for line in lines[start:end] if not line.startswith("@")), "")
    methods = [found for line in lines[start:end] if (found := _METHOD.match(line))]
    if not (first.startswith("class ") and methods):
        return []
    indent, mended = methods[0][1], lines[start:end]
    members = [
        n for n in range(start, end) if lines[n].startswith(indent) and _STARTS_STATEMENT.match(lines[n], len(indent))
    ]
    faults: list[ast.stmt | Broken] = []
    for begin, stop in zip(members, [*members[1:], end]):
        parsed = parse("\n".join(["class _:", *lines[begin:stop]])) if _METHOD.match(lines[begin]) else None
        if isinstance(parsed, SyntaxError):
            fault = _broken(lines, begin, stop, parsed, added_lines=1)
            faults.append(replace(fault, name=None))
            mended[begin - start : stop - start] = [""] * (stop - begin)
            stand_in = f"def {fault.name}(*_, **__): raise {fault.kind}({fault.message!r})"
            mended[fault.line - 1 - start] = indent + stand_in
    whole = parse("\n".join(mended))
    if isinstance(whole, SyntaxError):
        return []
    return [*faults, *(ast.increment_lineno(statement, start) for statement in whole)]


class _Cutter:
    """Once its allowance is spent it cuts at the margin alone, so no file takes more than linear time."""

    def __init__(self, lines: list[str], allowance: int) -> None:
        self._lines, self._allowance = lines, allowance

    def piece_at(self, start: int) -> tuple[int, list[ast.stmt] | SyntaxError]:
        lines = self._lines
        end = _next_start(lines, start)
        first = parse("\n".join(lines[start:end]))
        if not isinstance(first, SyntaxError) or self._allowance <= 0:
            return end, first
        stray = start + (first.lineno or 1) - 1
        is_misplaced = isinstance(first, IndentationError) and not first.msg.startswith("expected an indented block")
        if is_misplaced and start < stray < end and _DEFINITION.match(lines[stray]):
            # A `def` with a space before it is not the fault of the function above.
            self._reread(stray, end)
            return stray, parse(self._reread(start, stray))
        return self._joined(start, end, first) or (end, first)

    def _joined(self, start: int, end: int, error: SyntaxError) -> tuple[int, list[ast.stmt]] | None:
        """The piece with those after it, if they finish its string, bracket or line."""
        lines = self._lines
        for _ in range(_MAX_JOINS):
            if end >= len(lines) or self._allowance <= 0:
                break
            if not (_UNFINISHED.search(error.msg) or lines[end - 1].endswith("\\")):
                break
            if "never closed" in error.msg and _NEVER_IN_BRACKETS.match(lines[end]):
                break
            shorter, end = end, _next_start(lines, end)
            added = self._reread(shorter, end)
            if "unterminated triple" in error.msg and '"""' not in added and "'''" not in added:
                continue
            joined = parse(self._reread(start, end))
            if not isinstance(joined, SyntaxError):
                return end, joined
            error = joined
        return None

    def _reread(self, start: int, end: int) -> str:
        text = "\n".join(self._lines[start:end])
        self._allowance -= len(text) + 1
        return text


def _next_start(lines: list[str], start: int) -> int:
    decorated = lines[start].startswith("@")
    for number in range(start + 1, len(lines)):
        if _STARTS_STATEMENT.match(lines[number]):
            if not decorated:
                return number
            decorated = lines[number].startswith("@")
    return len(lines)


def parse(source: str) -> list[ast.stmt] | SyntaxError:
    if source.count("{") * len(source) > _MAX_BRACES_TIMES_LENGTH and _F_STRING.search(source):
        return SyntaxError("this statement is too long, and has too many braces")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source + "\n").body
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError("this code is too deeply nested, or holds characters that Python cannot read")


def _reword(message: str, offset: int) -> str:
    return re.sub(r"\bline (\d+)", lambda found: f"line {int(found[1]) + offset}", message)


def _one_name_per_import(statements: list[ast.stmt]) -> list[ast.stmt | Broken]:
    """So that `import missing, numpy` still gives numpy."""
    result: list[ast.stmt | Broken] = []
    for statement in statements:
        if isinstance(statement, ast.Import):
            result += [ast.copy_location(ast.Import([name]), statement) for name in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            origin, level = statement.module, statement.level
            result += [ast.copy_location(ast.ImportFrom(origin, [name], level), statement) for name in statement.names]
        else:
            result.append(statement)
    return result
