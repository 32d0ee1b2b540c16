"""Keeps a decision from being stored unawares, when what it is about has changed since the person looked."""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from typing import Any

from autograder.course.model import Assignment
from autograder.gradebook.decisions import REPLY_SEEN, TURNED_BACK, Kind
from autograder.kit.errors import UserError
from autograder.marks.term import Term


class Conflict(UserError):
    """Something changed after the person looked."""


def version(term: Term, assignment: Assignment, student: str, ignoring: Collection[Kind[Any]] = ()) -> str:
    """Return a token that changes with a student's uploads, results, decisions and dates, and with the checks.

    It is the same in a Term of that student and in one of the class.
    """
    book, mark = term.book(assignment), term.mark(assignment, student)
    attempts = book.attempts.get(student, [])
    names = {
        term.key_of(student),
        book.group(student) or term.key_of(student),
        *(attempt.filed_under for attempt in attempts),
    }
    facts = (
        [(attempt.id, attempt.result_id) for attempt in attempts],
        term.gradebook.decisions.last_id(assignment.id, names, (REPLY_SEEN, TURNED_BACK, *ignoring)),
        (mark.attempt and mark.attempt.id, mark.max_score, mark.due and mark.due.timestamp(), mark.slip_days),
        book.mates(student),
        book.stored.checks_hash and book.stored.present_checks_hash(),
    )
    return token(facts)


def token(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def require_unchanged(
    term: Term, assignment: Assignment, student: str, seen: str, ignoring: Collection[Kind[Any]] = ()
) -> None:
    """Refuse unless `seen` is the present version. Open `term` inside the transaction that stores the decision."""
    if seen != version(term, assignment, student, ignoring):
        raise Conflict(
            "This student's work, marks or record changed after you opened the page, so nothing was stored. "
            "The page now shows how things stand: send the form again if it still applies."
        )
