"""Assignment and Grade Services for the LMS on loopback, which behaves as Moodle's and Canvas's source says."""

import re
import time
from dataclasses import dataclass, field
from datetime import datetime

from autograder.gradebook.lti import LmsCourse, LtiRecords
from autograder.people.members import Member

from .lms import Reply

SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
CANVAS = "https://canvas.instructure.com/lti/submission"


@dataclass
class Cell:
    # Out of the column's maximum.
    points: float | None = None
    comment: str | None = None
    changed_at: float = 0
    # The maximum that its result names.
    maximum: float = 0
    is_overridden: bool = False
    is_locked: bool = False
    # Canvas's submissions, by their time.
    attempts: list = field(default_factory=list)


@dataclass
class Column:
    item: dict
    # In Moodle, an activity's column differs from one that stands alone.
    is_activity: bool
    cells: dict = field(default_factory=dict)


class Grades:
    def __init__(self, lms):
        self.lms, self.is_moodle = lms, lms.product == "moodle"
        self.columns, self.scores, self.ungradable, self.made = {}, [], set(), 0
        # How far its clock is ahead.
        self.ahead = 0
        lms.routes["/lineitems"] = self.answer

    def add(self, resource_id="interest", maximum=100, label="Interest", is_activity=True):
        self.made += 1
        path, mark, query = self.lms.line_items_url.partition("?")
        item = {"id": f"{path}/{self.made}/lineitem{mark}{query}", "scoreMaximum": maximum, "label": label}
        item |= {"resourceLinkId": str(self.made)} if is_activity else {}
        self.columns[self.made] = Column(item | {"resourceId": resource_id}, is_activity)
        return self.columns[self.made]

    @property
    def column(self):
        (column,) = self.columns.values()
        return column

    def points(self):
        return {user: cell.points for user, cell in self.column.cells.items() if cell.points is not None}

    def teacher_enters(self, user, points, comment=None):
        cell = self.column.cells.setdefault(user, Cell())
        cell.points, cell.comment, cell.changed_at = points, comment, time.time() + self.ahead
        cell.maximum = self.column.item["scoreMaximum"]
        cell.is_overridden = self.is_moodle and self.column.is_activity

    def answer(self, request):
        number, part = re.fullmatch(r"/lineitems(?:/(\d+)/lineitem(?:/(scores|results))?)?", request.path).groups()
        if not self.lms.allows(
            request, SCOPE + {"scores": "score", "results": "result.readonly", None: "lineitem"}[part]
        ):
            return Reply(401)
        if self.is_moodle and request.query.get("type_id") != "3":
            return Reply(403)
        if not number and request.method == "POST":
            assert request.headers["Content-Type"] == "application/vnd.ims.lis.v2.lineitem+json"
            told = request.json()
            return Reply(201, self.add(told["resourceId"], told["scoreMaximum"], told["label"], False).item)
        if not number:
            return self.lms.paged(request, [column.item for column in self.columns.values()])
        if not (column := self.columns.get(int(number))):
            return Reply(404)
        if part == "results":
            assert request.headers["Accept"] == "application/vnd.ims.lis.v2.resultcontainer+json"
            return self.lms.paged(
                request, [self._result(column, *one) for one in column.cells.items() if one[1].changed_at]
            )
        if part == "scores":
            assert request.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
            return self._score(column, request.json())
        return Reply(200, column.item)

    def _result(self, column, user, cell):
        if cell.points is None:
            return {"userId": user}
        if not self.is_moodle:
            return {"userId": user, "resultScore": cell.points, "resultMaximum": cell.maximum}
        changed_at = datetime.fromtimestamp(int(cell.changed_at)).astimezone().isoformat()
        result = {"userId": user, "resultScore": cell.points, "resultMaximum": cell.maximum, "timestamp": changed_at}
        return result | ({"comment": cell.comment} if cell.comment else {})

    def _score(self, column, score):
        self.scores.append(score)
        moment, most = datetime.fromisoformat(score["timestamp"]), column.item["scoreMaximum"]
        if not moment.tzinfo:
            return Reply(400)
        if score["userId"] in self.ungradable:
            return Reply(400 if self.is_moodle else 422, "<b>Not a student</b>\x1b[31m")
        cell, points = column.cells.setdefault(score["userId"], Cell()), None
        if "scoreGiven" in score and score["gradingProgress"] == "FullyGraded":
            points = round(score["scoreGiven"] * most / score["scoreMaximum"], 5)
        if self.is_moodle:
            if int(cell.changed_at) >= int(moment.timestamp()):
                return Reply(409)
            if cell.is_locked:
                return Reply(500)
            if not cell.is_overridden:
                cell.points, cell.comment, cell.maximum = points and min(points, most), score.get("comment"), most
                cell.changed_at = moment.timestamp()
                if column.is_activity:
                    cell.changed_at = 0 if points is None and not cell.comment else time.time() + self.ahead
            return Reply(200)
        submitted_at = datetime.fromisoformat(score.get("submission", {}).get("submittedAt", score["timestamp"]))
        if "submission" in score and submitted_at.timestamp() > time.time() + 60:
            return Reply(400)
        if cell.attempts and cell.changed_at > moment.timestamp():
            return Reply(400)
        extension = score.get(CANVAS, {})
        if extension.get("new_submission", True) and score["activityProgress"] != "Initialized":
            cell.attempts.append(submitted_at)
        if points is None or cell.points is None or not extension.get("prioritize_non_tool_grade"):
            cell.points, cell.maximum = points, most
        cell.changed_at = moment.timestamp()
        return Reply(200, {"resultUrl": ""})


def connect(lms, tool, staff, users):
    """Register the LMS and connect its course. `users` has each student's LTI user id."""
    lms.tool_keys = tool.key_set()
    tool.register(lms.registration())
    records, about = LtiRecords(staff.gradebook.db), (lms.issuer, lms.client_id, lms.deployment, lms.context)
    records.connect(LmsCourse(*about, lms.title, lms.product, line_items_url=lms.line_items_url))
    records.put_members(Member(user, "student", key=staff.term.key_of(student)) for student, user in users.items())
