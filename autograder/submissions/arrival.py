"""Where an upload came from, and when."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

import msgspec


class Arrival(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    # The upload's name in its batch, so that a person can find it.
    origin: str = ""
    # The LMS that it came from, or else the name of the plain folder or zip that held it.
    lms: str = ""
    batch: str = ""
    # Whether the student handed it in through our own server.
    by_student: bool = False
    # The students whom it fits, if that is more than one.
    candidates: tuple[str, ...] = ()
    # In UTC, and only ever from an LMS, our server or a TA.
    submitted_at: datetime | None = None
    # Without a time: "late" if the LMS only flags it, "unknown" if it says nothing, "" if it is on time.
    lateness: Literal["", "late", "unknown"] = ""
    # The due date at the time, if all that is known is that it came later.
    late_after: datetime | None = None
    # Orders a student's attempts where no time does.
    sequence: int = 0
    # The id of the attempt that a TA corrected with this one, which lends it its time.
    corrects: int = 0
    # The id under which this upload first came, if that was undone. What staff decided about it holds for this one.
    replaces: int = 0
    # Of a group's upload, by key: who sent it, if that is known, and whom it makes members of the group.
    sender: str = ""
    members: tuple[str, ...] = ()
    # Those whom the list had in this group though they were not in it, or the other way round.
    disputed: tuple[str, ...] = ()
