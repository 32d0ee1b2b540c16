"""Reading users' text, and writing files whole or not at all."""

from __future__ import annotations

import codecs
import contextlib
import hashlib
import io
import os
import re
import threading
import zipfile
from collections.abc import Mapping
from pathlib import Path

_JUNK_FOLDERS = {"__macosx", "__pycache__", "node_modules", "site-packages", "venv"}
_JUNK_FILES = {"thumbs.db", "desktop.ini"}
# File systems allow 255. The rest is for a hash, an extension and the temporary name that `write_whole` gives.
_NAME_BYTES = 180
_CODING_LINE = re.compile(rb"(?:[ \t]*(?:#[^\n]*|\r)?\n)??[ \t]*#[^\n]{0,200}?coding[:=][ \t]*([-\w.]{1,40})")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def decode_text(content: bytes) -> str | None:
    """The text of a file as an editor or spreadsheet saved it, with Unix line ends. None if it is not text."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=10)
    # Left to its own ranking, the library can take valid UTF-8 with one odd sign in it for cp1252.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        return None
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def decode_source(content: bytes) -> str | None:
    """Return the text of a Python file, read as its coding line says. That line then names UTF-8, as we store it."""
    if not (line := _CODING_LINE.match(content)):
        return decode_text(content)
    stored = content[: line.start(1)] + b"utf-8" + content[line.end(1) :]
    with contextlib.suppress(LookupError, ValueError):
        encoding = codecs.lookup(line[1].decode()).name
        # An editor or a bundle may have saved a Western file as UTF-8 and left the line as it was.
        is_stale = encoding in ("iso8859-1", "cp1252") and content.decode(errors="ignore").encode() == content
        if not is_stale and b"# coding".decode(encoding) == "# coding":
            stored = stored.decode(encoding).encode()
    return decode_text(stored)


def is_junk(name: str) -> bool:
    """Whether a file or folder of this name is left by a system or a tool, not made by a person."""
    return name.startswith((".", "~$")) or name.casefold() in _JUNK_FOLDERS | _JUNK_FILES


def read_tree(folder: Path) -> dict[str, bytes]:
    """The files under a folder of the course, by relative name, without junk."""
    files = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not is_junk(name)]
        paths = [Path(parent, name) for name in names if not is_junk(name)]
        files.update({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})
    return dict(sorted(files.items()))


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    """A zip whose bytes depend on the files alone. It is not compressed, as zlib's output differs between builds."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name, date_time=(2020, 1, 1, 0, 0, 0))
            entry.create_system = 3
            entry.external_attr = (0o100755 if files[name].startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, files[name])
    return buffer.getvalue()


def digest_of(files: Mapping[str, bytes]) -> str:
    """One hash for a set of named files."""
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + b"\0" + hashlib.sha256(files[name]).digest())
    return digest.hexdigest()


def safe_file_name(text: str) -> str:
    """Return a name that stays in its folder on every system, and differs for different texts."""
    safe = re.sub(r"^\.|[^\w .,@+'()=-]|[. ]$", "_", text)[:60]
    safe = safe.encode()[:_NAME_BYTES].decode(errors="ignore")
    if _WINDOWS_DEVICE.match(safe):
        safe = f"_{safe}"
    return text if safe == text else f"{safe}~{hashlib.sha256(text.encode()).hexdigest()[:8]}"
