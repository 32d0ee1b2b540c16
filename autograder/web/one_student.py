"""The staff's page of one student's work on one assignment."""

from __future__ import annotations

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from autograder.gradebook.results import Hold, Result
from autograder.kit.files import safe_file_name, zip_bytes
from autograder.web.deciding import candidates, confirmation, decide
from autograder.web.highlight import highlighted
from autograder.web.pages import attachment, go_to
from autograder.web.record import PAGE_ROWS, entries, undo_posted
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit, Visit
from autograder.workflows.appeals import threads
from autograder.workflows.inbox import REMEDIES
from autograder.workflows.undo import record
from autograder.workflows.versions import version

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/student")
def student_page(
    visit: StaffVisit, name: str, id: str, saved: bool = False, upload: int = 0, undone: int = 0
) -> Response:
    term, assignment = visit.about(id).term, visit.assignment(name)
    book = term.book(assignment)
    owner = (book.groups.members.get(id) or (book.owner_of(term.key_of(id)).id,))[0]
    if id and owner != id:  # A group, a label that has been matched, or an earlier id.
        return student_page(visit, name, owner, saved, upload, undone)
    decisions = [decision for decision in record(term, id) if decision.assignment in ("", name)][::-1]
    if not (id in term.roster or id in book.attempts or (id and decisions)):
        raise HTTPException(404, "There is no such student.")
    mark = term.mark(assignment, id)
    result, listing = term.result(mark), term.listing(mark)
    is_label = bool(term.roster) and id not in term.roster
    return visit.page(
        "student.html",
        saved=saved,
        upload=next((attempt for attempt in book.attempts.get(id, ()) if attempt.id == upload), None),
        undone=undone,
        term=term,
        assignment=assignment,
        book=book,
        mark=mark,
        remedies=REMEDIES[mark.hold.code] if mark.hold else (),
        is_label=is_label,
        choices=candidates(visit.term, assignment, id) if is_label and mark.attempt else None,
        version=version,
        confirmation=confirmation,
        result=result,
        listing={file: text.split("\n") for file, text in listing.items()},
        figures=term.figures(result),
        code=highlighted(listing),
        threads=threads(term, assignment, id),
        entries=entries(term, decisions[:PAGE_ROWS]),
        hold=_by_title(mark.hold, result),
    )


def _by_title(hold: Hold | None, result: Result) -> Hold | None:
    if not hold or "questions" not in hold.facts:
        return hold
    titles = [f"“{check.title}”" for check in result.checks if check.id in hold.facts["questions"]]
    return Hold(hold.code, hold.facts | {"questions": titles})


def _page_again(visit: Visit, name: str) -> Response:
    return student_page(visit, name, visit.request.query_params.get("id", ""))


@router.post("/student", dependencies=refused_on(_page_again, "decide"))
def decide_here(visit: StaffVisit, name: str, id: str, fields: Posted) -> Response:
    here, assignment = f"/staff/assignments/{name}/student", visit.assignment(name)
    if fields["undo"]:
        return go_to(here, id=id, undone=undo_posted(visit, fields))
    student, upload = decide(visit, assignment, id, fields)
    return go_to(here, id=student, saved=not upload, upload=upload)


@router.get("/files/{number}")
def files(visit: StaffVisit, name: str, number: int, blind: bool = False) -> Response:
    if visit.gradebook.assignment_of(number) != visit.assignment(name).id:
        raise HTTPException(404, "There is no such attempt.")
    submission = visit.gradebook.submission(number)
    owner = "" if blind else f"-{safe_file_name(submission.filed_under)}"
    return attachment(zip_bytes(submission.files), f"{name}{owner}-{number}.zip")
