"""Who works with whom on one assignment.

A list says who should: a column of the roster, or a file. A group is formed from that list when its first upload
comes, and from then on only a decision of the staff changes it. So a student is in one group at most, and no edit of
the list moves or reveals work.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from autograder.course.tables import key_of

MOST_MEMBERS = 100
_PREFIX = "group:"
# Every group's key sorts between these two.
GROUP_KEYS = (_PREFIX, "group;")
# What people type in a cell for a student who works alone, as `key_of` gives it.
_NO_GROUP = ("", "none", "na", "nogroup", "defaultgroup")


def is_group(filed_under: str) -> bool:
    return filed_under.startswith(_PREFIX)


def group_key(name: str) -> str:
    return _PREFIX + " ".join(name.split())


def group_name(key: str) -> str:
    return key.removeprefix(_PREFIX)


class GroupList:
    """Who should work together. Names that differ only in letter case are one group's."""

    def __init__(self, cells: Mapping[str, str]) -> None:
        """`cells` has the name of each student's group, by the student's id."""
        spellings: dict[str, str] = {}
        self.name_of = {
            student: spellings.setdefault(name.casefold(), name)
            for student, name in cells.items()
            if key_of(name) not in _NO_GROUP
        }
        # These are no groups. Such a list is a section, or a column that was filled down by mistake.
        self.too_large = {name for name, size in Counter(self.name_of.values()).items() if size > MOST_MEMBERS}
        self.name_of = {student: name for student, name in self.name_of.items() if name not in self.too_large}
        self.members: dict[str, list[str]] = {}
        for student, name in self.name_of.items():
            self.members.setdefault(name, []).append(student)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GroupList) and self.name_of == other.name_of

    def mates(self, student: str) -> list[str]:
        """Return all who are listed with a student, and the student too."""
        return self.members[self.name_of[student]] if student in self.name_of else [student]

    def find(self, text: str) -> list[str]:
        """Return the names that fit, also without their letter case, spaces and punctuation."""
        return [text] if text in self.members else self._by_key.get(key_of(text), [])

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.members:
            found.setdefault(key_of(name), []).append(name)
        return found


@dataclass(frozen=True)
class Groups:
    """The list, and the groups that have been formed. Students go by their present ids, and groups by their keys."""

    listed: GroupList = field(default_factory=lambda: GroupList({}))
    group_of: Mapping[str, str] = field(default_factory=dict)
    # It also has the groups whose members have all been moved out, if their work is still there.
    members: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Whom staff have put in a group, or alone.
    placed: frozenset[str] = frozenset()
    # About whom the list and the formed groups disagreed when an upload came.
    disputed: frozenset[str] = frozenset()
    # The uploads that went with a member who was moved, by id: the key of that member, and that of the old group.
    taken_along: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    # The groups that hold work of nobody's: they have no members, or one who is not known.
    unclaimed: frozenset[str] = frozenset()

    def mates(self, student: str) -> tuple[str, ...]:
        """Return the members of a student's formed group, or the student alone."""
        return self.members[self.group_of[student]] if student in self.group_of else (student,)

    def around(self, owners: Iterable[str]) -> set[str]:
        """Return these students or groups' members, and all who are in a group or on a list with one of them."""
        students = {member for owner in owners for member in self.members.get(owner) or self.mates(owner)}
        return {mate for student in students for mate in self.listed.mates(student)}

    def key_for(self, name: str) -> str:
        """Return the group that a name on the list stands for: a formed one, even under an old name, or a new one."""
        students, key = self.listed.members.get(name, []), group_key(name)
        formed = Counter(self.group_of[student] for student in students if student in self.group_of)
        if key in formed or not students:
            return key
        for other, _ in formed.most_common():
            if all(self.listed.name_of.get(member, name) == name for member in self.members[other]):
                return other
        keys = itertools.chain([key], (f"{key} ({number})" for number in itertools.count(2)))
        return next(key for key in keys if key not in self.members)

    def listed_key(self, student: str) -> str:
        """Return the group in which the list has a student, if any."""
        return self.key_for(self.listed.name_of[student]) if student in self.listed.name_of else ""
