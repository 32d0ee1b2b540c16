"""The people of the LMS's course, and how they join the students that we already have."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from autograder.course.sections import SECTION
from autograder.course.tables import key_of
from autograder.people.identities import Identities, RosterRow, aliases_of
from autograder.people.names import are_alike, name_words
from autograder.people.roster import Student

# "none" is for someone who has left, or who only observes.
Role = Literal["student", "staff", "none"]


@dataclass(frozen=True)
class Member:
    # The LMS may hide all but these two.
    user_id: str
    role: Role
    name: str = ""
    email: str = ""
    number: str = ""
    login: str = ""
    canvas_id: str = ""
    section: str = ""
    # Their role in the LMS's latest list of members. A launch can give them another.
    listed_as: Role = "none"
    # The key of their identity as a student, once it is known, and their name on the record as staff.
    key: str = ""
    staff_name: str = ""

    @property
    def identifiers(self) -> list[str]:
        return [text for text in (self.number, self.login, self.email) if text]

    @property
    def stand_in(self) -> str:
        """An id for someone of whom the LMS tells no other."""
        return f"lms-{hashlib.sha256(self.user_id.encode()).hexdigest()[:10]}"

    @property
    def is_unmatched(self) -> bool:
        return self.role == "student" and not self.key


@dataclass(frozen=True)
class Enrolment:
    roster: Mapping[str, Student]
    # The LTI user id of each student who is one in the LMS, by their id on the roster.
    user_ids: dict[str, str] = field(default_factory=dict)
    # Those of whom staff must say who they are.
    unmatched: list[Member] = field(default_factory=list)


def enrol(listed: Mapping[str, Student], history: list[RosterRow], members: Collection[Member]) -> Enrolment:
    """Return the course's own roster with the LMS's students added, and without those who have left the LMS's."""
    known, last_seen = Identities(listed, history), {row.key: row.student for row in history}
    rows = last_seen | {known.keys[student.id]: student for student in listed.values()}
    joined = [member for member in members if member.key in rows]
    bearers = defaultdict(set)
    for key, row in rows.items():
        for alias in aliases_of(row):
            bearers[alias].add(key)
    for member in joined:
        for alias in (*member.identifiers, member.canvas_id):
            bearers[alias.casefold()].add(member.key)
    roster, user_ids = dict(listed), {}
    for member in joined:
        student, is_listed = known.id_of(member.key) or member.key, known.is_enrolled(member.key)
        if member.role == "student":
            # People can type some of these themselves, so nobody gains one that is another's too.
            own = {a for a in (*member.identifiers, member.canvas_id) if a and bearers[a.casefold()] == {member.key}}
            roster[student] = _filled_in(replace(rows[member.key], id=student), member, own, is_listed)
            user_ids[student] = member.user_id
        elif member.role == "none" and is_listed:
            roster.pop(student, None)
    return Enrolment(roster, user_ids, [member for member in members if member.is_unmatched])


def _filled_in(row: Student, member: Member, own: Collection[str], is_listed: bool) -> Student:
    """Return the row with what the LMS adds to it. What the course's own roster says is kept."""
    email, canvas_id = (text * (text in own) for text in (member.email, member.canvas_id))
    keys = dict.fromkeys((*row.keys, *(k for k in (member.number, member.login, canvas_id) if k in own)))
    columns = dict(row.columns if is_listed else ())
    if member.section:
        columns.setdefault(key_of(SECTION), member.section)
    return replace(
        row,
        name=(row.name or member.name) if is_listed else (member.name or row.name),
        email=(row.email or email) if is_listed else (email or row.email),
        keys=tuple(key for key in keys if key != row.id),
        canvas_id=row.canvas_id or canvas_id,
        columns=tuple(sorted(columns.items())),
    )


class Matcher:
    """Says which student each of the LMS's is. A name alone never decides, but it can raise a doubt."""

    def __init__(self, identities: Identities, members: Collection[Member]) -> None:
        self._identities, self._members = identities, members
        self._claimed = {member.key for member in members if member.key}

    def settle(self) -> tuple[dict[str, str], list[Member]]:
        """Return the key of each unmatched member who surely is one of our students, and those who surely are new."""
        identities = self._identities
        fits = {member: self._fits(member) for member in self._members if member.is_unmatched}
        sure = {member: student for member, found in fits.items() if (student := self._only(member, found))}
        wanted = Counter(identities.key_of(student) for student in sure.values())
        keys = {m.user_id: k for m, s in sure.items() if wanted[k := identities.key_of(s)] == 1}
        keys = {user: key for user, key in keys.items() if key not in self._claimed}
        self._claimed |= set(keys.values())
        free = self.free()
        # With nothing to compare, any student without a member could be this one.
        has_bare = any(not (student.name or student.email) for student in free)
        return keys, [
            member
            for member, found in fits.items()
            if not (found or has_bare or (free and not member.identifiers) or self.candidates(member))
        ]

    def free(self) -> list[Student]:
        """Return the students on the roster who are no member yet."""
        return [s for s in self._identities.roster.values() if self._identities.keys[s.id] not in self._claimed]

    def candidates(self, member: Member) -> list[str]:
        """Return the ids of the students whom this member may be."""
        identities = self._identities
        hints = identities.directory.by_name(member.name) if member.name else []
        hints += identities.by_identifier(member.email.partition("@")[0]) if member.email else []
        unclaimed = (student for student in hints if identities.key_of(student) not in self._claimed)
        return sorted(set(unclaimed).union(*self._fits(member)))

    def new_rows(self, members: Iterable[Member]) -> dict[str, Student]:
        """Return a row for each of these members, by user id, under an id that is nobody else's."""
        uses = Counter(text for member in self._members for text in {i.casefold() for i in member.identifiers})
        rows = {}
        for member in members:
            unique = (text for text in member.identifiers if uses[text.casefold()] == 1)
            names = (*unique, member.stand_in, *(f"{member.stand_in}-{number}" for number in range(2, 100)))
            student = next(name for name in names if not self._identities.by_identifier(name))
            rows[member.user_id] = Student(student, member.name)
        return rows

    def _fits(self, member: Member) -> list[set[str]]:
        """Return the students whom each of the member's identifiers fits, for those that fit any."""
        identities = self._identities

        def bearing(text: str, is_canvas_id: bool = False) -> set[str]:
            found = identities.by_identifier(text) if text else []
            return {s for s in found if (identities.row_of(s).canvas_id == text) == is_canvas_id}

        texts = {text.casefold(): text for text in (*member.identifiers, member.stand_in)}.values()
        return [found for found in (*map(bearing, texts), bearing(member.canvas_id, True)) if found]

    def _only(self, member: Member, fits: list[set[str]]) -> str:
        if not fits or len(common := set.intersection(*fits)) != 1:
            return ""
        name = self._identities.row_of(student := common.pop()).name
        agree = are_alike(name, member.name) or set(name_words(name)) & set(name_words(member.name))
        return student if len(fits) > 1 or agree or not member.name else ""
