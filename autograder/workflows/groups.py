"""Staff's decisions on who works with whom."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from autograder.course.model import Assignment
from autograder.gradebook.decisions import GROUP, GROUP_LIST, Placing, StoredFile, exact_moment
from autograder.integrations.lms.group_files import read_group_file
from autograder.kit.errors import UserError, printable
from autograder.marks.book import Book
from autograder.marks.groups import stored_list
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.people.groups import group_key, group_name
from autograder.people.roster import roster_table
from autograder.reports.wording import hold_words
from autograder.workflows.staff_decisions import StaffDecisions, Unchanged

_LONGEST_NAME = 255


class Regrouped(NamedTuple):
    # The marks, before and after, of all whose group or work is another now.
    changes: list[tuple[Mark, Mark]]
    # The people in a file who are not on the roster.
    unknown: tuple[str, ...] = ()


class Row(NamedTuple):
    """One group, as staff see it."""

    name: str
    members: tuple[str, ...]
    # Whether only staff can still change it.
    is_formed: bool


def overview(term: Term, assignment: Assignment) -> tuple[list[Row], dict[str, str]]:
    """Return the groups, and where the list has each student who is elsewhere: in a group, or else alone."""
    book = term.book(assignment)
    groups = book.groups
    rows = {Row(group_name(key), members, True) for key, members in groups.members.items() if members}
    free = (student for student in groups.listed.name_of if student not in groups.group_of)
    rows |= {Row(group_name(book.group(s)), book.mates(s), False) for s in free if book.group(s)}
    moves = _moves_by_list(book, term) if groups.listed.members else {}
    return sorted(rows), {student: group_name(key) for student, key in sorted(moves.items())}


def require_groups(term: Term, assignment: Assignment) -> None:
    """Refuse an assignment whose groups should be in a column that the roster lacks, and come from nowhere else.

    Refuse a list with a group that is too large as well.
    """
    groups = term.groups(assignment)
    if groups.listed.too_large:
        raise UserError(hold_words(next(n for n in term.notices([assignment]) if n.code == "large_groups")))
    if not assignment.groups or groups.listed.members or groups.members:
        return
    if not (table := roster_table(term.course)) or table.column(assignment.groups) is None:
        lack = f"{table.name} has no such column" if table else "the course has no roster file"
        raise UserError(
            f"course.yml says that the groups of {assignment.id} are in the column `{assignment.groups}`, but {lack}. "
            f"Add it, give Moodle's worksheet, or run: autograder groups {assignment.id} FILE"
        )


def store_list(term: Term, assignment: Assignment, file: str, names: Mapping[str, str], who: str, at: str = "") -> int:
    """Add the name of each student's group to the list. Return the decision's id, or 0 if nothing is new."""
    gradebook = term.gradebook
    before = stored_list(gradebook, gradebook.decisions.of_kinds(assignment.id, [GROUP_LIST]))
    if (cells := before | {term.key_of(student): name for student, name in names.items()}) == before:
        return 0
    value = StoredFile(file, gradebook.put_blob(msgspec.json.encode(cells)))
    return gradebook.decisions.add(GROUP_LIST, value, who, assignment=assignment.id, at=at or exact_moment())


def read_file(staff: StaffDecisions, assignment: Assignment, name: str, content: bytes) -> Regrouped:
    """Take the list from a file. Whoever is in no group yet joins the one that it names, also after it handed in."""
    names, unknown = read_group_file(name, content, assignment, staff.term)
    with staff.gradebook.transaction():
        before, at = _snapshot(staff, assignment), exact_moment()
        is_new = store_list(staff.term, assignment, name, names, staff.who, at)
        term = Term(staff.folder, staff.gradebook)
        require_groups(term, assignment)
        book = term.book(assignment)
        taken = {*book.groups.group_of, *book.groups.placed}
        moves = {s: key for s, key in _moves_by_list(book, term).items() if key and s not in taken}
        started = {*book.groups.members, *(key for student, key in moves.items() if student in book.attempts)}
        moves = {student: key for student, key in moves.items() if key in started}
        if not (is_new or moves):
            raise Unchanged(f"The groups in {name} are those of {assignment.id} already.")
        _place(staff, book, moves, "", at)
    return Regrouped(_changes(staff, assignment, before), tuple(unknown))


def follow_list(staff: StaffDecisions, assignment: Assignment, with_uploads: bool, reason: str = "") -> Regrouped:
    """Move everyone to where the list has them now, also those who have handed in."""
    with staff.gradebook.transaction():
        term = Term(staff.folder, staff.gradebook)
        require_groups(term, assignment)
        if not (moves := _moves_by_list(term.book(assignment), term)):
            raise Unchanged(f"The groups of {assignment.id} are as the list has them.")
        before = term.marks(assignment)
        _place(staff, term.book(assignment), moves, reason, exact_moment(), with_uploads)
    return Regrouped(_changes(staff, assignment, before))


def move(
    staff: StaffDecisions, assignment: Assignment, student: str, name: str, with_uploads: bool, reason: str = ""
) -> Regrouped:
    """Put a student in the group with this name or, without one, alone."""
    if len(name) > _LONGEST_NAME or printable(name) != name:
        raise UserError(f"A group's name is one line of at most {_LONGEST_NAME} characters.")
    with staff.gradebook.transaction():
        term = Term(staff.folder, staff.gradebook, student)
        groups = term.groups(assignment)
        if student in term.book(assignment).unclaimed and (name.strip() or student not in groups.group_of):
            raise UserError(f"`{student}` is a label. Match it to a student first.")
        key, listed = _named(term, assignment, name, student) if name.strip() else ("", [])
        if student in groups.placed and groups.group_of.get(student, "") == key:
            raise Unchanged(f"{student} {f'is in {group_name(key)}' if key else 'works alone'} already.")
        # A group that is not formed yet takes those on its list along, as its first upload would.
        free = [] if groups.members.get(key) else [s for s in listed if s not in {*groups.group_of, *groups.placed}]
        touched = sorted({student, *free, *groups.mates(student), *groups.members.get(key, ())})
        before = _snapshot(staff, assignment, touched)
        _place(staff, term.book(assignment), dict.fromkeys([*free, student], key), reason, exact_moment(), with_uploads)
    return Regrouped(_changes(staff, assignment, before, touched))


def _named(term: Term, assignment: Assignment, name: str, student: str) -> tuple[str, list[str]]:
    """Return the key of a formed, listed or new group, and who is listed in it."""
    groups, wanted = term.groups(assignment), group_key(name).casefold()
    if formed := [key for key in groups.members if key.casefold() == wanted]:
        return formed[0], []
    if groups.listed_key(student).casefold() == wanted:
        return groups.listed_key(student), groups.listed.mates(student)
    if len(found := groups.listed.find(name)) == 1:
        return groups.key_for(found[0]), groups.listed.members[found[0]]
    return group_key(name), []


def _moves_by_list(book: Book, term: Term) -> dict[str, str]:
    """Return the group of each student whom the list has elsewhere. A group without work follows it by itself."""
    groups = book.groups
    enrolled = (student for student in groups.group_of if student in term.roster or not term.roster)
    moves = {student: "" for student in enrolled if student not in groups.listed.name_of}
    for name, students in groups.listed.members.items():
        if any(s in book.attempts or s in groups.group_of or s in groups.placed for s in students):
            key = groups.key_for(name)
            if len(students) > 1 or students[0] in groups.group_of:
                moves |= {s: key for s in students if groups.group_of.get(s) != key and s not in book.unclaimed}
    return moves


def _place(
    staff: StaffDecisions, book: Book, moves: Mapping[str, str], reason: str, at: str, with_uploads: bool = False
) -> None:
    """Rows with one moment are undone together."""
    for student, group in moves.items():
        key, old = staff.term.key_of(student), book.groups.group_of.get(student)
        uploads = {n: source for n, (taker, source) in book.groups.taken_along.items() if taker == key}
        if with_uploads and old and old != group:
            sent = (attempt for attempt in book.attempts.get(student, ()) if attempt.filed_under == old)
            uploads |= {attempt.id: old for attempt in sent if book.sender(attempt) == student}
        where = {"assignment": book.assignment.id, "filed_under": key, "reason": reason, "at": at}
        staff.gradebook.decisions.add(GROUP, Placing(group, uploads), staff.who, **where)


def _snapshot(staff: StaffDecisions, assignment: Assignment, students: list[str] | None = None) -> dict[str, Mark]:
    if students is None:
        return Term(staff.folder, staff.gradebook).marks(assignment)
    return {student: Term(staff.folder, staff.gradebook, student).mark(assignment, student) for student in students}


def _changes(
    staff: StaffDecisions, assignment: Assignment, before: Mapping[str, Mark], students: list[str] | None = None
) -> list[tuple[Mark, Mark]]:
    staff.refresh(assignment, students=students)
    after = _snapshot(staff, assignment, students)
    pairs = ((before.get(s) or Mark(s, assignment.id, "missing", new.max_score), new) for s, new in after.items())
    return [(old, new) for old, new in pairs if (old.group, old.attempt) != (new.group, new.attempt)]
