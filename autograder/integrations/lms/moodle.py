"""Moodle: its download of submissions, its grading worksheet, its gradebook import and its feedback zip."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from autograder.course.dates import parse_moment
from autograder.course.model import Assignment, Course
from autograder.course.tables import Table, key_of, parse_table
from autograder.integrations.lms.contents import Contents, add_file, match_name
from autograder.integrations.lms.grade_table import Column, GradeTable, Row, read_maximum, title_of
from autograder.integrations.lms.users import LmsUser, make_label
from autograder.kit.errors import UserError
from autograder.languages.unusable import Unusable
from autograder.marks.records import Mark
from autograder.people.names import name_words
from autograder.people.roster import Student
from autograder.reports.tables import as_text
from autograder.submissions.arrival import Arrival
from autograder.submissions.entries import Entry
from autograder.submissions.uploads import Upload

_NAME = re.compile(r"(?P<folder>(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+(?:_|$))(?P<file>.*)")
# What the column Group has for a person who is in no group, or in several.
_NO_GROUP = re.compile(r"(default group|standaard ?groep)$|not a member of any group|member of more than one", re.I)
_HIDDEN_NAMES = ("Participant", "Deelnemer")
_NEEDED = "`Identifier` and `Grade`. Download the assignment's grading worksheet with Moodle's language set to English"
# Moodle would take an old comment for a new one, and a blank one as an order to erase.
_LEFT_OUT = ("feedbackcomments", "onlinetext")
_NO = ("no", "nee")
_GROUP = ("Group", "Groep")
_DUE_DATE = ("Due date", "Uiterste inleverdatum")
_EXTENSION = re.compile(r": ((?:(?! - )[^:]){0,60}\b20\d\d\b(?:(?! - ).){0,20}?)(?= - | -$|$)")
# By the first word of the status, in English and Dutch.
_STATUSES = {"draft": "draft", "kladwerk": "draft", "submitted": "submitted", "opdracht": "submitted"}


@dataclass(frozen=True)
class FileName:
    name: str
    # A group's folder has the group's number. That of the default group has none.
    participant: str
    folder: str
    # Empty if this is the folder.
    own_name: str


def parse_name(text: str) -> FileName | None:
    found = match_name(_NAME, text)
    return FileName(found["name"], found["number"] or "", found["folder"], found["file"]) if found else None


class Worksheet:
    """One assignment's participants, whose numbers hold for that assignment alone."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.people: dict[str, LmsUser] = {}
        self.row_numbers: dict[str, int] = {}
        identifier, names = table.column("identifier") or 0, table.column("fullname")
        keys = [c for title in ("emailaddress", "email", "idnumber", "username") if (c := table.column(title))]
        for number, row in table.rows.items():
            found = re.fullmatch(r"\D*(\d+)", row[identifier])
            if not found:
                raise UserError(f"{table.name}, row {number}: `{row[identifier]}` is not like `Participant 5521`.")
            name = "" if names is None else " ".join(row[names].split())
            identifiers = tuple(row[column] for column in keys if row[column])
            label = identifiers[0].lower() if identifiers else make_label(name or _HIDDEN_NAMES[0], found[1])
            person = LmsUser(label, name, identifiers)
            if self.people.setdefault(found[1], person) != person:
                raise UserError(f"{table.name}, row {number}: two people are `{row[identifier]}`.")
            self.row_numbers[found[1]] = number
        self._columns: dict[tuple[str, ...], int | None] = {}

    def groups(self, default: str = "") -> dict[LmsUser, str]:
        """Return each person's group, or nothing unless groups hand in. `default` is the default group's name."""
        if self.table.column(*_GROUP) is None:
            return {}
        cells = {person: " ".join(self._cell(number, *_GROUP).split()) for number, person in self.people.items()}
        return {
            p: "" if _NO_GROUP.match(name) or key_of(name) == key_of(default) else name for p, name in cells.items()
        }

    def disagreement(self, names: Mapping[str, str]) -> str:
        """Why it is not the worksheet of these participants, if it is not."""
        groups = set(map(key_of, self.groups().values()))
        names = {number: name for number, name in names.items() if number and key_of(name) not in groups - {""}}
        listed = [number for number in names if number in self.people]
        for number in listed:
            here, there = name_words(self.people[number].name), "".join(name_words(names[number]))
            # A folder's name may hold a group's as well.
            if names[number] not in _HIDDEN_NAMES and not all(word in there for word in here):
                return f"participant {number} is {self.people[number].name} there, but {names[number]} in the download"
        return "it has none of the download's participants" if names and not listed else ""

    def require_agreement(self, names: Mapping[str, str]) -> None:
        if reason := self.disagreement(names):
            raise UserError(
                f"{self.table.name} is the worksheet of another assignment: {reason}. "
                "Download this assignment's grading worksheet, and give it to `autograder grade` with --worksheet."
            )

    def submitted_at(self, participant: str) -> datetime | None:
        text = self._cell(participant, "lastmodifiedsubmission")
        moment = self._moment(participant, text)
        # A date alone would be read as its last minute.
        return moment if moment and (moment.strftime("%H%M") != "2359" or re.search("[:.]59", text)) else None

    def own_due_dates(self, participant: str) -> list[datetime]:
        """Return their due date, which an override moves, and any extension: the one date in their status."""
        texts = [self._cell(participant, *_DUE_DATE), *_EXTENSION.findall(self._cell(participant, "status"))]
        return [moment for text in texts if (moment := self._moment(participant, text))]

    def status(self, participant: str) -> str:
        """Return "draft", "submitted" or nothing."""
        return _STATUSES.get(key_of(self._cell(participant, "status").strip().partition(" ")[0]), "")

    def _cell(self, participant: str, *titles: str) -> str:
        if titles not in self._columns:
            self._columns[titles] = self.table.column(*titles)
        column = self._columns[titles]
        return "" if column is None else self.table.rows[self.row_numbers[participant]][column]

    def _moment(self, participant: str, text: str) -> datetime | None:
        try:
            return None if text in ("", "-") else parse_moment(text)
        except ValueError as error:
            fix = "If its dates are in another language, download it with Moodle set to English or Dutch."
            raise UserError(f"{self.table.name}, row {self.row_numbers[participant]}: {error} {fix}") from None


