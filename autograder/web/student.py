"""A student's pages, and the two routes behind `python handin.py --submit`."""

from __future__ import annotations

import io
import mimetypes
import zipfile
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException
from fastapi.responses import Response

from autograder.course.model import Assignment
from autograder.course.scales import as_percent
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.results import Result
from autograder.kit.errors import UserError, count
from autograder.kit.files import read_tree, zip_bytes
from autograder.marks.final import Finals
from autograder.reports.feedback import student_view
from autograder.reports.markdown import handout_html
from autograder.reports.released import open_assignments, released_folder
from autograder.reports.wording import hold_words
from autograder.reports.working import working
from autograder.web.highlight import highlighted
from autograder.web.pages import attachment, go_to
from autograder.web.refusals import refused_on
from autograder.web.visit import AnyVisit, Posted, StudentVisit, Visit, limited, too_large
from autograder.workflows.handing_in import accept, appeal, appeals, as_one_file, visible_result

router = APIRouter()


@router.get("/")
def home(visit: AnyVisit) -> Response:
    if visit.person.is_staff:
        return go_to("/staff")
    term, student = visit.term, visit.person.id
    assignments = open_assignments(visit.course)
    out = {assignment.id for assignment in assignments if term.results_are_out(assignment)}
    finals = Finals(term, out)
    running = finals.of(student)
    return visit.page(
        "home.html",
        rows=[(assignment, term.mark(assignment, student), assignment.id in out) for assignment in assignments],
        running=running,
        working=list(working(finals, running)),
        percent=None if running.share is None else as_percent(running.share),
    )


@router.get("/assignments/{name}/")
def assignment_page(visit: StudentVisit, name: str) -> Response:
    assignment, student = visit.assignment(name), visit.person.id
    visit.site.queue.warm(assignment)
    book, mark = visit.term.book(assignment), visit.term.mark(assignment, student)
    return visit.page(
        "assignment.html",
        assignment=assignment,
        book=book,
        deadline=book.timeline.deadline(student),
        mark=mark,
        has_result=any(a.status == "graded" and not a.is_blank for a in book.attempts.get(student, ())),
        is_after_results=book.timeline.is_after_results(student, visit.term.now),
        is_out=visit.term.results_are_out(assignment),
        handout=handout_html((released_folder(visit.course, assignment) / "README.md").read_text("utf-8")),
    )


@router.get("/assignments/{name}/figures/{file:path}")
def figure(visit: StudentVisit, name: str, file: str) -> Response:
    figures = read_tree(released_folder(visit.course, visit.assignment(name)) / "figures")
    kind = mimetypes.guess_type(file)[0] or ""
    if file not in figures or not kind.startswith("image/"):
        raise HTTPException(404, "There is no such picture.")
    return Response(figures[file], media_type=kind)


@router.get("/assignments/{name}/bundle")
def bundle(visit: StudentVisit, name: str) -> Response:
    files = read_tree(released_folder(visit.course, visit.assignment(name)))
    return attachment(zip_bytes({f"{name}/{file}": content for file, content in files.items()}), f"{name}.zip")


@router.get("/assignments/{name}/notebook")
def notebook(visit: StudentVisit, name: str) -> Response:
    if not visit.assignment(name).has_notebook:
        raise HTTPException(404, "This assignment has no notebook. Download its bundle.")
    return attachment(
        (released_folder(visit.course, visit.assignment(name)) / f"{name}.ipynb").read_bytes(), f"{name}.ipynb"
    )


@router.get("/assignments/{name}/solutions")
def solutions_page(visit: StudentVisit, name: str) -> Response:
    with zipfile.ZipFile(io.BytesIO(visit.solutions(name))) as files:
        code = {file: files.read(file).decode(errors="replace") for file in files.namelist() if file.endswith(".py")}
    return visit.page("solutions.html", assignment=visit.assignment(name), code=highlighted(code))


@router.get("/assignments/{name}/solutions.zip")
def solutions_zip(visit: StudentVisit, name: str) -> Response:
    return attachment(visit.solutions(name), f"{name}-solutions.zip")


async def _now() -> datetime:
    """Taken once the whole upload is in, before any wait for a thread or the gradebook."""
    return datetime.now(UTC)


@router.post("/assignments/{name}/", dependencies=refused_on(assignment_page, "hand in"))
def hand_in(visit: StudentVisit, name: str, fields: Posted, arrived: Annotated[datetime, Depends(_now)]) -> Response:
    assignment, files = visit.assignment(name), fields.files("work")
    if not files:
        raise UserError("Choose the file to hand in.")
    file, content = as_one_file(assignment, [(file.filename or "", file.file.read()) for file in files])
    return go_to(f"/assignments/{name}/attempts/{_store(visit, assignment, file, content, arrived)}")


