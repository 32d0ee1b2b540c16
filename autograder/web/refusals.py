"""What someone sees when a request is refused: the form again if there is one, or else a page of its own."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from autograder.gradebook.database import StorageError
from autograder.gradebook.store import open_gradebook
from autograder.kit.errors import UserError
from autograder.marks.year import EarlierYear
from autograder.web.pages import page
from autograder.web.sign_in import to_sign_in
from autograder.web.visit import Refusal
from autograder.workflows.handing_in import TooOften
from autograder.workflows.versions import Conflict

KINDS = (HTTPException, UserError, RequestValidationError, ClientDisconnect, OSError)


def refused_on(show: Callable[..., Response], form: str) -> list[Any]:
    """A route's dependencies, to answer its refusals with `show(visit, **path_parameters)`, which holds its form."""

    async def remember(request: Request) -> None:
        request.state.form_page = (show, form)

    return [Depends(remember)]


def refuse(request: Request, error: Exception) -> Response:
    status, message = _explain(error)
    visit = getattr(request.state, "visit", None)
    response: Response
    if request.url.path.startswith("/api/"):
        response = JSONResponse({"error": message}, status)
    elif status == 401 and request.method == "GET":
        response = to_sign_in(request)
    elif isinstance(error, HTTPException) and "route" not in request.scope and (address := _other_slash(request)):
        response = RedirectResponse(address, 307)
    elif status == 401:
        response = page("sign_in.html", 401, visit=None, failed=False, not_stored=True)
    else:
        response = _form_again(request, status, message) or page(
            "refusal.html", status, visit=visit, course=visit and visit.course, message=message, is_framed=False
        )
    if isinstance(error, TooOften):
        response.headers["Retry-After"] = str(error.seconds)
    return response


def _other_slash(request: Request) -> str:
    """Return the address with or without its last slash, if that one is a page."""
    path = request.scope["path"]
    path = path.rstrip("/") if path.endswith("/") else f"{path}/"
    scope = {**request.scope, "path": path}
    is_page = request.method == "GET" and any(r.matches(scope)[0] is Match.FULL for r in request.app.router.routes)
    return f"{quote(path)}?{request.url.query}".rstrip("?") if is_page else ""


def _form_again(request: Request, status: int, message: str) -> Response | None:
    """Not for someone in the wrong role, who has no right to that page either."""
    if status in (403, 404) or not (hasattr(request.state, "form_page") and hasattr(request.state, "visit")):
        return None
    visit, (show, form) = request.state.visit, request.state.form_page
    refusal = Refusal(status, message, form, getattr(request.state, "fields", None))
    # The route's own connection is closed by now, and what it read may be out of date.
    with contextlib.suppress(*KINDS), open_gradebook(visit.course.grades) as gradebook:
        response: Response = show(replace(visit, gradebook=gradebook, refusal=refusal), **request.path_params)
        return response
    return None


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, "There is no such page." if error.detail == "Not Found" else error.detail
    if isinstance(error, (StorageError, OSError)):
        logging.getLogger("autograder").error("%s", error)
        return (
            503,
            "The server could not read or store this. Nothing was handed in: try again, and tell the course's staff.",
        )
    if isinstance(error, EarlierYear):  # Nobody can be signed in, so the details go to the log.
        logging.getLogger("autograder").error("%s", error)
        return 503, "This course is closed until its staff start the new year, with `autograder next-year`."
    if isinstance(error, UserError):
        return {TooOften: 429, Conflict: 409}.get(type(error), 400), str(error)
    return 400, "That request was incomplete."
