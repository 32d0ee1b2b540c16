"""One notebook's run, as the trusted side sees it: a cell at a time, and on again after a hang or a crash."""

from __future__ import annotations

import contextlib
import pickle
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.integrations.nbgrader.cells import kernel
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped, out_of_memory
from autograder.kit.protocol import wire
from autograder.kit.protocol.replies import Reply
from autograder.languages.python.notebook import without_magics

_WRITES_FILE = re.compile(r"\s*%%(?:writefile|file) +(-a +|--append +)?[\"']?([^\n\"']+?)[\"']? *\n")
EMULATED_MAGIC = re.compile(r"%(cd|env|run) +(?!.*\.ipynb)(.+)")
_GARBLED = "Your code interfered with the connection to the checker."
# Each may cost a whole time limit. A test's own first stop does not count, since the master bounds those.
_MOST_STOPS = 6


@dataclass
class _Cell:
    code: str
    first_line: int
    # The statement in which it hung or died.
    stop_at: int | None = None


def as_python(code: str) -> str:
    if found := _WRITES_FILE.match(code):
        return _calling(kernel.write_file, found[2], code[found.end() :] + "\n", "a" if found[1] else "w")
    return without_magics(code, translate=_line_magic)


def _line_magic(line: str) -> str | None:
    found = EMULATED_MAGIC.match(line)
    return _calling(kernel.line_magic, *found.groups()) if found else None


def _calling(function: Callable[..., None], *arguments: str) -> str:
    return f"__import__({kernel.__name__!r}, fromlist=['*']).{function.__name__}{arguments!r}"


class NotebookRun:
    def __init__(self, sandbox: Program) -> None:
        self._sandbox = sandbox
        self._history: list[_Cell] = []
        self._is_lost = False
        self._stops = 0

    def run(self, code: str, first_line: int = 0, reading: str = "") -> Reply:
        """Raises Stopped. The next cell then finds a new process, in the state that an interrupt would have left."""
        self._recover()
        cell = _Cell(as_python(code), first_line)
        self._history.append(cell)
        try:
            return self._run(cell, reading)
        except Stopped:
            self._stops += reading != "credit"
            raise

    def post_mortem(self) -> tuple[int | None, str]:
        """The line of the last cell that failed, and the start of what it printed."""
        with contextlib.suppress(Stopped):
            line = self._call(kernel.failed_line).payload
            return line if type(line) is int else None, self._sandbox.afterthoughts()[1]
        return None, ""

    def _recover(self) -> None:
        while self._is_lost:
            if self._stops >= _MOST_STOPS:
                raise Stopped(
                    "crashed", f"It was not run, since your notebook had hung or crashed {self._stops} times."
                )
            self._is_lost = False
            try:
                for cell in self._history:
                    self._run(cell, "")
            except Stopped:
                self._stops += 1

    def _run(self, cell: _Cell, reading: str) -> Reply:
        self._sandbox.begin_check(0)
        index = 0
        try:
            reply = self._call(kernel.open_cell, cell.code, cell.first_line, cell.stop_at)
            if reply.kind != "returned":
                return reply
            if type(number := reply.payload) is not int:
                raise self._abandon(_GARBLED)
            reply = Reply("returned", None, None, b"")
            while index < number and reply.kind == "returned":
                reply = self._call(kernel.run_statement, reading)
                index += 1
            return reply
        except Stopped:
            if cell.stop_at is not None and index >= cell.stop_at:
                cell.code = ""  # Even its clean-up hangs.
            cell.stop_at = index
            raise

    def _call(self, function: Callable[..., Any], *args: Any) -> Reply:
        try:
            reply = self._sandbox.call(pickle.dumps(function), wire.encode((args, {})), [])
        except Stopped:
            self._is_lost = True
            raise
        if reply.kind not in ("returned", "raised"):
            raise self._abandon(_GARBLED)
        if reply.kind == "raised" and reply.payload[0] == "MemoryError":
            raise self._abandon(out_of_memory(self._sandbox.config.limits), reply.line)
        return reply

    def _abandon(self, cause: str, line: int | None = None) -> Stopped:
        self._sandbox.close()
        self._is_lost = True
        return Stopped("crashed", cause, line)
