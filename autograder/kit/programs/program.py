"""One piece of work as the trusted side sees it: load it, call it, and start again after a crash."""

from __future__ import annotations

import contextlib
import marshal
import math
import os
import re
import signal
import sys
import time
from collections.abc import Iterator

import numpy as np

from autograder.kit.causes import Cause
from autograder.kit.errors import printable, shorten
from autograder.kit.programs.launcher import Launcher, Process, SandboxFault
from autograder.kit.programs.limits import WALL_FACTOR
from autograder.kit.programs.scratch import Scratch
from autograder.kit.programs.watch import OUT_OF_TIME, Stopped, Watch, out_of_memory
from autograder.kit.protocol import wire
from autograder.kit.protocol.replies import Reply, read_reply, shaped
from autograder.kit.results import Location, Note
from autograder.kit.work import RunConfig, Work

IMPORT_SECONDS = 30
START_SECONDS = 300
# After this many top-level statements have hung or crashed, only imports, definitions and constants are run.
_PATIENT_LOADS = 4
_MAX_LOADS = 8
_USES_TORCH = re.compile(r"^[ \t]*(import|from) +torch\b", re.MULTILINE)
_GARBLED = "Your code interfered with the connection to the checker."
_TOP_LEVEL_ERRORS = {
    "EOFError": "This line waits for someone to type, so it was skipped.",
    "SystemExit": "This line ends the program, so it was skipped.",
}


