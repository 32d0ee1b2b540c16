"""A student's process leads a process group, which holds all that it starts. Only Linux tells who is in one."""

from __future__ import annotations

import contextlib
import os
import signal
import sys


def members(group: int) -> list[int]:
    """Return the group's processes, with those that have ended and not been waited for."""
    found = []
    if sys.platform == "linux":
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            if is_member(pid, group):
                found.append(pid)
    return found


def is_member(pid: int, group: int) -> bool:
    try:
        return os.getpgid(pid) == group
    except OSError:
        return False


class Tether:
    """Kills a group when it is cut. On Linux the kernel also does so if this process dies, however it dies."""

    def __init__(self, group: int) -> None:
        self._group = group
        self.descriptors: tuple[int, ...] = ()
        if sys.platform == "linux":
            import fcntl

            # Whichever end of the pipe closes first, the other signals its owner.
            self.descriptors = os.pipe()
            for end in self.descriptors:
                fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
            for end in self.descriptors:  # Only now, as gVisor signals when that flag is set.
                fcntl.fcntl(end, fcntl.F_SETOWN, -group)
                fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)

    def cut(self) -> None:
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)
        ends, self.descriptors = self.descriptors, ()
        for end in ends:
            os.close(end)
