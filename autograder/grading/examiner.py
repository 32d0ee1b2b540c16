"""Finds the work in an upload, and has it graded by an assignment's pytest checks. Lives in a worker process."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from autograder.grading.answer_key import Examiner, Findings
from autograder.grading.figures import figures_of
from autograder.grading.grader import Grader
from autograder.grading.solution import Solution
from autograder.grading.suite import open_suite
from autograder.kit.programs.launcher import Launcher
from autograder.kit.results import CheckResult
from autograder.languages.by_hand import unmarked
from autograder.languages.found import Found, Writing, is_blank, work_hash
from autograder.languages.other_files import is_named_for
from autograder.languages.pictures import shown
from autograder.languages.release import Release
from autograder.languages.runtime import runtime_for
from autograder.languages.unusable import Unusable


def open_examiner(solution: Solution, launcher: Launcher, serve: Callable[[Examiner], None]) -> None:
    open_suite(solution, lambda suite: serve(ChecksExaminer(Grader(suite, launcher))))


class ChecksExaminer:
    def __init__(self, grader: Grader) -> None:
        self.grader, self._solution = grader, grader.solution
        self._public = [check for check in grader.suite.checks if check.public]

    def max_score(self) -> float:
        return self.grader.max_score()

    def examine(self, files: dict[str, bytes], releases: Sequence[Release]) -> Findings:
        questions, (found, writing) = self._solution.assignment.questions, self._solution.find(files, releases)
        _require_language(found)
        checks, notes = self.grader.grade(found.work)
        return Findings(
            found.file,
            found.work.listing,
            checks + unmarked(questions, found, writing),
            notes,
            work_hash(found, writing),
            self._is_blank(found, writing, checks),
            found.release.id,
            (*figures_of(found.work, self.grader.runner), *shown(writing.all_pictures)) if questions else (),
        )

    def preview(self, files: dict[str, bytes], releases: Sequence[Release]) -> Findings:
        found = self._solution.find(files, releases)[0]
        _require_language(found)
        return Findings(found.file, found.work.listing, *self.grader.grade(found.work, self._public))

    def _is_blank(self, found: Found, writing: Writing, checks: tuple[CheckResult, ...]) -> bool:
        """Another assignment's file can share a function's name with this one, so its name counts too."""
        earns, solution = any(check.score for check in checks), self._solution
        if any(writing.answers.values()) or any(is_named_for(found.file, Path(name).stem) for name in solution.written):
            return is_blank(found, writing) and not earns
        is_anothers = any(is_named_for(found.file, other) for other in solution.others)
        lacks_parts = any(check.status == "not_attempted" for check in checks)
        return (is_blank(found, writing) and not earns) or (lacks_parts and (is_anothers or not earns))

    def warm(self) -> None:
        for grader in self.grader.versions:
            if not grader.solution.runtime.lacks():
                grader.grade(grader.solution.work, self._public)
                grader.hints.learn(self._public)


def _require_language(found: Found) -> None:
    runtime = runtime_for(found.work.entry)
    if command := runtime.lacks():
        raise Unusable("not_installed", file=found.file, language=runtime.name, command=command)
