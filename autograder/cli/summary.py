"""What `grade` and `regrade` say when they are done."""

from __future__ import annotations

import statistics
from functools import partial

from autograder.cli.terminal import say, short_path
from autograder.course.model import Assignment
from autograder.kit.cell_causes import FOR_STAFF
from autograder.kit.errors import count, listed
from autograder.kit.results import format_points
from autograder.marks.book import Book
from autograder.marks.records import Mark
from autograder.reports.feedback import feedback_folder
from autograder.reports.wording import check_change_words, hold_with_command, score_words
from autograder.workflows.grading import Change, Summary

_MOST_LISTED = 30


def say_summary(assignment: Assignment, summary: Summary, seconds: float, aside: bool) -> None:
    term, marks, tell = summary.term, summary.marks, partial(say, aside=aside)
    uploads = term.book(assignment).once_each(marks)
    scores = [mark.earned for mark in uploads if mark.earned is not None]
    source = f" from {summary.received.lms.title()}" if summary.received.lms else ""
    line = f"{assignment.id}: graded {len(scores)} of {count(len(uploads), 'upload')}{source} in {seconds:.1f} s."
    if scores:
        mean, median, best = map(format_points, (statistics.mean(scores), statistics.median(scores), summary.max_score))
        line += f" Mean {mean}, median {median}, out of {best}."
    tell(line, "green")
    for label, names in _lists(summary, term.book(assignment)).items():
        if names:
            tell(f"  {label} ({len(names)}): {listed(names, _MOST_LISTED)}")
    for cause, names in _worth_a_look(summary).items():
        tell(f"  Look at {listed(names, _MOST_LISTED)}: {cause}", "yellow")
    if unchecked := [mark.student for mark in marks if mark.state == "practice" and mark.score is None]:
        tell(f"  Practice that could not be checked ({len(unchecked)}): {listed(unchecked, _MOST_LISTED)}")
    if unmarked := sum(mark.state == "awaiting_mark" for mark in uploads):
        tell(f"  Awaiting a mark ({unmarked}): autograder sheet {assignment.id} --output marks.xlsx")
    unclaimed = [term.mark(assignment, label) for label in term.book(assignment).unclaimed]
    left_out = [mark for mark in summary.absent if mark.hold and mark.hold.code == "which_group"]
    waiting = {mark.student: mark for mark in [*marks, *unclaimed, *left_out] if mark.needs_a_person}
    if waiting := {s: mark for s, mark in waiting.items() if mark.hold and mark.hold.code != "may_own"}:
        tell(f"  Needs a person ({len(waiting)}):", "yellow")
        for student, mark in waiting.items():
            tell(f"    {student}: {hold_with_command(mark.hold, mark)}")
    for notice in term.notices([]):
        tell(f"  {hold_with_command(notice)}", "yellow")
    if summary.changes:
        tell(f"  Earlier work was graded again, and {count(len(summary.changes), 'mark')} changed:", "yellow")
        say_changes(summary.changes, "    ", aside)
    tell(f"  Feedback: {short_path(feedback_folder(term.course, assignment))}")


def say_changes(changes: list[Change], indent: str = "", aside: bool = False) -> None:
    for change in changes:
        before, after = score_words(*change.scores.before), score_words(*change.scores.after)
        say(f"{indent}{change.mark.student}: {before} -> {after}", "yellow", aside=aside)
        for reason in [
            *(check_change_words(*pair) for pair in change.checks),
            hold_with_command(change.mark.hold, change.mark),
        ]:
            if reason:
                say(f"{indent}    {reason}", aside=aside)


def _lists(summary: Summary, book: Book) -> dict[str, list[str]]:
    marks, timeline, fresh = summary.marks, book.timeline, set(summary.received.submissions)

    def is_late(mark: Mark) -> bool:
        return bool(mark.attempt and timeline.is_late(mark.student, book.first_of(mark.student, mark.attempt)))

    # These are a TA's own files, which came with no time of their own.
    undated = [
        mark
        for mark in marks
        if mark.attempt and mark.attempt.id in fresh and not is_late(mark)
        if mark.attempt.arrival.corrects or not (mark.attempt.arrival.lms or timeline.time_of(mark.attempt))
        if timeline.deadline(mark.student).is_late(mark.attempt.stored_at) and not mark.needs_a_person
    ]
    return {
        "Groups": sorted({mark.group for mark in marks if mark.group}),
        "Nothing handed in": [mark.student for mark in summary.absent if mark.state == "missing"],
        "No longer on the roster": [m.student for m in marks if book.owner_of(m.student).kind == "leaver"],
        "Graded, though only a draft": summary.received.drafts,
        f"Given a later due date by {summary.received.lms.title()}": summary.received.extended,
        "Late": [mark.student for mark in marks if mark.state != "missing" and is_late(mark)],
        "After the cut-off": [mark.student for mark in marks if mark.state == "missing"],
        "Undated, and so taken as on time, though the due date has passed": [mark.student for mark in undated],
        "The attempt that counts": [
            f"{mark.student} ({step.facts['number']} of {step.facts['of']})"
            for mark in marks
            for step in mark.steps
            if step.code == "counts"
        ],
        "Passed over, as it holds no work": [
            f"{mark.student} (attempt {step.facts['number']})"
            for mark in marks
            for step in mark.steps
            if step.code == "blank"
        ],
        "Ignored, as they are nobody's": summary.received.strays,
    }


def _worth_a_look(summary: Summary) -> dict[str, list[str]]:
    """Return the students of each cause for which staff may want to change a mark, or install a package."""
    found: dict[str, list[str]] = {}
    for mark in (mark for mark in summary.marks if not mark.needs_a_person and mark.state != "practice"):
        result = summary.term.result(mark)
        lost = [check.cause for check in result.checks if check.cause]
        causes = [note.cause for note in result.notes if note.cause.code in FOR_STAFF]
        causes += [cause for cause in lost if cause.code in ("process_limit", "thread_limit")]
        words = [str(cause) for cause in causes]
        errors = {cause.facts.get("error") for cause in [*lost, *(note.cause for note in result.notes)]}
        if lost and "ModuleNotFoundError" in errors:
            words.append("The work lost points, and imports a package that is not installed here.")
        for text in dict.fromkeys(words):
            found.setdefault(text, []).append(mark.student)
    return found
