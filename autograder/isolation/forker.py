"""The trusted side's handle on fork servers and on the confined processes that they make. Linux only."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import socket
from collections.abc import Callable
from pathlib import Path

from autograder.isolation.confinement import server_environment, uses_separate_user
from autograder.isolation.fork_server import KILLED, REPLY, REQUEST
from autograder.isolation.jail import JAIL_VARIABLE, Jail
from autograder.kit.programs.deaths import ErrorOutput, describe_death
from autograder.kit.programs.launcher import TICK_SECONDS, Process, SandboxFault, python_command
from autograder.kit.programs.scratch import remove_folder
from autograder.kit.protocol import wire

_SERVER_PATIENCE_SECONDS = 300
# Besides the newest. Each takes some 50 to 300 MB.
_KEPT_SERVERS = 5
_TICK_MILLISECONDS = round(1000 * TICK_SECONDS)


class Forker:
    """Keeps one server for each set of libraries, so that only work that uses torch pays for forking it."""

    def __init__(self, scratch_root: Path | None = None, servers: dict[tuple[str, ...], Server] | None = None) -> None:
        self._jail = Jail.shared() if uses_separate_user() else None
        self._own_root = None
        if self._jail and not (scratch_root and scratch_root.parent == self._jail.scratch):
            scratch_root = self._own_root = self._jail.new_scratch_root()  # No other place can be reached from inside.
        self.scratch_root = scratch_root
        self._servers = servers or {}

    def warm(self, libraries: tuple[str, ...]) -> Server:
        server = self._servers.pop(libraries, None)
        if not server or server.is_closed:
            for oldest in [own for own in list(self._servers)[:-_KEPT_SERVERS] if not self._servers[own].forks]:
                self._servers.pop(oldest).close()
            server = Server.start(libraries, self._jail)
        self._servers[libraries] = server
        return server

    def launch(self, libraries: tuple[str, ...]) -> Process:
        return _Fork(self.warm(libraries))

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()
        if self._own_root:
            remove_folder(self._own_root)


class Server:
    """A fork server that is a child of this process."""

    def __init__(self, control: socket.socket, pid: int, stderr: int) -> None:
        self._control, self.pid, self.forks = control, pid, 0
        self._errors = ErrorOutput(open(stderr, "rb"))  # noqa: SIM115
        self._control.settimeout(_SERVER_PATIENCE_SECONDS)

    @classmethod
    def start(cls, libraries: tuple[str, ...], jail: Jail | None) -> Server:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = [*python_command("autograder.isolation.fork_server"), *libraries]
        environment = server_environment() | ({JAIL_VARIABLE: str(jail.folder)} if jail else {})
        streams = [(os.POSIX_SPAWN_DUP2, theirs.fileno(), 0), (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        stderr, their_stderr = os.pipe()
        streams.append((os.POSIX_SPAWN_DUP2, their_stderr, 2))
        with theirs, open(their_stderr, "wb"):
            return cls(ours, os.posix_spawn(command[0], command, environment, file_actions=streams), stderr)

    @property
    def is_closed(self) -> bool:
        return self._control.fileno() < 0

    def ask(self, pid: int, grace: float, pipes: list[int]) -> int:
        try:
            socket.send_fds(self._control, [REQUEST.pack(pid, grace)], pipes)
            reply = self._control.recv(REPLY.size)
        except TimeoutError:
            self.close(f"gave no answer in {_SERVER_PATIENCE_SECONDS} s")
            reply = b""
        except OSError as error:
            self.close(None if isinstance(error, ConnectionError) else f"could not be reached: {error.strerror}")
            reply = b""
        if not reply:
            self.close()
            raise SandboxFault(f"the fork server {self._ending}")
        return int(REPLY.unpack(reply)[0])

    def close(self, reason: str | None = None) -> None:
        """End the server, and keep the reason for later requests. By default the reason is how the server died."""
        if not self.is_closed:
            self._control.close()
            os.kill(self.pid, signal.SIGKILL)  # A process that is already dead keeps its own exit code.
            code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            self._ending = reason or describe_death(code, self._errors.last_line())


class _Fork:
    """It is reached through two pipes, on which a round trip takes half as long as on a socket."""

    def __init__(self, server: Server) -> None:
        self._server = server
        with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
            their_input, self._requests = _pipe(theirs, ours)
            self._replies, their_output = _pipe(ours, theirs)
            self.pid = server.ask(0, 0, [their_input, their_output])
            self._pipes = ours.pop_all()
        server.forks += 1
        self._has_room, self._has_reply = select.poll(), select.poll()
        self._has_room.register(self._requests, select.POLLOUT)
        self._has_reply.register(self._replies, select.POLLIN)
        self._buffer = bytearray()
        for end in (self._requests, self._replies):
            os.set_blocking(end, False)  # The work could open either pipe anew, and fill or empty it after a poll.

    def send(self, message: bytes, tick: Callable[[], None]) -> None:
        rest = memoryview(wire.LENGTH.pack(len(message)) + message)
        while rest:
            try:
                rest = rest[os.write(self._requests, rest) :]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                raise EOFError from None
            if rest:
                self._has_room.poll(_TICK_MILLISECONDS)
                tick()

    def receive(self, tick: Callable[[], None]) -> bytes:
        buffer = self._buffer
        while True:
            if len(buffer) >= wire.LENGTH.size:
                end = wire.LENGTH.size + wire.LENGTH.unpack_from(buffer)[0]
                if end > wire.LENGTH.size + wire.MAX_BYTES:
                    raise wire.Malformed("message too large")
                if len(buffer) >= end:
                    message = bytes(buffer[wire.LENGTH.size : end])
                    del buffer[:end]
                    return message
            try:
                if self._has_reply.poll(_TICK_MILLISECONDS):
                    if not (received := os.read(self._replies, 65536)):
                        raise EOFError
                    buffer += received
            except BlockingIOError:
                pass
            tick()

    def stop(self, grace: float = 0) -> int | None:
        self._server.forks -= 1
        with self._pipes:
            code = self._server.ask(self.pid, grace, [])
        if code == -signal.SIGKILL:  # Confined code cannot send this signal, even to itself.
            raise SandboxFault("the student's process was killed from outside, perhaps for lack of memory")
        return None if code == KILLED else code

    def last_error(self) -> str:
        return ""  # A fork has no error output. It sends any exception that keeps it from starting.


def _pipe(reader: contextlib.ExitStack, writer: contextlib.ExitStack) -> tuple[int, int]:
    """Return the two ends of a new pipe, each of which is closed with its stack."""
    ends = os.pipe()
    reader.callback(os.close, ends[0])
    writer.callback(os.close, ends[1])
    return ends
