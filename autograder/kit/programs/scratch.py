"""The one folder that a student's process may write. It is new for each process."""

from __future__ import annotations

import errno
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from autograder.kit.files import write_tree
from autograder.kit.results import Location

MAX_SCRATCH_BYTES = 64 * 2**20
MAX_SCRATCH_FILES = 500
TRACE_FILE = ".trace"


class Scratch:
    def __init__(self, files: Mapping[str, bytes], data: Path | None, parent: Path | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="autograder-", dir=parent)).resolve()
        self._trace = None
        try:
            # Kept open, so that nothing the student's code puts under this name is ever opened here.
            self._trace = (self.path / TRACE_FILE).open("w+b", buffering=0)
            write_tree(self.path, files)
            if data and os.name == "nt":
                shutil.copytree(data, self.path / "data")
            elif data:
                (self.path / "data").symlink_to(data)
            self.require_room()
            self._given = self._measure(10**9)
        except BaseException:
            self.remove()
            raise

    def require_room(self) -> None:
        """A write that fails because our disk is full must not count against the student."""
        if shutil.disk_usage(self.path.parent).free < MAX_SCRATCH_BYTES:
            raise OSError(errno.ENOSPC, f"The disk that holds {self.path.parent} is full")

    def is_overfull(self) -> bool:
        given_files, given_bytes = self._given
        try:
            files, size = self._measure(given_files + MAX_SCRATCH_FILES)
        except OSError as error:
            return error.errno in (errno.EACCES, errno.ENAMETOOLONG)  # Hidden from us, rather than just deleted.
        return files - given_files > MAX_SCRATCH_FILES or size - given_bytes > MAX_SCRATCH_BYTES

    def _measure(self, most_files: int) -> tuple[int, int]:
        files = size = 0
        folders = [str(self.path)]
        while folders and files <= most_files:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files += 1
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
        return files, size

    def last_lines(self) -> list[Location]:
        """Return where in this folder's files the process was when it died or was stopped, innermost first."""
        assert self._trace
        self._trace.seek(0)
        trace = self._trace.read(20_000).decode(errors="replace").replace("\\", "/")
        frames = re.findall(re.escape(self.path.name) + r'/([^"\n]{1,500})", line ([0-9]{1,7}) ', trace)
        return [Location(file, int(line)) for file, line in frames]

    def remove(self) -> None:
        if self._trace:
            self._trace.close()
        remove_folder(self.path)


def remove_folder(path: Path) -> None:
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        if os.name == "posix" and path.exists():  # Folders without permissions, or nested too deep for Python.
            subprocess.run(["chmod", "-R", "u+rwx", path], check=False)
            subprocess.run(["rm", "-rf", path], check=False)
