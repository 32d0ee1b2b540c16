"""The staff's page on how a class did in one assignment."""

from __future__ import annotations

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from autograder.course.model import Assignment
from autograder.gradebook.results import Result
from autograder.kit.results import CheckResult
from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.reports.pages import render

_BANDS = 10


@dataclass
class CheckTally:
    check: CheckResult
    statuses: Counter[str] = field(default_factory=Counter)

    @property
    def decided(self) -> int:
        """A check that awaits a mark, or that we failed to run, says nothing about the student."""
        return self.statuses.total() - self.statuses["awaiting_mark"] - self.statuses["grader_error"]


@dataclass(frozen=True)
class SameAnswer:
    """`checks` are those of the first student."""

    students: tuple[str, ...]
    checks: list[CheckResult]


def class_report(
    course_title: str,
    assignment_title: str,
    results: list[Result],
    names: Mapping[str, str],
    notices: Sequence[str] = (),
    site: str = "",
) -> bytes:
    """With `site`, the address of the assignment's page, the report links to that and to each student."""
    graded = sorted((result for result in results if result.status == "graded"), key=lambda result: result.student)
    scores = [result.score or 0.0 for result in graded]
    return render(
        "class_report.html",
        course=course_title,
        assignment=assignment_title,
        names=names,
        notices=notices,
        site=site,
        graded=len(graded),
        missing=sorted(result.student for result in results if result.status == "missing"),
        undecided=sorted(result.student for result in results if result.status == "needs_attention"),
        unmarked=sum(any(check.status == "awaiting_mark" for check in result.checks) for result in graded),
        max_score=max((result.max_score for result in graded), default=0),
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bands=score_bands(graded),
        tallies=check_tallies(graded),
        questions=question_means(graded),
        mistakes=known_mistakes(graded),
        same_answers=same_answers(graded),
    )


def as_counted(term: Term, assignment: Assignment, mark: Mark) -> Result:
    """Return the student's result. It is graded only if their mark stands on it."""
    result = term.result(mark)
    if mark.state == "undecided" or (mark.hold and mark.hold.code == "unclaimed"):
        return replace(result, status="needs_attention")
    return replace(result, status="missing") if mark.state == "missing" else result


def score_bands(graded: list[Result]) -> list[int]:
    """How many students are in each tenth of the maximum. Full marks, being no tenth, are a last band of their own."""
    bands = [0] * (_BANDS + 1)
    for result in graded:
        share = (result.score or 0) / result.max_score if result.max_score else 1
        bands[min(max(math.floor(round(share * _BANDS, 6)), 0), _BANDS)] += 1
    return bands


def check_tallies(graded: list[Result]) -> list[CheckTally]:
    """The lowest pass rate first."""
    tallies: dict[str, CheckTally] = {}
    for result in graded:
        for check in result.checks:
            if not check.by_hand:
                tallies.setdefault(check.id, CheckTally(check)).statuses[check.status] += 1
    return sorted(tallies.values(), key=lambda t: t.statuses["passed"] / t.decided if t.decided else math.inf)


def question_means(graded: list[Result]) -> list[tuple[CheckResult, float | None, int]]:
    """What a person marks has no pass or fail. So each such question has its mean, and how many marks are in that."""
    checks: defaultdict[str, list[CheckResult]] = defaultdict(list)
    for check in (check for result in graded for check in result.checks if check.by_hand):
        checks[check.id].append(check)
    scored = [(own[0], [check.score for check in own if check.score is not None]) for own in checks.values()]
    return [(check, statistics.fmean(scores) if scores else None, len(scores)) for check, scores in scored]


def known_mistakes(graded: list[Result]) -> list[tuple[str, list[str]]]:
    """Each hint with the students who got it, the commonest first."""
    students: defaultdict[str, list[str]] = defaultdict(list)
    for result in graded:
        for hint in {hint for check in result.checks for hint in check.hints}:
            students[hint].append(result.student)
    return sorted(students.items(), key=lambda item: (-len(item[1]), item[0]))


def same_answers(graded: list[Result]) -> list[SameAnswer]:
    """The largest group first. One bug fails several checks, so groups of the same students are one group."""
    answers: defaultdict[tuple[str, str], dict[str, CheckResult]] = defaultdict(dict)
    for result in graded:
        for check in result.checks:
            if check.status == "failed" and check.answer_hash and not (check.hints or check.by_hand):
                answers[check.id, check.answer_hash][result.student] = check
    groups: defaultdict[tuple[str, ...], list[CheckResult]] = defaultdict(list)
    for by_student in answers.values():
        if len(by_student) > 1:
            groups[tuple(sorted(by_student))].append(by_student[min(by_student)])
    found = [SameAnswer(students, checks) for students, checks in groups.items()]
    return sorted(found, key=lambda group: (-len(group.students), -len(group.checks), group.students))
