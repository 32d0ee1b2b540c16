"""What people decided, each with who, when and why."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

import msgspec

from autograder.gradebook.database import LISTED, now
from autograder.gradebook.results import Hold
from autograder.kit.results import LineComment, RubricLine, RubricShift

Value = TypeVar("Value")
# The item of an override of the whole score, and of the kinds that have no items.
WHOLE = ""


class Override(msgspec.Struct, frozen=True):
    points: float
    extra_credit: bool
    # The hash of the submission that counted then, and the maximum then.
    submission: str
    out_of: float | None = None


class HandMark(msgspec.Struct, frozen=True):
    # What it came to when it was given. With `lines`, today's points are derived from those and the adjustment.
    points: float
    comment: str
    # The whole rubric as it was then. It is empty in a mark of bare points.
    lines: tuple[RubricLine, ...] = ()
    adjustment: float = 0
    line_comments: tuple[LineComment, ...] = ()
    # The maximum then.
    out_of: float | None = None


class RubricEdits(msgspec.Struct, frozen=True):
    """What staff have said on the site about one question's rubric."""

    added: tuple[RubricLine, ...] = ()
    # The key of each line that was only reworded, to its key now.
    renamed: dict[str, str] = {}
    # The changes that marks may follow without a second look.
    accepted: tuple[RubricShift, ...] = ()


class StoredFile(msgspec.Struct, frozen=True):
    name: str
    blob: str


class TurnedBack(StoredFile, frozen=True):
    """A student's upload that is no attempt unless they confirm it."""

    arrived: datetime
    # What is wrong with the file. With none, it lacks files, or its lateness would lower a mark.
    problem: Hold | None
    work_hash: str = ""
    missing: tuple[str, ...] = ()


class Regraded(msgspec.Struct, frozen=True):
    """A mark before and after a regrade: its points, if it had any, and its maximum."""

    before: tuple[float | None, float]
    after: tuple[float | None, float]


class Renamed(msgspec.Struct, frozen=True):
    """The ids of the rows that a rename moved, so that it can be undone."""

    submissions: list[int]
    decisions: list[int]


class Uploaded(msgspec.Struct, frozen=True):
    """Files that staff put in, with the ids of the submissions and decisions that this stored."""

    name: str
    submissions: list[int]
    decisions: list[int] = []
    # The submissions in it that were stored already.
    again: list[int] = []


class Placing(msgspec.Struct, frozen=True):
    """The key of the group that staff put a student in. Without one, the student works alone."""

    group: str
    # The ids of the uploads that went with the student, each with the key of the group that it was sent for.
    uploads: dict[int, str] = {}


class Undone(msgspec.Struct, frozen=True):
    decision: int
    # The id of each row that the undo wrote, with the id of the decision that the row restores, or else 0.
    rows: dict[int, int]


class Kind(Generic[Value]):
    """A kind of decision, with its name in the gradebook and the type of its value."""

    def __init__(self, name: str, value: type[Value]) -> None:
        self.name, self.decode = name, msgspec.json.Decoder(value | None).decode
        _KINDS[name] = self


