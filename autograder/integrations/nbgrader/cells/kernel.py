"""Runs cells in one namespace, as a kernel would. Lives on the confined side, so nothing here is trusted."""

from __future__ import annotations
import __future__

import ast
import decimal
import inspect
import linecache
import numbers
import os
import random
import sys
import threading
import traceback
from types import ModuleType
from typing import Any, TextIO

import numpy as np
from IPython.core.interactiveshell import ExecutionInfo

from autograder.kit.cells import as_python
from autograder.kit.untrusted.denials import DENIALS
from autograder.kit.untrusted.shell import shell, use_ipython

_MASTER = "<master cell"
_NO_DETAILS = ExecutionInfo.__new__(ExecutionInfo)


class _Errors:
    """Standard error. It notes what a test writes here, which is neither a warning nor from the student's code."""

    def __init__(self, stream: TextIO, own_files: set[str]) -> None:
        self._stream, self._own_files = stream, own_files
        self.is_written = False

    def write(self, text: str) -> int:
        if text.strip() and not self.is_written and threading.current_thread() is threading.main_thread():
            frames = [frame for frame, _ in traceback.walk_stack(sys._getframe(1))]
            modules = {frame.f_globals.get("__name__") for frame in frames}
            self.is_written = (
                self._own_files.isdisjoint(os.path.abspath(frame.f_code.co_filename) for frame in frames)
                and modules.isdisjoint(("warnings", "_py_warnings"))
                and ("unittest.runner" not in modules or text.startswith("FAILED"))
            )
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Kernel:
    def __init__(self, own_files: set[str]) -> None:
        self.main = sys.modules["__main__"] = ModuleType("__main__")
        self.errors = _Errors(sys.stderr, own_files)
        sys.stderr = self.errors
        use_ipython("__main__")
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            vars(pyplot)["show"] = lambda *args, **options: _close_figures()
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        self.statements: list[ast.stmt] = []
        self.own_lines: list[str] = []
        self.random_state: tuple[Any, Any, Any] | None = None
        self.failed_line: int | None = None
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.cells = 0

    def open(self, code: str, own_file: str, first_line: int, stop_at: int | None) -> None:
        self.restore_random_state()
        _close_figures()
        self.cells += 1
        shell.begin_cell(code, self.cells)
        shell.events.trigger("pre_run_cell", _NO_DETAILS)  # %autoreload waits for this.
        self.errors.is_written, self.failed_line = False, None
        self.file = own_file if first_line else f"{_MASTER} {self.cells}>"
        lines = [f"{line}\n" for line in code.split("\n")]
        if first_line:
            self.own_lines += ["\n"] * (first_line - 1 - len(self.own_lines)) + lines
        # Tests like to call inspect.getsource.
        linecache.cache[self.file] = (0, None, self.own_lines if first_line else lines, self.file)
        self.statements = ast.parse("\n" * (first_line - 1) + as_python(code), self.file).body
        self.is_muted = code.rstrip().endswith(";")
        if stop_at is not None:
            stopped = self.statements[stop_at : stop_at + 1]
            cleanup = stopped[0].finalbody if stopped and isinstance(stopped[0], ast.Try) else []
            self.statements[stop_at:] = cleanup

    def run_statement(self) -> Any:
        statement, shell.caught = self.statements.pop(0), None
        if isinstance(statement, ast.Expr) and not self.statements and not self.is_muted:
            code = compile(ast.Expression(statement.value), self.file, "eval", self.flags, dont_inherit=True)
        else:
            code = compile(ast.Module([statement], []), self.file, "exec", self.flags, dont_inherit=True)
        self.flags |= code.co_flags & __future__.annotations.compiler_flag
        try:
            with DENIALS.statement(statement):
                value = eval(code, vars(self.main))
                if code.co_flags & inspect.CO_COROUTINE:
                    value = shell.loop_runner(value)
                if shell.caught:
                    raise shell.caught
        except BaseException as error:
            frames = traceback.walk_tb(error.__traceback__)
            self.failed_line = next((line for frame, line in frames if frame.f_code.co_filename == self.file), None)
            raise
        finally:
            torch = sys.modules.get("torch")
            self.random_state = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()
        shell.end_cell(value)
        return value

    def restore_random_state(self) -> None:
        """The program reseeds for each cell, but a notebook seeds in one cell and draws in the next."""
        if self.random_state:
            python_state, numpy_state, torch_state = self.random_state
            random.setstate(python_state)
            np.random.set_state(numpy_state)
            if torch_state is not None:
                sys.modules["torch"].set_rng_state(torch_state)


_kernel: _Kernel | None = None


def open_cell(module: ModuleType, code: str, first_line: int, stop_at: int | None, own_files: list[str]) -> int:
    """Return how many statements there are to run. With `stop_at`, the cell ends as if interrupted in that one."""
    global _kernel
    _kernel = _kernel or _Kernel({str(module.__file__), *map(os.path.abspath, own_files)})
    _kernel.open(code, str(module.__file__), first_line, stop_at)
    return len(_kernel.statements)


def run_statement(module: ModuleType, reading: str) -> Any:
    """The cell's last one gives its value as `text`, or its `credit` and whether it wrote an error, or nothing."""
    assert _kernel
    value = _kernel.run_statement()
    if _kernel.statements or not reading:
        return None
    if reading == "text":
        return _as_text(value)
    return _as_credit(value), _kernel.errors.is_written


def failed_line(module: ModuleType) -> int | None:
    return _kernel.failed_line if _kernel else None


def skipped_commands(module: ModuleType) -> list[str]:
    return shell.skipped


def _close_figures() -> None:
    """Jupyter does so once it has shown them, so the next plot starts on empty axes."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _as_credit(value: Any) -> bool | float | None:
    """A verdict, a number of points, or None for a value that is neither."""
    if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
        value = value.item() if value.numel() == 1 else bool(value.all()) if "bool" in str(value.dtype) else None
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.item() if value.size == 1 else bool(value.all()) if value.dtype == bool else None
    if isinstance(value, bool):
        return value
    if isinstance(value, (numbers.Real, decimal.Decimal)):
        return float(value)
    if type(value).__module__.startswith("unittest."):
        result = getattr(value, "result", value)
        return bool(result.wasSuccessful()) if hasattr(result, "wasSuccessful") else None
    return not value.failed if (type(value).__module__, type(value).__name__) == ("doctest", "TestResults") else None


def _as_text(value: Any) -> str:
    """As autotest templates expect it: a type by its dotted name, and a string ready to go between quotes."""
    if isinstance(value, type):
        return f"{value.__module__}.{value.__qualname__}".removeprefix("builtins.")
    if isinstance(value, str):
        return value.encode("unicode_escape").decode().replace('"', '\\"').replace("'", "\\'")
    return repr(value)
