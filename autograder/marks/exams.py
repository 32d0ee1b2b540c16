"""Marks that come from a file, such as an exam's."""

from __future__ import annotations

from fractions import Fraction

from autograder.course.model import Course
from autograder.course.numbers import parse_points
from autograder.course.scales import exact
from autograder.course.settings import Category
from autograder.course.tables import key_of, read_table
from autograder.kit.errors import UserError
from autograder.people.roster import WHOSE, Directory, Student


def read_outside(
    course: Course, name: str, category: Category, people: dict[str, Student]
) -> dict[str, Fraction | None]:
    """Points by student, None if excused. Empty while the file is not there yet."""
    assert category.file and category.max
    path, title = course.root / category.file, category.column or name
    if not path.exists():
        return {}
    wanted = f"a column `id` and a column `{title}`"
    table = read_table(path, lambda keys: key_of(title) in keys and any(key in WHOSE for key in keys), wanted)
    who, column, directory = table.column(*WHOSE), table.column(title), Directory(people)
    assert who is not None and column is not None
    points: dict[str, Fraction | None] = {}
    for number, row in table.rows.items():
        place, cell = f"{table.name}, row {number}", row[column]
        if cell in ("", "-"):
            continue
        students = directory.find(row[who]) or _with_zeros(row[who], people)
        if len(students) != 1:
            problem = f"fits {' and '.join(students)}" if students else "is nobody in this course"
            raise UserError(f"{place}: `{row[who]}` {problem}. Correct the id, or remove the row.")
        try:
            value = None if key_of(cell) in ("ex", "excused") else exact(parse_points(cell))
        except ValueError as error:
            raise UserError(f"{place}: {error} For an excused student, write EX.") from None
        if value is not None and value > category.max:
            raise UserError(f"{place}: {cell} is above the maximum of {category.max}.")
        if points.setdefault(students[0], value) != value:
            raise UserError(f"{place}: {students[0]} has two different marks. Keep one.")
    return points


def _with_zeros(number: str, people: dict[str, Student]) -> list[str]:
    """The ids that a spreadsheet would make this number of."""
    return [student for student in people if number.isdecimal() and student.lstrip("0") == number]