class Program:
    def __init__(self, launcher: Launcher, work: Work, config: RunConfig, deadline: float = math.inf) -> None:
        """After `deadline`, on the monotonic clock, the work gets no more time."""
        self.work, self.config, self.deadline = work, config, deadline
        self._launcher = launcher
        self._lines = work.source.count("\n") + 1
        self._process: Process | None = None
        self._skip: list[int] = []
        self._unloadable: Stopped | None = None
        self._seed: int | None = None
        self._first_load = True
        # Filled by the first load alone, which comes before any hidden call.
        self.notes: list[Note] = []

    def __enter__(self) -> Program:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def begin_check(self, seed: int) -> None:
        """The next call starts a new allowance of time, with the global random generators reseeded."""
        self._seed = seed
        # Limits are sampled. What the last check got away with must not be blamed on this one.
        if self._process and self._scratch.is_overfull():
            self.close()

    def call(self, target: str | bytes, arguments: bytes, generators: list[np.random.Generator]) -> Reply:
        """Call a function by name, or a pickled probe, on encoded (args, kwargs). Raises Stopped if no reply comes."""
        request = marshal.dumps(("call", self._seed, target, arguments))
        self.load()
        if self._seed is not None:
            self._watch.allow(self.config.limits.seconds)
            self._seed = None
        try:
            reply = read_reply(self._exchange(request), generators, self.config.forbid, self._lines)
        except BaseException:
            with self._stopping():
                raise
        if reply.kind == "raised" and reply.payload[0] == "MemoryError":
            self.close()  # What it still holds would starve the next check.
        elif reply.kind == "raised" and reply.payload[0] == "OSError":
            with _our_fault():
                self._scratch.require_room()
        return reply

    def afterthoughts(self) -> tuple[str | None, str]:
        """For a failed check: an argument that the code changed, and the start of what it printed."""
        if self._process and self._seed is None:
            with contextlib.suppress(Stopped), self._stopping():
                self._watch.allow(self.config.limits.seconds)
                reply = wire.decode(self._exchange(marshal.dumps(("afterthoughts", None))))
                changed, printed = shaped(reply, (str, type(None)), str)
                return changed and shorten(printable(changed), 60), shorten(printable(printed), 2000)
        return None, ""

    def load(self) -> None:
        """Make sure that a process is running with the file loaded."""
        while not self._process:
            if self._unloadable:
                raise self._unloadable
            if time.monotonic() > self.deadline:
                raise Stopped("timeout", OUT_OF_TIME)
            self._start()
            self._step: tuple[int, int | None] | None = None
            try:
                with self._stopping():
                    self._load_once()
            except Stopped as stopped:
                self._skip_step(stopped)

    def close(self, grace: float = 0) -> int | None:
        process, self._process = self._process, None
        if not process:
            return None
        try:
            code = process.stop(grace)
            self._last_line = self._own_line(self._scratch.last_line(f"{self.work.module}.py")) if grace else None
            return code
        finally:
            self._scratch.remove()

    def _start(self) -> None:
        work, config = self.work, self.config
        with _our_fault():
            self._scratch = Scratch(work.files, config.data, self._launcher.scratch_root)
            try:
                self._process = self._launcher.launch(libraries_for(work, config))
            except BaseException:
                self._scratch.remove()
                raise
        setup = {
            "scratch": str(self._scratch.path),
            "module": work.module,
            "memory_mb": config.limits.memory_mb,
            "forbid": list(config.forbid),
            "readable": [str(config.data)] if config.data else [],
        }
        deadline = time.monotonic() + START_SECONDS

        def tick() -> None:
            if time.monotonic() > deadline:
                raise EOFError

        try:
            self._process.send(marshal.dumps(setup), tick)
            problem = wire.decode(self._process.receive(tick))
        except (EOFError, wire.Malformed):
            problem = "it gave no answer"
        if problem:
            self.close()
            raise SandboxFault(f"the process for the student's code did not start: {problem}")
        self._watch = Watch(self._process.pid, self._scratch, config.limits, self.deadline)

    def _load_once(self) -> None:
        assert self._process
        seconds = self.config.limits.seconds
        whole_file = Watch(self._process.pid, self._scratch, self.config.limits)
        whole_file.allow(2 * IMPORT_SECONDS + WALL_FACTOR * seconds)

        def tick() -> None:
            self._watch.tick()
            whole_file.tick()

        self._watch.allow(max(seconds, IMPORT_SECONDS))
        self._process.send(marshal.dumps(("load", 0, self._skip, len(self._skip) >= _PATIENT_LOADS)), tick)
        while True:
            message = wire.decode(self._process.receive(tick))
            if type(message) is tuple and len(message) == 1:
                raise Stopped("crashed", out_of_memory(self.config.limits))
            if type(message) is tuple and len(message) == 2:
                break
            _, step, line, is_import = shaped(message, str, int, int, bool)
            self._step = (step, self._own_line(line))
            self._watch.allow(max(seconds, IMPORT_SECONDS) if is_import else seconds)
        self._watch.look()
        problems = [shaped(problem, int, str, str) for problem in shaped(message, str, list)[1][:20]]
        if self._first_load:
            self._first_load = False
            self.notes += [self._note(_load_problem(kind, text), self._own_line(line)) for line, kind, text in problems]
            self.notes.sort(key=lambda note: note.line or 0)

    def _skip_step(self, stopped: Stopped) -> None:
        if self._step is None or len(self._skip) >= _MAX_LOADS:
            self._unloadable = Stopped(stopped.status, f"Your file could not be loaded. {stopped.cause}", stopped.line)
            return
        step, line = self._step
        self._skip.append(step)
        if self._first_load:
            self.notes.append(self._note(f"The statement that starts here was skipped. {stopped.cause}", line))

    def _exchange(self, request: bytes) -> bytes:
        assert self._process
        self._watch.resume()
        self._process.send(request, self._watch.tick)
        return self._process.receive(self._watch.tick)

    @contextlib.contextmanager
    def _stopping(self) -> Iterator[None]:
        """Turns every way in which an exchange can end badly into Stopped, with the process gone."""
        try:
            yield
        except Stopped as stopped:
            if self._process and sys.platform != "win32":
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self._process.pid, signal.SIGUSR1)  # It writes down where it is, and ends.
            self.close(grace=0.5)
            raise Stopped(stopped.status, stopped.cause, self._last_line) from None
        except wire.Malformed:
            self.close()
            raise Stopped("crashed", _GARBLED) from None
        except EOFError:
            code = self.close(grace=0.5)
            raise Stopped("crashed", _cause_of_death(code), self._last_line) from None
        except BaseException:
            self.close()  # Interrupted in mid-exchange: a late reply must not answer the next call.
            raise

    def _note(self, text: str, line: int | None) -> Note:
        return Note(Cause("recorded", {"text": text}), Location(self.work.entry, line) if line else None)

    def _own_line(self, line: object) -> int | None:
        return line if type(line) is int and 1 <= line <= self._lines else None


def libraries_for(work: Work, config: RunConfig) -> tuple[str, ...]:
    brings_torch = "torch" not in config.libraries and _USES_TORCH.search(work.source)
    return (*config.libraries, "torch") if brings_torch else config.libraries


@contextlib.contextmanager
def _our_fault() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SandboxFault(error.strerror or str(error)) from error


def _load_problem(kind: str, text: str) -> str:
    if kind == "Forbidden":
        return f"This assignment does not allow `{shorten(printable(text), 80)}`. A check that reaches this line fails."
    if kind == "Shadowed":
        name = shorten(printable(text), 80)
        return f"This line replaces your function `{name}`. The function was kept. Use another name here."
    if kind in _TOP_LEVEL_ERRORS:
        return _TOP_LEVEL_ERRORS[kind]
    return shorten(printable(f"This part of your file could not run. {kind}: {text}"), 400)


def _cause_of_death(code: int | None) -> str:
    if code is None:
        return _GARBLED
    if code == -signal.SIGSEGV:
        return "Python crashed with a segmentation fault while it ran your code."
    if code < 0:
        return "Python was ended by a signal while it ran your code."
    return "Your code made Python exit instead of returning an answer."
