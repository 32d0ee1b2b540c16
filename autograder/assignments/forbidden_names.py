"""Says why an entry of `forbid` or `require` would have no effect."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from autograder.grading.solution import Solution
from autograder.kit.checks.call_graph import CallGraph
from autograder.kit.errors import did_you_mean
from autograder.kit.rules import Rule


def idle_rules(solution: Solution) -> Iterator[str]:
    """Yield a sentence for each rule that names nothing."""
    rules = [*solution.assignment.forbid, *solution.assignment.require]
    graph, runtimes = CallGraph(solution.work.listing), [version.runtime for version in solution.versions]
    names = [name for version in solution.versions for name in version.runtime.names(version.work)]
    for entry, rule in zip(rules, map(Rule.parse, rules)):
        if rule.function and not (graph.meant(rule.function) or rule.function in names):
            suggestion = did_you_mean(rule.function, [*graph.names(), *names])
            yield f"course.yml has the rule `{entry}`, but the reference has no `{rule.function}`.{suggestion}"
        if not rule.name or rule.name.partition(".")[0] in graph.modules:
            continue
        if not any(runtime.has_name(rule.name) for runtime in runtimes):
            reasons = filter(None, (runtime.why_idle(rule.name) for runtime in runtimes))
            yield from (f"course.yml forbids `{rule.name}`, which {why}." for why in itertools.islice(reasons, 1))
