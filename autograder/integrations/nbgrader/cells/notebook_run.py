"""One notebook's run, as the trusted side sees it: a cell at a time, and on again after a hang or a crash."""

from __future__ import annotations

import contextlib
import importlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.kit.causes import Cause
from autograder.kit.errors import printable, shorten
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped, out_of_memory
from autograder.kit.protocol import wire
from autograder.kit.protocol.messages import Denied, Probe, Raised, Returned
from autograder.kit.results import Location

# Each may cost a whole time limit. A test's own first stop does not count, since the master bounds those.
_MOST_STOPS = 6


@dataclass
class _Cell:
    code: str
    first_line: int
    # The statement in which it hung or died.
    stop_at: int | None = None


class NotebookRun:
    def __init__(self, program: Program, own_files: list[str], kernel: str) -> None:
        """`own_files` are the student's modules, and `kernel` names the module that runs the cells."""
        self._kernel = importlib.import_module(kernel)
        self._program, self._own_files = program, own_files
        self._history: list[_Cell] = []
        self._is_lost = False
        self._stops = 0

    def run(self, code: str, first_line: int = 0, reading: str = "") -> Returned | Raised:
        """Raises Stopped. The next cell then finds a new process, in the state that an interrupt would have left."""
        self._recover()
        cell = _Cell(code, first_line)
        self._history.append(cell)
        try:
            return self._run(cell, reading)
        except Stopped:
            self._stops += reading != "credit"
            raise

    def post_mortem(self) -> tuple[int | None, str]:
        """Return the line of the last cell that failed, and the start of what it printed."""
        with contextlib.suppress(Stopped):
            reply = self._call(self._kernel.failed_line)
            line = reply.value if isinstance(reply, Returned) else None
            return line if type(line) is int else None, self._program.post_mortem().printed
        return None, ""

    @property
    def denial(self) -> Denied | None:
        """What the last cell needed and was denied."""
        return self._program.denial

    def skipped_commands(self) -> list[str]:
        """Return each shell command so far that was not run, other than those that install packages."""
        if not self._is_lost:
            with contextlib.suppress(Stopped):
                reply = self._call(self._kernel.skipped_commands)
                if isinstance(reply, Returned) and type(reply.value) is list:
                    return [shorten(printable(text), 200) for text in reply.value if type(text) is str]
        return []

    def _recover(self) -> None:
        while self._is_lost:
            if self._stops >= _MOST_STOPS:
                raise Stopped("crashed", Cause("too_many_stops", {"times": self._stops}))
            self._is_lost = False
            try:
                for cell in self._history:
                    self._run(cell, "")
            except Stopped:
                self._stops += 1

    def _run(self, cell: _Cell, reading: str) -> Returned | Raised:
        self._program.begin_check(0)
        index = 0
        try:
            reply = self._call(self._kernel.open_cell, cell.code, cell.first_line, cell.stop_at, self._own_files)
            if isinstance(reply, Raised):
                return reply
            if type(number := reply.value) is not int:
                raise self._abandon(Cause("garbled"))
            reply.value = None  # What a cell without statements gives.
            # A statement that fails only here must not cost the rest of its cell.
            while index < number and (isinstance(reply, Returned) or (self.denial and not reading)):
                latest = self._call(self._kernel.run_statement, reading)
                reply = reply if isinstance(reply, Raised) else latest
                index += 1
            return reply
        except Stopped:
            if cell.stop_at is not None and index >= cell.stop_at:
                cell.code = ""  # Even its clean-up hangs.
            cell.stop_at = index
            raise

    def _call(self, function: Callable[..., Any], *args: Any) -> Returned | Raised:
        try:
            reply = self._program.ask(Probe(pickle.dumps(function), wire.encode((args, {}))))
        except Stopped:
            self._is_lost = True
            raise
        if not isinstance(reply, (Returned, Raised)):
            raise self._abandon(Cause("garbled"))
        if isinstance(reply, Raised) and reply.error == "MemoryError":
            raise self._abandon(out_of_memory(self._program.config.limits), reply.where)
        return reply

    def _abandon(self, cause: Cause, where: Location | None = None) -> Stopped:
        self._program.close()
        self._is_lost = True
        return Stopped("crashed", cause, where)
