"""The files in a folder or a zip, listed alike and read within limits. Nothing is ever extracted to disk."""

from __future__ import annotations

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.kit.errors import printable
from autograder.kit.files import is_junk
from autograder.languages.unusable import Unusable

MAX_UPLOAD_MB = 50
MAX_FILES = 2000
MAX_NESTING = 3
# A zip allows 65,535 characters, which is enough to stall any pattern that backtracks.
MAX_PATH_LENGTH = 1000
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int = 0
    # None for a folder. A link is one too: following it could reach the solution or a classmate's work.
    read: Callable[[], bytes] | None = None

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def climbs(self) -> bool:
        return ".." in self.parts or not self.parts[0] or bool(re.fullmatch("[A-Za-z]:", self.parts[0]))

    @property
    def is_loose_file(self) -> bool:
        return len(self.parts) == 1 and self.read is not None

    def below(self, levels: int) -> Entry:
        return Entry(self.parts[levels:], self.size, self.read)

    def inside(self, *folders: str) -> Entry:
        return Entry((*folders, *self.parts), self.size, self.read)


def unwrapped(entries: Iterable[Entry]) -> list[Entry]:
    """Return the entries without the one folder that holds them all."""
    return [entry.below(1) for entry in entries if len(entry.parts) > 1]


def folder_entries(root: Path) -> list[Entry]:
    entries = []
    pending: list[tuple[str, tuple[str, ...]]] = [(str(root), ())]
    while pending:
        folder, parts = pending.pop()
        try:
            children = [child for child in os.scandir(folder) if not _is_junk_at(len(parts), child.name)]
        except OSError as error:
            if not parts:
                raise
            entries.append(Entry((*parts, "?"), 0, partial(_refuse_folder, str(error.strerror))))
            continue
        for child in children:
            name = (*parts, printable(child.name))
            if child.is_file(follow_symlinks=False):
                entries.append(Entry(name, child.stat().st_size, partial(_read_file, child.path)))
            else:
                entries.append(Entry(name))
                if child.is_dir(follow_symlinks=False):
                    pending.append((child.path, name))
    return sorted(entries, key=lambda entry: entry.parts)


def zip_entries(archive: zipfile.ZipFile) -> list[Entry]:
    entries = []
    for info in archive.infolist():
        name = printable(_zip_name(info)).replace("\\", "/")
        parts = tuple(part for index, part in enumerate(name.split("/")) if part != "." and (part or not index))
        is_file = not name.endswith("/") and not stat.S_ISLNK(info.external_attr >> 16)
        entry = Entry(parts, info.file_size, partial(_read_member, archive, info) if is_file else None)
        if parts and (entry.climbs or not any(map(_is_junk_at, range(len(parts)), parts))):
            entries.append(entry)
    return sorted(entries, key=lambda entry: entry.parts)


class Reader:
    """Reads the files of one upload against one allowance, zips inside it included."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def read(self, entries: Iterable[Entry]) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        for entry in entries:
            if entry.climbs:
                raise Unusable("path_climbs", file=entry.name)
            if not entry.read:
                continue
            if len(entry.name) > MAX_PATH_LENGTH:
                raise Unusable("path_too_long", limit=MAX_PATH_LENGTH, start=entry.name[:60])
            self._bytes += entry.size
            self._files += 1
            if self._bytes > MAX_UPLOAD_MB * 2**20 or self._files > MAX_FILES:
                raise Unusable("upload_too_large", megabytes=MAX_UPLOAD_MB, limit=MAX_FILES)
            content = entry.read()
            if files.setdefault(entry.name, content) != content:
                raise Unusable("same_name_twice", file=entry.name)
        return files

    def unzip(self, files: dict[str, bytes], depth: int = 0) -> dict[str, bytes]:
        """With each zip replaced by a folder of its name."""
        unpacked = {}
        for name, content in files.items():
            if not name.lower().endswith(".zip"):
                unpacked[name] = content
                continue
            if depth >= MAX_NESTING:
                raise Unusable("nested_too_deep", limit=MAX_NESTING)
            try:
                entries = zip_entries(zipfile.ZipFile(io.BytesIO(content)))
            except ZIP_ERRORS:
                raise Unusable("corrupt_zip", file=name) from None
            unpacked |= {f"{name}/{inner}": data for inner, data in self.unzip(self.read(entries), depth + 1).items()}
        return unpacked


def _is_junk_at(depth: int, name: str) -> bool:
    # The top level is named after students, and a name may start with ". ".
    return is_junk(name) and not (depth == 0 and name.startswith(". "))


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without the flag that says so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _refuse_folder(error: str) -> bytes:
    raise Unusable("unreadable_folder", error=error)


def _read_file(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise Unusable("unreadable_file", file=printable(Path(path).name), error=str(error.strerror)) from None


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    name = printable(info.filename)
    if info.flag_bits & 1:
        raise Unusable("password", file=name)
    # Python inflates the other methods without a bound.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unusable("unusual_compression", file=name)
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except ZIP_ERRORS:
        raise Unusable("corrupt_member", file=name) from None
