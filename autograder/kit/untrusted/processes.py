"""Lets a student's code use pools and workers: each is a fork, and what they share stays among them.

Nothing here is a guard. The kernel and the trusted side hold the limits, whatever the code does with these functions.
"""

from __future__ import annotations

import contextlib
import errno
import multiprocessing.context
import os
import signal
import sys
import threading
import time
import warnings
from typing import IO, Any

from autograder.kit.programs.group import members
from autograder.kit.programs.limits import MAX_PROCESSES
from autograder.kit.untrusted import stand_ins

# A pool takes its size from the number of cores, and must fit the limits on any machine.
_CORES = 4


def prepare(confined: bool) -> None:
    """Adapt this process and its forks, before the student's code is loaded."""
    vars(os).update(cpu_count=lambda: _CORES)
    if hasattr(os, "process_cpu_count"):
        vars(os).update(process_cpu_count=os.cpu_count)
    _quieten()
    if sys.platform == "win32":
        return
    _always_fork()
    _wait_when_full(confined)
    if confined:
        stand_ins.install()
    elif sys.platform != "linux" and os.getpgrp() == os.getpid():
        threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()


def keep_from_forks(*channels: IO[bytes]) -> None:
    """Keep a fork that returns from the student's function from answering too."""
    if sys.platform != "win32":
        descriptors = [channel.fileno() for channel in channels]
        os.register_at_fork(after_in_child=lambda: _hang_up(descriptors))


def _quieten() -> None:
    """Silence the warnings that come of how we run the work."""
    # joblib is told to run its jobs in turn, which gives the same results for less CPU time.
    warnings.filterwarnings("ignore", "joblib backend .* is not available")
    warnings.filterwarnings("ignore", "This DataLoader will create")  # It may see only the core that it runs on.


def _always_fork() -> None:
    """Make every start method fork. A new interpreter cannot be run, and would lack the work as it was loaded."""
    context: Any = multiprocessing.context
    for process in (context.SpawnProcess, context.ForkServerProcess):
        process._Popen = staticmethod(context.ForkProcess._Popen)


def _hang_up(descriptors: list[int]) -> None:
    while descriptors:
        with contextlib.suppress(OSError):
            os.dup2(1, descriptors.pop())


def _wait_when_full(confined: bool) -> None:
    """Make a fork past the limit wait to be stopped, so that the check is told of the limit and not of an error."""
    real_fork = os.fork

    def fork() -> int:
        try:
            if not confined and len(members(os.getpgrp())) > MAX_PROCESSES:
                raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
            return real_fork()
        except BlockingIOError:
            time.sleep(1)
            raise

    os.fork = fork


def _end_with(parent: int) -> None:
    """End the group once the trusted side has gone. On Linux the kernel does this."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)
