"""Finds a failing example that a student may see, for a hidden check that they failed."""

from __future__ import annotations

from dataclasses import dataclass

from autograder.grading.runner import Runner
from autograder.grading.suite import Outcome
from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import Call, summarise_reply
from autograder.kit.checks.display import is_shown_whole, show, show_call
from autograder.kit.checks.summaries import same_summary
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, wire
from autograder.kit.protocol.messages import Raised, Reply, Returned
from autograder.kit.results import Evidence
from autograder.kit.work import Work

MOST_EXAMPLES = 3
_SEEDS = 3


@dataclass(frozen=True)
class _Example:
    evidence: Evidence
    # Nobody can work out by hand one that is cut off.
    is_whole: bool


class Examples:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._seeds = [f"{runner.suite.solution.seed}/example {number}" for number in range(_SEEDS)]
        self._reference_passes: dict[tuple[Check, str], bool] = {}
        self._right_answers: dict[tuple[str, bytes], Reply | None] = {}

    def find(self, work: Work, failed: dict[Check, Outcome], graded_calls: set[int]) -> dict[Check, Evidence]:
        """Return at most one example for each function, from a new process that is sent no graded arguments."""
        examples: dict[Check, _Example] = {}
        shown: set[str] = set()
        with self._runner.program(work) as program:
            for check, graded in failed.items():
                if graded.blamed and graded.blamed.name in shown:
                    continue
                if len(examples) < MOST_EXAMPLES and (found := self._example(program, check, graded_calls, shown)):
                    examples[check] = found
        whole = [check for check, example in examples.items() if example.is_whole]
        return {check: examples[check].evidence for check in whole or list(examples)[:1]}

    def _example(self, program: Program, check: Check, graded_calls: set[int], shown: set[str]) -> _Example | None:
        if check.function in shown:
            return None
        for seed in self._seeds:
            (outcome,) = self._runner.suite.run(program, [check], seed, withheld=graded_calls)
            call = outcome.blamed
            if outcome.withheld or outcome.result.status not in ("passed", "failed"):
                return None
            if outcome.result.status == "failed" and call and self._is_fair(check, seed):
                if call.is_probe or call.name in shown:
                    return None
                if example := self._describe(call):
                    shown.update([check.function, call.name])
                    return example
        return None

    def _is_fair(self, check: Check, seed: str) -> bool:
        if (check, seed) not in self._reference_passes:
            self._reference_passes[check, seed] = not self._runner.run_reference([check], seed).lost
        return self._reference_passes[check, seed]

    def _describe(self, call: Call) -> _Example | None:
        """The right answer is the reference's. What the check compared, or said, could give its source away."""
        theirs, right = call.reply, self._right_answer(call)
        if not (theirs and right) or same_summary(summarise_reply(theirs), summarise_reply(right)):
            return None
        args, kwargs = wire.decode(call.arguments)
        evidence = Evidence(call=show_call(call.name, args, kwargs), got=_in_words(theirs), expected=_in_words(right))
        values = [*args, *kwargs.values(), right.value if isinstance(right, Returned) else None]
        return _Example(evidence, all(map(is_shown_whole, values)))

    def _right_answer(self, call: Call) -> Reply | None:
        key = (call.name, call.arguments)
        if key not in self._right_answers:
            if len(self._right_answers) > 200:  # Arguments that depend on a student's answers never repeat.
                self._right_answers.clear()
            with self._runner.program(self._runner.suite.solution.work) as program:
                program.begin_check(0)
                try:
                    self._right_answers[key] = program.ask(messages.Call(call.name, call.arguments))
                except Stopped:
                    self._right_answers[key] = None
        return self._right_answers[key]


def _in_words(reply: Reply) -> str:
    if isinstance(reply, Returned):
        return show(wire.decode(reply.encoded))
    return f"{reply.error}: {reply.message}" if isinstance(reply, Raised) else "nothing that can be checked"
