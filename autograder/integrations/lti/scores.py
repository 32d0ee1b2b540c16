"""Assignment and Grade Services: an LMS's columns of marks, which it calls line items, their results, and scores."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from autograder.gradebook.deliveries import BLANK, UNSHOWN, Delivery, Found, Grade
from autograder.gradebook.lti import LmsCourse
from autograder.integrations.lti.client import Client, PlatformError

_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
_TYPE = "application/vnd.ims.lis.{}+json"
_CANVAS = "https://canvas.instructure.com/lti/submission"


class LineItem(msgspec.Struct, frozen=True, rename="camel"):
    id: str
    score_maximum: float | None = None
    label: str | None = None
    resource_id: str | None = None
    # The activity that it belongs to, if any.
    resource_link_id: str | int | None = None


class _Result(msgspec.Struct, rename="camel"):
    user_id: str | int
    result_score: float | None = None
    result_maximum: float | None = None
    comment: str | None = None
    # Only Moodle gives it.
    timestamp: datetime | None = None


class Result(NamedTuple):
    found: Found = Found()
    changed_at: float = 0


class GradeService:
    """One course's gradebook in the LMS. It lists the line items once, so make a new one for each visit."""

    def __init__(self, client: Client, course: LmsCourse) -> None:
        self._client, self.course = client, course
        # Its answer to a score that is dated before the grade's last change.
        self.too_early_status = 400 if course.product == "canvas" else 409

    @cached_property
    def line_items(self) -> list[LineItem]:
        """Those of this tool. The LMS shows no others."""
        if not (url := self.course.line_items_url):
            return []
        pages = self._client.pages(url, self._line_item_scope, _TYPE.format("v2.lineitemcontainer"))
        return [item for page in pages for item in page.read(list[LineItem])]

    def line_item(self, url: str) -> LineItem | None:
        """Return the line item at this address, or None if it has been deleted."""
        if not (item := next((item for item in self.line_items if is_same_place(item.id, url)), None)):
            try:
                answer = self._client.request("GET", url, self._line_item_scope, accept=_TYPE.format("v2.lineitem"))
            except PlatformError as error:
                if type(error) is PlatformError and error.status in (404, 410):
                    return None
                raise
            item = answer.read(LineItem)
        return msgspec.structs.replace(item, id=url)

    def create(self, resource_id: str, label: str, maximum: float) -> LineItem:
        if not self.course.line_items_url or self._line_item_scope != f"{_SCOPE}lineitem":
            raise PlatformError("The LMS has no column for this assignment, and does not let this tool make one.", 403)
        kind, item = _TYPE.format("v2.lineitem"), {"resourceId": resource_id, "label": label, "scoreMaximum": maximum}
        url, scope = self.course.line_items_url, self._line_item_scope
        try:
            return self._client.request("POST", url, scope, accept=kind, content_type=kind, json=item).read(LineItem)
        finally:
            vars(self).pop("line_items", None)

    def results(self, item: LineItem) -> dict[str, Result]:
        """Return what the column holds, by LTI user id."""
        url = _under(item.id, "results")
        if self.course.product == "canvas":  # It gives ten to a page otherwise.
            url += f"{'&' if '?' in url else '?'}limit=100"
        pages = self._client.pages(url, f"{_SCOPE}result.readonly", _TYPE.format("v2.resultcontainer"))
        return {str(row.user_id): self._result(row, item) for page in pages for row in page.read(list[_Result])}

    def send(self, item: LineItem, user: str, delivery: Delivery, submitted_at: datetime | None) -> None:
        """Send the delivery's scaled grade. One without a score empties the LMS's."""
        grade = delivery.scaled
        score: dict[str, Any] = {"userId": user, "timestamp": _written(datetime.fromtimestamp(delivery.timestamp, UTC))}
        if grade.score is None:
            score |= {"activityProgress": "Initialized", "gradingProgress": "NotReady"}
        else:
            score |= {"activityProgress": "Completed", "gradingProgress": "FullyGraded"}
            score |= {"scoreGiven": grade.score, "scoreMaximum": grade.maximum}
        if delivery.comment:  # Moodle takes a score without one as an order to erase it.
            score["comment"] = delivery.comment
        if submitted_at:
            score["submission"] = {"submittedAt": _written(min(submitted_at, datetime.now(UTC)))}
        if self.course.product == "canvas":
            score[_CANVAS] = {
                "new_submission": submitted_at not in (None, delivery.submitted_at),
                # This keeps any grade that is there, ours too, so it suits only a column that seemed empty.
                "prioritize_non_tool_grade": delivery.found.grade == BLANK,
            }
        url = _under(item.id, "scores")
        self._client.request("POST", url, f"{_SCOPE}score", content_type=_TYPE.format("v1.score"), json=score)

    @property
    def _line_item_scope(self) -> str:
        full, granted = f"{_SCOPE}lineitem", self.course.scopes
        return f"{full}.readonly" if f"{full}.readonly" in granted and full not in granted else full

    def _result(self, row: _Result, item: LineItem) -> Result:
        is_moodle = self.course.product == "moodle"
        if row.result_score is None:
            grade = UNSHOWN if is_moodle else BLANK
        else:  # Moodle's score is out of the column's maximum, though it names the one from when it was given.
            maximum = (item.score_maximum if is_moodle else row.result_maximum) or item.score_maximum
            grade = Grade(row.result_score, maximum or 0)
        return Result(Found(grade, row.comment or ""), row.timestamp.timestamp() if row.timestamp else 0)


def is_same_place(url: str, other: str) -> bool:
    """Return whether two addresses are of one line item. Canvas has several host names."""
    return urlsplit(url)[2:4] == urlsplit(other)[2:4]


def _under(url: str, name: str) -> str:
    path, mark, query = url.partition("?")
    return f"{path.rstrip('/')}/{name}{mark}{query}"


def _written(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")
