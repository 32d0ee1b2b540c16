"""Handing in, from the form and from `python handin.py --submit`."""

from __future__ import annotations

import hashlib
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException
from fastapi.responses import Response

from autograder.course.model import Assignment
from autograder.gradebook.decisions import TURNED_BACK, TurnedBack
from autograder.kit.errors import UserError
from autograder.web.attempts import receipt
from autograder.web.pages import attachment, go_to
from autograder.web.refusals import refused_on
from autograder.web.student import assignment_page, why_turned_back
from autograder.web.visit import Posted, StaffVisit, StudentVisit, Visit, limited, too_large
from autograder.workflows import handing_in
from autograder.workflows.screening import Screened

router = APIRouter()


async def _now() -> datetime:
    """Taken once the whole upload is in, before any wait for a thread, the screening or the gradebook."""
    return datetime.now(UTC)


@router.post("/assignments/{name}/", dependencies=refused_on(assignment_page, "hand in"))
def hand_in(visit: StudentVisit, name: str, fields: Posted, arrived: Annotated[datetime, Depends(_now)]) -> Response:
    assignment, files = visit.assignment(name), fields.files("work")
    stored: int | TurnedBack | None
    if fields["confirm"]:
        if not (stored := handing_in.confirm(visit.term, assignment, visit.person.id, fields["confirm"])):
            raise UserError(
                "That upload can no longer be confirmed. If it is not among your attempts, choose it again."
            )
    elif files:
        chosen = [(file.filename or "", file.file.read()) for file in files]
        stored = _store(visit, assignment, handing_in.as_one_file(assignment, chosen), arrived)
    else:
        raise UserError("Choose the file to hand in.")
    if isinstance(stored, TurnedBack):
        return go_to(f"/assignments/{name}/")
    _queue(visit, assignment, stored)
    return go_to(f"/assignments/{name}/attempts/{stored}")


async def _body(visit: StudentVisit) -> bytes:
    most_mb = visit.course.uploads.max_mb
    return await limited(visit.request, most_mb * 2**20, too_large(most_mb)).body()


@router.post("/api/assignments/{assignment_id}")
def hand_in_from_terminal(
    visit: StudentVisit,
    assignment_id: str,
    content: Annotated[bytes, Depends(_body)],
    arrived: Annotated[datetime, Depends(_now)],
    name: str = "",
    confirm: str = "",
) -> dict[str, Any]:
    """A terminal confirms by sending the file again. One that cannot ask leaves out `confirm`, and is run twice."""
    assignment, blob = visit.assignment(assignment_id), hashlib.sha256(content).hexdigest()
    confirmed = None if confirm == "no" else handing_in.confirm(visit.term, assignment, visit.person.id, blob)
    stored = confirmed or _store(visit, assignment, (name, content), arrived)
    if isinstance(stored, TurnedBack):
        problem, *outcome = why_turned_back(visit, assignment, stored)
        again = f" To hand it in anyway, run this again within {handing_in.CONFIRM_MINUTES} minutes." * (not confirm)
        raise HTTPException(409, f"{problem} {' '.join(outcome)}{again}")
    _queue(visit, assignment, stored)
    visit.term = visit.about(visit.person.id).term  # Read anew, so that it has the upload.
    return receipt(visit, assignment_id, stored)


@router.get("/staff/turned-back/{number}")
def turned_back_file(visit: StaffVisit, number: int) -> Response:
    decision = visit.gradebook.decisions.by_id(number) if 0 < number < 2**63 else None
    if not (decision and decision.kind is TURNED_BACK and decision.value):
        raise HTTPException(404, "There is no such upload.")
    return attachment(visit.gradebook.blob(decision.value.blob), decision.value.name)


def _store(visit: Visit, assignment: Assignment, file: tuple[str, bytes], arrived: datetime) -> int | TurnedBack:
    if len(file[1]) > visit.course.uploads.max_mb * 2**20:
        raise HTTPException(413, too_large(visit.course.uploads.max_mb))

    def screen(files: dict[str, bytes]) -> Screened:
        try:
            key, releases = visit.folder.present_key(assignment)[0], visit.folder.releases(assignment, visit.gradebook)
        except (UserError, OSError):  # A mistake in the checks must refuse no upload.
            return Screened()
        return visit.site.screener.screen(key, files, releases)

    return handing_in.hand_in(visit.term, assignment, visit.person.id, file, arrived, screen)


def _queue(visit: Visit, assignment: Assignment, number: int) -> None:
    visit.site.queue.add(number, assignment.id, visit.term.key_of(visit.person.id))
