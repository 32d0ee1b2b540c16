"""The words for holds, steps and marks, which are codes with facts until they are shown."""

from __future__ import annotations

import shlex
import string
from datetime import datetime
from typing import Any

from autograder.course.model import Course
from autograder.gradebook.results import Hold
from autograder.kit.errors import count, listed
from autograder.kit.results import STATUS_WORDS, CheckResult, format_points
from autograder.languages.unusable import Unusable
from autograder.marks.records import Mark, Step

_HOLDS = {
    "ungraded": "It has not been graded yet.",
    "outdated": "The checks have changed, and this work has yet to be graded by the new ones.",
    "fault": "A fault of the grader: {detail}",
    "broken_checks": "A fault of the grader: the reference does not pass every check. {details}",
    "not_judged": "{details}",
    "recorded_fault": "{text}",
    "namesake": "Whose is this? It fits {candidates}.",
    "unclaimed": "It is not on the roster, so it counts for nobody.",
    "may_own": "The upload {label} may be theirs.",
    "may_be_lost": "They may have work under `{old}`, which is no longer in the course.",
    "which_group": "The list of groups has them in {group}, but the work that was handed in does not. Which is right?",
    "unknown_last": "It is not known whether the LMS's upload or ours came last.",
    "flagged_late": "It is flagged late, and the penalty depends on the time.",
    "unknown_time": "It is not known when this was handed in.",
    "imported_penalty": "It is late, and only nbgrader runs your late plugin. Autograde it there, or override it.",
    "slip_days": "Its slip days depend on {earlier}, which is undecided.",
    "override_lapsed": "A new submission came after an override. Give or remove it again.",
    "override_too_high": "An override is now above the maximum. Give or remove it again.",
    "override_was_full": "An override of {points} was full marks, but the maximum is now {max}. Is it still right? "
    "Give or remove it again.",
    "override_orphaned": "An override is for {checks}, which is no longer a check. Remove it, and give it anew.",
    "unmarked": "Awaits a mark for {questions}.",
    "appeal": "An appeal about “{title}” waits for a reply.",
    "rubric_changed": "The rubric of {questions} has changed since it was marked. Is the mark still right?",
    # What holds a final grade back.
    "nobody_graded": "not graded for anyone yet",
    "still_open": "not handed in, and its deadline has not passed",
    "no_due_date": "not handed in, and it has no due date",
    "no_exam_mark": "no mark in {file}",
    "resit_open": "the mark of its resit, {resit}, is not settled",
    "nothing_counts": "nothing counts",
    # Why model solutions cannot be shown.
    "no_cutoff": "It has no cut-off, so students can hand in at any time.",
    "not_due": "Its due date has not passed.",
    "late_window": "Students can still hand in late, with slip days or a penalty.",
    "extended": "An extension or accommodation still lets {students} hand in.",
    "same_checks_open": "{other} has the same solutions, and students can still hand that in.",
    # Notices about a whole assignment or course.
    "checks_changed": "The checks of {assignment} have changed since it was graded, so its marks may change.",
    "unclaimed_work": "{assignment} has work that is nobody's yet: {labels}.",
    "lms_differs": "The LMS does not have what it should for {marks:mark}.",
    "lms_fails": "Its marks cannot be sent to the LMS.",
    "download_waits": "A download of {assignment} is not graded to its end yet, so its marks are not all there.",
    "lost_work": "The gradebook holds the work of {students:student} under `{old}`, which is no longer in the course.",
    "no_section": "{assignment} has no date for the section of {students}, so they have its latest. Look at the "
    "roster's column Section.",
    "large_groups": "In {assignment}, {names} has more than {most} members, so it is no group. Correct the list.",
    "no_groups": "{assignment} takes its groups from the roster's column `{column}`, but that is missing or empty, so "
    "everyone works alone.",
    "resit_after_solutions": "{assignment} is a resit of work whose model solutions were published, so students may "
    "have the answers.",
    "bad_exam_file": "No final grade can be worked out. {detail}",
    "extra_row": "{file}, row {row}: `{who}` is nobody in this course, so the row was skipped.",
}
_MATCH_OR_DISMISS = "autograder match {0} STUDENT, or autograder dismiss {{assignment}} {0}"
_GIVE_TIME = 'autograder time {assignment} {student} "YYYY-MM-DD HH:MM"'
_REGRADE = "autograder regrade {assignment}"
_RENAME_OR_DISMISS = "autograder rename {old} NEW_ID, or autograder dismiss {old}"
# What settles each, for a terminal. The site has forms in their place.
_COMMANDS = {
    **dict.fromkeys(("ungraded", "outdated", "checks_changed", "fault"), _REGRADE),
    "broken_checks": f"mend the check or install what it lacks, then {_REGRADE}",
    **dict.fromkeys(("namesake", "unclaimed"), _MATCH_OR_DISMISS.format("{student}")),
    "unclaimed_work": _MATCH_OR_DISMISS.format("LABEL"),
    "not_judged": "read the work with autograder show {assignment} {student}, then grade a corrected file or override",
    "unknown_last": "autograder choose {assignment} {student} NUMBER",
    **dict.fromkeys(("flagged_late", "unknown_time"), _GIVE_TIME),
    "rubric_changed": "autograder mark {assignment} {student} QUESTION --lines NUMBERS, or the site's rubric page",
    "download_waits": "keep autograder serve running until it is done",
    "which_group": "autograder group {assignment} {student} {group}, or name another group, or give --alone",
    "no_groups": "fill in that column, or run autograder groups {assignment} FILE",
    "lost_work": _RENAME_OR_DISMISS,
    "no_cutoff": "set `cutoff` in course.yml, or c.Autograder.cutoff_days in an nbgrader course's nbgrader_config.py",
}
_STEPS = {
    "checks_changed": "The checks have changed since this was graded, so the mark may change.",
    "extended": "The due date was extended to {time}.",
    "accommodated": "With {days:extra day}, it is due on {time}.",
    "group": "The group {group} hands in together: {members}.",
    "group_due": "The latest due date of any member holds for the group: {time}.",
    "group_due_slip_days": "The latest due date of any member holds for the group: {time}. Each member spends their "
    "own slip days.",
    "group_page": "This is the score of the group's work. Lateness and decisions about one member are not in it.",
    "counts": "Attempt {number} of {of} counts.",
    "blank": "Attempt {number} ({origin}) holds no work for this assignment, so it was passed over.",
    "hindsight": "{attempts:attempt} came late, when the results were out already.",
    "same_work": "The same work was handed in before, so it keeps its first time.",
    "excused": "Excused: this assignment does not count.",
    "practice": "This is practice: it counts towards no grade.",
    "unchecked": "The work could not be checked in full. {hold}",
    "nothing": "Nothing was handed in.",
    "overridden": "Staff set the score to {points}: {reason}",
    "override_stands": "The upload holds no work or came after the cut-off, so it does not change that score.",
    "resit_cap": "A resit counts up to {percent}%, which is {points} points.",
    "past_cutoff": "It came after the cut-off of {time}, so it does not count.",
    "slip_days": "It was late, and used {days:slip day}.",
    "penalty": "Late by {units:{unit}}: {percent}% of {max} points, {outcome}.",
    "penalty_after_slip_days": "Late by {units:{unit}} more: {percent}% of {max} points, {outcome}.",
    "penalty_cap": "Late: {percent}% of {max} points, {outcome}.",
    "imported_penalty": "Late: {points} off.",
}


