"""Splits a folder laid out as `<student>/<assignment>/<files>`, with timestamp.txt among the files."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path

from dateutil import tz

from autograder.integrations.nbgrader.cells.master import Master
from autograder.integrations.nbgrader.config import Config
from autograder.kit.files import decode_text
from autograder.languages.notebook import MAX_SOURCE_MB
from autograder.languages.unusable import Unusable
from autograder.submissions.arrival import Arrival
from autograder.submissions.entries import Entry, unwrapped
from autograder.submissions.uploads import Upload

_LONGEST_TIMESTAMP = 200


def split_submitted(entries: list[Entry], path: Path, root: Path, master: Master) -> list[Upload] | None:
    """None if the batch is laid out in another way."""
    config = Config(root)
    folder, released = config.folder("submitted"), config.folder("release") / master.id
    if path.is_file() and all(entry.parts[0] == folder.name for entry in entries):
        entries = unwrapped(entries)
    elif path.is_dir() and path.resolve().is_relative_to(folder.resolve()):  # It may be one student's part of it.
        whole = [entry.inside(*path.resolve().relative_to(folder.resolve()).parts) for entry in entries]
        entries = whole if any(entry.parts[1:2] == (master.id,) for entry in whole) else entries
    uploads: dict[str, Upload] = {}
    for entry in entries:
        if entry.parts[1:2] != (master.id,) or Entry(entry.parts[:1]).climbs:
            continue
        student, inner = entry.parts[0], entry.below(2)
        upload = uploads.setdefault(student, Upload(student, Arrival(f"{student}/{master.id}")))
        if inner.name == "timestamp.txt":
            _set_time(upload, inner)
        elif inner.parts and inner.name != "submission_secret.txt" and not _is_given(inner, master, released):
            upload.entries.append(inner)
    is_all_of_others = path.resolve() == folder.resolve() and not any(
        len(entry.parts) == 2 and entry.name.endswith(".ipynb") for entry in entries
    )
    return list(uploads.values()) if uploads or is_all_of_others else None


def _is_given(entry: Entry, master: Master, released: Path) -> bool:
    """Return whether a file is the course's. Its data may be larger than an upload may be, but code may be edited."""
    if entry.name not in master.support:
        return False
    if not (entry.name.endswith(master.kernel.suffix) and entry.read and entry.size <= MAX_SOURCE_MB * 2**20):
        return True
    handed_out = released / entry.name
    try:
        return entry.read() in (master.support[entry.name], handed_out.is_file() and handed_out.read_bytes())
    except Unusable:
        return True


def _set_time(upload: Upload, entry: Entry) -> None:
    try:
        if not entry.read or entry.size > _LONGEST_TIMESTAMP or (text := decode_text(entry.read())) is None:
            raise ValueError
        if text.strip():
            upload.arrival = Arrival(upload.arrival.origin, submitted_at=_moment(text))
    except (ValueError, OverflowError, Unusable):
        upload.arrival = Arrival(upload.arrival.origin, lateness="unknown")


def _moment(text: str) -> datetime:
    """Without a zone it is in UTC. Only the year comes first in every country, so other orders are refused."""
    parts = text.split()
    if len(parts) == 3 and parts[2][0].isalpha():
        if ".." in parts[2] or not (zone := tz.gettz(parts[2])):
            raise ValueError
        return datetime.fromisoformat(" ".join(parts[:2])).replace(tzinfo=zone).astimezone(UTC)
    moment = datetime.fromisoformat(" ".join(parts[:2]) + "".join(parts[2:]))
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
