"""Who takes the course."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from autograder.course.model import Course
from autograder.course.sections import SECTION
from autograder.course.tables import Table, key_of, read_table
from autograder.kit.errors import UserError, shorten
from autograder.people.names import name_words

_STUDENT_NUMBER = ("sisuserid", "orgdefinedid", "studentid", "studentnumber", "studentnummer", "idnumber", "idnummer")
_LOGIN = ("username", "gebruikersnaam", "sisloginid")
_PLAIN_ID = ("id", *_STUDENT_NUMBER, "number", *_LOGIN)
_EMAIL = ("email", "emailaddress", "emailadres")
_WHOLE_NAME = ("name", "fullname", "studentname", "student", "naam", "volledigenaam")
# The titles of a column that says whose a row is, the surest first.
WHOSE = (*_PLAIN_ID, *_EMAIL, *_WHOLE_NAME)
# For a file without a header that we know.
IDS_WANTED = "a column `id`. If it is an LMS's export, download it with the language set to English"
_NAME_PARTS = (
    ("firstname", "givenname", "forename", "voornaam"),
    ("tussenvoegsel",),
    ("lastname", "surname", "familyname", "achternaam"),
)


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""
    # Every other identifier that stays the same all term.
    keys: tuple[str, ...] = ()
    # Also among the keys. It is kept apart because it may equal another student's number.
    canvas_id: str = ""
    # The section and the groups: the title, as `key_of` gives it, and the text of each such cell that is filled.
    columns: tuple[tuple[str, str], ...] = ()

    def column(self, title: str) -> str:
        return dict(self.columns).get(key_of(title), "") if self.columns else ""

    @property
    def section(self) -> str:
        return self.column(SECTION)


def read_roster(course: Course) -> dict[str, Student]:
    """By id, in the file's order. Empty if the course has no roster."""
    table = roster_table(course)
    titles = [SECTION, *(assignment.groups for assignment in course.assignments if assignment.groups)]
    return {student.id: student for student in students_in(table, titles).values()} if table else {}


def roster_table(course: Course) -> Table | None:
    return read_table(course.root / course.roster, lists_students, IDS_WANTED) if course.roster else None


def lists_students(header: list[str]) -> bool:
    return any(key in _PLAIN_ID or key == "identifier" for key in header)


def lms_of(table: Table) -> str:
    """The LMS that wrote this table, or nothing for a plain list."""
    keys = set(map(key_of, table.titles))
    if "id" in keys and (keys & {"sisuserid", "sisloginid"} or {"student", "section"} <= keys):
        return "canvas"
    if keys & {"orgdefinedid", "endoflineindicator"}:
        return "brightspace"
    is_gradebook = {"idnumber", "institution", "department"} <= keys or {"idnummer", "afdeling"} <= keys
    if is_gradebook or keys & {"identifier", "lastdownloadedfromthiscourse"}:
        return "moodle"
    has_column_id = any(re.search(r"\|\d+$", title) for title in table.header)
    return "blackboard" if "username" in keys and (has_column_id or keys & {"lastaccess", "availability"}) else ""


def students_in(table: Table, titles: Iterable[str] = ()) -> dict[int, Student]:
    """By row number, without the rows that an LMS adds for its own use. The columns in `titles` are kept."""
    kept = {key: table.column(key) for key in sorted(map(key_of, titles))}
    lms, emails, whole = lms_of(table), table.column(*_EMAIL), table.column(*_WHOLE_NAME)
    names = [whole] if whole is not None else [table.column(*titles) for titles in _NAME_PARTS]
    canvas_ids = table.column("id") if lms == "canvas" else None
    key_columns = [c for title in (*_STUDENT_NUMBER, *_LOGIN, "id") if (c := table.column(title)) is not None]
    # An LMS has people without a student number. In a plain list, a gap is a slip.
    id_columns = [*key_columns, emails] if lms else [table.column(*_PLAIN_ID)]
    if id_columns == [None]:
        raise UserError(f"{table.name} has no ids or email addresses. Does anonymous marking hide them?")
    read_columns = [column for column in (*id_columns, *names, emails) if column is not None]
    prefix, line_ends = "#" if lms == "brightspace" else "", table.column("endoflineindicator")
    if line_ends is None and table.rows and all(row[-1] == "#" for row in table.rows.values()):
        raise UserError(
            f"{table.name} is from Brightspace, but not in English. Set that language, and export it again."
        )
    students: dict[int, Student] = {}
    by_id: dict[str, Student] = {}
    for number, row in table.rows.items():
        place = f"{table.name}, row {number}"
        if any("\n" in row[column] and table.delimiter in row[column] for column in read_columns):
            raise UserError(f"{place} runs on into the next. Is a quotation mark left open?")
        own_id = next(filter(None, (_text(row, column).removeprefix(prefix) for column in id_columns)), "")
        keys = dict.fromkeys(_text(row, column).removeprefix(prefix) for column in key_columns)
        others = tuple(key for key in keys if key not in ("", own_id))
        cells = tuple((key, text) for key, column in kept.items() if (text := _text(row, column)))
        student = Student(own_id, _text(row, *names), _text(row, emails), others, _text(row, canvas_ids), cells)
        if _is_no_person(student, lms):
            continue
        if not student.id:
            raise UserError(f"{place} has no id.")
        if line_ends is not None and not row[line_ends]:
            raise UserError(f"{place} does not end in `#`, as each student's row from Brightspace does.")
        if rounded := next((key for key in (own_id, *others) if re.fullmatch(r"\d([.,]\d+)?E\+\d+", key)), None):
            raise UserError(f"{place}: a spreadsheet has rounded the id `{rounded}`. Format that column as text.")
        if by_id.setdefault(student.id, student) != student:
            raise UserError(f"{place}: two students have the id `{student.id}`.")
        students[number] = student
    if not lms:
        _refuse_strays(table.name, students)
    return students


def _refuse_strays(file: str, students: Mapping[int, Student]) -> None:
    """A note or a footer would be a student who is always missing. It is not skipped, as it may be a real one."""

    def traits(student: Student) -> dict[str, bool]:
        return {
            "one word": not re.search(r"\s|^#|:$|^\W+$", student.id),
            "digit": any(map(str.isdigit, student.id)),
            "name": any(map(str.isalpha, student.name)),
            "email": "@" in student.email,
        }

    counts = Counter(trait for student in students.values() for trait, has in traits(student).items() if has)
    usual = {trait for trait, number in counts.items() if 2 * number > len(students)}
    for number, student in students.items():
        own = traits(student)
        lacks = {trait for trait in usual if not own[trait]}
        is_bare = "digit" not in usual and "name" in lacks
        if not own["email"] and ("one word" in lacks or is_bare or ("digit" in lacks and len(lacks) > 1)):
            raise UserError(
                f"{file}, row {number}: `{shorten(student.id, 60)}` does not look like the other students. "
                "Remove the row, or fill it in like theirs."
            )


def _is_no_person(student: Student, lms: str) -> bool:
    """Canvas's rows of settings, and the accounts with which staff preview a course."""
    if lms == "canvas" and not student.id:
        return key_of(student.name) in ("", "pointspossible")
    if lms == "canvas":
        if re.fullmatch("[0-9a-f]{32,}", student.id):  # Its name is translated.
            return "test" in key_of(student.name)
        return student.id == student.canvas_id and sorted(name_words(student.name)) == ["student", "test"]
    return lms == "blackboard" and any(key.endswith("_previewuser") for key in (student.id, *student.keys))


def _text(row: list[str], *columns: int | None) -> str:
    return " ".join(word for column in columns if column is not None for word in row[column].split())
