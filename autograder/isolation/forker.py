"""The trusted side's handle on fork servers and on the confined processes that they make. Linux only."""

from __future__ import annotations

import os
import signal
import socket
import struct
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

    def ask(self, pid: int, grace: float, sockets: list[int]) -> int:
        try:
            socket.send_fds(self._control, [REQUEST.pack(pid, grace)], sockets)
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
    def __init__(self, server: Server) -> None:
        self._server = server
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.pid = server.ask(0, 0, [theirs.fileno()])
        server.forks += 1
        # The kernel's own time limit, where Python's would cost a second system call for each message.
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            self._socket.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", 0, int(TICK_SECONDS * 1e6)))
        self._buffer = bytearray()

    def send(self, message: bytes, tick: Callable[[], None]) -> None:
        rest = memoryview(wire.LENGTH.pack(len(message)) + message)
        while rest:
            try:
                rest = rest[self._socket.send(rest) :]
            except BlockingIOError:
                pass
            except ConnectionError:
                raise EOFError from None
            if rest:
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
                received = self._socket.recv(65536)
                if not received:
                    raise EOFError
                buffer += received
            except BlockingIOError:
                pass
            except ConnectionError:
                raise EOFError from None
            tick()

    def stop(self, grace: float = 0) -> int | None:
        self._server.forks -= 1
        with self._socket:
            code = self._server.ask(self.pid, grace, [])
        if code == -signal.SIGKILL:  # Confined code cannot send this signal, even to itself.
            raise SandboxFault("the student's process was killed from outside, perhaps for lack of memory")
        return None if code == KILLED else code

    def last_error(self) -> str:
        return ""  # A fork has no error output. It sends any exception that keeps it from starting.
