"""Watches a process and its forks from the trusted side, and says when they have passed a limit."""

from __future__ import annotations

import math
import time
from typing import Literal

from autograder.kit.causes import Cause
from autograder.kit.programs.launcher import TICK_SECONDS, SandboxFault
from autograder.kit.programs.limits import MAX_PROCESSES, MAX_THREADS, WALL_FACTOR, Limits
from autograder.kit.programs.scratch import MAX_SCRATCH_BYTES, MAX_SCRATCH_FILES, Scratch
from autograder.kit.programs.usage import Meter
from autograder.kit.results import Location


class Stopped(BaseException):
    """The student's process had to be stopped, or died."""

    def __init__(self, status: Literal["timeout", "crashed"], cause: Cause, where: Location | None = None) -> None:
        super().__init__(cause)
        self.status, self.cause, self.where = status, cause, where


def out_of_memory(limits: Limits) -> Cause:
    return Cause("memory_limit", {"mb": limits.memory_mb})


class Watch:
    def __init__(self, pid: int, scratch: Scratch, limits: Limits, deadline: float = math.inf) -> None:
        self._meter, self._scratch, self._limits, self._deadline = Meter(pid), scratch, limits, deadline
        self._next_look = time.monotonic() + TICK_SECONDS
        self._resident_at_start: int | None = None
        self.allow(limits.seconds)

    def allow(self, seconds: float, *, is_hurried: bool = False) -> None:
        """Start a new allowance of CPU time."""
        self._seconds = seconds
        # A check's tight limit on CPU time says nothing of how long a busy machine may keep it waiting.
        self._patience = WALL_FACTOR * max(seconds, 0 if is_hurried else min(self._limits.seconds, 1))
        if self._meter.has_forks:
            self._meter.read()
        self._cpu_at_start = self._meter.cpu_seconds()
        self._queued_at_start: float | None = None
        self._waited = 0.0
        self.resume()

    def resume(self) -> None:
        """Wall time counts only while the trusted side is waiting for an answer."""
        self._last_tick = time.monotonic()

    def tick(self) -> None:
        now = time.monotonic()
        # A long gap means that we were not running either: the laptop slept, or the batch was suspended.
        self._waited += min(now - self._last_tick, 10 * TICK_SECONDS)
        self._last_tick = now
        if now >= self._next_look:
            self._next_look = now + TICK_SECONDS
            self._meter.find_forks()
            self.look()

    def settle(self) -> None:
        """Look once more when an answer has come, so that leftover forks are not blamed on the next check."""
        if self._meter.has_forks:
            self._meter.find_forks()
            self.look()

    def look(self) -> None:
        if time.monotonic() > self._deadline:
            raise Stopped("timeout", Cause("deadline"))
        if self._meter.may_have_lost_a_fork():
            raise SandboxFault("the machine killed a process for lack of memory, perhaps one of the student's")
        used = self._meter.read()
        if used.processes > MAX_PROCESSES:
            raise Stopped("crashed", Cause("process_limit", {"processes": MAX_PROCESSES}))
        if self._queued_at_start is None:
            self._queued_at_start = used.queued_seconds
        if self._resident_at_start is None:
            self._resident_at_start = used.resident_bytes
        if self._meter.cpu_seconds() - self._cpu_at_start > self._seconds:
            raise Stopped("timeout", Cause("cpu_limit", {"seconds": self._seconds}))
        if self._waited - (used.queued_seconds - self._queued_at_start) > self._patience:
            raise Stopped("timeout", Cause("wall_limit", {"seconds": self._patience}))
        # The kernel's limit misses shared memory and forks. The margin is for libraries, read in as they are used.
        most = self._resident_at_start + (self._limits.memory_mb + 512) * 2**20
        if used.resident_bytes > most and (used.processes == 1 or self._meter.distinct_bytes() > most):
            raise Stopped("crashed", out_of_memory(self._limits))
        if used.allocated_bytes > self._limits.memory_mb * 2**20:
            raise Stopped("crashed", out_of_memory(self._limits))
        if used.threads > MAX_THREADS:
            raise Stopped("crashed", Cause("thread_limit", {"threads": MAX_THREADS}))
        # Bytes written also cover files that were deleted but are still held open.
        if used.written_bytes > 8 * MAX_SCRATCH_BYTES or self._scratch.is_overfull():
            raise Stopped("crashed", Cause("disk_limit", {"mb": MAX_SCRATCH_BYTES >> 20, "files": MAX_SCRATCH_FILES}))
