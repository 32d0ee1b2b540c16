"""What a student is told about an upload: where it stands, and what to do about a wrong file."""

from __future__ import annotations

from collections.abc import Sequence

from autograder.course.model import Assignment, Course
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.results import Hold, Result
from autograder.kit.errors import count, listed
from autograder.kit.results import format_points
from autograder.marks.book import Book
from autograder.marks.records import Mark
from autograder.marks.standing import Cost, Standing
from autograder.reports.wording import hold_words

_REASONS = {
    "practice": "This is practice, so it counts towards no grade.",
    "excused": "You are excused from this assignment, so {it} {does} not count.",
    "no_work": "{It} holds no work for this assignment, so it {does} not replace any that you hand in.",
    "past_cutoff": "{It} {does} not count, because it {comes} after your cut-off. Only an extension changes that.",
    "hindsight": "{It} {does} not count, because it {comes} late and your results were out already. "
    "Only an extension changes that.",
    "chosen": "{It} {does} not count, because staff have chosen which attempt does.",
    "passed_over": "{It} {does} not count, because this assignment counts your {rule} attempt.",
}
_SAVE = "Save your work, and hand in that file."
_PACK = "Make the zip again from your own files, and hand that in."
_ONE = "Hand in only the one that you want marked."
_ADVICE = {
    "untouched": "You may have chosen the copy that you downloaded. " + _SAVE,
    "foreign": "Check that this is the right assignment's page, and choose the file with your work for it.",
    **dict.fromkeys(("no_work", "no_notebook", "other_format", "not_code"), "Hand in the file that you wrote it in."),
    **dict.fromkeys(("empty", "empty_file", "damaged_notebook"), _SAVE),
    **dict.fromkeys(("several_works", "several_notebooks"), _ONE),
    **dict.fromkeys(("corrupt_zip", "corrupt_member", "password", "unusual_compression", "path_climbs"), _PACK),
}
# Why published results have no mark. Other holds are staff's own business.
_NO_MARK = {
    "ungraded": "It waits to be checked.",
    "outdated": "The checks have changed, and it waits to be checked again.",
    "override_lapsed": "Staff had set points by hand before this attempt came, so they must look at it.",
    "slip_days": "Its slip days depend on an earlier assignment, which staff have yet to settle.",
    "unknown_last": "You handed in both here and elsewhere, so staff must say which counts.",
    **dict.fromkeys(("flagged_late", "unknown_time", "imported_penalty"), "Staff must work out how late it was."),
}


def standing_words(standing: Standing, course: Course, assignment: Assignment, subject: str = "") -> list[str]:
    """Word an attempt's standing or, with a subject such as "An upload now", what it would be."""
    takes, lines = "It would take" if subject else "It takes", _own_standing(standing, course, assignment, subject)
    if standing.is_for_others:
        lines.append("You are excused from this assignment, so it is no part of your own grade.")
    return lines + [
        f"{takes} slip days from your late work on {course.assignment(name).title}, "
        f"which then loses up to {format_points(points)} point{'s' * (points != 1)}."
        for name, points in standing.losses_elsewhere
    ]


def _own_standing(standing: Standing, course: Course, assignment: Assignment, subject: str) -> list[str]:
    it, other = subject or "This attempt", standing.other
    does, counts, comes = ("would", "would count", "comes") if subject else ("does", "counts", "came")
    if standing.needs_choice and standing.outcome in ("counts", "passed_over"):
        choice = f"Staff must say whether {it.lower()} counts, as you handed in both here and elsewhere."
        return [choice, _lateness(standing)]
    if standing.outcome in _REASONS:
        rule = assignment.attempts or course.attempts
        words = _REASONS[standing.outcome].format(It=it, it=it.lower(), does=does, comes=comes, rule=rule)
        return [words + (f" Attempt {other} counts." if other else "")]
    counts += f" for {'the rest' if standing.is_for_others else 'all'} of {standing.group}" * bool(standing.group)
    if standing.outcome == "if_best":
        lines = [f"{it} {counts} if it is your best attempt, after any late penalty."]
    else:
        replaced = f", in place of attempt {other}" + f" from {standing.other_from}" * bool(standing.other_from)
        lines = [f"{it} {counts}{replaced * bool(other)}."]
    if standing.same_as:
        lines.append(f"It is the same work as attempt {standing.same_as}, so it keeps that attempt's time.")
    lines.append(_lateness(standing))
    if standing.ends_override:
        lines.append("Staff have set points by hand. Once new work counts, you have no mark until they look again.")
    if standing.leaves_reply_points:
        lines.append("The points from your appeal stay with the work that they were given for. New work starts afresh.")
    return lines


