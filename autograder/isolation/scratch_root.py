"""The folder that holds one worker's scratch folders. If a kill leaves it behind, the next worker removes it."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.isolation.confinement import uses_separate_user
from autograder.kit.programs.scratch import remove_folder

_PREFIX = "autograder-worker-"


@contextlib.contextmanager
def scratch_root(confined: bool) -> Iterator[Path]:
    """It is locked while in use. The system lifts the lock however this process ends."""
    in_jail = confined and uses_separate_user()
    if in_jail:
        from autograder.isolation.jail import Jail
    parent = Jail.shared().scratch if in_jail else Path(tempfile.gettempdir())
    for folder in parent.glob(f"{_PREFIX}*"):
        # In use, somebody else's, or on a file system without locks.
        with contextlib.suppress(OSError), _locked(folder):
            remove_folder(folder)
    with contextlib.ExitStack() as stack:
        while True:
            folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
            try:
                stack.enter_context(_locked(folder))
            except (BlockingIOError, FileNotFoundError):
                continue  # Another worker took it for a leftover before we had locked it.
            except OSError:
                pass  # Where there are no locks, nobody removes it either.
            break
        stack.callback(remove_folder, folder)
        if in_jail:
            folder.chmod(0o711)
        yield folder


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if sys.platform == "win32":
        raise OSError("a folder cannot be locked")
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if folder.lstat().st_uid != os.geteuid():
            raise PermissionError(f"{folder} is another user's")
        yield
    finally:
        os.close(descriptor)
