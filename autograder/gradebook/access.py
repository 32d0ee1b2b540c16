"""Personal links, and the sessions that they start."""

from __future__ import annotations

import hashlib
import json
import secrets
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from autograder.gradebook.database import now, transaction

SESSION_DAYS = 30
_SESSIONS_FOR_EACH_LINK = 20


@dataclass(frozen=True)
class Login:
    # The key of a student's identity, or the name of a member of staff.
    id: str
    is_staff: bool
    link: int


@dataclass(frozen=True)
class IssuedLink:
    issued_at: datetime
    revoked_by: str | None
    revoked_at: datetime | None


class Access:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def issue(self, person: str, is_staff: bool, who: str) -> str:
        """A new token. Their earlier one stops working."""
        token = secrets.token_urlsafe(32)
        with transaction(self._db):
            self.revoke(person, is_staff, who)
            row = (_hashed(token), is_staff, person, who, now())
            self._db.execute("INSERT INTO links VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL, 0)", row)
        return token

    def revoke(self, person: str, is_staff: bool, who: str) -> bool:
        """Also ends their sessions. Returns whether they had a link."""
        query = (
            "UPDATE links SET revoked_by = ?, revoked_at = ? WHERE person = ? AND is_staff = ? AND revoked_at IS NULL"
        )
        return self._db.execute(query, (who, now(), person, is_staff)).rowcount > 0

    def keep_only(self, live: list[tuple[Any, ...]], who: str) -> int:
        """Make these rows of another gradebook the only links that work. Return how many were ended."""
        self._db.executemany("INSERT OR IGNORE INTO links VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL, 0)", live)
        query = """UPDATE links SET revoked_by = ?, revoked_at = ?, ended_by_restore = 1
                   WHERE revoked_at IS NULL AND token NOT IN (SELECT value FROM json_each(?))"""
        return self._db.execute(query, (who, now(), json.dumps([row[0] for row in live]))).rowcount

    def latest_links(self, *, is_staff: bool) -> dict[str, IssuedLink]:
        """Return each person's latest link, but none that a restore ended."""
        query = """SELECT person, issued_at, revoked_by, revoked_at FROM links WHERE is_staff = ?
                   GROUP BY person HAVING max(id) AND NOT ended_by_restore"""
        return {
            person: IssuedLink(datetime.fromisoformat(issued), by, revoked and datetime.fromisoformat(revoked))
            for person, issued, by, revoked in self._db.execute(query, (is_staff,))
        }

    def by_link(self, token: str) -> Login | None:
        return self._person("token = ?", _hashed(token))

    def by_session(self, token: str) -> Login | None:
        return self._person(
            "id = (SELECT link FROM sessions WHERE token = ? AND expires_at > ?)", _hashed(token), now()
        )

    def start_session(self, person: Login) -> str:
        token, expiry = secrets.token_urlsafe(32), datetime.now(UTC) + timedelta(days=SESSION_DAYS)
        with transaction(self._db):
            oldest = "SELECT token FROM sessions WHERE link = ? ORDER BY expires_at DESC LIMIT -1 OFFSET ?"
            self._db.execute(f"DELETE FROM sessions WHERE token IN ({oldest})", (person.link, _SESSIONS_FOR_EACH_LINK))
            self._db.execute("INSERT INTO sessions VALUES (?, ?, ?)", (_hashed(token), person.link, expiry.isoformat()))
        return token

    def end_session(self, token: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE token = ?", (_hashed(token),))

    def _person(self, condition: str, *values: str) -> Login | None:
        query = f"SELECT person, is_staff, id FROM links WHERE revoked_at IS NULL AND {condition}"
        row = self._db.execute(query, values).fetchone()
        return Login(row[0], bool(row[1]), row[2]) if row else None


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
