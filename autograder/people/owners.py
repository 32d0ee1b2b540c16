"""Says whose a piece of work or a decision is now."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from autograder.people.groups import is_group
from autograder.people.identities import Identities


class Owner(NamedTuple):
    # A student's present id, a group's key, or else a label that staff can type.
    id: str
    # A student, one who has left the roster, a group, or nobody yet.
    kind: Literal["student", "leaver", "group", "nobody"] = "student"
    # For nobody's work, the students whom its label fits.
    candidates: tuple[str, ...] = ()


class People:
    def __init__(self, identities: Identities, matches: Mapping[str, Mapping[str, str]]) -> None:
        """`matches` has the key that staff gave to each label, by assignment. Those under "" hold for all."""
        self.identities, self._matches = identities, matches

    def matches(self, assignment: str) -> dict[str, str]:
        """Return the id of the student that each label is matched to."""
        keys = {**self._matches.get("", {}), **self._matches.get(assignment, {})}
        return {label: self._by_key(key).id for label, key in keys.items()}

    def is_matched_once(self, assignment: str, label: str) -> bool:
        return label in self._matches.get(assignment, {})

    def owner(self, assignment: str, filed_under: str, *, may_be_name: bool = True) -> Owner:
        """Return the owner of what is filed under a key or a label. An LMS's label is not to be read as a name."""
        for scope in (assignment, ""):
            if key := self._matches.get(scope, {}).get(filed_under):
                return self._by_key(key)
        return Owner(filed_under, "group") if is_group(filed_under) else self._by_key(filed_under, may_be_name)

    def _by_key(self, key: str, may_be_name: bool = False) -> Owner:
        identities = self.identities
        student = identities.id_of(key)
        if student in identities.roster or not identities.roster:
            return Owner(student or key)
        if student:
            successors = tuple(identities.successors(key))
            return Owner(student, "nobody" if successors else "leaver", successors)
        found = identities.find(key) if may_be_name else identities.by_identifier(key)
        found = found or identities.by_canvas_label(key)
        if len(found) == 1:
            return self._by_key(identities.key_of(found[0]))
        return Owner(key, "nobody", tuple(student for student in found if student in identities.roster))
