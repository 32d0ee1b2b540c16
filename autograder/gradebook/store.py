"""Submissions and their results. Nothing is changed or deleted: a submission's latest result counts."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.gradebook.database import connect, now, transaction
from autograder.gradebook.decisions import Decisions
from autograder.gradebook.results import Result
from autograder.kit.files import digest_of


class Arrival(msgspec.Struct, frozen=True, omit_defaults=True):
    """See `Upload` for most of these."""

    origin: str = ""
    lms: str = ""
    candidates: tuple[str, ...] = ()
    submitted_at: datetime | None = None
    lateness: str = ""
    # The due date at the time, if all that is known is that it came later.
    late_after: datetime | None = None
    sequence: int = 0
    # A TA's correction of an earlier attempt, whose arrival it keeps.
    is_correction: bool = False
    # Handed in through our own server.
    by_student: bool = False


@dataclass(frozen=True)
class Submission:
    assignment: str
    student: str
    files: dict[str, bytes]
    arrival: Arrival = Arrival()
    problem: str = ""
    # Set once it is stored.
    id: int | None = None

    @functools.cached_property
    def hash(self) -> str:
        return digest_of(self.files)


@dataclass(frozen=True, slots=True)
class Attempt:
    """A stored submission, with the gist of its latest result."""

    id: int
    # As stored. A TA may have matched this label to a student since.
    student: str
    hash: str
    stored_at: str
    arrival: Arrival
    # None while it waits to be graded.
    result_id: int | None = None
    status: str | None = None
    score: float | None = None
    max_score: float | None = None
    # How many of its checks a person marks.
    manual: int | None = None

    @property
    def origin(self) -> str:
        return self.arrival.origin

    @property
    def lms(self) -> str:
        return self.arrival.lms


_decode_result = msgspec.json.Decoder(Result).decode
_decode_arrival = msgspec.json.Decoder(Arrival).decode


@contextlib.contextmanager
def open_gradebook(folder: Path, *, create: bool = False) -> Iterator[Gradebook]:
    with connect(folder, create=create) as connection:
        yield Gradebook(connection)


class Gradebook:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.db = connection
        self.decisions = Decisions(connection)

    def transaction(self) -> contextlib.AbstractContextManager[None]:
        return transaction(self.db)

    def sync_fully(self) -> None:
        """From now on, a commit returns only once it would survive a power cut."""
        self.db.execute("PRAGMA synchronous = FULL")

    def record(self, submission: Submission, result: Result, source: str) -> None:
        """Store both, or neither."""
        with self.transaction():
            gist = (result.status, result.score, result.max_score, sum(check.by_hand for check in result.checks))
            row = (*gist, result.checks_hash, now(), self.put_blob(source.encode()), msgspec.json.encode(result))
            self.db.execute(
                "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (self.add(submission), *row)
            )

    def add(self, submission: Submission) -> int:
        """Its id. The same upload seen again is the same submission."""
        with self.transaction():
            if known := submission.id or self.find(submission):
                return known
            row = (submission.assignment, submission.student, submission.hash, submission.problem, now())
            query = "INSERT INTO submissions VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            number = self.db.execute(query, (*row, msgspec.json.encode(submission.arrival))).lastrowid
            assert number
            files = [(number, name, self.put_blob(content)) for name, content in submission.files.items()]
            self.db.executemany("INSERT INTO submission_files VALUES (?, ?, ?)", files)
            return number

    def find(self, submission: Submission) -> int | None:
        """A download may repeat any earlier attempt. A TA's folder with older files means: go back to these."""
        query = (
            "SELECT id, hash, problem, arrival FROM submissions WHERE assignment = ? AND student = ? ORDER BY id DESC"
        )
        new = submission.arrival
        for number, digest, problem, stored in self.db.execute(query, (submission.assignment, submission.student)):
            old = _decode_arrival(stored)
            is_same_time = (old.submitted_at, old.lateness, old.sequence) == (
                new.submitted_at,
                new.lateness,
                new.sequence,
            )
            if is_same_time and (digest, problem) == (submission.hash, submission.problem):
                return int(number)
            if new.is_correction or not (new.lms or new.submitted_at):
                break
        return None

    def has_result(self, submission: Submission, checks_hash: str) -> bool:
        """Whether its latest result is of these checks, and no fault of ours."""
        query = "SELECT id, checks_hash, status FROM results WHERE submission = ? ORDER BY id DESC"
        row = self.db.execute(query, (submission.id or self.find(submission),)).fetchone()
        return bool(row) and row[1] == checks_hash and (row[2] == "graded" or not self.result(row[0]).our_fault)

    def attempts(self, assignment: str, student: str | None = None) -> list[Attempt]:
        rows = self.db.execute(
            f"""SELECT s.id, student, hash, stored_at, arrival, max(r.id), status, score, max_score, manual
                FROM submissions s LEFT JOIN results r ON r.submission = s.id
                WHERE assignment = ? {"" if student is None else "AND student = ?"} GROUP BY student, s.id""",
            (assignment,) if student is None else (assignment, student),
        )
        return [Attempt(row[0], row[1], row[2], row[3], _decode_arrival(row[4]), *row[5:]) for row in rows]

    def unsettled_labels(self, assignment: str) -> list[str]:
        """Under which uploads were stored that could be more than one student's."""
        query = """SELECT DISTINCT student FROM submissions
                   WHERE assignment = ? AND instr(arrival, CAST('"candidates"' AS BLOB))"""
        return [label for (label,) in self.db.execute(query, (assignment,))]

    def max_score(self, assignment: str) -> float:
        """By the latest result that knows it, and zero until there is one."""
        query = """SELECT max_score, max(r.id) FROM submissions s JOIN results r ON r.submission = s.id
                   WHERE assignment = ? AND max_score > 0"""
        return float(self.db.execute(query, (assignment,)).fetchone()[0] or 0)

    def ungraded(self) -> list[tuple[int, str, str]]:
        """The id, assignment and student of each submission that has no result."""
        query = """SELECT id, assignment, student FROM submissions s
                   WHERE NOT EXISTS (SELECT 1 FROM results WHERE submission = s.id)"""
        return list(self.db.execute(query))

    def file_hashes(self, number: int) -> list[str]:
        return [
            blob for (blob,) in self.db.execute("SELECT blob FROM submission_files WHERE submission = ?", (number,))
        ]

    def submission(self, number: int) -> Submission:
        query = "SELECT assignment, student, arrival, problem FROM submissions WHERE id = ?"
        assignment, student, arrival, problem = self.db.execute(query, (number,)).fetchone()
        query = "SELECT name, content FROM submission_files JOIN blobs ON hash = blob WHERE submission = ?"
        files = dict(self.db.execute(query, (number,)))
        return Submission(assignment, student, files, _decode_arrival(arrival), problem, number)

    def result(self, result_id: int) -> Result:
        return _decode_result(self.db.execute("SELECT record FROM results WHERE id = ?", (result_id,)).fetchone()[0])

    def source(self, result_id: int) -> str:
        return self.blob(
            self.db.execute("SELECT source FROM results WHERE id = ?", (result_id,)).fetchone()[0]
        ).decode()

    def history(self, submission: int) -> list[tuple[str, float | None, str]]:
        """When each of its results was made, the score and the hash of the checks."""
        query = "SELECT graded_at, score, checks_hash FROM results WHERE submission = ? ORDER BY id"
        return list(self.db.execute(query, (submission,)))

    def put_blob(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        self.db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, content))
        return digest

    def blob(self, digest: str) -> bytes:
        return bytes(self.db.execute("SELECT content FROM blobs WHERE hash = ?", (digest,)).fetchone()[0])
