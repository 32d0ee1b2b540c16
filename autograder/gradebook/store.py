"""Submissions, results, releases and identities. Rows are only added: a submission's latest result counts."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from autograder.gradebook.attempts import Attempt, Submission
from autograder.gradebook.database import LISTED, connect, now, transaction
from autograder.gradebook.decisions import Decisions, Renamed
from autograder.gradebook.results import Hold, Result
from autograder.languages.release import Release
from autograder.people.groups import GROUP_KEYS
from autograder.people.identities import RosterRow
from autograder.people.roster import Student
from autograder.submissions.arrival import Arrival

_encode = msgspec.json.encode
_decode_result = msgspec.json.Decoder(Result).decode
_decode_arrival = msgspec.json.Decoder(Arrival).decode
_decode_student = msgspec.json.Decoder(Student).decode
_ATTEMPTS = """
    SELECT s.id, student, hash, stored_at, arrival,
           max(r.id), status, score, max_score, by_hand, checks_hash, digest, work_hash, is_blank, our_fault
    FROM submissions s LEFT JOIN results r ON r.submission = s.id WHERE {} GROUP BY student, s.id"""


class Revision(NamedTuple):
    """The highest id in each table that marks come from."""

    submission: int = 0
    result: int = 0
    decision: int = 0


@contextlib.contextmanager
def open_gradebook(folder: Path, *, create: bool = False) -> Iterator[Gradebook]:
    with connect(folder, create=create) as connection:
        yield Gradebook(connection, is_for_writing=create)


class Gradebook:
    def __init__(self, connection: sqlite3.Connection, is_for_writing: bool) -> None:
        self.db, self.is_for_writing = connection, is_for_writing
        self.decisions = Decisions(connection)

    def transaction(self) -> contextlib.AbstractContextManager[None]:
        return transaction(self.db)

    @contextlib.contextmanager
    def trial(self) -> Iterator[None]:
        """A transaction that is always rolled back, to see what some rows would change."""
        assert not self.db.in_transaction
        with self.transaction():
            yield
            self.db.rollback()

    def add(self, submission: Submission) -> int:
        """Store a submission, and return its id."""
        with self.transaction():
            row = (submission.assignment, submission.filed_under, submission.hash, _encode(submission.problem), now())
            query = "INSERT INTO submissions VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            number = self.db.execute(query, (*row, _encode(submission.arrival))).lastrowid
            assert number
            files = [(number, name, self.put_blob(content)) for name, content in submission.files.items()]
            self.db.executemany("INSERT INTO submission_files VALUES (?, ?, ?)", files)
            return number

    def record(self, submission: int, result: Result, listing: dict[str, str], figures: Iterable[bytes] = ()) -> None:
        """Store a new result of a submission, with the text that was graded and the figures that it drew."""
        with self.transaction():
            result = dataclasses.replace(result, figures=tuple(map(self.put_blob, figures)))
            blobs = json.dumps({name: self.put_blob(text.encode()) for name, text in listing.items()})
            gist = (result.status, result.score, result.max_score, sum(check.by_hand for check in result.checks))
            flags = (result.checks_hash, result.digest, result.work_hash, result.is_blank, result.our_fault)
            row = (submission, *gist, *flags, now(), blobs, _encode(result))
            self.db.execute(f"INSERT INTO results VALUES (NULL{', ?' * len(row)})", row)

    def attempts(self, assignment: str, filed_under: Iterable[str] | None = None) -> list[Attempt]:
        if filed_under is None:
            return self._attempts("assignment = ?", assignment)
        return self._attempts(f"assignment = ? AND student {LISTED}", assignment, json.dumps([*filed_under]))

    def revision(self) -> Revision:
        highest = (f"(SELECT ifnull(max(id), 0) FROM {table})" for table in ("submissions", "results", "decisions"))
        return Revision(*self.db.execute(f"SELECT {', '.join(highest)}").fetchone())

    def attempts_since(self, assignment: str, since: Revision) -> list[Attempt]:
        """Return the attempts that are new, or have a new result."""
        new = "SELECT id FROM submissions WHERE id > ? UNION ALL SELECT submission FROM results WHERE id > ?"
        # The plus keeps SQLite from going through the whole assignment by its index.
        return self._attempts(f"+assignment = ? AND s.id IN ({new})", assignment, since.submission, since.result)

    def names_since(self, assignment: str, since: Revision) -> list[str]:
        """Return all that a newer submission or decision is filed under."""
        how = "NOT INDEXED" if any(since) else ""  # Left to itself, SQLite reads a whole index for the DISTINCT.
        rows = f"SELECT DISTINCT student FROM {{}} {how} WHERE assignment = ?1 AND id > ?{{}}"
        query = f"{rows.format('submissions', 2)} UNION ALL {rows.format('decisions', 3)}"
        return self._column(query, assignment, since.submission, since.decision)

    def uploads_of_groups(self, assignment: str, after: int) -> list[tuple[int, str, Arrival]]:
        """Return the id, the group's key and the arrival of each later upload of a group, oldest first."""
        query = f"""SELECT id, student, arrival FROM submissions {"NOT INDEXED" if after else ""}
                    WHERE assignment = ? AND student BETWEEN ? AND ? AND id > ? ORDER BY id"""
        rows = self.db.execute(query, (assignment, *GROUP_KEYS, after))
        return [(number, group, _decode_arrival(arrival)) for number, group, arrival in rows]

    def attempt(self, number: int) -> Attempt:
        return self._attempts("s.id = ?", number)[0]

    def assignment_of(self, number: int) -> str | None:
        """Return the id of a submission's assignment, or None if there is no such submission."""
        return next(iter(self._column("SELECT assignment FROM submissions WHERE id = ?", str(number))), None)

    def names_filed_under(self, assignment: str) -> list[str]:
        return self._column("SELECT DISTINCT student FROM submissions WHERE assignment = ?", assignment)

    def assignments(self) -> list[str]:
        """Return the id of each assignment that has a submission."""
        query = """WITH RECURSIVE found(name) AS (SELECT min(assignment) FROM submissions UNION ALL
                   SELECT (SELECT min(assignment) FROM submissions WHERE assignment > name) FROM found WHERE name > '')
                   SELECT name FROM found WHERE name > ''"""
        return self._column(query)  # DISTINCT would read every row.

    def latest_checks(self, assignment: str, since: Revision | None = None) -> tuple[str, float]:
        """Return the version and the maximum of the checks that were last run, or no version and zero."""
        newest = since.result if since else 0
        tables = "results r CROSS JOIN submissions s" if newest else "submissions s CROSS JOIN results r"
        query = f"""SELECT checks_hash, max_score, max(r.id) FROM {tables} ON r.submission = s.id
                    WHERE assignment = ? AND max_score > 0 AND r.id > ?"""
        checks_hash, max_score, _ = self.db.execute(query, (assignment, newest)).fetchone()
        return checks_hash or "", float(max_score or 0)

    def has_other_checks(self, assignment: str, checks_hash: str) -> bool:
        """Return whether any submission's latest result is by another version of the checks than this."""
        latest = "SELECT checks_hash FROM results WHERE submission = s.id ORDER BY id DESC LIMIT 1"
        query = f"SELECT 1 FROM submissions s WHERE assignment = ? AND ({latest}) != ? LIMIT 1"
        return bool(self._column(query, assignment, checks_hash))

    def ungraded(self) -> list[tuple[int, str, str]]:
        """Return the id, the assignment and the name filed under of each submission that has no result."""
        query = """SELECT id, assignment, student FROM submissions s
                   WHERE NOT EXISTS (SELECT 1 FROM results WHERE submission = s.id)"""
        return list(self.db.execute(query))

    def file_hashes(self, number: int) -> list[str]:
        return self._column("SELECT blob FROM submission_files WHERE submission = ?", number)

    def submission(self, number: int) -> Submission:
        query = "SELECT assignment, student, arrival, problem FROM submissions WHERE id = ?"
        assignment, filed_under, arrival, problem = self.db.execute(query, (number,)).fetchone()
        query = "SELECT name, content FROM submission_files JOIN blobs ON hash = blob WHERE submission = ?"
        files, hold = dict(self.db.execute(query, (number,))), msgspec.json.decode(problem, type=Hold | None)
        return Submission(assignment, filed_under, files, _decode_arrival(arrival), hold)

    def result(self, result_id: int) -> Result:
        return _decode_result(self._column("SELECT record FROM results WHERE id = ?", result_id)[0])

    def graded_result(self, assignment: str, checks_hash: str, max_score: float) -> Result | None:
        """Return any graded result of this version of the checks. An unknown version shows only by its maximum."""
        query = """SELECT r.id FROM submissions s CROSS JOIN results r ON r.submission = s.id WHERE assignment = ?
                   AND status = 'graded' AND checks_hash = ? AND (checks_hash != '' OR max_score = ?) LIMIT 1"""
        return next(map(self.result, self._column(query, assignment, checks_hash, max_score)), None)

    def listing(self, result_id: int) -> dict[str, str]:
        """Return the text of each file that was graded."""
        blobs = json.loads(self._column("SELECT listing FROM results WHERE id = ?", result_id)[0])
        return {name: text for name, blob in blobs.items() if (text := self.blob(blob).decode())}

    def history(self, submission: int) -> list[tuple[datetime, Result]]:
        """Return each result of a submission, oldest first, with when it was made."""
        rows = self.db.execute("SELECT graded_at, record FROM results WHERE submission = ? ORDER BY id", (submission,))
        return [(datetime.fromisoformat(at), _decode_result(record)) for at, record in rows]

    def add_release(self, assignment: str, release: Release) -> None:
        row = (assignment, release.id, now(), _encode(release))
        self.db.execute("INSERT OR IGNORE INTO releases VALUES (NULL, ?, ?, ?, ?)", row)

    def releases(self, assignment: str) -> list[Release]:
        """Return every release of an assignment, oldest first."""
        records = self._column("SELECT record FROM releases WHERE assignment = ? ORDER BY stored_at, id", assignment)
        return [msgspec.json.decode(record, type=Release) for record in records]

    def add_roster_rows(self, rows: Iterable[RosterRow]) -> None:
        query = "INSERT INTO roster_rows VALUES (NULL, ?, ?, ?)"
        self.db.executemany(query, [(row.key, row.version, _encode(row.student)) for row in rows])

    def roster_rows(self) -> list[RosterRow]:
        rows = self.db.execute("SELECT key, version, student FROM roster_rows ORDER BY id")
        return [RosterRow(key, version, _decode_student(student)) for key, version, student in rows]

    def roster_row_count(self) -> int:
        return int(self._column("SELECT max(id) FROM roster_rows")[0] or 0)

    def due_dates(self) -> dict[str, datetime]:
        return {name: datetime.fromisoformat(due) for name, due in self.db.execute("SELECT * FROM due_dates")}

    def record_due_dates(self, dates: dict[str, datetime]) -> None:
        if new := [(name, due.isoformat()) for name, due in dates.items() - self.due_dates().items()]:
            with self.transaction():
                self.db.executemany("INSERT OR REPLACE INTO due_dates VALUES (?, ?)", new)

    def rows_of(self, assignment: str) -> Renamed:
        query = "SELECT id FROM {} WHERE assignment = ?"
        return Renamed(*(self._column(query.format(table), assignment) for table in ("submissions", "decisions")))

    def move(self, rows: Renamed, old: str, new: str) -> None:
        """File rows under another assignment's id. This is the only change that is ever made to a stored row."""
        for table, numbers in (("submissions", rows.submissions), ("decisions", rows.decisions)):
            self.db.execute(f"UPDATE {table} SET assignment = ? WHERE id {LISTED}", (new, json.dumps(numbers)))
        self.db.execute("UPDATE lti_line_items SET assignment = ? WHERE assignment = ?", (new, old))
        query = "INSERT OR IGNORE INTO releases SELECT NULL, ?, version, stored_at, record FROM releases"
        self.db.execute(f"{query} WHERE assignment = ? ORDER BY id", (new, old))

    def holds_only_releases(self) -> bool:
        return not any(self._column(f"SELECT 1 FROM {t} LIMIT 1") for t in ("submissions", "decisions", "links"))

    def put_blob(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        self.db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, content))
        return digest

    def blob(self, digest: str) -> bytes:
        return bytes(self._column("SELECT content FROM blobs WHERE hash = ?", digest)[0])

    def _attempts(self, condition: str, *values: object) -> list[Attempt]:
        rows = self.db.execute(_ATTEMPTS.format(condition), values)
        return [Attempt(*r[:3], datetime.fromisoformat(r[3]), _decode_arrival(r[4]), *r[5:]) for r in rows]  # type: ignore[call-arg]

    def _column(self, query: str, *values: object) -> list[Any]:
        return [value for (value,) in self.db.execute(query, values)]