def is_worksheet(table: Table) -> bool:
    return table.column("identifier") is not None


def read_worksheet(name: str, content: bytes) -> Worksheet:
    return Worksheet(parse_table(name, content, lambda keys: {"identifier", "grade"} <= set(keys), _NEEDED))


def participants_in(entries: list[Entry]) -> dict[str, str]:
    return {name.participant: name.name for entry in entries if (name := parse_name(entry.parts[0]))}


def read_contents(entries: list[Entry], course: Course, worksheet: Worksheet | None) -> Contents:
    contents, uploads = Contents(), dict[str, Upload]()
    for entry in entries:
        if name := parse_name(entry.parts[0]):
            upload = uploads.setdefault(name.participant, Upload("", Arrival(entry.parts[0], lateness="unknown")))
            add_file(upload, entry, name.own_name)
        else:
            contents.strays.append(entry)
    listed, names = worksheet.people if worksheet else {}, participants_in(entries)
    contents.groups = worksheet.groups(names.get("", "")) if worksheet else {}
    covered = _take_shared(contents, uploads, names, course, worksheet)
    for participant, name_text in ((number, name) for number, name in names.items() if number in uploads):
        upload = uploads[participant]
        if worksheet and participant in listed and (moment := worksheet.submitted_at(participant)):
            upload.arrival = Arrival(upload.arrival.origin, submitted_at=course.instant(moment))
        person = listed.get(participant) or LmsUser(make_label(name_text, participant), name_text)
        contents.attempts.append((person, upload))
    for participant, person in listed.items() if worksheet else ():
        assert worksheet
        if dates := worksheet.own_due_dates(participant):
            contents.due_dates[person] = max(map(course.instant, dates))
        status = worksheet.status(participant)
        if participant in uploads or participant in covered:
            contents.drafts += [person] * (status == "draft")
            contents.others += [person] * (participant not in uploads)
        elif status == "submitted":
            moment = worksheet.submitted_at(participant)
            arrival = Arrival(person.label, submitted_at=moment and course.instant(moment))
            contents.attempts.append((person, Upload("", arrival, problem=Unusable("not_in_download"))))
        else:
            contents.others.append(person)
    return contents


def _take_shared(
    contents: Contents, uploads: dict[str, Upload], names: Mapping[str, str], course: Course, sheet: Worksheet | None
) -> set[str]:
    """Take the folders of groups out of `uploads`. Return the participants whose group has work in the download.

    All who are in no group share one submission, the default group's. It is one of theirs, and staff must say whose.
    """
    members: dict[str, list[str]] = {}
    for participant, person in sheet.people.items() if sheet and contents.groups else ():
        members.setdefault(key_of(contents.groups[person]), []).append(participant)
    covered: set[str] = set()
    group_of = {participant: group for group, own in members.items() for participant in own}
    for number, name in names.items():
        is_groups = bool(number and key_of(name) and key_of(name) in members)
        # An older Moodle gives each member a copy under their own number.
        group = key_of(name) if is_groups else group_of.get(number) if number else ""
        if group is None:
            continue
        covered.update(own := members.get(group, []))
        if group and not is_groups:
            continue
        upload, people = uploads.pop(number), [sheet.people[participant] for participant in own] if sheet else []
        if sheet and (moment := max(filter(None, map(sheet.submitted_at, own)), default=None)):
            upload.arrival = Arrival(upload.arrival.origin, submitted_at=course.instant(moment))
        if group:
            upload.group = contents.groups[people[0]]
            contents.shared.append(([], upload))
        elif len(people) == 1:
            contents.attempts.append((people[0], upload))
        else:
            upload.student, upload.is_from_anyone = "default-group", True
            contents.shared.append((people, upload))
    return covered


