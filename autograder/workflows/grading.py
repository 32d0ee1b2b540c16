"""Grades whatever has no current result, and keeps a record of the marks that this changes."""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment
from autograder.gradebook.decisions import REGRADE, Regraded
from autograder.gradebook.store import Gradebook
from autograder.grading.answer_key import AnswerKey
from autograder.grading.batch import Batch, Graded
from autograder.grading.pool import Worker, core_count, local_workers
from autograder.grading.secrets import require_confinement
from autograder.kit.errors import UserError, count
from autograder.kit.results import CheckResult
from autograder.marks.records import Mark
from autograder.marks.scoring import mark_of
from autograder.marks.term import Term
from autograder.reports.feedback import affected, load_templates, update_feedback

if TYPE_CHECKING:
    from autograder.workflows.intake import Received

# Given how many there are to grade, it yields a function to call after each.
Progress = Callable[[int], contextlib.AbstractContextManager[Callable[[], None]]]


@dataclass(frozen=True)
class GradingOptions:
    jobs: int | None = None
    confined: bool = True
    progress: Progress = lambda total: contextlib.nullcontext(lambda: None)
    # Given the answer key and how many there are to grade, it yields workers elsewhere. None for this machine's.
    remote_workers: Callable[[AnswerKey, int], contextlib.AbstractContextManager[list[Worker]]] | None = None


@dataclass(frozen=True)
class Change:
    """A mark that a regrade changed."""

    mark: Mark
    scores: Regraded
    # Each check whose score changed, before and after. One that is new or was removed is None on the other side.
    checks: list[tuple[CheckResult | None, CheckResult | None]]

    @property
    def is_down(self) -> bool:
        """Whether it is a smaller share of the maximum now."""
        (old, old_most), (new, new_most) = self.scores.before, self.scores.after
        return old is not None and new is not None and new * old_most < old * new_most


@dataclass(frozen=True)
class Preview:
    """The results of a regrade that is not stored yet, by the checks with this digest."""

    digest: str
    results: list[Graded]
    changes: list[Change]
    version: str = field(default_factory=secrets.token_hex)


@dataclass(frozen=True)
class Summary:
    term: Term
    received: Received
    max_score: float
    # Of the owners of the uploads, and of those on the roster for whom nothing is stored.
    marks: list[Mark]
    absent: list[Mark]
    changes: list[Change]


def grade_uploads(
    folder: CourseFolder,
    gradebook: Gradebook,
    assignment: Assignment,
    path: Path,
    options: GradingOptions,
    who: str,
    *,
    worksheet: Path | None = None,
    submitted_at: datetime | None = None,
) -> Summary:
    """Store a batch of uploads, then grade them, and every other attempt that was graded by other checks."""
    with _workers(key := _key(folder, assignment, options, path), options) as start:
        from autograder.workflows.intake import receive  # Only now, so that the first worker starts meanwhile.

        batch = Batch(key, folder.releases(assignment, gradebook), options.confined)
        received = receive(folder, Term(folder, gradebook), assignment, path, who, worksheet, submitted_at)
        term, fresh = Term(folder, gradebook), set(received.submissions)
        attempts = term.book(assignment).attempts
        numbers = [
            attempt.id
            for attempt in term.book(assignment).uploads
            if attempt.checks_hash != batch.checks_hash or attempt.our_fault or attempt.id in fresh
            if not batch.is_current(attempt)
        ]
        changes, max_score = [], term.book(assignment).max_score
        if numbers or not max_score:
            load_templates()
            start(batch, len(numbers))
            with options.progress(len(numbers)) as advance:
                changes, max_score = grade_on_record(folder, term, batch, numbers, who, advance), batch.max_score
    owners = sorted(owner for owner, own in attempts.items() if any(attempt.id in fresh for attempt in own))
    term = Term(folder, gradebook)
    is_only_theirs = fresh.issuperset(numbers) and not received.extended
    update_feedback(term, assignment, affected(term, assignment, owners) if is_only_theirs else None)
    marks = term.marks(assignment)
    absent = [mark for mark in marks.values() if not mark.attempt]
    return Summary(term, received, max_score, [marks[owner] for owner in owners], absent, changes)


def regrade(
    folder: CourseFolder, gradebook: Gradebook, assignment: Assignment, options: GradingOptions, who: str
) -> tuple[int, list[Change]]:
    """Grade every attempt again, since a new date can make any one count. Return how many, and what changed."""
    term = Term(folder, gradebook)
    numbers = _all_attempts(term, assignment)
    batch = _prepare(folder, gradebook, assignment, options)
    with _started(batch, len(numbers), options), options.progress(len(numbers)) as advance:
        changes = grade_on_record(folder, term, batch, numbers, who, advance, again=True)
    update_feedback(Term(folder, gradebook), assignment)
    return len(numbers), changes


def preview_regrade(
    folder: CourseFolder, gradebook: Gradebook, assignment: Assignment, options: GradingOptions
) -> Preview:
    """Grade every attempt again, and return whose marks that would change. Nothing is stored."""
    numbers = _all_attempts(Term(folder, gradebook), assignment)
    batch = _prepare(folder, gradebook, assignment, options)
    with _started(batch, len(numbers), options), options.progress(len(numbers)) as advance:
        results = batch.results(numbers, gradebook, advance)
    with gradebook.trial():
        changes = _store(folder, gradebook, assignment, results, "")
    return Preview(batch.digest, results, changes)


