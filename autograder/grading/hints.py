"""Names the mistake behind a failed check. Lives in a worker process."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from autograder.grading.runner import Runner
from autograder.grading.suite import Outcome
from autograder.kit.checks.check import Check
from autograder.kit.checks.mistakes import best_hints
from autograder.kit.checks.summaries import hash_of, matching_hints
from autograder.kit.results import CheckResult
from autograder.kit.work import Work

# For each check, the hint and the answers of every mistake that fails it.
MistakenAnswers = dict[Check, list[tuple[str, list[Any]]]]


class Hints:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._mistaken: MistakenAnswers = {}

    def run_mistakes(self, checks: list[Check]) -> MistakenAnswers:
        known: MistakenAnswers = {check: [] for check in checks}
        for index, mistake in enumerate(self._runner.suite.mistakes if checks else []):
            for check, outcome in self._runner.run_mistake(index, checks).outcomes.items():
                if outcome.answers:
                    known[check].append((mistake.hint, outcome.answers))
        return known

    def learn(self, checks: list[Check]) -> None:
        self._mistaken |= self.run_mistakes([check for check in checks if check not in self._mistaken])

    def add(self, work: Work, outcomes: Mapping[Check, Outcome]) -> dict[Check, CheckResult]:
        """Return the failed checks, each with the hint of the known mistake that answers it alike."""
        failed = {check: outcome for check, outcome in outcomes.items() if outcome.result.status == "failed"}
        self.learn(list(failed))
        hints = best_hints({check: matching_hints(failed[check].answers, self._mistaken[check]) for check in failed})
        return {
            check: replace(outcome.result, hints=hints[check], answer_hash=hash_of(outcome.answers))
            for check, outcome in failed.items()
        }
