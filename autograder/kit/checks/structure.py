"""Holds the work to the assignment's rules on structure. It reads the source, so the work has no say in it."""

from __future__ import annotations

import ast
import contextlib
import functools
import graphlib
import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from types import CodeType
from typing import Any, Callable, TypeVar

from autograder.kit.causes import Cause
from autograder.kit.checks.call_graph import MAIN, CallGraph, Part, Use, graph_of, heading
from autograder.kit.dialect import Dialect
from autograder.kit.errors import UserError
from autograder.kit.results import CheckResult, Location, Note, by_location
from autograder.kit.rules import Rule, Rules, Structure
from autograder.kit.work import RunConfig, Work

_Part = TypeVar("_Part")


def watched_names(forbid: Iterable[str]) -> tuple[str, ...]:
    """Return the entries that are held as the work runs: the Python names that are forbidden in all functions."""
    return tuple(entry for entry in forbid if Rule.parse(entry).name == entry and not {*entry} & {*":%"})


def rules_of(forbid: Sequence[str], require: Sequence[str], starter: Callable[[], Work], dialect: Dialect) -> Rules:
    """Return the entries that the dialect does not watch. `starter` gives the work that students start from."""
    rules = Rules(tuple(sorted(set(forbid) - set(dialect.watched(forbid)))), tuple(sorted(set(require))))
    try:
        work = starter()
    except UserError:  # Nothing is given, or `verify` reports what is wrong with the markers.
        return rules
    given = sorted(dialect.given_digests(work)) if rules else []
    return replace(rules, starter=_digest_of_work(work), given=tuple(given))


def given_digests(starter: Work) -> list[str]:
    """Return the digests of the functions that students start with in Python, and of what those use."""
    parts = graph_of(starter.listing).parts
    wholes = [_digest_of_part(part) for part in parts if part.is_function]
    return [*wholes, *(_digest_of_use(part, use) for part in parts for use in part.uses)]


def is_untouched(work: Work, rules: Rules) -> bool:
    """Return whether the work is still what students start from, but for its blank lines and comment lines."""
    return _digest_of_work(work) == rules.starter


def with_rules(result: CheckResult, work: Work, config: RunConfig, names: Collection[str]) -> CheckResult:
    """Return the result as lost, if the check reaches code that breaks a rule. It asked the work for `names`."""
    if config.rules and result.status in ("passed", "failed"):
        for note in config.dialect.structure(work, config.rules).breaches(names, work.stand_ins):
            return replace(result, status="failed", score=0, cause=note.cause, where=note.where, evidence=None)
    return result


def notes_on(work: Work, config: RunConfig) -> list[Note]:
    """Return the rules that the work's functions break, so that students hear of those that no public check reaches."""
    return list(config.dialect.structure(work, config.rules).notes) if config.rules else []


def names_in_probe(function: Callable[..., Any], args: Iterable[Any] = ()) -> set[str]:
    """Return the names that a probe may ask of the work, itself or through the check's other functions."""
    names: set[str] = set()
    seen: set[int] = set()
    queue, scope = [function, *args], getattr(function, "__globals__", {})
    while queue:
        if id(value := queue.pop()) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, str):
            names.add(value)
        elif isinstance(value, CodeType):
            names.update(value.co_names)
            queue += [*value.co_consts, *(scope[name] for name in value.co_names if name in scope)]
        elif callable(value) and getattr(value, "__globals__", None) is scope:
            queue.append(value.__code__)
            with contextlib.suppress(ValueError):  # A cell may be empty.
                queue += [cell.cell_contents for cell in value.__closure__ or ()]
    return names


def on_a_cycle(edges: dict[_Part, list[_Part]], counts: Callable[[_Part], bool]) -> list[_Part]:
    """Return one part that counts and leads back to itself, if there is one. Some edges may be removed."""
    while True:
        try:
            graphlib.TopologicalSorter(edges).prepare()
        except graphlib.CycleError as error:
            cycle: list[_Part] = error.args[1]
            if own := list(filter(counts, cycle)):
                return own[:1]
            del edges[cycle[0]]
        else:
            return []


