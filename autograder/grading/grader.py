"""Grades one piece of work, and decides whose fault each failure is. Lives in a worker process."""

from __future__ import annotations

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from autograder.grading.examples import Examples
from autograder.grading.suite import Outcome, Suite
from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import Call
from autograder.kit.checks.mistakes import with_mistake
from autograder.kit.checks.summaries import hash_of, matching_hints
from autograder.kit.checks.verdict import as_our_fault
from autograder.kit.errors import UserError
from autograder.kit.programs.launcher import Launcher, SandboxFault
from autograder.kit.programs.program import Program
from autograder.kit.results import CheckResult, Note, total
from autograder.kit.work import Work


@dataclass(frozen=True)
class Run:
    outcomes: dict[Check, Outcome]
    notes: tuple[Note, ...]

    @property
    def lost(self) -> list[Check]:
        return [check for check, outcome in self.outcomes.items() if outcome.result.status != "passed"]


class Grader:
    def __init__(self, suite: Suite, launcher: Launcher) -> None:
        self.suite, self.solution = suite, suite.solution
        self._launcher = launcher
        self._examples = Examples(self)
        # Worked out when first needed, then kept for the rest of the class.
        self._reference: dict[Check, Outcome] = {}
        self._mistaken: dict[Check, list[tuple[str, list[Any]]]] = {}

    def max_score(self) -> float:
        for check in self.suite.checks:
            if not check.points:
                place = f"solutions/{self.solution.id}/{self.solution.checks_path.name}"
                advice = "Add `@pytest.mark.points(n)`, with n above 0."
                raise UserError(f"{place}: `{check.function}` has no points. {advice}")
        return total(part.points for parts in (self.suite.checks, self.solution.assignment.questions) for part in parts)

    def grade(self, work: Work, checks: list[Check] | None = None) -> tuple[tuple[CheckResult, ...], tuple[Note, ...]]:
        run = self.run(work, checks)
        results = {check: outcome.result for check, outcome in run.outcomes.items()}
        if unknown := [check for check in run.lost if check not in self._reference]:
            self._reference |= self.run(self.solution.work, unknown).outcomes
        for check in run.lost:
            if (reference := self._reference[check].result).status != "passed":
                detail = f"{reference.cause} {reference.evidence.message if reference.evidence else ''}".strip()
                results[check] = as_our_fault(results[check], f"the reference fails this check too: {detail}")
        failed = {check: run.outcomes[check].answers for check in run.lost if results[check].status == "failed"}
        for check, hints in self._hints(failed).items():
            results[check] = replace(results[check], hints=hints, answer_hash=hash_of(failed[check]))
        if hidden := {check: run.outcomes[check] for check in failed if not check.public}:
            # The reference's calls too: a check that fails early never makes its later ones.
            outcomes = [*run.outcomes.values(), *(self._reference[check] for check in run.lost)]
            graded_calls = set().union(*(outcome.fingerprints for outcome in outcomes))
            for check, example in self._examples.find(work, hidden, graded_calls).items():
                results[check] = replace(results[check], example=example)
        return tuple(results.values()), run.notes

    def sandbox(self, work: Work) -> Program:
        return Program(self._launcher, work, self.solution.config)

    def run(
        self, work: Work, checks: list[Check] | None = None, seed: int | str | None = None, *, until_loss: bool = False
    ) -> Run:
        """Raises SandboxFault if our own machinery fails."""
        checks = self.suite.checks if checks is None else checks
        outcomes = {}
        with self.sandbox(work) as sandbox, closing(self.suite.run(sandbox, checks, seed or self.solution.seed)) as run:
            for check, outcome in zip(checks, run):
                if outcome.result.status == "grader_error" and outcome.result.evidence:
                    raise SandboxFault(outcome.result.evidence.message)
                # The name alone, since an answer can be tens of megabytes.
                blamed = outcome.blamed and Call(outcome.blamed.name, (), {}, outcome.blamed.is_probe)
                outcomes[check] = replace(outcome, blamed=blamed)
                if until_loss and outcome.result.status != "passed":
                    break
            return Run(outcomes, tuple(sandbox.notes))

    def mistaken_work(self, index: int) -> Work:
        return with_mistake(self.solution.work, self.solution.text("mistakes.py").encode(), index)

    def run_mistakes(self, checks: list[Check]) -> dict[Check, list[tuple[str, list[Any]]]]:
        """For each check, the hint and the answers of every mistake that fails it."""
        known: dict[Check, list[tuple[str, list[Any]]]] = {check: [] for check in checks}
        for index, mistake in enumerate(self.suite.mistakes if checks else []):
            for check, outcome in self.run(self.mistaken_work(index), checks).outcomes.items():
                if outcome.answers:
                    known[check].append((mistake.hint, outcome.answers))
        return known

    def learn_mistakes(self, checks: list[Check]) -> None:
        self._mistaken |= self.run_mistakes([check for check in checks if check not in self._mistaken])

    def _hints(self, failed: dict[Check, list[Any]]) -> dict[Check, tuple[str, ...]]:
        """Where several mistakes answer a check alike, the one that explains most of the other checks wins."""
        self.learn_mistakes(list(failed))
        matches = {check: matching_hints(answers, self._mistaken[check]) for check, answers in failed.items()}
        support = Counter(hint for hints in matches.values() for hint in hints)
        return {
            check: tuple(hint for hint in hints if support[hint] == max(support[other] for other in hints))
            for check, hints in matches.items()
        }
