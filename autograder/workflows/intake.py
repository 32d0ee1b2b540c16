"""The way in for a batch of uploads: says whose each is, and stores those that are new."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment, Course
from autograder.gradebook import decisions as kinds
from autograder.gradebook.attempts import Attempt, Submission
from autograder.gradebook.decisions import Value
from autograder.gradebook.results import Hold
from autograder.integrations.lms.downloads import Download, read_download
from autograder.kit.errors import UserError
from autograder.languages.unusable import Unusable
from autograder.marks.term import Term
from autograder.marks.timeline import NEVER
from autograder.people.names import is_personal
from autograder.people.owners import Owner
from autograder.submissions.entries import Reader
from autograder.submissions.uploads import Upload, open_batch, split_by_folder

_ENOUGH_TO_TELL = 3
# Uploads are read before the gradebook is locked, and stored in groups of about this size.
_GROUP_BYTES, _GROUP_UPLOADS = 2**24, 500


@dataclass(frozen=True)
class Received:
    # The submission of each upload, whether it is new or was stored before.
    submissions: list[int]
    lms: str
    # The names of files that are nobody's.
    strays: list[str]
    # Whose upload the LMS calls a draft, and who got a later due date from it.
    drafts: list[str]
    extended: list[str]


def receive(
    folder: CourseFolder,
    term: Term,
    assignment: Assignment,
    path: Path,
    who: str,
    worksheet: Path | None = None,
    submitted_at: datetime | None = None,
) -> Received:
    """Store the uploads in an LMS's download, or in a folder or zip of `<student>/<files>`."""
    course, matches = term.course, term.people.matches(assignment.id)
    with open_batch(path) as entries:
        uploads, strays, lms = folder.collected(entries, path, assignment), [], ""
        download = None
        if uploads is None:
            if download := read_download(entries, course, assignment, term.roster, matches, worksheet):
                uploads, strays, lms = download.uploads, download.strays, download.lms
            else:
                uploads, strays = split_by_folder(entries, path, assignment.id, term.people.identities, matches)
            _refuse_another_assignments(uploads, course, assignment)
        if lms and submitted_at:
            raise UserError("--submitted is for a plain folder. For one upload in a download, use `autograder time`.")
        if worksheet and lms != "moodle":
            raise UserError(f"A worksheet goes with a download from Moodle, and {path.name} is not one.")
        if not uploads and not term.roster:
            raise UserError(f"{path.name} holds no submissions. It should hold a folder for each student.")
        filer, numbers = _Filer(term, assignment, lms.title() or who), list[int]()
        # Work that the worksheet lists may be missing only because the download is of some students.
        known = term.book(assignment).attempts
        uploads = [u for u in uploads if not (u.problem and u.problem.code == "not_in_download" and u.student in known)]
        for group in _in_groups(_read(u, term, assignment, path.resolve().name, submitted_at) for u in uploads):
            with term.gradebook.transaction():
                numbers += map(filer.file, group)
    if worksheet:
        value = kinds.StoredFile(worksheet.name, term.gradebook.put_blob(worksheet.read_bytes()))
        if term.book(assignment).worksheet != value:
            term.gradebook.decisions.add(kinds.WORKSHEET, value, who, assignment=assignment.id)
    if not download:
        return Received(numbers, lms, strays, [], [])
    return Received(numbers, lms, strays, download.drafts, _extend(Term(folder, term.gradebook), assignment, download))


def _extend(term: Term, assignment: Assignment, download: Download) -> list[str]:
    """Record the LMS's later due dates as its own decisions. One that staff have withdrawn stays withdrawn."""
    book, extended = term.book(assignment), []
    given = {(book.owner_of(d.filed_under).id, d.value) for d in book.stored.decisions if d.kind is kinds.EXTENSION}
    with term.gradebook.transaction():
        for name, due in download.due_dates.items():
            student = book.owner_of(term.key_of(name)).id
            present, is_known = book.timeline.deadline(student).due, student in term.roster or student in book.attempts
            if is_known and present and due > present and (student, due) not in given:
                where = {"assignment": assignment.id, "filed_under": term.key_of(student)}
                term.gradebook.decisions.add(kinds.EXTENSION, due, download.lms.title(), **where)
                extended.append(student)
    return extended


def _read(upload: Upload, term: Term, assignment: Assignment, batch: str, moment: datetime | None) -> Submission:
    arrival = replace(
        upload.arrival,
        batch="" if upload.arrival.lms else batch,
        submitted_at=upload.arrival.submitted_at or moment,
        late_after=term.book(assignment).timeline.usual_deadline.due if upload.arrival.lateness == "late" else None,
        candidates=tuple(map(term.key_of, upload.arrival.candidates)),
    )
    try:
        files, problem = Reader().read(upload.entries), upload.problem
    except Unusable as error:
        files, problem = {}, error
    hold = Hold(problem.code, problem.facts) if problem else None
    return Submission(assignment.id, upload.label or term.key_of(upload.student), files, arrival, hold)


def _in_groups(submissions: Iterator[Submission]) -> Iterator[list[Submission]]:
    group, size = [], 0
    for submission in submissions:
        group.append(submission)
        size += sum(map(len, submission.files.values()))
        if size > _GROUP_BYTES or len(group) == _GROUP_UPLOADS:
            yield group
            group, size = [], 0
    yield group