_KINDS: dict[str, Kind[Any]] = {}
EXTENSION = Kind("extension", datetime)
# The days that a student has extra on every assignment. It is filed under no assignment.
ACCOMMODATION = Kind("accommodation", int)
EXCUSAL = Kind("excusal", bool)
# The item is a check, or WHOLE.
OVERRIDE = Kind("override", Override)
# Points in a reply to an appeal, which hold for one piece of work. The item is "<submission hash> <check>".
REPLY_POINTS = Kind("points", Override)
# The item is "<question> <answer hash>".
HAND_MARK = Kind("mark", HandMark)
# The item is a question. It is about every student.
RUBRIC = Kind("rubric", RubricEdits)
# The item of these two is a submission's id.
TIME = Kind("time", datetime)
DISMISSAL = Kind("dismissal", bool)
# The value is the id of the submission that counts.
CHOICE = Kind("attempt", int)
# The item is a label, and the value a student's key. Without an assignment, it holds for all of them.
MATCH = Kind("match", str)
GROUP = Kind("group", Placing)
# The blob has the name of each student's group by the student's key, as JSON.
GROUP_LIST = Kind("list of groups", StoredFile)
PUBLICATION = Kind("publish", bool)
# The value is the zip of model solutions, as they were when staff published them.
SOLUTIONS = Kind("solutions", StoredFile)
WORKSHEET = Kind("worksheet", StoredFile)
# The item of these two is a check, and the reason is the message. An appeal's value is the check's title.
APPEAL = Kind("request", str)
REPLY = Kind("reply", bool)
# The item is a check, and the value the id of the last reply about it that the student has been shown.
REPLY_SEEN = Kind("seen", int)
TURNED_BACK = Kind("turned back", TurnedBack)
# Staff saw the site as the student does.
VIEW = Kind("view", bool)
# A personal link was issued (true) or revoked (false). For a member of staff, the item is their name.
LINK = Kind("link", bool)
# An LMS's course, which is the item, was connected or disconnected, or staff said which of its users a student is.
LMS = Kind("lms", str)
REGRADE = Kind("regrade", Regraded)
# The item is the assignment's old id.
RENAME = Kind("rename", Renamed)
# The item of these two is the first submission's id. An upload is one student's, and a download a batch.
UPLOAD = Kind("upload", Uploaded)
DOWNLOAD = Kind("download", Uploaded)
# The item is the id of the decision that was undone. The rows that an undo writes are what takes effect.
UNDO = Kind("undo", Undone)


@dataclass(frozen=True, slots=True)
class Decision(Generic[Value]):
    id: int
    kind: Kind[Value]
    assignment: str
    # As for a submission.
    filed_under: str
    item: str
    # None in a withdrawal, which `standing` never returns.
    value: Value
    reason: str
    who: str
    moment: datetime


def exact_moment() -> str:
    """Return a time for the rows of one step. No other row has it, so they are undone together."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def standing(
    history: Iterable[Decision[Any]], kind: Kind[Value], owner_of: Callable[[str], str] = lambda _: ""
) -> dict[str, dict[str, Decision[Value]]]:
    """Return the latest decision of this kind that is not withdrawn, by owner and then by item."""
    latest = {(owner_of(d.filed_under), d.item): d for d in history if d.kind is kind}
    found: dict[str, dict[str, Decision[Value]]] = {}
    for (owner, item), decision in latest.items():
        if decision.value is not None:
            found.setdefault(owner, {})[item] = decision
    return found


def standing_items(history: Iterable[Decision[Any]], kind: Kind[Value]) -> dict[str, Decision[Value]]:
    """Return the standing decisions of a kind that is about its item, whoever owns that."""
    return standing(history, kind).get("", {})


def undone_uploads(history: Iterable[Decision[Any]]) -> list[Uploaded]:
    """Return the downloads and the staff's uploads that were undone."""
    uploads = [d for d in history if d.kind in (UPLOAD, DOWNLOAD)]
    latest = {upload.item: upload.value for upload in uploads}
    return [upload.value for upload in uploads if upload.value and not latest[upload.item]]


