"""Grading a download or folder, and grading again from what is stored."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.course.model import Assignment, Course
from autograder.gradebook.results import Result
from autograder.gradebook.store import Arrival, Gradebook, Submission
from autograder.grading.answer_key import AnswerKey
from autograder.grading.batch import Batch
from autograder.grading.pool import Worker, core_count, local_workers
from autograder.grading.secrets import require_confinement
from autograder.integrations.lms.downloads import read_download
from autograder.integrations.nbgrader.cells.master import Master
from autograder.integrations.nbgrader.submitted import split_submitted
from autograder.kit.errors import UserError
from autograder.kit.results import format_points
from autograder.languages.unusable import Unusable
from autograder.marks.book import Book
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.reports.feedback import update_feedback
from autograder.submissions.entries import Reader
from autograder.submissions.uploads import Upload, open_batch, split_by_folder
from autograder.workflows.courses import read_solution

# Given how many there are to grade, it yields a function to call after each.
Progress = Callable[[int], contextlib.AbstractContextManager[Callable[[], None]]]
_ENOUGH_TO_TELL = 3


@dataclass(frozen=True)
class GradingOptions:
    """How to run a batch."""

    jobs: int | None = None
    confined: bool = True
    progress: Progress = lambda total: contextlib.nullcontext(lambda: None)
    # Given the solution and how many there are to grade, it yields workers elsewhere. None for this machine's.
    hire: Callable[[AnswerKey, int], contextlib.AbstractContextManager[list[Worker]]] | None = None


@dataclass(frozen=True)
class Summary:
    term: Term
    max_score: float
    lms: str
    # Of those in this batch.
    marks: list[Mark]
    # Of those on the roster for whom nothing is stored.
    absent: list[Mark]
    strays: list[str]


@dataclass(frozen=True)
class Change:
    student: str
    before: float | None
    after: float | None
    reasons: list[str]


def grade_path(
    course: Course,
    gradebook: Gradebook,
    assignment: Assignment,
    path: Path,
    means: GradingOptions,
    *,
    who: str,
    worksheet: Path | None = None,
    submitted_at: datetime | None = None,
) -> Summary:
    term, solution = Term(course, gradebook), read_solution(course, assignment)
    with open_batch(path) as entries:
        collected = split_submitted(entries, path, course.root, solution) if isinstance(solution, Master) else None
        download = None
        if collected is None:
            download = read_download(entries, course, assignment, term.roster, term.matches, worksheet)
        if download and submitted_at:
            raise UserError("--submitted is for a plain folder. For one upload in a download, use `autograder time`.")
        if worksheet and not (download and download.lms == "moodle"):
            raise UserError(f"A worksheet goes with a download from Moodle, and {path.name} is not one.")
        if download:
            uploads, strays = download.uploads, download.strays
        elif collected is None:
            uploads, strays = split_by_folder(entries, path, assignment.id, term.roster)
        else:
            uploads, strays = collected, []
        if not uploads and not term.roster:
            raise UserError(f"{path.name} holds no submissions. It should hold a folder for each student.")
        if collected is None:
            _refuse_another_assignments(uploads, course, assignment)
        sheet = term.sheet(assignment)
        submissions = (_read(upload, sheet, term, submitted_at) for upload in uploads)
        max_score = _grade(course, gradebook, solution, submissions, len(uploads), means, [path], again=False)
    if worksheet:
        value = {"name": worksheet.name, "blob": gradebook.put_blob(worksheet.read_bytes())}
        gradebook.decisions.add("worksheet", value, who, assignment=assignment.id)
    term = Term(course, gradebook, term.roster)
    students = sorted({term.matches.get(upload.student, upload.student) for upload in uploads})
    update_feedback(term, assignment, students)
    marks = term.marks(assignment)
    absent = [mark for mark in marks.values() if not mark.attempt]
    return Summary(term, max_score, download.lms if download else "", [marks[s] for s in students], absent, strays)


def regrade(
    course: Course, gradebook: Gradebook, assignment: Assignment, means: GradingOptions
) -> tuple[int, list[Change]]:
    """Every stored attempt, since a new date can make another one count. Returns how many, and whose marks changed."""
    before = Term(course, gradebook)
    old_marks, attempts = before.marks(assignment), gradebook.attempts(assignment.id)
    if not attempts:
        raise UserError(f"Nothing has been handed in for {assignment.id}, so there is nothing to regrade.")
    solution = read_solution(course, assignment)
    _grade(
        course,
        gradebook,
        solution,
        (gradebook.submission(a.id) for a in attempts),
        len(attempts),
        means,
        [],
        again=True,
    )
    after = Term(course, gradebook, before.roster)
    update_feedback(after, assignment)
    changes = []
    for student, old in old_marks.items():
        new = after.mark(assignment, student)
        if old.attempt and (old.earned, old.score, old.state) != (new.earned, new.score, new.state):
            reasons = _differences(before.result(old), after.result(new))
            changes.append(Change(student, _so_far(old), _so_far(new), reasons + [new.reason] * bool(new.reason)))
    return len(attempts), changes


def _grade(
    course: Course,
    gradebook: Gradebook,
    solution: AnswerKey,
    submissions: Iterable[Submission],
    number: int,
    means: GradingOptions,
    secrets: list[Path],
    again: bool,
) -> float:
    with (
        means.hire(solution, number)
        if means.hire
        else _hire_here(solution, number, means, [course.root, *secrets]) as workers,
        Batch(solution, workers, means.confined) as batch,
        means.progress(number) as advance,
    ):
        batch.grade(submissions, gradebook, advance, again=again)
    return batch.max_score


@contextlib.contextmanager
def _hire_here(solution: AnswerKey, number: int, means: GradingOptions, secrets: list[Path]) -> Iterator[list[Worker]]:
    if means.confined:
        require_confinement(solution, secrets)
    yield local_workers(solution, means.confined, max(1, min(means.jobs or core_count(), number)))


def _refuse_another_assignments(uploads: list[Upload], course: Course, assignment: Assignment) -> None:
    """Stored by mistake, each of its uploads would become somebody's latest attempt."""

    def holding(name: str) -> int:
        named = re.compile(rf"{re.escape(name)}(?!\w).*(\.py|\.ipynb|\.zip)$", re.IGNORECASE)
        return sum(any(named.match(entry.parts[-1]) for entry in upload.entries) for upload in uploads)

    if len(uploads) < _ENOUGH_TO_TELL or 4 * holding(assignment.id) > len(uploads):
        return
    for other in course.assignments:
        if 2 * (number := holding(other.id)) > len(uploads):
            raise UserError(
                f"This looks like the work for {other.id}, not {assignment.id}: {number} of its {len(uploads)} "
                f"uploads are named after {other.id}. Nothing was stored."
            )


