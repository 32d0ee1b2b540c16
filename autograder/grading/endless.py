"""Runs checks on work that may hold an endless loop, without waiting a whole time limit for each.

Once a check has passed its limit, those that reach the same function get only a moment. That is no verdict: a check
that is cut short gets its whole limit later, unless follow-through answers it or it is in a loop that cannot end.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace

from autograder.grading.runner import Run, Runner
from autograder.grading.subjects import Subjects
from autograder.grading.suite import Outcome
from autograder.kit.checks.check import Check
from autograder.kit.results import CheckResult
from autograder.kit.work import Work
from autograder.languages.outline import Outline, own_name


class Patience:
    """Serves one piece of work, with one set of functions replaced."""

    def __init__(self, runner: Runner, subjects: Subjects, work: Work, outline: Callable[[], Outline]) -> None:
        self._runner, self._subjects, self._work, self._outline = runner, subjects, work, outline
        self._outcomes: dict[Check, Outcome] = {}
        self._cut_short: set[Check] = set()
        # The checks that ran away with their whole limit.
        self._runaways: list[Check] = []

    def run(self, checks: list[Check]) -> Run:
        outcomes, notes, rest = dict[Check, Outcome](), None, checks
        while rest or notes is None:
            hurried = set(filter(self._is_suspect, rest)) if self._runaways else set()
            if hurried and any(map(self._subjects.needs_state, rest)):
                hurried = set()  # Cutting a check short ends the process, and the state in it.
            until = functools.partial(_is_new_runaway, hurried)
            run = self._runner.run(self._work, rest, until=until, hurried=hurried)
            self._cut_short |= {
                check for check in hurried & run.outcomes.keys() if _ran_away(run.outcomes[check].result)
            }
            self._runaways += [check for check, outcome in run.outcomes.items() if until(check, outcome)]
            if self._runaways:
                self._subjects.learn(checks)
            outcomes, notes = outcomes | run.outcomes, run.notes if notes is None else notes
            rest = rest[len(run.outcomes) :]
        self._outcomes |= outcomes
        return Run(outcomes, notes)

    def is_cut_short(self, check: Check) -> bool:
        return check in self._cut_short

    def settled(self, check: Check) -> Outcome:
        """Return the outcome of a check that was cut short, as it is with the whole limit."""
        if check in self._cut_short:
            self._cut_short.remove(check)
            own = self._outcomes[check]
            stopped = (self._outcomes[runaway].result for runaway in self._runaways)
            if self._is_endless(own.result) and (seen := next(filter(self._is_endless, stopped), None)):
                self._outcomes[check] = replace(own, result=replace(own.result, status=seen.status, cause=seen.cause))
            else:
                self._outcomes |= self._runner.run(self._work, [check]).outcomes
        return self._outcomes[check]

    def _is_suspect(self, check: Check) -> bool:
        stuck = {own_name(name) for runaway in self._runaways for name in self._tested(runaway)}
        return bool(stuck & self._outline().mentions(self._subjects.asked(check)))

    def _is_endless(self, result: CheckResult) -> bool:
        return result.where is not None and self._outline().is_endless_at(result.where)

    def _tested(self, check: Check) -> frozenset[str]:
        return self._subjects.tested(self._subjects.asked(check))


def _is_new_runaway(hurried: set[Check], check: Check, outcome: Outcome) -> bool:
    # A check with a limit of its own is about speed, so passing that says nothing of a loop.
    return check not in hurried and not check.seconds and _ran_away(outcome.result)


def _ran_away(result: CheckResult) -> bool:
    cause = result.cause
    limits = ("cpu_limit", "wall_limit", "memory_limit")
    return cause is not None and (cause.code in limits or cause.facts.get("error") == "MemoryError")
