"""Grades one piece of work inside a fixed amount of memory and time, as a hosted container demands. Linux only."""

from __future__ import annotations

import contextlib
import gc
import math
import os
import re
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from autograder.grading.examiner import ChecksExaminer
from autograder.grading.examples import Examples
from autograder.grading.grader import Grader
from autograder.grading.suite import Outcome
from autograder.kit.checks.check import Check
from autograder.kit.programs.launcher import Launcher, SandboxFault
from autograder.kit.programs.limits import WALL_FACTOR
from autograder.kit.programs.program import Program, libraries_for
from autograder.kit.protocol import wire
from autograder.kit.protocol.replies import Reply
from autograder.kit.results import CheckResult, Evidence, Note
from autograder.kit.work import RunConfig, Work

# For the host's own programs, and for the parts of libraries that are read in later.
_SPARE_MB = 64
_LEAST_MB = 32
# Kept back for each check to come, so that an endless loop in one function does not cost the next.
_RESERVED_SECONDS = 1
# A check keeps its last eight answers, each as bytes and as a value.
_COPIES_OF_AN_ANSWER = 16


def grade_within(
    examiner: ChecksExaminer, work: Work, memory_mb: int, started: float, deadline: float
) -> tuple[tuple[CheckResult, ...], tuple[Note, ...]]:
    """`memory_mb` is for all our processes together. The times are `time.monotonic`'s."""
    grader = examiner.grader
    config, launcher = grader.solution.config, grader._launcher
    for libraries in {config.libraries, libraries_for(work, config)}:
        launcher.launch(libraries).stop()  # What they take can be measured only once they are loaded.
    if time.monotonic() > (started + deadline) / 2:
        raise SandboxFault("too little time was left to give the work a fair run")
    used = _megabytes_in_use()
    # The other half is for this process, which holds and compares whatever the student's sends.
    share = (memory_mb - used - _SPARE_MB) // 2
    if share < _LEAST_MB:
        raise SandboxFault(f"the grader and its libraries take {used} of the {memory_mb} MB, which leaves too little")
    limits = replace(config.limits, memory_mb=min(config.limits.memory_mb, share))
    return _BudgetedGrader(grader, _Budget(work, replace(config, limits=limits), deadline)).grade(work)


@dataclass(frozen=True)
class _Budget:
    work: Work
    config: RunConfig
    deadline: float


class _BudgetedGrader(Grader):
    """The reference gets as little memory as the student, so that a check which cannot fit is our fault."""

    def __init__(self, grader: Grader, budget: _Budget) -> None:
        super().__init__(grader.suite, grader._launcher)
        self._budget, self._examples = budget, _NoExamples(self)

    def sandbox(self, work: Work) -> Program:
        if work is self._budget.work:
            return _RationedSandbox(self._launcher, self._budget, len(self.suite.checks))
        return _RationedSandbox(self._launcher, _Budget(work, self._budget.config, math.inf), len(self.suite.checks))


class _NoExamples(Examples):
    """Finding one takes two confined processes at once."""

    def find(self, work: Work, failed: dict[Check, Outcome], graded_calls: set[int]) -> dict[Check, Evidence]:
        return {}


class _RationedSandbox(Program):
    """Each check gets its usual time for as long as that leaves some for the others."""

    def __init__(self, launcher: Launcher, budget: _Budget, checks: int) -> None:
        super().__init__(launcher, budget.work, budget.config, budget.deadline)
        self._usual, self._to_come = budget.config.limits, checks
        self._received = 0

    def begin_check(self, seed: int) -> None:
        self._to_come = max(self._to_come - 1, 0)
        left = (self.deadline - time.monotonic()) / WALL_FACTOR
        seconds = max(left - self._to_come * _RESERVED_SECONDS, left / (self._to_come + 1), 0.1)
        limits = replace(self._usual, seconds=min(self._usual.seconds, round(seconds, 1)))
        self.config = replace(self.config, limits=limits)
        if self._received > 2**20:
            gc.collect()  # A failed check's answers are held by its traceback, which refers to itself.
            self._received = 0
        super().begin_check(seed)

    def call(self, target: str | bytes, arguments: bytes, generators: list[np.random.Generator]) -> Reply:
        reply = super().call(target, arguments, generators)
        self._received += len(reply.message)
        if len(reply.message) * _COPIES_OF_AN_ANSWER <= self._usual.memory_mb * 2**20:
            return reply
        problem = (wire.TOO_LARGE, wire.TOO_LARGE)
        return Reply("unsendable", problem, reply.line, wire.encode(problem))


def _megabytes_in_use() -> int:
    """By this worker, the process that started it and its fork servers."""
    kilobytes = 0
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            fields = (process / "stat").read_bytes().rpartition(b")")[2].split()
            if os.getpid() in (int(process.name), int(fields[1])) or int(process.name) == os.getppid():
                kilobytes += _shared_out(process) or int(fields[21]) * os.sysconf("SC_PAGE_SIZE") // 1024
    return kilobytes // 1024


def _shared_out(process: Path) -> int:
    """Resident kilobytes, with shared pages counted once over all who share them. 0 if the kernel does not say."""
    try:
        return sum(map(int, re.findall(rb"^Pss: +(\d+)", (process / "smaps_rollup").read_bytes(), re.MULTILINE)))
    except OSError:
        return 0