def store_regrade(
    folder: CourseFolder,
    gradebook: Gradebook,
    assignment: Assignment,
    preview: Preview,
    options: GradingOptions,
    who: str,
) -> list[Change]:
    """Store the very results that a preview showed."""
    if (batch := _prepare(folder, gradebook, assignment, options)).digest != preview.digest:
        raise UserError("The checks have changed since that preview, so nothing was stored. Preview again.")
    with gradebook.transaction():
        previewed = {graded.submission for graded in preview.results}
        uploads = Term(folder, gradebook).book(assignment).uploads
        if left := [a for a in uploads if a.is_graded_by_other(batch.checks_hash) and a.id not in previewed]:
            what = f"That preview leaves out {count(len(left), 'upload')} that the earlier checks graded"
            raise UserError(f"{what}, so nothing was stored. Preview again.")
        changes = _store(folder, gradebook, assignment, preview.results, who)
    update_feedback(Term(folder, gradebook), assignment)
    return changes


def _all_attempts(term: Term, assignment: Assignment) -> list[int]:
    if not (numbers := [attempt.id for attempt in term.book(assignment).uploads]):
        raise UserError(f"Nothing has been handed in for {assignment.id}, so there is nothing to regrade.")
    return numbers


def _store(
    folder: CourseFolder, gradebook: Gradebook, assignment: Assignment, results: list[Graded], who: str
) -> list[Change]:
    with _on_record(
        folder, Term(folder, gradebook), assignment, {graded.submission for graded in results}, who
    ) as changes:
        for graded in results:
            gradebook.record(*graded)
    return changes


def grade_on_record(
    folder: CourseFolder,
    term: Term,
    batch: Batch,
    numbers: Collection[int],
    who: str,
    advance: Callable[[], None] = lambda: None,
    *,
    again: bool = False,
) -> list[Change]:
    """Grade these submissions. Log and return the marks that this changed, also if it is interrupted."""
    with _on_record(folder, term, batch.key.assignment, set(numbers), who) as changes:
        batch.grade(numbers, term.gradebook, advance, again=again)
    return changes


@contextlib.contextmanager
def _on_record(
    folder: CourseFolder, term: Term, assignment: Assignment, wanted: set[int], who: str
) -> Iterator[list[Change]]:
    """Yield a list that gets the marks which change while these submissions get new results."""
    book, gradebook, changes = term.book(assignment), term.gradebook, list[Change]()
    # Whoever has a new upload gets a new mark from that, not from a regrade.
    before = {
        student: mark_of(book, student, term.slip_days_left(assignment, student))
        for student in sorted({*book.attempts, *book.overrides})
        if all(attempt.result_id for attempt in book.attempts.get(student, ()))
        if student not in book.attempts or any(attempt.id in wanted for attempt in book.attempts[student])
    }
    try:
        yield changes
    finally:
        with gradebook.transaction():
            after = Term(folder, gradebook)
            changes += [change for old in before.values() if (change := _change(term, old, after, assignment))]
            for change in changes:
                where = {"assignment": assignment.id, "filed_under": after.key_of(change.mark.student)}
                gradebook.decisions.add(REGRADE, change.scores, who, **where)


def _change(before: Term, old: Mark, after: Term, assignment: Assignment) -> Change | None:
    new = after.mark(assignment, old.student)
    scores = Regraded(*((mark.earned if mark.score is None else mark.score, mark.max_score) for mark in (old, new)))
    is_unfinished = new.hold and new.hold.code == "outdated"
    is_same = scores.before == scores.after or scores.before[0] is scores.after[0] is None
    if is_unfinished or (is_same and old.state == new.state):
        return None
    was, now = ({check.id: check for check in result.checks} for result in (before.result(old), after.result(new)))
    pairs = [(was.get(name), now.get(name)) for name in {**was, **now}] if now else []
    return Change(
        new, scores, [(a, b) for a, b in pairs if not (a and b and (a.score, a.max_score) == (b.score, b.max_score))]
    )


def maximum(folder: CourseFolder, gradebook: Gradebook, assignment: Assignment, options: GradingOptions) -> float:
    """Return what the assignment is worth. If nothing was graded by today's checks, a worker counts their points."""
    book = Term(folder, gradebook).book(assignment)
    if book.max_score and book.stored.checks_hash == folder.checks_hash(assignment):
        return book.max_score
    with _started(batch := _prepare(folder, gradebook, assignment, options), 0, options):
        return batch.max_score


def _key(folder: CourseFolder, assignment: Assignment, options: GradingOptions, *private: Path) -> AnswerKey:
    key = folder.answer_key(assignment)
    if options.confined and not options.remote_workers:
        require_confinement(key, [folder.course.root, *private])
    return key


def _prepare(folder: CourseFolder, gradebook: Gradebook, assignment: Assignment, options: GradingOptions) -> Batch:
    return Batch(_key(folder, assignment, options), folder.releases(assignment, gradebook), options.confined)


@contextlib.contextmanager
def _started(batch: Batch, number: int, options: GradingOptions) -> Iterator[None]:
    with _workers(batch.key, options) as start:
        start(batch, number)
        yield


@contextlib.contextmanager
def _workers(key: AnswerKey, options: GradingOptions) -> Iterator[Callable[[Batch, int], None]]:
    """Yield a function that gives a batch its workers, once it is known how many submissions there are to grade.

    One worker on this machine starts at once, and imports its libraries while the caller finds that out.
    """
    remote = options.remote_workers
    local = [] if remote else local_workers(key, options.confined, options.jobs or core_count())
    with contextlib.ExitStack() as stack:

        def start(batch: Batch, number: int) -> None:
            batch.start(stack.enter_context(remote(key, number)) if remote else local[: max(1, number)])
            stack.callback(batch.close)

        if local:
            stack.enter_context(local[0]).start()
        yield start
