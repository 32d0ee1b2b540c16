"""Staff's decisions on whose work is, and on which assignment it is for."""

from __future__ import annotations

from autograder.course.model import Assignment
from autograder.gradebook import decisions as kinds
from autograder.gradebook.decisions import standing_items
from autograder.kit.errors import UserError, did_you_mean
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.people.groups import is_group
from autograder.people.names import is_personal
from autograder.workflows.groups import move
from autograder.workflows.staff_decisions import StaffDecisions, Unchanged


def match(
    staff: StaffDecisions, label: str, student: str, within: Assignment | None = None, remember: bool = False
) -> bool:
    """Say whose the uploads under a label are, with the decisions made on them. Return whether that is remembered.

    A label that names a person is remembered for every assignment. Any other holds for one.
    """
    remember, keys = _scopes(staff, label, student, within, remember)
    _rematch(staff, label, keys, student)
    return remember


def _scopes(
    staff: StaffDecisions, label: str, student: str, within: Assignment | None, remember: bool
) -> tuple[bool, dict[str, str | None]]:
    """Return whether a match is remembered, and the keys that `_rematch` stores for it."""
    term = staff.term
    if label != student and term.people.identities.enrolled(label) == student:
        raise Unchanged(f"`{label}` is an id that {student} had before, so its work is theirs already.")
    filed = _filed_under(staff, label, within)
    if student == label or (term.roster and student not in term.roster) or student in term.people.matches(""):
        raise UserError(f"`{student}` is a label itself. Name a student.")
    is_from_lms = any(a.arrival.lms for assignment in filed for a in staff.gradebook.attempts(assignment.id, [label]))
    is_known = not term.roster or label in term.people.matches("") or term.people.identities.id_of(label)
    remember = remember or bool(is_from_lms or is_known or is_personal(label, term.name_of(student)))
    remember &= not is_group(label)  # Another assignment's group may have the same name.
    once = [a.id for a in filed if remember and term.people.is_matched_once(a.id, label)]
    filed = [a for a in filed if not term.people.is_matched_once(a.id, label)] or filed
    if not remember and len(filed) > 1:
        names = " and ".join(assignment.id for assignment in filed)
        raise UserError(f"`{label}` could be anyone, and there is one in {names}. Say which with --assignment.")
    is_so = term.people.matches("" if remember else filed[0].id).get(label) == student
    if is_so and not once:
        raise Unchanged(f"`{label}` is matched to {student} already.")
    return remember, dict.fromkeys(once) | {"" if remember else filed[0].id: term.key_of(student)}


def if_matched(staff: StaffDecisions, label: str, student: str, within: Assignment) -> list[tuple[Mark, Mark]]:
    """Return a student's marks as they are and as they would be, wherever a match brings work. Nothing is stored."""
    gradebook, (_, keys) = staff.gradebook, _scopes(staff, label, student, within, False)
    others = [assignment for assignment in with_label(staff, label) if assignment.id != within.id]
    with gradebook.transaction():
        term = Term(staff.folder, gradebook, student)
        before = [(a, term.mark(a, student), term.book(a).by_number(student)) for a in (within, *others)]
        gradebook.db.execute("SAVEPOINT trial")
        try:
            for scope, key in keys.items():
                gradebook.decisions.add(kinds.MATCH, key, "", assignment=scope, item=label)
            term = Term(staff.folder, gradebook, student)
            return [
                (mark, term.mark(a, student))
                for a, mark, own in before
                if a is within or len(own) != len(term.book(a).by_number(student))
            ]
        finally:
            gradebook.db.execute("ROLLBACK TO trial")


def unmatch(staff: StaffDecisions, label: str, within: Assignment | None = None) -> None:
    """Withdraw a match. The uploads, and the decisions made on them, are nobody's again."""
    people = staff.term.people
    scopes = [a.id for a in ([within] if within else staff.course.assignments) if people.is_matched_once(a.id, label)]
    if len(scopes) > 1:
        raise UserError(f"`{label}` was matched in {' and '.join(scopes)}. Say which with --assignment.")
    if not scopes and label not in people.matches(""):
        raise UserError(f"`{label}` is matched to nobody.{did_you_mean(label, people.matches(''))}")
    _rematch(staff, label, dict.fromkeys(scopes or [""]), label)


