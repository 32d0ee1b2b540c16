"""What has been sent to the LMS's gradebook, and what was last seen there. What is still to be sent is never stored."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from datetime import datetime
from typing import Literal

import msgspec

from autograder.gradebook.database import transaction


class Grade(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    score: float | None = None
    maximum: float = 0
    # Moodle has an entry without a score, and does not show whether that has a comment.
    is_unshown: bool = False


BLANK, UNSHOWN = Grade(), Grade(is_unshown=True)


class Found(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What the LMS has for one student in one column."""

    grade: Grade = BLANK
    comment: str = ""


class Delivery(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """How sending stands for one student in one column."""

    # The mark that `state` is about, and the same scaled to the column's maximum.
    mark: Grade | None = None
    scaled: Grade = BLANK
    state: Literal["sending", "sent", "conflict", "kept", "refused"] = "sending"
    found: Found = Found()
    # All that the LMS may hold without a teacher's doing: what it was last seen to have of ours, and each try since.
    ours: tuple[Grade, ...] = (BLANK,)
    # The last score's timestamp in seconds, and the teacher's comment that went back with it.
    timestamp: int = 0
    comment: str = ""
    # The time of handing in that the LMS was last told.
    submitted_at: datetime | None = None
    # The LMS has answered yes, and its results have not been read since.
    is_accepted: bool = False
    failures: int = 0
    retry_at: float = 0
    # The LMS's answer to the last try. Without one, a failure is a score that it accepted and does not show.
    problem: str = ""
    status: int = 0
    # The teacher's entry that staff have chosen to replace.
    replaces: Found | None = None
    # What staff want done with the grade in the LMS, for as long as there is no mark to send.
    meanwhile: Literal["", "remove", "leave"] = ""
    chosen_by: str = ""


class Progress(msgspec.Struct, frozen=True):
    """How sending stands for one assignment or, under no assignment's id, for the whole LMS."""

    # How many marks were in each state when they were last compared, so that no page need compare them all.
    counts: dict[str, int] = {}
    read_at: float = 0
    problem: str = ""
    needs_a_person: bool = False
    failures: int = 0
    retry_at: float = 0
    # The LMS itself asked for the wait.
    is_rate_limited: bool = False


class Deliveries:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def of(self, line_item: str) -> dict[str, Delivery]:
        """Return a column's deliveries by LTI user id."""
        rows = self._db.execute("SELECT user_id, record FROM lti_deliveries WHERE line_item = ?", (line_item,))
        return {user: _decode(record) for user, record in rows}

    def change(self, line_item: str, changes: Mapping[str, tuple[Delivery, Delivery]]) -> set[str]:
        """Replace each user's old delivery with the new, unless it has changed meanwhile. Return whose were stored."""
        stored = {user for user, (old, new) in changes.items() if old == new}
        if len(stored) == len(changes):
            return stored
        query = "INSERT OR REPLACE INTO lti_deliveries VALUES (?, ?, ?)"
        with transaction(self._db):
            for user, (old, new) in changes.items():
                if old != new and self._one(line_item, user) == old:
                    self._db.execute(query, (line_item, user, msgspec.json.encode(new)))
                    stored.add(user)
        return stored

    def progress(self) -> dict[str, Progress]:
        rows = self._db.execute("SELECT assignment, record FROM lti_progress")
        return {name: msgspec.json.decode(record, type=Progress) for name, record in rows}

    def note(self, assignment: str, **changes: object) -> None:
        """Change these fields of an assignment's progress."""

        def before_and_after() -> tuple[Progress, Progress]:
            old = self.progress().get(assignment, Progress())
            return old, msgspec.structs.replace(old, **changes)

        old, new = before_and_after()
        if old != new:
            with transaction(self._db):
                row = assignment, msgspec.json.encode(before_and_after()[1])
                self._db.execute("INSERT OR REPLACE INTO lti_progress VALUES (?, ?)", row)

    def _one(self, line_item: str, user: str) -> Delivery:
        query = "SELECT record FROM lti_deliveries WHERE line_item = ? AND user_id = ?"
        row = self._db.execute(query, (line_item, user)).fetchone()
        return _decode(row[0]) if row else Delivery()


_decode = msgspec.json.Decoder(Delivery).decode
