"""Regrading an assignment, after a preview of whose marks change and why."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.reports.wording import score_words
from autograder.web.pages import PAGE_ROWS, go_to
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit

router = APIRouter(prefix="/staff/assignments/{name}/regrade")


@router.get("")
def regrade_page(visit: StaffVisit, name: str, start: int = 0) -> Response:
    assignment, job = visit.assignment(name), visit.site.jobs.regrades.get(name)
    changes = (job.preview.changes if job.preview else job.changes or []) if job else []
    book = visit.term.book(assignment)
    return visit.page(
        "regrade.html",
        assignment=assignment,
        book=book,
        is_unfinished=any(map(book.is_outdated, book.uploads)),
        job=job,
        changes=changes,
        score_words=score_words,
        start=start,
        step=PAGE_ROWS,
    )


@router.post("", dependencies=refused_on(regrade_page, "regrade"))
def regrade(visit: StaffVisit, name: str, fields: Posted) -> Response:
    if seen := fields["preview"]:
        visit.site.jobs.store_regrade(visit.assignment(name), visit.person.id, seen)
    else:
        visit.site.jobs.preview_regrade(visit.assignment(name))
    return go_to(f"/staff/assignments/{name}/regrade")
