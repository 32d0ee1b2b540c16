"""Marks that come from a file, such as an exam's."""

from __future__ import annotations

from dataclasses import dataclass, field

from autograder.course.model import Course
from autograder.course.numbers import parse_points
from autograder.course.scales import exact
from autograder.course.settings import Category
from autograder.course.tables import key_of, read_table
from autograder.gradebook.results import Hold
from autograder.kit.errors import UserError
from autograder.people.identities import Identities
from autograder.people.roster import WHOSE


@dataclass(frozen=True)
class Exam:
    # By student. None is an excusal.
    points: dict[str, float | None] = field(default_factory=dict)
    # One for each row that is nobody's in this course.
    skipped: list[Hold] = field(default_factory=list)


def read_exam(course: Course, name: str, category: Category, people: Identities) -> Exam:
    """Read a category's file. The exam is empty while the file is not there yet."""
    assert category.file and category.max
    path, title, exam = course.root / category.file, category.column or name, Exam()
    if not path.exists():
        return exam
    wanted = f"a column `id` and a column `{title}`"
    table = read_table(path, lambda keys: key_of(title) in keys and any(key in WHOSE for key in keys), wanted)
    who, column = table.column(*WHOSE), table.column(title)
    assert who is not None and column is not None
    alike = [other for other in table.header if key_of(other).startswith(key_of(title))]
    if len(alike) > 1 and table.header[column].casefold() != title.casefold():
        raise UserError(f"{table.name} has no column `{title}`. Set `column` to one of: {', '.join(alike)}.")
    for number, row in table.rows.items():
        place, cell = f"{table.name}, row {number}", row[column]
        if cell in ("", "-"):
            continue
        students = [s for s in people.find(row[who]) or _with_zeros(row[who], people) if s in people.roster]
        if not students:
            exam.skipped.append(Hold("extra_row", {"file": table.name, "row": number, "who": row[who]}))
            continue
        if len(students) > 1:
            raise UserError(f"{place}: `{row[who]}` fits {' and '.join(students)}. Correct the id.")
        try:
            points = None if key_of(cell) in ("ex", "excused") else parse_points(cell)
        except ValueError as error:
            raise UserError(f"{place}: {error} For an excused student, write EX.") from None
        if points is not None and exact(points) > category.max:
            raise UserError(f"{place}: {cell} is above the maximum of {category.max}.")
        if exam.points.setdefault(students[0], points) != points:
            raise UserError(f"{place}: {students[0]} has two different marks. Keep one.")
    return exam


def _with_zeros(number: str, people: Identities) -> list[str]:
    """The ids that a spreadsheet would make this number of."""
    return [student for student in people.roster if number.isdecimal() and student.lstrip("0") == number]
