"""Signing in and out. A link carries its token after `#`, which browsers never send, so no log can hold it."""

from __future__ import annotations

import re
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from autograder.gradebook.access import SESSION_DAYS, Access, Login
from autograder.gradebook.lti import LtiRecords
from autograder.gradebook.store import Gradebook
from autograder.kit.student.submit import is_plain_loopback
from autograder.web.pages import go_to, page
from autograder.web.visit import (
    COOKIE,
    FORM_BYTES,
    AnyVisit,
    OpenGradebook,
    Posted,
    StudentVisit,
    as_enrolled,
    limited,
    require_same_site,
)
from autograder.workflows.links import issue_own_link

router = APIRouter()
# The page that was asked for. It is a cookie, as the personal link is often opened from an email in another tab.
_WANTED, _WANTED_SECONDS = "wanted", 900


def to_sign_in(request: Request) -> Response:
    response, address = go_to("/sign-in"), f"{quote(request.scope['path'])}?{request.url.query}".rstrip("?")
    response.set_cookie(_WANTED, quote(address, safe=""), _WANTED_SECONDS, httponly=True)
    return response


async def _token(request: Request) -> str:
    require_same_site(request)
    async with limited(request, FORM_BYTES, "That is not a link.").form(max_files=0, max_fields=5) as form:
        return str(form.get("link", "")).strip().rpartition("#")[2]


@router.get("/sign-in")
def sign_in_page(gradebook: OpenGradebook) -> Response:
    return page("sign_in.html", visit=None, failed=False, has_lms=bool(LtiRecords(gradebook.db).course()))


@router.post("/sign-in")
def sign_in(request: Request, token: Annotated[str, Depends(_token)], gradebook: OpenGradebook) -> Response:
    access = Access(gradebook.db)
    if not (person := as_enrolled(request, gradebook, access.by_link(token))):
        return page("sign_in.html", 401, visit=None, failed=True)
    wanted, home = unquote(request.cookies.get(_WANTED, "")), "/staff" if person.is_staff else "/"
    is_theirs = re.fullmatch(r"/staff([/?][!-~]*)?" if person.is_staff else r"/assignments/[!-~]*", wanted)
    response = signed_in(request, gradebook, person, wanted if is_theirs else home)
    if wanted:
        response.delete_cookie(_WANTED)
    return response


def signed_in(request: Request, gradebook: Gradebook, person: Login, address: str, by_launch: bool = False) -> Response:
    """Start a session, and go to the address. An LMS may never say that a teacher has left, so theirs is short."""
    response, days = go_to(address), 1 if by_launch and person.is_staff else SESSION_DAYS
    token, is_local = Access(gradebook.db).start_session(person, days), is_plain_loopback(str(request.url))
    response.set_cookie(COOKIE, token, days * 86400, httponly=True, secure=not is_local)
    return response


@router.post("/link")
def own_link(visit: StudentVisit, _: Posted) -> Response:
    return visit.page("own_link.html", address=issue_own_link(visit.staff, visit.person.id, visit.own_address))


@router.post("/sign-out")
def sign_out(visit: AnyVisit, _: Posted) -> Response:
    Access(visit.gradebook.db).end_session(visit.request.cookies[COOKIE])
    response = go_to("/sign-in")
    response.delete_cookie(COOKIE)
    return response
