"""Stores each upload once, and puts on record what was stored."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from autograder.course.model import Assignment
from autograder.gradebook import decisions as kinds
from autograder.gradebook.attempts import Attempt, Submission
from autograder.gradebook.decisions import Value
from autograder.integrations.lms.downloads import Download
from autograder.marks.term import Term
from autograder.marks.timeline import NEVER
from autograder.people.groups import is_group
from autograder.people.names import is_personal
from autograder.people.owners import Owner


class Filer:
    """Stores an upload once. If it comes again with its owner or its time, that is added to what is stored."""

    def __init__(self, term: Term, assignment: Assignment, who: str, listed: int = 0) -> None:
        """`listed` is the id of the list of groups that came with the uploads, if any did."""
        self._term, self._book, self._assignment, self._who = term, term.book(assignment), assignment, who
        self._by_hash: dict[str, list[Attempt]] = {}
        for attempt in sorted(self._book.stored.attempts, key=lambda a: (a.id in self._book.dismissed, -a.id)):
            self._by_hash.setdefault(attempt.hash, []).append(attempt)
        # What came with uploads that were undone is new if it comes again.
        undone = kinds.undone_uploads(self._book.stored.decisions)
        self._undone_submissions = {number for upload in undone for number in upload.submissions} & self._book.dismissed
        self._undone_decisions = {number for upload in undone for number in upload.decisions}
        book = self._book
        self._decided_about = {own[kinds.WHOLE].value for own in book.choices.values()} | book.times.keys()
        self._decided_about |= {attempt.arrival.corrects for attempt in book.uploads}
        # The ids of the submissions and decisions that were stored, and of the submissions that were there.
        self._new, self._decided, self._again = list[int](), [listed] * bool(listed), list[int]()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """What is rolled back is not put on record."""
        kept = [*self._new], [*self._decided]
        try:
            with self._term.gradebook.transaction():
                yield
        except BaseException:
            self._new, self._decided = kept
            raise

    def record(self, name: str, who: str) -> bool:
        """Put on record what was stored, so that it can be undone. Return whether there was any such thing."""
        gradebook = self._term.gradebook
        new = list(map(gradebook.attempt, self._new))
        own = new if len(new) == 1 and not self._again else [attempt for attempt in new if attempt.arrival.corrects]
        rest = sorted(set(self._new) - {attempt.id for attempt in own})
        add = partial(gradebook.decisions.add, who=who, assignment=self._assignment.id)
        with gradebook.transaction():
            for attempt in own:
                upload = kinds.Uploaded(name, [attempt.id])
                add(kinds.UPLOAD, upload, filed_under=attempt.filed_under, item=str(attempt.id))
            if rest or self._decided:
                item = str(rest[0]) if rest else f"decision {self._decided[0]}"
                add(kinds.DOWNLOAD, kinds.Uploaded(name, rest, self._decided, self._again), item=item)
        return bool(new or self._decided)

    def keep_worksheet(self, path: Path, who: str) -> None:
        gradebook = self._term.gradebook
        if (value := kinds.StoredFile(path.name, gradebook.put_blob(path.read_bytes()))) != self._book.worksheet:
            self._decided.append(gradebook.decisions.add(kinds.WORKSHEET, value, who, assignment=self._assignment.id))

    def extend(self, term: Term, download: Download) -> list[str]:
        """Record the LMS's later due dates as its own decisions. One that staff have withdrawn stays withdrawn."""
        book, extended = term.book(self._assignment), []
        earlier = (d for d in book.stored.decisions if d.kind is kinds.EXTENSION and d.id not in self._undone_decisions)
        given = {(book.owner_of(d.filed_under).id, d.value) for d in earlier}
        for name, due in download.due_dates.items():
            student = book.owner_of(term.key_of(name)).id
            present, is_known = (
                book.timeline.own_deadline(student).due,
                student in term.roster or student in book.attempts,
            )
            if is_known and present and due > present and (student, due) not in given:
                self._decide(kinds.EXTENSION, due, term.key_of(student), kinds.WHOLE)
                extended.append(student)
        return extended

    def file(self, submission: Submission, *, is_owner_known: bool = False) -> int:
        submission = submission if is_owner_known else self._with_own_label(submission)
        new, gradebook = submission.arrival, self._term.gradebook
        owner = self._term.people.owner(self._assignment.id, submission.filed_under, may_be_name=not new.lms)
        if is_group(submission.filed_under):
            owner = Owner(submission.filed_under, "group")
        # Another process may have stored it since this one began.
        latest = gradebook.attempts(self._assignment.id, [submission.filed_under])
        for old in [*self._by_hash.get(submission.hash, ()), *(a for a in latest if a.hash == submission.hash)]:
            if old.id in self._undone_submissions:
                continue
            if self._is_same_upload(old, submission, owner) and self._can_keep(old, submission, owner):
                if new.submitted_at and not self._book.timeline.time_of(old):
                    self._decide(kinds.TIME, new.submitted_at, old.filed_under, str(old.id))
                self._again.append(old.id)
                return old.id
        undone = self._undone_as(submission)
        # An undone upload that staff have decided about takes its old place, and so corrects nothing.
        is_back = not self._decided_about.isdisjoint(undone)
        if not (new.lms or new.submitted_at or is_back) and (corrected := self._to_correct(owner)):
            candidates = corrected.arrival.candidates if owner.kind == "nobody" else ()
            arrival = replace(corrected.arrival, candidates=candidates, corrects=corrected.id, replaces=0)
            arrival = replace(arrival, origin=new.origin) if is_owner_known else arrival
            if owner.kind == "group":
                sender = self._term.key_of(self._book.sender(corrected))
                arrival = replace(arrival, sender=sender, members=new.members, disputed=new.disputed)
            submission = dataclasses.replace(submission, arrival=arrival)
        elif undone:
            submission = dataclasses.replace(submission, arrival=replace(new, replaces=min(undone)))
        self._new.append(gradebook.add(submission))
        return self._new[-1]

    def _undone_as(self, submission: Submission) -> list[int]:
        """Return the ids under which this very upload has come before, and was undone."""
        return [
            old.id
            for old in self._by_hash.get(submission.hash, ())
            if old.id in self._undone_submissions and not old.arrival.corrects
            if (old.filed_under, old.arrival.origin) == (submission.filed_under, submission.arrival.origin)
        ]

    def _with_own_label(self, submission: Submission) -> Submission:
        """Two uploads called `homework` may be two students', so the second is filed as `homework-2`."""
        term, assignment, name = self._term, self._assignment.id, submission.filed_under
        is_label = term.people.owner(assignment, name).kind == "nobody" or term.people.is_matched_once(assignment, name)
        is_label &= not is_group(name)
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
        is_theirs = old.filed_under == submission.filed_under or self._book.party_of(old.filed_under) == owner.id
        if is_group(old.filed_under) or owner.kind == "group":  # The list may have changed since it first came.
            is_theirs |= old.arrival.origin == new.origin and bool(new.batch and old.arrival.batch)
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
        if before.kind != "nobody" and (is_group(old.filed_under) or owner.kind == "group"):
            return True
        if (before.kind == "nobody") == (owner.kind == "nobody") or owner.kind == "group":
            if old.id not in self._book.dismissed:
                self._decide(kinds.DISMISSAL, True, old.filed_under, str(old.id), f"It is {owner.id}'s.")
            return False
        if before.kind == "nobody":
            self._decide(kinds.MATCH, self._term.key_of(owner.id), "", old.filed_under)
        return True

    def _to_correct(self, owner: Owner) -> Attempt | None:
        """A TA's undated files correct the attempt that holds the mark up or, if none does, the last real work."""
        student = (self._book.groups.members.get(owner.id) or (owner.id,))[0]
        if not (attempts := self._book.attempts.get(student)):
            return None
        counted = self._term.mark(self._assignment, student).attempt
        if counted and counted.status == "needs_attention":
            return counted
        return next((attempt for attempt in reversed(attempts) if not attempt.is_blank), attempts[-1])

    def _decide(self, kind: kinds.Kind[Value], value: Value, filed_under: str, item: str, reason: str = "") -> None:
        where = {"assignment": self._assignment.id, "filed_under": filed_under, "item": item}
        self._decided.append(self._term.gradebook.decisions.add(kind, value, self._who, reason=reason, **where))