@router.get("/assignments/{name}/attempts/{number}")
def attempt_page(visit: StudentVisit, name: str, number: int) -> Response:
    term, assignment, student = visit.term, visit.assignment(name), visit.person.id
    attempt, result, listing = _own_attempt(visit, assignment, number)
    mark, is_out = term.mark(assignment, student), term.results_are_out(assignment)
    view = (
        student_view(result, listing, with_examples=is_out and term.examples_are_open(assignment))
        if result
        else {"result": None}
    )
    return visit.page(
        "attempt.html",
        assignment=assignment,
        attempt=attempt,
        receipt=_receipt(visit, assignment, attempt, result),
        mark=mark,
        is_out=is_out and attempt.result_id is not None,
        requests=appeals(term, assignment, student) if is_out else [],
        **view,
    )


def _attempt_that_counts(visit: Visit, name: str) -> Response:
    attempt = visit.term.mark(visit.assignment(name), visit.person.id).attempt
    return attempt_page(visit, name, attempt.id if attempt else 0)


@router.post("/assignments/{name}/regrade", dependencies=refused_on(_attempt_that_counts, "regrade"))
def send_appeal(visit: StudentVisit, name: str, fields: Posted) -> Response:
    assignment = visit.assignment(name)
    position = int(fields["check"]) if fields["check"].isdecimal() and len(fields["check"]) < 6 else -1
    appeal(visit.term, assignment, visit.person.id, position, fields["text"])
    attempt = visit.term.mark(assignment, visit.person.id).attempt
    assert attempt
    return go_to(f"/assignments/{name}/attempts/{attempt.id}#regrade")


async def _body(visit: StudentVisit) -> bytes:
    most_mb = visit.course.uploads.max_mb
    return await limited(visit.request, most_mb * 2**20, too_large(most_mb)).body()


@router.get("/api/assignments/{name}")
def expect_upload(visit: StudentVisit, name: str) -> None:
    visit.site.queue.warm(visit.assignment(name))


@router.post("/api/assignments/{assignment_id}")
def hand_in_from_terminal(
    visit: StudentVisit,
    assignment_id: str,
    content: Annotated[bytes, Depends(_body)],
    arrived: Annotated[datetime, Depends(_now)],
    name: str = "",
) -> dict[str, Any]:
    return receipt(visit, assignment_id, _store(visit, visit.assignment(assignment_id), name, content, arrived))


@router.get("/api/assignments/{name}/receipts/{number}")
def receipt(visit: StudentVisit, name: str, number: int) -> dict[str, Any]:
    assignment = visit.assignment(name)
    attempt, result, _ = _own_attempt(visit, assignment, number)
    return _receipt(visit, assignment, attempt, result)


def _store(visit: Visit, assignment: Assignment, name: str, content: bytes, arrived: datetime) -> int:
    if len(content) > visit.course.uploads.max_mb * 2**20:
        raise HTTPException(413, too_large(visit.course.uploads.max_mb))
    number = accept(visit.term, assignment, visit.person.id, name, content, arrived)
    visit.site.queue.add(number, assignment.id, visit.term.key_of(visit.person.id))
    return number


def _own_attempt(visit: Visit, assignment: Assignment, number: int) -> tuple[Attempt, Result | None, dict[str, str]]:
    """With as much of its result as the student may see, and the text that was graded."""
    # Taken first: it is dropped once the result is stored.
    preview = visit.site.queue.previews.get(number)
    for attempt in visit.term.book(assignment).attempts.get(visit.person.id, []):
        if attempt.id == number and attempt.result_id:
            return (
                attempt,
                visible_result(visit.term, assignment, visit.person.id, attempt),
                visit.gradebook.listing(attempt.result_id),
            )
        if attempt.id == number:
            return (attempt, preview.result, preview.listing) if preview else (attempt, None, {})
    raise HTTPException(404, "There is no such attempt.")


def _receipt(visit: Visit, assignment: Assignment, attempt: Attempt, result: Result | None) -> dict[str, Any]:
    book, student = visit.term.book(assignment), visit.person.id
    deadline, counted = book.timeline.deadline(student), visit.term.mark(assignment, student).attempt
    moment, files = book.timeline.time_of(attempt), visit.gradebook.file_hashes(attempt.id)
    public = [check for check in result.checks if check.public and not check.by_hand] if result else []
    if not result:
        summary = "Your work is stored, and waits to be checked."
    elif result.status == "needs_attention":
        summary = (
            f"Your work is stored. Checking it went wrong on our side{'; staff will look' * assignment.graded}."
            if result.our_fault
            else hold_words(result.hold)
        )
    else:
        summary = f"{sum(check.status == 'passed' for check in public)} of {count(len(public), 'public check')} passed."
    if attempt.is_blank and counted and not counted.is_blank:
        summary += " It holds no work for this assignment, so it does not replace the work that you handed in."
    elif book.first_of(student, attempt) != attempt:
        summary += " You handed in the same work before, so it keeps its first time."
    elif moment and deadline.is_past_cutoff(moment):
        summary += " It came after the cut-off, so it counts only if you get an extension."
    elif attempt in book.with_hindsight(student):
        summary += " Your results were out already, so it counts only if you get an extension."
    elif moment and deadline.is_late(moment):
        summary += " It came after your due date."
    return {
        "id": attempt.id,
        "received": visit.course.format_time(moment, seconds=True) if moment else "",
        "sha256": files[0] if len(files) == 1 else attempt.hash,
        "waiting": result is None,
        "summary": summary,
    }
