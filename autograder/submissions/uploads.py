"""Splits a folder or zip into one upload for each student."""

from __future__ import annotations

import contextlib
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.kit.errors import UserError
from autograder.languages.other_files import WORK_SUFFIXES, is_named_for
from autograder.languages.unusable import Unusable
from autograder.people.groups import GroupList
from autograder.people.identities import Identities
from autograder.submissions.arrival import Arrival
from autograder.submissions.entries import ZIP_ERRORS, Entry, folder_entries, unwrapped, zip_entries

UPLOAD_SUFFIXES = (*WORK_SUFFIXES, ".zip")


@dataclass
class Upload:
    # A student's id or, if it is not known whose it is, a label.
    student: str
    arrival: Arrival
    entries: list[Entry] = field(default_factory=list)
    problem: Unusable | None = None
    # If staff matched a label to the student. The upload is filed under this, so that correcting the match moves it.
    label: str = ""
    # What its folder or the LMS calls the sender, which may be a group's name.
    called: tuple[str, ...] = ()
    # The name of its group on the list, if it came under that.
    group: str = ""
    # It is from a place that strangers share, so a match of its label must hold for these very files alone.
    is_from_anyone: bool = False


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
    entries: list[Entry], batch: Path, assignment: str, people: Identities, matched: Collection[str], groups: GroupList
) -> tuple[list[Upload], list[str]]:
    """The uploads of a batch laid out as `<student>/<files>`, and the names of files that belong to nobody."""
    if owner := _sole_owner(entries, batch, assignment, people, groups):
        entries = [entry.inside(owner) for entry in entries]
    elif batch.is_file() and _is_wrapped(entries, batch.stem, assignment, people):
        entries = unwrapped(entries)
    uploads: dict[str, Upload] = {}
    strays = []
    for entry in entries:
        top, is_loose = entry.parts[0], entry.is_loose_file
        name, _, suffix = top.rpartition(".") if is_loose else (top, "", "")
        if Entry((top,)).climbs or (is_loose and f".{suffix.lower()}" not in UPLOAD_SUFFIXES):
            strays.append(entry.name)
            continue
        found = people.directory.by_identifier(name) or ([] if name in matched else people.find(name))
        student = found[0] if len(found) == 1 else name
        label = "" if len(found) == 1 else name
        upload = uploads.setdefault(student, Upload(student, Arrival(top), label=label, called=(name,)))
        if is_loose and is_named_for(f"{name}.py", assignment):
            upload.problem = Unusable("loose_file", name=top)
        if is_loose or len(entry.parts) > 1:
            upload.entries.append(entry if is_loose or top != upload.arrival.origin else entry.below(1))
    return list(uploads.values()), strays


def _sole_owner(entries: list[Entry], batch: Path, assignment: str, people: Identities, groups: GroupList) -> str:
    """Return the batch's name if the batch is one upload, and not a collection of them."""
    name = batch.resolve().name if batch.is_dir() else batch.stem
    tops = {Path(entry.name).stem if entry.is_loose_file else entry.parts[0] for entry in entries}
    # A folder in it may be a package or a bundle, unless it has students' uploads in it.
    below = {Path(entry.parts[1]).stem for entry in entries if len(entry.parts) > 1}
    own = people.find(name)
    if any(entry.climbs for entry in entries) or tops == {name}:
        return ""
    if len(own) == 1 or groups.find(name):
        has_students = any(people.find(inner) not in ([], own) for inner in tops | below)
        packed = {e.parts[0].removesuffix(".zip") for e in entries if not e.is_loose_file or e.name.endswith(".zip")}
        return "" if has_students or any(map(groups.find, packed)) else name
    # Under a name that fits nobody, only the assignment's file on its own is surely one person's.
    work = [entry for entry in entries if not entry.is_loose_file or entry.name.lower().endswith(UPLOAD_SUFFIXES)]
    is_lone_file = len(work) == 1 and work[0].is_loose_file and is_named_for(work[0].name, assignment)
    return name if is_lone_file and people.roster else ""


def _is_wrapped(entries: list[Entry], zip_name: str, assignment: str, people: Identities) -> bool:
    """Whether the zip was made of the batch's folder rather than of its contents."""
    tops = {entry.parts[0] for entry in entries}
    if len(tops) != 1 or people.find(top := tops.pop()):
        return False
    if any(len(entry.parts) == 2 and entry.read and is_named_for(entry.parts[1], assignment) for entry in entries):
        return False
    work = [entry for entry in entries if len(entry.parts) > 1 and entry.name.lower().endswith(UPLOAD_SUFFIXES)]
    inner = {entry.parts[1] for entry in work if not entry.parts[1].casefold().startswith(assignment.casefold())}
    return len(inner) > 1 or (len(inner) == 1 and (top in (zip_name, assignment) or bool(people.find(inner.pop()))))
