"""A student's work without the names that we know them by."""

from __future__ import annotations

import re
from collections.abc import Iterable

from autograder.people.roster import Student

HIDDEN = "[name]"
_SHORTEST_ID = 3


def without_names(text: str, students: Iterable[Student]) -> str:
    """Return the text without these students' names, ids and addresses. A part of a name must have its capital."""
    found: set[str] = set()
    for student in students:
        parts = re.findall(r"[^\W\d_]{2,}", student.name)
        whole = [" ".join(parts), " ".join(parts[::-1])] if len(parts) > 1 else []
        ids = [
            name
            for name in (student.id, student.email, student.email.partition("@")[0], *student.keys)
            if len(name) >= _SHORTEST_ID
        ]
        found |= {f"(?i:{re.escape(name)})" for name in (*whole, *ids)}
        found |= {
            re.escape(form) for part in parts if not part.islower() for form in (part, part.title(), part.upper())
        }
    pattern = "|".join(sorted(found, key=len, reverse=True))
    return re.sub(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", HIDDEN, text) if found else text
