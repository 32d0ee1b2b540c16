"""How much a student's process may use, and the limits that the kernel holds by itself."""

from __future__ import annotations

import contextlib
import math
import sys
import time
from dataclasses import dataclass, replace

from autograder.kit.programs.scratch import MAX_SCRATCH_BYTES

if sys.platform == "linux":
    import resource

MAX_THREADS = 128
MAX_PROCESSES = 64
MAX_OPEN_FILES = 256
# Libraries and threads reserve addresses that they never fill.
_UNUSED_ADDRESSES = 2 * 2**30
# Wall time for each second of CPU time. Time spent waiting for a core does not count.
WALL_FACTOR = 3
# Kept back for each check to come, so that an endless loop in one function does not cost the next.
_RESERVED_SECONDS = 1
# The share of its time that a check gets at first, if it reaches a function that has passed the limit already.
HURRIED_SHARE = 0.02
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


def apply_limits(memory_mb: int) -> None:
    """What the kernel can refuse by itself. Called in the student's process, before their code."""
    if sys.platform != "linux":
        return
    with open("/proc/self/statm", "rb", buffering=0) as file:
        mapped, *_, data, _ = (int(pages) * resource.getpagesize() for pages in file.read().split())
    # gVisor neither reports nor limits the data. The trusted side then holds the limit, and this is a backstop.
    memory, loaded = (resource.RLIMIT_DATA, data) if data else (resource.RLIMIT_AS, mapped + _UNUSED_ADDRESSES)
    for limit, value in (
        (memory, loaded + memory_mb * 2**20),
        (resource.RLIMIT_FSIZE, MAX_SCRATCH_BYTES),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError):  # The machine's own limit is lower.
            resource.setrlimit(limit, (value, value))
