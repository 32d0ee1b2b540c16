"""Finds a failing example that a student may see, for a hidden check that they failed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.grading.suite import Outcome
from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import Call
from autograder.kit.checks.display import show, show_call
from autograder.kit.checks.summaries import same_summary, summarise
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import wire
from autograder.kit.protocol.replies import Reply
from autograder.kit.results import Evidence
from autograder.kit.work import Work

if TYPE_CHECKING:
    from autograder.grading.grader import Grader

MOST_EXAMPLES = 3
_SEEDS = 3


class Examples:
    def __init__(self, grader: Grader) -> None:
        self._grader = grader
        self._seeds = [f"{grader.solution.seed}/example {number}" for number in range(_SEEDS)]
        self._reference_passes: dict[tuple[Check, str], bool] = {}
        self._right_answers: dict[tuple[str, bytes], Reply | None] = {}

    def find(self, work: Work, failed: dict[Check, Outcome], graded_calls: set[int]) -> dict[Check, Evidence]:
        """From a new process, to which no graded call's arguments are ever sent. At most one for each function."""
        examples: dict[Check, Evidence] = {}
        shown: set[str] = set()
        with self._grader.sandbox(work) as sandbox:
            for check, graded in failed.items():
                if graded.blamed and graded.blamed.name in shown:
                    continue
                if len(examples) < MOST_EXAMPLES and (found := self._example(sandbox, check, graded_calls, shown)):
                    examples[check] = found
        whole = {check: example for check, example in examples.items() if not _is_cut_off(example)}
        return whole or dict(list(examples.items())[:1])

    def _example(self, sandbox: Program, check: Check, graded_calls: set[int], shown: set[str]) -> Evidence | None:
        if check.function in shown:
            return None
        for seed in self._seeds:
            (outcome,) = self._grader.suite.run(sandbox, [check], seed, withheld=graded_calls)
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
            self._reference_passes[check, seed] = not self._grader.run(self._grader.solution.work, [check], seed).lost
        return self._reference_passes[check, seed]

    def _describe(self, call: Call) -> Evidence | None:
        """The right answer is the reference's. What the check compared, or said, could give its source away."""
        theirs, right = call.reply, self._right_answer(call)
        if not (theirs and right) or same_summary(summarise(_answer(theirs)), summarise(_answer(right))):
            return None
        args, kwargs = wire.decode(call.arguments)
        return Evidence(call=show_call(call.name, args, kwargs), got=_in_words(theirs), expected=_in_words(right))

    def _right_answer(self, call: Call) -> Reply | None:
        key = (call.name, call.arguments)
        if key not in self._right_answers:
            if len(self._right_answers) > 200:  # Arguments that depend on a student's answers never repeat.
                self._right_answers.clear()
            with self._grader.sandbox(self._grader.solution.work) as sandbox:
                sandbox.begin_check(0)
                try:
                    self._right_answers[key] = sandbox.call(call.name, call.arguments, [])
                except Stopped:
                    self._right_answers[key] = None
        return self._right_answers[key]


def _is_cut_off(example: Evidence) -> bool:
    """Nobody can work such a one out by hand."""
    return any("..." in text for text in (example.call, example.expected))


def _answer(reply: Reply) -> object:
    return wire.decode(reply.message)


def _in_words(reply: Reply) -> str:
    if reply.kind == "returned":
        return show(_answer(reply))
    return f"{reply.payload[0]}: {reply.payload[1]}" if reply.kind == "raised" else "nothing that can be checked"
