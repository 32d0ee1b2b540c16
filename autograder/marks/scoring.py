"""From the attempt that counts to a mark: overrides, lateness, and the steps in words."""

from __future__ import annotations

import shlex
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from autograder.course.lateness import Deadline, Lateness
from autograder.course.scales import exact
from autograder.gradebook.store import Attempt
from autograder.kit.errors import count
from autograder.kit.results import format_points
from autograder.marks.book import Book
from autograder.marks.counting import attempt_that_counts, made_with_hindsight, order_is_unknown
from autograder.marks.records import Mark, State


def mark_of(sheet: Book, student: str, slip_days_left: int = 0) -> Mark:
    attempts, deadline = sheet.attempts.get(student, []), sheet.deadline(student)
    attempt = attempt_that_counts(sheet, student, slip_days_left)
    most = (attempt and attempt.max_score) or sheet.max_score
    mark = partial(
        Mark, student, sheet.assignment.id, max_score=most, attempt=attempt, attempts=len(attempts), due=deadline.due
    )
    steps = _opening_steps(sheet, student, attempts, attempt, deadline)
    if student in sheet.excusals:
        return mark("excused", steps=(*steps, "Excused: this assignment does not count."))
    override = sheet.overrides.get(student, {}).get("")
    earned, state, reason = _earned(sheet, student, attempt, most, steps)
    if state == "missing":
        return mark("missing", steps=(*steps, "Nothing was handed in."))
    if not override and order_is_unknown(sheet, student):
        fix = f"autograder choose {sheet.assignment.id} {shlex.quote(student)} NUMBER"
        state, reason = (
            "undecided",
            f"It is not known whether the LMS's upload or ours came last. Say which counts: {fix}",
        )
    lateness = _lateness(sheet, attempt, deadline, slip_days_left) if attempt else Lateness()
    if lateness is None and state != "undecided":
        state, reason = "undecided", _ask_for_time(sheet, student, attempt)
    if lateness and lateness.past_cutoff and not override and state != "undecided":
        assert deadline.cutoff
        step = f"It came after the cut-off of {sheet.course.format_time(deadline.cutoff)}, so it does not count."
        return mark("missing", earned=earned, steps=(*steps, step))
    if lateness is None or earned is None:
        return mark(state, earned=earned, reason=reason, steps=tuple(steps))
    penalty = _penalty(lateness, deadline, earned, most, steps)
    if not override and _is_for_late_plugin(sheet, attempt, deadline):
        record = sheet.record(student, attempt)
        if not record or record.penalty is None:
            reason = "It is late, and only nbgrader runs your late plugin. Autograde it there, or override the score."
            return mark("undecided", earned=earned, reason=reason, steps=tuple(steps))
        penalty = min(earned, record.penalty)
        steps.append(f"Late: {format_points(penalty)} off.")
    score = (round(earned - penalty, 6) if penalty else earned) if state == "graded" else None
    return mark(
        state,
        score=score,
        earned=earned,
        penalty=penalty,
        slip_days=lateness.slip_days,
        reason=reason,
        steps=tuple(steps),
    )


def _opening_steps(
    sheet: Book, student: str, attempts: list[Attempt], attempt: Attempt | None, deadline: Deadline
) -> list[str]:
    steps = []
    if student in sheet.extensions and deadline.due:
        steps.append(f"The due date was extended to {sheet.course.format_time(deadline.due)}.")
    if attempt and len(attempts) > 1:
        steps.append(f"Attempt {attempts.index(attempt) + 1} of {len(attempts)} counts.")
        if (with_hindsight := made_with_hindsight(sheet, student)) and attempt not in with_hindsight:
            steps.append(f"{count(len(with_hindsight), 'attempt')} came late, when the results were out already.")
    return steps


def _earned(
    sheet: Book, student: str, attempt: Attempt | None, most: float, steps: list[str]
) -> tuple[float | None, State, str]:
    overrides = sheet.overrides.get(student, {})
    if not (overrides or sheet.doubt_about_owner(student, attempt)):
        if not attempt:
            return None, "missing", ""
        if attempt.status == "graded" and not (attempt.manual or student in sheet.records):  # Most marks.
            return attempt.score, "graded", ""
    result = sheet.result(student, attempt)
    if result.status != "graded":
        return None, "missing" if result.status == "missing" else "undecided", result.reason
    limits = {check.id: check.max_score for check in result.checks} | {"": most}
    for item, override in overrides.items():
        if item not in limits:
            continue
        if not item:
            steps.append(f"Staff set the score to {format_points(override.value['points'])}: {override.reason}")
        if override.value["submission"] != (attempt.hash if attempt else ""):
            return result.score, "undecided", "A new submission came after an override. Give or remove it again."
        if override.value["points"] > limits[item] and not override.value["extra_credit"]:
            return result.score, "undecided", "An override is now above the maximum. Give or remove it again."
    waiting = [check.id for check in result.checks if check.status == "awaiting_mark"]
    if waiting and "" not in overrides:
        return result.score, "awaiting_mark", f"Awaits a mark for {', '.join(waiting)}."
    return result.score, "graded", ""


def _lateness(sheet: Book, attempt: Attempt, deadline: Deadline, slip_days_left: int) -> Lateness | None:
    """None if the time is unknown and matters. It lies between the LMS's due date and our first sight of it."""
    if (moment := sheet.time_of(attempt)) or not attempt.arrival.lateness:
        return deadline.assess(moment, slip_days_left)
    latest, after = datetime.fromisoformat(attempt.stored_at), attempt.arrival.late_after
    earliest = min(after + timedelta(minutes=1), latest) if after else None
    best, worst = deadline.assess(earliest, slip_days_left), deadline.assess(latest, slip_days_left)
    return best if replace(best, units=0) == replace(worst, units=0) else None


def _ask_for_time(sheet: Book, student: str, attempt: Attempt | None) -> str:
    fix = f'autograder time {sheet.assignment.id} {shlex.quote(student)} "YYYY-MM-DD HH:MM"'
    if attempt and attempt.arrival.lateness == "late":
        return f"It is flagged late, and the penalty depends on the time. Give it: {fix}"
    how = "Grade again with Moodle's worksheet, or give" if attempt and attempt.lms == "moodle" else "Give"
    return f"It is not known when this was handed in. {how} the time: {fix}"


def _penalty(lateness: Lateness, deadline: Deadline, earned: float, most: float, steps: list[str]) -> float:
    if lateness.slip_days:
        steps.append(f"It was late, and used {count(lateness.slip_days, 'slip day')}.")
    if not lateness.percent:
        return 0
    penalty = min(earned, float(exact(most) * exact(lateness.percent) / 100))
    late = f"{count(lateness.units, deadline.policy.per)}{' more' if lateness.slip_days else ''}"
    late = "Late" if lateness.percent == deadline.policy.cap else f"Late by {late}"
    steps.append(
        f"{late}: {float(lateness.percent):g}% of {format_points(most)} points, so {format_points(penalty)} off."
    )
    return penalty


def _is_for_late_plugin(sheet: Book, attempt: Attempt | None, deadline: Deadline) -> bool:
    if not (attempt and sheet.course.inherited and sheet.course.inherited.has_late_plugin and deadline.due):
        return False
    moment = sheet.time_of(attempt)
    return moment > deadline.due if moment else bool(attempt.arrival.lateness)
