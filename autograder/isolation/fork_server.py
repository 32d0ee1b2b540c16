"""A warm process that has imported the libraries and nothing else. Each student's process is a fork of it.

It never sees a file, a check or an answer: those go straight to the fork, over a socket of its own.
"""

from __future__ import annotations

import ctypes
import gc
import os
import signal
import socket
import struct
import sys
import time
from collections.abc import Callable
from pathlib import Path

from autograder.isolation.confinement import Confinement
from autograder.isolation.jail import JAIL_VARIABLE, Jail
from autograder.isolation.kernel import die_with_parent, libc
from autograder.kit.untrusted import child

# A request to fork carries a socket and gets a pid. Any other names a pid to end, and gets its exit code.
REQUEST = struct.Struct("<id")
REPLY = struct.Struct("<i")
KILLED = 1000
_HUGE_PAGE, _MADV_COLLAPSE = 2**21, 25


def main() -> None:
    os.closerange(3, 2**20)  # A library in the worker may have left a file open for its children.
    child.preload(sys.argv[1:])
    serve()


def serve() -> None:
    os.setsid()
    os.chdir("/")
    control = socket.socket(fileno=os.dup(0))
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    confine = _confinement()
    child.warm_up()
    gc.freeze()
    _use_huge_pages()
    server = os.getpid()
    while True:
        request, sockets, _, _ = socket.recv_fds(control, REQUEST.size, 1)
        if not request:
            os._exit(0)
        if not sockets:
            control.send(REPLY.pack(_reap(*REQUEST.unpack(request))))
            continue
        pid = os.fork()
        if pid == 0:
            try:
                control.close()
                os.dup2(null, 2)
                die_with_parent(server)
                child.serve(open(sockets[0], "rb"), open(sockets[0], "wb", closefd=False), confine)  # noqa: SIM115
            finally:
                os._exit(1)
        os.close(sockets[0])
        control.send(REPLY.pack(pid))


def _confinement() -> Callable[[str, list[str]], None]:
    if jail := os.environ.pop(JAIL_VARIABLE, None):
        from autograder.isolation.separate_user import SeparateUser

        return SeparateUser(Jail(Path(jail))).apply
    return Confinement().apply


def _use_huge_pages() -> None:
    """A fork copies and frees an entry for every page, and torch's heap has 37,000 small ones. Needs Linux 6.1."""
    for line in Path("/proc/self/maps").read_text().splitlines():
        addresses, access, *details = line.split()
        if access == "rw-p" and details[3:] in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in addresses.split("-"))
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                libc().madvise(ctypes.c_void_p(page), ctypes.c_size_t(_HUGE_PAGE), _MADV_COLLAPSE)


def _reap(pid: int, grace: float) -> int:
    deadline = time.monotonic() + grace
    while True:
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            return os.waitstatus_to_exitcode(status)
        if time.monotonic() >= deadline:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            return KILLED
        time.sleep(0.001)
