"""Which of a student's attempts counts."""

from __future__ import annotations

import math

from autograder.gradebook.store import Attempt
from autograder.kit.results import total
from autograder.marks.book import NEVER, Book


def attempt_that_counts(sheet: Book, student: str, slip_days_left: int) -> Attempt | None:
    attempts = sheet.attempts.get(student, [])
    if len(attempts) < 2:
        return attempts[0] if attempts else None
    if choice := sheet.choices.get(student):
        return next((attempt for attempt in attempts if attempt.id == choice[""].value), attempts[-1])
    deadline = sheet.deadline(student)
    with_hindsight = made_with_hindsight(sheet, student)
    standing = [a for a in attempts if a not in with_hindsight and not _is_put_right(sheet, a, attempts)]
    in_time = [a for a in standing if not deadline.is_past_cutoff(sheet.time_of(a) or NEVER)] or standing

    def worth(attempt: Attempt) -> tuple[float, int]:
        lateness = deadline.assess(sheet.time_of(attempt), slip_days_left)
        penalty = (attempt.max_score or 0) * float(lateness.percent) / 100
        return round(_most_it_can_earn(sheet, attempt) - penalty, 6), -lateness.slip_days

    rule = sheet.assignment.attempts or sheet.course.attempts
    if rule == "best":
        return max(reversed(in_time), key=worth)
    return in_time[0] if rule == "first" else in_time[-1]


def made_with_hindsight(sheet: Book, student: str) -> list[Attempt]:
    """Late uploads to our server, after it had shown the hidden results of an earlier one."""
    attempts = sheet.attempts.get(student, [])
    first = next((index for index, attempt in enumerate(attempts) if attempt.status == "graded"), len(attempts))
    return [
        attempt
        for attempt in attempts[first + 1 :]
        if attempt.arrival.by_student and not attempt.arrival.is_correction
        if sheet.is_after_results(student, sheet.time_of(attempt) or NEVER)
    ]


def _is_put_right(sheet: Book, attempt: Attempt, attempts: list[Attempt]) -> bool:
    """Whether it could not be graded, and a TA has since given the right files in its place."""
    return attempt.status == "needs_attention" and any(
        other.arrival.is_correction
        and other.id > attempt.id
        and (other.origin, other.arrival.sequence) == (attempt.origin, attempt.arrival.sequence)
        and other.arrival.submitted_at == sheet.time_of(attempt)
        for other in attempts
    )


def _most_it_can_earn(sheet: Book, attempt: Attempt) -> float:
    """One that we have yet to grade may be the best. Marks are left out, so that marking never changes the choice."""
    if attempt.result_id is None:
        return math.inf
    if attempt.score is not None and not attempt.manual:
        return attempt.score
    result = sheet.gradebook.result(attempt.result_id)
    if result.score is None:
        return math.inf if result.our_fault else -math.inf
    return total(check.max_score if check.status == "awaiting_mark" else check.score for check in result.checks)


def order_is_unknown(sheet: Book, student: str) -> bool:
    """Whether different work came both through our server and through an LMS that gives no times."""
    attempts = sheet.attempts.get(student, [])
    if len(attempts) < 2 or student in sheet.choices or (sheet.assignment.attempts or sheet.course.attempts) == "best":
        return False
    undated = {a.hash for a in attempts if a.lms and (a.arrival.lateness or not a.arrival.submitted_at)}
    ours = {attempt.hash for attempt in attempts if attempt.arrival.by_student}
    return bool(undated and ours) and len(undated | ours) > 1
