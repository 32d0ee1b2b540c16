"""The addresses to which an LMS sends browsers: to register this site, to sign in, and to place assignments.

Signing in happens in a window of our own, where cookies work. Only the pages here can be shown in a frame, and only
by the LMS. None of them reads a session.
"""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Awaitable, Callable
from typing import Annotated, Any
from urllib.parse import quote, urlsplit

from fastapi import APIRouter, Depends, Request
from fastapi.responses import JSONResponse, RedirectResponse, Response
from fastapi.routing import APIRoute
from starlette.datastructures import ImmutableMultiDict

from autograder.gradebook.database import StorageError
from autograder.gradebook.store import Gradebook
from autograder.integrations.lti import deep_linking
from autograder.integrations.lti.claims import text_at
from autograder.integrations.lti.client import PlatformError
from autograder.integrations.lti.launch import LOGIN_SECONDS, Launch, Refused
from autograder.integrations.lti.registration import register_dynamically
from autograder.integrations.lti.tool import origin_of
from autograder.kit.errors import UserError
from autograder.web.pages import content_policy, go_to, link, page
from autograder.web.sign_in import signed_in
from autograder.web.state import Site
from autograder.web.visit import FORM_BYTES, OpenGradebook, as_enrolled, limited
from autograder.workflows.grading import GradingOptions, maximum
from autograder.workflows.lti import NotConnected

_LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint")
# No assignment can have this id.
_WHOLE_COURSE = "/"