class _Structure:
    def __init__(self, graph: CallGraph, rules: Rules) -> None:
        self._graph, self._given = graph, Counter(rules.given)
        self._forbid, self._require = ([Rule.parse(e) for e in entries] for entries in (rules.forbid, rules.require))
        self._is_given = functools.cache(lambda part: part.is_function and _digest_of_part(part) in self._given)

    @functools.cached_property
    def notes(self) -> list[Note]:
        functions = [part for names in self._graph.modules.values() for part in names.values() if part]
        functions = [function for part in functions for function in _with_methods(part) if function.is_function]
        functions = [part for part in functions if part.file != "_mistakes.py"]  # The course's own wrong answers.
        started = [part for part in self._graph.reach(functions) if not (self._is_given(part) and part.has_hole)]
        return by_location(self._breaches(started, []))[:20]

    def breaches(self, names: Collection[str], stand_ins: Collection[str] = ()) -> Iterator[Note]:
        """Yield what breaks a rule in the code that these names reach. A function that is replaced does not run."""
        idle = {part for name in stand_ins for part in self._graph.named(name.replace(":", "."))}
        asked = [part for name in sorted(names) for part in self._graph.named(name)]
        attributes = {name for name in names if "." not in name}
        reached = self._graph.reach(asked, attributes, idle)
        if not any(part.methods for part in reached):  # The object may come from a fixture that an earlier check ran.
            asked += [part for part in self._graph.parts if part.owner and part.name.split(".")[-1] in attributes]
            reached = self._graph.reach(asked, attributes, idle)
        methods = [m for part in reached for name, m in part.methods.items() if name in attributes and name[0] != "_"]
        each = [[part] for part in [*asked, *methods] if self._is_callable(part)]
        return self._breaches(reached, [self._graph.named(MAIN)] if MAIN in names else each, idle)

    def _breaches(self, reached: list[Part], asked: list[list[Part]], idle: Collection[Part] = ()) -> Iterator[Note]:
        """A requirement for all functions holds for each group in `asked`."""
        for rule in self._forbid:
            parts = self._graph.reach(self._roots(rule, reached), (), idle) if rule.function else reached
            for part, what, line in self._findings(rule.subject, parts, is_sure=True):
                facts = {"rule": rule.subject, "function": rule.function, "found": what}
                yield Note(Cause("breaks_rule", facts), Location(part.file, line))
        for rule in self._require:
            for roots in [self._roots(rule, reached)] if rule.function else asked:
                is_written = not all(self._is_given(part) and not part.has_hole for part in roots)
                if is_written and not any(self._findings(rule.subject, self._graph.reach(roots), is_sure=False)):
                    cause = Cause("lacks_required", {"rule": rule.subject, "function": rule.function})
                    yield Note(cause, Location(roots[0].file, roots[0].line))

    def _roots(self, rule: Rule, reached: list[Part]) -> list[Part]:
        """Return the function that a rule names, or the methods of its class, as far as they are reached."""
        within = set(reached)
        return [root for part in self._graph.meant(rule.function) for root in _with_methods(part) if root in within]

    def _is_callable(self, part: Part) -> bool:
        is_alias = isinstance(part.node, ast.Assign) and isinstance(
            part.node.value, (ast.Lambda, ast.Name, ast.Attribute)
        )
        return part.is_function or bool(part.origin) or is_alias or any(p.is_function for p in part.calls[1:2])

    def _findings(self, subject: str, parts: list[Part], is_sure: bool) -> Iterator[tuple[Part, str, int]]:
        """Yield where the student's own code has the subject. Only `is_sure` findings may cost points."""
        if subject == "recursion":
            yield from ((part, subject, part.line) for part in self._recursive(parts, is_sure))
            return
        for part in parts:
            seen: Counter[str] = Counter()
            for use in (use for use in part.uses if _is_about(subject, use.what)):
                seen[(digest := _digest_of_use(part, use))] += 1
                if seen[digest] > self._given[digest] or not (is_sure or self._is_given(part)):
                    yield part, "comprehension" if use.what == "comprehension" else subject, use.line

    def _recursive(self, parts: list[Part], is_sure: bool) -> list[Part]:
        """Return a function of the student's that leads back to itself, if there is one."""
        edges = {part: list(part.calls) for part in parts}
        for part in () if is_sure else parts:  # `self.left.size()` may well be this same method.
            edges[part] += [m for name in part.attributes if part.owner and (m := part.owner.methods.get(name))]
        return on_a_cycle(edges, lambda part: part.is_function and not self._is_given(part))


@functools.lru_cache(maxsize=4)
def structure_of(listing: tuple[tuple[str, str], ...], rules: Rules) -> Structure:
    """Return these Python files as the rules see them."""
    return _Structure(graph_of(dict(listing)), rules)


def _with_methods(part: Part) -> list[Part]:
    return [part, *part.methods.values()]


def _is_about(subject: str, what: str) -> bool:
    if not (name := Rule(subject, "").name.removeprefix("builtins.")):
        return what == subject or (subject, what) == ("for", "comprehension")
    return what.startswith(f"{name}.") or (subject.startswith("import ") and f"{what}.".startswith(f"{subject}."))


def _digest_of_work(work: Work) -> str:
    lines = (line.rstrip() for text in work.listing.values() for line in text.split("\n"))
    return digest_of_texts(*(line for line in lines if line and not line.lstrip().startswith("#")))


def _digest_of_part(part: Part) -> str:
    try:
        return digest_of_texts(part.file, part.name, ast.unparse(part.node))
    except (RecursionError, ValueError):
        return ""


def _digest_of_use(part: Part, use: Use) -> str:
    return digest_of_texts(part.file, part.name, use.what, heading(use.node))


def digest_of_texts(*texts: str) -> str:
    """Return a short hash of some texts."""
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:12]