def dismiss(staff: StaffDecisions, name: str, label: str, reason: str, *, remove: bool = False) -> int:
    """Set aside the work under a label, or all work under an id that the course has lost. Return how many uploads."""
    term = staff.term
    is_lost = name in staff.gradebook.assignments() and all(a.id != name for a in staff.course.assignments)
    assignment = Assignment.model_construct(id=name, title=name) if is_lost else staff.course.assignment(name)
    book = term.book(assignment)
    if not (label or is_lost):
        raise UserError(f"Name the label to dismiss. {name} has: {', '.join(book.unclaimed) or 'no unclaimed work'}.")
    attempts = [
        attempt
        for attempt in book.stored.attempts
        if (attempt.id in book.dismissed) == remove and label in ("", book.owner_of(attempt.filed_under).id)
        if remove or is_lost or not (label in term.roster or book.groups.members.get(label))
    ]
    if not (attempts or remove) and label in book.unclaimed and label in book.groups.group_of:
        move(staff, assignment, label, "", False, reason)  # The work stays with the rest of the group.
        return len(book.attempts[label])
    if not attempts:
        state = "dismissed" if remove else "unclaimed"
        raise UserError(
            f"{name} has no {state} work{f' under `{label}`' * bool(label)}.{did_you_mean(label, book.unclaimed)}"
        )
    with staff.gradebook.transaction():
        for attempt in attempts:
            where = {"assignment": assignment.id, "filed_under": attempt.filed_under, "item": str(attempt.id)}
            staff.gradebook.decisions.add(kinds.DISMISSAL, None if remove else True, staff.who, reason=reason, **where)
    staff.refresh(*(() if is_lost else (assignment,)), students=[label] if label else [])
    return len(attempts)


def rename(staff: StaffDecisions, old: str, new: Assignment, *, remove: bool = False) -> int:
    """File all that is stored under an assignment's old id under its new one. Return how many uploads that is."""
    gradebook = staff.gradebook
    with gradebook.transaction():
        if remove:
            if not (done := standing_items(gradebook.decisions.about(new.id), kinds.RENAME).get(old)):
                raise UserError(f"`{old}` was not renamed to `{new.id}`.")
            gradebook.move(rows := done.value, new.id, old)
        elif any(assignment.id == old for assignment in staff.course.assignments):
            raise UserError(f"The course still has `{old}`. Give it its new id in course.yml and solutions/ first.")
        elif (rows := gradebook.rows_of(old)).submissions or rows.decisions:
            gradebook.move(rows, old, new.id)
        else:
            raise UserError(f"Nothing is stored under `{old}`.{did_you_mean(old, staff.term.lost)}")
        gradebook.decisions.add(kinds.RENAME, None if remove else rows, staff.who, assignment=new.id, item=old)
    staff.refresh(new)
    return len(rows.submissions)


def with_label(staff: StaffDecisions, label: str) -> list[Assignment]:
    """Return the assignments whose marks can depend on whose a label is."""
    decided = {decision.assignment for decision in staff.gradebook.decisions.filed_under([label])}
    decided |= {a.id for a in staff.course.assignments if staff.term.groups(a).unclaimed}
    return [a for a in staff.course.assignments if a.id in decided or staff.gradebook.attempts(a.id, [label])]


def _filed_under(staff: StaffDecisions, label: str, within: Assignment | None) -> list[Assignment]:
    """Return the assignments that have uploads under this label."""
    keys = set(staff.term.people.identities.keys.values())
    assignments = [within] if within else staff.course.assignments
    labels = {}
    for assignment in assignments:
        groups, uploads = staff.term.groups(assignment), staff.gradebook.uploads_of_groups(assignment.id, 0)
        names = {*staff.gradebook.names_filed_under(assignment.id), *(m for _, _, a in uploads for m in a.members)}
        labels[assignment.id] = {name for name in names - keys if not groups.members.get(name)}
    if not (filed := [assignment for assignment in assignments if label in labels[assignment.id]]):
        suggestion = did_you_mean(label, set().union(*labels.values()))
        raise UserError(f"No upload waits under the label `{label}`.{suggestion}")
    return filed


def _rematch(staff: StaffDecisions, label: str, keys: dict[str, str | None], student: str) -> None:
    """`keys` is by assignment, and None withdraws a match."""
    assignments = with_label(staff, label)
    affected = {label, student, *(staff.term.people.owner(assignment.id, label).id for assignment in assignments)}
    with staff.gradebook.transaction():
        for scope, key in keys.items():
            staff.gradebook.decisions.add(kinds.MATCH, key, staff.who, assignment=scope, item=label)
    staff.refresh(*assignments, students=sorted(affected))
