"""Names the mistake or slip behind a failed check. Lives in a worker process."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autograder.grading.runner import Runner
from autograder.grading.subjects import Subjects
from autograder.grading.suite import Outcome
from autograder.kit.checks.call_graph import MAIN
from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import CheckRun, summarise_reply
from autograder.kit.checks.hints import Hinter, Known, Seen, second_of
from autograder.kit.checks.steps import Step
from autograder.kit.checks.summaries import hash_of, same_summary
from autograder.kit.objects.permits import Unlearnt
from autograder.kit.programs.program import Program
from autograder.kit.programs.tape import Strayed
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol.messages import Call, Returned
from autograder.kit.results import CheckResult
from autograder.kit.slips.trials import Experience, Trials
from autograder.kit.work import Work

# For the trials of one piece of work. Their number is the usual bound, so that a busy machine gives the same hints.
_SECONDS = 8


@dataclass(frozen=True)
class _Bench:
    runner: Runner

    @contextmanager
    def start(self, work: Work) -> Iterator[Program]:
        with self.runner.started(work) as (program, _):
            yield program

    def run(self, program: Program, check: Check) -> tuple[CheckResult, CheckRun]:
        suite = self.runner.suite
        try:
            (outcome,) = suite.run(program, [check], suite.solution.seed, needs_steps=not program.is_trial)
        except (Unlearnt, Strayed):  # Such as when an edit has made the work give an object.
            return CheckResult(check.id, check.title, check.public, "failed", 0, check.points), suite.check_run
        return outcome.result, suite.check_run


class Hints:
    def __init__(self, runner: Runner, subjects: Subjects) -> None:
        self._runner, self._subjects = runner, subjects
        self._learnt: set[Check] = set()
        self._language = runner.solution.config.dialect.name
        # Those that work in this language can make, whatever language they are written in.
        self.known = [mistake for mistake in runner.suite.mistakes if mistake.hint_in(self._language)]
        self._mistaken = functools.cache(lambda index: self.known[index].work())
        self._mistakes = self.run_mistakes([])
        self._experience = Experience()
        self._calls_of = functools.cache(self._reference_calls)
        self._further = functools.cache(lambda index, check: self._answers_to(self._mistaken(index), [check]))

    def run_mistakes(self, checks: list[Check]) -> list[Known]:
        return [
            Known(one.hint_in(self._language), one.target, self._answers(index, checks), self._second_answers(index))
            for index, one in enumerate(self.known)
        ]

    def _answers(self, index: int, checks: list[Check]) -> dict[Check, list[Any]]:
        outcomes = self._runner.without_deadline().run(self._mistaken(index), checks).outcomes if checks else {}
        return {check: outcome.answers for check, outcome in outcomes.items() if outcome.answers}

    def _second_answers(self, index: int) -> Callable[[Check], Any]:
        bench = _Bench(self._runner.without_deadline())
        return functools.cache(lambda check: second_of(bench, self._mistaken(index), check))

    def learn(self, checks: list[Check]) -> None:
        new = [check for check in checks if check not in self._learnt]
        for index, known in enumerate(self._mistakes if new else ()):
            known.answers.update(self._answers(index, self._reaching(index, new)))
        self._learnt.update(new)

    def _reaching(self, index: int, checks: list[Check]) -> list[Check]:
        """Return the checks that a mistake has to be run on, as they may reach its target."""
        suite, asked = self._runner.suite, self._subjects.asked
        version = suite.solution.version_for(self._mistaken(index))
        outline = version.runtime.outline(version.work)
        target = outline.meant([self.known[index].target]) - {MAIN}
        self._subjects.learn(suite.checks)
        # The outline can miss a way to a helper, which would then have no check left to be named in.
        if not any(target & outline.meant(asked(check)) for check in suite.checks):
            return checks
        return [check for check in checks if target & (outline.reach(asked(check)) or target)]

    def add(self, work: Work, outcomes: Mapping[Check, Outcome], runner: Runner) -> dict[Check, CheckResult]:
        """Return the failed checks, each with its hint if one is found. `runner` has the work's budget."""
        self.learn([check for check, outcome in outcomes.items() if outcome.result.status == "failed"])
        seen = {check: Seen(o.result, o.answers, o.asked, o.stand_ins) for check, o in outcomes.items()}
        bench, solution = _Bench(runner), runner.solution
        propose = functools.partial(solution.runtime.slips, reference=solution.work)
        trials, is_mended_by = Trials(bench, _SECONDS, self._experience), functools.partial(_is_mended_by, runner, work)
        results = Hinter(work, seen, bench, trials, propose, is_mended_by, self._parts_from).results(self._mistakes)
        return {check: replace(result, answer_hash=hash_of(seen[check].answers)) for check, result in results.items()}

    def _parts_from(self, mistake: Known, work: Work, checks: list[Check]) -> bool:
        """A check stops at its first failure, where two different slips can happen to agree."""
        checks, index = [check for check in checks if len(self._calls_of(check)) > 1], self._mistakes.index(mistake)
        pairs = zip(self._answers_to(work, checks), (one for check in checks for one in self._further(index, check)))
        return any(own and known and not same_summary(own, known) for own, known in pairs)

    def _reference_calls(self, check: Check) -> list[Step]:
        bench = _Bench(self._runner.without_deadline())
        with bench.start(self._runner.solution.work) as program:
            steps = bench.run(program, check)[1].calls
        # A Generator's draws can be used in more than one right way.
        return [step for step in steps if step.operation == "function" and _is_plain(step)]

    def _answers_to(self, work: Work, checks: list[Check]) -> list[Any]:
        """Return a summary of the work's value, or None, for each call that the checks make of the reference."""
        answers: list[Any] = []
        with self._runner.started(work) as (program, _):
            for steps in [self._calls_of(check) for check in checks]:
                end = len(answers) + len(steps)
                with suppress(Stopped, Unlearnt):
                    program.begin_check(0)
                    for step in steps:
                        reply = program.ask(Call(step.name, step.arguments))
                        answers.append(summarise_reply(reply) if isinstance(reply, Returned) else None)
                answers += [None] * (end - len(answers))
        return answers


def _is_plain(step: Step) -> bool:
    values = (*step.args, *(step.kwargs or {}).values())
    return not step.has_objects and not any(isinstance(value, np.random.Generator) for value in values)


def _is_mended_by(runner: Runner, work: Work, target: str, check: Check) -> bool:
    outline = runner.solution.runtime.outline(runner.solution.work)
    names = outline.meant([target]).intersection(outline.functions)
    return bool(names) and not runner.run(replace(work, stand_ins=tuple(names)), [check]).lost
