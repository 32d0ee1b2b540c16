"""What has gone to the LMS, what waits and what was refused, with the choices that staff have."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import get_args

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.course.model import Assignment
from autograder.gradebook.deliveries import Deliveries
from autograder.gradebook.lti import LtiRecords
from autograder.integrations.lti import outbox
from autograder.kit.errors import UserError
from autograder.reports import lms_wording
from autograder.web.pages import finding, go_to, in_name_order
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit, Visit
from autograder.workflows import lms_marks
from autograder.workflows.lms_marks import Entry
from autograder.workflows.passback import hurry
from autograder.workflows.versions import Conflict

router = APIRouter(prefix="/staff/lms/marks")

PAGE_ROWS = 100


@router.get("")
def marks_page(visit: StaffVisit, assignment: str = "", find: str = "", start: int = 0, done: str = "") -> Response:
    records = LtiRecords(visit.gradebook.db)
    shared = {
        "connected": records.course(),
        "progress": Deliveries(visit.gradebook.db).progress(),
        "words": lms_wording,
        "outbox": outbox,
        "done": done,
        "when": lambda seconds: visit.course.format_time(datetime.fromtimestamp(seconds, UTC)),
    }
    if not (assignment and shared["connected"]):
        return visit.page("lms_marks.html", 200, **shared)
    chosen = visit.assignment(assignment)
    by_state = _by_state(visit, chosen, find)
    rows = [entry for own in by_state.values() for entry in own]
    start = max(0, min(start, (len(rows) - 1) // PAGE_ROWS * PAGE_ROWS))
    return visit.page(
        "lms_column.html",
        200,
        **shared,
        assignment=chosen,
        columns=records.line_items(chosen.id),
        by_state=by_state,
        rows=rows[start : start + PAGE_ROWS],
        version=lms_marks.version,
        find=find,
        start=start,
        step=PAGE_ROWS,
        total=len(rows),
    )


def _by_state(visit: Visit, assignment: Assignment, find: str) -> dict[str, list[Entry]]:
    """Return the entries that this member of staff has asked to see, those that need a person first."""
    students = filter(visit.in_section, finding(visit.term, find, visit.term.roster))
    places = {student: place for place, student in enumerate(in_name_order(visit.term, students))}
    shown = [entry for entry in lms_marks.entries(visit.folder, visit.term, assignment) if entry.student in places]
    by_state: dict[str, list[Entry]] = {state: [] for state in lms_wording.STATE_WORDS}
    for entry in sorted(shown, key=lambda entry: places[entry.student]):
        by_state[entry.state].append(entry)
    return {state: own for state, own in by_state.items() if own}


def _page_again(visit: Visit) -> Response:
    query = visit.request.query_params
    return marks_page(visit, query.get("assignment", ""), query.get("find", ""))


@router.post("", dependencies=refused_on(_page_again, "lms marks"))
def choose(visit: StaffVisit, fields: Posted, assignment: str = "", find: str = "", start: int = 0) -> Response:
    """A choice is about one student in one column or, without a student, about all that are shown in one state."""
    if fields["choice"] == "check":
        hurry(visit.gradebook, [visit.assignment(assignment)] if assignment else visit.course.assignments)
    elif choice := next((name for name in get_args(outbox.Choice) if name == fields["choice"]), None):
        about = _by_state(visit, chosen := visit.assignment(assignment), find).get(fields["state"], [])
        if fields["student"]:
            about = [e for e in about if (e.student, e.line_item) == (fields["student"], fields["column"])]
        if fields["seen"] != lms_marks.version(about):
            raise Conflict("A mark changed here or in the LMS after you opened the page, so nothing was stored.")
        lms_marks.choose(visit.term, about, choice, visit.person.id)
        lms_marks.take_stock(visit.folder, visit.term, chosen)
    else:
        raise UserError("There is no such choice.")
    visit.site.passback.wake()
    return go_to("/staff/lms/marks", assignment=assignment, find=find, start=start, done=fields["choice"])
