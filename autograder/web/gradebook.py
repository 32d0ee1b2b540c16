"""The whole term: every student by every assignment, and one student with the working of their final grade."""

from __future__ import annotations

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from autograder.course.scales import as_percent
from autograder.kit.errors import UserError
from autograder.marks.final import Finals
from autograder.marks.term import Term
from autograder.reports.working import resit_words, working
from autograder.web.pages import finding, go_to, in_name_order
from autograder.web.record import PAGE_ROWS, entries
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit, Visit, whole_number
from autograder.workflows.undo import record
from autograder.workflows.versions import Conflict

router = APIRouter(prefix="/staff")

# A row has a cell for each assignment.
_ROWS = 50


@router.get("/gradebook")
def gradebook_page(visit: StaffVisit, find: str = "", start: int = 0) -> Response:
    term = visit.term
    students = in_name_order(term, finding(term, find, filter(visit.in_section, term.roster or term.students())))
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
        resit_words=resit_words,
        titles={assignment.id: assignment.title for assignment in visit.course.assignments},
        final=final,
        working=list(working(finals, final)) if finals and final else [],
        problem=problem,
        entries=entries(term, record(term, id)[::-1][:PAGE_ROWS]),
    )


def _term_again(visit: Visit) -> Response:
    return term_page(visit, visit.request.query_params.get("id", ""))


@router.post("/student", dependencies=refused_on(_term_again, "accommodate"))
def accommodate(visit: StaffVisit, id: str, fields: Posted) -> Response:
    with visit.gradebook.transaction():
        staff = visit.about(id)
        given = staff.term.accommodations.get(id)
        if fields["version"] != str(given.id if given else 0):
            raise Conflict("The extra days were changed after you opened the page, so nothing was stored.")
        staff.accommodate(staff.student(id), whole_number(fields["days"], 4, otherwise=-1), fields["reason"])
    return go_to("/staff/student", id=id)


def _finals(term: Term) -> tuple[Finals | None, str]:
    """A mistake in an exam's file must not hide the marks."""
    try:
        return Finals(term), ""
    except UserError as error:
        return None, str(error)
