"""From the attempt that counts to a mark: overrides, lateness, a resit's cap, and what holds the mark up."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta
from functools import partial

from autograder.course.lateness import Deadline, Lateness
from autograder.course.scales import exact
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import WHOLE
from autograder.gradebook.results import Hold
from autograder.marks.book import Book
from autograder.marks.records import Mark, State, Step
from autograder.people.groups import group_name, is_group


def mark_of(book: Book, student: str, slip_days_left: int = 0, instead: Attempt | None = None) -> Mark:
    """Return the student's mark, or what it would be if the attempt `instead` counted."""
    attempt, deadline = instead or book.counted(student, slip_days_left), book.timeline.deadline(student)
    most, number = (attempt and attempt.max_score) or book.max_score, len(book.attempts.get(student, ()))
    mark = partial(
        Mark, student, book.assignment.id, max_score=most, attempt=attempt, attempts=number, due=deadline.due
    )
    group = group_name(book.group(student))
    if group or (attempt and is_group(attempt.filed_under)):
        mark = partial(mark, group=group, is_from_other=bool(attempt and book.sender(attempt) != student))
    if not book.assignment.graded:
        result = book.result(student, attempt)
        score = result.score if result.status == "graded" else None
        unchecked = [Step("unchecked", {"hold": result.hold})] if result.hold else []
        return mark("practice", score=score, earned=score, steps=(Step("practice"), *unchecked))
    steps = _opening_steps(book, student, attempt, deadline)
    if student in book.excusals:
        return mark("excused", steps=(*steps, Step("excused")))
    is_overridden = WHOLE in book.overrides.get(student, ())
    earned, state, hold = _earned(book, student, attempt, most, steps)
    if state == "missing":
        return mark("missing", steps=(*steps, Step("nothing")))
    if not is_overridden and _order_is_unknown(book, student):
        state, hold = "undecided", Hold("unknown_last")
        if not instead:  # No attempt counts yet, so no lateness does.
            return mark(state, earned=earned, hold=hold, steps=tuple(step for step in steps if step.code != "counts"))
    first = book.first_of(student, attempt) if attempt else None
    if is_overridden and book.leaves_override(student, attempt):
        first = None
        steps = [*(step for step in steps if step.code != "counts"), Step("override_stands")]
    elif first is not attempt:
        steps.append(Step("same_work"))
    lateness = _lateness(book, first, deadline, slip_days_left) if first else Lateness()
    if first and lateness is None and state != "undecided":
        code = "flagged_late" if first.arrival.lateness == "late" else "unknown_time"
        state, hold = "undecided", Hold(code, {"lms": first.arrival.lms})
    if lateness and lateness.past_cutoff and not is_overridden and state != "undecided":
        return mark("missing", earned=earned, steps=(*steps, Step("past_cutoff", {"time": deadline.cutoff})))
    if lateness is None or earned is None:
        return mark(state, earned=earned, hold=hold, steps=tuple(steps))
    penalty = _penalty(lateness, deadline, earned, most, steps)
    mark = partial(mark, late_percent=float(lateness.percent))
    if not is_overridden and first and _has_imported_penalty(book, first, deadline):
        record = book.imported(student, attempt)
        if not record or record.penalty is None:
            return mark("undecided", earned=earned, hold=Hold("imported_penalty"), steps=tuple(steps))
        penalty = min(earned, record.penalty)
        steps.append(Step("imported_penalty", {"points": penalty}))
    left = round(earned - penalty, 6) if penalty else earned
    score = None if state == "undecided" else capped(book, left, most, steps)
    mark = partial(mark, earned=earned, penalty=penalty, slip_days=lateness.slip_days, hold=hold)
    return mark(state, score=score if state == "graded" else None, steps=tuple(steps))


def as_the_groups(book: Book, mark: Mark, item: str = WHOLE) -> Mark:
    """Return the mark by which to judge a decision for this student's whole group. It has the same attempt."""
    member = book.member_for_group(mark.student, item)
    return mark if member == mark.student else mark_of(book, member, instead=mark.attempt)


def _opening_steps(book: Book, student: str, attempt: Attempt | None, deadline: Deadline) -> list[Step]:
    steps, attempts = [], book.attempts.get(student, [])
    if attempt and book.checks_have_changed:
        steps.append(Step("checks_changed"))
    group = book.group(student)
    own_due = book.timeline.own_deadline(student).due if group else deadline.due
    if student in book.timeline.extensions and own_due:
        steps.append(Step("extended", {"time": own_due}))
    elif (extra := book.timeline.accommodations.get(student)) and own_due:
        steps.append(Step("accommodated", {"days": extra.value, "time": own_due}))
    if group:
        steps.append(Step("group", {"group": group_name(group), "members": book.names(book.mates(student))}))
        if deadline.due:
            code = "group_due_slip_days" if book.course.slip_days else "group_due"
            steps.append(Step(code, {"time": deadline.due}))
    if attempt and len(attempts) > 1:
        steps.append(Step("counts", {"number": attempt.number, "of": max(other.number for other in attempts)}))
        if not attempt.is_blank:
            steps += [Step("blank", {"number": a.number, "origin": a.arrival.origin}) for a in attempts if a.is_blank]
        if (with_hindsight := book.with_hindsight(student)) and attempt not in with_hindsight:
            steps.append(Step("hindsight", {"attempts": len(with_hindsight)}))
    return steps


