"""A warm process that has imported the libraries and nothing else. Each student's process is a fork of it.

It never sees a file, a check or an answer: those go straight to the fork, over pipes of its own.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import os
import select
import socket
import struct
import sys
import time
from collections.abc import Sequence
from os import waitstatus_to_exitcode  # The real one, which `stand_ins` replaces for the forks.
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.isolation.confinement import Confinement
from autograder.isolation.gate import Gate
from autograder.isolation.jail import JAIL_VARIABLE, Jail
from autograder.isolation.kernel import adopt_orphans, die_with_parent, libc
from autograder.isolation.warm_up import warm_up
from autograder.kit.libraries import USUAL_PARTS
from autograder.kit.programs.group import Tether
from autograder.kit.untrusted import child

if TYPE_CHECKING:
    from autograder.isolation.separate_user import SeparateUser

# A request to fork carries two pipes and gets a pid. Any other names a pid to end, and gets its exit code.
REQUEST = struct.Struct("<id")
REPLY = struct.Struct("<i")
KILLED = 1000
# Much work imports one of these, and numpy does not.
_USUAL_MODULES = ("argparse", "csv", "statistics")
_HUGE_PAGE, _MADV_COLLAPSE = 2**21, 25


def main() -> None:
    os.closerange(3, 2**20)  # A library in the worker may have left a file open for its children.
    preload(sys.argv[1:])
    serve()


def preload(libraries: Sequence[str]) -> None:
    """Import these libraries with their usual parts."""
    parts = [f"{name}.{part}" for name in libraries for part in USUAL_PARTS.get(name, ())]
    child.preload([*_USUAL_MODULES, *libraries, *parts])


def serve() -> None:
    os.setsid()
    os.chdir("/")
    control = socket.socket(fileno=os.dup(0))
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    server = _Server(control, null)
    gc.freeze()
    _use_huge_pages()
    # An orphan is not waited for until its group ends, so that it still counts, with its CPU time.
    adopt_orphans()
    while True:
        server.attend()


class _Server:
    def __init__(self, control: socket.socket, null: int) -> None:
        self._control, self._null = control, null
        self._confinement = _confinement()
        self._child = child.Child(is_confined=True)
        warm_up(self._child)
        self._tethers: dict[int, Tether] = {}
        self._gates: dict[int, Gate] = {}

    def attend(self) -> None:
        """Wait for a request, a new fork's listener or a question at a gate, and deal with it."""
        listeners = self._confinement.filter.listeners
        waiting = select.poll()
        for descriptor in (self._control.fileno(), listeners.fileno(), *self._gates):
            waiting.register(descriptor, select.POLLIN)
        for descriptor, events in waiting.poll():
            if descriptor == self._control.fileno():
                self._obey()
            elif descriptor == listeners.fileno():
                pid, (listener,), _, _ = socket.recv_fds(listeners, 16, 1)
                self._gates[listener] = Gate(int(pid), listener, self._confinement.filter.signal_calls)
            elif events & select.POLLIN:
                self._gates[descriptor].answer()
            else:
                os.close(self._gates.pop(descriptor).listener)

    def _obey(self) -> None:
        request, pipes, _, _ = socket.recv_fds(self._control, REQUEST.size, 2)
        if not request:
            for tether in self._tethers.values():
                tether.cut()
            os._exit(0)
        self._control.send(REPLY.pack(self._fork(*pipes) if pipes else self._end(*REQUEST.unpack(request))))

    def _fork(self, requests: int, replies: int) -> int:
        server, pid = os.getpid(), os.fork()
        if pid == 0:
            try:
                self._control.close()
                for descriptor in [
                    *self._gates,
                    *(end for other in self._tethers.values() for end in other.descriptors),
                ]:
                    os.close(descriptor)
                os.dup2(self._null, 2)
                die_with_parent(server)
                reader, writer = open(requests, "rb"), open(replies, "wb")  # noqa: SIM115
                self._child.serve(reader, writer, self._confinement.apply)
            finally:
                os._exit(1)
        os.close(requests)
        os.close(replies)
        # The fork gets no work before this returns, and confined code cannot leave its group.
        os.setpgid(pid, pid)
        self._tethers[pid] = Tether(pid)
        return pid

    def _end(self, pid: int, grace: float) -> int:
        deadline = time.monotonic() + grace
        while not (ended := os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
            if time.monotonic() >= deadline:
                break
            time.sleep(0.001)
        self._tethers.pop(pid).cut()
        status = os.waitpid(pid, 0)[1]
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-pid, 0)
        return waitstatus_to_exitcode(status) if ended else KILLED


def _confinement() -> Confinement | SeparateUser:
    if jail := os.environ.pop(JAIL_VARIABLE, None):
        from autograder.isolation.separate_user import SeparateUser

        return SeparateUser(Jail(Path(jail)))
    return Confinement()


def _use_huge_pages() -> None:
    """A fork copies and frees an entry for every page, and torch's heap has 37,000 small ones. Needs Linux 6.1."""
    for line in Path("/proc/self/maps").read_text().splitlines():
        addresses, access, *details = line.split()
        if access == "rw-p" and details[3:] in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in addresses.split("-"))
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                libc().madvise(ctypes.c_void_p(page), ctypes.c_size_t(_HUGE_PAGE), _MADV_COLLAPSE)
