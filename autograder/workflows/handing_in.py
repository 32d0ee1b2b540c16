"""A student's side of the course: what is open to them, handing in, and asking for a regrade."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from autograder.course.model import Assignment, Course
from autograder.gradebook.decisions import Decision
from autograder.gradebook.results import Result
from autograder.gradebook.store import Arrival, Attempt, Gradebook, Submission
from autograder.kit.errors import UserError, count, printable
from autograder.marks.term import Term

LONGEST_MESSAGE = 2000


class TooOften(UserError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


@dataclass(frozen=True)
class RegradeRequest:
    asked: Decision
    reply: Decision | None


def accept(
    course: Course,
    gradebook: Gradebook,
    assignment: Assignment,
    student: str,
    name: str,
    content: bytes,
    arrived: datetime,
) -> int:
    """Returns the submission's id, once it is safe on disk."""
    if not content:
        raise UserError("That file is empty. Save your work, and choose it again.")
    name = printable(re.split(r"[/\\]", name)[-1]).lstrip(". ")[-120:] or f"{assignment.id}.py"
    gradebook.sync_fully()
    with gradebook.transaction():
        times = [a.arrival.submitted_at for a in gradebook.attempts(assignment.id, student) if a.arrival.by_student]
        recent = sorted(time for time in times if time and time > arrived - timedelta(hours=1))
        if len(recent) >= course.uploads.per_hour:
            seconds = (
                int((recent[-course.uploads.per_hour] + timedelta(hours=1) - datetime.now(UTC)).total_seconds()) + 1
            )
            wait = count(seconds // 60 + 1, "minute")
            raise TooOften(
                f"You have handed this in {len(recent)} times within an hour. Those stand; try again in {wait}.",
                seconds,
            )
        arrival = Arrival(origin=name, submitted_at=arrived, by_student=True)
        return gradebook.add(Submission(assignment.id, student, {name: content}, arrival))


def visible_result(term: Term, assignment: Assignment, student: str, attempt: Attempt) -> Result | None:
    """None while it waits. Until results are out, nothing in it depends on a hidden check or on a marker."""
    if attempt.result_id is None:
        return None
    if term.results_are_out(assignment):
        result = term.sheet(assignment).result(student, attempt)
        return result if attempt == term.mark(assignment, student).attempt else replace(result, overridden_score=None)
    result = term.gradebook.result(attempt.result_id)
    return replace(result, checks=tuple(check for check in result.checks if check.public and not check.by_hand))


def ask_for_regrade(term: Term, assignment: Assignment, student: str, position: int, text: str) -> None:
    """Of the check at that position in the attempt that counts: students never see a hidden check's id."""
    checks = term.result(term.mark(assignment, student)).checks if term.results_are_out(assignment) else ()
    if not 0 <= position < len(checks):
        raise UserError("You can ask for a regrade of a check once your results are out.")
    if not 0 < len(text.strip()) <= LONGEST_MESSAGE:
        raise UserError(f"Say why you think the mark is wrong, in at most {LONGEST_MESSAGE} characters.")
    check = checks[position]
    with term.gradebook.transaction():
        if any(r.asked.item == check.id and not r.reply for r in regrade_requests(term.gradebook, assignment, student)):
            raise UserError("You have asked about this check already. Wait for the reply.")
        where = {"assignment": assignment.id, "student": student, "item": check.id}
        term.gradebook.decisions.add("request", check.title, student, reason=text.strip(), **where)


def regrade_requests(gradebook: Gradebook, assignment: Assignment, student: str | None = None) -> list[RegradeRequest]:
    """The latest about each check, oldest first."""
    replies = gradebook.decisions.standing("reply", assignment.id)
    requests = []
    for asker, by_check in gradebook.decisions.standing("request", assignment.id).items():
        for asked in by_check.values() if student in (None, asker) else ():
            reply = replies.get(asker, {}).get(asked.item)
            requests.append(RegradeRequest(asked, reply if reply and reply.id > asked.id else None))
    return sorted(requests, key=lambda request: request.asked.id)
