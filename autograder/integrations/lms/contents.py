"""What the downloads of all LMSs are read into."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime

from autograder.integrations.lms.users import LmsUser
from autograder.submissions.entries import MAX_PATH_LENGTH, Entry
from autograder.submissions.uploads import Upload


@dataclass
class Contents:
    # An upload's `student` is filled in once everyone is known.
    attempts: list[tuple[LmsUser, Upload]] = field(default_factory=list)
    strays: list[Entry] = field(default_factory=list)
    # They handed nothing in, but may share a name with someone who did.
    others: list[LmsUser] = field(default_factory=list)
    # Whose upload the LMS calls a draft, and each person's own due date there.
    drafts: list[LmsUser] = field(default_factory=list)
    due_dates: dict[LmsUser, datetime] = field(default_factory=dict)
    # The name of each person's group, and the uploads that are no one person's, each with who may have sent it.
    groups: dict[LmsUser, str] = field(default_factory=dict)
    shared: list[tuple[list[LmsUser], Upload]] = field(default_factory=list)


def match_name(pattern: re.Pattern[str], name: str) -> re.Match[str] | None:
    """The patterns backtrack, so they are not tried on a name longer than any LMS writes."""
    return pattern.fullmatch(name) if len(name) <= MAX_PATH_LENGTH else None


def add_file(upload: Upload, entry: Entry, own_name: str | None) -> None:
    """Add an entry without the LMS's part of its path. `own_name` is what the student gave of its first part."""
    parts = (own_name, *entry.parts[1:]) if own_name else entry.parts[1:]
    if parts:
        upload.entries.append(Entry(parts, entry.size, entry.read))
