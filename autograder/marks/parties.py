"""Whose an assignment's attempts and decisions are. A party is a group, or an owner who works alone."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, TypeVar

import msgspec

from autograder.gradebook import decisions as kinds
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import Decision, standing, standing_items
from autograder.marks.stored import Stored
from autograder.marks.timeline import NEVER
from autograder.people.groups import is_group
from autograder.people.owners import Owner

Value = TypeVar("Value")
# By student, and then by what the decision is about.
ByStudent = dict[str, dict[str, Decision[Value]]]


class Parties:
    def __init__(self, stored: Stored, owner_of: Callable[..., Owner]) -> None:
        """`owner_of` is `People.owner`, without its first argument."""
        self.stored, self.groups = stored, stored.groups
        groups, from_lms = stored.groups, {a.filed_under for a in stored.attempts if a.arrival.lms}

        def owner_now(name: str) -> Owner:
            if groups.members.get(name):
                return Owner(name, "group")
            owner = owner_of(name, may_be_name=name not in from_lms)
            return Owner(name, "nobody") if owner.kind == "group" else owner

        self.owner_of = functools.cache(owner_now)
        # By owner: their attempts, oldest first, and for work that is nobody's yet, the students whom its label fits.
        # Each member of a group has all of its attempts.
        self.attempts: dict[str, list[Attempt]] = {}
        self.unclaimed: dict[str, tuple[str, ...]] = {}
        self.fitting_label: dict[str, str] = {}
        # Each attempt once.
        self.uploads: list[Attempt] = []
        self.dismissed = set(map(int, standing_items(stored.decisions, kinds.DISMISSAL)))

    def party_of(self, filed_under: str) -> str:
        """Return the key of the group that shares what is filed under a name, or else the id of its owner."""
        owner = self.owner_of(filed_under).id
        return self.groups.group_of.get(owner, owner)

    def mates(self, student: str) -> tuple[str, ...]:
        """Return the members of a student's group. Before it is formed, they are those whom an upload would join."""
        groups = self.groups
        if student not in groups.listed.name_of or not self.is_free(student):
            return groups.mates(student)
        if groups.members.get(groups.listed_key(student)):  # It was formed without them.
            return (student,)
        return tuple(sorted(filter(self.is_free, groups.listed.mates(student))))

    def is_free(self, student: str) -> bool:
        """Return whether the list can still put a student in a group: they have none, and no work of their own."""
        return not (student in self.groups.group_of or student in self.groups.placed or student in self.attempts)

    def group(self, student: str) -> str:
        """Return the key of the group that a student's next upload would be for, if any."""
        if student in self.groups.group_of:
            return self.groups.group_of[student]
        return self.groups.listed_key(student) if len(self.mates(student)) > 1 else ""

    def sender(self, attempt: Attempt) -> str:
        """Return the student under whose name an attempt came, or nothing if it came under a group's."""
        name = attempt.arrival.sender if is_group(attempt.filed_under) else attempt.filed_under
        return name and self.owner_of(name).id

    def names(self, students: Iterable[str]) -> list[str]:
        rows = self.stored.roster
        return [(student in rows and rows[student].name) or student for student in students]

    def group_in_doubt(self, student: str) -> str:
        """Return the group in which the list has a student, if they may have been left out of its work by mistake."""
        groups = self.groups
        if student not in groups.listed.name_of or student in groups.placed:
            return ""
        if student not in self.attempts:
            working = next((mate for mate in groups.listed.mates(student) if mate in self.attempts), None)
            return groups.group_of.get(working) or groups.listed_key(student) if working else ""
        listed = groups.listed_key(student) if student in groups.disputed else ""
        return "" if listed == groups.group_of.get(student) else listed

    def given(self, kind: kinds.Kind[Value]) -> ByStudent[Value]:
        """Return the decisions of this kind that stand, by the student or group that each was made for."""
        return self._by_owner(self.stored.decisions, kind)

    def _for_each_member(self, by_party: dict[str, Value]) -> dict[str, Value]:
        if not (members := self.groups.members):
            return by_party
        return {student: value for party, value in by_party.items() for student in members.get(party) or (party,)}

    def _by_owner(self, history: list[Decision[Any]], kind: kinds.Kind[Value]) -> ByStudent[Value]:
        return standing(history, kind, lambda name: self.owner_of(name).id)

    def _shared(self, history: list[Decision[Any]], kind: kinds.Kind[Value]) -> ByStudent[Value]:
        """Return decisions that hold for a whole group, whichever member they name."""
        return self._for_each_member(standing(history, kind, self.party_of))

    def _personal(self, history: list[Decision[Any]], kind: kinds.Kind[Value]) -> ByStudent[Value]:
        """Return decisions of which a member's own comes before the group's."""
        given, members = self._by_owner(history, kind), self.groups.members
        found = self._for_each_member({key: own for key, own in given.items() if members.get(key)})
        return found | {s: found.get(s, {}) | own for s, own in given.items() if not members.get(s)}

    def _share_out(self, attempts: list[Attempt], in_order: Callable[[list[Attempt]], list[Attempt]]) -> None:
        """Number the attempts, and give each to its owner or to every member of its group."""
        groups, by_party, numbers = self.groups, dict[str, list[Attempt]](), dict[str, int]()
        undone = {number for upload in kinds.undone_uploads(self.stored.decisions) for number in upload.submissions}
        for attempt in _as_acquired(attempts, self.stored.matched_at):
            if attempt.id in undone and attempt.id in self.dismissed:  # It is as if it had never come.
                continue
            if attempt.id in groups.taken_along:
                attempt = msgspec.structs.replace(attempt, filed_under=groups.taken_along[attempt.id][0])
            owner, named = self.owner_of(attempt.filed_under), attempt.arrival.candidates
            party = groups.group_of.get(owner.id, owner.id)
            numbers[party] = number = attempt.number or numbers.get(party, 0) + 1
            if attempt.id in self.dismissed:  # It keeps its number, so that the others keep theirs.
                continue
            attempt = msgspec.structs.replace(attempt, number=number)
            by_party.setdefault(party, []).append(attempt)
            if owner.kind == "nobody":
                fits = (*self.unclaimed.get(owner.id, ()), *owner.candidates, *(self.owner_of(s).id for s in named))
                self.unclaimed[owner.id] = tuple(dict.fromkeys(fits))
        by_party = {party: in_order(own) for party, own in by_party.items()}
        self.uploads = [attempt for own in by_party.values() for attempt in own]
        self.attempts = self._for_each_member(by_party)
        for member in (self.owner_of(member) for group in groups.unclaimed for member in groups.members[group]):
            if member.kind == "nobody" and member.id in self.attempts:
                self.unclaimed.setdefault(member.id, member.candidates)
        self.fitting_label = {student: label for label, fits in self.unclaimed.items() for student in fits}


def _as_acquired(attempts: list[Attempt], matched_at: Mapping[str, datetime]) -> list[Attempt]:
    """Return the attempts in the order in which they became their owners': when stored, or else when matched."""
    attempts = sorted(attempts, key=lambda attempt: attempt.id)
    if matched_at:
        attempts.sort(key=lambda a: max((a.stored_at, False), (matched_at.get(a.filed_under, NEVER), True)))
    return attempts
