"""What the reference, the stub and the mistakes answer in the public checks. Each language's bundle draws on it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from autograder.grading.grader import Grader
from autograder.grading.runner import Runner
from autograder.grading.suite import Outcome, Suite
from autograder.kit.checks.check import Check
from autograder.kit.checks.steps import shown_value
from autograder.kit.programs.launcher import Launcher, Process
from autograder.kit.protocol.messages import Call, Get, Question, Raised, Reply, Returned
from autograder.kit.work import Work


@dataclass(frozen=True)
class Answer:
    """The encoded value that came back, or else the message of the error."""

    encoded: bytes = b""
    error: str = ""

    @property
    def value(self) -> Any:
        return shown_value(self.encoded)


# How each check ended, and the work's whole answers in it. Those are kept only if there is a bundle in R.
Sample = dict[Check, tuple[Outcome, list[Answer]]]


class Elsewhere:
    """Starts processes from another fork server, since all forks of one have their objects at the same addresses."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher, self.scratch_root = launcher, launcher.scratch_root

    def launch(self, libraries: tuple[str, ...]) -> Process:
        return self._launcher.launch((*libraries, "sys"))  # Each list of libraries has its own server.

    def close(self) -> None:
        """The other launcher owns the server."""


class Samples:
    def __init__(self, suite: Suite, launcher: Launcher) -> None:
        self._runner = Runner(suite, launcher, suite.solution)
        self._keeps_answers = any(not version.runtime.is_importable for version in suite.solution.versions)
        self._known: dict[object, Sample] = {}

    def take(self, work: Work, checks: list[Check], *, again: bool = False) -> Sample:
        """Return a run of these checks on the work. `again` gives a second run, which shows what is random."""
        if (key := (frozenset(work.files.items()), tuple(checks), again)) not in self._known:
            self._known[key] = self._run(work, checks, again) if checks else {}
        return self._known[key]

    def _run(self, work: Work, checks: list[Check], again: bool) -> Sample:
        found: Sample = {}
        answers: list[Answer] = []

        def watch(question: Question, reply: Reply, effects: list[bytes]) -> None:
            if self._keeps_answers and isinstance(question, (Call, Get)):
                error = reply.message if isinstance(reply, Raised) else ""
                answers.append(Answer(reply.encoded) if isinstance(reply, Returned) else Answer(error=error or "error"))

        def keep(check: Check, outcome: Outcome) -> bool:
            found[check] = outcome, answers.copy()
            answers.clear()
            return False

        launcher = Elsewhere(self._runner.launcher) if again else self._runner.launcher
        replace(self._runner, launcher=launcher, observer=watch).run(work, checks, until=keep)
        return found


_SHARED: dict[Suite, Samples] = {}


def samples_of(grader: Grader) -> Samples:
    """Return the one that an assignment's languages share."""
    if grader.suite not in _SHARED:
        _SHARED[grader.suite] = Samples(grader.suite, grader.runner.launcher)
    return _SHARED[grader.suite]
