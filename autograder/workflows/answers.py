"""The answers that a person marks: who gave which, what they have, and which are marked together."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Assignment
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import WHOLE, Decision, HandMark
from autograder.grading.answer_key import Brief
from autograder.kit.results import CheckResult, Marking
from autograder.marks.records import Mark
from autograder.marks.rubric import Rubric
from autograder.marks.term import Term


class Version(NamedTuple):
    """What a marker was looking at: an attempt, its answer, the decision that gave its mark, and the rubric."""

    attempt: int
    answer: str
    decision: int
    rubric: str = ""

    def __str__(self) -> str:
        return f"v{self.attempt}-{self.answer}-{self.decision}-{self.rubric}"

    @classmethod
    def parse(cls, text: str, field: str = "version") -> Version:
        if not (found := re.fullmatch(r"v(\d{1,18})-(\w*)-(\d{1,18})(?:-(\w*))?", text.lower())):
            raise ValueError(f"`{text}` is not what `{field}` held. Put it back, or clear it.")
        return cls(int(found[1]), found[2], int(found[3]), found[4] or "")


@dataclass(frozen=True)
class Answer:
    """One student's answer to one question, in the attempt that counts."""

    student: str
    attempt: Attempt
    # With its mark, but never with an override, whose reason is for that student alone.
    check: CheckResult
    rubric: Rubric
    given: Decision[HandMark] | None
    # Whether an override of this question or of the whole score counts in the mark's place.
    is_overridden: bool
    # The blobs of the figures that the code drew when it was graded.
    drawn: tuple[str, ...] = ()

    @property
    def version(self) -> Version:
        return Version(
            self.attempt.id, self.check.answer_hash[:8], self.given.id if self.given else 0, self.rubric.version
        )

    @property
    def marker(self) -> str:
        return self.given.who if self.given else ""

    @property
    def marking(self) -> Marking:
        return self.check.marking or Marking()

    @cached_property
    def earned(self) -> tuple[str, ...]:
        """The keys of the lines that it has earned."""
        return tuple(line.key for line in self.marking.lines if line.is_earned)

    @property
    def has_lines(self) -> bool:
        return bool(self.given and self.given.value.lines)

    @cached_property
    def state(self) -> str:
        if self.is_overridden:
            return "overridden"
        return "unmarked" if self.check.score is None else "flagged" if self.marking.shifts else "marked"

    @property
    def is_to_do(self) -> bool:
        return self.state in ("unmarked", "flagged")

    @cached_property
    def content(self) -> tuple[object, ...]:
        """All of it that a marker is shown."""
        return self.check.answer_hash, self.check.answer or "", self.check.all_pictures, self.drawn

    @cached_property
    def likeness(self) -> tuple[object, ...]:
        """Equal for answers that are marked together. The mark is part of it, so that none is replaced unseen."""
        return self.content, self.state, self.check.score, self.check.comment, repr(self.check.marking)

    @property
    def comments(self) -> list[str]:
        """What its marker wrote."""
        texts = [self.check.comment, *(comment.text for comment in self.marking.line_comments)]
        return [text for text in texts if text and self.given]


@dataclass(frozen=True)
class Earlier:
    """A mark that lapsed, with the answer and the code that it was for."""

    check: CheckResult
    marker: str
    listing: dict[str, str]


def own_answers(term: Term, assignment: Assignment, mark: Mark) -> dict[str, Answer]:
    """Return one student's answers, by question."""
    student, attempt = mark.student, mark.attempt
    if not (attempt and attempt.result_id and (attempt.by_hand or assignment.questions)):
        return {}
    if mark.state in ("excused", "missing") or mark.earned is None:
        return {}
    book = term.book(assignment)
    overrides = book.overrides_of(student, mark.attempt)
    result = book.before_decisions(student, attempt)
    of_answers = {picture for check in result.checks for picture in check.all_pictures}
    drawn = tuple(figure for figure in result.figures if figure not in of_answers)
    return {
        check.id: Answer(
            student,
            attempt,
            book.marked(student, attempt, check),
            book.rubric(check.id, check.max_score),
            book.hand_mark(student, attempt, check),
            check.id in overrides or WHOLE in overrides,
            drawn,
        )
        for check in result.checks
        if check.by_hand
    }


def answers(term: Term, assignment: Assignment, question: str | None = None) -> Iterator[Answer]:
    """Yield the class's answers to one question, or to all."""
    for own in term.each(assignment, own_answers).values():
        if question is None:
            yield from own.values()
        elif question in own:
            yield own[question]


def answers_once(
    term: Term, assignment: Assignment, question: str | None = None, fits: Callable[[Answer], bool] | None = None
) -> list[Answer]:
    """Return the answers that fit, a group's under only one of its members."""
    every = filter(fits, answers(term, assignment, question))
    return term.book(assignment).once_each(every, lambda answer: answer.check.id)


def groups_of(term: Term, assignment: Assignment, question: str) -> list[list[Answer]]:
    """Return the identical answers together, in an order that says nothing of whose they are. Blank ones come last."""
    groups: dict[object, list[Answer]] = {}
    for answer in answers_once(term, assignment, question):
        groups.setdefault(answer.likeness, []).append(answer)
    return sorted(groups.values(), key=lambda group: (not group[0].check.answer, group[0].check.answer_hash))


def progress(
    term: Term, assignment: Assignment, is_left: Callable[[Answer], bool] = lambda answer: answer.is_to_do
) -> dict[str, tuple[str, int]]:
    """Return each question's title, and how many distinct answers to it are left to mark."""
    found: dict[str, tuple[str, set[object]]] = {
        question.id: (question.title, set()) for question in assignment.questions
    }
    for answer in answers(term, assignment):
        _, left = found.get(answer.check.id) or found.setdefault(answer.check.id, (answer.check.title, set()))
        if is_left(answer):
            left.add(answer.likeness)
    return {question: (title, len(left)) for question, (title, left) in found.items()}


def comment_bank(every: Iterable[Answer], find: str = "") -> list[str]:
    """Return the markers' comments that hold each word of `find`, the most used first."""
    used = Counter(comment for answer in every for comment in answer.comments)
    return [comment for comment, _ in used.most_common() if has_words(comment, find)]


def has_words(text: str, find: str) -> bool:
    return all(word in text.casefold() for word in find.casefold().split())


def brief_of(folder: CourseFolder, assignment: Assignment) -> dict[str, Brief]:
    """Return what a marker reads beside the answers, by question."""
    own = {question.id: Brief(question.prompt or "") for question in assignment.questions}
    return own or folder.answer_key(assignment).briefs()


def earlier_mark(term: Term, assignment: Assignment, answer: Answer) -> Earlier | None:
    """Return the student's last mark for this question, if the answer has changed since."""
    book, question = term.book(assignment), answer.check.id
    marks = [mark for item, mark in book.hand_marks.get(answer.student, {}).items() if item.startswith(f"{question} ")]
    if answer.given or not marks:
        return None
    found = []
    for attempt in (attempt for attempt in book.attempts[answer.student] if attempt.result_id):
        for check in (check for check in book.before_decisions(answer.student, attempt).checks if check.id == question):
            if given := book.hand_mark(answer.student, attempt, check):
                found.append((given.id, attempt.id, attempt, check, given.who))
    if not found:
        return None
    *_, attempt, check, marker = max(found)
    return Earlier(book.marked(answer.student, attempt, check), marker, term.gradebook.listing(attempt.result_id or 0))
