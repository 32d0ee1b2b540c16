"""Grades one piece of work in passes: run, follow-through and blame, hints, and examples. Lives in a worker."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from autograder.grading.examples import Examples
from autograder.grading.follow_through import FollowThrough
from autograder.grading.hints import Hints
from autograder.grading.runner import Run, Runner
from autograder.grading.running_reference import RunningReference
from autograder.grading.solution import Solution
from autograder.grading.subjects import Subjects
from autograder.grading.suite import Suite
from autograder.kit.checks.check import Check
from autograder.kit.errors import UserError
from autograder.kit.programs.launcher import Launcher
from autograder.kit.programs.limits import AMPLE, Budget
from autograder.kit.results import CheckResult, Note, total
from autograder.kit.work import Work

Results = dict[Check, CheckResult]


class Grader:
    """Grades work in the language of its `solution`. The first of an assignment's passes other work on."""

    def __init__(self, suite: Suite, launcher: Launcher, solution: Solution | None = None) -> None:
        self.suite, self.solution = suite, solution or suite.solution
        self.runner = Runner(suite, launcher, self.solution)
        # One for each language that the assignment takes.
        self.versions: list[Grader] = [self, *(Grader(suite, launcher, other) for other in self.solution.versions[1:])]
        if not solution and not self.solution.runtime.is_importable:
            suite.running_reference = RunningReference(lambda: self.runner.program(self.solution.work))
            suite.import_reference = suite.running_reference.module
        # A host that is short of time or memory replaces this.
        self.budget_for: Callable[[Work], Budget] = lambda work: AMPLE
        # Worked out when first needed, then kept for the rest of the class.
        self.subjects = Subjects(self.runner)
        self.hints = Hints(self.runner, self.subjects)
        self._examples = Examples(self.runner)

    def max_score(self) -> float:
        for check in self.suite.checks:
            if not check.points:
                place = f"solutions/{self.solution.stem}/{check.file}"
                advice = "Add `@pytest.mark.points(n)`, with n above 0."
                raise UserError(f"{place}: `{check.function}` has no points. {advice}")
        return total(part.points for parts in (self.suite.checks, self.solution.assignment.questions) for part in parts)

    def grade(self, work: Work, checks: list[Check] | None = None) -> tuple[tuple[CheckResult, ...], tuple[Note, ...]]:
        """Return the result of these checks, or of all, and the notes on the work's files."""
        solution = self.solution.version_for(work)
        grader = next(grader for grader in self.versions if grader.solution is solution)
        return grader._grade(work, checks, self.budget_for(work))

    def _grade(
        self, work: Work, checks: list[Check] | None, budget: Budget
    ) -> tuple[tuple[CheckResult, ...], tuple[Note, ...]]:
        self.runner = replace(self.runner, budget=budget)
        run = self.score(work, checks)
        results = {check: outcome.result for check, outcome in run.outcomes.items()}
        results |= self.hints.add(work, run.outcomes, self.runner)
        if not self.runner.budget.is_short_of_memory:  # Finding an example takes two confined processes at once.
            results |= self._with_examples(work, run, results)
        return tuple(results.values()), run.notes

    def score(self, work: Work, checks: list[Check] | None = None) -> Run:
        """Return the final scores, without hints or examples."""
        follow_through = FollowThrough(self.runner, self.subjects, work)
        run = follow_through.patience.run(self.suite.checks if checks is None else checks)
        if not run.lost:
            return run
        self.subjects.learn(run.outcomes)
        run = self._with_shared_state(work, run)
        return Run(run.outcomes | follow_through.settle(run), run.notes)

    def _with_shared_state(self, work: Work, run: Run) -> Run:
        """Run again without the checks that ended the process, if a later one needs the state that went with it."""
        checks = list(run.outcomes)
        stopped = [check for check in checks if run.outcomes[check].result.status in ("timeout", "crashed")]
        later = [check for check in checks[checks.index(stopped[0]) :] if check in run.lost] if stopped else []
        if not any(self.subjects.needs_state(check) for check in later if check not in stopped):
            return run
        again = self.runner.run(work, [check for check in checks if check not in stopped])
        return Run(run.outcomes | {c: o for c, o in again.outcomes.items() if c not in again.lost}, run.notes)

    def _with_examples(self, work: Work, run: Run, results: Results) -> Results:
        """Give a failed hidden check an example of the failure on other inputs."""
        hidden = {c: run.outcomes[c] for c in results if results[c].status == "failed" and not c.public}
        # The example would show the slip in the earlier function.
        hidden = {check: outcome for check, outcome in hidden.items() if not results[check].through}
        if not hidden:
            return {}
        # The reference's calls too: a check that fails early never makes its later ones.
        outcomes = [*run.outcomes.values(), *map(self.subjects.of_reference, run.outcomes)]
        examples = self._examples.find(work, hidden, set().union(*(outcome.fingerprints for outcome in outcomes)))
        return {check: replace(results[check], example=example) for check, example in examples.items()}
