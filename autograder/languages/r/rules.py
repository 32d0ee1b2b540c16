"""Holds work in R to the assignment's rules on structure. It reads the source, so the work has no say in it."""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Collection, Iterator

from autograder.kit.causes import Cause
from autograder.kit.checks.structure import digest_of_texts, on_a_cycle
from autograder.kit.results import Location, Note, by_location
from autograder.kit.rules import Rule, Rules
from autograder.kit.work import Work
from autograder.languages.r.call_graph import CallGraph, Part, Use, graph_of
from autograder.languages.r.packages import ATTACHED, exports_of
from autograder.languages.r.starter import NOT_STARTED
from autograder.languages.r.syntax import bare, parse


class RStructure:
    def __init__(self, work: Work, rules: Rules) -> None:
        self._graph = graph = graph_of(tuple(work.listing.items()))
        self._given = Counter(rules.given)
        # R has no comprehensions, so those are neither forbidden nor required.
        self._forbid, self._require = (
            [rule for rule in map(Rule.parse, entries) if rule.subject != "comprehension"]
            for entries in (rules.forbid, rules.require)
        )
        texts = (work.files[file].decode(errors="replace") for file in work.given if file.endswith(".R"))
        self._given_names = {statement.name for text in texts for statement in parse(text)}
        imports = (use.what for part in graph.parts for use in part.uses if use.what.startswith("import "))
        self._attached = {what.removeprefix("import ") for what in imports}
        self._is_given = functools.cache(lambda part: part.is_function and _digest_of_part(graph, part) in self._given)

    @property
    def notes(self) -> list[Note]:
        reached = self._graph.reach(self._graph.functions.values())
        started = [part for part in reached if not (self._is_given(part) and self._has_hole(part))]
        return by_location(itertools.islice(self._breaches(started, []), 20))

    def breaches(self, names: Collection[str], stand_ins: Collection[str] = ()) -> Iterator[Note]:
        idle = {part for name in stand_ins for part in self._graph.named(name)}
        asked = [part for name in sorted(names) for part in self._graph.named(name)]
        functions = [part for part in asked if part.name in self._graph.functions or self._graph.is_alias(part)]
        return self._breaches(self._graph.reach(asked, idle), functions, idle)

    def _breaches(self, reached: list[Part], asked: list[Part], idle: Collection[Part] = ()) -> Iterator[Note]:
        def roots(rule: Rule) -> list[Part]:
            return [part for part in self._graph.named(rule.function) if part in reached]

        for rule in self._forbid:
            parts = self._graph.reach(roots(rule), idle) if rule.function else reached
            for part, use in self._findings(rule.subject, parts, is_sure=True):
                found = {"repeat": "repeat", "function": "anonymous"}.get(use.node.kind) if not rule.name else None
                facts = {"rule": rule.subject, "function": rule.function, "found": found or rule.subject}
                yield Note(Cause("breaks_rule", facts), Location(part.file, self._graph.line_at(part, use.offset)))
        for rule in self._require:
            for root in roots(rule) if rule.function else asked:
                is_written = not self._is_given(root) or self._has_hole(root)
                if is_written and not any(self._findings(rule.subject, self._graph.reach([root]), is_sure=False)):
                    cause = Cause("lacks_required", {"rule": rule.subject, "function": rule.function})
                    yield Note(cause, Location(root.file, root.statement.line))

    def _findings(self, subject: str, parts: list[Part], is_sure: bool) -> Iterator[tuple[Part, Use]]:
        """Yield where the student's own code has the subject. Only `is_sure` findings may cost points."""
        if subject == "recursion":
            edges = {part: list(part.calls) for part in parts}
            for part in on_a_cycle(edges, lambda part: part.is_function and not self._is_given(part)):
                yield part, Use(subject, part.statement.node, part.node.start)
            return
        for part in parts:
            seen: Counter[str] = Counter()
            for use in (use for use in part.uses if self._is_about(subject, use.what)):
                seen[(digest := _digest_of_use(self._graph, part, use))] += 1
                if seen[digest] > self._given[digest] or not (is_sure or self._is_given(part)):
                    yield part, use

    def _is_about(self, subject: str, what: str) -> bool:
        if not (name := Rule(subject, "").name) or "::" not in what:
            return what == (f"import {name}" if name else subject)
        package, _, used = what.partition("::")
        if not package and used in self._given_names:
            return False
        if "::" in name:
            home, _, wanted = name.partition("::")
            return used == wanted and (package == home if package else self._may_come_from(home, used))
        if package == name or used == subject:
            return True
        return not package and self._may_come_from(name, used) and used in exports_of(name)

    def _may_come_from(self, package: str, name: str) -> bool:
        """One package may attach another, as tidyverse does. A name that R has anyway is then not held against it."""
        if package in ATTACHED or package in self._attached:
            return True
        return bool(self._attached) and not any(name in exports_of(other) for other in ATTACHED)

    def _has_hole(self, part: Part) -> bool:
        return any(use.what == f"::{NOT_STARTED}" for use in part.uses)


def given_digests(starter: Work) -> list[str]:
    """Return the digests of the functions that students start with, and of what those use."""
    graph = graph_of(tuple(starter.listing.items()))
    wholes = [_digest_of_part(graph, part) for part in graph.parts if part.is_function]
    return [*wholes, *(_digest_of_use(graph, part, use) for part in graph.parts for use in part.uses)]


def _digest_of_part(graph: CallGraph, part: Part) -> str:
    return digest_of_texts(part.name, bare(graph.text_of(part)))


def _digest_of_use(graph: CallGraph, part: Part, use: Use) -> str:
    """A loop is known by its heading, since students may have to fill in its body."""
    node = use.node
    heading = node.parts[-1].start - node.start if node.kind in ("for", "while") and node.parts else 0
    return digest_of_texts(part.name, use.what, bare(graph.listing[part.file][use.offset : use.offset + heading]))
