"""gradebook.db, opened read-only. nbgrader's own API may write to it on opening."""

from __future__ import annotations

import contextlib
import sqlite3
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.kit.errors import UserError
from autograder.marks.imported import ImportedMark, ImportedRecord
from autograder.people.roster import Student

# SQLAlchemy stores a length of time as a date, counted from here.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SUBMISSIONS = """
    SELECT s.id, a.name, s.student_id, s.timestamp, s.extension,
           (SELECT sum(late_submission_penalty) FROM submitted_notebook WHERE assignment_id = s.id)
    FROM submitted_assignment s JOIN assignment a ON a.id = s.assignment_id"""
_OF_CELLS = """
    SELECT s.assignment_id, n.name || '/' || c.name, {columns} FROM {table} x
    JOIN submitted_notebook s ON s.id = x.notebook_id JOIN notebook n ON n.id = s.notebook_id
    JOIN base_cell c ON c.id = x.cell_id WHERE {condition}"""
_GRADES = _OF_CELLS.format(
    table="grade", columns="manual_score, extra_credit", condition="manual_score IS NOT NULL OR extra_credit != 0"
)
_COMMENTS = _OF_CELLS.format(table="comment", columns="manual_comment", condition="manual_comment != ''")
# The columns that are read from each table. Those after the bar came with a later nbgrader, or may be empty.
_COLUMNS = {
    "student": "id | first_name last_name email lms_user_id",
    "assignment": "id name | duedate",
    "notebook": "id name |",
    "base_cell": "id name |",
    "submitted_assignment": "id assignment_id student_id | timestamp extension",
    "submitted_notebook": "id assignment_id notebook_id | late_submission_penalty",
    "grade": "cell_id notebook_id manual_score | extra_credit",
    "comment": "cell_id notebook_id manual_comment |",
}
# Before nbgrader had tasks, these held the cells.
_OLDER_TABLES = {"base_cell": ["grade_cell", "solution_cell"]}


@dataclass(frozen=True)
class Database:
    people: dict[str, Student] = field(default_factory=dict)
    due_dates: dict[str, datetime | None] = field(default_factory=dict)
    records: dict[str, dict[str, ImportedRecord]] = field(default_factory=dict)


def read_database(path: Path) -> Database:
    if not path.is_file() or not path.stat().st_size:
        return Database()
    try:
        with contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, timeout=30)) as db:
            _view_as_current(db)
            db.execute("BEGIN")  # One snapshot, though someone may be marking in the formgrader.
            due_dates = {name: _moment(due) for name, due in db.execute("SELECT name, duedate FROM assignment")}
            return Database(_people(db), due_dates, _records(db))
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise UserError(f"{path.name} cannot be read: {error}.") from None


def _view_as_current(db: sqlite3.Connection) -> None:
    """Put a temporary view before each table, which has the columns of today's nbgrader."""
    for view, columns in _COLUMNS.items():
        needed, optional = (part.split() for part in columns.split("|"))
        parts = []
        for table in [view, *_OLDER_TABLES.get(view, [])]:
            present = {row[1] for row in db.execute(f"PRAGMA main.table_info({table})")}
            if present or view in ("student", "assignment"):
                chosen = [*needed, *(name if name in present else "NULL" for name in optional)]
                parts.append(f"SELECT {', '.join(chosen)} FROM main.{table}")
        empty = f"SELECT {', '.join(['NULL'] * len(needed + optional))} WHERE 0"
        db.execute(f"CREATE TEMP VIEW {view} ({', '.join(needed + optional)}) AS {' UNION '.join(parts) or empty}")


def _people(db: sqlite3.Connection) -> dict[str, Student]:
    rows = db.execute("SELECT id, first_name, last_name, email, lms_user_id FROM student ORDER BY id")
    return {
        student: Student(student, " ".join(filter(None, [first, last])), email or "", (lms_id,) if lms_id else ())
        for student, first, last, email, lms_id in rows
    }


def _records(db: sqlite3.Connection) -> dict[str, dict[str, ImportedRecord]]:
    marks: dict[str, dict[str, ImportedMark]] = {}
    for submission, cell, points, extra_credit in db.execute(_GRADES):
        marks.setdefault(submission, {})[cell] = ImportedMark(points, extra_credit or 0)
    for submission, cell, comment in db.execute(_COMMENTS):
        own = marks.setdefault(submission, {})
        own[cell] = replace(own.get(cell, ImportedMark()), comment=comment)
    records: dict[str, dict[str, ImportedRecord]] = {}
    for submission, assignment, student, timestamp, extension, penalty in db.execute(_SUBMISSIONS):
        extended = _moment(extension)
        record = ImportedRecord(
            _moment(timestamp), extended - _EPOCH if extended else None, penalty, marks.get(submission, {})
        )
        records.setdefault(assignment, {})[student] = record
    return records


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None
