"""Brightspace: its download of submissions, its grade import and its feedback files."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from autograder.course.dates import parse_moment
from autograder.course.model import Assignment, Course
from autograder.course.tables import Table
from autograder.integrations.lms.contents import Contents, add_file, match_name
from autograder.integrations.lms.grade_table import Column, GradeTable, Row, find_column, read_maximum, title_of
from autograder.integrations.lms.users import LmsUser, make_label
from autograder.kit.errors import UserError
from autograder.languages.unusable import Unusable
from autograder.marks.records import Mark
from autograder.people.directory import Directory
from autograder.people.names import name_words
from autograder.people.roster import Student, students_in
from autograder.submissions.arrival import Arrival
from autograder.submissions.entries import Entry
from autograder.submissions.uploads import Upload

_NAME = re.compile(
    r"(?P<folder>(?P<user>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - ).)*?\b20\d\d\b(?:(?! - ).)*))(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(r"(.+\s)(\d\d?)[_:.]?(\d\d)(\s*[AP]\.?M\.?)?", re.IGNORECASE)
_SUFFIX = " Points Grade"


@dataclass(frozen=True)
class FileName:
    user: str
    # At some sites it starts with a student number or a username.
    name: str
    # None if it is written in a way that is unknown or has two readings.
    time: datetime | None
    folder: str
    own_name: str


@lru_cache(maxsize=64)
def parse_name(text: str) -> FileName | None:
    found = match_name(_NAME, text)
    if not found:
        return None
    return FileName(found["user"], found["name"], _time(found["time"]), found["folder"], found["file"] or "")


def read_contents(entries: list[Entry], course: Course, roster: Mapping[str, Student]) -> Contents:
    contents, directory, uploads = Contents(), Directory(roster), dict[str, Upload]()
    for entry in entries:
        name = parse_name(entry.parts[0])
        if not name:
            if entry.name != "index.html":
                contents.strays.append(entry)
            continue
        if name.folder not in uploads:
            moment = course.instant(name.time) if name.time else None
            arrival = Arrival(name.folder, submitted_at=moment, lateness="" if moment else "unknown")
            uploads[name.folder] = Upload("", arrival)
            contents.attempts.append((_person(name, directory, roster), uploads[name.folder]))
        add_file(uploads[name.folder], entry, name.own_name)
    attempts = Counter(person for person, _ in contents.attempts)
    for person, upload in contents.attempts:
        if attempts[person] > 1 and not upload.arrival.submitted_at:
            upload.problem = Unusable("unknown_order", folder=upload.arrival.origin)
    return contents


def feedback_name(origin: str) -> str | None:
    name = parse_name(origin)
    return f"{name.folder}/feedback.html" if name else None


def make_table(table: Table | None, roster: Mapping[str, Student], marks: list[Mark]) -> GradeTable:
    columns = _columns(table) if table else []
    if table and not columns and any(header.endswith(">") for header in table.header):
        raise UserError(
            f"{table.name} has no column that ends in `{_SUFFIX.strip()}`. "
            "Export the grades as points, with Brightspace's language set to English."
        )

    def column_for(assignment: Assignment) -> Column:
        title = title_of(assignment).removesuffix(_SUFFIX)
        return find_column(columns, assignment, table.name) if table and columns else Column(title + _SUFFIX, title)

    if table:
        keys = {title: c for title in ("OrgDefinedId", "Username") if (c := table.column(title)) is not None}
        header, rows = list(keys), []
        for number, student in students_in(table).items():
            person = LmsUser(student.id, student.name, (student.id, student.email, *student.keys))
            rows.append(Row(person, [*(table.rows[number][column] for column in keys.values()), "#"]))
    else:
        header = ["OrgDefinedId"]
        rows = [Row(LmsUser(student, identifiers=(student,)), [f"#{student}", "#"]) for student in roster]
    return GradeTable([*header, "End-of-Line Indicator"], rows, column_for, grades_at=len(header))


def _columns(table: Table) -> list[Column]:
    columns = []
    for header in table.header:
        if found := re.fullmatch(r"(.+) Points Grade(?:\s*<(.*)>)?", " ".join(header.split()), re.IGNORECASE):
            points = re.search(r"Max ?Points: ?([\d.,]+)", found[2] or "", re.IGNORECASE)
            columns.append(
                Column(found[1] + _SUFFIX, found[1], read_maximum(points[1], table.name) if points else None)
            )
    return columns


def _person(name: FileName, directory: Directory, roster: Mapping[str, Student]) -> LmsUser:
    label = make_label(name.name, name.user)
    first, _, rest = name.name.partition(" ")
    if any(map(str.isdigit, first)) and not directory.by_name(name.name):
        return LmsUser(label, rest, (first,))
    # A first name can be somebody's username too, so the rest has to agree.
    owners = [] if directory.by_name(name.name) else directory.by_identifier(first)
    if any(set(name_words(rest)) <= set(name_words(roster[owner].name)) for owner in owners):
        return LmsUser(label, rest, (first,))
    return LmsUser(label, name.name)


def _time(text: str) -> datetime | None:
    found = _CLOCK.fullmatch(text.strip())
    try:
        return parse_moment(f"{found[1]}{found[2]}:{found[3]}{found[4] or ''}") if found else None
    except ValueError:
        return None
