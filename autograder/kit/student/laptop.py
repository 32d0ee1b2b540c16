"""The pytest plugin in a student's bundle: runs the public checks as grading does, and reports in plain words."""

from __future__ import annotations

import functools
import gc
import json
import os
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from autograder.kit.causes import Cause
from autograder.kit.checks.check import Check, describe
from autograder.kit.checks.check_run import CheckRun
from autograder.kit.checks.fixtures import CheckPlugin
from autograder.kit.checks.hints import Hinter, Known, Seen
from autograder.kit.checks.plain_text import check_lines, note_lines
from autograder.kit.checks.replay import Replayer
from autograder.kit.checks.structure import is_untouched
from autograder.kit.checks.verdict import blamed_call, conclude
from autograder.kit.errors import count, shorten
from autograder.kit.objects.permits import Permits
from autograder.kit.programs.launcher import Launcher
from autograder.kit.programs.limits import Limits
from autograder.kit.programs.program import Program
from autograder.kit.results import CheckResult
from autograder.kit.rules import Rules
from autograder.kit.slips.slip import Slip, Symptom
from autograder.kit.slips.trials import Experience, Trials
from autograder.kit.student.blame import Blame
from autograder.kit.student.folder import remarks_on_files, remarks_on_notebook
from autograder.kit.student.portability import only_here
from autograder.kit.student.report import is_reported, report_lines
from autograder.kit.work import RunConfig, Work

# Names a file that gets the results as JSON.
RESULTS_VARIABLE = "AUTOGRADER_RESULTS"
# Set in a notebook, where the student never sees the file that is checked.
NOTEBOOK_VARIABLE = "AUTOGRADER_NOTEBOOK"
_TRIAL_SECONDS = 8


