"""Lets a member of staff narrow the class's pages to one section, until they choose another."""

from __future__ import annotations

import re
from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.gradebook.access import SESSION_DAYS
from autograder.web.pages import go_to
from autograder.web.visit import SECTION_COOKIE, Posted, StaffVisit

router = APIRouter(prefix="/staff")


@router.post("/section")
def choose_section(visit: StaffVisit, fields: Posted) -> Response:
    response = go_to(fields["back"] if re.fullmatch(r"/staff(/[!-~]*)?", fields["back"]) else "/staff")
    response.set_cookie(SECTION_COOKIE, quote(fields["section"][:200], safe=""), SESSION_DAYS * 86400, httponly=True)
    return response
