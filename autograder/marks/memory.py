"""What a server remembers between two Terms, so that a page works out only the marks that new rows can change.

Rows are only added to the gradebook, so the highest ids say what is new. Each record is replaced whole, and is true of
the gradebook at its `revision`, so threads can share it. Nothing is kept from a transaction, which may be rolled back.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from autograder.course.model import Assignment
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import RENAME, Decision
from autograder.gradebook.store import Gradebook, Revision
from autograder.marks.book import Book
from autograder.marks.exams import Exam
from autograder.marks.groups import KnownGroups, changes_groups, read_groups
from autograder.marks.records import Mark
from autograder.marks.stored import Stored
from autograder.people.groups import Groups, is_group
from autograder.people.identities import Identities
from autograder.people.owners import People


class Index(NamedTuple):
    """What a page about one student needs to know of the rest of an assignment."""

    revision: Revision
    identities: Identities
    # All that something is filed under, but for the keys of groups and of the students on the roster.
    labels: frozenset[str]
    # The version and the maximum of the checks that were last run.
    checks: tuple[str, float]


class Marks(NamedTuple):
    """A class's marks as they were last worked out."""

    # Before the holds that come from outside, and what they depended on.
    unheld: dict[str, Mark] = {}
    checks_have_changed: bool | None = None
    spent: dict[str, int] = {}
    # The same with those holds, and what the holds depended on.
    marks: dict[str, Mark] = {}
    doubts: tuple[Any, ...] = ()
    # Whose are out of date since.
    stale: frozenset[str] = frozenset()


class Sheet(NamedTuple):
    """An assignment's whole class."""

    revision: Revision
    # All that the book depends on besides its rows and the matches.
    basis: tuple[Any, ...]
    matches: dict[str, str]
    book: Book
    last: Marks = Marks()
    # Whose marks can differ from those of the sheet that this one replaced. None for everyone's.
    reach: frozenset[str] | None = None

    def has_same_source(self, other: Sheet) -> bool:
        mine, theirs = self.book.stored, other.book.stored
        has_same_rows = mine.attempts is theirs.attempts and mine.decisions is theirs.decisions
        is_same = (self.revision, self.basis, self.matches) == (other.revision, other.basis, other.matches)
        return has_same_rows and is_same and mine.groups is theirs.groups


Record = TypeVar("Record", Index, Sheet, KnownGroups)


