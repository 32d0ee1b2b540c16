"""Issues and revokes personal links. A student's link follows them when their id changes."""

from __future__ import annotations

import re

from autograder.gradebook.access import THEMSELVES, Access, IssuedLink
from autograder.gradebook.decisions import LINK
from autograder.gradebook.lti import LtiRecords
from autograder.kit.errors import UserError, count, did_you_mean
from autograder.kit.student.submit import is_plain_loopback
from autograder.marks.term import Term
from autograder.reports.tables import Cell
from autograder.workflows.staff_decisions import StaffDecisions


def issue_links(staff: StaffDecisions, names: list[str], for_staff: bool, url: str) -> list[list[Cell]]:
    """Return a table of new links: for these people, or else for each student who has had none."""
    is_address = re.fullmatch(r"https?://([\w.-]+|\[::1\])(:\d+)?/*", url)
    if not (is_address and (url.startswith("https:") or is_plain_loopback(url))):
        raise UserError("--url is the server's address, with https and without a path: https://grader.example.edu")
    access, roster, identities = Access(staff.gradebook.db), staff.term.roster, staff.term.people.identities
    if for_staff and not names:
        raise UserError("Name the member of staff.")
    if not (for_staff or roster):
        raise UserError("Links are issued from the roster. Add `roster:` to course.yml, or connect an LMS.")
    people = names if for_staff else [*map(staff.student, names)] or sorted(roster.keys() - student_links(staff.term))
    if not people:
        raise UserError("Everyone on the roster has had a link. To replace one, name the student.")
    rows: list[list[Cell]] = [["id", "name", "email", "link"]]
    for person in dict.fromkeys(people):
        if not for_staff and person not in roster:
            raise UserError(f"`{person}` is not on the roster.")
        if names and not for_staff:
            _revoke_students(staff, person)
        token = access.issue(person if for_staff else identities.key_of(person), for_staff, staff.who)
        if names:
            _record(staff, person, for_staff, is_issued=True)
        details = [person, ""] if for_staff else [roster[person].name, roster[person].email]
        rows.append([person, *details, f"{url.rstrip('/')}/sign-in#{token}"])
    if not names:
        staff.gradebook.decisions.add(LINK, True, staff.who, item=count(len(people), "student"))
    return rows


def issue_own_link(staff: StaffDecisions, student: str, url: str) -> str:
    """Return a new link for a student who came from the LMS, as the terminal needs one."""
    if student not in staff.folder.enrolment.user_ids:
        raise UserError("Ask the course's staff for a new link.")
    with staff.gradebook.transaction():
        _record(staff, student, False, is_issued=True)
        return f"{url}/sign-in#{Access(staff.gradebook.db).issue(staff.term.key_of(student), False, THEMSELVES)}"


def student_links(term: Term) -> dict[str, IssuedLink]:
    """Return the latest link of each student on the roster who has had one."""
    links = sorted(
        Access(term.gradebook.db).latest_links(is_staff=False).items(), key=lambda link: not link[1].revoked_at
    )
    return {student: link for key, link in links if (student := term.people.identities.enrolled(key))}


def revoke_link(staff: StaffDecisions, name: str, for_staff: bool) -> None:
    access = Access(staff.gradebook.db)
    if for_staff or not (name in staff.term.roster or staff.term.people.identities.find(name)):
        if for_staff and name in _staff_from_lms(staff):
            access.by_launch(name, True)  # So that they stay out even if a restore has ended their link.
        is_revoked = access.revoke(name, for_staff, staff.who)
    else:
        if (student := staff.student(name)) in staff.folder.enrolment.user_ids:
            access.by_launch(staff.term.key_of(student), False)  # So that they stay out even if they never came.
        is_revoked = _revoke_students(staff, student)
    if not is_revoked:
        raise UserError(_nothing_to_revoke(staff, name, for_staff))
    _record(staff, name, for_staff, is_issued=False)


def _staff_from_lms(staff: StaffDecisions) -> set[str]:
    return {member.staff_name for member in LtiRecords(staff.gradebook.db).members().values() if member.staff_name}


def _nothing_to_revoke(staff: StaffDecisions, name: str, for_staff: bool) -> str:
    """Say why, so that a slip in the name is never taken for a link that has ended."""
    members = {*Access(staff.gradebook.db).latest_links(is_staff=True), *_staff_from_lms(staff)}
    is_student = name in staff.term.roster or bool(staff.term.people.identities.find(name))
    if name in members if for_staff else is_student:
        return f"{name} has no link that works."
    if is_student:
        return f"Nothing was revoked, as {name} is a student. Leave out --staff."
    if name in members:
        return f"Nothing was revoked, as {name} is a member of staff. Add --staff."
    if for_staff:
        return f"Nothing was revoked, as no member of staff is named `{name}`.{did_you_mean(name, members)}"
    return f"Nothing was revoked, as `{name}` is nobody in this course.{did_you_mean(name, staff.term.roster)}"


def _record(staff: StaffDecisions, name: str, for_staff: bool, *, is_issued: bool) -> None:
    found = [] if for_staff else staff.term.people.identities.find(name)
    where = {"filed_under": staff.term.key_of(found[0])} if len(found) == 1 else {"item": name}
    staff.gradebook.decisions.add(LINK, is_issued, staff.who, **where)


def _revoke_students(staff: StaffDecisions, student: str) -> bool:
    access, identities = Access(staff.gradebook.db), staff.term.people.identities
    keys = {
        identities.key_of(student),
        *(k for k in access.latest_links(is_staff=False) if identities.enrolled(k) == student),
    }
    return sum(access.revoke(key, False, staff.who) for key in keys) > 0
