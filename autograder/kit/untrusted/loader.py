"""Loads a student's file one statement at a time, and keeps whatever loads. Runs on the confined side."""

from __future__ import annotations
import __future__

import ast
import contextlib
import importlib
import inspect
import itertools
import os
import re
import sys
import traceback
from collections.abc import Collection
from types import ModuleType
from typing import Any, Callable

from autograder.kit.protocol.messages import LoadProblem, LoadStep, Start
from autograder.kit.results import Location
from autograder.kit.statements import DEFINITIONS, Broken, split
from autograder.kit.untrusted.denials import DENIALS
from autograder.kit.untrusted.forbid import Forbidden, Guard
from autograder.kit.untrusted.overwritten import Overwritten


class Loader:
    """`announce` is called before any step that could hang, so that the step can be skipped next time."""

    def __init__(self, start: Start, announce: Callable[[LoadStep], None]) -> None:
        name = start.entry.removesuffix(".py")
        if name in sys.modules or name in getattr(sys, "stdlib_module_names", ()):
            name = "submission"  # An assignment called `statistics` must not hide the library.
        self.module = sys.modules[name] = ModuleType(name)
        self.entry = start.entry
        self.module.__file__ = self.path = os.path.join(start.scratch, start.entry)
        self.sources = {os.path.join(start.scratch, *source.split("/")): source for source in start.sources}
        self.announce = announce
        self.problems: list[LoadProblem] = []
        self.flags = 0
        self.guard = Guard(list(start.forbid), start.scratch)
        self.guard.install(self.module.__dict__)

    def load(self, source: str, skip: Collection[int], essentials_only: bool) -> None:
        pieces = split(source)
        uses = self.guard.uses(piece for piece in pieces if not isinstance(piece, Broken))
        self.problems += [LoadProblem("forbidden", rule, self.at(line)) for line, rule in sorted(set(uses))]
        overwritten = Overwritten(self.module.__dict__)
        for step, piece in enumerate(pieces):
            if isinstance(piece, Broken):
                self.note_broken(piece)
            elif step not in skip and (not essentials_only or _is_essential(piece)):
                self.run(step, piece)
                overwritten.note(piece)
        self.problems += [LoadProblem("overwrites", name, self.at(line)) for line, name in overwritten.restore()]
        # A library imported inside a function should not use up that function's time.
        for step, (line, library) in enumerate(_inner_imports(source), 1):
            if -step not in skip and library not in sys.modules and not os.path.exists(f"{library}.py"):
                self.announce(LoadStep(-step, True, self.at(line)))
                with contextlib.suppress(Exception):
                    importlib.import_module(library)

    def at(self, line: int) -> Location:
        return Location(self.entry, line)

    def locate(self, error: BaseException) -> Location | None:
        """Return the last line of the work that an error passed through."""
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            frames.append((str(error.filename), error.lineno or 0))
        own = [(self.sources[file], line) for file, line in frames if file in self.sources and type(line) is int]
        return Location(*own[-1]) if own else None

    def first_line(self, function: Any) -> Location | None:
        code = getattr(function, "__code__", None)
        file = code and self.sources.get(code.co_filename)
        return Location(file, code.co_firstlineno) if code and file else None

    def run(self, step: int, statement: ast.stmt) -> None:
        try:
            flags = self.flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # As in a notebook.
            code = compile(ast.Module([statement], []), self.path, "exec", flags, dont_inherit=True)
        except (SyntaxError, RecursionError) as error:
            line = getattr(error, "lineno", None) or statement.lineno
            name = statement.name if isinstance(statement, DEFINITIONS) else None
            self.note_broken(Broken(name, "SyntaxError", getattr(error, "msg", "too deeply nested"), line))
            return
        self.flags |= code.co_flags & __future__.annotations.compiler_flag
        if not _runs_nothing(statement):
            self.announce(LoadStep(step, _imports(statement), self.at(statement.lineno)))
        try:
            with DENIALS.statement(statement):
                result = eval(code, self.module.__dict__)
                if code.co_flags & inspect.CO_COROUTINE:
                    importlib.import_module("asyncio").run(result)
        except MemoryError:
            raise  # What it holds would starve the functions, so the file is loaded anew without this statement.
        except BaseException as error:
            where = (self.locate(error) if _imports(statement) else None) or self.at(statement.lineno)
            kind = "forbidden" if isinstance(error, Forbidden) else "raised"
            self.problems.append(LoadProblem(kind, message_of(error), where, type(error).__name__))
            if isinstance(statement, ast.FunctionDef):
                self.run_without_annotations(statement)

    def run_without_annotations(self, function: ast.FunctionDef) -> None:
        """A type hint that names something unknown should not cost the function."""
        flags = __future__.annotations.compiler_flag
        with contextlib.suppress(Exception):
            exec(compile(ast.Module([function], []), self.path, "exec", flags, True), self.module.__dict__)

    def note_broken(self, piece: Broken) -> None:
        self.problems.append(LoadProblem("raised", piece.message, self.at(piece.line), piece.kind))

        def unusable(*args: Any, **kwargs: Any) -> None:
            kind = SyntaxError if piece.kind == "SyntaxError" else IndentationError
            raise kind(piece.message, (self.path, piece.line, None, None))

        if piece.name:
            self.module.__dict__.setdefault(piece.name, unusable)


def message_of(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)[:1000]
    except Exception:
        return ""


def _runs_nothing(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef):
        header = [statement.args, *([statement.returns] if statement.returns else [])]
        calls = (isinstance(node, (ast.Call, ast.Pow, ast.comprehension)) for part in header for node in ast.walk(part))
        return not statement.decorator_list and not any(calls)
    if isinstance(statement, ast.Import):
        return statement.names[0].name in sys.modules
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _imports(statement: ast.stmt) -> bool:
    body = statement.body if isinstance(statement, ast.Try) else [statement]
    return any(isinstance(part, (ast.Import, ast.ImportFrom)) for part in body)


def _is_essential(statement: ast.stmt) -> bool:
    if isinstance(statement, (ast.Assign, ast.AnnAssign)):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, DEFINITIONS) or _imports(statement)


def _inner_imports(source: str) -> list[tuple[int, str]]:
    return [
        (source.count("\n", 0, found.start()) + 1, found[1])
        for found in itertools.islice(re.finditer(r"^[ \t]+(?:import|from) +([\w.]+)", source, re.MULTILINE), 50)
    ]
