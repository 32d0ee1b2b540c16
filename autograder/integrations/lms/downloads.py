"""Recognises an LMS's bulk download, and says whose each attempt is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.course.model import Assignment, Course
from autograder.course.tables import read_bytes
from autograder.integrations.lms import blackboard, brightspace, canvas, moodle
from autograder.integrations.lms.contents import Contents
from autograder.integrations.lms.users import LmsUser, Match, identify
from autograder.kit.errors import UserError
from autograder.marks.timeline import NEVER
from autograder.people.directory import Directory
from autograder.people.roster import Student, roster_table
from autograder.submissions.entries import Entry, unwrapped
from autograder.submissions.uploads import UPLOAD_SUFFIXES, Upload

# Canvas's names are the least distinctive, so it comes last.
_PARSERS: dict[str, Callable[[str], object]] = {
    "moodle": moodle.parse_name,
    "brightspace": brightspace.parse_name,
    "blackboard": blackboard.parse_name,
    "canvas": canvas.parse_name,
}
_FLAT = ("blackboard", "canvas")


@dataclass(frozen=True)
class Download:
    lms: str
    # One for each attempt.
    uploads: list[Upload]
    strays: list[str]
    # By student or label, as in `Contents`.
    drafts: list[str]
    due_dates: dict[str, datetime]
    groups: dict[str, str]


def read_download(
    entries: list[Entry],
    course: Course,
    assignment: Assignment,
    roster: Mapping[str, Student],
    matches: Mapping[str, str],
    worksheet: Path | None,
) -> Download | None:
    """None if this is no LMS's download. `matches` has the ids that a TA has given to labels."""
    directory = Directory(roster)
    lms = _recognise(entries, directory)
    tops = {entry.parts[0] for entry in entries}
    if not lms and len(tops) == 1 and not directory.by_identifier(tops.pop()):
        entries = unwrapped(entries)
        lms = _recognise(entries, directory)
    if not lms:
        return None
    if lms == "moodle":
        contents = moodle.read_contents(entries, course, _worksheet(entries, course, worksheet))
    elif worksheet:
        raise UserError(f"A worksheet goes with Moodle's download, and this one of {assignment.id} is {lms.title()}'s.")
    elif lms == "canvas":
        contents = canvas.read_contents(entries)
    else:
        contents = (brightspace if lms == "brightspace" else blackboard).read_contents(entries, course, roster)
    identities = identify([*(person for person, _ in contents.attempts), *contents.others], roster, matches)
    if lms == "moodle":
        identities |= _unlisted_by_name(contents, identities, roster, matches)
    uploads = [
        replace(
            upload,
            student=identities[person].student,
            label=identities[person].label,
            called=_as_group(person, lms),
            arrival=msgspec.structs.replace(upload.arrival, lms=lms, candidates=identities[person].candidates),
        )
        for person, upload in contents.attempts
    ]
    for senders, upload in contents.shared:
        fits = tuple(identities[person].student for person in senders if identities[person].student in roster)
        uploads.append(replace(upload, arrival=msgspec.structs.replace(upload.arrival, lms=lms, candidates=fits)))
    uploads.sort(key=lambda upload: (upload.student, upload.arrival.submitted_at or NEVER))
    strays = list(dict.fromkeys(entry.parts[0] for entry in contents.strays))
    due_dates = {identities[person].student: due for person, due in contents.due_dates.items()}
    groups = {identities[person].student: group for person, group in contents.groups.items()}
    drafts = [identities[person].student for person in contents.drafts]
    return Download(lms, uploads, strays, drafts, due_dates, groups)


def _as_group(person: LmsUser, lms: str) -> tuple[str, ...]:
    """Return where an LMS may have put a group's name. Brightspace may add the sender's to it."""
    if lms == "blackboard":
        return (person.label,)
    return (person.name, person.name.rpartition(" - ")[0]) if lms == "brightspace" else (person.name,)


def _recognise(entries: list[Entry], directory: Directory) -> str | None:
    """The LMS that named at least half of what could be somebody's work."""
    tops = {entry.parts[0]: entry.is_loose_file for entry in entries}
    for lms, parse in _PARSERS.items():
        named = {
            top
            for top, is_file in tops.items()
            if (is_file or lms not in _FLAT) and parse(top)
            if not directory.by_identifier(top.rpartition(".")[0] if is_file else top)
        }
        others = [top for top in tops.keys() - named if not tops[top] or top.lower().endswith(UPLOAD_SUFFIXES)]
        if named and len(named) >= len(others):
            return lms
    return None


def _worksheet(entries: list[Entry], course: Course, path: Path | None) -> moodle.Worksheet | None:
    participants = moodle.participants_in(entries)
    if path:
        given = moodle.read_worksheet(path.name, read_bytes(path))
        given.require_agreement(participants)
        return given
    table = roster_table(course)
    own = moodle.Worksheet(table) if table and moodle.is_worksheet(table) else None
    return own if own and not own.disagreement(participants) else None


def _unlisted_by_name(
    contents: Contents,
    identities: Mapping[LmsUser, Match],
    roster: Mapping[str, Student],
    matches: Mapping[str, str],
) -> dict[LmsUser, Match]:
    """Someone whose name fits nobody on the roster gets a label that holds next week too."""
    directory = Directory(roster)
    return {
        person: Match(matches.get(label, label), label=label)
        for person, label in moodle.lasting_labels(contents).items()
        if identities[person].student == person.label and label not in roster and not directory.by_name(person.name)
    }
