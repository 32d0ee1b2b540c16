"""Says why a process that we started has died: its signal or exit code, and the last error that it printed."""

from __future__ import annotations

import os
import signal
import threading
from typing import IO

from autograder.kit.errors import printable, shorten

_KEPT_BYTES = 8192
_SIGNAL_NAMES = {number.value: number.name for number in signal.Signals}


class ErrorOutput:
    """Reads a process's standard error as it comes, so that the pipe never fills, and keeps the end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._kept = b""
        self._reader = threading.Thread(target=self._read, args=[pipe], daemon=True)
        self._reader.start()

    def last_line(self) -> str:
        """Return the last line that a dead process printed. After a traceback, that line is the exception."""
        self._reader.join(1)  # A child of the dead process may hold the pipe open.
        return shorten(printable(self._kept.decode(errors="replace").strip().rpartition("\n")[2]), 500)

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), _KEPT_BYTES):
                self._kept = (self._kept + chunk)[-_KEPT_BYTES:]


def describe_death(code: int | None, last_error: str = "") -> str:
    """Return the end of a sentence about a process, such as "was ended by SIGSEGV". `code` is from `Process.stop`."""
    if code is None:
        ending = "gave no answer"
    elif code < 0:
        ending = f"was ended by {_SIGNAL_NAMES.get(-code, f'signal {-code}')}"
    else:
        ending = f"exited with code {code}"
    return f"{ending} ({last_error})" if last_error else ending
