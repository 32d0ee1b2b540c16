"""Chooses the hint for each failed check, in grading and on a laptop. docs/feedback.md gives the rules."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Callable, NamedTuple

from autograder.kit.checks.check import Check
from autograder.kit.checks.second_input import second_answer
from autograder.kit.checks.summaries import hash_of, same_summary
from autograder.kit.results import CheckResult
from autograder.kit.slips.slip import Slip, Symptom
from autograder.kit.slips.trials import Bench, Trials
from autograder.kit.work import Work

# An edit of the code's logic is no answer to these causes.
_NOT_SLIPS = ("forbidden", "breaks_rule")


class Seen(NamedTuple):
    """What a check showed of the work."""

    result: CheckResult
    # See `CheckRun.answers` and `CheckRun.reached`.
    answers: list[Any]
    asked: frozenset[str]
    # The functions that the reference answered for.
    stand_ins: tuple[str, ...] = ()


class Known(NamedTuple):
    """A known mistake, with its answers in each check that it fails, and a way to get its answer to a second input."""

    hint: str
    target: str
    answers: dict[Check, list[Any]]
    second: Callable[[Check], Any]


class _Match(NamedTuple):
    hint: str
    checks: list[Check]
    # Whether it explains every failed check of its function, with values.
    is_strong: bool


@dataclass
class Hinter:
    work: Work
    seen: Mapping[Check, Seen]
    bench: Bench
    trials: Trials
    propose: Callable[[Work, Symptom], Iterable[Slip]]
    # Says whether a check passes with the reference in the place of a mistake's target. A laptop cannot tell.
    is_mended_by: Callable[[str, Check], bool] = field(default=lambda target, check: False)
    # Says whether the work and a mistake answer differently on a check's later inputs. A laptop cannot tell.
    parts_from: Callable[[Known, Work, list[Check]], bool] = field(default=lambda mistake, work, checks: False)
    _failed: list[Check] = field(init=False)

    def __post_init__(self) -> None:
        self._failed = [check for check, seen in self.seen.items() if seen.result.status == "failed"]
        self._second = functools.cache(lambda check: second_of(self.bench, self._work_for([check]), check))

    def results(self, mistakes: Sequence[Known]) -> dict[Check, CheckResult]:
        """Return the failed checks, with their hints."""
        matches = [match for mistake in mistakes if (match := self._match(mistake))]
        results = {check: self.seen[check].result for check in self._failed}
        results |= _with_hints(results, [match for match in matches if match.is_strong])
        groups: dict[object, list[Check]] = {}
        for check, result in results.items():
            is_probably_right = result.through and not self.seen[check].stand_ins
            if not (result.hints or is_probably_right or (result.cause and result.cause.code in _NOT_SLIPS)):
                groups.setdefault(result.function or self.seen[check].asked, []).append(check)
        for checks in groups.values():
            if slip := self._slip(checks):
                first = results[checks[0]]
                alike = [c for c in checks if (results[c].cause, results[c].where) == (first.cause, first.where)]
                for check in checks if slip.edit else alike:
                    results[check] = replace(results[check], hints=(slip.hint,), where=slip.where)
        return results | _with_hints(results, matches)

    def _match(self, mistake: Known) -> _Match | None:
        agreed = [c for c in self._failed if same_summary(self.seen[c].answers, mistake.answers.get(c))]
        names = set(mistake.target.split("."))
        # Answers that came with the reference in a function's place say nothing of the student's version.
        agreed = [c for c in agreed if not names & {name.rpartition(":")[2] for name in self.seen[c].stand_ins}]
        if not agreed:
            return None
        tests_it = [c for c, seen in self.seen.items() if seen.result.function in names or _only(seen) in names]
        is_cleared = tests_it and all(self.seen[check].result.status == "passed" for check in tests_it)
        if is_cleared and self.is_mended_by(mistake.target, agreed[0]):
            tests_it = []  # Its own checks are too weak to show that it is wrong.
        # A helper has no checks of its own, so those that the mistake fails stand for them.
        own = [c for c in self._failed if c in (tests_it or mistake.answers)]
        evidence = [check for check in own if check in agreed]
        if not evidence or any(check in mistake.answers and check not in agreed for check in own):
            return None
        telling = [check for check in evidence if _has_values(self.seen[check].answers)]
        if not telling:  # Many slips raise one error, so the mistake must fail the same checks, and not just one.
            is_clear = evidence == own and (len(own) > 1 or len(tests_it) > 1)
            return _Match(mistake.hint, agreed, is_strong=False) if is_clear else None
        if self.parts_from(mistake, self._work_for(telling[-2:]), telling[-2:]):
            return None
        is_repeated = len(evidence) > 1 or self._holds_again(mistake, telling[0])
        return _Match(mistake.hint, agreed, is_strong=evidence == own) if is_repeated else None

    def _holds_again(self, mistake: Known, check: Check) -> bool:
        return (theirs := mistake.second(check)) is not None and same_summary(self._second(check), theirs)

    def _slip(self, checks: list[Check]) -> Slip | None:
        work, first = self._work_for(checks), self.seen[checks[0]]
        result, asked = first.result, frozenset[str]().union(*(self.seen[check].asked for check in checks))
        if work.stand_ins:  # The result tells of the run with the student's own earlier functions.
            with self.bench.start(work) as program:
                result = self.bench.run(program, checks[0])[0]
        if not result.cause:
            return None
        # A function with checks of its own is judged by those.
        others = {seen.result.function or _only(seen) for seen in self.seen.values()} - {first.result.function}
        error = result.cause.facts["error"] if result.cause.code == "raised" else ""
        message = f"{error}: {result.evidence.message if result.evidence else ''}" if error else ""
        cleared = frozenset(others - (set() if first.result.function else asked))
        symptom = Symptom(asked, cleared, error or result.cause.code, message, result.where)
        passed = [c for c, seen in self.seen.items() if seen.result.status == "passed" and seen.asked & asked]
        passed = [check for check in passed if set(self.seen[check].stand_ins) <= set(work.stand_ins)]
        # The error may be the reference's, and then a slip must be proved.
        needs_proof = work.stand_ins and result.cause != first.result.cause

        def propose(hints: frozenset[str]) -> Iterator[Slip]:
            yield from (s for s in self.propose(work, replace(symptom, hints=hints)) if s.edit or not needs_proof)

        answers: list[Any] = [self.seen[check].answers for check in checks]
        is_telling = not error and all(own and _has_values(own) for own in answers)
        if error and result.where:
            answers, is_telling = [*answers, message, work.line_at(result.where).strip()], True
        return self.trials.find(work, propose, checks, passed, hash_of(answers) if is_telling else "")

    def _work_for(self, checks: list[Check]) -> Work:
        names = {name for check in checks for name in self.seen[check].stand_ins}
        return replace(self.work, stand_ins=tuple(sorted(names))) if names else self.work


def second_of(bench: Bench, work: Work, check: Check) -> Any:
    """Return the work's answer to a second input for a check that it fails. See `second_answer`."""
    with bench.start(work) as program:
        run = bench.run(program, check)[1]
        return None if run.fatal else second_answer(run)


def _with_hints(results: Mapping[Check, CheckResult], matches: list[_Match]) -> dict[Check, CheckResult]:
    """Give each check that has no hint yet that of the match that explains the most checks, unless two tie."""
    hinted = {}
    for check, result in results.items():
        if not result.hints and (own := [match for match in matches if check in match.checks]):
            most = max(len(match.checks) for match in own)
            if len(best := {match.hint for match in own if len(match.checks) == most}) == 1:
                hinted[check] = replace(result, hints=tuple(best))
    return hinted


def _only(seen: Seen) -> str:
    """Return the name that a check asked for, if it asked for just one."""
    return next(iter(seen.asked)).rpartition(".")[2] if len(seen.asked) == 1 else ""


def _has_values(answers: list[Any]) -> bool:
    """Return whether a check got more than one error or None, which many slips give alike."""
    return len(answers) > 1 or (answers[0][1] != "raised" and answers[0][2:] != ["NoneType"])
