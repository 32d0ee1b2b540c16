"""Carries out a form of decide.html, whether it was sent from the inbox or from a student's page."""

from __future__ import annotations

from typing import NamedTuple

from fastapi import HTTPException

from autograder.course.model import Assignment
from autograder.course.numbers import points_from
from autograder.kit.errors import UserError
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.reports.wording import mark_words
from autograder.submissions.entries import MAX_UPLOAD_MB
from autograder.web.visit import Fields, Visit, too_large
from autograder.workflows import groups, intake, ownership
from autograder.workflows.versions import Conflict, require_unchanged, token, version


class Decided(NamedTuple):
    # Whose work it is now.
    student: str
    # The id of the submission that was put in, if one was.
    upload: int = 0


def decide(visit: Visit, assignment: Assignment, student: str, fields: Fields) -> Decided:
    reason, remove, check = fields["reason"], bool(fields["remove"]), fields["check"]
    files, extra_credit, upload = _files(fields), bool(fields["extra_credit"]), 0
    whole_group = bool(fields["whole_group"])
    with visit.gradebook.transaction():
        staff = visit.about(student)
        book = staff.term.book(assignment)
        if (owner := book.owner_of(staff.term.key_of(student)).id) != student:
            raise Conflict(f"`{student}` was matched to {owner} after you opened the page, so nothing was stored.")
        require_unchanged(staff.term, assignment, student, fields["version"])
        match fields["action"]:
            case "extend":
                staff.extend(assignment, student, None if remove else fields["until"] or "?", reason)
            case "excuse":
                staff.excuse(assignment, student, not remove, reason, whole_group)
            case "override":
                points = None if remove else points_from(fields["points"])
                staff.override(assignment, student, points, reason, check, extra_credit, whole_group)
            case "confirm" if remove:
                staff.override(assignment, student, None, reason, check, whole_group=whole_group)
            case "confirm":
                staff.confirm_override(assignment, student, check)
            case "time":
                staff.set_time(assignment, student, None if remove else fields["when"])
            case "choose":
                number = None if remove else int(points_from(fields["attempt"]))
                staff.choose_attempt(assignment, student, number, reason)
            case "reply":
                points = points_from(fields["points"]) if fields["points"] else None
                staff.reply(assignment, student, check, reason, points, extra_credit)
            case "upload":
                upload = intake.put_in(staff, assignment, student, files, fields["when"])
            case "group":
                if not (remove or fields["group"].strip()):
                    raise UserError("Name the group.")
                name = "" if remove else fields["group"]
                groups.move(staff, assignment, student, name, bool(fields["with_uploads"]), reason)
            case "dismiss":
                ownership.dismiss(staff, assignment.id, student, reason)
            case "match":
                student = _match(visit, assignment, student, fields)
            case _:
                raise HTTPException(400, "There is no such action.")
    if upload:
        visit.site.queue.add(upload, assignment.id, staff.term.key_of(student))
    return Decided(student, upload)


class Candidates(NamedTuple):
    """Whom the work under a label may be matched to."""

    fitting: list[Mark]
    without_work: list[Mark]
    with_work: list[Mark]


def candidates(term: Term, assignment: Assignment, label: str) -> Candidates:
    fits, found = term.book(assignment).unclaimed.get(label, ()), Candidates([], [], [])
    for student in term.roster:
        mark = term.mark(assignment, student)
        (found.fitting if student in fits else found.with_work if mark.attempt else found.without_work).append(mark)
    return found


def confirmation(term: Term, student: str) -> str:
    """Return what a form sends to say that this student's own work, as it is now, has been taken into account."""
    handed_in = [a for a in term.course.assignments if term.mark(a, student).attempt]
    return f"{student} {token([version(term, a, student) for a in handed_in])}" if handed_in else ""


def _match(visit: Visit, assignment: Assignment, label: str, fields: Fields) -> str:
    if not fields["owner"]:
        raise UserError("Choose the student whose work it is.")
    staff = visit.about(label)
    student = staff.student(fields["owner"])
    clashes = [pair for pair in ownership.if_matched(staff, label, student, assignment) if pair[0].attempt]
    if clashes and fields["confirmed"] != confirmation(visit.about(student).term, student):
        said = " ".join(_clash_words(staff.term, assignment, *clash) for clash in clashes)
        raise UserError(f"{said} If it is theirs, say so below.")
    ownership.match(staff, label, student, assignment)
    return student


def _clash_words(term: Term, assignment: Assignment, before: Mark, after: Mark) -> str:
    name, title = term.name_of(before.student) or before.student, term.course.assignment(before.assignment).title
    if before.assignment == assignment.id:
        start, upload = f"{name} has handed in already", "this upload"
    else:
        start, upload = f"The match holds for {title} too. {name} has handed in {title} already", "the matched upload"
    counts = "their own work would still count" if after.attempt == before.attempt else f"{upload} would count instead"
    outcome = f"{counts} ({mark_words(after)}), and they could read {upload}"
    return f"{start} ({mark_words(before)}). With this match, {outcome}."


def _files(fields: Fields) -> list[tuple[str, bytes]]:
    files = fields.files("work")
    if sum(file.size or 0 for file in files) > MAX_UPLOAD_MB * 2**20:
        raise HTTPException(413, too_large(MAX_UPLOAD_MB))
    return [(file.filename or "", file.file.read()) for file in files]
