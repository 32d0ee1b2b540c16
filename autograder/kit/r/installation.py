"""Finds the R that is installed on this machine."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

INSTALL = "apt-get install r-base-core"
_VARIABLES = ("R_HOME", "R_SHARE_DIR", "R_INCLUDE_DIR", "R_DOC_DIR")
_QUESTION = 'cat(R.home(), R.home("share"), R.home("include"), R.home("doc"), .libPaths(), sep = "\\n")'
_asking = threading.Lock()


@dataclass(frozen=True)
class Installation:
    # R as a shared library.
    library: str
    environment: dict[str, str]
    # All that R reads: its own files and the installed packages.
    folders: tuple[str, ...]


def stamp() -> str:
    """Return text that changes when R is installed, upgraded or removed, without starting it."""
    program = shutil.which("Rscript")
    return f"{program} {os.stat(program).st_mtime_ns}" if program else ""


def installation() -> Installation | None:
    """Return the R whose `Rscript` is on the path, unless it lacks the shared library that grading embeds."""
    with _asking:
        return _ask(shutil.which("Rscript"))


@functools.cache
def _ask(program: str | None) -> Installation | None:
    if not program:
        return None
    command = [program, "--no-init-file", "--no-site-file", "--default-packages=NULL", "-e", _QUESTION]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, check=False)
    lines = done.stdout.splitlines()
    libraries = sorted(Path(lines[0], "lib").glob("libR.*")) if lines and not done.returncode else []
    if not libraries:
        return None
    packages = lines[len(_VARIABLES) :]
    environment = {**dict(zip(_VARIABLES, lines)), "R_LIBS": os.pathsep.join(packages)}
    # conda keeps the libraries that R and its packages link to beside R's own folder.
    linked = [Path(lines[0]).parent] if Path(lines[0]).parents[1].joinpath("conda-meta").is_dir() else []
    folders = {Path(folder).resolve() for folder in (*lines[:2], *packages, *linked) if os.path.isdir(folder)}  # type: ignore[arg-type]
    outermost = sorted(str(folder) for folder in folders if not folders.intersection(folder.parents))
    return Installation(str(libraries[0]), environment, tuple(outermost))