@dataclass
class Memory:
    indexes: dict[str, Index] = field(default_factory=dict)
    sheets: dict[str, Sheet] = field(default_factory=dict)
    known_groups: dict[str, KnownGroups] = field(default_factory=dict)
    # By category, with the state of the file and the roster that it was read for.
    exams: dict[str, tuple[object, Exam]] = field(default_factory=dict)
    # The course whose settings `year.keep_settings` has copied.
    settings_kept: object = None
    # See `Term.each`.
    derived: dict[object, dict[str, tuple[Mark, Any]]] = field(default_factory=dict)
    _turns: dict[str, threading.Lock] = field(default_factory=dict)

    @contextlib.contextmanager
    def turn(self, gradebook: Gradebook, name: str, sheet: Sheet) -> Iterator[Marks]:
        """Wait for any thread that is working out this class's marks, and yield the latest that fit the sheet."""
        if gradebook.db.in_transaction:  # The other thread may be waiting for this one's lock on the gradebook.
            yield sheet.last
            return
        with self._turns.setdefault(name, threading.Lock()):
            kept = self.sheets.get(name)
            yield kept.last if kept and kept.has_same_source(sheet) else sheet.last

    def index(self, gradebook: Gradebook, name: str, identities: Identities) -> Index:
        known, revision = _usable(self.indexes.get(name), gradebook)
        if not known or known.identities is not identities:
            known = Index(Revision(), identities, frozenset(), ("", 0))
        elif known.revision == revision:
            return known
        names = gradebook.names_since(name, known.revision)
        labels = {label for label in names if not (identities.is_enrolled(label) or is_group(label))}
        checks = gradebook.latest_checks(name, known.revision)
        index = Index(revision, identities, known.labels | labels, checks if checks[1] else known.checks)
        return keep(self.indexes, name, index, gradebook)

    def groups(self, gradebook: Gradebook, assignment: Assignment, people: People, matches: dict[str, str]) -> Groups:
        known, revision = _usable(self.known_groups.get(assignment.id), gradebook)
        basis = (people.identities, assignment.groups, matches)
        known = known if known and known.basis == basis else None
        if known and known.revision == revision:
            return known.groups
        record = KnownGroups(revision, basis, read_groups(gradebook, assignment, people, known))
        return keep(self.known_groups, assignment.id, record, gradebook).groups

    def sheet(
        self,
        gradebook: Gradebook,
        name: str,
        empty: Stored,
        basis: tuple[Any, ...],
        matches: dict[str, str],
        make_book: Callable[[Stored], Book],
    ) -> Sheet:
        """Return the assignment as it is now. `empty` has all but its attempts and decisions."""
        known, revision = _usable(self.sheets.get(name), gradebook)
        if not known:
            stored = replace(empty, attempts=gradebook.attempts(name), decisions=gradebook.decisions.about(name))
            return keep(self.sheets, name, Sheet(revision, basis, matches, make_book(stored)), gradebook)
        old, is_same = known.book.stored, known.revision == revision
        attempts = [] if is_same else gradebook.attempts_since(name, known.revision)
        newest = old.decisions[-1].id if old.decisions else 0
        decisions = [] if is_same else gradebook.decisions.about(name, after=max(newest, known.revision.decision))
        rematched = {label for label, _ in matches.items() ^ known.matches.items()}
        moved = rematched and rematched & _names_in(old.attempts, old.decisions)
        is_for_all = basis != known.basis or any(not d.filed_under or changes_groups(d) for d in decisions)
        is_for_all |= empty.groups.listed is not old.groups.listed and empty.groups != old.groups
        # The groups are read before the rows, so what another process stored in between shows in them only later.
        regrouped = set() if empty.groups is old.groups else _regrouped(old.groups, empty.groups)
        stored = replace(
            empty, attempts=old.attempts, decisions=[*old.decisions, *decisions] if decisions else old.decisions
        )
        if attempts:
            merged = {attempt.id: attempt for attempt in [*old.attempts, *attempts]}.values()
            stored = replace(stored, attempts=sorted(merged, key=lambda attempt: (attempt.filed_under, attempt.id)))
        if attempts or decisions or moved or is_for_all or regrouped:
            book = make_book(stored)
        else:
            book = copy.copy(known.book)
            book.stored = stored
            if rematched:
                was, now = known.book.owner_of, make_book(empty).owner_of
                book.owner_of = functools.cache(lambda label: (now if label in rematched else was)(label))
        if is_for_all:
            return keep(self.sheets, name, Sheet(revision, basis, matches, book), gradebook)
        reach = frozenset(_affected(known.book, book, _names_in(attempts, decisions) | moved | regrouped))
        last = known.last._replace(stale=known.last.stale | reach)
        return keep(self.sheets, name, Sheet(revision, basis, matches, book, last, reach), gradebook)


def _affected(old: Book, new: Book, names: set[str]) -> set[str]:
    """Return whose marks can change when there are new rows under these names, or another owner of them."""
    owners = {book.owner_of(name).id for name in names for book in (old, new)}
    owners |= old.groups.around(owners) | new.groups.around(owners) | (old.groups.disputed ^ new.groups.disputed)
    for label, fits in old.unclaimed.items() ^ new.unclaimed.items():
        owners |= {label, *fits}
    owners |= {student for student, _ in old.fitting_label.items() ^ new.fitting_label.items()}
    if old.timeline.extensions != new.timeline.extensions:
        # That can move the moment at which results came out, and so whether another's late work counts.
        late = (s for s, own in new.attempts.items() if len(own) > 1 and any(new.timeline.is_late(s, a) for a in own))
        owners |= {student for student in late if old.with_hindsight(student) != new.with_hindsight(student)}
    return owners


def _regrouped(old: Groups, new: Groups) -> set[str]:
    """Return the keys of the groups whose members differ."""
    return {group for group, _ in old.members.items() ^ new.members.items()}


def keep(records: dict[str, Record], name: str, record: Record, gradebook: Gradebook) -> Record:
    if not gradebook.db.in_transaction:
        records[name] = record
    return record


def _names_in(attempts: list[Attempt], decisions: list[Decision[Any]]) -> set[str]:
    return {attempt.filed_under for attempt in attempts} | {decision.filed_under for decision in decisions}


def _usable(record: Record | None, gradebook: Gradebook) -> tuple[Record | None, Revision]:
    """Return the record unless a rename has moved rows since, or the gradebook is another; and the revision now."""
    revision = gradebook.revision()
    if record and record.revision != revision:
        is_ahead = any(then > now for then, now in zip(record.revision, revision))
        if is_ahead or any(rename.id > record.revision.decision for rename in gradebook.decisions.of_kind(RENAME)):
            return None, revision
    return record, revision
