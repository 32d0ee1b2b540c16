"""The plugin behind `pytest solutions/<id>`. Failures are reported by pytest as usual."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from autograder.course.loading import load_course
from autograder.grading.interface import ReferenceScript, interface_of, reference_of
from autograder.grading.reference import Reference
from autograder.grading.running_reference import RunningReference
from autograder.grading.solution import Solution
from autograder.kit.checks.check import Check, describe
from autograder.kit.checks.fixtures import CheckPlugin
from autograder.kit.checks.plain_text import check_lines
from autograder.kit.checks.verdict import conclude
from autograder.kit.errors import UserError
from autograder.kit.objects.imports import Imports
from autograder.kit.objects.permits import Permits
from autograder.kit.programs.program import Program
from autograder.kit.programs.spawner import Spawner


class AuthorPlugin(CheckPlugin):
    def __init__(self, root: Path) -> None:
        try:
            self._course = load_course(root)
        except UserError as error:
            pytest.exit(str(error), returncode=pytest.ExitCode.USAGE_ERROR)
        self._program: Program | None = None
        self._solutions = root / "solutions"
        self._known: dict[Path, tuple[Solution, Imports, Reference | RunningReference]] = {}
        self._folder: Path | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        if isinstance(collector, pytest.Module) and (folder := self._folder_of(collector)):
            sys.path += [str(folder), str(collector.path.parent)]
            self._turn_to(folder)
        with self._in_folder_of(collector):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self._checks: dict[pytest.Item, Check] = {}
        for folder in self._known:
            self._checks |= describe([item for item in items if self._folder_of(item) == folder], folder)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        with self._in_folder_of(item):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if item in self._checks and (folder := self._folder_of(item)):
            solution = self._turn_to(folder)
            self._program = self._program or Program(Spawner(), solution.work, solution.config)
            check = self._checks[item]
            self.begin_check(item, check, self._program, check.seed(self._course.seed))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """The reference runs in another process, so pytest's traceback cannot show its line."""
        report = yield
        if item in self._checks and call.when == "call" and call.excinfo and report.failed and self._program:
            lines = check_lines(conclude(self.check_run, call.excinfo.value), self._program.work.listing)
            report.sections.append(("as a student would be told", "\n".join(lines)))
        return report

    def pytest_sessionfinish(self) -> None:
        if self._program:
            self._program.close()
        self._program = None

    def _in_folder_of(self, node: pytest.Item | pytest.Collector) -> contextlib.AbstractContextManager[Any]:
        """Grading runs the checks in their own folder, so that `data/` is at hand."""
        folder = self._folder_of(node)
        return contextlib.chdir(folder) if folder else contextlib.nullcontext()

    def _folder_of(self, node: pytest.Item | pytest.Collector) -> Path | None:
        return next((folder for folder in node.path.parents if folder.parent == self._solutions), None)

    def _turn_to(self, folder: Path) -> Solution:
        """Make this assignment's modules the ones that checks import."""
        if folder not in self._known:
            try:
                solution = Solution.read(self._course, folder.name)
            except UserError as error:
                pytest.exit(str(error), returncode=pytest.ExitCode.TESTS_FAILED)
            self._known[folder] = solution, Imports(interface_of(solution)["names"]), reference_of(solution)
        solution, imports, reference = self._known[folder]
        if folder != self._folder:
            self.pytest_sessionfinish()
            self.use_interface(interface_of(solution), folder, imports)
            self._folder, self.permits, self.import_reference = folder, Permits(is_learning=True), reference.module
            script = ReferenceScript(solution)
            self.run_reference = lambda arguments: script.run(self.check_run.program, arguments)
        return solution