def sender_words(book: Book, student: str, attempt: Attempt) -> str:
    """Say to one member of a group who sent an attempt. Canvas names any member with a group's file."""
    if not (sender := book.sender(attempt)) or attempt.arrival.lms == "canvas":
        return "your group"
    return "you" if sender == student else book.names([sender])[0]


def cost_words(cost: Cost) -> str:
    """Word lateness in brief, for a list."""
    parts = [count(cost.slip_days, "slip day")] * bool(cost.slip_days) + [f"{cost.percent:g}% off"] * bool(cost.percent)
    return ", ".join(["late", *parts]) if cost.is_late or parts else "time unknown" if cost.is_unknown else "on time"


def problem_words(problem: Hold) -> str:
    """Say what is wrong with an upload, and what to do."""
    return f"{hold_words(problem)} {_ADVICE.get(problem.code, 'Put that right, and hand in again.')}"


def missing_words(missing: Sequence[str]) -> str:
    """Say which files an upload lacks, and what to do."""
    return (
        f"It lacks {listed(tuple(missing))}. An upload replaces the whole of an earlier one, so a file that it lacks "
        "earns nothing, even if you handed that in before. Hand in all your files together."
    )


def result_words(result: Result | None, assignment: Assignment) -> str:
    """Sum up what the student may see of a result before the results are out."""
    if not result:
        return "Your work is stored, and waits to be checked."
    if result.hold and result.hold.is_about_upload:
        return problem_words(result.hold)
    if result.status == "needs_attention":
        return f"Your work is stored. It could not be checked in full{'; staff will look' * assignment.graded}."
    public = [check for check in result.checks if check.public and not check.by_hand]
    passed = sum(check.status == "passed" for check in public)
    return f"{passed} of {count(len(public), 'public check')} passed." if public else "Your work is stored."


def no_mark_words(mark: Mark) -> str:
    """Say why work whose results are out has no mark, if it has none."""
    if mark.state == "awaiting_mark":
        return "A person has yet to mark a part of it, so these are the points so far."
    if mark.state != "undecided":
        return ""
    why = _NO_MARK.get(mark.hold.code if mark.hold else "", "Staff will look at it.")
    return f"There is no mark yet, which is not a zero. {why}"


def _lateness(standing: Standing) -> str:
    cost, slip_days_left = standing.cost, standing.slip_days_left
    if cost.is_unknown:
        return "Staff work out what its lateness costs."
    if cost.is_late and standing.is_for_others:
        return "It is late, which can cost them points or slip days."
    costs = []
    if cost.slip_days:
        costs.append(f"uses {count(cost.slip_days, 'slip day')} (leaving {slip_days_left - cost.slip_days})")
    if cost.percent:
        points = f"{format_points(cost.points)} point{'s' * (cost.points != 1)}, which is " if cost.points else ""
        costs.append(f"costs {points}{cost.percent:g}% of the maximum")
    elif cost.points:
        costs.append(f"costs {format_points(cost.points)} of its points")
    elif cost.is_late:
        costs.append("costs no points")
    return f"It is late: that {' and '.join(costs)}." if costs else "It is on time."
