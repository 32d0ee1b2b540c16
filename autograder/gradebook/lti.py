"""What the gradebook knows of the LMS's course: which one it is, its members, and its columns of marks."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable

import msgspec

from autograder.people.members import Member

# A file in `grades/` that grows whenever the members change, so that a server knows to read the roster again.
MEMBERS_CHANGED = "members.changed"
_MOST_OFFERS = 200


class LmsCourse(msgspec.Struct, frozen=True):
    issuer: str
    client_id: str
    deployment: str
    # The platform's id of the course.
    context: str
    title: str = ""
    # Such as "moodle" or "canvas", if the platform says.
    product: str = ""
    members_url: str = ""
    line_items_url: str = ""
    # Those of Assignment and Grade Services that the platform grants.
    scopes: tuple[str, ...] = ()

    @property
    def identity(self) -> tuple[str, str, str, str]:
        return self.issuer, self.client_id, self.deployment, self.context


class LtiRecords:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def course(self) -> LmsCourse | None:
        """Return the one course of the LMS that staff have connected."""
        return self._course("is_connected")

    def offered(self, code: str) -> LmsCourse | None:
        return self._course("code = ? AND NOT is_connected", code)

    def offer(self, code: str, course: LmsCourse) -> None:
        """Remember a course from which an instructor came, until staff connect it by its code."""
        self._db.execute("INSERT OR REPLACE INTO lti_courses VALUES (NULL, ?, 0, ?)", (code, _encode(course)))
        newest = "SELECT id FROM lti_courses ORDER BY id DESC LIMIT ?"
        self._db.execute(f"DELETE FROM lti_courses WHERE NOT is_connected AND id NOT IN ({newest})", (_MOST_OFFERS,))

    def connect(self, course: LmsCourse) -> None:
        self._db.execute("DELETE FROM lti_courses")
        self._db.execute("INSERT INTO lti_courses VALUES (NULL, '', 1, ?)", (_encode(course),))

    def disconnect(self) -> None:
        for table in ("lti_courses", "lti_members", "lti_line_items", "lti_progress"):
            self._db.execute(f"DELETE FROM {table}")

    def members(self) -> dict[str, Member]:
        """Return everyone whom the LMS has ever named in the course, by LTI user id."""
        rows = self._db.execute("SELECT user_id, member FROM lti_members ORDER BY rowid")
        return {user: _decode_member(member) for user, member in rows}

    def member(self, user_id: str) -> Member | None:
        row = self._db.execute("SELECT member FROM lti_members WHERE user_id = ?", (user_id,)).fetchone()
        return _decode_member(row[0]) if row else None

    def put_members(self, members: Iterable[Member]) -> None:
        query = "INSERT INTO lti_members VALUES (?1, ?2) ON CONFLICT (user_id) DO UPDATE SET member = ?2"
        self._db.executemany(query, [(member.user_id, _encode(member)) for member in members])

    def line_items(self, assignment: str) -> list[str]:
        """Return the address of each of the assignment's line items, oldest first. It may be placed twice."""
        query = "SELECT url FROM lti_line_items WHERE assignment = ? ORDER BY rowid"
        return [url for (url,) in self._db.execute(query, (assignment,))]

    def put_line_item(self, assignment: str, url: str) -> None:
        if url not in self.line_items(assignment):
            self._db.execute("INSERT OR REPLACE INTO lti_line_items VALUES (?, ?)", (url, assignment))

    def forget_line_item(self, url: str) -> None:
        self._db.execute("DELETE FROM lti_line_items WHERE url = ?", (url,))

    def _course(self, condition: str, *values: str) -> LmsCourse | None:
        row = self._db.execute(f"SELECT course FROM lti_courses WHERE {condition}", values).fetchone()
        return msgspec.json.decode(row[0], type=LmsCourse) if row else None


_encode = msgspec.json.encode
_decode_member = msgspec.json.Decoder(Member).decode
