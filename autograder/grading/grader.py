"""Grades one piece of work in four passes: run, blame, hints and examples. Lives in a worker process."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace

from autograder.grading.examples import Examples
from autograder.grading.hints import Hints
from autograder.grading.runner import Run, Runner
from autograder.grading.suite import Outcome, Suite
from autograder.kit.checks.check import Check
from autograder.kit.checks.verdict import blame
from autograder.kit.errors import UserError
from autograder.kit.programs.launcher import Launcher
from autograder.kit.programs.limits import AMPLE, Budget
from autograder.kit.results import CheckResult, Note, total
from autograder.kit.work import Work

Results = dict[Check, CheckResult]


class Grader:
    def __init__(self, suite: Suite, launcher: Launcher) -> None:
        self.suite, self.solution = suite, suite.solution
        self.runner = Runner(suite, launcher)
        # A host that is short of time or memory replaces this.
        self.budget_for: Callable[[Work], Budget] = lambda work: AMPLE
        # Worked out when first needed, then kept for the rest of the class.
        self.hints = Hints(self.runner)
        self._examples = Examples(self.runner)
        self._needs_state = functools.cache(lambda check: bool(self.runner.run_reference([check]).lost))
        self._reference: dict[Check, Outcome] = {}

    def max_score(self) -> float:
        for check in self.suite.checks:
            if not check.points:
                place = f"solutions/{self.solution.id}/{check.file}"
                advice = "Add `@pytest.mark.points(n)`, with n above 0."
                raise UserError(f"{place}: `{check.function}` has no points. {advice}")
        return total(part.points for parts in (self.suite.checks, self.solution.assignment.questions) for part in parts)

    def grade(self, work: Work, checks: list[Check] | None = None) -> tuple[tuple[CheckResult, ...], tuple[Note, ...]]:
        """Return the result of these checks, or of all, and the notes on the work's files."""
        self.runner = replace(self.runner, budget=self.budget_for(work))
        run = self._with_shared_state(work, self.runner.run(work, checks))
        results = {check: outcome.result for check, outcome in run.outcomes.items()}
        results |= self._with_blame(run)
        results |= self.hints.add(work, {c: replace(o, result=results[c]) for c, o in run.outcomes.items()})
        if not self.runner.budget.is_short_of_memory:  # Finding an example takes two confined processes at once.
            results |= self._with_examples(work, run, results)
        return tuple(results.values()), run.notes

    def _with_shared_state(self, work: Work, run: Run) -> Run:
        """Run again without the checks that ended the process, if a later one needs the state that went with it."""
        checks = list(run.outcomes)
        stopped = [check for check in checks if run.outcomes[check].result.status in ("timeout", "crashed")]
        later = [check for check in checks[checks.index(stopped[0]) :] if check in run.lost] if stopped else []
        if not any(self._needs_state(check) for check in later if check not in stopped):
            return run
        again = self.runner.run(work, [check for check in checks if check not in stopped])
        return Run(run.outcomes | {c: o for c, o in again.outcomes.items() if c not in again.lost}, run.notes)

    def _with_blame(self, run: Run) -> Results:
        """Make a lost check our fault if the reference loses it too."""
        if any(check not in self._reference for check in run.lost):
            # All of them, since a check may rely on what earlier ones left in the process, or be spoilt by it.
            self._reference |= self.runner.run_reference(list(run.outcomes)).outcomes
        return {check: blame(run.outcomes[check].result, self._reference[check].result) for check in run.lost}

    def _with_examples(self, work: Work, run: Run, results: Results) -> Results:
        """Give a failed hidden check an example of the failure on other inputs."""
        hidden = {c: run.outcomes[c] for c in results if results[c].status == "failed" and not c.public}
        if not hidden:
            return {}
        # The reference's calls too: a check that fails early never makes its later ones.
        outcomes = [*run.outcomes.values(), *(self._reference[check] for check in run.lost)]
        examples = self._examples.find(work, hidden, set().union(*(outcome.fingerprints for outcome in outcomes)))
        return {check: replace(results[check], example=example) for check, example in examples.items()}
