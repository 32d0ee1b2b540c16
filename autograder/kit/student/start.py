"""Starts a check on a laptop: first the process for the work, which then imports its libraries while this one does."""

from __future__ import annotations

import functools
import gc
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.kit.programs.launcher import REPEATABLE_ENVIRONMENT
from autograder.kit.programs.spawner import Spawner
from autograder.kit.student.folder import read_settings, read_work
from autograder.kit.student.forks import Forks
from autograder.kit.work import RunConfig, Work, libraries_to_preload


def start(folder: Path) -> object:
    """Return the plugin for pytest. Raises UserError if the bundle or the work is not whole."""
    settings = read_settings(folder)
    work = read_work(folder, settings)
    warm(settings, work)
    from autograder.kit.student.laptop import Laptop

    return Laptop(folder, settings, work, _launcher())


def warm(settings: Mapping[str, Any], work: Work) -> None:
    """Have a process get ready for this work, and make this one's imports quick."""
    _launcher().warm(libraries_to_preload(work, RunConfig(libraries=tuple(settings["libraries"]))))
    # As in grading. A pool of threads takes longer to start than it saves on a check's small arrays.
    os.environ.update({name: value for name, value in REPEATABLE_ENVIRONMENT.items() if name.endswith("_THREADS")})
    gc.disable()  # Collecting while libraries load finds nothing. `Laptop` turns it on again.


@functools.cache
def _launcher() -> Forks | Spawner:
    # Windows cannot fork, and the system's libraries on macOS may crash in a fork.
    return Forks() if sys.platform == "linux" else Spawner(keeps_spare=True)
