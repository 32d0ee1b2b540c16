"""A student's own upload: it is stored as an attempt, or turned back until they confirm it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from autograder.course.model import Assignment
from autograder.gradebook.attempts import Attempt, Submission
from autograder.gradebook.decisions import TURNED_BACK, TurnedBack
from autograder.gradebook.results import Result
from autograder.kit.errors import UserError, count, printable
from autograder.kit.files import digest_of, zip_bytes
from autograder.languages.unusable import HOLDS_NO_WORK
from autograder.marks.standing import Standing, Standings
from autograder.marks.term import Term
from autograder.submissions.arrival import Arrival
from autograder.workflows.group_uploads import for_group
from autograder.workflows.screening import Screened

# For so long, an upload that was turned back can be confirmed, and keeps its time.
CONFIRM_MINUTES = 15


class TooOften(UserError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


def hand_in(
    term: Term,
    assignment: Assignment,
    student: str,
    file: tuple[str, bytes],
    arrived: datetime,
    screen: Callable[[dict[str, bytes]], Screened],
) -> int | TurnedBack:
    """Store an upload and return its id, unless it is a wrong file, lacks a file, or its lateness would lower a mark.

    Such a file is kept too, where it changes no mark.
    """
    name, content = _plain_name(file[0]) or f"{assignment.stem}.py", file[1]
    if not content:
        raise UserError("That file is empty. Save your work, and choose it again.")
    _require_allowance(term, assignment, student, arrived)
    problem, work_hash, missing = screen({name: content})
    standings = Standings(term, assignment, student)
    standing = standings.of_upload(arrived, digest_of({name: content}), work_hash)
    if not (problem or missing or standing.lowers or standing.losses_elsewhere):
        return accept(term, assignment, student, name, content, arrived)
    times = [upload.arrived for upload in _turned_back(term, assignment, student)]
    _limit(times, term.course.uploads.per_hour, arrived, "This is not handed in, like {} others within an hour.")
    with term.gradebook.transaction():
        upload = TurnedBack(name, term.gradebook.put_blob(content), arrived, problem, work_hash, missing)
        where = {"assignment": assignment.id, "filed_under": term.key_of(student)}
        term.gradebook.decisions.add(TURNED_BACK, upload, student, **where)
    return upload


def last_turned_back(term: Term, assignment: Assignment, student: str) -> TurnedBack | None:
    """Return the student's last upload, if it was turned back and they have handed in nothing since."""
    book, uploads = term.book(assignment), _turned_back(term, assignment, student)
    times = (attempt.arrival.submitted_at or attempt.stored_at for attempt in book.attempts.get(student, ()))
    return uploads[-1] if uploads and all(time < uploads[-1].arrived for time in times) else None


def missing_from(term: Term, assignment: Assignment, student: str, attempt: Attempt) -> tuple[str, ...]:
    """Return the files that the student was told this attempt lacks, before they confirmed it."""
    uploads = _turned_back(term, assignment, student)
    return next((upload.missing for upload in uploads if upload.arrived == attempt.arrival.submitted_at), ())


def can_confirm(term: Term, assignment: Assignment, student: str, upload: TurnedBack) -> bool:
    """Whether it is recent. Nor may a student choose between two uploads once they have seen how one of them did."""
    book = term.book(assignment)
    was_out, is_out = (book.timeline.is_after_results(student, moment) for moment in (upload.arrived, term.now))
    is_recent = term.now - upload.arrived <= timedelta(minutes=CONFIRM_MINUTES)
    return is_recent and not (is_out and not was_out and student in book.attempts)


def standing_if_confirmed(standings: Standings, upload: TurnedBack) -> Standing:
    is_blank = upload.problem is not None and upload.problem.code in HOLDS_NO_WORK
    return standings.of_upload(upload.arrived, work_hash=upload.work_hash, is_blank=is_blank)


