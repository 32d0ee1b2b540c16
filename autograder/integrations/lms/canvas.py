"""Canvas: its download of submissions, its gradebook import and its re-upload of feedback."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice

from autograder.course.model import Assignment
from autograder.course.tables import Table, key_of
from autograder.integrations.lms.contents import Contents, add_file, match_name
from autograder.integrations.lms.grade_table import Column, GradeTable, Row, find_column, read_maximum, title_of
from autograder.integrations.lms.users import LmsUser, make_label
from autograder.kit.errors import UserError
from autograder.marks.records import Mark
from autograder.people.roster import Student, students_in
from autograder.reports.tables import as_text
from autograder.submissions.arrival import Arrival
from autograder.submissions.entries import Entry
from autograder.submissions.uploads import Upload

_FILE = r"(?:(?P<file_id>\d{1,18})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
_NAMED = re.compile(rf"(?P<name>[^A-Z\s]*?)(?P<late>_LATE|_late)?_(?P<user>\d+)_{_FILE}")
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<user>[A-Za-z0-9]{{5}})_{_FILE}")
_DATED = re.compile(r"\D*_20\d\d_[01]\d_[0-3]\d(?!\d)")
_TOTAL = re.compile("(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
_PERSON_COLUMNS = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]


@dataclass(frozen=True)
class FileName:
    person: LmsUser
    is_late: bool
    # 0 for a text or a link.
    file_id: int
    own_name: str


def parse_name(text: str) -> FileName | None:
    found = match_name(_ANONYMOUS, text) or match_name(_NAMED, text)
    if not found or _DATED.match(text):
        return None
    label = make_label(found["name"], found["user"])
    person = LmsUser(label) if found.re is _ANONYMOUS else LmsUser(label, found["name"], canvas_id=found["user"])
    return FileName(person, bool(found["late"]), int(found["file_id"] or 0), found["file"] or found["entry"])


def read_contents(entries: list[Entry]) -> Contents:
    contents, files = Contents(), dict[LmsUser, list[tuple[FileName, Entry]]]()
    for entry in entries:
        if entry.is_loose_file and (name := parse_name(entry.name)):
            files.setdefault(name.person, []).append((name, entry))
        else:
            contents.strays.append(entry)
    for person, own in files.items():
        newest, origin = max(own, key=lambda file: file[0].file_id)
        is_late = any(name.is_late for name, _ in own)
        upload = Upload("", Arrival(origin.name, sequence=newest.file_id, lateness="late" if is_late else ""))
        # Canvas numbers a name that it has seen before, and helpers-1.py cannot be imported.
        plain = [re.sub(r"-\d+(?=\.(py|R|r)$)", "", name.own_name) for name, _ in own]
        for (name, entry), plain_name in zip(own, plain):
            add_file(upload, entry, plain_name if plain.count(plain_name) == 1 else name.own_name)
        contents.attempts.append((person, upload))
    return contents


def feedback_name(origin: str) -> str | None:
    name = parse_name(origin)
    return f"{origin.removesuffix(name.own_name)}feedback.html" if name and name.file_id else None


def make_table(table: Table | None, roster: Mapping[str, Student], marks: list[Mark]) -> GradeTable:
    """There is no row `Points Possible`, since importing one sets the maximum."""
    names = {m.student: parse_name(m.attempt.arrival.origin) for m in marks if m.attempt and not m.is_from_other}
    accounts = {student: name.person.canvas_id for student, name in names.items() if name and name.person.canvas_id}
    columns = _columns(table) if table else []

    def column_for(assignment: Assignment) -> Column:
        title = title_of(assignment)
        column = find_column(columns, assignment, table.name) if table and columns else Column(title, title)
        if total := _TOTAL.search(column.header):
            raise UserError(f"Canvas ignores a column with `{total[0]}` in its title. Rename `{column.title}` there.")
        return column

    sheet = GradeTable(_PERSON_COLUMNS, [], column_for, excused="EX")
    if not table:
        for student in roster.values():
            account = accounts.get(student.id, "")
            cells = [as_text(student.name), account, "" if account else student.id, "", ""]
            sheet.rows.append(Row(LmsUser(student.id, identifiers=(student.id,)), cells))
        return sheet
    copied = [table.column(title) for title in _PERSON_COLUMNS[1:]]
    for number, student in students_in(table).items():
        identifiers = tuple(key for key in (student.id, *student.keys) if key != student.canvas_id)
        cells = [student.name, *("" if column is None else table.rows[number][column] for column in copied)]
        person = LmsUser(student.canvas_id, student.name, identifiers, student.canvas_id)
        sheet.rows.append(Row(person, list(map(as_text, cells))))
    return replace(sheet, matches={account: student for student, account in accounts.items()})


def _columns(table: Table) -> list[Column]:
    points = next((row for row in islice(table.rows.values(), 3) if "pointspossible" in map(key_of, row)), None)
    return [
        Column(header, found[1], read_maximum(points[index], table.name) if points else None, found[2])
        for index, header in enumerate(table.header)
        if (found := re.fullmatch(r"(.+?)\s*\((\d+)\)", header, re.DOTALL))
    ]
