"""Loads a student's files one statement at a time, and keeps whatever loads. Runs on the confined side."""

from __future__ import annotations
import __future__

import ast
import builtins
import contextlib
import functools
import importlib
import inspect
import itertools
import os
import re
import sys
import threading
import traceback
from collections.abc import Sequence
from types import CodeType, ModuleType
from typing import Any, Callable, TypeVar

from autograder.kit.as_meant import as_meant, blanked_by
from autograder.kit.protocol.messages import Load, LoadProblem, LoadStep, Start
from autograder.kit.results import Location
from autograder.kit.statements import DEFINITIONS, Broken, split
from autograder.kit.untrusted.denials import DENIALS
from autograder.kit.untrusted.dependence import essentials
from autograder.kit.untrusted.follow_through import Replacements
from autograder.kit.untrusted.forbid import Forbidden, Guard
from autograder.kit.untrusted.overwritten import Overwritten
from autograder.kit.work import module_name

Piece = TypeVar("Piece", bound="ast.stmt | Broken")
_STEPS_IN_A_FILE = 10**7
_location = functools.lru_cache(256)(Location)


class Loader:
    """`announce` is called before any step that could hang, so that the step can be skipped next time."""

    def __init__(self, start: Start, announce: Callable[[LoadStep], None]) -> None:
        name = start.entry.removesuffix(".py")
        if name in sys.modules or name in getattr(sys, "stdlib_module_names", ()):
            name = "submission"  # An assignment called `statistics` must not hide the library.
        self.module = sys.modules[name] = ModuleType(name)
        self.entry, self._scratch = start.entry, start.scratch
        self.module.__file__ = self.path = os.path.join(start.scratch, start.entry)
        files = [start.entry, *start.sources]
        self.sources = {os.path.join(start.scratch, *file.split("/")): file for file in files}
        self.announce = announce
        self._own_names = "", module_name(start.entry)
        self.problems: list[LoadProblem] = []
        # Before any of the work has run, the only other code in its folder is the course's.
        walk = os.walk(start.scratch) if start.forbid else ()
        self._given = {os.path.join(folder, name) for folder, _, names in walk for name in names} - self.sources.keys()
        self.guard = Guard(list(start.forbid), lambda path: path.startswith(start.scratch) and path not in self._given)
        self.guard.cover_builtins(self.module.__dict__)
        self.guard.cover_libraries()
        self.replacements = Replacements()
        self._written = start.written
        self._forbids = bool(start.forbid)
        # These two are set only while the entry loads.
        self._request: Load | None = None
        self._step: LoadStep | None = None

    def load(self, source: str, request: Load) -> None:
        self._request, pieces = request, as_meant(source)
        for path, file in self.sources.items() if self._forbids else ():
            own = pieces if path == self.path else split(_text_of(path))
            uses = self.guard.uses(piece for piece in own if not isinstance(piece, Broken))
            self.problems += [LoadProblem("forbidden", rule, Location(file, line)) for line, rule in sorted(set(uses))]
        if "/" in self.entry:
            self.module = self._import(module_name(self.entry))
        else:
            self._run_forgivingly(self.module, pieces)
        for file in self._written:
            if file.endswith(".py") and file != self.entry:
                with contextlib.suppress(ImportError):  # A file of the student's may hide its folder.
                    self._import(module_name(file))
        # A library imported inside a function should not use up that function's time.
        others = {file: _text_of(path) for path, file in self.sources.items() if file in self._written}
        texts = {**others, self.entry: source}
        inner = [(Location(file, line), name) for file in texts for line, name in _inner_imports(texts[file])]
        for step, (where, library) in enumerate(inner, 1):
            top = os.path.join(self._scratch, library.partition(".")[0])
            is_own = os.path.exists(top) or os.path.exists(f"{top}.py")
            if -step not in request.skip and library not in sys.modules and not is_own:
                self._announce(LoadStep(-step, True, where))
                with contextlib.suppress(Exception):
                    importlib.import_module(library)
        self._request = self._step = None

    def seed(self, seed: int) -> None:
        """Seed the language's own generator. `Randomness` sees to Python's."""

    def has_line_for(self, name: str) -> bool:
        """Return whether a line of the entry starts with the name, as one that failed to set it does."""
        return bool(re.search(rf"^{re.escape(name)}\b", _text_of(self.path), re.MULTILINE))

    def sets_inside(self, name: str) -> bool:
        """Return whether an indented line of the entry sets the name."""
        return bool(re.search(rf"^[ \t]+{re.escape(name)} (=|<-) ", _text_of(self.path), re.MULTILINE))

    def module_named(self, name: str) -> ModuleType:
        """Return one of the work's modules. The empty name is the entry's."""
        return self.module if name in self._own_names else self._import(name)

    def _import(self, name: str) -> ModuleType:
        """Import a module as the work's own code does, which finds its own before a library of that name."""
        importer = {"__name__": "__main__", "__file__": self.path}
        module: ModuleType = builtins.__import__(name, importer, None, ["__name__"])
        return module

    def _run_forgivingly(self, module: ModuleType, pieces: list[ast.stmt | Broken]) -> None:
        """Run each statement of a file that students write, and note those that fail."""
        overwritten, file = Overwritten(module.__dict__), self.at(1, module).file
        for step, piece in self._steps(str(module.__file__), pieces):
            self.replacements.bind(module, file)
            if isinstance(piece, Broken):
                self.note_broken(module, piece)
            elif not _would_blank(piece, module):
                self.run(module, step, piece)
                overwritten.note(piece)
        for line, name in overwritten.restore():
            self.problems.append(LoadProblem("overwrites", name, self.at(line, module)))
        self.replacements.bind(module, file)

    def run_helper(self, module: ModuleType, source: str) -> None:
        """Run another file of the work as it is imported.

        In a work of several files, each of the student's loads as the entry does. Any other file fails as usual, but
        for a line that is denied or slow.
        """
        path, importing = str(module.__file__), self._step
        file = self.sources.get(path)
        if file != "_mistakes.py" and path not in self._given:  # The course's own code may use what it likes.
            self.guard.cover_builtins(module.__dict__)
        try:
            if self._written and file and file != "_mistakes.py":
                self._run_forgivingly(module, as_meant(source))
                return
            statements = ast.parse(source, path).body
            for step, statement in self._steps(path, statements):
                where = Location(file, statement.lineno) if file else None
                code = _compile(statement, module, is_first=statement is statements[0])
                if self._request and file and not _runs_nothing(statement):
                    self._announce(LoadStep(step, True, where))
                with DENIALS.statement(statement, forgive=True):
                    exec(code, module.__dict__)
        finally:
            if importing and importing is not self._step:
                self._announce(importing)

    def run_with_replacements(self, module: ModuleType, source: str) -> None:
        """Run the entry as a program, which its first error ends."""
        statements = ast.parse(source, self.path).body
        for statement in statements:
            self.replacements.bind(module, self.entry)
            exec(_compile(statement, module, is_first=statement is statements[0]), vars(module))

    def _steps(self, path: str, pieces: Sequence[Piece]) -> list[tuple[int, Piece]]:
        """Return the pieces of a file that are to run, each with its number in the whole work."""
        request = self._request
        if not request or path not in self.sources:
            return list(enumerate(pieces))
        steps = list(enumerate(pieces, list(self.sources).index(path) * _STEPS_IN_A_FILE))
        if request.essentials_from is not None:
            others = {word for other in self.sources if other != path for word in re.findall(r"\w+", _text_of(other))}
            needed = essentials([piece for piece in pieces if isinstance(piece, ast.stmt)], others)
            first = request.essentials_from
            steps = [(n, piece) for n, piece in steps if n < first or isinstance(piece, Broken) or piece in needed]
        return [(step, piece) for step, piece in steps if step not in request.skip]

    def _announce(self, step: LoadStep) -> None:
        if self._request and threading.current_thread() is threading.main_thread():
            self._step = step
            self.announce(step)

    def at(self, line: int, module: ModuleType | None = None) -> Location:
        return Location(self.sources.get(str(getattr(module, "__file__", "")), self.entry), line)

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
        return _location(file, code.co_firstlineno) if code and file else None

    def run(self, module: ModuleType, step: int, statement: ast.stmt) -> None:
        try:
            code = _compile(statement, module, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, is_first=not step % _STEPS_IN_A_FILE)
        except (SyntaxError, RecursionError) as error:
            line = getattr(error, "lineno", None) or statement.lineno
            name = statement.name if isinstance(statement, DEFINITIONS) else None
            self.note_broken(module, Broken(name, "SyntaxError", getattr(error, "msg", "too deeply nested"), line))
            return
        if not _runs_nothing(statement):
            self._announce(LoadStep(step, _imports(statement), self.at(statement.lineno, module)))
        try:
            with DENIALS.statement(statement):
                result = eval(code, module.__dict__)
                if code.co_flags & inspect.CO_COROUTINE:
                    importlib.import_module("asyncio").run(result)
        except MemoryError:
            raise  # What it holds would starve the functions, so the file is loaded anew without this statement.
        except BaseException as error:
            where = (self.locate(error) if _imports(statement) else None) or self.at(statement.lineno, module)
            kind = "forbidden" if isinstance(error, Forbidden) else "raised"
            self.problems.append(LoadProblem(kind, message_of(error), where, type(error).__name__))
            if isinstance(statement, ast.FunctionDef):
                self.run_without_annotations(module, statement)

    def run_without_annotations(self, module: ModuleType, function: ast.FunctionDef) -> None:
        """A type hint that names something unknown should not cost the function."""
        flags = __future__.annotations.compiler_flag
        with contextlib.suppress(Exception):
            exec(compile(ast.Module([function], []), str(module.__file__), "exec", flags, True), module.__dict__)

    def note_broken(self, module: ModuleType, piece: Broken) -> None:
        self.problems.append(LoadProblem("raised", piece.message, self.at(piece.line, module), piece.kind))

        def unusable(*args: Any, **kwargs: Any) -> None:
            kind = SyntaxError if piece.kind == "SyntaxError" else IndentationError
            raise kind(piece.message, (str(module.__file__), piece.line, None, None))

        if piece.name:
            module.__dict__.setdefault(piece.name, unusable)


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
    return _is_constant(statement)


