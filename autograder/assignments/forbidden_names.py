"""Says why an entry of `forbid` or `require` would have no effect."""

from __future__ import annotations

import contextlib
import itertools
import threading
from collections.abc import Container, Iterator

from autograder.grading.solution import Solution
from autograder.kit.checks.call_graph import graph_of
from autograder.kit.errors import did_you_mean
from autograder.kit.rules import Rule

_IMPORTING = threading.Lock()


def known_names(solution: Solution) -> set[str]:
    """Return the names in the rules that are found from this process, which imports a library once for the course.

    The worker decides on any other name, as only it can import the assignment's own modules.
    """
    known, runtimes = set(), [version.runtime for version in solution.versions]
    for rule in map(Rule.parse, _rules(solution)):
        with _IMPORTING, contextlib.suppress(Exception):
            if rule.name and any(runtime.has_name(rule.name) for runtime in runtimes):
                known.add(rule.name)
    return known


def idle_rules(solution: Solution, known: Container[str] = ()) -> Iterator[str]:
    """Yield a sentence for each rule that names nothing. `known` is from `known_names`."""
    rules = _rules(solution)
    graph, runtimes = graph_of(solution.work.listing), [version.runtime for version in solution.versions]
    names = [name for version in solution.versions for name in version.runtime.names(version.work)]
    for entry, rule in zip(rules, map(Rule.parse, rules)):
        if rule.function and not (graph.meant(rule.function) or rule.function in names):
            suggestion = did_you_mean(rule.function, [*graph.names(), *names])
            yield f"course.yml has the rule `{entry}`, but the reference has no `{rule.function}`.{suggestion}"
        if not rule.name or rule.name in known or rule.name.partition(".")[0] in graph.modules:
            continue
        if not any(runtime.has_name(rule.name) for runtime in runtimes):
            reasons = filter(None, (runtime.why_idle(rule.name) for runtime in runtimes))
            yield from (f"course.yml forbids `{rule.name}`, which {why}." for why in itertools.islice(reasons, 1))


def _rules(solution: Solution) -> list[str]:
    return [*solution.assignment.forbid, *solution.assignment.require]
