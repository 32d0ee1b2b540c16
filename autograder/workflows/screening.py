"""A quick look at an upload before it is stored. It runs in a process of its own, which no upload can make slow."""

from __future__ import annotations

import contextlib
import os
import resource
import signal
import subprocess
import threading
from collections.abc import Sequence
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple

from autograder.gradebook.results import Hold
from autograder.grading.answer_key import AnswerKey
from autograder.kit.programs.launcher import REPEATABLE_ENVIRONMENT, python_command
from autograder.languages.release import Release
from autograder.languages.unusable import Unusable

_PATIENCE_SECONDS = 5
_CPU_SECONDS = 2
_MEMORY_BYTES = 2**30


class Screened(NamedTuple):
    """What the look showed. All is empty if it could not be finished, and grading then has the last word."""

    problem: Hold | None = None
    work_hash: str = ""
    # The notebooks or other files to hand in that it lacks.
    missing: tuple[str, ...] = ()


def screen(key: AnswerKey, files: dict[str, bytes], releases: Sequence[Release]) -> Screened:
    try:
        work_hash, missing = key.screen(files, releases)
    except Unusable as problem:
        return Screened(Hold(problem.code, problem.facts))
    return Screened(None, work_hash[:16], tuple(missing))


class Screener:
    """Its process starts when it is first needed, and ends when ours does."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def warm(self) -> None:
        if self._lock.acquire(blocking=False):
            with contextlib.suppress(OSError), contextlib.ExitStack() as held:
                held.callback(self._lock.release)
                self._start()

    def screen(self, key: AnswerKey, files: dict[str, bytes], releases: Sequence[Release]) -> Screened:
        if not self._lock.acquire(timeout=_PATIENCE_SECONDS):
            return Screened()
        try:
            with contextlib.suppress(OSError, EOFError):
                self._start()
                self._line.send((key, files, releases))
                if self._line.poll(_PATIENCE_SECONDS):
                    return Screened(*self._line.recv())
            self.close()
            return Screened()
        finally:
            self._lock.release()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            self._line.close()
            process.kill()
            process.wait()

    def _start(self) -> None:
        if not self._process or self._process.poll() is not None:
            self._line, theirs = Pipe()
            with theirs:
                self._process = subprocess.Popen(
                    python_command(__name__),
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    env=os.environ | REPEATABLE_ENVIRONMENT,
                    start_new_session=True,
                )


def main() -> None:
    import autograder.grading.solution  # noqa: F401  Loaded before the first upload waits for it.

    with contextlib.suppress(ValueError):  # A lower limit is in force, or macOS allows none.
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    line = Connection(0)
    with contextlib.suppress(EOFError, OSError, MemoryError, RecursionError):
        while True:
            request = line.recv()
            signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)  # Its signal ends this process.
            line.send(tuple(screen(*request)))
            signal.setitimer(signal.ITIMER_PROF, 0)