def _would_blank(statement: ast.stmt, module: ModuleType) -> bool:
    """Return whether this is the stub's `x = ...`, left below the answer."""
    targets = blanked_by(statement)
    return bool(targets) and all(getattr(target, "id", "") in vars(module) for target in targets)


def _is_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _imports(statement: ast.stmt) -> bool:
    body = statement.body if isinstance(statement, ast.Try) else [statement]
    return any(isinstance(part, (ast.Import, ast.ImportFrom)) for part in body)


def _compile(statement: ast.stmt, module: ModuleType, flags: int = 0, *, is_first: bool) -> CodeType:
    if vars(module).get("annotations") is __future__.annotations:
        flags |= __future__.annotations.compiler_flag
    # Only the first string of a file is its docstring.
    body: list[ast.stmt] = [] if _is_constant(statement) and not is_first else [statement]
    code: CodeType = compile(ast.Module(body, []), str(module.__file__), "exec", flags, dont_inherit=True)
    return code


def _text_of(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def _inner_imports(source: str) -> list[tuple[int, str]]:
    return [
        (source.count("\n", 0, found.start()) + 1, found[1])
        for found in itertools.islice(re.finditer(r"^[ \t]+(?:import|from) +([\w.]+)", source, re.MULTILINE), 50)
    ]
