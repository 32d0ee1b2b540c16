"""A student's attempt: its receipt and results, what changed since another, and appeals."""

from __future__ import annotations

import hmac
from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from autograder.course.model import Assignment
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.results import Result
from autograder.marks.standing import Standings
from autograder.reports.changes import changes, texts_of
from autograder.reports.feedback import student_view
from autograder.reports.student_words import missing_words, no_mark_words, result_words, sender_words, standing_words
from autograder.web.pages import go_to
from autograder.web.refusals import refused_on
from autograder.web.visit import Posted, StudentVisit, Visit
from autograder.workflows.appeals import LONGEST_MESSAGE, appeal, note_seen, threads
from autograder.workflows.handing_in import missing_from, visible_result

router = APIRouter()


@router.get("/assignments/{name}/attempts/{number}")
def attempt_page(visit: StudentVisit, name: str, number: int) -> Response:
    term, assignment, student = visit.term, visit.assignment(name), visit.person.id
    attempt, result, listing = _own_attempt(visit, assignment, number)
    mark, is_out = term.mark(assignment, student), term.results_are_out(assignment)
    with_examples = is_out and term.examples_are_open(assignment)
    return visit.page(
        "attempt.html",
        assignment=assignment,
        attempt=attempt,
        sender=mark.group and sender_words(term.book(assignment), student, attempt),
        receipt=_receipt(visit, assignment, attempt, result),
        mark=mark,
        no_mark=no_mark_words(mark),
        is_out=is_out and attempt.result_id is not None,
        figures=term.figures(result) if result and is_out else [],
        has_appeals=bool(threads(term, assignment, student)),
        **(student_view(result, listing, with_examples=with_examples) if result else {"result": None}),
    )


@router.get("/api/assignments/{name}/receipts/{number}")
def receipt(visit: StudentVisit, name: str, number: int) -> dict[str, Any]:
    assignment = visit.assignment(name)
    found = _receipt(visit, assignment, *_own_attempt(visit, assignment, number)[:2])
    return found | {"summary": " ".join([f"It is attempt {found['number']}.", found["result"], *found["standing"]])}


@router.get("/assignments/{name}/attempts/{number}/changes")
def changes_page(visit: StudentVisit, name: str, number: int, since: int | None = None) -> Response:
    assignment = visit.assignment(name)
    attempts = visit.term.book(assignment).by_number(visit.person.id)
    new = _own_attempt(visit, assignment, number)[0]
    old = attempts[max(0, attempts.index(new) - 1)] if since is None else _own_attempt(visit, assignment, since)[0]
    gradebook, ids = visit.gradebook, [attempt.result_id for attempt in (old, new)]
    texts = [texts_of(gradebook.result(n), gradebook.listing(n)) if n else {} for n in ids]
    files, left_out = changes(*texts)
    return visit.page(
        "changes.html",
        assignment=assignment,
        attempts=attempts,
        old=old,
        new=new,
        unread=[attempt.number for attempt, text in zip((old, new), texts) if not text],
        files=files,
        left_out=left_out,
    )


@router.get("/assignments/{name}/appeals")
def appeals_page(visit: StudentVisit, name: str) -> Response:
    term, assignment, student = visit.term, visit.assignment(name), visit.person.id
    mark, is_out = term.mark(assignment, student), term.results_are_out(assignment)
    checks = term.result(mark).checks if is_out and assignment.graded else ()
    own = threads(term, assignment, student) if is_out else []
    response = visit.page(
        "appeals.html",
        assignment=assignment,
        mark=mark,
        checks={_alias(visit, check.id): check for check in checks},
        threads=[(thread, _alias(visit, thread.check)) for thread in own],
        longest=LONGEST_MESSAGE,
    )
    for thread in () if visit.viewer else own:
        note_seen(term, thread)
    return response


@router.post("/assignments/{name}/appeals", dependencies=refused_on(appeals_page, "appeal"))
def send_appeal(visit: StudentVisit, name: str, fields: Posted) -> Response:
    term, assignment, student = visit.term, visit.assignment(name), visit.person.id
    ids = {_alias(visit, check.id): check.id for check in term.result(term.mark(assignment, student)).checks}
    appeal(term, assignment, student, ids.get(fields["check"], ""), fields["text"])
    return go_to(f"/assignments/{name}/appeals#check-{fields['check']}")


def _alias(visit: Visit, check: str) -> str:
    """Return what a form calls a check: a hidden check's id can spell out its inputs, and its position can change."""
    return hmac.new(visit.site.secret, check.encode(errors="replace"), "sha256").hexdigest()[:16]


def _own_attempt(visit: Visit, assignment: Assignment, number: int) -> tuple[Attempt, Result | None, dict[str, str]]:
    """With as much of its result as the student may see, and the text that was graded."""
    # Taken first: it is dropped once the result is stored.
    preview = visit.site.queue.previews.get(number)
    for attempt in visit.term.book(assignment).attempts.get(visit.person.id, []):
        if attempt.id == number and attempt.result_id:
            result = visible_result(visit.term, assignment, visit.person.id, attempt)
            return attempt, result, visit.gradebook.listing(attempt.result_id)
        if attempt.id == number:
            return (attempt, preview.result, preview.listing) if preview else (attempt, None, {})
    raise HTTPException(404, "There is no such attempt.")


def _receipt(visit: Visit, assignment: Assignment, attempt: Attempt, result: Result | None) -> dict[str, Any]:
    standings = Standings(visit.term, assignment, visit.person.id)
    standing, words = standings.of(attempt), [result_words(result, assignment)]
    if missing := missing_from(visit.term, assignment, visit.person.id, attempt):
        words.insert(0, missing_words(missing))
    if result and result.hold and result.hold.is_about_upload:  # It advises a new upload, which may be of no use.
        words += standing_words(standings.of_upload(visit.term.now), visit.course, assignment, "An upload now")
    moment, files = visit.term.book(assignment).timeline.time_of(attempt), visit.gradebook.file_hashes(attempt.id)
    return {
        "id": attempt.id,
        "number": standing.number,
        "received": visit.course.format_time(moment, seconds=True) if moment else "",
        "sha256": files[0] if len(files) == 1 else attempt.hash,
        "waiting": result is None,
        "outcome": standing.outcome,
        "result": " ".join(words),
        "standing": standing_words(standing, visit.course, assignment),
    }
