"""Staff pages about one student's work, and the decisions made there."""

from __future__ import annotations

from dataclasses import replace

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from autograder.course.numbers import points_from
from autograder.gradebook.database import StorageError
from autograder.kit.errors import UserError
from autograder.kit.files import safe_file_name, zip_bytes
from autograder.web.highlight import highlighted
from autograder.web.pages import attachment, go_to
from autograder.web.visit import Fields, Posted, StaffVisit, Visit
from autograder.workflows import ownership
from autograder.workflows.handing_in import appeals
from autograder.workflows.versions import Conflict

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/student")
def student_page(visit: StaffVisit, name: str, id: str, saved: bool = False) -> Response:
    return _show(visit, name, id, saved=saved)


def _show(
    visit: Visit,
    name: str,
    id: str,
    *,
    saved: bool = False,
    error: UserError | None = None,
    typed: Fields | None = None,
) -> Response:
    term, assignment = visit.term, visit.assignment(name)
    if id not in term.marks(assignment):
        raise HTTPException(404, "There is no such student.")
    mark = term.mark(assignment, id)
    result, listing = term.result(mark), term.listing(mark)
    return visit.page(
        "student.html",
        409 if isinstance(error, Conflict) else 400 if error else 200,
        saved=saved,
        error=str(error or ""),
        is_conflict=isinstance(error, Conflict),
        typed=typed,
        assignment=assignment,
        book=term.book(assignment),
        mark=mark,
        result=result,
        listing={file: text.split("\n") for file, text in listing.items()},
        figures=term.figures(result),
        code=highlighted(listing),
        requests=appeals(term, assignment, id),
        decisions=[decision for decision in visit.term.log(id) if decision.assignment in ("", name)][::-1],
    )


@router.get("/files/{number}")
def files(visit: StaffVisit, name: str, number: int, blind: bool = False) -> Response:
    if all(attempt.id != number for attempt in visit.gradebook.attempts(visit.assignment(name).id)):
        raise HTTPException(404, "There is no such attempt.")
    submission = visit.gradebook.submission(number)
    owner = "" if blind else f"-{safe_file_name(submission.filed_under)}"
    return attachment(zip_bytes(submission.files), f"{name}{owner}-{number}.zip")


@router.post("/student")
def decide(visit: StaffVisit, name: str, id: str, fields: Posted) -> Response:
    try:
        student = _apply(visit, name, id, fields)
    except StorageError:
        raise
    except UserError as error:
        # A fresh visit, since this one has read the gradebook as it was before.
        return _show(replace(visit), name, id, error=error, typed=fields)
    return go_to(f"/staff/assignments/{name}/student", id=student, saved=True)


def _apply(visit: Visit, name: str, id: str, fields: Fields) -> str:
    """Returns the student whose work it now is."""
    staff, assignment, reason, remove = visit.staff, visit.assignment(name), fields["reason"], bool(fields["remove"])
    with visit.gradebook.transaction():
        student = staff.student(id)
        made = [decision for decision in visit.term.log(student) if decision.assignment in ("", name)]
        if made and str(made[-1].id) != fields["seen"]:
            raise Conflict(
                f"{made[-1].who} added to this student's record ({made[-1].kind.name}) since you opened the page. "
                "Yours was not stored: read the record below, and send it again if it still applies."
            )
        match fields["action"]:
            case "extend":
                staff.extend(assignment, student, None if remove else fields["until"] or "?", reason)
            case "excuse":
                staff.excuse(assignment, student, not remove, reason)
            case "override":
                points = None if remove else points_from(fields["points"])
                staff.override(assignment, student, points, reason, fields["check"], bool(fields["extra_credit"]))
            case "time":
                staff.set_time(assignment, student, fields["when"])
            case "choose":
                staff.choose_attempt(
                    assignment, student, None if remove else int(points_from(fields["attempt"])), reason
                )
            case "match":
                label, student = student, staff.student(fields["owner"])
                ownership.match(staff, label, student, assignment)
            case "reply":
                staff.reply(
                    assignment,
                    student,
                    fields["check"],
                    reason,
                    points_from(fields["points"]) if fields["points"] else None,
                    bool(fields["extra_credit"]),
                )
            case _:
                raise HTTPException(400, "There is no such action.")
    return student
