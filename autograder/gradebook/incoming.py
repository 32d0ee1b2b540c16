"""Downloads that were dropped on the site, which wait on disk beside the gradebook until they are graded."""

from __future__ import annotations

import contextlib
import json
import shutil
import threading
import time
from pathlib import Path
from typing import BinaryIO, NamedTuple

from autograder.kit.files import safe_file_name, write_whole

PostedFile = tuple[str, BinaryIO]
_FOLDER, _ORDER = "incoming", "order.json"


class Incoming(NamedTuple):
    place: Path
    assignment: str
    who: str

    @property
    def download(self) -> Path:
        return next(self.place.glob("download/*"))

    @property
    def worksheet(self) -> Path | None:
        return next(self.place.glob("worksheet/*"), None)

    def remove(self) -> None:
        (self.place / _ORDER).unlink(missing_ok=True)
        shutil.rmtree(self.place, ignore_errors=True)


def put(grades: Path, assignment: str, who: str, download: PostedFile, worksheet: PostedFile | None) -> Incoming:
    place = grades / _FOLDER / f"{time.time_ns()}-{threading.get_ident()}"
    for folder, file in (("download", download), ("worksheet", worksheet)):
        if file:
            (place / folder).mkdir(parents=True)
            with (place / folder / safe_file_name(file[0][-60:])).open("wb") as copy:
                shutil.copyfileobj(file[1], copy)
    write_whole(place / _ORDER, json.dumps([assignment, who]).encode())  # Last, so that what has one is whole.
    return Incoming(place, assignment, who)


def waiting(grades: Path) -> list[Incoming]:
    """Return those that are not graded yet, oldest first."""
    found = []
    for order in sorted(grades.glob(f"{_FOLDER}/*/{_ORDER}")):
        with contextlib.suppress(FileNotFoundError):  # It has just been finished.
            found.append(Incoming(order.parent, *json.loads(order.read_bytes())))
    return found


def remove_fragments(grades: Path) -> None:
    """Remove what never arrived whole. Call it only while nothing can arrive."""
    for place in grades.glob(f"{_FOLDER}/*"):
        if not (place / _ORDER).exists():
            shutil.rmtree(place, ignore_errors=True)
