"""Splits a folder or zip into one upload for each student."""

from __future__ import annotations

import contextlib
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from autograder.kit.errors import UserError
from autograder.languages.python.finding import is_named_for
from autograder.submissions.entries import ZIP_ERRORS, Entry, folder_entries, zip_entries


@dataclass
class Upload:
    student: str
    # Its name in the batch, so that a person can find it.
    origin: str
    entries: list[Entry] = field(default_factory=list)
    problem: str = ""
    # In UTC, and only ever from an LMS, our server or a TA.
    submitted_at: datetime | None = None
    # Without a time: "late" if the LMS only flags it, "unknown" if it says nothing, "" if it is on time.
    lateness: Literal["", "late", "unknown"] = ""
    # Orders a student's attempts where no time does.
    sequence: int = 0
    # The LMS that it came from, if any.
    lms: str = ""
    # If it is not known whose it is, `student` is a label for the TA, and these are the ids that it could belong to.
    candidates: tuple[str, ...] = ()
    # If a TA settled whose it is. It is stored under this, so that correcting the match moves it.
    label: str = ""


@contextlib.contextmanager
def open_batch(path: Path) -> Iterator[list[Entry]]:
    if path.is_dir():
        yield folder_entries(path)
        return
    if not path.exists():
        raise UserError(f"There is no folder or zip called {path}.")
    try:
        archive = zipfile.ZipFile(path)
    except ZIP_ERRORS:
        raise UserError(f"{path} is not a folder or a readable zip. If it is a download, fetch it again.") from None
    with archive:
        yield zip_entries(archive)


def split_by_folder(
    entries: list[Entry], batch: Path, assignment: str, roster: Collection[str]
) -> tuple[list[Upload], list[str]]:
    """The uploads of a batch laid out as `<student>/<files>`, and the names of files that belong to nobody."""
    ids = {student.casefold(): student for student in roster}
    if batch.is_file() and _is_wrapped(entries, batch.stem, assignment, ids):
        entries = [entry.below(1) for entry in entries if len(entry.parts) > 1]
    uploads: dict[str, Upload] = {}
    strays = []
    for entry in entries:
        top = entry.parts[0]
        is_loose = len(entry.parts) == 1 and entry.read is not None
        name, _, suffix = top.rpartition(".") if is_loose else (top, "", "")
        if Entry((top,)).climbs or (is_loose and suffix.lower() not in ("zip", "py", "ipynb")):
            strays.append(entry.name)
            continue
        student = name if name in roster else ids.get(name.strip().casefold(), name)
        upload = uploads.setdefault(student, Upload(student, top))
        if is_loose and is_named_for(f"{name}.py", assignment):
            upload.problem = f"{top} lies loose in the batch, so it is not known whose it is. Put it in their folder."
        if is_loose or len(entry.parts) > 1:
            upload.entries.append(entry if is_loose or top != upload.origin else entry.below(1))
    return list(uploads.values()), strays


def _is_wrapped(entries: list[Entry], zip_name: str, assignment: str, ids: Collection[str]) -> bool:
    """Whether the zip was made of the batch's folder rather than of its contents."""
    tops = {entry.parts[0] for entry in entries}
    if len(tops) != 1 or (top := tops.pop()).casefold() in ids:
        return False
    if any(len(entry.parts) == 2 and entry.read and is_named_for(entry.parts[1], assignment) for entry in entries):
        return False
    work = [
        entry for entry in entries if len(entry.parts) > 1 and entry.name.lower().endswith((".py", ".zip", ".ipynb"))
    ]
    inner = {entry.parts[1] for entry in work if not entry.parts[1].casefold().startswith(assignment.casefold())}
    return len(inner) > 1 or (len(inner) == 1 and (top in (zip_name, assignment) or inner.pop().casefold() in ids))
