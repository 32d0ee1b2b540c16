"""Starts an unconfined interpreter for a person's own code. Works on Linux, macOS and Windows."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from autograder.kit.programs.launcher import REPEATABLE_ENVIRONMENT, Process, python_command


class Spawner:
    def __init__(self, scratch_root: Path | None = None, *, keeps_spare: bool = False) -> None:
        """With `keeps_spare`, each launch also starts the process for the next."""
        self.scratch_root, self._keeps_spare = scratch_root, keeps_spare
        self._ready: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    def warm(self, libraries: tuple[str, ...]) -> None:
        """Start the next process now, so that it imports its libraries while this one does."""
        if libraries not in self._ready:
            self._ready[libraries] = _spawn(libraries)

    def launch(self, libraries: tuple[str, ...]) -> Process:
        from autograder.kit.programs.piped import Piped  # It needs numpy, which `warm` must not wait for.

        ready = self._ready.pop(libraries, None)
        process = Piped(ready or _spawn(libraries))
        if self._keeps_spare:
            self.warm(libraries)
        return process

    def close(self) -> None:
        """Stop a process that was never used. Each other is stopped by its program."""
        while self._ready:
            with self._ready.popitem()[1] as unused:
                unused.kill()


def _spawn(libraries: tuple[str, ...]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*python_command("autograder.kit.untrusted.child"), *libraries],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | REPEATABLE_ENVIRONMENT,
        start_new_session=True,
    )
