"""Says which group an upload is for."""

from __future__ import annotations

from dataclasses import replace

import msgspec

from autograder.course.model import Assignment
from autograder.gradebook.attempts import Submission
from autograder.marks.term import Term
from autograder.people.groups import group_key
from autograder.submissions.uploads import Upload


def with_group(upload: Upload, term: Term, assignment: Assignment) -> Upload:
    """Recognise an upload that has a group's name. If that is also the name of a student outside it, staff decide."""
    groups = term.groups(assignment)
    found = next(filter(None, map(groups.listed.find, upload.called)), [])
    found = found or [name for name in upload.called if groups.members.get(group_key(name))]
    if upload.group or len(found) != 1 or upload.label in term.people.matches(assignment.id):
        return upload
    members = groups.listed.members.get(found[0]) or groups.members[group_key(found[0])]
    # Canvas gives a group's name together with a member's id.
    if upload.student in members or (upload.student in term.roster and upload.arrival.lms == "canvas"):
        return upload
    if upload.student not in term.roster:
        return replace(upload, group=found[0], arrival=msgspec.structs.replace(upload.arrival, candidates=()))
    label, fits = f"{found[0]} (student or group)", (upload.student, *members)
    return replace(upload, student=label, label=label, arrival=msgspec.structs.replace(upload.arrival, candidates=fits))


def for_group(submission: Submission, term: Term, assignment: Assignment, student: str, name: str = "") -> Submission:
    """File an upload under the group with this name on the list, or else under its sender's group, if any."""
    book = term.book(assignment)
    groups, listed = book.groups, book.groups.listed
    if name:
        name = next(iter(listed.find(name)), name)
        key, sender = groups.key_for(name), ""
        members = groups.members.get(key) or tuple(filter(book.is_free, listed.members.get(name, ())))
    elif key := book.group(student):
        members, sender = book.mates(student), term.key_of(student)
        names = (listed.name_of[member] for member in (student, *members) if member in listed.name_of)
        name = next((other for other in names if groups.key_for(other) == key), "")
    else:
        return submission
    disputed = [other for other in listed.members.get(name, ()) if other not in members]
    disputed += [member for member in members if listed.name_of.get(member, name) != name]
    arrival = msgspec.structs.replace(
        submission.arrival,
        sender=sender,
        members=tuple(term.key_of(member) for member in members if member not in groups.placed),
        disputed=tuple(map(term.key_of, disputed)),
    )
    return replace(submission, filed_under=key, arrival=arrival)
