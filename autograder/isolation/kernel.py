"""The Linux calls that Python's `os` module lacks."""

from __future__ import annotations

import ctypes
import functools
import os
import signal
import sys

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITY_HEADER, _NO_CAPABILITIES = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()


def drop_capabilities() -> None:
    if libc().capset(_CAPABILITY_HEADER, _NO_CAPABILITIES):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def forbid_new_privileges() -> None:
    """Landlock and seccomp need this first."""
    if libc().prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "cannot give up privileges")


@functools.cache
def libc() -> ctypes.CDLL:
    """Return the C library. The fork server loads it once, as each new one costs half a millisecond."""
    library = ctypes.CDLL(None, use_errno=True)
    for name in ("capset", "prctl", "syscall"):
        getattr(library, name)  # It keeps each function that it has looked up.
    return library


def adopt_orphans() -> None:
    """Become the parent of each descendant whose own parent ends."""
    libc().prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent(parent: int) -> None:
    if sys.platform == "linux":
        libc().prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != parent:
            os._exit(1)
