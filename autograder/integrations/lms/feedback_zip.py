"""Feedback pages in one zip, named as the LMS's re-upload wants them."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterable

from autograder.integrations.lms import brightspace, canvas, moodle
from autograder.kit.files import safe_file_name
from autograder.marks.records import Mark
from autograder.people.groups import is_group

_NAMERS = {"canvas": canvas.feedback_name, "moodle": moodle.feedback_name, "brightspace": brightspace.feedback_name}


def feedback_zip(pages: Iterable[tuple[Mark, bytes]]) -> bytes:
    """An LMS takes one assignment's zip at a time, so with several each gets a folder."""
    named = [(mark.assignment, name, page) for mark, page in pages if (name := _name(mark))]
    has_several = len({assignment for assignment, _, _ in named}) > 1
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for assignment, name, page in named:
            archive.writestr(f"{assignment}/{name}" if has_several else name, page)
    return buffer.getvalue()


def _name(mark: Mark) -> str | None:
    """An LMS shows a group's file to every member, so a member's own page never has that name."""
    arrival = mark.attempt and mark.attempt.arrival
    name = _NAMERS[arrival.lms](arrival.origin) if arrival and arrival.lms in _NAMERS else None
    if is_group(mark.student) and mark.group:
        return name
    return (None if mark.group else name) or f"{safe_file_name(mark.student)}.html"
