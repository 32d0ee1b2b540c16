"""Stores what the LMS says of its course's people, and joins them to the students that we have."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import replace

from autograder.assignments.folder import CourseFolder
from autograder.gradebook.access import Access
from autograder.gradebook.decisions import LMS, MATCH
from autograder.gradebook.lti import MEMBERS_CHANGED, LtiRecords
from autograder.gradebook.store import Gradebook
from autograder.kit.errors import UserError
from autograder.people.identities import Identities
from autograder.people.members import Matcher, Member, enrol
from autograder.people.roster import Student

_DETAILS = ("name", "email", "number", "login", "canvas_id", "section")


class LmsMembers:
    def __init__(self, folder: CourseFolder, gradebook: Gradebook) -> None:
        self._folder, self._gradebook, self._records = folder, gradebook, LtiRecords(gradebook.db)

    def take_list(self, listed: list[Member], known_before: Collection[str]) -> None:
        """Take the LMS's whole list. Only those who were known before it was asked for can have left."""
        with self._changing() as members:
            if not any(member.role == "student" for member in listed) and any(
                member.role == "student" for member in members.values()
            ):
                raise UserError("The LMS lists no students at all, so the roster stays as it was.")
            for told in listed:
                old = members.get(told.user_id, told)
                # Moodle lists a non-editing teacher as a learner, and says otherwise only in a launch.
                stays_staff = (old.role, told.role) == ("staff", "student") and old.listed_as != "staff"
                role = "staff" if stays_staff else told.role
                members[told.user_id] = replace(_with_details(old, told, old), role=role, listed_as=told.role)
            for user in (members.keys() & known_before) - {member.user_id for member in listed} if listed else ():
                if members[user].role == "student" or members[user].listed_as != "none":
                    members[user] = replace(members[user], role="none", listed_as="none")
            self._settle(members)

    def take_launch(self, told: Member) -> Member:
        """Return the member as they are stored now."""

        def merged(old: Member) -> Member:
            first, second = (told, old) if old.listed_as == "none" else (old, told)
            return replace(_with_details(old, first, second), role=told.role)

        old = self._records.member(told.user_id)
        if old and merged(old) == old and (old.staff_name if old.role == "staff" else not old.is_unmatched):
            return old
        with self._changing() as members:
            member = merged(members.get(told.user_id, told))
            if member.role == "staff" and not member.staff_name:
                # Never the name of another member of staff. A revoked name is kept, so that its bearer stays out.
                name = f"{member.name or member.stand_in} (LMS)"
                links = Access(self._gradebook.db).latest_links(is_staff=True)
                taken = {other for other, link in links.items() if not link.revoked_at}
                taken.update(other.staff_name for other in members.values())
                member = replace(member, staff_name=f"{name} {member.stand_in}" if name in taken else name)
            members[told.user_id] = member
            self._settle(members)
        return members[told.user_id]

    def take_as_teachers(self, user_ids: Collection[str]) -> None:
        """Take members off the roster whom the LMS lists as learners but will not grade. Only a launch lets them in."""
        with self._changing() as members:
            for member in [members[user] for user in user_ids if user in members and members[user].role == "student"]:
                members[member.user_id] = replace(member, role="staff")
                self._gradebook.decisions.add(LMS, "cannot be graded there", "the LMS", filed_under=member.key)

    def match(self, user_id: str, student: str, who: str) -> None:
        """Say which student on the roster a member is. An account that has left the course gives the student up."""
        with self._changing() as members:
            member, key = _student_among(members, user_id), self._identities(members).key_of(student)
            for other in [other for other in members.values() if other.key == key and other is not member]:
                if other.role == "student":
                    raise UserError(f"{student} is the LMS's user {other.user_id} already.")
                members[other.user_id] = replace(other, key="")
            members[user_id] = replace(member, key=key)
            self._gradebook.decisions.add(LMS, f"is its user {user_id}", who, filed_under=key)

    def add_as_new(self, user_ids: Collection[str], who: str) -> None:
        """Say that these members are none of the students that we have."""
        with self._changing() as members:
            self._add(members, self.matcher().new_rows(_student_among(members, user) for user in user_ids))
            for user in user_ids:
                self._gradebook.decisions.add(LMS, f"is its user {user}", who, filed_under=members[user].key)

    def forget(self, who: str) -> None:
        """Disconnect the LMS's course. All work stays, and is joined again when its owners come back."""
        with self._changing() as members:
            if not (course := self._records.course()):
                raise UserError("No course of an LMS is connected.")
            members.clear()
            self._records.disconnect()
            self._gradebook.decisions.add(LMS, "disconnected", who, item=course.title)

    def matcher(self) -> Matcher:
        members = self._records.members()
        return Matcher(self._identities(members), members.values())

    @contextlib.contextmanager
    def _changing(self) -> Iterator[dict[str, Member]]:
        with self._gradebook.transaction():
            before, access = self._records.members(), Access(self._gradebook.db)
            yield (members := dict(before))
            self._records.put_members(member for user, member in members.items() if before.get(user) != member)
            for user, old in before.items():
                new = members.get(user)
                if not new or (new.role, new.key) != (old.role, old.key):
                    access.end_launched(old.staff_name if old.role == "staff" else old.key, old.role == "staff")
                if old.key and not (new and new.key == old.key):
                    access.withdraw_own_link(old.key)
        if members != before:
            with (self._folder.course.grades / MEMBERS_CHANGED).open("ab") as file:
                file.write(b".")

    def _settle(self, members: dict[str, Member]) -> None:
        if any(member.is_unmatched for member in members.values()):
            identities = self._identities(members)
            self._gradebook.add_roster_rows(identities.unrecorded)
            keys, new = (matcher := Matcher(identities, members.values())).settle()
            members.update({user: replace(members[user], key=key) for user, key in keys.items()})
            if new:
                self._add(members, matcher.new_rows(new))

    def _add(self, members: dict[str, Member], rows: dict[str, Student]) -> None:
        identities = self._identities(members, rows.values())
        self._gradebook.add_roster_rows(identities.unrecorded)
        members.update({user: replace(members[user], key=identities.keys[row.id]) for user, row in rows.items()})

    def _identities(self, members: dict[str, Member], more: Collection[Student] = ()) -> Identities:
        history = self._gradebook.roster_rows()
        roster = {**enrol(self._folder.listed, history, members.values()).roster, **{row.id: row for row in more}}
        return Identities(roster, history, {match.item for match in self._gradebook.decisions.of_kind(MATCH)})


def _with_details(member: Member, first: Member, second: Member) -> Member:
    """Return the member with each detail that `first` has, or else `second`. What the LMS hides now is kept."""
    return replace(member, **{name: getattr(first, name) or getattr(second, name) for name in _DETAILS})


def _student_among(members: dict[str, Member], user_id: str) -> Member:
    if user_id not in members or members[user_id].role != "student":
        raise UserError(f"`{user_id}` is not the id of a student in the LMS's course.")
    return members[user_id]
