"""Undoes a decision of any kind, by writing again what stood before it. No row is changed or deleted."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from autograder.course.model import Assignment
from autograder.gradebook import decisions as kinds
from autograder.gradebook.decisions import Decision, Kind, Undone
from autograder.kit.errors import UserError
from autograder.kit.files import write_whole
from autograder.marks.term import Term
from autograder.people.groups import is_group
from autograder.reports.feedback import affected, due_after
from autograder.workflows.ownership import with_label
from autograder.workflows.staff_decisions import StaffDecisions
from autograder.workflows.versions import Conflict

# What is on record without being a decision of the staff, and what to do instead.
_FACTS: dict[Kind[Any], str] = {
    kinds.APPEAL: "An appeal is the student's own message. Reply to it.",
    kinds.REGRADE: "A regrade follows from the checks. Put them back as they were, and regrade again.",
    kinds.LMS: "Change it on the page LMS, or with `autograder lti`.",
    kinds.LINK: "A link that was revoked never works again. Issue a new one, or revoke this one.",
    **dict.fromkeys((kinds.REPLY_SEEN, kinds.TURNED_BACK, kinds.VIEW), "It only says what happened."),
}
_UPLOADS = (kinds.UPLOAD, kinds.DOWNLOAD)


class History:
    """Says which decisions still stand. A decision replaces those with its kind, assignment, owner and item."""

    def __init__(self, term: Term) -> None:
        self._term, self._decisions = term, term.gradebook.decisions
        self.undos = self._decisions.of_kind(kinds.UNDO)
        # Each row that an undo wrote, with the decision that it restores, or else 0.
        self.copies = {row: original for undo in self.undos for row, original in undo.value.rows.items()}
        self._labels: dict[str, dict[str, list[str]]] = {}

    def state(self, decision: Decision[Any]) -> str:
        """Return "stands", "undone" or "replaced", or "" for what cannot be undone."""
        if decision.kind in _FACTS:
            return ""
        if not (later := self.replacement(decision)):
            return "stands"
        if self.copies.get(later.id, later.id) < decision.id:  # An undo has gone back to before it.
            return "undone"
        latest = next((undo for undo in reversed(self.undos) if undo.value.decision == decision.id), None)
        return "undone" if latest and not self.replacement(latest) else "replaced"

    def replacement(self, decision: Decision[Any]) -> Decision[Any] | None:
        """Return the later row that has taken a decision's place, if any has."""
        if decision.kind is kinds.UNDO:
            return next(filter(None, map(self.replacement, self.rows(list(decision.value.rows)[-1:]))), None)
        latest = self.alike(decision)[-1]
        if self.original(latest) != self.original(decision):
            return latest
        if decision.kind is kinds.RENAME:
            later = self._decisions.of_kind(kinds.RENAME)
            moved = (other for other in later if other.value and decision.id in other.value.decisions)
            return next((other for other in moved if not self.replacement(other)), None)
        return None

    def downloads(self) -> list[Decision[Any]]:
        return [row for kind in _UPLOADS for row in self._decisions.of_kind(kind)]

    def original(self, row: Decision[Any]) -> int:
        return self.copies.get(row.id) or row.id

    def rows(self, numbers: list[int]) -> list[Decision[Any]]:
        return list(filter(None, map(self._decisions.by_id, numbers)))

    def alike(self, decision: Decision[Any]) -> list[Decision[Any]]:
        """Return the rows that say the same thing about the same owner, under any label, oldest first."""
        names, term, name = [decision.filed_under], self._term, decision.assignment
        if decision.filed_under:
            if name not in self._labels:
                self._labels[name] = {}
                for label in term.memory.index(term.gradebook, name, term.people.identities).labels - {""}:
                    self._labels[name].setdefault(term.people.owner(name, label).id, []).append(label)
            owner = term.people.owner(name, decision.filed_under).id
            names += [term.key_of(owner), *self._labels[name].get(owner, ())]
        return self._decisions.alike(decision.kind, name, names, decision.item)


def record(term: Term, student: str | None = None) -> list[Decision[Any]]:
    """Return the course's record or one student's, oldest first. An undo stands for the rows that it wrote."""
    written = History(term).copies
    return [d for d in term.log(student) if d.id not in written and d.kind is not kinds.REPLY_SEEN]


def subject_of(decision: Decision[Any]) -> str:
    """Return the key or label that a decision is about. For a match, that is its student, or else its label."""
    return decision.value or decision.item if decision.kind is kinds.MATCH else decision.filed_under


