"""A copy of the whole gradebook in one file, taken safely while it is in use."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from pathlib import Path

from autograder.gradebook.database import FILE, connect, make_folder
from autograder.kit.errors import UserError


def back_up(grades: Path, target: Path) -> None:
    if not (grades / FILE).exists():
        raise UserError(f"There is no {grades / FILE} to back up.")
    with connect(grades, create=False) as connection:
        _copy(connection, target)


def restore(source: Path, grades: Path) -> None:
    if not source.is_file():
        raise UserError(f"There is no file {source}.")
    if any(grades.glob(f"{FILE}*")):
        raise UserError(f"{grades} holds a gradebook already. Stop the server and move that folder away first.")
    try:
        with contextlib.closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("SELECT count(*) FROM submissions, decisions WHERE 0")
            if (verdict := connection.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)
            make_folder(grades)
            _copy(connection, grades / FILE)
    except sqlite3.DatabaseError as error:
        raise UserError(f"{source} is not a whole backup of a gradebook ({error}).") from None


def _copy(connection: sqlite3.Connection, target: Path) -> None:
    if target.exists():
        raise UserError(f"{target} exists already. Choose another name.")
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        partial.touch(0o600)
        connection.execute("VACUUM INTO ?", (str(partial),))
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.rename(target)
    finally:
        partial.unlink(missing_ok=True)
