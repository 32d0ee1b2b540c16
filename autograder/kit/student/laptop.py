"""The pytest plugin in a student's bundle: runs the public checks as grading does, and reports in plain words."""

from __future__ import annotations

import json
import os
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.kit.checks.check import Check, describe
from autograder.kit.checks.fixtures import CheckPlugin
from autograder.kit.checks.mistakes import best_hints
from autograder.kit.checks.plain_text import check_lines, note_lines
from autograder.kit.checks.replay import Replayer
from autograder.kit.checks.summaries import matching_hints
from autograder.kit.checks.verdict import conclude
from autograder.kit.errors import count, shorten
from autograder.kit.objects.permits import Permits
from autograder.kit.programs.limits import Limits
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner
from autograder.kit.results import STATUS_WORDS, CheckResult
from autograder.kit.rules import Rules
from autograder.kit.student.folder import read_settings, read_work, remarks_on_files
from autograder.kit.student.portability import only_here
from autograder.kit.work import RunConfig

# Names a file that gets the results as JSON.
RESULTS_VARIABLE = "AUTOGRADER_RESULTS"
# Set in a notebook, where the student never sees the file that is checked.
NOTEBOOK_VARIABLE = "AUTOGRADER_NOTEBOOK"
_INDENT = " " * 15


class Laptop(CheckPlugin):
    def __init__(self, folder: Path) -> None:
        """Raises UserError if the bundle or the work is not whole."""
        self._settings = settings = read_settings(folder)
        self._work = read_work(folder, settings)
        data = folder / "data" if (folder / "data").is_dir() else None
        limits, rules = Limits(**settings["limits"]), Rules.from_json(settings.get("rules", {}))
        config = RunConfig(limits, tuple(settings["libraries"]), data, tuple(settings["forbid"]), rules)
        self._program = Program(Spawner(), self._work, config)
        self._files = {folder / file for file in settings["checks"]}
        self._folder = folder
        self.use_interface(settings["interface"], folder)
        self._checks: dict[pytest.Item, Check] = {}
        self._results: list[CheckResult] = []
        self._shown = 0
        self._name_files = NOTEBOOK_VARIABLE not in os.environ

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if collector.path.resolve() in self._files:
            os.chdir(self._folder)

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
            self.begin_check(item, check, self._program, recorded["seed"] if recorded else check.seed(""))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if item in self._checks and (call.when == "call" or (call.when == "setup" and call.excinfo)):
            result = conclude(self.check_run, call.excinfo.value if call.excinfo else None)
            if result.status == "failed":
                known = self._settings["mistaken_answers"].get(result.id, [])
                result = replace(result, hints=matching_hints(self.check_run.answers(), known))
            if result.status != "passed":
                report.outcome = "failed"
                report.longrepr = "\n".join(self._lines(result))
            self._results.append(result)
            self._show_results(final=False)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return ("", "", "") if report.fspath.endswith(tuple(self._settings["checks"])) else None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._program.close()
        self._show_results(final=True)
        if path := os.environ.get(RESULTS_VARIABLE):
            Path(path).write_text(json.dumps([{"id": r.id, "status": r.status} for r in self._results]), "utf-8")
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and not self._settings["public_checks"]:
            session.exitstatus = pytest.ExitCode.OK
            self._say("This assignment has no public checks.")
        elif session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            self._say(f"No check was run. To run them all: python -m pytest, in {self._folder}")
        if not self._results:
            return
        for note in [*self._program.notes, *only_here(self._work.listing, self._folder / "requirements.txt")]:
            first, *rest = note_lines(note, self._work.listing, name_files=self._name_files)
            self._say(f"\n{first}", yellow=True)
            for line in rest:
                self._say(line)
        for remark in remarks_on_files(self._folder, self._settings, self._work):
            self._say(f"\n{remark}", yellow=True)
        passed = sum(result.status == "passed" for result in self._results)
        kind = "public check" if self._results[0].public else "hidden check"
        self._say(f"\n{passed} of {count(len(self._results), kind)} passed.", bold=True)
        if passed == self._settings["public_checks"] and self._results[0].public:
            self._say("Grading also runs hidden checks on other inputs, so read each docstring once more.")

    def _show_results(self, *, final: bool) -> None:
        """Show the new results. One that several mistakes fit waits for the rest, which decide its hint."""
        hints = best_hints(dict(enumerate(result.hints for result in self._results)))
        for result in self._results[self._shown :]:
            if len(result.hints) > 1 and not final:
                break
            if not self._shown:
                self._say(f"{self._settings['title']}\n", bold=True)
            self._show(replace(result, hints=hints[self._shown]))
            self._shown += 1

    def _lines(self, result: CheckResult) -> list[str]:
        return check_lines(result, self._work.listing, name_files=self._name_files)

    def _show(self, result: CheckResult) -> None:
        line = f"  {STATUS_WORDS[result.status]:<13}{result.title}"
        if result.status == "passed":
            self._say(line, green=True)
        elif result.status == "not_attempted" and result.where:
            place = f"  ({result.where.file}, line {result.where.line})" if self._name_files else ""
            self._say(line + place, yellow=True)
        else:
            self._say(line, red=True)
            for text in [*self._lines(result), ""]:
                self._say(f"{_INDENT}{text}".rstrip())

    def _say(self, text: str, **style: bool) -> None:
        terminal = self.config.get_terminal_writer()
        terminal.line(text, **style)
        terminal.flush()
