"""A private folder that does not outlive this process, however it ends. Not for Windows."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path


class SweptFolder:
    def __init__(self, prefix: str, parent: str | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=prefix, dir=parent)).resolve()
        # It waits for its pipe to close, which also happens when this process is killed.
        self._sweeper = subprocess.Popen(
            ["/bin/sh", "-c", 'read -r _; rm -rf -- "$0"', self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def remove(self) -> None:
        self._sweeper.communicate()
