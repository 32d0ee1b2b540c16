"""The way in for a batch of uploads: reads them, says whose each is, and has them filed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment, Course
from autograder.gradebook.attempts import Submission
from autograder.gradebook.results import Hold
from autograder.integrations.lms.downloads import read_download
from autograder.kit.errors import UserError
from autograder.kit.files import digest_of, safe_file_name
from autograder.languages.unusable import Unusable
from autograder.marks.term import Term
from autograder.submissions.arrival import Arrival
from autograder.submissions.entries import Entry, Reader
from autograder.submissions.uploads import UPLOAD_SUFFIXES, Upload, open_batch, split_by_folder
from autograder.workflows.filing import Filer
from autograder.workflows.group_uploads import for_group, with_group
from autograder.workflows.groups import require_groups, store_list
from autograder.workflows.staff_decisions import StaffDecisions, Unchanged

_ENOUGH_TO_TELL = 3
# Uploads are read before the gradebook is locked, and stored in lots of about this size.
_LOT_BYTES, _LOT_UPLOADS = 2**24, 500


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
                people, groups = term.people.identities, term.groups(assignment).listed
                uploads, strays = split_by_folder(entries, path, assignment.stem, people, matches, groups)
            _refuse_another_assignments(uploads, course, assignment)
        if lms and submitted_at:
            raise UserError("--submitted is for a plain folder. For one upload in a download, use `autograder time`.")
        if worksheet and lms != "moodle":
            raise UserError(f"A worksheet goes with a download from Moodle, and {path.name} is not one.")
        if not uploads and not term.roster:
            raise UserError(f"{path.name} holds no submissions. It should hold a folder for each student.")
        listed = 0
        if download and download.groups:
            with term.gradebook.transaction():
                listed = store_list(term, assignment, (worksheet or path).name, download.groups, lms.title())
            term = Term(folder, term.gradebook)
        else:
            require_groups(term, assignment)
        uploads = [with_group(upload, term, assignment) for upload in uploads]
        filer, numbers, extended = Filer(term, assignment, lms.title() or who, listed), list[int](), list[str]()
        # Work that the worksheet lists may be missing only because the download is of some students.
        known = term.book(assignment).attempts
        uploads = [u for u in uploads if not (u.problem and u.problem.code == "not_in_download" and u.student in known)]
        try:
            for lot in _in_lots(_read(u, term, assignment, path.resolve().name, submitted_at) for u in uploads):
                with filer.transaction():
                    numbers += map(filer.file, lot)
            with filer.transaction():
                if worksheet:
                    filer.keep_worksheet(worksheet, who)
                if download:
                    extended = filer.extend(Term(folder, term.gradebook), download)
        finally:
            filer.record(path.resolve().name, who)
    return Received(numbers, lms, strays, download.drafts if download else [], extended)


def put_in(
    staff: StaffDecisions, assignment: Assignment, student: str, files: list[tuple[str, bytes]], when: str
) -> int:
    """Store files that reached the staff in some other way as one student's attempt, and return its id.

    Without a time, they correct an attempt that is there and keep its time.
    """
    term, entries = staff.term, []
    for name, content in files:
        if not content:
            raise UserError(f"{name} is empty.")
        entries.append(Entry((safe_file_name(re.split(r"[/\\]", name)[-1]),), len(content), partial(bytes, content)))
    if not entries:
        raise UserError("Choose the student's file.")
    book = term.book(assignment)
    if not when and student not in book.attempts and book.timeline.deadline(student).due:
        raise UserError("Say when the student sent it, since that decides whether it is late.")
    name, moment = ", ".join(e.name for e in entries), staff.time_of_handing_in(assignment, when) if when else None
    try:
        read = Reader().read(entries)
    except Unusable as problem:
        raise UserError(str(problem)) from None
    filer = Filer(term, assignment, staff.who)
    with filer.transaction():
        submission = Submission(assignment.id, term.key_of(student), read, Arrival(name, submitted_at=moment))
        number = filer.file(for_group(submission, term, assignment, student), is_owner_known=True)
        if not filer.record(name, staff.who):
            raise Unchanged(f"{name} is stored already, as one of this student's attempts.")
    staff.refresh(assignment, students=[student])
    return number


def _read(upload: Upload, term: Term, assignment: Assignment, batch: str, moment: datetime | None) -> Submission:
    timeline = term.book(assignment).timeline
    arrival = replace(
        upload.arrival,
        batch="" if upload.arrival.lms else batch,
        submitted_at=upload.arrival.submitted_at or moment,
        late_after=timeline.of_section(upload.student).due if upload.arrival.lateness == "late" else None,
        candidates=tuple(map(term.key_of, upload.arrival.candidates)),
    )
    try:
        files, problem = Reader().read(upload.entries), upload.problem
    except Unusable as error:
        files, problem = {}, error
    hold = Hold(problem.code, problem.facts) if problem else None
    name = upload.label or term.key_of(upload.student)
    if upload.is_from_anyone:
        name = f"{name}-{digest_of(files)[:6]}"
    submission = Submission(assignment.id, name, files, arrival, hold)
    return for_group(submission, term, assignment, upload.student, upload.group)


def _in_lots(submissions: Iterator[Submission]) -> Iterator[list[Submission]]:
    lot, size = [], 0
    for submission in submissions:
        lot.append(submission)
        size += sum(map(len, submission.files.values()))
        if size > _LOT_BYTES or len(lot) == _LOT_UPLOADS:
            yield lot
            lot, size = [], 0
    yield lot


def _refuse_another_assignments(uploads: list[Upload], course: Course, assignment: Assignment) -> None:
    """Stored by mistake, each of its uploads would become one of somebody's attempts."""

    def holding(name: str) -> int:
        named = re.compile(rf"{re.escape(name)}(?!\w)", re.IGNORECASE)
        files = ([e.parts[-1] for e in u.entries if e.name.lower().endswith(UPLOAD_SUFFIXES)] for u in uploads)
        return sum(any(map(named.match, names)) for names in files)

    if len(uploads) < _ENOUGH_TO_TELL or 4 * holding(assignment.stem) > len(uploads):
        return
    for other in course.assignments:
        if 2 * (number := holding(other.stem)) > len(uploads):
            raise UserError(
                f"This looks like the work for {other.id}, not {assignment.id}: {number} of its {len(uploads)} "
                f"uploads are named after {other.id}. Nothing was stored."
            )
