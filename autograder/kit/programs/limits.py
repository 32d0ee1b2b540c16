"""How much a student's process may use, and the two halves of holding it to that."""

from __future__ import annotations

import contextlib
import ctypes
import math
import os
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.kit.programs.scratch import MAX_SCRATCH_BYTES

if sys.platform == "linux":
    import resource

MAX_THREADS = 64
MAX_OPEN_FILES = 128
# Wall time for each second of CPU time. Time spent waiting for a core does not count.
WALL_FACTOR = 3
# Kept back for each check to come, so that an endless loop in one function does not cost the next.
_RESERVED_SECONDS = 1
# A check keeps its last eight answers, each as bytes and as a value.
_COPIES_OF_AN_ANSWER = 16


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    memory_mb: int = 1024


@dataclass(frozen=True)
class Budget:
    """What a small host can spare for one piece of work, whatever the assignment's limits allow."""

    # On the monotonic clock. After it, the work gets no more time.
    deadline: float = math.inf
    # For the work's process, and as much again for the answers that the trusted side holds.
    memory_mb: float = math.inf

    @property
    def is_short_of_memory(self) -> bool:
        return self.memory_mb < math.inf

    def fit(self, limits: Limits) -> Limits:
        return replace(limits, memory_mb=int(min(limits.memory_mb, self.memory_mb)))

    def seconds(self, limits: Limits, checks_to_come: int) -> float:
        """Return a check's CPU time: the usual, for as long as that leaves some for the checks to come."""
        left = (self.deadline - time.monotonic()) / WALL_FACTOR
        share = max(left - checks_to_come * _RESERVED_SECONDS, left / (checks_to_come + 1), 0.1)
        return min(limits.seconds, round(share, 1))

    def has_room_for(self, answer_bytes: int) -> bool:
        return answer_bytes * _COPIES_OF_AN_ANSWER <= self.memory_mb * 2**20


AMPLE = Budget()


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
