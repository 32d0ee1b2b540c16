"""What the grade files of all LMSs are made from."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.course.model import Assignment
from autograder.course.tables import key_of
from autograder.integrations.lms.users import LmsUser
from autograder.kit.errors import UserError, did_you_mean


@dataclass(frozen=True)
class Column:
    # As the import wants it.
    header: str
    title: str
    maximum: float | None = None
    # The LMS's own number for it.
    number: str = ""


@dataclass(frozen=True)
class Row:
    person: LmsUser
    cells: list[str]
    is_locked: bool = False


@dataclass(frozen=True)
class GradeTable:
    """An LMS's import file, before the grades go in."""

    header: list[str]
    rows: list[Row]
    column_for: Callable[[Assignment], Column]
    # The students whom rows are known to belong to, by label, from the download.
    matches: dict[str, str] = field(default_factory=dict)
    # Where in a row the grades go, if not at its end.
    grades_at: int | None = None
    excused: str = ""
    decimal_mark: str = "."
    refuses_extra_credit: bool = False
    quotes_all: bool = False
    remarks: tuple[str, ...] = ()


def title_of(assignment: Assignment) -> str:
    return assignment.lms_column or assignment.title


def find_column(columns: list[Column], assignment: Assignment, file: str) -> Column:
    names = [assignment.lms_column] if assignment.lms_column else [assignment.title, assignment.id]
    fix = f"Set `lms_column` for {assignment.id} in course.yml"
    for simplify in (str.strip, _words):
        for name in map(simplify, names):
            found = [column for column in columns if name in (simplify(column.header), simplify(column.title))]
            found = found or [column for column in columns if name and name == column.number]
            if len(found) > 1:
                listed = ", ".join(f"`{column.header}`" for column in found)
                raise UserError(f"{file} has more than one column for {assignment.id}: {listed}. {fix} to one of them.")
            if found:
                return found[0]
    suggestion = did_you_mean(names[0], (column.title for column in columns))
    raise UserError(
        f"{file} has no column `{names[0]}`.{suggestion} {fix}, or export the gradebook again if the column is new."
    )


def read_maximum(text: str, place: str) -> float | None:
    """In any locale: the last `.` or `,` is the decimal mark. None where the LMS gives no points."""
    digits = re.sub(r"[\s']", "", text)
    if not re.search(r"\d", digits):
        return None
    found = re.fullmatch(r"(\d[\d.,]*?)(?:[.,](\d+))?", digits)
    if not found or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        raise UserError(f"{place}: it is not clear what number the maximum `{text}` is. Write it like 1000 or 7.5.")
    return float(f"{re.sub('[.,]', '', found[1])}.{found[2] or 0}") or None


def _words(title: str) -> str:
    """Letter case and punctuation aside, though HW 1.1 is not HW 11."""
    return " ".join(map(key_of, re.findall(r"\d+|[^\W\d_]+", title))) or title
