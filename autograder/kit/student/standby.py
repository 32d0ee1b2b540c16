"""Keeps the next run of pytest waiting with its libraries imported, for watch mode and for a notebook's cells."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import signal
import subprocess
import sys
import warnings
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.kit.programs.launcher import python_command


class Standby:
    """Each process serves one run, so nothing is left over from an earlier version of the work."""

    def __init__(self, folder: Path, variables: Mapping[str, str] | None = None, **options: Any) -> None:
        """`variables` are added to the environment, and `options` are for `subprocess.Popen`."""
        self._folder, self._variables, self._options = folder, dict(variables or {}), options
        self._next: subprocess.Popen[str] | None = None

    def prepare(self) -> subprocess.Popen[str]:
        """Return the process for the next run, which is started now if none is waiting."""
        if not self._next or self._next.poll() is not None:
            self.close()
            self._next = subprocess.Popen(
                python_command(__name__),
                cwd=self._folder,
                env=os.environ | self._variables,
                stdin=subprocess.PIPE,
                text=True,
                **self._options,
            )
            self._stop = weakref.finalize(self, _stop, self._next, os.getpid())
        return self._next

    def run(self, arguments: list[str]) -> str | None:
        """Run pytest with these arguments, and return its output if that is captured."""
        try:
            output = self.prepare().communicate(json.dumps(arguments) + "\n")[0]
        finally:
            self.close()
        self.prepare()
        return output

    def close(self) -> None:
        if self._next:
            self._next = None
            self._stop()


def _stop(process: subprocess.Popen[str], owner: int) -> None:
    if os.getpid() == owner:  # A notebook's code may fork its kernel.
        with contextlib.suppress(OSError), process:
            process.kill()


def main() -> None:
    """Get ready, wait for a line with pytest's arguments, and run it."""
    # Ctrl-C and a notebook's stop button reach this process too, but are not meant for it while it waits.
    usual = signal.signal(signal.SIGINT, lambda *_: None)
    with contextlib.suppress(Exception), warnings.catch_warnings():  # The run meets the same problem, and explains it.
        warnings.simplefilter("ignore")
        _get_ready(Path.cwd())
    if request := sys.stdin.readline():
        import pytest

        signal.signal(signal.SIGINT, usual)
        importlib.invalidate_caches()  # A package may have been installed meanwhile.
        pytest.main(json.loads(request))
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(0)  # Unloading the libraries would only keep the student waiting.


def _get_ready(folder: Path) -> None:
    from autograder.kit.student.folder import read_settings, read_work
    from autograder.kit.student.start import warm

    settings = read_settings(folder)
    warm(settings, read_work(folder, settings))
    from autograder.kit.untrusted.child import preload

    preload(["autograder.kit.student.laptop", "autograder.kit.slips.proposals", *settings["libraries"]])
