"""How much a student's process may use, and the two halves of holding it to that."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from autograder.kit.programs.scratch import MAX_SCRATCH_BYTES

if sys.platform == "linux":
    import resource

MAX_THREADS = 64
MAX_OPEN_FILES = 128
# Wall time for each second of CPU time. Time spent waiting for a core does not count.
WALL_FACTOR = 3


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    memory_mb: int = 1024


@dataclass(frozen=True)
class Usage:
    queued_seconds: float = 0
    resident_bytes: int = 0
    threads: int = 1
    written_bytes: int = 0


def apply_limits(memory_mb: int) -> None:
    """What the kernel can refuse by itself. Called in the student's process, before their code."""
    if sys.platform != "linux":
        return
    with open("/proc/self/statm", "rb", buffering=0) as file:
        loaded = int(file.read().split()[5]) * resource.getpagesize()
    for limit, value in (
        (resource.RLIMIT_DATA, loaded + memory_mb * 2**20),
        (resource.RLIMIT_FSIZE, MAX_SCRATCH_BYTES),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError):  # The machine's own limit is lower.
            resource.setrlimit(limit, (value, value))


def cpu_seconds(pid: int) -> float:
    """CPU time of all the process's threads. Only Linux tells; elsewhere the wall limit does the work."""
    if sys.platform != "linux":
        return 0
    try:
        return time.clock_gettime((~pid << 3) | 2)  # What clock_getcpuclockid(3) returns.
    except OSError:
        return 0


def usage(pid: int) -> Usage:
    """What the trusted side watches, since no resource limit covers it."""
    stat, schedule, io = (_proc_fields(pid, name) for name in ("stat", "schedstat", "io"))
    if not stat:
        return Usage()
    if not io and os.geteuid() == 0:
        io = _io_as_owner(pid)
    counters = dict(zip(io[::2], map(int, io[1::2])))
    return Usage(
        queued_seconds=int(schedule[1]) / 1e9 if schedule else 0,
        resident_bytes=int(stat[21]) * os.sysconf("SC_PAGE_SIZE"),
        threads=int(stat[17]),
        written_bytes=counters.get(b"write_bytes:", 0) - counters.get(b"cancelled_write_bytes:", 0),
    )


def _io_as_owner(pid: int) -> list[bytes]:
    """In a container, root may not see another user's counters. This changes the calling thread alone."""
    libc = ctypes.CDLL(None)
    try:
        owner = os.stat(f"/proc/{pid}")
    except OSError:
        return []
    group, user = libc.setfsgid(owner.st_gid), libc.setfsuid(owner.st_uid)
    try:
        return _proc_fields(pid, "io")
    finally:
        libc.setfsuid(user)
        libc.setfsgid(group)


def _proc_fields(pid: int, name: str) -> list[bytes]:
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []
