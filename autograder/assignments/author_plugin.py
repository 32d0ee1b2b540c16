"""The plugin behind `pytest solutions/<id>`. Failures are reported by pytest as usual."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from autograder.course.loading import load_course
from autograder.grading.solution import Solution
from autograder.kit.checks.check import describe
from autograder.kit.checks.check_run import CheckRun
from autograder.kit.checks.fixtures import CheckPlugin
from autograder.kit.checks.plain_text import check_lines
from autograder.kit.checks.verdict import conclude
from autograder.kit.errors import UserError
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

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        if isinstance(collector, pytest.Module) and collector.path.parent.parent == self._solutions:
            sys.path.append(str(collector.path.parent))
        with self._in_folder_of(collector):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self._checks = describe([item for item in items if item.path.parent.parent == self._solutions])

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        with self._in_folder_of(item):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if item not in self._checks:
            return
        name = item.path.parent.name
        if not self._program or self._program.work.module != name:
            self.pytest_sessionfinish()
            try:
                solution = Solution.read(self._course, name)
            except UserError as error:
                pytest.exit(str(error), returncode=pytest.ExitCode.TESTS_FAILED)
            self.reference_path = solution.path
            self._program = Program(Spawner(), solution.work, solution.config)
        check = self._checks[item]
        self.check_run = CheckRun(check, self._program, check.seed(self._course.seed))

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

    def _in_folder_of(self, node: pytest.Item | pytest.Collector) -> contextlib.AbstractContextManager[Any]:
        """Grading runs the checks in their own folder, so that `data/` is at hand."""
        folder = node.path.parent
        return contextlib.chdir(folder) if folder.parent == self._solutions else contextlib.nullcontext()
