"""Finds the work in an upload, and has it graded by an assignment's pytest checks. Lives in a worker process."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from autograder.grading.answer_key import Examiner, Findings
from autograder.grading.grader import Grader
from autograder.grading.solution import Solution
from autograder.grading.suite import open_suite
from autograder.kit.programs.launcher import Launcher
from autograder.languages.python.finding import Wanted, choose_work
from autograder.languages.python.written_answers import unmarked
from autograder.languages.release import Release


def open_examiner(solution: Solution, launcher: Launcher, serve: Callable[[Examiner], None]) -> None:
    open_suite(solution, lambda suite: serve(ChecksExaminer(Grader(suite, launcher))))


class ChecksExaminer:
    def __init__(self, grader: Grader) -> None:
        self.grader, self._solution = grader, grader.solution
        self._public = [check for check in grader.suite.checks if check.public]

    def max_score(self) -> float:
        return self.grader.max_score()

    def examine(self, files: dict[str, bytes], releases: Sequence[Release]) -> Findings:
        file, work = choose_work(files, self._wanted(releases))
        checks, notes = self.grader.grade(work)
        by_hand = unmarked(self._solution.assignment.questions, work.source)
        return Findings(file, {work.entry: work.source}, checks + by_hand, notes)

    def preview(self, files: dict[str, bytes], releases: Sequence[Release]) -> Findings:
        file, work = choose_work(files, self._wanted(releases))
        return Findings(file, {work.entry: work.source}, *self.grader.grade(work, self._public))

    def warm(self) -> None:
        self.grader.grade(self._solution.work, self._public)
        self.grader.learn_mistakes(self._public)

    def _wanted(self, releases: Sequence[Release]) -> Wanted:
        release = releases[-1]
        return Wanted(self._solution.id, tuple(self._solution.names()), release.starter[release.entry].decode())
