"""Follows each student from one version of the roster to the next.

A student's identity has a key that never changes: the id under which they were first seen. Work, decisions and links
are filed under that key, so they stay with the student when the roster gives them another id.
"""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from autograder.people.directory import Directory
from autograder.people.names import are_alike, name_words
from autograder.people.roster import Student


class RosterRow(NamedTuple):
    """A student's row as it stood in one version of the roster."""

    key: str
    version: int
    student: Student


class Identities:
    def __init__(self, roster: Mapping[str, Student], history: list[RosterRow], labels: Collection[str] = ()) -> None:
        """`history` has each earlier version of each student's row, oldest first. No new key is one of `labels`."""
        self.roster, self.directory = roster, Directory(roster)
        self._last_seen = {row.key: row.student for row in history}
        self.keys = _keys_by_id(roster.values(), self._last_seen, labels)
        # What the gradebook has yet to remember.
        changed = (student for student in roster.values() if self._last_seen.get(self.keys[student.id]) != student)
        version = history[-1].version + 1 if history else 1
        self.unrecorded = [RosterRow(self.keys[student.id], version, student) for student in changed]
        self.has_newcomers = not self._last_seen.keys() >= set(self.keys.values())
        self._history = [*history, *self.unrecorded]
        self._last_seen.update((row.key, row.student) for row in self.unrecorded)
        self._joined = {row.key: row.version for row in reversed(self._history)}
        self._successors: dict[str, list[str]] = {}
        self._ids = {key: row.id + " (left)" * (row.id in roster) for key, row in self._last_seen.items()}
        self._ids.update((key, student) for student, key in self.keys.items())

    def id_of(self, key: str) -> str | None:
        """Return the present id of the student with this key, or the last one if they have left."""
        return self._ids.get(key)

    def is_enrolled(self, key: str) -> bool:
        """Return whether this is the key of a student on the roster."""
        return self.keys.get(self._ids.get(key, "")) == key

    def enrolled(self, key: str) -> str | None:
        """Return the id on the roster that a link's key stands for, if any."""
        found = [self._ids[key]] if key in self._ids else self.directory.by_identifier(key)
        return found[0] if len(found) == 1 and found[0] in self.roster else None

    def by_identifier(self, text: str) -> list[str]:
        """Return the ids of all whom an id, login or email address fits now or, failing that, has ever fitted."""
        return self.directory.by_identifier(text) or sorted(self._former_aliases.get(text.strip().casefold(), ()))

    def by_canvas_label(self, label: str) -> list[str]:
        """Return the student whose Canvas ID ends a label such as `leesam-4103`, if the name agrees."""
        name, _, number = label.rpartition("-")
        found = self.directory.by_identifier(number) if name and number.isdecimal() else []
        return [s for s in found if self.roster[s].canvas_id == number and are_alike(self.roster[s].name, name)]

    def find(self, text: str) -> list[str]:
        return self.by_identifier(text) or self.directory.by_name(text)

    def key_of(self, student: str) -> str:
        """Return what to file under for a student's id. A label stands for itself."""
        return self.keys.get(student) or self._keys_of_leavers.get(student, student)

    def row_of(self, student: str) -> Student:
        """Return a student's row, or the last one if they have left."""
        return self._last_seen[self.key_of(student)]

    def successors(self, key: str) -> list[str]:
        """Return who might be this leaver under a new id: all who joined later, under a name like theirs."""
        if key not in self._successors:
            name, joined = self._last_seen[key].name, self._joined
            later = (self.roster[student] for student, other in self.keys.items() if joined[other] > joined[key])
            self._successors[key] = [s.id for s in later if not (name and s.name) or are_alike(name, s.name)]
        return self._successors[key]

    @cached_property
    def rows(self) -> dict[str, Student]:
        """Each student's latest row in the roster, also for those who have left."""
        return {student: self._last_seen[key] for key, student in self._ids.items()}

    @cached_property
    def _keys_of_leavers(self) -> dict[str, str]:
        return {student: key for key, student in self._ids.items() if student not in self.roster}

    @cached_property
    def _former_aliases(self) -> dict[str, set[str]]:
        bearers = defaultdict(set)
        for key, _, student in self._history:
            for alias in aliases_of(student):
                bearers[alias].add(self._ids[key])
        return bearers


def aliases_of(student: Student) -> set[str]:
    email = student.email if "@" in student.email else ""
    return {alias.casefold() for alias in (student.id, email, *student.keys) if alias}


def _keys_by_id(roster: Iterable[Student], known: Mapping[str, Student], labels: Collection[str]) -> dict[str, str]:
    """Join each row to the identity that shares most with it. A row that two fit equally well gets a new one."""
    rows, unchanged = list(roster), {row: key for key, row in known.items()}
    keys = {row.id: unchanged[row] for row in rows if row in unchanged}
    if len(keys) == len(rows):
        return keys
    taken, bearers = set(keys.values()), defaultdict(list)
    # An address that several students share, such as an office's, identifies none of them.
    uses = Counter(alias for row in rows for alias in aliases_of(row))
    for key in known.keys() - taken:
        for alias in aliases_of(known[key]):
            bearers[alias].append(key)
    fits = defaultdict(list)
    for row in (row for row in rows if row.id not in keys):
        telling = (alias for alias in aliases_of(row) if uses[alias] == 1 or alias == row.id.casefold())
        for key, shared in Counter(key for alias in telling for key in bearers.get(alias, ())).items():
            has_same_name = sorted(name_words(row.name)) == sorted(name_words(known[key].name))
            fits[shared + has_same_name, row.id == known[key].id].append((row.id, key))
    for strength in sorted(fits, reverse=True):
        free = [(student, key) for student, key in fits[strength] if student not in keys and key not in taken]
        students, claimed = Counter(student for student, _ in free), Counter(key for _, key in free)
        keys.update((student, key) for student, key in free if students[student] == claimed[key] == 1)
        taken.update(claimed)
    for row in (row for row in rows if row.id not in keys):
        names = itertools.chain([row.id], (f"{row.id} #{number}" for number in itertools.count(2)))
        keys[row.id] = next(name for name in names if name not in known and name not in labels)
    return keys
