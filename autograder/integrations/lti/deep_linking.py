"""The message with which an instructor's choice of assignments goes back to the platform."""

from __future__ import annotations

import secrets
from typing import Any

from autograder.integrations.lti.claims import CLAIM, at, text_at
from autograder.integrations.lti.launch import Launch
from autograder.integrations.lti.scores import LineItem
from autograder.integrations.lti.tool import Tool

_DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"


def takes_several(launch: Launch) -> bool:
    return at(launch.deep_linking, "accept_multiple") in (True, "true")


def column_at_stake(launch: Launch, columns: list[LineItem]) -> LineItem | None:
    """Return the column that the activity being edited may own. Moodle deletes it if the new link asks for none.

    Moodle does not say which activity it is. It sends only the name in its form, which a new activity seldom has yet.
    """
    title = text_at(launch.deep_linking, "title") if launch.course.product == "moodle" else ""
    owned = [column for column in columns if title and column.resource_link_id]
    return max(owned, key=lambda column: column.label == title, default=None)


def can_have_column(launch: Launch, maximum: float) -> bool:
    """Return whether an activity can have this maximum. Moodle makes it 100 unless it is a whole number up to that."""
    return launch.course.product != "moodle" or (maximum == int(maximum) and maximum <= 100)


def link_item(tool: Tool, title: str, assignment: str = "", maximum: float = 0) -> dict[str, Any]:
    """Return a link to an assignment or the whole course. With a maximum, the platform gives it a column of marks."""
    # Our pages are shown in no frame.
    item = {"type": "ltiResourceLink", "title": title, "url": f"{tool.url}/lti/launch"}
    more: dict[str, Any] = {"window": {"targetName": "_blank"}}
    if assignment:
        more["custom"] = {"assignment": assignment}
    if maximum:
        # Moodle's form takes 10, but not 10.0.
        points = int(maximum) if maximum == int(maximum) else maximum
        more["lineItem"] = {"label": title, "scoreMaximum": points, "resourceId": assignment, "tag": assignment}
    return item | more


def response(tool: Tool, launch: Launch, items: list[dict[str, Any]]) -> str:
    claims = {
        "iss": launch.platform.client_id,
        "aud": launch.platform.issuer,
        "nonce": secrets.token_urlsafe(),
        f"{CLAIM}deployment_id": launch.course.deployment,
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": "1.3.0",
        f"{_DEEP_LINKING}content_items": items,
    }
    data = at(launch.deep_linking, "data")
    return tool.sign(claims if data is None else claims | {f"{_DEEP_LINKING}data": data})
