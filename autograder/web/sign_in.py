"""Signing in and out. A link carries its token after `#`, which browsers never send, so no log can hold it."""

from __future__ import annotations

import re
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response

from autograder.gradebook.access import SESSION_DAYS, Access
from autograder.kit.student.submit import is_plain_loopback
from autograder.web.pages import go_to, page
from autograder.web.visit import (
    COOKIE,
    FORM_BYTES,
    AnyVisit,
    OpenGradebook,
    Posted,
    as_enrolled,
    limited,
    require_same_site,
)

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
def sign_in_page() -> Response:
    return page("sign_in.html", visit=None, failed=False)


@router.post("/sign-in")
def sign_in(request: Request, token: Annotated[str, Depends(_token)], gradebook: OpenGradebook) -> Response:
    access = Access(gradebook.db)
    if not (person := as_enrolled(request, gradebook, access.by_link(token))):
        return page("sign_in.html", 401, visit=None, failed=True)
    wanted, home = unquote(request.cookies.get(_WANTED, "")), "/staff" if person.is_staff else "/"
    is_theirs = re.fullmatch(r"/staff([/?][!-~]*)?" if person.is_staff else r"/assignments/[!-~]*", wanted)
    response = go_to(wanted if is_theirs else home)
    is_local = is_plain_loopback(str(request.url))
    response.set_cookie(COOKIE, access.start_session(person), SESSION_DAYS * 86400, httponly=True, secure=not is_local)
    if wanted:
        response.delete_cookie(_WANTED)
    return response


@router.post("/sign-out")
def sign_out(visit: AnyVisit, _: Posted) -> Response:
    Access(visit.gradebook.db).end_session(visit.request.cookies[COOKIE])
    response = go_to("/sign-in")
    response.delete_cookie(COOKIE)
    return response