def undo(staff: StaffDecisions, number: int, reason: str = "") -> Decision[Any]:
    """Restore what stood before a decision, with all that was decided in the same step. Return the decision."""
    with staff.gradebook.transaction():
        before, decision = Term(staff.folder, staff.gradebook), _numbered(staff, number)
        for assignment in staff.course.assignments:  # Read now, as they are before the undo.
            before.groups(assignment)
        were_open = staff.open_examples(decision.assignment)
        rows = _write(staff, before, decision, reason)
    _show_anew(staff, before, rows)
    staff.follow_examples(were_open)
    return decision


def reach_of_undo(staff: StaffDecisions, number: int) -> tuple[list[Assignment], list[str] | None]:
    """Return in which assignments an undo can change marks, and whose. None is everyone's. Nothing is stored."""
    course, gradebook, decision = staff.course, staff.gradebook, _numbered(staff, number)
    if not (assignment := next((a for a in course.assignments if a.id == decision.assignment), None)):
        return course.graded_assignments, None
    before = Term(staff.folder, gradebook)
    before.book(assignment)
    with gradebook.trial():
        if any(row.assignment != assignment.id for row in _write(staff, before, decision, "")):
            return course.graded_assignments, None
        after = Term(staff.folder, gradebook)
        owners = after.reach(assignment)
        students = None if owners is None else [s for s in affected(after, assignment, owners) if not is_group(s)]
    reached = {assignment.id, *(other.id for other in due_after(course, assignment))}
    return [a for a in course.graded_assignments if a.id in reached], students


def _numbered(staff: StaffDecisions, number: int) -> Decision[Any]:
    if not 0 < number < 2**63 or not (decision := staff.gradebook.decisions.by_id(number)):
        raise UserError(f"The record has no decision {number}.")
    return decision


def _write(staff: StaffDecisions, before: Term, decision: Decision[Any], reason: str) -> list[Decision[Any]]:
    """Store an undo, or refuse it. Return the rows that take effect."""
    gradebook, course, history, number = staff.gradebook, staff.course, History(before), decision.id
    if number in history.copies:
        raise UserError(f"The record has no decision {number}.")
    if decision.kind in _FACTS:
        raise UserError(f"Entry {number} cannot be undone. {_FACTS[decision.kind]}")
    if history.state(decision) == "undone":
        raise Conflict(f"Decision {number} has been undone already.")
    rest = history.rows(list(decision.value.rows)) if decision.kind is kinds.UNDO else []
    if later := next(filter(None, map(history.replacement, [decision, *rest])), _relies_on(history, decision)):
        later = next((undo for undo in history.undos if later.id in undo.value.rows), later)
        raise Conflict(
            f"Decision {number} cannot be undone, since decision {later.id} by {later.who} on "
            f"{course.format_time(later.moment)} has replaced it or builds on it. Undo that one first."
        )
    step = rest or _made_together(before, history, decision)
    writer = _Writer(staff, history)
    for part in sorted(step, key=lambda part: -part.id):
        writer.restore(part, is_new=part is decision)
    where = {"assignment": decision.assignment, "filed_under": subject_of(decision), "item": str(number)}
    gradebook.decisions.add(kinds.UNDO, Undone(number, writer.rows), staff.who, reason=reason, **where)
    return history.rows(list(writer.rows))


class _Writer:
    """Writes the rows of one undo."""

    def __init__(self, staff: StaffDecisions, history: History) -> None:
        self._staff, self._history, self.rows = staff, history, dict[int, int]()

    def restore(self, decision: Decision[Any], *, is_new: bool) -> None:
        gradebook, history = self._staff.gradebook, self._history
        if is_new and decision.kind in _UPLOADS:
            self._take_back(decision)
        earlier = [history.original(row) for row in history.alike(decision) if row.id < decision.id]
        previous = next(iter(history.rows(earlier[-1:])), None)
        if decision.kind is kinds.RENAME and decision.value:
            gradebook.move(decision.value, decision.assignment, decision.item)
        elif decision.kind is kinds.RENAME and previous and previous.value:
            gradebook.move(previous.value, decision.item, decision.assignment)
        # A reply adds to its thread, so the one before it is still there.
        is_message = decision.kind is kinds.REPLY and decision.value is not None
        if is_message or not previous or previous.filed_under != decision.filed_under:
            restored = previous.id if previous and is_message else 0
            self._note(self._add(decision.kind, None, decision, decision.filed_under, decision.item), restored)
        if previous and decision.kind is kinds.PUBLICATION:  # What students could see meanwhile stays on record.
            self._note(self._add(decision.kind, previous.value, decision, "", ""), previous.id)
        elif previous and not is_message:
            self._note(gradebook.decisions.repeat(previous.id, decision.assignment), previous.id)

    def _take_back(self, upload: Decision[kinds.Uploaded]) -> None:
        """Dismiss what came in, and undo the extensions and times that came with it."""
        gradebook, history = self._staff.gradebook, self._history
        for part in reversed(history.rows(upload.value.decisions)):
            if not history.replacement(part):
                self.restore(part, is_new=False)
        for attempt in map(gradebook.attempt, upload.value.submissions):
            self._note(self._add(kinds.DISMISSAL, True, upload, attempt.filed_under, str(attempt.id)), 0)

    def _add(self, kind: Kind[Any], value: bool | None, cause: Decision[Any], filed_under: str, item: str) -> int:
        where = {"assignment": cause.assignment, "filed_under": filed_under, "item": item}
        return self._staff.gradebook.decisions.add(kind, value, self._staff.who, **where)

    def _note(self, row: int, original: int) -> None:
        self.rows[row] = self._history.copies[row] = original


