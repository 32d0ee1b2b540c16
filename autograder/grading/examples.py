"""Finds a failing example that a student may see, for a hidden check that they failed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from autograder.grading.runner import Runner
from autograder.grading.suite import Outcome
from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import summarise_reply
from autograder.kit.checks.display import is_shown_whole
from autograder.kit.checks.steps import Shown, Step, shown_value
from autograder.kit.checks.summaries import same_summary
from autograder.kit.objects.permits import Unlearnt
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages
from autograder.kit.protocol.messages import Raised, Reply, Returned
from autograder.kit.results import Evidence
from autograder.kit.work import Work

MOST_EXAMPLES = 3
_SEEDS = 3
_PARTS_OF_A_RUN = ("stdout", "exit_code", "files", "stderr")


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
        self._right_answers: dict[object, Reply | None] = {}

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
            try:
                (outcome,) = self._runner.suite.run(program, [check], seed, withheld=graded_calls or {0})
            except Unlearnt:
                return None
            call = outcome.blamed
            if outcome.withheld or outcome.result.status not in ("passed", "failed"):
                return None
            if outcome.result.status == "failed" and call and self._is_fair(check, seed):
                if call.operation == "probe" or call.name in shown or not (outcome.code and outcome.code.is_complete):
                    return None
                if example := self._describe(call, outcome.code.text, check, seed):
                    shown.update([check.function, call.name])
                    return example
        return None

    def _is_fair(self, check: Check, seed: str) -> bool:
        if (check, seed) not in self._reference_passes:
            self._reference_passes[check, seed] = not self._runner.run_reference([check], seed).lost
        return self._reference_passes[check, seed]

    def _describe(self, call: Step, code: str, check: Check, seed: str) -> _Example | None:
        """The right answer is the reference's. What the check compared, or said, could give its source away."""
        is_plain = call.operation == "function" and not call.has_objects
        key = (call.name, call.arguments) if is_plain else (check, seed, call.key, code)
        if key not in self._right_answers:
            if len(self._right_answers) > 200:  # Arguments that depend on a student's answers never repeat.
                self._right_answers.clear()
            with self._runner.program(self._runner.solution.work) as program:
                answer = _ask(program, call) if is_plain else self._same_step(program, call, code, check, seed)
            self._right_answers[key] = answer
        theirs, right = call.reply, self._right_answers[key]
        if not (theirs and right) or same_summary(summarise_reply(theirs), summarise_reply(right)):
            return None
        got, expected = (_answer_in(reply) for reply in (theirs, right))
        if call.operation == "run" and isinstance(got, dict) and isinstance(expected, dict):
            part = next((name for name in _PARTS_OF_A_RUN if got.get(name) != expected.get(name)), None)
            if part is None:
                return None
            code = code if part == "stdout" else f"{code}\n# {part}"
            got, expected = (_as_text(run.get(part)) for run in (got, expected))
        args, kwargs = shown_value(call.arguments) if call.arguments else ((), {})
        is_whole = all(map(is_shown_whole, [*args, *kwargs.values(), expected]))
        show = self._runner.config_for(self._runner.solution.work).dialect.show
        return _Example(Evidence(call=code, got=show(got, call.name), expected=show(expected, call.name)), is_whole)

    def _same_step(self, program: Program, call: Step, code: str, check: Check, seed: str) -> Reply | None:
        """Return the reference's answer to the step, if the check leads it there by the same steps."""
        (own,) = self._runner.suite.run(program, [check], seed, last_key=call.key)
        return own.blamed.reply if own.withheld and own.blamed and own.code and own.code.text == code else None


def _ask(program: Program, call: Step) -> Reply | None:
    program.begin_check(0)
    try:
        return program.ask(messages.Call(call.name, call.arguments))
    except (Stopped, Unlearnt):
        return None


def _as_text(value: Any) -> Any:
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _answer_in(reply: Reply) -> Any:
    if isinstance(reply, Returned):
        return shown_value(reply.encoded)
    return Shown(f"{reply.error}: {reply.message}" if isinstance(reply, Raised) else "nothing that can be checked")