class Laptop(CheckPlugin):
    def __init__(self, folder: Path, settings: dict[str, Any], work: Work, launcher: Launcher) -> None:
        self._settings, self._work, self._launcher = settings, work, launcher
        data = folder / "data" if (folder / "data").is_dir() else None
        limits, rules = Limits(**settings["limits"]), Rules.from_json(settings.get("rules", {}))
        config = RunConfig(limits, tuple(settings["libraries"]), data, tuple(settings["forbid"]), rules)
        self._program = Program(launcher, work, config)
        self._files = {folder / file for file in settings["checks"]}
        self._folder = folder
        self.use_interface(settings["interface"], folder)
        self._checks: dict[pytest.Item, Check] = {}
        self._seen: dict[Check, Seen] = {}
        self._config, self._blame = config, Blame(self._work)
        # The functions that have passed a time limit, and the one for which the current check gets only a moment.
        self._too_slow: set[str] = set()
        self._cut_short = ""
        self._spare: Program | None = self._program
        # The program that a check is being run on again, for a hint.
        self._trial: Program | None = None
        self._name_files = NOTEBOOK_VARIABLE not in os.environ

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if collector.path.resolve() in self._files:
            os.chdir(self._folder)

    def pytest_collection_finish(self) -> None:
        gc.freeze()
        gc.enable()  # It was off while the checks imported their libraries.

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[None]) -> None:
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value.__cause__ or call.excinfo.value
            if isinstance(error, ImportError):
                fix = "First run: python -m pip install -r requirements.txt"
            else:
                fix = "If you changed or removed a file that came with the assignment, get it from the zip again."
            problem = shorten(f"{type(error).__name__}: {error}", 300)
            self._say(f"{node.path.name} cannot be loaded ({problem}).\n{fix}", red=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        """After a file could not be loaded, end with code 1 and without pytest's banner."""
        return True if session.testsfailed else None

    @pytest.hookimpl(wrapper=True, specname="pytest_runtestloop")
    def pytest_runtestloop_then_hints(self, session: pytest.Session) -> Generator[None, object, object]:
        if self._checks.keys() & {*session.items} and not (session.testsfailed or self.config.option.collectonly):
            self._say(f"{self._settings['title']}\n", bold=True)
        outcome = yield
        if any(seen.result.status != "passed" for seen in self._seen.values()):
            self._add_hints()
        return outcome

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self._checks = describe([item for item in items if item.path.resolve() in self._files], self._folder)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if item in self._checks:
            check = self._checks[item]
            # Only a hidden check in a course that was written for nbgrader has a recording.
            recorded = self._settings.get("recorded", {}).get(check.id)
            self.stand_in = Replayer(recorded["steps"]) if recorded else None
            self.permits = Permits(recorded["permits"]) if recorded else self.permits
            self.begin_check(
                item, check, self._trial or self._program, recorded["seed"] if recorded else check.seed("")
            )
            self._cut_short, self.check_run.may_hurry = "", None if self._trial else self._may_hurry

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if item in self._checks and (call.when == "call" or (call.when == "setup" and call.excinfo)):
            error = call.excinfo.value if call.excinfo else None
            self._latest = conclude(self.check_run, error)
            if not self._trial:
                result = self._note(self._checks[item], self._latest, error)
                if result.status != "passed":
                    report.outcome = "failed"
                    report.longrepr = "\n".join(check_lines(result, self._work.listing, name_files=self._name_files))
        return report

    def _note(self, check: Check, result: CheckResult, error: BaseException | None) -> CheckResult:
        """Keep a check's result, with the function that it is about."""
        run, cause = self.check_run, result.cause
        if result.status != "passed":
            step = blamed_call(run, error) if error else None
            last = step.name.rpartition(":")[2] if step and step.operation in ("function", "get") else ""
            result = replace(result, function=self._blame.function(run.reached, last))
        if result.status == "timeout" and self._cut_short:
            result = replace(result, cause=Cause("not_waited_for", {"name": self._cut_short}))
        elif cause and cause.code in ("cpu_limit", "wall_limit") and result.function and not check.seconds:
            self._too_slow.add(result.function)
        self._seen[check] = Seen(result, run.answers() if result.status == "failed" else [], frozenset(run.reached))
        return result

    def _may_hurry(self, name: str) -> bool:
        """Return whether a call of this name gets only a moment, since it reaches a function that was too slow."""
        slow = self._too_slow and self._too_slow & self._blame.reach([name.replace(":", ".")])
        self._cut_short = self._cut_short or min(slow, default="")
        return bool(slow)

    def start(self, work: Work) -> Program:
        """Return a program for trials. The one that ran the checks serves once, since a new one is slow to start."""
        program, self._spare = (self._spare, None) if work is self._work else (None, self._spare)
        return program or Program(self._launcher, work, self._config)

    def run(self, program: Program, check: Check) -> tuple[CheckResult, CheckRun]:
        """Run a check again, without a report."""
        item = next(item for item, own in self._checks.items() if own == check)
        # pytest takes far longer to format a traceback than to run the check.
        vars(item).update(repr_failure=lambda *_: "", _repr_failure_py=lambda *_, **__: "")
        self._trial = program
        runtestprotocol(item, log=False)
        return self._latest, self.check_run

    def _add_hints(self) -> None:
        self._seen, checks = self._blame.with_through(self._seen), {check.id: check for check in self._seen}
        mistakes = [
            Known(
                known["hint"],
                known["target"],
                {checks[name]: answers for name, answers in known["answers"].items() if name in checks},
                functools.partial(lambda second, check: second.get(check.id), known["second"]),
            )
            for known in self._settings["mistakes"]
        ]
        hinter = Hinter(self._work, self._seen, self, Trials(self, _TRIAL_SECONDS, Experience()), _propose)
        for check, result in hinter.results(mistakes).items():
            self._seen[check] = self._seen[check]._replace(result=result)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return ("", "", "") if report.fspath.endswith(tuple(self._settings["checks"])) else None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._program.close()
        self._launcher.close()
        gc.freeze()  # Else pytest and Python each search all of the libraries' objects for garbage as they end.
        results = [seen.result for seen in self._seen.values()]
        if path := os.environ.get(RESULTS_VARIABLE):
            Path(path).write_text(json.dumps([{"id": r.id, "status": r.status} for r in results]), "utf-8")
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and not self._settings["public_checks"]:
            session.exitstatus = pytest.ExitCode.OK
            self._say("This assignment has no public checks.")
        elif session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            self._say(f"No check was run. To run them all: python -m pytest, in {self._folder}")
        if not results:
            return
        for text, style in report_lines(results, self._work.listing, name_files=self._name_files):
            self._say(text, **dict.fromkeys(style.split(), True))
        notes = [note for note in self._program.notes if not is_reported(note, results)]
        for note in [*notes, *only_here(self._work.listing, self._folder / "requirements.txt")]:
            first, *rest = note_lines(note, self._work.listing, name_files=self._name_files)
            self._say(f"\n{first}", yellow=True)
            for line in rest:
                self._say(line)
        remarks = remarks_on_files(self._folder, self._settings, self._work)
        if is_untouched(self._work, self._config.rules):
            remarks += remarks_on_notebook(self._folder, self._work.entry)
        for remark in remarks:
            self._say(f"\n{remark}", yellow=True)
        passed = sum(result.status == "passed" for result in results)
        kind = "public check" if results[0].public else "hidden check"
        self._say(f"\n{passed} of {count(len(results), kind)} passed.", bold=True)
        if passed == self._settings["public_checks"] and results[0].public:
            self._say("Grading also runs hidden checks on other inputs, so read each docstring once more.")

    def _say(self, text: str, **style: bool) -> None:
        terminal = self.config.get_terminal_writer()
        terminal.line(text, **style)
        terminal.flush()


def _propose(work: Work, symptom: Symptom) -> Iterator[Slip]:
    from autograder.kit.slips.proposals import propose  # Most runs need no table of slips.

    return propose(work, symptom)