def _earned(
    book: Book, student: str, attempt: Attempt | None, most: float, steps: list[Step]
) -> tuple[float | None, State, Hold | None]:
    overrides = book.overrides_of(student, attempt)
    if not (overrides or book.doubt_about_owner(student, attempt)):
        if not attempt:
            return None, "missing", None
        if attempt.status == "graded" and not (attempt.by_hand or book.imported(student, attempt)):  # Most marks.
            return attempt.score, "graded", None
    result = book.result(student, attempt)
    if result.status != "graded":
        return None, "missing" if result.status == "missing" else "undecided", result.hold
    limits, hold = {check.id: check.max_score for check in result.checks} | {WHOLE: most}, None
    same_work = {a.hash for a in book.attempts[student] if a.is_same_work(attempt)} if attempt else {""}
    for item, override in ((item, overrides[item]) for item in limits if item in overrides):
        given = override.value
        if item == WHOLE:
            steps.append(Step("overridden", {"points": given.points, "reason": override.reason}))
        if given.submission not in same_work and not (WHOLE in overrides and book.leaves_override(student, attempt)):
            return result.score, "undecided", Hold("override_lapsed")
        if item != WHOLE and WHOLE in overrides:  # Its points count for nothing, whatever the maximum is now.
            continue
        if given.points > limits[item] and not given.extra_credit:
            return result.score, "undecided", Hold("override_too_high")
        if given.out_of and given.out_of <= given.points < limits[item]:
            hold = Hold("override_was_full", {"points": given.points, "max": limits[item]})
    if result.checks and WHOLE not in overrides and (gone := [item for item in overrides if item not in limits]):
        hold = Hold("override_orphaned", {"checks": gone})
    shifted = [check.id for check in result.checks if check.marking and check.marking.shifts]
    if shifted and WHOLE not in overrides:
        hold = hold or Hold("rubric_changed", {"questions": shifted})
    waiting = [check.id for check in result.checks if check.status == "awaiting_mark"]
    if waiting and WHOLE not in overrides:
        return result.score, "awaiting_mark", Hold("unmarked", {"questions": waiting})
    return result.score, "graded", hold


def _order_is_unknown(book: Book, student: str) -> bool:
    """Whether different work came both through our server and through an LMS that gives no times."""
    attempts = book.attempts.get(student, ())
    if len(attempts) < 2 or student in book.choices or book.rule == "best":
        return False
    work = [attempt for attempt in attempts if not attempt.is_blank]
    undated = [a for a in work if a.arrival.lms and (a.arrival.lateness == "late" or not book.timeline.time_of(a))]
    return any(ours.arrival.by_student and not ours.is_same_work(theirs) for ours in work for theirs in undated)


def _lateness(book: Book, attempt: Attempt, deadline: Deadline, slip_days_left: int) -> Lateness | None:
    """None if the time is unknown and matters. It lies between the LMS's due date and our first sight of it."""
    if (moment := book.timeline.time_of(attempt)) or not attempt.arrival.lateness:
        return deadline.assess(moment, slip_days_left)
    latest, after = attempt.stored_at, attempt.arrival.late_after
    earliest = min(after + timedelta(minutes=1), latest) if after else None
    best, worst = deadline.assess(earliest, slip_days_left), deadline.assess(latest, slip_days_left)
    return best if replace(best, units=0) == replace(worst, units=0) else None


def _penalty(lateness: Lateness, deadline: Deadline, earned: float, most: float, steps: list[Step]) -> float:
    if lateness.slip_days:
        steps.append(Step("slip_days", {"days": lateness.slip_days}))
    if not lateness.percent:
        return 0
    penalty = min(earned, float(exact(most) * exact(lateness.percent) / 100))
    facts = {"percent": float(lateness.percent), "max": most, "points": penalty}
    if lateness.percent == deadline.policy.cap:
        steps.append(Step("penalty_cap", facts))
    else:
        code = "penalty_after_slip_days" if lateness.slip_days else "penalty"
        steps.append(Step(code, facts | {"units": lateness.units, "unit": deadline.policy.per}))
    return penalty


def capped(book: Book, score: float, most: float, steps: list[Step]) -> float:
    """Return the score, lowered to the cap if the assignment is a resit."""
    cap = book.assignment.cap
    if not book.assignment.resit_of or score <= (highest := float(exact(most) * exact(cap) / 100)):
        return score
    steps.append(Step("resit_cap", {"percent": float(cap), "points": highest}))
    return highest


def _has_imported_penalty(book: Book, attempt: Attempt, deadline: Deadline) -> bool:
    if not (book.stored.imports.sets_penalties and deadline.due):
        return False
    moment = book.timeline.time_of(attempt)
    return moment > deadline.due if moment else bool(attempt.arrival.lateness)