def lasting_labels(contents: Contents) -> dict[LmsUser, str]:
    """A participant's number changes each week. Where a name is borne by one person, it is the better label."""
    people = [person for person, _ in contents.attempts] + contents.others
    bearers = Counter(make_label(person.name) for person in people)
    return {
        person: label
        for person in people
        if not person.identifiers and person.name not in _HIDDEN_NAMES
        if (label := make_label(person.name)) and bearers[label] == 1
    }


def feedback_name(origin: str) -> str | None:
    name = parse_name(origin)
    return f"{name.folder}/feedback.html" if name and name.participant else None


def make_table(table: Table | None, roster: Mapping[str, Student], marks: list[Mark]) -> GradeTable:
    if table and is_worksheet(table):
        return _worksheet_to_fill(Worksheet(table), marks)
    has_emails = all(student.email for student in roster.values())
    key = "Email address" if has_emails else "ID number"
    rows = [Row(LmsUser(s.id, identifiers=(s.id,)), [s.email if has_emails else s.id]) for s in roster.values()]
    remark = (
        f"Without a grading worksheet, this is a file for the gradebook's CSV import: map users by `{key}`. "
        "Grades imported that way can no longer be edited in the assignment."
    )
    return GradeTable([key], rows, lambda item: Column(title_of(item), title_of(item)), remarks=(remark,))


def _worksheet_to_fill(worksheet: Worksheet, marks: list[Mark]) -> GradeTable:
    table = worksheet.table
    if len(assignments := list(dict.fromkeys(mark.assignment for mark in marks))) > 1:
        raise UserError(
            f"A Moodle worksheet is for one assignment, and there are marks for {', '.join(assignments)}. "
            "Export one at a time."
        )
    names = {mark.student: name for mark in marks if mark.attempt and (name := parse_name(mark.attempt.arrival.origin))}
    worksheet.require_agreement({name.participant: name.name for name in names.values()})
    # A group's folder has no participant's number.
    own = {} if worksheet.groups() else {s: name for s, name in names.items() if name.participant}
    grade, maximum, can_change = map(table.column, ("grade", "maximumgrade", "gradecanbechanged"))
    if grade is None or table.column("lastmodifiedgrade") is None:
        raise UserError(
            f"Moodle needs `Grade` and `Last modified (grade)`, which {table.name} lacks. Download it again."
        )
    if table.column("scale") is not None:
        raise UserError(f"{table.name} is graded on a scale. Set the assignment's grade type to points in Moodle.")
    written = {row[maximum] for row in table.rows.values()} - {""} if maximum is not None else set()
    maxima = {read_maximum(text, table.name) for text in written}
    if len(maxima) > 1:
        raise UserError(f"{table.name} has more than one maximum grade. Download it again.")
    kept = [index for index, title in enumerate(table.titles) if index != grade and key_of(title) not in _LEFT_OUT]
    # Moodle skips a row that it has changed since this time, and our own feedback and earlier grades change it.
    valid_until, modified = f"{date.today() + timedelta(days=1)} 23:59", table.column("lastmodifiedgrade")
    rows = []
    for participant, person in worksheet.people.items():
        row = table.rows[worksheet.row_numbers[participant]]
        cells = [row[index] if row[index] == "-" else as_text(row[index]) for index in kept]
        cells = [valid_until if index == modified else cell for index, cell in zip(kept, cells)]
        is_locked = can_change is not None and key_of(row[can_change]) in _NO
        rows.append(Row(LmsUser(participant, person.name, person.identifiers), cells, is_locked))

    def column_for(assignment: Assignment) -> Column:
        return Column(table.header[grade], assignment.title, next(iter(maxima), None))

    return GradeTable(
        [table.header[index] for index in kept],
        rows,
        column_for,
        matches={name.participant: student for student, name in own.items()},
        grades_at=sum(index < grade for index in kept),
        decimal_mark="," if any(re.search(r",\d+$", text) for text in written) else ".",
        refuses_extra_credit=True,
        remarks=(
            f"These grades replace any in Moodle, also ones changed by hand, if you upload them by {valid_until}. "
            "After that, export again, or tick `Allow updating records that have been modified more recently`.",
            *(() if names else (f"No work came from Moodle, so check that {table.name} is this assignment's.",)),
        ),
    )
