"""An assignment's public checks as steps, and what the known mistakes answer in them."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.assignments.r.data import step_data
from autograder.assignments.r.steps import Step, Untranslatable
from autograder.assignments.r.translate import Student, Translator
from autograder.assignments.samples import Answer, Sample, samples_of
from autograder.grading.grader import Grader
from autograder.kit.checks.check import Check
from autograder.kit.checks.seeding import seed_globals
from autograder.kit.objects.handles import Running
from autograder.kit.work import Work
from autograder.languages.known_mistake import KnownMistake
from autograder.languages.runtime import runtime_for


class _OutOfReach:
    """Stands for the running check, so that code which reaches the work by an unknown way ends the translation."""

    def __getattr__(self, name: str) -> Any:
        raise Untranslatable


class Recording:
    def __init__(self, grader: Grader) -> None:
        self._grader = grader
        suite, solution = grader.suite, grader.solution
        self.public = [check for check in suite.checks if check.public]
        # These two have only the checks that can run on a laptop.
        self.steps: dict[Check, list[Step]] = {}
        self.data: dict[Check, list[dict[str, Any]]] = {}
        dialect = grader.runner.without_deadline().config_for(solution.work).dialect
        sources = {str(solution.folder / name): solution.text(name) for name in solution.check_files}
        translator = Translator(sources, solution.work.module, suite.imports.names[solution.work.module])
        for check in self.public:
            fixtures = {"student": Student(), "rng": np.random.default_rng(check.seed("")), "language": dialect.name}
            seed_globals(check.seed(""))
            running, Running.run = Running.run, _OutOfReach()
            with contextlib.suppress(Untranslatable, TypeError):  # A parameter may be one that cannot be copied.
                if call := suite.plain_call(check, fixtures):
                    steps = translator.translate(*call)
                    self.data[check], self.steps[check] = [step_data(step, dialect) for step in steps], steps
            Running.run = running

    def answers(self, work: Work, *, again: bool = False) -> Sample:
        """Return how each check that can run on a laptop ends for this work, and what the work answers in it."""
        # The bundle in Python needs a run of all public checks on its mistakes, which serves here too.
        checks = self.public if self.steps and runtime_for(work.entry).is_importable else list(self.steps)
        sample = samples_of(self._grader).take(work, checks, again=again)
        return {check: sample[check] for check in self.steps}

    def mistakes(self) -> Iterator[tuple[KnownMistake, Work]]:
        """Yield the mistakes that work in R can make, as far as this machine can run them."""
        for mistake in self._grader.hints.known:
            if not runtime_for((work := mistake.work()).entry).lacks():
                yield mistake, work

    def wrong_answers(self) -> Iterator[tuple[KnownMistake, dict[Check, list[Answer]]]]:
        """Yield each mistake with its answers in the checks that it fails."""
        for mistake, work in self.mistakes():
            first = self.answers(work)
            failed = [check for check, (outcome, _) in first.items() if outcome.result.status == "failed"]
            again = self.answers(work, again=True) if failed else {}
            # Random answers match nobody's, and would make each release differ.
            if steady := {check: first[check][1] for check in failed if first[check][1] == again[check][1]}:
                yield mistake, steady


# The bundle and its proof share one.
recording_of = functools.lru_cache(1)(Recording)
