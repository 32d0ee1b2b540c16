"""Passes messages to and from an unconfined process through its standard streams."""

from __future__ import annotations

import contextlib
import queue
import subprocess
import threading
from typing import IO, Callable, Protocol

from autograder.kit.programs.deaths import ErrorOutput
from autograder.kit.programs.group import Tether
from autograder.kit.programs.launcher import TICK_SECONDS
from autograder.kit.protocol import wire


class Running(Protocol):
    """The part of `subprocess.Popen` that is needed. The process leads a session of its own."""

    pid: int
    stdin: IO[bytes] | None
    stdout: IO[bytes] | None
    stderr: IO[bytes] | None

    def wait(self, timeout: float | None = None) -> int: ...

    def kill(self) -> None: ...


class Piped:
    """Windows cannot wait on a pipe with a time limit, so a thread serves each direction."""

    def __init__(self, popen: Running) -> None:
        self._popen = popen
        assert self._popen.stderr
        self.pid = self._popen.pid
        self._tether = Tether(self.pid)
        self._errors = ErrorOutput(self._popen.stderr)
        self._incoming: queue.SimpleQueue[bytes | Exception] = queue.SimpleQueue()
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, args=[self._popen.stdout], daemon=True).start()
        threading.Thread(target=self._write, args=[self._popen.stdin], daemon=True).start()

    def send(self, message: bytes, tick: Callable[[], None]) -> None:
        self._outgoing.put(wire.LENGTH.pack(len(message)) + message)

    def receive(self, tick: Callable[[], None]) -> bytes:
        while True:
            try:
                message = self._incoming.get(timeout=TICK_SECONDS)
            except queue.Empty:
                tick()
                continue
            if isinstance(message, Exception):
                raise message
            return message

    def stop(self, grace: float = 0) -> int | None:
        try:
            return self._popen.wait(grace)
        except subprocess.TimeoutExpired:
            self._popen.kill()
            self._popen.wait()
            return None
        finally:
            self._tether.cut()
            self._outgoing.put(b"")

    def last_error(self) -> str:
        return self._errors.last_line()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while len(header := pipe.read(wire.LENGTH.size)) == wire.LENGTH.size:
                (size,) = wire.LENGTH.unpack(header)
                if size > wire.MAX_BYTES:
                    self._incoming.put(wire.Malformed("message too large"))
                    break
                self._incoming.put(pipe.read(size))
        self._incoming.put(EOFError())

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while message := self._outgoing.get():
                pipe.write(message)
                pipe.flush()
