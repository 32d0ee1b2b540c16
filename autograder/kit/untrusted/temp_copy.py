"""The copy of a check's temporary files in the scratch folder. Runs on the confined side."""

from __future__ import annotations

import os
from typing import Any

from autograder.kit.protocol import temp_files


class TempCopy:
    def __init__(self) -> None:
        self.folder = ""
        self._theirs: list[str] = []
        self._ours: list[str] = []

    def receive(self, roots: list[str], contents: temp_files.Contents, working_folder: str) -> None:
        self._theirs = roots
        self._ours = [os.path.join(self.folder, ".temp", str(n), os.path.basename(r)) for n, r in enumerate(roots)]
        temp_files.write(self._ours, temp_files.read(self._ours), contents)
        os.chdir(self.inward(working_folder) or self.folder)

    def contents(self) -> temp_files.Contents:
        return temp_files.read(self._ours)

    def inward(self, value: Any) -> Any:
        return temp_files.moved(value, self._theirs, self._ours) if self._ours else value

    def outward(self, value: Any) -> Any:
        """A `Path` stays as it is, since the check gets a handle of it."""
        is_moved = self._ours and not isinstance(value, os.PathLike)
        return temp_files.moved(value, self._ours, self._theirs) if is_moved else value
