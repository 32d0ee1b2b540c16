"""Issuing and revoking personal links. A link is shown once, since only its hash is stored."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.gradebook.access import Access
from autograder.kit.errors import UserError
from autograder.reports.tables import Cell, to_csv
from autograder.web.pages import PAGE_ROWS, as_address, finding, go_to, in_name_order
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit, Visit
from autograder.workflows.links import issue_links, revoke_link, student_links

router = APIRouter(prefix="/staff/links")


@router.get("")
def links_page(visit: StaffVisit, find: str = "", start: int = 0, revoked: str = "") -> Response:
    term, links = visit.term, student_links(visit.term)
    students = in_name_order(term, finding(term, find, term.roster))
    return visit.page(
        "links.html",
        links=links,
        without=len(term.roster.keys() - links.keys()),
        students=students[start : start + PAGE_ROWS],
        staff=Access(visit.gradebook.db).latest_links(is_staff=True),
        find=find,
        revoked=revoked,
        start=start,
        step=PAGE_ROWS,
        total=len(students),
    )


@router.post("", dependencies=refused_on(links_page, "links"))
def change_link(visit: StaffVisit, fields: Posted) -> Response:
    name, for_staff = fields["name"], bool(fields["staff"])
    if not (name or fields["all"]):
        raise UserError("Type a name.")
    if fields["remove"]:
        if for_staff and name == visit.person.id:
            raise UserError("You would be locked out. Issue yourself a new link instead, which ends the old one.")
        revoke_link(visit.staff, name, for_staff)
        return go_to("/staff/links", find="" if for_staff else name, revoked=name)
    if for_staff and name != fields["replaces"] and name in Access(visit.gradebook.db).latest_links(is_staff=True):
        raise UserError(f"{name} is on the list already. Use the button in that row, or another name.")
    with visit.gradebook.transaction():
        return _shown_once(visit, issue_links(visit.staff, [name] if name else [], for_staff, visit.own_address))


def _shown_once(visit: Visit, rows: list[list[Cell]]) -> Response:
    return visit.page("new_links.html", rows=rows[1:], sheet=as_address(to_csv(rows).encode("utf-8-sig")))
