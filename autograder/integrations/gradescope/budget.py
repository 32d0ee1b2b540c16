"""Examines one upload inside a fixed amount of memory and time, as a hosted container demands. Linux only."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from autograder.grading.answer_key import Findings
from autograder.grading.examiner import ChecksExaminer
from autograder.grading.requests import examine
from autograder.kit.programs.launcher import SandboxFault
from autograder.kit.programs.limits import Budget
from autograder.kit.work import Work, libraries_to_preload
from autograder.languages.release import Release
from autograder.languages.unusable import Unusable

# For the host's own programs, and for the parts of libraries that are read in later.
_SPARE_MB = 64
_LEAST_MB = 32


def examine_within(
    examiner: ChecksExaminer,
    files: dict[str, bytes],
    releases: Sequence[Release],
    memory_mb: int,
    started: float,
    deadline: float,
) -> Findings | Unusable:
    """Examine an upload. `memory_mb` is for all our processes together. The times are `time.monotonic`'s."""
    grader = examiner.grader

    def budget_for(work: Work) -> Budget:
        config = grader.solution.version_for(work).config
        for libraries in {config.libraries, libraries_to_preload(work, config)}:
            grader.runner.launcher.launch(libraries).stop()  # What they take can be measured only once they are loaded.
        if time.monotonic() > (started + deadline) / 2:
            raise SandboxFault("too little time was left to give the work a fair run")
        used = _megabytes_in_use()
        # The other half is for this process, which holds and compares whatever the student's sends.
        share = (memory_mb - used - _SPARE_MB) // 2
        if share < _LEAST_MB:
            raise SandboxFault(
                f"the grader and its libraries take {used} of the {memory_mb} MB, which leaves too little"
            )
        return Budget(deadline, share)

    grader.budget_for = budget_for
    return examine(examiner, files, releases)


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
