"""What is to be sent to the LMS, as pure functions of today's mark, of what was sent, and of what the LMS has."""

from __future__ import annotations

from datetime import datetime
from typing import Literal, NamedTuple

from msgspec.structs import replace

from autograder.gradebook.deliveries import BLANK, UNSHOWN, Delivery, Found, Grade

State = Literal[
    "conflict", "refused", "withdrawn", "outdated", "waiting", "no_account",
    "kept", "left", "sent", "removed", "nothing"
]  # fmt: skip
Choice = Literal["ours", "theirs", "retry", "remove", "leave"]

# An `outdated` mark is not among these, as the inbox has what holds it.
NEED_A_PERSON: tuple[State, ...] = ("conflict", "refused", "withdrawn")
CHOICES: dict[State, tuple[Choice, ...]] = {
    "conflict": ("ours", "theirs"),
    "refused": ("retry", "theirs"),
    "withdrawn": ("remove", "leave"),
    "outdated": ("remove",),
    "kept": ("ours",),
    "left": ("remove",),
}
MOST_FAILURES = 5
# An LMS may keep only two decimals.
_ROUNDING = 0.00501


class Wanted(NamedTuple):
    """What the LMS should have for a student. BLANK is no grade, and None is whatever it has now."""

    grade: Grade | None
    why: Literal["graded", "missing", "excused", "not_due", "no_work", "undecided", "unpublished", "practice"]
    submitted_at: datetime | None = None


def target(wanted: Wanted, delivery: Delivery) -> Grade | None:
    """Return the grade to bring the LMS to, or None if it is to be left alone."""
    grade = BLANK if wanted.grade is None and delivery.meanwhile == "remove" else wanted.grade
    return None if grade == BLANK != delivery.mark and not last_sent(delivery) else grade


def last_sent(delivery: Delivery) -> Grade | None:
    """Return the latest score of ours that the LMS may have."""
    return next((grade for grade in reversed(delivery.ours) if grade.score is not None), None)


def state_of(wanted: Wanted, delivery: Delivery) -> State:
    if (grade := target(wanted, delivery)) is None:
        if not last_sent(delivery):
            return "nothing"
        return "left" if delivery.meanwhile else "outdated" if wanted.why == "undecided" else "withdrawn"
    if delivery.mark != grade or delivery.state == "sending":
        return "waiting"
    return "removed" if delivery.state == "sent" and grade == BLANK else delivery.state


def in_lms(state: State, delivery: Delivery) -> Grade | None:
    """Return what the LMS has, as far as we know."""
    is_unread = delivery.state == "sending" and state in ("withdrawn", "outdated", "left")
    return last_sent(delivery) if is_unread else delivery.found.grade


def due_at(wanted: Wanted, delivery: Delivery) -> float:
    """Return when a mark that waits may be tried. A new one need not wait for the failures of the old."""
    return delivery.retry_at if delivery.mark == target(wanted, delivery) else 0


def reconciled(delivery: Delivery, mark: Grade, maximum: float, found: Found, now: float) -> Delivery:
    """Return how a mark stands, given what the LMS has just shown. It is to be sent if its state is `sending`."""
    old, scaled, shown = delivery, _scaled(mark, maximum), found.grade
    if (old.mark, old.scaled) != (mark, scaled):
        old = replace(_afresh(old), mark=mark, scaled=scaled, chosen_by=old.chosen_by * (old.state == "sending"))
    new = replace(old, found=found, is_accepted=False)
    if old.state == "sent" and shown == old.found.grade:
        return new
    # Canvas keeps the points when a column's maximum changes, and goes on showing the old maximum.
    has_arrived = _is_same(shown, scaled) and (old.is_accepted or shown.maximum == scaled.maximum)
    is_still_empty = scaled.score == 0 and shown == old.found.grade == UNSHOWN
    if has_arrived or (old.is_accepted and not is_still_empty and any(_is_same(shown, f) for f in _forms(scaled))):
        return replace(_afresh(new), state="sent", replaces=None, ours=tuple(dict.fromkeys((shown, scaled))))
    if old.state in ("kept", "refused") and shown == old.found.grade:
        return new
    if old.is_accepted and shown == old.found.grade:  # Moodle answers yes for a grade that is overridden there.
        return failed(new, "", now, 2)
    # After a change of maximum, an LMS has either the same share or the same points.
    is_ours = any(_is_same(shown, g) or (g.score is not None and shown.score == g.score) for g in (*old.ours, scaled))
    if found == old.replaces or (is_ours and found.comment in ("", old.comment)):
        return replace(new, state="sending")
    return replace(_afresh(new), state="conflict", replaces=None, chosen_by="")


def about_to_send(delivery: Delivery, read_at: float, changed_at: float) -> Delivery:
    """Return what to store before a score goes out, so that it is known for ours whatever becomes of the answer.

    The score is dated to when the column was read, so Moodle refuses it if a teacher has changed the grade since.
    `changed_at` is when the LMS says that its grade last changed, by its own clock.
    """
    found = delivery.found
    return replace(
        delivery,
        ours=(*(grade for grade in delivery.ours if grade not in _forms(delivery.scaled)), *_forms(delivery.scaled)),
        timestamp=int(max(read_at, delivery.timestamp, changed_at)) + 1,
        comment=delivery.comment if found.grade == UNSHOWN else found.comment,
    )


def failed(delivery: Delivery, problem: str, now: float, most_failures: float) -> Delivery:
    """Return the delivery after a try that failed. It is given up once it has failed that often."""
    failures = delivery.failures + 1
    state = "refused" if failures >= most_failures else "sending"
    return replace(delivery, state=state, problem=problem, failures=failures, retry_at=now + pause(failures))


def pause(failures: int) -> float:
    """Return the seconds to wait after this many failures in a row."""
    return float(min(5 * 4 ** min(failures - 1, 4), 600))


def chosen(delivery: Delivery, choice: Choice, who: str) -> Delivery:
    """Return the delivery after a choice of staff, which holds only for the entry in the LMS that they saw."""
    delivery = replace(delivery, chosen_by=who)
    if choice == "remove" or choice == "leave":
        return replace(_afresh(delivery) if choice == "remove" else delivery, meanwhile=choice)
    if choice == "theirs":
        ours = delivery.ours if delivery.found.grade in delivery.ours else (BLANK,)
        return replace(_afresh(delivery), state="kept", ours=ours, replaces=None)
    return replace(_afresh(delivery), replaces=delivery.found if choice == "ours" else delivery.replaces)


def resumed(delivery: Delivery) -> Delivery:
    """Return the delivery once there is a mark to send again."""
    return replace(delivery, meanwhile="", chosen_by="")


def _afresh(delivery: Delivery) -> Delivery:
    return replace(delivery, state="sending", is_accepted=False, failures=0, retry_at=0, problem="")


def _scaled(mark: Grade, maximum: float) -> Grade:
    if mark.score is None or maximum <= 0:
        return mark
    return Grade(round(mark.score * maximum / mark.maximum, 5), maximum)


def _forms(grade: Grade) -> tuple[Grade, ...]:
    """Return each way in which an LMS may show this grade, and last the grade itself."""
    if not grade.score:  # On some databases, Moodle shows a 0 as no score.
        return UNSHOWN, grade
    return (Grade(grade.maximum, grade.maximum), grade) if grade.score > grade.maximum else (grade,)


def _is_same(shown: Grade, grade: Grade) -> bool:
    if shown.score is None or grade.score is None:
        return shown == grade
    return abs(shown.score - grade.score * (shown.maximum / grade.maximum if shown.maximum else 1)) <= _ROUNDING
