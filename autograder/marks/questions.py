"""Stored results as they read under today's questions, so that an edit to course.yml needs no regrade to show."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import msgspec

from autograder.course.settings import Question
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.results import Result
from autograder.kit.results import total
from autograder.languages.by_hand import awaiting


class Maxima:
    """Today's maximum for each version of the checks. Without questions it is as stored, as in an nbgrader course."""

    def __init__(self, questions: Sequence[Question], graded: Callable[[str, float], Result | None]) -> None:
        """`graded` returns any graded result of the checks with this version and maximum."""
        self._questions, self._graded = questions, graded
        self._known: dict[tuple[str, float], float] = {}

    def of(self, checks_hash: str, stored: float) -> float:
        if not (self._questions and stored):
            return stored
        if (version := (checks_hash, stored)) not in self._known:
            result = self._graded(*version)
            self._known[version] = with_questions(result, self._questions).max_score if result else stored
        return self._known[version]

    def applied_to(self, attempt: Attempt) -> Attempt:
        if not (self._questions and attempt.max_score):
            return attempt
        most = self.of(attempt.checks_hash or "", attempt.max_score)
        by_hand = len(self._questions) if attempt.status == "graded" else attempt.by_hand
        if (most, by_hand) == (attempt.max_score, attempt.by_hand):
            return attempt
        return msgspec.structs.replace(attempt, max_score=most, by_hand=by_hand)


def with_questions(result: Result, questions: Sequence[Question], unread: str = "") -> Result:
    """Return the result with today's questions. A new one has the hash `unread` and no answer until a regrade."""
    if not (questions and result.checks):
        return result
    stored = {check.id: check for check in result.checks if check.by_hand}
    checks = [check for check in result.checks if not check.by_hand]
    for question in questions:
        check = stored.get(question.id) or replace(awaiting(question), answer_hash=unread)
        if (check.title, check.max_score, check.is_markdown) != (question.title, question.points, True):
            check = replace(check, title=question.title, max_score=question.points, is_markdown=True)
        checks.append(check)
    return replace(result, checks=tuple(checks), max_score=total(check.max_score for check in checks))


def unread_hash(attempt: Attempt) -> str:
    """Return what a mark is tied to while no answer has been read out of the attempt."""
    return attempt.hash[:16]