class _Filer:
    """Stores an upload once. If it comes again with its owner or its time, that is added to what is stored."""

    def __init__(self, term: Term, assignment: Assignment, who: str) -> None:
        self._term, self._book, self._assignment, self._who = term, term.book(assignment), assignment, who
        self._by_hash: dict[str, list[Attempt]] = {}
        for attempt in sorted(self._book.stored.attempts, key=lambda a: (a.id in self._book.dismissed, -a.id)):
            self._by_hash.setdefault(attempt.hash, []).append(attempt)

    def file(self, submission: Submission) -> int:
        submission = self._with_own_label(submission)
        new, gradebook = submission.arrival, self._term.gradebook
        owner = self._term.people.owner(self._assignment.id, submission.filed_under, may_be_name=not new.lms)
        # Another process may have stored it since this one began.
        latest = gradebook.attempts(self._assignment.id, [submission.filed_under])
        for old in [*self._by_hash.get(submission.hash, ()), *(a for a in latest if a.hash == submission.hash)]:
            if self._is_same_upload(old, submission, owner) and self._can_keep(old, submission, owner):
                if new.submitted_at and not self._book.timeline.time_of(old):
                    self._decide(kinds.TIME, new.submitted_at, old.filed_under, str(old.id))
                return old.id
        if not (new.lms or new.submitted_at) and (corrected := self._to_correct(owner)):
            candidates = corrected.arrival.candidates if owner.kind == "nobody" else ()
            arrival = replace(corrected.arrival, candidates=candidates, corrects=corrected.id)
            submission = dataclasses.replace(submission, arrival=arrival)
        return gradebook.add(submission)

    def _with_own_label(self, submission: Submission) -> Submission:
        """Two uploads called `homework` may be two students', so the second is filed as `homework-2`."""
        term, assignment, name = self._term, self._assignment.id, submission.filed_under
        is_label = term.people.owner(assignment, name).kind == "nobody" or term.people.is_matched_once(assignment, name)
        if submission.arrival.lms or not is_label or any(is_personal(name, s.name) for s in term.roster.values()):
            return submission
        for label in itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2))):
            earlier = term.gradebook.attempts(assignment, [label])
            if label not in term.roster and (
                not earlier or any(a.arrival.lms or a.hash == submission.hash for a in earlier)
            ):
                break
        return dataclasses.replace(submission, filed_under=label)

    def _is_same_upload(self, old: Attempt, submission: Submission, owner: Owner) -> bool:
        new, was = submission.arrival, self._book.timeline.time_of(old)
        is_theirs = old.filed_under == submission.filed_under or self._book.owner_of(old.filed_under).id == owner.id
        is_same_time = not new.submitted_at or new.submitted_at in (was, old.arrival.submitted_at)
        if new.lms:
            is_same_place = (old.arrival.lms, old.arrival.sequence) == (new.lms, new.sequence)
            is_same_flag = (old.arrival.lateness == "late") == (new.lateness == "late")
            is_same_name = is_theirs or old.arrival.origin == new.origin
            return is_same_place and is_same_flag and is_same_name and (is_same_time or not was)
        # A folder that is graded again with --submitted gets its time.
        is_dated_now = not (was or old.arrival.corrects) and old.arrival.batch == new.batch
        return is_theirs and (is_same_time or (is_dated_now and old.stored_at >= (new.submitted_at or NEVER)))

    def _can_keep(self, old: Attempt, submission: Submission, owner: Owner) -> bool:
        """Follow an LMS that now names another owner. Return False if the upload must be filed anew for that."""
        before = self._book.owner_of(old.filed_under)
        knows_less = submission.arrival.lateness == "unknown" and self._book.timeline.time_of(old)
        if old.filed_under == submission.filed_under or before.id == owner.id or knows_less:
            return True
        if (before.kind == "nobody") == (owner.kind == "nobody"):
            if old.id not in self._book.dismissed:
                self._decide(kinds.DISMISSAL, True, old.filed_under, str(old.id), f"It is {owner.id}'s.")
            return False
        if before.kind == "nobody":
            self._decide(kinds.MATCH, self._term.key_of(owner.id), "", old.filed_under)
        return True

    def _to_correct(self, owner: Owner) -> Attempt | None:
        """A TA's undated files correct the attempt that holds the mark up or, if none does, the last real work."""
        if not (attempts := self._book.attempts.get(owner.id)):
            return None
        counted = self._term.mark(self._assignment, owner.id).attempt
        if counted and counted.status == "needs_attention":
            return counted
        return next((attempt for attempt in reversed(attempts) if not attempt.is_blank), attempts[-1])

    def _decide(self, kind: kinds.Kind[Value], value: Value, filed_under: str, item: str, reason: str = "") -> None:
        where = {"assignment": self._assignment.id, "filed_under": filed_under, "item": item}
        self._term.gradebook.decisions.add(kind, value, self._who, reason=reason, **where)


def _refuse_another_assignments(uploads: list[Upload], course: Course, assignment: Assignment) -> None:
    """Stored by mistake, each of its uploads would become one of somebody's attempts."""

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
