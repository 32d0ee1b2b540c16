"""`grade` and `regrade`."""

from __future__ import annotations

import json
import statistics
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, Id, open_staff
from autograder.cli.terminal import progress, say, short_path
from autograder.kit.errors import count
from autograder.kit.results import format_points

if TYPE_CHECKING:
    from autograder.course.model import Assignment
    from autograder.workflows.grading import GradingOptions, Summary

Jobs = Annotated[int | None, typer.Option(min=1, help="How many at a time. Default: one for each core.")]
Unconfined = Annotated[bool, typer.Option("--unconfined", help="Let students' code do all that you can.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Grade on the Dask cluster at this address, as tls://host:8786.")
]
_MOST_LISTED = 30


def grade(
    assignment_id: Id,
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="An LMS's download, or a folder or zip of <student>/<files>.")
    ],
    jobs: Jobs = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    worksheet: Annotated[Path | None, typer.Option(help="Moodle's grading worksheet for this assignment.")] = None,
    submitted: Annotated[str, typer.Option(help="When the work in a plain folder was handed in.")] = "",
    unconfined: Unconfined = False,
    scheduler: Scheduler = None,
    by: By = "",
) -> None:
    """Grade submissions, store the results and write feedback."""
    from autograder.reports.tables import results_json
    from autograder.workflows.grading import grade_path

    started = time.monotonic()
    with open_staff(by, write=True) as desk:
        assignment, moment = desk.course.assignment(assignment_id), desk.moment(submitted) if submitted else None
        how = means(assignment, jobs, unconfined, scheduler)
        summary = grade_path(
            desk.course, desk.gradebook, assignment, path, how, who=desk.who, worksheet=worksheet, submitted_at=moment
        )
        if as_json:
            marks = sorted([*summary.marks, *summary.absent], key=lambda mark: mark.student)
            print(json.dumps(results_json(summary.term, assignment, marks, summary.max_score)))
        summarise(assignment, summary, time.monotonic() - started, aside=as_json)


def regrade(assignment_id: Id, jobs: Jobs = None, unconfined: Unconfined = False, scheduler: Scheduler = None) -> None:
    """Grade the stored submissions again, and show whose marks change."""
    from autograder.workflows.grading import regrade as regrade_stored

    with open_staff(write=True) as desk:
        assignment = desk.course.assignment(assignment_id)
        how = means(assignment, jobs, unconfined, scheduler)
        number, changes = regrade_stored(desk.course, desk.gradebook, assignment, how)
    for change in changes:
        before, after = (format_points(points) or "no mark" for points in (change.before, change.after))
        say(f"{change.student}: {before} -> {after}", "yellow")
        for reason in change.reasons:
            say(f"    {reason}")
    say(f"Regraded {count(number, 'submission')}; {count(len(changes), 'mark')} changed. Old results are kept.")


def means(assignment: Assignment, jobs: int | None, unconfined: bool, scheduler: str | None = None) -> GradingOptions:
    from autograder.workflows.grading import GradingOptions

    local = GradingOptions(jobs, not unconfined, partial(progress, f"Grading {assignment.id}"))
    if scheduler is None:
        return local
    from autograder.integrations.dask.cluster import hire

    return replace(local, hire=partial(hire, scheduler, jobs, local.confined))


def summarise(assignment: Assignment, summary: Summary, seconds: float, aside: bool = False) -> None:
    from autograder.reports.feedback import feedback_folder

    term, marks = summary.term, summary.marks
    scores = [mark.earned for mark in marks if mark.earned is not None]
    source = f" from {summary.lms.title()}" if summary.lms else ""
    line = f"{assignment.id}: graded {len(scores)} of {count(len(marks), 'upload')}{source} in {seconds:.1f} s."
    if scores:
        mean, median, best = map(format_points, (statistics.mean(scores), statistics.median(scores), summary.max_score))
        line += f" Mean {mean}, median {median}, out of {best}."
    say(line, "green", aside=aside)
    sheet = term.sheet(assignment)
    attempts = sheet.attempts
    lists = {
        "Nothing handed in": [mark.student for mark in summary.absent if mark.state == "missing"],
        "Not on the roster": [
            m.student for m in marks if term.roster and m.student not in term.roster and m.state != "undecided"
        ],
        "Late": [m.student for m in marks if m.state != "missing" and sheet.came_late(m)],
        "After the cut-off": [m.student for m in marks if m.state == "missing"],
        "The attempt that counts": [
            f"{m.student} ({attempts[m.student].index(m.attempt) + 1} of {m.attempts})"
            for m in marks
            if m.attempt and m.attempts > 1
        ],
        "Ignored, as they are nobody's": summary.strays,
    }
    for label, names in lists.items():
        if names:
            more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
            say(f"  {label} ({len(names)}): {', '.join(names[:_MOST_LISTED])}{more}", aside=aside)
    if unmarked := sum(mark.state == "awaiting_mark" for mark in marks):
        say(f"  Awaiting a mark ({unmarked}): autograder sheet {assignment.id} --output marks.xlsx", aside=aside)
    if waiting := [mark for mark in marks if mark.state == "undecided"]:
        say(f"  Needs a person ({len(waiting)}):", "yellow", aside=aside)
        for mark in waiting:
            say(f"    {mark.student}: {mark.reason}", aside=aside)
    say(f"  Feedback: {short_path(feedback_folder(term.course, assignment))}", aside=aside)
