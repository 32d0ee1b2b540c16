"""One process with its scratch folder: passes messages to and from it under limits, and says how it ended."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any, Callable

from autograder.kit.causes import Cause
from autograder.kit.programs.deaths import describe_death
from autograder.kit.programs.launcher import Launcher, SandboxFault
from autograder.kit.programs.scratch import Scratch
from autograder.kit.programs.tape import Tape
from autograder.kit.programs.watch import Stopped, Watch
from autograder.kit.protocol import messages, wire
from autograder.kit.protocol.replies import make_printable
from autograder.kit.results import Location
from autograder.kit.work import RunConfig, Work

START_SECONDS = 300


class Connection:
    def __init__(
        self, launcher: Launcher, work: Work, config: RunConfig, sources: Collection[str], deadline: float
    ) -> None:
        """Start the process, with none of the work loaded yet. Raises SandboxFault."""
        self._lines = {name: work.files[name].count(b"\n") + 1 for name in sources}
        dialect = config.dialect
        with our_fault():
            self.scratch = Scratch(work.files, config.data, launcher.scratch_root)
            try:
                self._process = launcher.launch(config.libraries)
            except BaseException:
                self.scratch.remove()
                raise
        self.pid, self.tape = self._process.pid, Tape(self._process)
        readable = (*([str(config.data)] if config.data else []), *dialect.readable())
        memory_mb = config.limits.memory_mb
        start = str(self.scratch.path), work.entry, tuple(sources), memory_mb, config.forbid, readable, work.written
        signatures = json.dumps(dialect.signatures, default=vars) if dialect.signatures else ""
        self._start(messages.Start(*start, config.keeps_figures, work.stand_ins, dialect.loader, signatures))
        self.watch = Watch(self.pid, self.scratch, config.limits, deadline)

    def send(self, request: object) -> None:
        self.watch.resume()
        self.tape.send(messages.encode(request), self.watch.tick)

    def exchange(self, requests: Sequence[bytes]) -> bytes:
        """Send encoded requests past the tape, and return the next message as it comes."""
        watch = self.watch
        watch.resume()
        for request in requests:
            self._process.send(request, watch.tick)
        reply = self._process.receive(watch.tick)
        watch.settle()
        return reply

    def receive(self, expected: tuple[type, ...], tick: Callable[[], None] | None = None) -> Any:
        """Return the next message, with its text safe to show and no location but one in the work."""
        message = messages.decode(self.tape.receive(tick or self.watch.tick), expected)
        self.watch.settle()
        make_printable(message)
        if getattr(message, "where", None) and not self._is_own(message.where):
            message.where = None
        return message

    def end(self, error: BaseException) -> BaseException:
        """End the process after an exchange went wrong, and return what to raise: Stopped, if the work is to blame."""
        if isinstance(error, Stopped):
            if sys.platform != "win32":
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self.pid, signal.SIGUSR1)  # It writes down where it is, and ends.
            return Stopped(error.status, error.cause, self.close(grace=0.5)[1])
        if isinstance(error, EOFError):
            code, where = self.close(grace=0.5)
            return Stopped("crashed", _cause_of_death(code), where)
        self.close()  # Also after an interrupt: a late reply must not answer the next call.
        return Stopped("crashed", Cause("garbled")) if isinstance(error, wire.Malformed) else error

    def close(self, grace: float = 0) -> tuple[int | None, Location | None]:
        """End the process. If it ended by itself within `grace` seconds, return its exit code and its last line."""
        try:
            code = self._process.stop(grace)
            return code, next(filter(self._is_own, self.scratch.last_lines()), None) if grace else None
        finally:
            self.scratch.remove()

    def _start(self, request: messages.Start) -> None:
        deadline = time.monotonic() + START_SECONDS

        def tick() -> None:
            if time.monotonic() > deadline:
                raise EOFError

        try:
            self._process.send(messages.encode(request), tick)
            reply = messages.decode(self._process.receive(tick), (messages.Started, messages.NotStarted))
        except (EOFError, wire.Malformed):
            problem = f"it {describe_death(self.close(grace=0.5)[0], self._process.last_error())}"
        except BaseException:
            self.close()
            raise
        else:
            if isinstance(reply, messages.Started):
                return
            self.close()
            problem = reply.reason
        raise SandboxFault(f"the process for the student's code did not start: {problem}")

    def _is_own(self, where: Location) -> bool:
        return 1 <= where.line <= self._lines.get(where.file, 0)


@contextlib.contextmanager
def our_fault() -> Iterator[None]:
    """Turn an error of the operating system into SandboxFault."""
    try:
        yield
    except OSError as error:
        raise SandboxFault(error.strerror or str(error)) from error


def _cause_of_death(code: int | None) -> Cause:
    if code is None:
        return Cause("garbled")
    return Cause("segfault" if code == -signal.SIGSEGV else "signal" if code < 0 else "exited")