class _Words(string.Formatter):
    """Writes points and lists as people do. `{n:day}` is "1 day" or "2 days"."""

    def format_field(self, value: Any, noun: str) -> str:
        if isinstance(value, list | tuple):
            return listed(value)
        return count(value, noun) if noun else format_points(value) if isinstance(value, float) else str(value)


def hold_words(hold: Hold | None) -> str:
    if not hold:
        return ""
    if hold.is_about_upload:
        return str(Unusable(hold.code, **hold.facts))
    words = _Words().format(_HOLDS[hold.code], **hold.facts)
    is_moodle = hold.code == "unknown_time" and hold.facts["lms"] == "moodle"
    return words + " Moodle's worksheet has the time: grade again with that." * is_moodle


def hold_with_command(hold: Hold | None, mark: Mark | None = None) -> str:
    """Word a hold for a terminal, with the command that settles it."""
    if not hold or hold.code not in _COMMANDS:
        return hold_words(hold)
    names = {**({"assignment": mark.assignment, "student": mark.student} if mark else {}), **hold.facts}
    command = _COMMANDS[hold.code].format_map({name: shlex.quote(str(value)) for name, value in names.items()})
    words = hold_words(hold)
    return f"{words}{'.' * (words[-1] not in '.?')} To settle it: {command}"


def step_words(step: Step, course: Course) -> str:
    facts = {name: course.format_time(v) if isinstance(v, datetime) else v for name, v in step.facts.items()}
    if hold := step.facts.get("hold"):  # Any other hold may name a hidden check.
        facts["hold"] = hold_words(hold) if hold.is_about_upload else ""
    if step.code == "imported_penalty" and not facts["points"]:
        return "It was late, but no points are taken off."
    if step.code.startswith("penalty"):
        facts["outcome"] = _taken_off(step.facts["points"], step.facts["max"] * step.facts["percent"] / 100)
    return _Words().format(_STEPS[step.code], **facts).strip()


def _taken_off(points: float, in_full: float) -> str:
    if not points:
        return "but there are no points to take off"
    if points < in_full - 1e-6:
        return f"but only {format_points(points)} off, as a score cannot go below 0"
    return f"so {format_points(points)} off"


def score_words(points: float | None, most: float) -> str:
    return "no mark" if points is None else f"{format_points(points)} of {format_points(most)}"


def check_change_words(before: CheckResult | None, after: CheckResult | None, *, by_title: bool = False) -> str:
    """Word what a regrade did to one check."""
    old, new = (c and f"{STATUS_WORDS[c.status]} ({format_points(c.score) or 'no score'})" for c in (before, after))
    name = next(check.title.rstrip(".") if by_title else check.id for check in (after, before) if check)
    if before and after:
        worth = f", and is now worth {format_points(after.max_score)}" if after.max_score != before.max_score else ""
        return f"{name}: {old} -> {new}{worth}"
    return f"{name} is new: {new}" if after else f"{name} was removed"


def mark_words(mark: Mark) -> str:
    """Word where a mark stands, in a few words."""
    if mark.score is not None:
        return score_words(mark.score, mark.max_score)
    if mark.state == "awaiting_mark":
        return f"{score_words(mark.so_far, mark.max_score)} so far"
    if mark.state == "excused":
        return "excused"
    return "no mark yet" if mark.attempt else "nothing handed in"
