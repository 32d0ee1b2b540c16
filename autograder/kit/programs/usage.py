"""Measures what a student's processes use together. Only Linux tells; elsewhere the wall limit does the work."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
import time
from dataclasses import dataclass

from autograder.kit.programs.group import members


@dataclass
class Usage:
    processes: int = 0
    # The first process's own thread, and every thread that was started.
    threads: int = 1
    # A page that several processes share counts for each of them.
    resident_bytes: int = 0
    # The most that one process has allocated, measured only where the kernel does not limit that.
    allocated_bytes: int = 0
    queued_seconds: float = 0
    written_bytes: int = 0


class Meter:
    """The kernel adds a process's totals to its parent's when it is waited for, so brief processes count too."""

    def __init__(self, leader: int) -> None:
        self._leader = leader
        self._forks: list[int] = []
        self._cpu_of_forks = 0.0
        self._queued: dict[int, float] = {}
        self._data_at_start = _unlimited_data(leader)
        self._kills_at_first_fork: int | None = None

    @property
    def has_forks(self) -> bool:
        return bool(self._forks)

    def cpu_seconds(self) -> float:
        """Return the first process's CPU time now, plus that of the others when they were last read."""
        return _cpu_seconds(self._leader) + self._cpu_of_forks

    def find_forks(self) -> None:
        self._forks = [pid for pid in members(self._leader) if pid != self._leader]
        if self._forks and self._kills_at_first_fork is None:
            self._kills_at_first_fork = _kills_for_memory()

    def may_have_lost_a_fork(self) -> bool:
        """Return whether the machine has killed any process for lack of memory since there were forks."""
        return self._kills_at_first_fork is not None and self._kills_at_first_fork != _kills_for_memory()

    def read(self) -> Usage:
        used, cpu = Usage(), 0.0
        # Parents come first as a rule, so that a process which is waited for meanwhile is not counted twice.
        for pid in (self._leader, *self._forks):
            if not (stat := _fields(pid, "stat")):
                continue
            cpu += (int(stat[13]) + int(stat[14])) / os.sysconf("SC_CLK_TCK")
            cpu += 0 if pid == self._leader else _cpu_seconds(pid)
            if schedule := _fields(pid, "schedstat"):
                self._queued[pid] = int(schedule[1]) / 1e9
            used.processes += 1
            used.threads += max(int(stat[17]) - 1, 0)
            used.resident_bytes += int(stat[21]) * os.sysconf("SC_PAGE_SIZE")
            used.allocated_bytes = max(used.allocated_bytes, _unlimited_data(pid) - self._data_at_start)
            io = _private_fields(pid, "io")
            used.written_bytes += _after(b"write_bytes:", io) - _after(b"cancelled_write_bytes:", io)
        self._cpu_of_forks = max(self._cpu_of_forks, cpu)
        used.queued_seconds = sum(self._queued.values())
        return used

    def distinct_bytes(self) -> int:
        """Return the resident memory with each shared page counted once. This takes milliseconds for each process."""
        pids = (self._leader, *self._forks)
        if shares := sum(_after(b"Pss:", _private_fields(pid, "smaps_rollup")) for pid in pids):
            return shares * 1024
        # gVisor does not tell what is shared, so a fork counts for what it holds beyond the first process.
        first, *others = (_after(b"VmRSS:", _fields(pid, "status")) * 1024 for pid in pids)
        return first + sum(max(other - first, 0) for other in others)


@functools.cache
def _kernel_limits_data() -> bool:
    return _fields("self", "statm")[5:6] != [b"0"]


def _unlimited_data(pid: int) -> int:
    return 0 if _kernel_limits_data() else _after(b"VmData:", _fields(pid, "status")) * 1024


def _kills_for_memory() -> int:
    return _after(b"oom_kill", _fields(".", "vmstat"))


def _cpu_seconds(pid: int) -> float:
    if sys.platform != "linux":
        return 0
    try:
        return time.clock_gettime((~pid << 3) | 2)  # What clock_getcpuclockid(3) returns.
    except OSError:
        return 0


def _after(label: bytes, fields: list[bytes]) -> int:
    return int(fields[fields.index(label) + 1]) if label in fields else 0


def _private_fields(pid: int, name: str) -> list[bytes]:
    """Read as the process's owner if need be, as root in a container may not. This changes the calling thread alone."""
    if (fields := _fields(pid, name)) or sys.platform != "linux" or os.geteuid() != 0:
        return fields
    libc = ctypes.CDLL(None)
    try:
        owner = os.stat(f"/proc/{pid}")
    except OSError:
        return []
    group, user = libc.setfsgid(owner.st_gid), libc.setfsuid(owner.st_uid)
    try:
        return _fields(pid, name)
    finally:
        libc.setfsuid(user)
        libc.setfsgid(group)


def _fields(pid: int | str, name: str) -> list[bytes]:
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            content = file.read()
    except OSError:
        return []
    # The code chooses its process's name, which comes first in these two files.
    if name == "stat":
        content = content.rpartition(b")")[2]
    elif name == "status":
        content = content.rpartition(b"\nState:")[2]
    return content.split()
