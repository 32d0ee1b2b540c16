"""Reads a student's folder: the bundle's settings, and the work."""

from __future__ import annotations

import json
import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.kit.errors import UserError
from autograder.kit.files import decode_source, is_junk
from autograder.kit.work import Work, gather, matches

SETTINGS_FILE = "checker.json"
CHECKER_FILE = "checker.pyz"
# The folder in the checker that has the course's copy of each given file.
GIVEN = "given/"


def read_settings(folder: Path) -> dict[str, Any]:
    try:
        settings: dict[str, Any] = json.loads((folder / SETTINGS_FILE).read_bytes())
    except (OSError, ValueError):
        raise UserError(f"{SETTINGS_FILE} is missing or damaged. Get it from the zip again.") from None
    for file in settings["checks"]:
        if not (folder / file).is_file():
            raise UserError(f"{file} is missing. Get it from the zip again.")
    return settings


def read_work(folder: Path, settings: Mapping[str, Any]) -> Work:
    """Return exactly what is checked here. All but the given files are packed to hand in."""
    written = {name: _written(folder, name) for name in settings.get("written") or [settings["entry"]]}
    given = _given(folder, settings.get("given", []))
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not is_junk(name) and not Path(parent, name, "pyvenv.cfg").exists()]
        names += [Path(parent, name).relative_to(folder).as_posix() for name in files if not is_junk(name)]
    names = [name for name in names if name not in given and name not in settings.get("checks", ())]
    collected = {name: (folder / name).read_bytes() for name in names if matches(name, settings.get("collect", ()))}
    beside = [name for name in names if name not in collected]
    own = gather(written, beside, lambda name: (folder / name).read_bytes(), settings.get("files", ()))
    return Work(own | given, settings["entry"], collected, tuple(given), tuple(settings.get("written", ())))


def remarks_on_files(folder: Path, settings: Mapping[str, Any], work: Work) -> list[str]:
    """Return a sentence on each given file that was changed, and on each file to hand in that is not there."""
    changed = [
        name
        for name in work.given
        if (folder / name).is_file() and (folder / name).read_bytes().split() != work.files[name].split()
    ]
    missing = [wanted for wanted in settings["collect"] if not any(matches(name, [wanted]) for name in work.collected)]
    return [
        *(f"You changed {name}. The checks use the course's copy of it, here and in grading." for name in changed),
        *(f"There is no {name} in this folder yet. It is to be handed in with your code." for name in missing),
    ]


def remarks_on_notebook(folder: Path, entry: str) -> list[str]:
    """Return a warning if the bundle's notebook has been run, for a student whose file is untouched."""
    notebook = (folder / entry).with_suffix(".ipynb")
    if not (notebook.is_file() and re.search(rb'"execution_count": *\d', notebook.read_bytes())):
        return []
    return [
        f"Only {entry} is checked and packed here, and it is as you got it. "
        f"If your work is in {notebook.name}, run the checks in that notebook, and hand in the notebook itself."
    ]


def _written(folder: Path, name: str) -> bytes:
    if (folder / name).is_file():
        content = (folder / name).read_bytes()
        if not name.endswith(".py"):
            return content
        if (source := decode_source(content)) is not None:
            return source.encode()
    raise UserError(f"Your work must be a text file called {name} in {folder}. Did you rename or move it?")


def _given(folder: Path, names: list[str]) -> dict[str, bytes]:
    if not names:
        return {}
    with zipfile.ZipFile(folder / CHECKER_FILE) as checker:
        return {name: checker.read(GIVEN + name) for name in names}
