"""Appeals. Each is a thread of messages between one student or group and the staff about one check."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from autograder.course.model import Assignment
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import APPEAL, GROUP, REPLY, REPLY_SEEN
from autograder.kit.errors import UserError
from autograder.marks.term import Term

LONGEST_MESSAGE = 2000
MOST_UNANSWERED = 3


@dataclass(frozen=True)
class Message:
    # The id of the decision that holds it.
    id: int
    is_reply: bool
    who: str
    text: str
    moment: datetime


@dataclass
class Thread:
    assignment: str
    student: str
    # The check's id, which students never see, and its title.
    check: str
    title: str
    # Oldest first.
    messages: list[Message] = field(default_factory=list)
    # The id of the last reply that the student has been shown.
    seen: int = 0

    @property
    def waits_for_staff(self) -> bool:
        return not self.messages[-1].is_reply

    @property
    def unseen_replies(self) -> list[Message]:
        return [message for message in self.messages if message.is_reply and message.id > self.seen]


def threads(term: Term, assignment: Assignment, student: str | None = None) -> list[Thread]:
    """Return the appeals of one student or of all, oldest first. A withdrawal takes back the last such message."""
    book, found = term.book(assignment), dict[tuple[str, str], Thread]()
    if not (book.appeals if student is None else student in book.appeals):
        return []
    for decision in book.stored.decisions:
        if decision.kind not in (APPEAL, REPLY, REPLY_SEEN):
            continue
        key = (party := book.party_of(decision.filed_under), decision.item)
        members = book.groups.members.get(party) or (party,)
        if decision.kind is APPEAL and decision.value is not None and student in (None, *members):
            whose = student or (decision.who if decision.who in members else members[0])
            found.setdefault(key, Thread(assignment.id, whose, decision.item, decision.value))
        if not (thread := found.get(key)):
            continue
        is_reply = decision.kind is REPLY
        if decision.kind is REPLY_SEEN:
            if book.owner_of(decision.filed_under).id == thread.student:
                thread.seen = decision.value or 0
        elif decision.value is not None:
            thread.messages.append(Message(decision.id, is_reply, decision.who, decision.reason, decision.moment))
        elif alike := [message for message in thread.messages if message.is_reply == is_reply]:
            thread.messages.remove(alike[-1])
    return [thread for thread in found.values() if thread.messages]


def later_work(term: Term, thread: Thread) -> Attempt | None:
    """Return the attempt that counts, if its work was stored or joined the group after the student's last message."""
    assignment = term.course.assignment(thread.assignment)
    asked = next((message for message in reversed(thread.messages) if not message.is_reply), None)
    if not (asked and (counted := term.mark(assignment, thread.student).attempt)):
        return None
    book = term.book(assignment)
    moves = [d for d in book.stored.decisions if d.kind is GROUP and d.id > asked.id and d.value]
    moves = [move for move in moves if move.value.group and book.owner_of(move.filed_under).id != asked.who]

    def is_later(attempt: Attempt) -> bool:
        has_joined = any(attempt.id in move.value.uploads or attempt.filed_under == move.filed_under for move in moves)
        return has_joined or attempt.stored_at > asked.moment

    same = (attempt for attempt in book.attempts[thread.student] if attempt.is_same_work(counted))
    return counted if all(map(is_later, (counted, *same))) else None


def appeal(term: Term, assignment: Assignment, student: str, check_id: str, text: str) -> None:
    """Start or add to the appeal about a check."""
    if not assignment.graded:
        raise UserError("This is practice, so there is no mark to appeal against.")
    checks = term.result(term.mark(assignment, student)).checks if term.results_are_out(assignment) else ()
    if not checks:
        raise UserError("You can appeal about a check once your results are out.")
    if not 0 < len(text.strip()) <= LONGEST_MESSAGE:
        raise UserError(f"Say why you think the mark is wrong, in at most {LONGEST_MESSAGE} characters.")
    if not (check := next((check for check in checks if check.id == check_id), None)):
        raise UserError("The checks may have changed since you opened this page. Choose the check again.")
    last = [m for t in threads(term, assignment, student) if t.check == check.id for m in t.messages[-MOST_UNANSWERED:]]
    if sum(not message.is_reply for message in last) == MOST_UNANSWERED:
        raise UserError(f"You have sent {MOST_UNANSWERED} messages about this check. Wait for the reply.")
    filed_under = term.groups(assignment).group_of.get(student) or term.key_of(student)
    where = {"assignment": assignment.id, "filed_under": filed_under, "item": check.id}
    term.gradebook.decisions.add(APPEAL, check.title, student, reason=text.strip(), **where)


def note_seen(term: Term, thread: Thread) -> None:
    """Record that the student has been shown the thread's replies."""
    if unseen := thread.unseen_replies:
        where = {"assignment": thread.assignment, "filed_under": term.key_of(thread.student), "item": thread.check}
        term.gradebook.decisions.add(REPLY_SEEN, unseen[-1].id, thread.student, **where)
