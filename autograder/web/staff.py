"""Staff pages about the whole class."""

from __future__ import annotations

import base64
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse, Response

from autograder.kit.errors import UserError
from autograder.marks.final import Finals
from autograder.marks.records import Mark
from autograder.reports.tables import finals_table, to_csv
from autograder.web.pages import STATE_WORDS, attachment, go_to, shown_state
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit, too_large
from autograder.workflows.exports import LMS_FORMATS, class_report_of, export, similarity_report_of
from autograder.workflows.handing_in import appeals
from autograder.workflows.marking import answers

router = APIRouter(prefix="/staff")

PAGE_ROWS = 500
_MAX_TEMPLATE_MB = 50
_SUFFIXES = {"csv": "csv", "xlsx": "xlsx", "json": "json", "feedback": "zip"} | dict.fromkeys(LMS_FORMATS, "csv")
_REPORT_POLICY = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox"
}


def _plain(text: str) -> str:
    """So that `zoe` finds Zoë, and sorts beside her."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


@router.get("")
def overview(visit: StaffVisit) -> Response:
    term = visit.term
    rows = [
        (a, Counter(map(shown_state, term.marks(a).values())), term.results_are_out(a))
        for a in visit.course.assignments
    ]
    requests = [request for a in visit.course.assignments for request in appeals(term, a) if not request.reply]
    return visit.page("overview.html", rows=rows, requests=requests)


@router.get("/final")
def final_grades(visit: StaffVisit) -> Response:
    return attachment(to_csv(finals_table(Finals(visit.term))).encode("utf-8-sig"), "final-grades.csv")


@router.get("/assignments/{name}")
def class_table(
    visit: StaffVisit, name: str, find: str = "", state: str = "", sort: str = "", start: int = 0
) -> Response:
    term, assignment = visit.term, visit.assignment(name)
    book, everyone = term.book(assignment), list(term.marks(assignment).values())
    orders: dict[str, Callable[[Mark], Any]] = {
        "student": lambda mark: mark.student.casefold(),
        "name": lambda mark: _plain(term.name_of(mark.student)),
        "state": shown_state,
        "time": lambda mark: (
            moment.timestamp() if (moment := mark.attempt and book.timeline.time_of(mark.attempt)) else 0
        ),
        "score": lambda mark: -1 if mark.earned is None else mark.earned - mark.penalty,
    }
    marks = [
        m
        for m in everyone
        if state in ("", shown_state(m))
        and all(word in _plain(f"{m.student} {term.name_of(m.student)}") for word in _plain(find).split())
    ]
    marks.sort(
        key=orders.get(sort.lstrip("-"), lambda mark: shown_state(mark) != "undecided"), reverse=sort.startswith("-")
    )
    # Each question's title and its distinct unmarked answers, as the marking view counts them.
    questions: dict[str, tuple[str, set[str]]] = {}
    for answer in answers(term, assignment):
        _, unmarked = questions.setdefault(answer.check.id, (answer.check.title, set()))
        if answer.check.score is None:
            unmarked.add(answer.check.answer_hash)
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
        questions=questions,
        job=visit.site.downloads.latest.get(name),
        formats=[kind for kind in _SUFFIXES if assignment.graded or kind not in LMS_FORMATS],
        still_open=book.timeline.why_still_open(term.now),
    )


@router.post("/assignments/{name}/download", dependencies=refused_on(class_table, "download"))
def grade_download(visit: StaffVisit, name: str, fields: Posted) -> Response:
    assignment, download, worksheet = visit.assignment(name), fields.file("download"), fields.file("worksheet")
    if not download:
        raise UserError("Choose the zip that you downloaded from the LMS.")
    sheet = (worksheet.filename or "", worksheet.file) if worksheet else None
    visit.site.downloads.start(
        visit.folder, assignment, visit.person.id, (download.filename or "", download.file), sheet
    )
    return go_to(f"/staff/assignments/{name}")


@router.post("/assignments/{name}/publish")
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


@router.post("/assignments/{name}/export", dependencies=refused_on(class_table, "export"))
def export_file(visit: StaffVisit, name: str, fields: Posted) -> Response:
    """If there is something to know about the file, that is shown first, on a page that holds the file."""
    assignment, kind, upload = visit.assignment(name), fields["format"], fields.file("template")
    if kind not in _SUFFIXES:
        raise UserError("Choose one of the formats.")
    if upload and (upload.size or 0) > _MAX_TEMPLATE_MB * 2**20:
        raise HTTPException(413, too_large(_MAX_TEMPLATE_MB))
    template = (upload.filename or "", upload.file.read()) if upload else None
    content, remarks = export(visit.term, [assignment], kind, template=template)
    file_name = f"{name}-{kind}.{_SUFFIXES[kind]}"
    if not remarks:
        return attachment(content, file_name)
    address = f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
    return visit.page(
        "export.html", assignment=assignment, format=kind, remarks=remarks, file_name=file_name, address=address
    )


@router.get("/assignments/{name}/report")
def report(visit: StaffVisit, name: str) -> Response:
    return HTMLResponse(class_report_of(visit.term, visit.assignment(name)), headers=_REPORT_POLICY)


@router.get("/assignments/{name}/similarity")
def similarity(visit: StaffVisit, name: str) -> Response:
    return HTMLResponse(similarity_report_of(visit.folder, visit.term, visit.assignment(name)), headers=_REPORT_POLICY)