class Decisions:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def add(
        self,
        kind: Kind[Value],
        value: Value | None,
        who: str,
        *,
        assignment: str = "",
        filed_under: str = "",
        item: str = WHOLE,
        reason: str = "",
        at: str = "",
    ) -> int:
        """Record a decision, and return its id. A value of None withdraws it."""
        plain = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
        row = (kind.name, assignment, filed_under, item, plain, reason, who, at or now())
        query = "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        return self._db.execute(query, list(map(_storable, row))).lastrowid or 0

    def about(self, assignment: str, after: int = 0) -> list[Decision[Any]]:
        return self._select("assignment = ? AND id > ?", assignment, after)

    def bearing_on(self, assignment: str, names: Iterable[str]) -> list[Decision[Any]]:
        """Return those that are filed under these names or under none, and everyone's extensions."""
        own = "SELECT id FROM decisions WHERE assignment = ?1 AND student IN (SELECT value FROM json_each(?2))"
        extensions = "SELECT id FROM decisions WHERE kind = ?3 AND assignment = ?1"
        return self._select(f"id IN ({own} UNION {extensions})", assignment, json.dumps(["", *names]), EXTENSION.name)

    def filed_under(self, names: Iterable[str]) -> list[Decision[Any]]:
        return self._select(f"student {LISTED}", json.dumps([*names]))

    def repeat(self, number: int, assignment: str) -> int:
        """Record an earlier decision again just as it was, with its author and its time. Return the new id."""
        query = "INSERT INTO decisions SELECT NULL, kind, ?, student, item, value, reason, who, at FROM decisions"
        return self._db.execute(f"{query} WHERE id = ?", (assignment, number)).lastrowid or 0

    def alike(self, kind: Kind[Value], assignment: str, names: Iterable[str], item: str) -> list[Decision[Value]]:
        condition = f"kind = ? AND assignment = ? AND student {LISTED} AND item = ?"
        return self._select(condition, kind.name, assignment, json.dumps([*names]), item)

    def of_kind(self, kind: Kind[Value]) -> list[Decision[Value]]:
        return self._select("kind = ?", kind.name)

    def of_kinds(self, assignment: str, kinds: Iterable[Kind[Any]], after: int = 0) -> list[Decision[Any]]:
        # Among a few new rows, the ids are the quicker way in.
        condition = f"{'+kind' if after else 'kind'} {LISTED} AND assignment = ? AND id > ?"
        return self._select(condition, json.dumps([kind.name for kind in kinds]), assignment, after)

    def by_id(self, number: int) -> Decision[Any] | None:
        return next(iter(self._select("id = ?", number)), None)

    def last_id(self, assignment: str, names: Iterable[str], ignoring: Collection[Kind[Any]] = ()) -> int:
        """Return the id of the latest decision on an assignment that is filed under any of these names, or 0."""
        kinds = json.dumps([name for name, kind in _KINDS.items() if kind not in ignoring])
        query = f"""SELECT max(id) FROM decisions INDEXED BY decisions_by_kind
                    WHERE kind {LISTED} AND assignment = ? AND student {LISTED}"""
        return self._db.execute(query, (kinds, assignment, json.dumps([*names]))).fetchone()[0] or 0

    def page(self, start: int, size: int) -> tuple[list[Decision[Any]], int]:
        """Return a page of the record, the latest first, and its length. An undo stands for the rows that it wrote."""
        written = "SELECT CAST(r.key AS INTEGER) FROM decisions d, json_each(d.value, '$.rows') r WHERE kind = 'undo'"
        shown = f"FROM decisions WHERE kind != '{REPLY_SEEN.name}' AND id NOT IN ({written})"
        total = self._db.execute(f"SELECT count(*) {shown}").fetchone()[0]
        rows = self._select(f"id IN (SELECT id {shown} ORDER BY id DESC LIMIT ? OFFSET ?)", size, min(start, total))
        return rows[::-1], total

    def log(self) -> list[Decision[Any]]:
        return self._select("1")

    def _select(self, condition: str, *values: object) -> list[Decision[Any]]:
        """Oldest first, withdrawals included."""
        query = f"SELECT * FROM decisions WHERE {condition} ORDER BY id"
        return [
            Decision(n, _KINDS[kind], a, filed, item, _KINDS[kind].decode(value), why, who, datetime.fromisoformat(at))
            for n, kind, a, filed, item, value, why, who, at in self._db.execute(query, values)
        ]


def _storable(text: str) -> str:
    """A terminal in another encoding gives text that is not Unicode."""
    return text.encode(errors="replace").decode()
