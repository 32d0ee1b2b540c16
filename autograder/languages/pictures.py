"""Pictures that students hand in, checked before any page shows them."""

from __future__ import annotations

import base64
import hashlib
import struct
from collections.abc import Iterable, Sequence
from dataclasses import replace

from autograder.kit.results import CheckResult

MOST_PICTURES = 12
_MOST_BYTES = 5 * 2**20
_MOST_PIXELS = 50_000_000


def from_base64(text: str) -> bytes:
    """Return what a notebook stores as text. Anything else stays as it is, and so is no picture."""
    try:
        return base64.b64decode(text)
    except ValueError:
        return text.encode(errors="replace")


def is_picture(content: bytes) -> bool:
    """Return whether this is a PNG, JPEG or GIF of a bounded size. Only a browser ever reads more than its header."""
    try:
        width, height = _size(content)
    except struct.error:
        return False
    return len(content) <= _MOST_BYTES and 0 < width * height <= _MOST_PIXELS


def shown(pictures: Iterable[bytes]) -> list[bytes]:
    """Return those that a page may show."""
    return list(filter(is_picture, dict.fromkeys(pictures)))[:MOST_PICTURES]


def with_pictures(check: CheckResult, *kinds: Sequence[bytes]) -> CheckResult:
    """Return the question with its pasted pictures, its saved plots and its other pictures, each under one kind."""
    every = dict.fromkeys(picture for kind in kinds for picture in kind)
    left = {picture: hashlib.sha256(picture).hexdigest() for picture in shown(every)}
    has_unshown = len(left) < len(every)
    pasted, plots, others = (tuple(left.pop(picture) for picture in kind if picture in left) for kind in kinds)
    return replace(check, pictures=pasted, plots=plots, other_pictures=others, has_unshown_pictures=has_unshown)


def _size(content: bytes) -> tuple[int, ...]:
    if content.startswith(b"\x89PNG\r\n\x1a\n"):
        return struct.unpack_from(">II", content, 16)
    if content.startswith((b"GIF87a", b"GIF89a")):
        return struct.unpack_from("<HH", content, 6)
    place = 2
    for _ in range(1000 * content.startswith(b"\xff\xd8")):  # A JPEG's segments, up to the start of its frame.
        marker, length = struct.unpack_from(">HH", content, place)
        if marker in (0xFFC0, 0xFFC1, 0xFFC2):
            return struct.unpack_from(">HH", content, place + 5)
        place += 2 + length
    return 0, 0
