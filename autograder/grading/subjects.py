"""Says which of the reference's definitions each check tests, and which functions may be put right for it."""

from __future__ import annotations

import functools
from collections.abc import Collection

from autograder.grading.runner import Runner
from autograder.grading.suite import Outcome
from autograder.kit.checks.check import Check


class Subjects:
    """What it learns from the reference is worked out when first needed, and kept for the rest of the class."""

    def __init__(self, runner: Runner) -> None:
        self._runner, solution = runner, runner.solution
        self._outline = functools.cache(lambda: solution.runtime.outline(solution.work))
        self._outcomes: dict[Check, Outcome] = {}
        self.needs_state = functools.cache(lambda check: bool(runner.run_reference([check]).lost))
        self.tested = functools.lru_cache(4096)(self._tested)
        self.replaceable = functools.lru_cache(4096)(self._replaceable)
        self.rank = functools.lru_cache(4096)(self._rank)

    def learn(self, checks: Collection[Check]) -> None:
        """Run the reference on all of these, since a check may rely on what earlier ones left in the process."""
        if any(check not in self._outcomes for check in checks):
            self._outcomes |= self._runner.run_reference(list(checks)).outcomes

    def of_reference(self, check: Check) -> Outcome:
        return self._outcomes[check]

    def asked(self, check: Check, outcome: Outcome | None = None) -> frozenset[str]:
        """Return the names that a check asks for. One that fails early never makes its later calls."""
        return self._outcomes[check].asked | (outcome.asked if outcome else frozenset())

    def _tested(self, asked: frozenset[str]) -> frozenset[str]:
        return self._outline().meant(asked)

    def _replaceable(self, asked: frozenset[str]) -> frozenset[str]:
        """Return the functions that come before those under test, or that the reference's versions of them call."""
        outline, tested = self._outline(), self.tested(asked)
        candidates = (outline.before(tested) | outline.reach(asked)).intersection(outline.functions)
        # One that is built on a function under test would give its answers away.
        return frozenset(name for name in candidates if not outline.reach([name]) & tested)

    def _rank(self, asked: frozenset[str]) -> int:
        """Return a number that is higher for a check than for those of the functions that it builds on."""
        order = self._order
        return max((order.index(name) if name in order else len(order) for name in self.tested(asked)), default=0)

    @functools.cached_property
    def _order(self) -> list[str]:
        outline, order = self._outline(), dict[str, None]()
        reach = {name: outline.reach([name]) for name in outline.functions}
        for name in reach:
            order |= dict.fromkeys(sorted((f for f in reach if f in reach[name]), key=lambda f: len(reach[f])))
        return list(order)
