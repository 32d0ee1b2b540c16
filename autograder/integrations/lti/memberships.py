"""Fetches a course's people, by the Names and Role Provisioning Services."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote, urlencode

import msgspec

from autograder.gradebook.lti import LmsCourse
from autograder.integrations.lti.claims import listed_member, text_at
from autograder.integrations.lti.client import Client, PlatformError
from autograder.kit.errors import UserError
from autograder.people.members import Member

SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_RANK = ("none", "student", "staff")


class NoList(UserError):
    """The LMS does not let this tool read the course's members."""


class _Page(msgspec.Struct):
    members: list[dict[str, Any]]
    context: Any = None


def fetch_members(client: Client, course: LmsCourse) -> list[Member]:
    """Return the whole list, or raise."""
    if course.members_url:
        return _fetch(client, course, course.members_url)
    if course.product == "moodle":  # It names the address only once the course has an activity, but answers before.
        path = f"CourseSection/{quote(course.context, '')}/bindings/{quote(course.deployment, '')}/memberships"
        try:
            return _fetch(client, course, f"{course.issuer}/mod/lti/services.php/{path}")
        except PlatformError as error:
            if error.status not in (400, 401, 403, 404):
                raise
    raise NoList(
        "The LMS does not offer its list of members, so students join when they first open a link. "
        "An administrator can switch on Names and Role Provisioning for this tool."
    )


def _fetch(client: Client, course: LmsCourse, url: str) -> list[Member]:
    if course.product == "canvas":  # It adds logins and sections only for a link, and takes the course as one.
        url += ("&" if "?" in url else "?") + urlencode({"rlid": course.context})
    found: dict[str, Member] = {}
    for answer in client.pages(url, SCOPE, _TYPE):
        page = answer.read(_Page)
        if text_at(page.context, "id") not in ("", course.context):
            raise PlatformError("The LMS sent the members of another course.")
        for member in map(listed_member, page.members):
            if not member.user_id:
                raise PlatformError("The LMS sent a member without an id.")
            found[member.user_id] = max(member, found.get(member.user_id, member), key=lambda m: _RANK.index(m.role))
    return list(found.values())
