"""Runs an assignment's checks on a piece of work, each time in a new process. Lives in a worker process."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

from autograder.grading.relay import Relay
from autograder.grading.signatures import Learner
from autograder.grading.solution import Solution
from autograder.grading.suite import Outcome, Suite
from autograder.kit.causes import Cause
from autograder.kit.checks.check import Check
from autograder.kit.checks.steps import Step
from autograder.kit.forms import Signature
from autograder.kit.objects.permits import Permits, Unlearnt
from autograder.kit.programs.launcher import Launcher, SandboxFault
from autograder.kit.programs.limits import AMPLE, Budget
from autograder.kit.programs.program import Program
from autograder.kit.programs.tape import Strayed
from autograder.kit.protocol.messages import Question, Reply
from autograder.kit.results import Note
from autograder.kit.work import RunConfig, Work


@dataclass(frozen=True)
class Run:
    outcomes: dict[Check, Outcome]
    notes: tuple[Note, ...]

    @property
    def lost(self) -> list[Check]:
        return [check for check, outcome in self.outcomes.items() if outcome.result.status != "passed"]


@dataclass(frozen=True)
class Runner:
    suite: Suite
    launcher: Launcher
    # The version whose reference settles blame and answers for faulty functions.
    solution: Solution
    budget: Budget = AMPLE
    observer: Callable[[Question, Reply, list[bytes]], None] | None = None

    def without_deadline(self) -> Runner:
        """Return the runner for our own code, which gets no more memory than the student's, but all its time."""
        return replace(self, budget=replace(self.budget, deadline=math.inf))

    def program(self, work: Work) -> Program:
        program = Program(self.launcher, work, self.config_for(work), self.budget)
        program.observer = self.observer
        return program

    def config_for(self, work: Work) -> RunConfig:
        """Return the settings for work in this language, with its signatures if it needs them."""
        first, configs = self.suite.solution, self.suite.configs
        if work.entry not in configs:
            version = first.version_for(work)
            config = configs[work.entry] = version.config
            if config.dialect.signatures is not None:
                learner = Learner(config.dialect.signatures, version.release().starter[version.work.entry].decode())
                try:
                    replace(self, solution=first, observer=learner.watch).run_reference(self.suite.checks)
                finally:
                    del configs[work.entry]
                configs[work.entry] = replace(config, dialect=replace(config.dialect, signatures=learner.signatures))
        return configs[work.entry]

    def signatures(self) -> Mapping[str, Signature]:
        """Return what is known of each of the reference's functions and variables, for a language that needs it."""
        return self.config_for(self.solution.work).dialect.signatures or {}

    @contextmanager
    def started(self, work: Work) -> Iterator[tuple[Program, Relay | None]]:
        """Give the work's program, with the relay to the reference if that answers for some of its functions."""
        with ExitStack() as stack:
            program, relay = stack.enter_context(self.program(work)), None
            if work.stand_ins:
                relay = Relay(stack.enter_context(self.program(self.suite.solution.version_for(work).work)))
                program.relay = relay.answer
            yield program, relay

    def run(
        self,
        work: Work,
        checks: list[Check] | None = None,
        seed: int | str | None = None,
        *,
        until: Callable[[Check, Outcome], bool] | None = None,
        hurried: Container[Check] = (),
    ) -> Run:
        """Run these checks, or all, up to the first that `until` accepts. Raises SandboxFault if the fault is ours."""
        how = self.suite.checks if checks is None else checks, seed or self.suite.solution.seed, until, hurried
        while True:
            try:
                return self._run(work, *how)
            except Unlearnt:
                self.learn()
            except Strayed:
                pass  # That check has no transcripts from now on.

    def learn(self) -> None:
        """Find out what the checks do with the reference's objects. Most assignments never need to."""
        unknown, self.suite.permits = self.suite.permits, (learning := Permits(is_learning=True))
        try:
            replace(self, solution=self.suite.solution).run_reference(self.suite.checks)
        finally:
            self.suite.permits = unknown
        self.suite.permits = Permits(learning.by_check)

    def _run(
        self,
        work: Work,
        checks: list[Check],
        seed: int | str,
        until: Callable[[Check, Outcome], bool] | None,
        hurried: Container[Check],
    ) -> Run:
        outcomes = {}
        with (
            self.started(work) as (program, relay),
            closing(self.suite.run(program, checks, seed, needs_steps=False)) as run,
        ):
            for check in checks:
                program.is_hurried = check in hurried
                outcome = next(run)
                if outcome.result.cause == Cause("our_fault") and outcome.result.evidence:
                    raise SandboxFault(outcome.result.evidence.message)
                # The name alone, since an answer can be tens of megabytes.
                blamed = outcome.blamed and Step(outcome.blamed.operation, outcome.blamed.name)
                outcome = replace(outcome, blamed=blamed) if blamed else outcome
                if relay:
                    outcome = replace(outcome, stand_ins=work.stand_ins, answered_for=frozenset(relay.answered))
                outcomes[check] = outcome
                if until and until(check, outcome):
                    break
            return Run(outcomes, tuple(program.notes))

    def run_reference(self, checks: list[Check], seed: int | str | None = None) -> Run:
        return self.without_deadline().run(self.solution.work, checks, seed)
