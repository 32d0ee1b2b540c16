"""The inbox: all in the course that waits for a person, with the forms that settle it."""

from __future__ import annotations

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.web.deciding import candidates, confirmation, decide
from autograder.web.pages import go_to
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StaffVisit, Visit, whole_number
from autograder.workflows import ownership
from autograder.workflows.inbox import Task, tasks
from autograder.workflows.versions import version

router = APIRouter(prefix="/staff")

PAGE_ROWS = 40


def waiting_tasks(visit: Visit) -> list[Task]:
    """Return what waits for a person in the section that is chosen."""
    queued = visit.site.queue.under_way  # Taken first: a submission leaves it once its result is stored.
    return [t for t in tasks(visit.term, queued) if not t.students or any(map(visit.in_section, t.students))]


@router.get("/inbox")
def inbox(
    visit: StaffVisit, start: int = 0, saved: bool = False, assignment: str = "", id: str = "", upload: int = 0
) -> Response:
    """`assignment` and `id` say whose mark has just been decided on."""
    waiting = waiting_tasks(visit)
    start = max(0, min(start, (len(waiting) - 1) // PAGE_ROWS * PAGE_ROWS))
    return visit.page(
        "inbox.html",
        term=visit.term,
        tasks=waiting[start : start + PAGE_ROWS],
        in_section=visit.in_section,
        saved=saved,
        decided=visit.term.mark(visit.assignment(assignment), id) if assignment else None,
        upload=upload,
        candidates=candidates,
        confirmation=confirmation,
        version=version,
        start=start,
        step=PAGE_ROWS,
        total=len(waiting),
    )


def _inbox_again(visit: Visit) -> Response:
    return inbox(visit, whole_number(visit.request.query_params.get("start", ""), 9))


@router.post("/inbox", dependencies=refused_on(_inbox_again, "decide"))
def settle(visit: StaffVisit, fields: Posted, start: int = 0) -> Response:
    name = fields["assignment"]
    if fields["action"] == "rename":
        ownership.rename(visit.staff, fields["old"], visit.course.assignment(name))
    elif fields["action"] == "dismiss lost":
        ownership.dismiss(visit.staff, fields["old"], "", fields["reason"])
    else:
        student, upload = decide(visit, visit.course.assignment(name), fields["student"], fields)
        return go_to("/staff/inbox", start=start, saved=True, assignment=name, id=student, upload=upload)
    return go_to("/staff/inbox", start=start, saved=True)