def _read(upload: Upload, sheet: Book, term: Term, submitted_at: datetime | None) -> Submission:
    student = term.matches.get(upload.student, upload.student)
    moment = upload.submitted_at or submitted_at
    late_after = sheet.usual_deadline.due if upload.lateness == "late" else None
    arrival = Arrival(
        upload.origin, upload.lms, upload.candidates, moment, upload.lateness, late_after, upload.sequence
    )
    if not (upload.lms or moment) and student in sheet.attempts:
        # It puts right the attempt that holds the mark up or, if none does, the last.
        counted = term.mark(sheet.assignment, student).attempt
        corrected = counted if counted and counted.status == "needs_attention" else sheet.attempts[student][-1]
        candidates = corrected.arrival.candidates if corrected.student == student else ()
        arrival = msgspec.structs.replace(
            corrected.arrival, submitted_at=sheet.time_of(corrected), candidates=candidates, is_correction=True
        )
    try:
        files, problem = Reader().read(upload.entries), upload.problem
    except Unusable as error:
        files, problem = {}, str(error)
    return Submission(sheet.assignment.id, upload.label or upload.student, files, arrival, problem)


def _so_far(mark: Mark) -> float | None:
    return mark.earned if mark.score is None else mark.score


def _differences(before: Result, after: Result) -> list[str]:
    old, new = ({check.id: check for check in result.checks} for result in (before, after))
    differences = [f"{name} was removed" for name in old if name not in new and new]
    for name, check in new.items():
        now = f"{check.status} ({format_points(check.score) or 'no score'})"
        if name not in old:
            differences.append(f"{name} is new: {now}")
        elif old[name].score != check.score:
            differences.append(f"{name}: {old[name].status} ({format_points(old[name].score) or 'no score'}) -> {now}")
    return differences
