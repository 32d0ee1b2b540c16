"""The record of decisions, and undoing one."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.web.visit import StaffVisit

router = APIRouter(prefix="/staff")

PAGE_ROWS = 100


@router.get("/log")
def log(visit: StaffVisit, start: int = 0) -> Response:
    decisions, total = visit.gradebook.decisions.page(start, PAGE_ROWS)
    return visit.page("log.html", decisions=decisions, start=start, total=total, step=PAGE_ROWS)