def confirm(term: Term, assignment: Assignment, student: str, blob: str) -> int | None:
    """Store the upload that was just turned back, at the time it came. None unless it is the file with this hash."""
    upload = last_turned_back(term, assignment, student)
    if not (upload and upload.blob == blob and can_confirm(term, assignment, student, upload)):
        return None
    with term.gradebook.transaction():
        stored = _sent_by(term, assignment, student)
        twin = next((a.id for a in stored if a.arrival.submitted_at == upload.arrived), None)  # A double click.
        return twin or accept(term, assignment, student, upload.name, term.gradebook.blob(blob), upload.arrived)


def accept(term: Term, assignment: Assignment, student: str, name: str, content: bytes, arrived: datetime) -> int:
    """Store a student's own upload as an attempt, and return its id once it is safe on disk."""
    with term.gradebook.transaction():
        _require_allowance(term, assignment, student, arrived)
        arrival = Arrival(origin=name, submitted_at=arrived, by_student=True)
        submission = Submission(assignment.id, term.key_of(student), {name: content}, arrival)
        return term.gradebook.add(for_group(submission, term, assignment, student))


def _sent_by(term: Term, assignment: Assignment, student: str) -> list[Attempt]:
    """Return what the gradebook has now of the student's own uploads, alone or for their group."""
    key, group = term.key_of(student), term.book(assignment).group(student)
    stored = term.gradebook.attempts(assignment.id, [key, group or key])
    return [attempt for attempt in stored if key in (attempt.filed_under, attempt.arrival.sender)]


def _turned_back(term: Term, assignment: Assignment, student: str) -> list[TurnedBack]:
    book = term.book(assignment)
    uploads = (d for d in book.stored.decisions if d.kind is TURNED_BACK and d.value)
    return [d.value for d in uploads if book.owner_of(d.filed_under).id == student]


def _require_allowance(term: Term, assignment: Assignment, student: str, arrived: datetime) -> None:
    arrivals = (attempt.arrival for attempt in _sent_by(term, assignment, student))
    times = [arrival.submitted_at for arrival in arrivals if arrival.by_student and arrival.submitted_at]
    _limit(
        times, term.course.uploads.per_hour, arrived, "You have handed this in {} times within an hour. Those stand."
    )


def _limit(times: list[datetime], per_hour: int, arrived: datetime, refusal: str) -> None:
    recent = sorted(time for time in times if time > arrived - timedelta(hours=1))
    if len(recent) >= per_hour:
        seconds = int((recent[-per_hour] + timedelta(hours=1) - datetime.now(UTC)).total_seconds()) + 1
        raise TooOften(f"{refusal.format(len(recent))} Try again in {count(seconds // 60 + 1, 'minute')}.", seconds)


def as_one_file(assignment: Assignment, files: list[tuple[str, bytes]]) -> tuple[str, bytes]:
    """Return the name and content of what a student chose to hand in. Several files become one zip."""
    if len(files) == 1:
        return files[0]
    packed: dict[str, bytes] = {}
    for number, (name, content) in enumerate(files, 1):
        name = _plain_name(name) or f"file{number}"
        packed[f"{number}/{name}" if name in packed else name] = content
    return f"{assignment.id}-handin.zip", zip_bytes(packed)


def _plain_name(name: str) -> str:
    return printable(re.split(r"[/\\]", name)[-1]).lstrip(". ")[-120:]


def visible_result(term: Term, assignment: Assignment, student: str, attempt: Attempt) -> Result | None:
    """None while it waits. Until results are out, nothing in it depends on a hidden check or on a marker."""
    if attempt.result_id is None:
        return None
    if term.results_are_out(assignment):
        book = term.book(assignment)
        counts = attempt == term.mark(assignment, student).attempt and not book.leaves_override(student, attempt)
        result = book.result(student, attempt)
        return result if counts else replace(result, overridden_score=None)
    result = term.gradebook.result(attempt.result_id)
    public = (check.unaided or check for check in result.checks if check.public and not check.by_hand)
    return replace(result, checks=tuple(public))
