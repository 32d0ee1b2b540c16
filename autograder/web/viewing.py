"""Staff see the site as one student does. `visit.anyone` makes that read-only."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.gradebook.decisions import VIEW
from autograder.kit.errors import UserError
from autograder.kit.student.submit import is_plain_loopback
from autograder.web.pages import go_to
from autograder.web.visit import VIEW_COOKIE, VIEW_SECONDS, Posted, StaffVisit

router = APIRouter(prefix="/staff/viewing")


@router.post("")
def view(visit: StaffVisit, fields: Posted) -> Response:
    student = fields["student"]
    if fields["stop"]:
        response = go_to("/staff/student", id=student)
        response.delete_cookie(VIEW_COOKIE)
        return response
    if student not in visit.roster:
        raise UserError("Only a student on the roster has pages of their own.")
    number = visit.gradebook.decisions.add(VIEW, True, visit.person.id, filed_under=visit.term.key_of(student))
    response, is_local = go_to("/"), is_plain_loopback(str(visit.request.url))
    # The cookie names the row of the record, so that no viewing can be off it.
    response.set_cookie(VIEW_COOKIE, str(number), VIEW_SECONDS, httponly=True, secure=not is_local)
    return response
