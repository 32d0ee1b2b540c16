"""`grade` and `regrade`."""

from __future__ import annotations

import json
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import By, Id, open_staff
from autograder.cli.terminal import progress, say
from autograder.kit.errors import count

if TYPE_CHECKING:
    from autograder.course.model import Assignment
    from autograder.workflows.grading import GradingOptions

Jobs = Annotated[int | None, typer.Option(min=1, help="How many at a time. Default: one for each core.")]
Unconfined = Annotated[bool, typer.Option("--unconfined", help="Let students' code do all that you can.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Grade on the Dask cluster at this address, as tls://host:8786.")
]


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
    from autograder.workflows.grading import grade_uploads

    started = time.monotonic()
    with open_staff(by, write=True) as staff:
        assignment, moment = staff.course.assignment(assignment_id), staff.moment(submitted) if submitted else None
        options = _options(assignment, jobs, unconfined, scheduler)
        summary = grade_uploads(
            staff.folder,
            staff.gradebook,
            assignment,
            path,
            options,
            staff.who,
            worksheet=worksheet,
            submitted_at=moment,
        )
        # Imported last, since no worker needs to wait for them.
        from autograder.cli.summary import say_summary
        from autograder.reports.tables import results_json

        if as_json:
            marks = sorted([*summary.marks, *summary.absent], key=lambda mark: mark.student)
            print(json.dumps(results_json(summary.term, assignment, marks, summary.max_score)))
        say_summary(assignment, summary, time.monotonic() - started, aside=as_json)


def regrade(
    assignment_id: Id,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show whose marks would change, and store nothing.")
    ] = False,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
    scheduler: Scheduler = None,
    by: By = "",
) -> None:
    """Grade the stored submissions again, and show whose marks change."""
    from autograder.cli.summary import say_changes
    from autograder.workflows.grading import preview_regrade
    from autograder.workflows.grading import regrade as regrade_stored

    with open_staff(by, write=True) as staff:
        assignment = staff.course.assignment(assignment_id)
        options = _options(assignment, jobs, unconfined, scheduler)
        if preview:
            say_changes(changes := preview_regrade(staff.folder, staff.gradebook, assignment, options).changes)
            return say(f"A regrade would change {count(len(changes), 'mark')}. Nothing was stored.")
        number, changes = regrade_stored(staff.folder, staff.gradebook, assignment, options, staff.who)
    say_changes(changes)
    say(f"Regraded {count(number, 'submission')}; {count(len(changes), 'mark')} changed. Old results are kept.")


def _options(
    assignment: Assignment, jobs: int | None, unconfined: bool, scheduler: str | None = None
) -> GradingOptions:
    from autograder.workflows.grading import GradingOptions

    local = GradingOptions(jobs, not unconfined, partial(progress, f"Grading {assignment.id}"))
    if scheduler is None:
        return local
    from autograder.integrations.dask.cluster import hire

    return replace(local, remote_workers=partial(hire, scheduler, jobs, local.confined))
