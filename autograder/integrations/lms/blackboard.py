"""Blackboard Original: its download of submissions and its Grade Center upload."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from autograder.course.model import Course
from autograder.course.tables import Table
from autograder.integrations.lms.contents import Contents, add_file, match_name
from autograder.integrations.lms.grade_table import Column, GradeTable, Row, find_column, read_maximum
from autograder.integrations.lms.users import LmsUser
from autograder.kit.errors import UserError
from autograder.kit.files import decode_text
from autograder.languages.unusable import Unusable
from autograder.marks.records import Mark
from autograder.people.directory import Directory
from autograder.people.roster import Student, students_in
from autograder.reports.tables import as_text
from autograder.submissions.arrival import Arrival
from autograder.submissions.entries import Entry
from autograder.submissions.uploads import Upload

_NAME = re.compile(r"(?P<attempt>(?P<owner>.+?_.+?)_attempt_(?P<time>20\d\d(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))")
_MAX_RECEIPT_BYTES = 2**20


@dataclass(frozen=True)
class FileName:
    attempt: str
    # The assignment's title and the username, either of which may hold the `_` that parts them.
    owner: str
    time: datetime
    # Empty for the attempt's receipt.
    own_name: str


@dataclass(frozen=True)
class _Receipt:
    name: str = ""
    username: str = ""
    # By the name in the download, which can be mangled.
    own_names: dict[str, str] = field(default_factory=dict)


def parse_name(text: str) -> FileName | None:
    if not (found := match_name(_NAME, text)):
        return None
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return FileName(found["attempt"], found["owner"], time, found["file"] or "")


def read_contents(entries: list[Entry], course: Course, roster: Mapping[str, Student]) -> Contents:
    names = {entry.name: name for entry in entries if entry.is_loose_file and (name := parse_name(entry.name))}
    attempts = {name.attempt: name for name in names.values()}
    receipts = dict.fromkeys(attempts, _Receipt())
    for entry in entries:
        if (name := names.get(entry.name)) and not name.own_name:
            receipts[name.attempt] = _read_receipt(entry, name.owner)
    people = {
        attempts[attempt].owner: LmsUser(r.username, r.name, (r.username,))
        for attempt, r in receipts.items()
        if r.username
    }
    owners = {name.owner for name in attempts.values()}
    title = next((owner.removesuffix(person.label) for owner, person in people.items()), None)
    title = title or _shared_title(owners, Directory(roster))
    contents, uploads = Contents(), dict[str, Upload]()
    for attempt, name in attempts.items():
        username = name.owner.removeprefix(title) if title else name.owner.rpartition("_")[2]
        uploads[attempt] = Upload("", Arrival(attempt, submitted_at=course.instant(name.time)))
        contents.attempts.append((people.get(name.owner) or LmsUser(username, "", (username,)), uploads[attempt]))
    # A receipt quotes the student's comments, so it may only claim a file whose name gives it to nobody else.
    claimed = {file: attempt for attempt, receipt in receipts.items() for file in receipt.own_names}
    for entry in entries:
        name = names.get(entry.name)
        if name and name.own_name:
            add_file(uploads[name.attempt], entry, receipts[name.attempt].own_names.get(entry.name, name.own_name))
        elif not name and entry.is_loose_file and entry.name in claimed:
            add_file(uploads[claimed[entry.name]], entry, receipts[claimed[entry.name]].own_names[entry.name])
        elif not name:
            contents.strays.append(entry)
    return contents


def make_table(table: Table | None, roster: Mapping[str, Student], marks: list[Mark]) -> GradeTable:
    if not table:
        raise UserError(
            "Blackboard finds a column by a number that only its own export has. "
            "Download the Grade Center (Work Offline), and give it as the template or make it the course's `roster`."
        )
    columns = []
    for header in table.header:
        if found := re.fullmatch(r"(.+?)\s*(?:\[([^\[]*)\])?\s*\|(\d+)", header, re.DOTALL):
            points = re.search(r"\d[\d.,]*", found[2] or "")
            columns.append(Column(header, found[1], read_maximum(points[0], table.name) if points else None, found[3]))
    names = [column for title in ("Last Name", "First Name") if (column := table.column(title)) is not None]
    usernames, rows = table.column("username") or 0, []
    for number, student in students_in(table).items():
        row = table.rows[number]
        person = LmsUser(row[usernames], student.name, (student.id, student.email, *student.keys))
        rows.append(Row(person, [*(as_text(row[column]) for column in names), row[usernames]]))
    return GradeTable(
        [table.header[column] for column in (*names, usernames)],
        rows,
        lambda assignment: find_column(columns, assignment, table.name),
        quotes_all=True,
        matches={
            mark.attempt.filed_under: mark.student
            for mark in marks
            if mark.attempt and mark.attempt.arrival.lms == "blackboard" and not mark.is_from_other
        },
    )


def _read_receipt(entry: Entry, owner: str) -> _Receipt:
    """Its labels are translated, so this goes by their order."""
    try:
        text = decode_text(entry.read()) if entry.read and entry.size <= _MAX_RECEIPT_BYTES else None
    except Unusable:
        text = None
    found = re.match(r"[^:\n]*: *(.*?) *\(([^()\n]+)\) *$", text or "", re.MULTILINE)
    values = re.findall(r"^\t[^:\n]*: *(.*?) *$", text or "", re.MULTILINE)
    own_names = {stored: re.split(r"[/\\]", own)[-1] for own, stored in list(pairwise(values))[::2]}
    own_names = {stored: own for stored, own in own_names.items() if own}
    if found and owner.endswith(f"_{found[2]}"):
        return _Receipt(found[1], found[2], own_names)
    return _Receipt(own_names=own_names)


def _shared_title(owners: Collection[str], directory: Directory) -> str:
    """With its `_`: the start of every name that leaves the most known usernames."""
    first = min(owners, default="")
    titles = [first[: index + 1] for index, letter in enumerate(first[:-1]) if letter == "_"]
    titles = [title for title in titles if all(owner.startswith(title) for owner in owners)]
    known = {
        title: sum(bool(directory.by_identifier(owner.removeprefix(title))) for owner in owners) for title in titles
    }
    return max(titles if any(known.values()) else reversed(titles), key=known.__getitem__, default="")
