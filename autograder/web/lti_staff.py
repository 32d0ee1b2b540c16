"""The page on which staff register the site with an LMS, connect its course and settle who is who."""

from __future__ import annotations

import contextlib

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.gradebook.access import Access
from autograder.gradebook.lti import LtiRecords
from autograder.integrations.lti import registration
from autograder.integrations.lti.tool import INVITATION_DAYS
from autograder.kit.errors import UserError
from autograder.web.pages import PAGE_ROWS, go_to
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit
from autograder.workflows.lms_members import LmsMembers

router = APIRouter(prefix="/staff/lms")


@router.get("")
def lms_page(visit: StaffVisit) -> Response:
    return _page(visit)


@router.post("/invite", dependencies=refused_on(lms_page, "invite"))
def invite(visit: StaffVisit, fields: Posted) -> Response:
    return _page(visit, visit.site.lti.tool.invite(_address(visit), fields["site"]))


@router.post("/register", dependencies=refused_on(lms_page, "register"))
def register(visit: StaffVisit, fields: Posted) -> Response:
    given = {name: fields[name] for name in registration.ENDPOINTS}
    sites, deployments = fields["sites"].split(), fields["deployment"].split()
    platform = registration.by_hand(fields["product"], sites, fields["client_id"], deployments, **given)
    visit.site.lti.tool.set_up(_address(visit))
    visit.site.lti.tool.register(platform)
    return go_to("/staff/lms")


@router.post("/unregister", dependencies=refused_on(lms_page, "unregister"))
def unregister(visit: StaffVisit, fields: Posted) -> Response:
    visit.site.lti.unregister(visit.gradebook, fields["client_id"], fields["issuer"])
    return go_to("/staff/lms")


@router.post("/connect", dependencies=refused_on(lms_page, "connect"))
def connect(visit: StaffVisit, fields: Posted) -> Response:
    visit.site.lti.connect(visit.gradebook, fields["code"], visit.person.id)
    return fetch_roster(visit, fields)


@router.post("/disconnect", dependencies=refused_on(lms_page, "roster"))
def disconnect(visit: StaffVisit, _: Posted) -> Response:
    LmsMembers(visit.folder, visit.gradebook).forget(visit.person.id)
    return go_to("/staff/lms")


@router.post("/roster")
def fetch_roster(visit: StaffVisit, _: Posted) -> Response:
    with contextlib.suppress(UserError):  # The page says what went wrong.
        visit.site.lti.fetch_roster(visit.gradebook)
    return go_to("/staff/lms")


@router.post("/match", dependencies=refused_on(lms_page, "match"))
def match(visit: StaffVisit, fields: Posted) -> Response:
    members = LmsMembers(visit.folder, visit.gradebook)
    if fields["new"]:
        members.add_as_new(fields["users"].splitlines(), visit.person.id)
    elif fields["student"]:
        members.match(fields["users"], visit.staff.student(fields["student"]), visit.person.id)
    else:
        raise UserError("Type the student's id or name.")
    return go_to("/staff/lms")


def _address(visit: StaffVisit) -> str:
    tool = visit.site.lti.tool
    return tool.url if tool.platforms() else visit.own_address


def _page(visit: StaffVisit, invitation: str = "") -> Response:
    lti, records, url = visit.site.lti, LtiRecords(visit.gradebook.db), _address(visit)
    unmatched = visit.folder.enrolment.unmatched[:PAGE_ROWS]
    matcher = LmsMembers(visit.folder, visit.gradebook).matcher() if unmatched else None
    links = Access(visit.gradebook.db).latest_links(is_staff=True)
    staff = [member.staff_name for member in records.members().values() if member.role == "staff"]
    return visit.page(
        "lms.html",
        lti=lti,
        platforms=lti.tool.platforms(),
        connected=records.course(),
        invitation=invitation,
        days=INVITATION_DAYS,
        addresses=registration.addresses(url),
        canvas=registration.canvas_configuration(url, visit.course.title),
        products=registration.PRODUCTS,
        unmatched=[(member, matcher.candidates(member)) for member in unmatched if matcher],
        only_here=[student for student in visit.roster if student not in visit.folder.enrolment.user_ids],
        staff=[name for name in staff if name and not (name in links and links[name].revoked_at)],
    )
