"""Opens the gradebook's file and brings its format up to date."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from autograder.gradebook.migrations import format_3
from autograder.kit.errors import UserError

FILE = "gradebook.sqlite"
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
# A condition that takes its values as one JSON list.
LISTED = "IN (SELECT value FROM json_each(?))"
_CONVERSIONS = {3: format_3.convert}
_PATIENCE_SECONDS = 60


class StorageError(UserError):
    """The disk is full, or the file is damaged or locked."""


def make_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")


@contextlib.contextmanager
def connect(folder: Path, *, create: bool) -> Iterator[sqlite3.Connection]:
    """Without `create`, a gradebook that does not exist reads as an empty one."""
    path = folder / FILE
    if create and not path.exists():
        make_folder(folder)
    try:
        target = path if create or path.exists() else ":memory:"
        with contextlib.closing(_open(target)) as connection:
            _migrate(connection, path)
            yield connection
    except sqlite3.DatabaseError as error:
        raise StorageError(f"{path}: {error}. What was stored before is unchanged.") from error


@contextlib.contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _open(target: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(target, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        # Not WAL, whose shared memory is unsafe on a network drive or a Docker Desktop mount.
        connection.executescript("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    def version() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    if version() > len(MIGRATIONS):
        raise UserError(f"{path} was written by a newer autograder. Upgrade to open it.")
    if version() == len(MIGRATIONS):
        return
    with transaction(connection):
        for number, script in list(enumerate(MIGRATIONS, 1))[version() :]:
            # Not `executescript`, which would commit.
            for statement in script.read_text("utf-8").split(";\n"):
                connection.execute(statement)
            if number in _CONVERSIONS:
                _CONVERSIONS[number](connection)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
