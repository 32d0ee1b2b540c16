"""Reads an assignment's groups from the roster, the uploads and the staff's decisions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from autograder.course.model import Assignment
from autograder.gradebook.decisions import DISMISSAL, GROUP, GROUP_LIST, WHOLE, Decision, standing, standing_items
from autograder.gradebook.store import Gradebook, Revision
from autograder.people.groups import GroupList, Groups, is_group
from autograder.people.owners import Owner, People


class KnownGroups(NamedTuple):
    revision: Revision
    # All that the groups depend on besides the rows.
    basis: tuple[Any, ...]
    groups: Groups


def changes_groups(decision: Decision[Any]) -> bool:
    return decision.kind in (GROUP, GROUP_LIST) or (decision.kind is DISMISSAL and is_group(decision.filed_under))


def read_groups(gradebook: Gradebook, assignment: Assignment, people: People, known: KnownGroups | None) -> Groups:
    """Return the groups. While only uploads are new, they are added to those that are `known`."""
    name, decisions = assignment.id, gradebook.decisions

    def owner_of(key: str) -> Owner:
        return people.owner(name, key, may_be_name=False)

    kinds = (GROUP, GROUP_LIST, DISMISSAL)
    if known and not any(map(changes_groups, decisions.of_kinds(name, kinds, known.revision.decision))):
        return _with_uploads(known.groups, gradebook, name, known.revision.submission, set(), owner_of)
    history, roster = decisions.of_kinds(name, kinds), people.identities.roster
    cells = {row.id: row.column(assignment.groups) for row in roster.values()} if assignment.groups else {}
    cells |= {owner_of(key).id: group for key, group in stored_list(gradebook, history).items()}
    placings = {s: own[WHOLE] for s, own in standing(history, GROUP, lambda key: owner_of(key).id).items()}
    group_of = {student: given.value.group for student, given in placings.items() if given.value.group}
    members: dict[str, tuple[str, ...]] = {}
    for student, group in group_of.items():
        members[group] = tuple(sorted((*members.get(group, ()), student)))
    groups = Groups(
        GroupList(cells),
        group_of,
        members,
        frozenset(placings),
        taken_along={n: (d.filed_under, old) for d in placings.values() for n, old in d.value.uploads.items()},
    )
    return _with_uploads(groups, gradebook, name, 0, set(map(int, standing_items(history, DISMISSAL))), owner_of)


def stored_list(gradebook: Gradebook, history: list[Decision[Any]]) -> dict[str, str]:
    """Return the name of each student's group, by the student's key, as files have given it."""
    given = standing_items(history, GROUP_LIST).get(WHOLE)
    return msgspec.json.decode(gradebook.blob(given.value.blob), type=dict[str, str]) if given else {}


def _with_uploads(
    groups: Groups, gradebook: Gradebook, name: str, after: int, dismissed: set[int], owner_of: Callable[[str], Owner]
) -> Groups:
    """A student whom staff have not placed is in the group of the first upload that names them."""
    if not (uploads := gradebook.uploads_of_groups(name, after)):
        return groups
    group_of, members = dict(groups.group_of), dict(groups.members)
    disputed, unclaimed, touched = set(groups.disputed), set(groups.unclaimed), set()
    for number, group, arrival in (upload for upload in uploads if upload[0] not in dismissed):
        if number not in groups.taken_along:
            members.setdefault(group, ())
            touched.add(group)
        disputed.update(owner_of(key).id for key in arrival.disputed)
        for owner in map(owner_of, arrival.members):
            if owner.id not in group_of and owner.id not in groups.placed:
                group_of[owner.id] = group
                members[group] = tuple(sorted((*members.get(group, ()), owner.id)))
                unclaimed.update([group] * (owner.kind == "nobody"))
    unclaimed.update(group for group in touched if not members[group])
    return replace(
        groups, group_of=group_of, members=members, disputed=frozenset(disputed), unclaimed=frozenset(unclaimed)
    )