def _relies_on(history: History, decision: Decision[Any]) -> Decision[Any] | None:
    """Return a later download that holds some of the same uploads, and so did not store them itself."""
    if decision.kind not in _UPLOADS:
        return None
    stored = set(decision.value.submissions)
    later = (other for other in history.downloads() if other.value and not stored.isdisjoint(other.value.again))
    return next((other for other in later if not history.replacement(other)), None)


def _made_together(term: Term, history: History, decision: Decision[Any]) -> list[Decision[Any]]:
    """Return a decision with the rows beside it that one step wrote, as far as they still stand."""
    is_lost = all(assignment.id != decision.assignment for assignment in term.course.assignments)

    def belongs(other: Decision[Any]) -> bool:
        if other.id in history.copies or (other.who, other.reason) != (decision.who, decision.reason):
            return False
        if decision.kind is kinds.MATCH is other.kind:  # A match for good withdraws those for one assignment.
            first, last = sorted((decision, other), key=lambda row: row.id)
            return first.item == last.item and bool(first.assignment and not first.value and not last.assignment)
        if other.assignment != decision.assignment:
            return False
        if {decision.kind, other.kind} & {kinds.GROUP, kinds.GROUP_LIST}:
            return other.moment == decision.moment
        if decision.kind is kinds.DISMISSAL is other.kind:
            return other.value == decision.value and (is_lost or other.filed_under == decision.filed_under)
        if decision.kind is kinds.HAND_MARK is other.kind:  # One save for identical answers.
            return bool(decision.reason) and other.moment == decision.moment
        is_points = other.kind in (kinds.OVERRIDE, kinds.REPLY_POINTS, kinds.HAND_MARK)
        is_theirs = _owners(term, [other]) <= _owners(term, [decision])
        return decision.kind is kinds.REPLY and is_points and is_theirs and other.id < decision.id

    def neighbours(direction: int) -> Iterator[Decision[Any]]:
        other: Decision[Any] | None = decision
        while other and (other := term.gradebook.decisions.by_id(other.id + direction)) and belongs(other):
            yield other

    return [row for row in (*neighbours(-1), decision, *neighbours(1)) if not history.replacement(row)]


def _owners(term: Term, rows: list[Decision[Any]]) -> set[str]:
    """Return whom these rows are about. It holds "" if one is about the whole class."""
    scopes = [assignment.id for assignment in term.course.assignments]
    names = [(row.assignment, row.item if row.kind is kinds.MATCH else row.filed_under) for row in rows]
    filed = ((scope, name) for own, name in names for scope in ([own] if own else scopes))
    return {owner for scope, name in filed for owner in (term.owners(scope, name) if name else ("",))}


def _show_anew(staff: StaffDecisions, before: Term, rows: list[Decision[Any]]) -> None:
    """Write the feedback and the solutions as they now are."""
    labels = {row.item for row in rows if row.kind is kinds.MATCH}
    names = {row.assignment for row in rows} | {a.id for label in labels for a in with_label(staff, label)}
    is_for_all = any(row.kind is kinds.ACCOMMODATION for row in rows)
    assignments = [assignment for assignment in staff.course.assignments if is_for_all or assignment.id in names]
    owners = _owners(before, rows) | _owners(Term(staff.folder, staff.gradebook), rows)
    for assignment in assignments:  # A member who was moved has left others behind.
        owners |= before.groups(assignment).around(owners)
    # By name too, since the page of somebody who has no work any more is found in no other way.
    staff.refresh(*assignments, students=sorted(owners - {""}))
    if "" in owners:
        staff.refresh(*assignments)
    for assignment in assignments:
        if file := staff.term.open_solutions(assignment):
            write_whole(staff.solutions_path(assignment), staff.gradebook.blob(file.blob))
