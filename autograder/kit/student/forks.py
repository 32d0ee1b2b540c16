"""Forks each process for a student's own work from one that has imported the libraries. Nothing here is confined."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO

from autograder.kit.programs.launcher import REPEATABLE_ENVIRONMENT, Process, python_command
from autograder.kit.programs.spawner import Spawner

_FORK, _RUNNING = b"fork", b"running"
_MESSAGE_BYTES = 64


class Forks:
    scratch_root: Path | None = None

    def __init__(self) -> None:
        self._servers: dict[tuple[str, ...], _Server] = {}

    def warm(self, libraries: tuple[str, ...]) -> None:
        """Start importing these libraries now."""
        if libraries not in self._servers:
            self._servers[libraries] = _Server(libraries)

    def launch(self, libraries: tuple[str, ...]) -> Process:
        from autograder.kit.programs.piped import Piped  # It needs numpy, which `warm` must not wait for.

        self.warm(libraries)
        try:
            return Piped(_Fork(self._servers[libraries]))
        except OSError:  # The server has died. A new interpreter either works, or tells why it does not.
            return Spawner().launch(libraries)

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()


class _Server:
    def __init__(self, libraries: tuple[str, ...]) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._turn = threading.Lock()
        with theirs:
            self._popen = subprocess.Popen(
                [*python_command(__name__), *libraries],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | REPEATABLE_ENVIRONMENT,
                start_new_session=True,
            )

    def ask(self, request: bytes, descriptors: tuple[int, ...] = ()) -> bytes:
        """Return the answer to a request that `main` knows. Raises OSError if the server has gone."""
        with self._turn:
            try:
                socket.send_fds(self._socket, [request], descriptors)
                if answer := self._socket.recv(_MESSAGE_BYTES):
                    return answer
                raise BrokenPipeError
            except BaseException:
                self.close()  # Also after an interrupt: a late answer must not be taken for the next one.
                raise

    def close(self) -> None:
        self._socket.close()
        self._popen.kill()
        self._popen.wait()


class _Fork:
    """A child of the server, with the methods of `subprocess.Popen`."""

    def __init__(self, server: _Server) -> None:
        self._server = server
        self._code: int | None = None
        with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
            pipes = [(open(out, "rb"), open(into, "wb")) for out, into in (os.pipe() for _ in range(3))]  # noqa: SIM115
            self.stdin: IO[bytes] | None = ours.enter_context(pipes[0][1])
            self.stdout: IO[bytes] | None = ours.enter_context(pipes[1][0])
            self.stderr: IO[bytes] | None = ours.enter_context(pipes[2][0])
            ends = tuple(theirs.enter_context(end).fileno() for end in (pipes[0][0], pipes[1][1], pipes[2][1]))
            self.pid = int(server.ask(_FORK, ends))
            ours.pop_all()

    def wait(self, timeout: float | None = None) -> int:
        began = time.monotonic()
        while self._code is None:
            try:
                answer = self._server.ask(b"%d" % self.pid)
            except OSError:
                return -signal.SIGKILL  # Nobody can tell any more. Whoever stops it kills its group.
            if answer != _RUNNING:
                self._code = int(answer)
            elif timeout is not None and time.monotonic() - began >= timeout:
                raise subprocess.TimeoutExpired("fork", timeout)
            else:
                time.sleep(0.001)
        return self._code

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)


def main() -> None:
    """Answer `_FORK` and three streams with a new process's id, and such an id with its exit code or `_RUNNING`."""
    from autograder.kit.untrusted import child

    child.preload(sys.argv[1:])
    requests = socket.socket(fileno=os.dup(0))
    while True:
        request, streams, *_ = socket.recv_fds(requests, _MESSAGE_BYTES, 3)
        if not request:
            os._exit(0)
        if request != _FORK:
            ended, status = os.waitpid(int(request), os.WNOHANG)
            requests.send(b"%d" % os.waitstatus_to_exitcode(status) if ended else _RUNNING)
            continue
        pid = os.fork()
        for number, stream in enumerate(streams):
            if not pid:
                os.dup2(stream, number)
            os.close(stream)
        if not pid:
            os.setsid()
            requests.close()
            return child.main()
        requests.send(b"%d" % pid)
