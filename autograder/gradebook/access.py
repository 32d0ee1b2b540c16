"""Personal links, and the sessions that they and launches from an LMS start."""

from __future__ import annotations

import hashlib
import json
import secrets
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from autograder.gradebook.database import LISTED, now, transaction

SESSION_DAYS = 30
# Who issued a link that a student made after a launch.
THEMSELVES = "the student, from the LMS"
# Someone who comes from an LMS has a row among the links too, for their sessions and for staff to revoke. Its token is
# no hash, so it is no password.
_LAUNCHED = "token LIKE 'lms:%'"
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
            self._revoke(f"NOT {_LAUNCHED}", person, is_staff, who)
            self._add(_hashed(token), person, is_staff, who)
        return token

    def revoke(self, person: str, is_staff: bool, who: str) -> bool:
        """End their link, their sessions and their way in from an LMS. Return whether they had any."""
        return self._revoke("1", person, is_staff, who)

    def by_launch(self, person: str, is_staff: bool) -> Login | None:
        """Return the login of someone for whom an LMS vouches, unless they were revoked and have had no link since."""
        own = "FROM links WHERE person = ? AND is_staff = ?"
        live = f"SELECT id {own} AND revoked_at IS NULL AND {_LAUNCHED}"
        latest = f"SELECT revoked_at IS NOT NULL AND NOT ended_by_restore {own} ORDER BY id DESC"
        with transaction(self._db):
            if not self._db.execute(live, (person, is_staff)).fetchone():
                if any(self._db.execute(latest, (person, is_staff)).fetchone() or ()):
                    return None
                self._add(f"lms:{secrets.token_hex(16)}", person, is_staff, "the LMS")
            return Login(person, is_staff, self._db.execute(live, (person, is_staff)).fetchone()[0])

    def end_launched(self, person: str, is_staff: bool) -> None:
        """End the sessions that someone started from an LMS."""
        own = f"SELECT id FROM links WHERE person = ? AND is_staff = ? AND {_LAUNCHED}"
        self._db.execute(f"DELETE FROM sessions WHERE link IN ({own})", (person, is_staff))

    def withdraw_own_link(self, student: str) -> None:
        """End a link that a launch's user made, who was not this student after all. As by a restore, none is barred."""
        query = """UPDATE links SET revoked_by = 'the LMS', revoked_at = ?, ended_by_restore = 1
                   WHERE person = ? AND NOT is_staff AND revoked_at IS NULL AND issued_by = ?"""
        self._db.execute(query, (now(), student, THEMSELVES))

    def keep_only(self, live: list[tuple[Any, ...]], who: str) -> int:
        """Make these rows of another gradebook the only links that work. Return how many were ended."""
        self._db.executemany("INSERT OR IGNORE INTO links VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL, 0)", live)
        query = f"""UPDATE links SET revoked_by = ?, revoked_at = ?, ended_by_restore = 1
                    WHERE revoked_at IS NULL AND token NOT {LISTED}"""
        return self._db.execute(query, (who, now(), json.dumps([row[0] for row in live]))).rowcount

    def latest_links(self, *, is_staff: bool) -> dict[str, IssuedLink]:
        """Return each person's latest link, but none that a restore ended."""
        query = f"""SELECT person, issued_at, revoked_by, revoked_at FROM links WHERE is_staff = ?
                   AND NOT ({_LAUNCHED} AND (revoked_at IS NULL OR ended_by_restore))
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

    def start_session(self, person: Login, days: int = SESSION_DAYS) -> str:
        token, expiry = secrets.token_urlsafe(32), datetime.now(UTC) + timedelta(days=days)
        with transaction(self._db):
            oldest = "SELECT token FROM sessions WHERE link = ? ORDER BY expires_at DESC LIMIT -1 OFFSET ?"
            self._db.execute(f"DELETE FROM sessions WHERE token IN ({oldest})", (person.link, _SESSIONS_FOR_EACH_LINK))
            self._db.execute("INSERT INTO sessions VALUES (?, ?, ?)", (_hashed(token), person.link, expiry.isoformat()))
        return token

    def end_session(self, token: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE token = ?", (_hashed(token),))

    def _add(self, token: str, person: str, is_staff: bool, who: str) -> None:
        row = (token, is_staff, person, who, now())
        self._db.execute("INSERT INTO links VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL, 0)", row)

    def _revoke(self, which: str, person: str, is_staff: bool, who: str) -> bool:
        query = f"""UPDATE links SET revoked_by = ?, revoked_at = ?
                    WHERE person = ? AND is_staff = ? AND revoked_at IS NULL AND {which}"""
        return self._db.execute(query, (who, now(), person, is_staff)).rowcount > 0

    def _person(self, condition: str, *values: str) -> Login | None:
        query = f"SELECT person, is_staff, id FROM links WHERE revoked_at IS NULL AND {condition}"
        row = self._db.execute(query, values).fetchone()
        return Login(row[0], bool(row[1]), row[2]) if row else None


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
