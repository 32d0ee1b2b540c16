"""A student's side of the course: what is open to them, handing in, and appealing."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from autograder.course.model import Assignment
from autograder.gradebook.attempts import Attempt, Submission
from autograder.gradebook.decisions import APPEAL, Decision
from autograder.gradebook.results import Result
from autograder.kit.errors import UserError, count, printable
from autograder.kit.files import zip_bytes
from autograder.marks.term import Term
from autograder.submissions.arrival import Arrival

LONGEST_MESSAGE = 2000


class TooOften(UserError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


@dataclass(frozen=True)
class Appeal:
    student: str
    asked: Decision[str]
    reply: Decision[bool] | None


def accept(term: Term, assignment: Assignment, student: str, name: str, content: bytes, arrived: datetime) -> int:
    """Store a student's own upload, and return the submission's id once it is safe on disk."""
    course, gradebook, key = term.course, term.gradebook, term.key_of(student)
    if not content:
        raise UserError("That file is empty. Save your work, and choose it again.")
    name = _plain_name(name) or f"{assignment.id}.py"
    with gradebook.transaction():
        times = [a.arrival.submitted_at for a in gradebook.attempts(assignment.id, [key]) if a.arrival.by_student]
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
        return gradebook.add(Submission(assignment.id, key, {name: content}, arrival))


def as_one_file(assignment: Assignment, files: list[tuple[str, bytes]]) -> tuple[str, bytes]:
    """Return the name and content of what a student chose to hand in. Several files become one zip."""
    if len(files) == 1:
        return files[0]
    packed: dict[str, bytes] = {}
    for number, (name, content) in enumerate(files, 1):
        name = _plain_name(name) or f"file{number}"
        packed[f"{number}/{name}" if name in packed else name] = content
    return f"{assignment.id}-handin.zip", zip_bytes(packed)


def _plain_name(name: str) -> str:
    return printable(re.split(r"[/\\]", name)[-1]).lstrip(". ")[-120:]


def visible_result(term: Term, assignment: Assignment, student: str, attempt: Attempt) -> Result | None:
    """None while it waits. Until results are out, nothing in it depends on a hidden check or on a marker."""
    if attempt.result_id is None:
        return None
    if term.results_are_out(assignment):
        result = term.book(assignment).result(student, attempt)
        return result if attempt == term.mark(assignment, student).attempt else replace(result, overridden_score=None)
    result = term.gradebook.result(attempt.result_id)
    public = (check.unaided or check for check in result.checks if check.public and not check.by_hand)
    return replace(result, checks=tuple(public))


def appeal(term: Term, assignment: Assignment, student: str, position: int, text: str) -> None:
    """Ask staff to look again at the check at that position: students never see a hidden check's id."""
    if not assignment.graded:
        raise UserError("This is practice, so there is no mark to regrade.")
    checks = term.result(term.mark(assignment, student)).checks if term.results_are_out(assignment) else ()
    if not 0 <= position < len(checks):
        raise UserError("You can ask for a regrade of a check once your results are out.")
    if not 0 < len(text.strip()) <= LONGEST_MESSAGE:
        raise UserError(f"Say why you think the mark is wrong, in at most {LONGEST_MESSAGE} characters.")
    check = checks[position]
    if any(other.asked.item == check.id and not other.reply for other in appeals(term, assignment, student)):
        raise UserError("You have asked about this check already. Wait for the reply.")
    where = {"assignment": assignment.id, "filed_under": term.key_of(student), "item": check.id}
    term.gradebook.decisions.add(APPEAL, check.title, student, reason=text.strip(), **where)


def appeals(term: Term, assignment: Assignment, student: str | None = None) -> list[Appeal]:
    """Return the latest appeal about each check, oldest first."""
    book, found = term.book(assignment), []
    for asker, by_check in book.appeals.items():
        for asked in by_check.values() if student in (None, asker) else ():
            reply = book.replies.get(asker, {}).get(asked.item)
            found.append(Appeal(asker, asked, reply if reply and reply.id > asked.id else None))
    return sorted(found, key=lambda appeal: appeal.asked.id)
