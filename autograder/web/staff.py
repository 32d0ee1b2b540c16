"""Staff pages about the whole class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

from autograder.course.model import Assignment
from autograder.kit.errors import UserError
from autograder.marks.records import Mark
from autograder.web.inbox import waiting_tasks
from autograder.web.pages import FORMATS, PAGE_ROWS, STATE_WORDS, attachment, finding, go_to, plain, shown_state
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit, Visit
from autograder.workflows.answers import progress
from autograder.workflows.exports import LMS_FORMATS, class_report_of, similarity_report_of

router = APIRouter(prefix="/staff")

_REPORT_POLICY = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"
}


def _in_section(visit: Visit, assignment: Assignment) -> list[Mark]:
    marks = list(visit.term.marks(assignment).values())
    return [mark for mark in marks if visit.in_section(mark.student)] if visit.section else marks


@router.get("")
def overview(visit: StaffVisit) -> Response:
    term = visit.term
    released = {assignment.id for assignment in visit.folder.open_assignments()}
    rows = [
        (a, Counter(map(shown_state, _in_section(visit, a))), a.id in released and term.results_are_out(a))
        for a in visit.course.assignments
    ]
    return visit.page("overview.html", rows=rows, released=released, tasks=len(waiting_tasks(visit)))


@router.get("/assignments/{name}")
def class_table(
    visit: StaffVisit, name: str, find: str = "", state: str = "", sort: str = "", start: int = 0
) -> Response:
    term, assignment = visit.term, visit.assignment(name)
    book, everyone = term.book(assignment), _in_section(visit, assignment)
    orders: dict[str, Callable[[Mark], Any]] = {
        "student": lambda mark: mark.student.casefold(),
        "name": lambda mark: plain(term.name_of(mark.student)),
        "state": shown_state,
        "time": lambda mark: (
            moment.timestamp() if (moment := mark.attempt and book.timeline.time_of(mark.attempt)) else 0
        ),
        "score": lambda mark: -1 if mark.earned is None else mark.earned - mark.penalty,
    }
    marks = [term.mark(assignment, student) for student in finding(term, find, (mark.student for mark in everyone))]
    marks = [mark for mark in marks if state in ("", shown_state(mark))]
    marks.sort(
        key=orders.get(sort.lstrip("-"), lambda mark: shown_state(mark) != "undecided"), reverse=sort.startswith("-")
    )
    return visit.page(
        "class.html",
        assignment=assignment,
        book=book,
        marks=marks[start : start + PAGE_ROWS],
        counts=Counter(map(shown_state, everyone)),
        query={"find": find, "state": state if state in STATE_WORDS else "", "sort": sort},
        start=start,
        total=len(marks),
        step=PAGE_ROWS,
        questions=progress(term, assignment),
        jobs=visit.site.jobs.downloads.get(name, []),
        kinds=[kind for kind in FORMATS if assignment.graded or kind not in LMS_FORMATS],
        still_open=term.why_still_open(assignment),
    )


@router.post("/assignments/{name}/download", dependencies=refused_on(class_table, "download"))
def grade_download(visit: StaffVisit, name: str, fields: Posted) -> Response:
    assignment, download, worksheet = visit.assignment(name), fields.file("download"), fields.file("worksheet")
    if not download:
        raise UserError("Choose the zip that you downloaded from the LMS.")
    sheet = (worksheet.filename or "", worksheet.file) if worksheet else None
    visit.site.jobs.grade_download(assignment, visit.person.id, (download.filename or "", download.file), sheet)
    return go_to(f"/staff/assignments/{name}")


@router.post("/assignments/{name}/publish", dependencies=refused_on(class_table, "publish"))
def publish(visit: StaffVisit, name: str, fields: Posted) -> Response:
    visit.staff.publish(visit.assignment(name), not fields["remove"])
    return go_to(f"/staff/assignments/{name}")


@router.post("/assignments/{name}/solutions", dependencies=refused_on(class_table, "solutions"))
def publish_solutions(visit: StaffVisit, name: str, fields: Posted) -> Response:
    decide = visit.staff.withdraw_solutions if fields["remove"] else visit.staff.publish_solutions
    decide(visit.assignment(name))
    return go_to(f"/staff/assignments/{name}")


@router.get("/assignments/{name}/solutions.zip")
def solutions_zip(visit: StaffVisit, name: str) -> Response:
    return attachment(visit.solutions(name), f"{name}-solutions.zip")


@router.get("/assignments/{name}/report")
def report(visit: StaffVisit, name: str) -> Response:
    return HTMLResponse(
        class_report_of(visit.term, visit.assignment(name), f"/staff/assignments/{quote(name)}"), headers=_REPORT_POLICY
    )


@router.get("/assignments/{name}/similarity")
def similarity(visit: StaffVisit, name: str) -> Response:
    return HTMLResponse(
        similarity_report_of(visit.folder, visit.term, visit.assignment(name), f"/staff/assignments/{quote(name)}"),
        headers=_REPORT_POLICY,
    )
