"""What the trusted side needs from a student's process, however it was started."""

from __future__ import annotations

import io
import os
import sys
from pathlib import Path
from typing import Callable, Protocol

# How often a waiting caller looks at the process's use of time, memory and disk.
TICK_SECONDS = 0.02

# Single-threaded libraries make CPU time comparable and forking safe; the hash seed makes a regrade repeat.
REPEATABLE_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONBREAKPOINT": "0",
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "Agg",
}


class SandboxFault(BaseException):
    """Our machinery failed, and the student is not to blame. No check can catch it by accident."""


class Process(Protocol):
    """`send` and `receive` call `tick` while they wait, and raise EOFError once the process is gone."""

    pid: int

    def send(self, message: bytes, tick: Callable[[], None]) -> None: ...

    def receive(self, tick: Callable[[], None]) -> bytes: ...

    def stop(self, grace: float = 0) -> int | None:
        """End it. Returns the exit code (minus the signal) if it ended by itself within `grace` seconds."""

    def last_error(self) -> str:
        """Return the last line of a stopped process's error output. Once work is loaded, the student can write it."""


class Launcher(Protocol):
    scratch_root: Path | None

    def launch(self, libraries: tuple[str, ...]) -> Process: ...

    def close(self) -> None: ...


def take_streams() -> tuple[io.BufferedReader, io.BufferedWriter]:
    """Return standard input and output for our messages alone. Other code's `input` and `print` then miss them."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):
        os.dup2(null, stream)
    return reader, writer


def python_command(module: str) -> list[str]:
    """Runs `main` of one of our modules, with neither the working folder nor the package's neighbours importable."""
    home = str(Path(__file__).parents[3])
    code = (
        f"import sys; sys.path[:] = [{home!r}] + [p for p in sys.path if p]; import autograder; del sys.path[0]; "
        f"from {module} import main; main()"
    )
    return [sys.executable, "-c", code]