class _Route(APIRoute):
    """Shows a refusal on a page that the LMS can frame."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except NotConnected as offer:
                return _framed(request, "lti_code.html", code=offer.code, url=_site(request).lti.tool.url)
            except StorageError:
                raise
            except UserError as error:
                code = error.code if isinstance(error, Refused) else ""
                status = 403 if code else 502 if isinstance(error, PlatformError) else 400
                return _framed(request, "refusal.html", status, message=str(error), code=code, is_framed=True)

        return handle_or_explain


router = APIRouter(prefix="/lti", route_class=_Route)


async def _fields(request: Request) -> ImmutableMultiDict[str, str]:
    if request.method == "GET":
        return request.query_params
    async with limited(request, FORM_BYTES, "That is no LTI message.").form(max_files=0, max_fields=500) as form:
        return ImmutableMultiDict([(name, str(value)) for name, value in form.multi_items()])


Sent = Annotated[ImmutableMultiDict[str, str], Depends(_fields)]


@router.get("/keys")
def keys(request: Request) -> Response:
    return JSONResponse(_site(request).lti.tool.key_set())


@router.get("/register")
def register(
    request: Request, invitation: str = "", openid_configuration: str = "", registration_token: str = ""
) -> Response:
    site = _site(request)
    with site.lti.registering:
        title = site.current().course.title
        register_dynamically(site.lti.tool, title, invitation, openid_configuration, registration_token)
    return _framed(request, "lti_registered.html", title=title)


@router.get("/login")
@router.post("/login")
def login(request: Request, fields: Sent) -> Response:
    site = _site(request)
    site.lti.launches.platform_of(fields)
    # Choosing signs nobody in, so it needs no cookie, and it must stay in the LMS's frame to answer it.
    is_choosing = fields.get("target_link_uri", "").partition("?")[0].endswith("/lti/choose")
    if not is_choosing and request.headers.get("sec-fetch-dest", "document") != "document":
        again = link("/lti/login", **{name: fields.get(name) for name in _LOGIN_FIELDS})
        return _framed(request, "lti_window.html", address=again)
    secret = secrets.token_urlsafe(32)
    response = RedirectResponse(site.lti.launches.start(fields, state := _state_of(secret)), 303)
    if not is_choosing:
        response.set_cookie(_cookie(site, state), secret, LOGIN_SECONDS, httponly=True, secure=_is_secure(site))
    return response


@router.post("/launch")
def launch(request: Request, fields: Sent, gradebook: OpenGradebook) -> Response:
    site, state = _site(request), fields.get("state", "")
    if "error" in fields:
        raise Refused("declined")
    checked = site.lti.launches.check(fields.get("id_token", ""), state)
    if checked.deep_linking is None:
        # Browsers keep our cookies out of another site's POST, but send them when they follow this redirect.
        site.lti.arriving.add(state, checked)
        return go_to("/lti/enter", state=state)
    _require_staff(site, gradebook, checked)
    site.lti.choosing.add(ticket := secrets.token_urlsafe(32), checked)
    several, course = deep_linking.takes_several(checked), site.current().course
    return _framed(request, "lti_choose.html", course=course, ticket=ticket, several=several, whole=_WHOLE_COURSE)


@router.get("/enter")
def enter(request: Request, gradebook: OpenGradebook, state: str = "") -> Response:
    site = _site(request)
    # Without this, anyone could sign another's browser in to their own account, and be handed that person's work.
    if _state_of(request.cookies.get(_cookie(site, state), "")) != state:
        raise Refused("browser")
    if not (checked := site.lti.arriving.get(state, remove=True)):
        raise Refused("nonce")
    if not (person := as_enrolled(request, gradebook, site.lti.admit(gradebook, checked))):
        raise Refused("unmatched")
    assignment, address = site.lti.assignment_of(gradebook, checked), "/staff" if person.is_staff else "/"
    if assignment and person.is_staff:
        address = f"/staff/assignments/{quote(assignment.id)}"
    elif assignment and assignment in site.current().open_assignments():
        address = f"/assignments/{quote(assignment.id)}/"
    response = signed_in(request, gradebook, person, address, by_launch=True)
    response.delete_cookie(_cookie(site, state), secure=_is_secure(site))
    return response


@router.post("/choose")
def choose(request: Request, fields: Sent, gradebook: OpenGradebook) -> Response:
    site = _site(request)
    if not (checked := site.lti.choosing.get(fields.get("ticket", ""))):
        raise Refused("nonce")
    _require_staff(site, gradebook, checked)
    folder, tool, chosen = site.current(), site.lti.tool, fields.getlist("assignment")
    items = [deep_linking.link_item(tool, folder.course.title)] * (_WHOLE_COURSE in chosen)
    assignments = [assignment for assignment in folder.course.assignments if assignment.id in chosen]
    columns = site.lti.columns(gradebook, assignments)
    for assignment in assignments:
        points = 0.0
        if kept := deep_linking.column_at_stake(checked, columns[assignment.id]):
            points = kept.score_maximum or 0
        elif assignment.graded and not columns[assignment.id]:
            points = maximum(folder, gradebook, assignment, GradingOptions(confined=site.confined))
            if not deep_linking.can_have_column(checked, points):
                points = 0  # The first mark makes a column that stands alone, and that takes any maximum.
        items.append(deep_linking.link_item(tool, assignment.title, assignment.id, points))
    address = text_at(checked.deep_linking, "deep_link_return_url")
    token = deep_linking.response(tool, checked, items if deep_linking.takes_several(checked) else items[:1])
    site.lti.choosing.get(fields["ticket"], remove=True)
    targets = {origin_of(address), *checked.platform.sites}
    return _framed(request, "lti_return.html", forms_to=" ".join(targets), address=address, token=token)


def _require_staff(site: Site, gradebook: Gradebook, checked: Launch) -> None:
    if checked.member.role != "staff" or not site.lti.admit(gradebook, checked).is_staff:
        raise Refused("not_staff")


def _framed(request: Request, template: str, status: int = 200, forms_to: str = "'self'", **values: Any) -> Response:
    response, framers = page(template, status, visit=None, **values), " ".join(_site(request).lti.tool.sites())
    response.headers["Content-Security-Policy"] = content_policy(forms_to, framers or "'none'")
    return response


def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def _is_secure(site: Site) -> bool:
    return urlsplit(site.lti.tool.url).scheme == "https"


def _cookie(site: Site, state: str) -> str:
    """Each login has its own, so that two tabs can start at once. The prefix keeps a sibling host from setting it."""
    return f"{'__Host-' * _is_secure(site)}login-{state[:16]}"


def _state_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
