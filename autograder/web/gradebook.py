"""The whole term: every student by every assignment, and one student with the working of their final grade."""

from __future__ import annotations

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from autograder.course.scales import as_percent
from autograder.kit.errors import UserError
from autograder.marks.final import Finals
from autograder.marks.term import Term
from autograder.reports.working import working
from autograder.web.pages import finding, in_name_order
from autograder.web.record import PAGE_ROWS, entries
from autograder.web.visit import StaffVisit
from autograder.workflows.undo import record

router = APIRouter(prefix="/staff")

# A row has a cell for each assignment.
_ROWS = 50


@router.get("/gradebook")
def gradebook_page(visit: StaffVisit, find: str = "", start: int = 0) -> Response:
    term = visit.term
    students = in_name_order(term, finding(term, find, term.roster or term.students()))
    finals, problem = _finals(term)
    return visit.page(
        "gradebook.html",
        rows=[(student, finals and finals.of(student)) for student in students[start : start + _ROWS]],
        problem=problem,
        find=find,
        start=start,
        step=_ROWS,
        total=len(students),
    )


@router.get("/student")
def term_page(visit: StaffVisit, id: str) -> Response:
    term = visit.about(id).term
    marks = [(assignment, term.mark(assignment, id)) for assignment in visit.course.assignments]
    if id not in term.roster and not any(mark.attempts or mark.state in ("graded", "excused") for _, mark in marks):
        raise HTTPException(404, "There is no such student.")
    finals, problem = _finals(term)
    final = finals and finals.of(id)
    return visit.page(
        "term.html",
        term=term,
        id=id,
        marks=marks,
        finals=finals,
        percent=as_percent,
        titles={assignment.id: assignment.title for assignment in visit.course.assignments},
        final=final,
        working=list(working(finals, final)) if finals and final else [],
        problem=problem,
        entries=entries(term, record(term, id)[::-1][:PAGE_ROWS]),
    )


def _finals(term: Term) -> tuple[Finals | None, str]:
    """A mistake in an exam's file must not hide the marks."""
    try:
        return Finals(term), ""
    except UserError as error:
        return None, str(error)
