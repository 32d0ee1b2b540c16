"""A copy of the whole gradebook in one file, taken safely while it is in use."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.gradebook.access import Access
from autograder.gradebook.database import FILE, connect, make_folder
from autograder.gradebook.store import open_gradebook
from autograder.kit.errors import UserError

# Tells a backup from a gradebook that is in use.
_BACKUP = 0x4241434B


def back_up(grades: Path, target: Path) -> None:
    if not (grades / FILE).exists():
        raise UserError(f"There is no {grades / FILE} to back up.")
    with connect(grades, create=False) as connection:
        _copy(connection, target, _BACKUP)


def restore(source: Path, grades: Path, who: str, links_from: Path | None = None) -> int:
    """Bring a backup back, and return how many links that ended.

    A backup cannot know which links were revoked after it was made. So every link is ended, except those that still
    work in `links_from`, the gradebook that was moved away.
    """
    for path in filter(None, (source, links_from)):
        if path.is_dir():
            raise UserError(f"{path} is a folder. Name the gradebook's file in it, such as gradebook.sqlite.")
        if not path.is_file():
            raise UserError(f"There is no file {path}.")
    with open_gradebook(grades) as present:
        if not present.holds_only_releases():
            raise UserError(f"{grades} holds a gradebook already. Stop the server and move that folder away first.")
        releases = present.db.execute("SELECT assignment, version, stored_at, record FROM releases").fetchall()
    live = []
    if links_from:
        with _read(links_from) as connection:
            if links_from.samefile(source) or connection.execute("PRAGMA application_id").fetchone()[0]:
                raise UserError(f"{links_from} is a backup, so it does not know which links were revoked since.")
            query = "SELECT token, is_staff, person, issued_by, issued_at FROM links WHERE revoked_at IS NULL"
            live = connection.execute(query).fetchall()
    make_folder(grades)
    # Made ready beside its place, so that no server ever sees it with its old links.
    with tempfile.TemporaryDirectory(prefix="restoring-", dir=grades) as folder:
        with _read(source) as connection:
            _copy(connection, Path(folder, FILE), 0)
        with open_gradebook(Path(folder)) as restored, restored.transaction():
            restored.db.executemany("INSERT OR IGNORE INTO releases VALUES (NULL, ?, ?, ?, ?)", releases)
            ended = Access(restored.db).keep_only(live, who)
        Path(folder, FILE).replace(grades / FILE)
    return ended


@contextlib.contextmanager
def _read(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("SELECT count(*) FROM submissions, decisions WHERE 0")
            if (verdict := connection.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            yield connection
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path} is not a whole backup of a gradebook ({error}).") from None


def _copy(connection: sqlite3.Connection, target: Path, application_id: int) -> None:
    if target.exists():
        raise UserError(f"{target} exists already. Choose another name.")
    if not target.parent.is_dir():
        raise UserError(f"There is no folder {target.parent}. Make it, or choose another place.")
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        partial.touch(0o600)
        connection.execute("VACUUM INTO ?", (str(partial),))
        with contextlib.closing(sqlite3.connect(partial)) as copy:
            copy.execute(f"PRAGMA application_id = {application_id}")
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.rename(target)
    finally:
        partial.unlink(missing_ok=True)
