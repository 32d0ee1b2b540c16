"""The staff's page of an assignment's groups."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.kit.errors import UserError
from autograder.kit.files import safe_file_name
from autograder.web.pages import PAGE_ROWS
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit, Visit
from autograder.workflows import groups
from autograder.workflows.versions import Conflict, token

router = APIRouter(prefix="/staff/assignments/{name}/groups")


@router.get("")
def groups_page(visit: StaffVisit, name: str, start: int = 0) -> Response:
    return _page(visit, name, max(start, 0), None)


@router.post("", dependencies=refused_on(groups_page, "groups"))
def regroup(visit: StaffVisit, name: str, fields: Posted) -> Response:
    assignment, staff = visit.assignment(name), visit.staff
    if fields["apply"]:
        if fields["apply"] != token(groups.overview(staff.term, assignment)[1]):
            raise Conflict("The groups or the list changed after you opened the page, so nothing was stored.")
        regrouped = groups.follow_list(staff, assignment, bool(fields["with_uploads"]))
    elif file := fields.file("list"):
        regrouped = groups.read_file(staff, assignment, safe_file_name((file.filename or "")[-60:]), file.file.read())
    else:
        raise UserError("Choose the file that lists the groups.")
    visit.term = staff.term
    return _page(visit, name, 0, regrouped)


def _page(visit: Visit, name: str, start: int, regrouped: groups.Regrouped | None) -> Response:
    term, assignment = visit.term, visit.assignment(name)
    rows, elsewhere = groups.overview(term, assignment)
    grouped = {member for row in rows for member in row.members}
    return visit.page(
        "groups.html",
        term=term,
        assignment=assignment,
        rows=rows[start : start + PAGE_ROWS],
        alone=[student for student in term.roster if student not in grouped] if rows else [],
        elsewhere=elsewhere,
        seen=token(elsewhere),
        regrouped=regrouped,
        start=start,
        step=PAGE_ROWS,
        total=len(rows),
    )
