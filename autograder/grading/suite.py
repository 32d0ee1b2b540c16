"""An assignment's checks, collected once by pytest and then run on one piece of work after another."""

from __future__ import annotations

import contextlib
import copy
import functools
import gc
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Container, Generator
from dataclasses import dataclass
from typing import Any

import pytest
from _pytest.assertion import util as assertions
from _pytest.outcomes import Failed
from _pytest.runner import runtestprotocol

from autograder.grading.alarm import cpu_alarm
from autograder.grading.interface import ReferenceScript, interface_of, reference_of
from autograder.grading.leftovers import Leftovers
from autograder.grading.purity import mentions
from autograder.grading.reference import Reference
from autograder.grading.solution import Solution
from autograder.grading.transcripts import Candidate, Transcripts
from autograder.kit.checks.check import Check, describe
from autograder.kit.checks.check_run import CheckRun, Withheld
from autograder.kit.checks.fixtures import CheckPlugin
from autograder.kit.checks.seeding import seed_globals
from autograder.kit.checks.steps import Code, Step
from autograder.kit.checks.verdict import blamed_call, conclude
from autograder.kit.errors import UserError
from autograder.kit.objects.handles import Running
from autograder.kit.objects.permits import Permits, Unlearnt
from autograder.kit.programs.program import Program
from autograder.kit.results import CheckResult
from autograder.kit.work import RunConfig
from autograder.languages.known_mistake import KnownMistake

# Each adds work to every check and has no use here.
_UNUSED_PLUGINS = "cacheprovider logging warnings faulthandler unraisableexception threadexception subtests"


@dataclass(frozen=True)
class Outcome:
    result: CheckResult
    # Only for a failed check: see `CheckRun.answers`.
    answers: list[Any]
    blamed: Step | None
    # Of the arguments of each call made.
    fingerprints: set[int]
    withheld: bool
    # The code that repeats the blamed step.
    code: Code | None = None
    # The names that the check asked of the work.
    asked: frozenset[str] = frozenset()
    # The functions that were replaced for `answers`, and those of them that the process has called.
    stand_ins: tuple[str, ...] = ()
    answered_for: frozenset[str] = frozenset()


def open_suite(solution: Solution, use: Callable[[Suite], None]) -> None:
    """Call `use` inside a pytest session. This takes over the process: its folder, its path and its imports."""
    os.chdir(solution.folder)
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    sys.path += dict.fromkeys(
        [str(solution.folder), *(str((solution.folder / f).parent) for f in solution.check_files)]
    )
    sys.dont_write_bytecode = True
    gc.disable()  # Until the libraries have loaded.
    if any(b"hypothesis" in solution.files[file] for file in solution.check_files):
        _make_hypothesis_repeat()
    suite = Suite(solution, use)
    options = ["-s", "-c", os.devnull, f"--rootdir={solution.folder}", f"--confcutdir={solution.folder}"]
    options += [f"-pno:{name}" for name in _UNUSED_PLUGINS.split()]
    status = pytest.main([*solution.check_files, "--import-mode=importlib", *options], plugins=[suite])
    if suite.failure:
        raise suite.failure
    if not suite.checks:
        raise UserError(f"pytest found no checks in solutions/{solution.stem}/{solution.check_files[0]} ({status!r}).")


def _make_hypothesis_repeat() -> None:
    """Left to itself, it draws new cases each time, replays one student's failures on the next, and times each call."""
    with contextlib.suppress(ImportError):
        from hypothesis import settings

        settings.register_profile("grading", derandomize=True, database=None, deadline=None)
        settings.load_profile("grading")


def load_error(solution: Solution, error: BaseException) -> UserError:
    """Names the last line of the course's own files that the error passed through."""
    folder = os.path.join(solution.folder, "")
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
    ours = [f"{file.removeprefix(folder)}, line {line}" for file, line in frames if file.startswith(folder)]
    place = ours[-1] if ours else solution.check_files[0]
    return UserError(f"solutions/{solution.stem}/{place}: {type(error).__name__}: {error}")


class Suite(CheckPlugin):
    def __init__(self, solution: Solution, use: Callable[[Suite], None]) -> None:
        self.solution, self._use = solution, use
        self.use_interface(interface_of(solution), solution.folder)
        # Until `Runner` has learnt them.
        self.permits = Permits()
        self._reference = reference_of(solution)
        self.import_reference = self._reference.module
        self.running_reference = None if isinstance(self._reference, Reference) else self._reference
        self._script = ReferenceScript(solution)
        self.run_reference = self._run_script
        self.checks: list[Check] = []
        self.mistakes: list[KnownMistake] = []
        # By the name of the work's entry, as `Runner` has worked them out.
        self.configs: dict[str, RunConfig] = {}
        self.failure: BaseException | None = None
        self._error: BaseException | None = None
        # Whether a check's code has run since its leftovers were undone. The first work starts as the rest do.
        self._has_run = True
        # pytest sets this only around a test that it runs by itself.
        assertions._reprcompare = self._note_comparison

    def _run_script(self, arguments: tuple[Any, ...]) -> Any:
        run = self.check_run  # One that is not pure may be timing the reference.
        return self._script.run(run.program, arguments, may_reuse=run.check in self.transcripts.pure)

    def _note_comparison(self, operator: str, left: object, right: object) -> None:
        self.check_run.unequal = (left, right) if operator in ("==", "is") else None

    def run(
        self,
        program: Program,
        checks: list[Check],
        seed: int | str,
        withheld: Container[int] = (),
        last_key: object = None,
        *,
        needs_steps: bool = True,
    ) -> Generator[Outcome]:
        """Run the checks in order. Every fixture is torn down after the last, so nothing reaches the next work.

        Unless it `needs_steps` in `check_run`, a check may pass by its transcript, which can raise Strayed.
        Raises Unlearnt if an object has to cross before `permits` is known.
        """
        items = [self._items[check] for check in checks]
        try:
            for place, (check, item) in enumerate(zip(checks, items)):
                with cpu_alarm(30 + 3 * max(program.config.limits.seconds, check.seconds or 0)):
                    is_new_process = program.link is not self._renewed_for
                    self.begin_check(item, check, program, check.seed(seed), withheld, len(checks) - place - 1)
                    if is_new_process and self._has_run:
                        self._undo_leftovers()
                    self.check_run.last_key, self._error = last_key, None
                    if self.renews_checks:
                        self.transcripts.expect_change()
                    call = functools.partial(self._call, item, items, place)
                    if needs_steps or self.stand_in:
                        call()
                    else:
                        self.transcripts.run(self.check_run, call)
                if isinstance(self.check_run.fatal, Unlearnt):
                    raise Unlearnt
                yield _outcome(self.check_run, self._error)
        finally:
            if items:
                with contextlib.suppress(Exception, Failed):
                    items[0].session._setupstate.teardown_exact(None)

    def interface(self, *, with_hidden: bool = False) -> dict[str, Any]:
        """Return what a laptop needs to run the public checks as grading does."""
        assert self.permits
        functions = sorted({check.function for check in self.checks if check.public or with_hidden})
        permits = {function: sorted(self.permits.by_check.get(function, ())) for function in functions}
        return interface_of(self.solution) | {"permits": permits}

    def plain_call(self, check: Check, fixtures: dict[str, Any]) -> tuple[Any, dict[str, Any]] | None:
        """Return a check's function and its arguments, if it needs only its parameters and these fixtures."""
        item: Any = self._items[check]
        known = fixtures | copy.deepcopy(_parameters_of(item))
        if item not in self._plain or not known.keys() >= set(item._fixtureinfo.argnames):
            return None
        return item.obj, {name: known[name] for name in item._fixtureinfo.argnames}

    def _call(self, item: Any, items: list[pytest.Item], place: int) -> bool:
        """Run one of the items, and return whether it passed."""
        self._has_run = True
        self.transcripts.expect_change()
        if item in self._plain:
            given, names = _parameters_of(item), item._fixtureinfo.argnames
            try:
                item.obj(**{name: given[name] if name in given else self.fixture_value(name) for name in names})
            except BaseException as error:
                self._error = error
        else:
            following = next((other for other in items[place + 1 :] if other not in self._plain), None)
            runtestprotocol(item, log=False, nextitem=following)
        return self._error is None and self.check_run.fatal is None

    def _undo_leftovers(self) -> None:
        with Running.paused():
            self._leftovers.undo(are_checks_renewed=self.renews_checks, are_names_imported=self.imports.are_used)
        seed_globals(self.check_run.seed)
        if self.running_reference and mentions(self.solution.work, self.solution.config.dialect.state):
            self.running_reference.close()
        self._has_run = False
        self.transcripts.expect_change()

    def _new_transcripts(self) -> Transcripts:
        candidates = []
        for check in self.checks:
            item: Any = self._items[check]
            code = (item.obj, _parameters_of(item)) if item in self._plain else None
            candidates.append(Candidate(check, code, item._fixtureinfo.argnames - code[1].keys() if code else set()))
        work, dialect = self.solution.work, self.solution.config.dialect
        if isinstance(self._reference, Reference):
            return Transcripts(candidates, self._reference.loaded, self.solution.folder)
        is_pure = not (mentions(work, dialect.clock) or mentions(work, dialect.state))
        return Transcripts(candidates, [] if is_pure else None, self.solution.folder)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            self.failure = load_error(self.solution, call.excinfo.value.__cause__ or call.excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        """Replaces pytest's report, which would format a traceback that nobody reads."""
        if vars(item).get("_excinfo"):  # Where pytest keeps the failures of a unittest.TestCase.
            call.excinfo = vars(item).pop("_excinfo")[0]
        if call.excinfo and not self._error:
            self._error = call.excinfo.value
        assert call.when != "collect"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, "failed" if call.excinfo else "passed", None, call.when)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if not self.failure and session.items:
            self._items = {check: item for item, check in describe(session.items, self.solution.folder).items()}
            self._plain = set(filter(_is_plain, session.items))
            if any(file.endswith("conftest.py") for file in self.solution.files):
                self._plain.clear()
            # Public first: what a student is shown must come from a process that has seen no hidden call.
            self.checks = sorted(self._items, key=lambda check: not check.public)
            try:
                self._import_solution()
                self._leftovers = Leftovers(self.solution.folder, map(_parameters_of, session.items))
                self.transcripts = self._new_transcripts()
                gc.freeze()
                gc.enable()
                self._use(self)
            except (Exception, Failed) as error:
                self.failure = error
        return True

    def _import_solution(self) -> None:
        try:
            if any(check.uses_reference for check in self.checks) and self.solution.runtime.is_importable:
                self._reference.module(self.solution.work.module)
            if "mistakes.py" in self.solution.files and self.solution.runtime.is_importable:
                self._reference.module("mistakes")
        except (Exception, SystemExit) as error:
            raise load_error(self.solution, error) from None
        for version in self.solution.versions:
            if (file := f"mistakes{version.runtime.suffix}") in version.files:
                self.mistakes += version.runtime.mistakes(version.text(file), version.work, f"solutions/{version.stem}")


def _parameters_of(item: Any) -> dict[str, Any]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def _is_plain(item: pytest.Item) -> bool:
    """Whether pytest would do no more than call it with our fixtures and its parameters. It takes 0.5 ms over that."""
    if not isinstance(item, pytest.Function) or item.cls or inspect.iscoroutinefunction(item.obj):
        return False
    if any(
        marker.name not in ("public", "points", "seconds", "parametrize") or "indirect" in marker.kwargs
        for marker in item.iter_markers()
    ):
        return False
    homes = {
        getattr(fixture.func, "__module__", "")
        for fixtures in item._fixtureinfo.name2fixturedefs.values()
        for fixture in fixtures
    }
    has_all = all(name in item._fixtureinfo.name2fixturedefs for name in item._fixtureinfo.argnames)
    is_ours = homes <= {CheckPlugin.__module__, "_pytest.python", "_pytest.fixtures"}
    return has_all and is_ours and "pytestconfig" not in item._fixtureinfo.argnames


def _outcome(run: CheckRun, error: BaseException | None) -> Outcome:
    result = conclude(run, error)
    if result.status != "failed":
        return Outcome(result, [], None, run.fingerprints, withheld=False, asked=frozenset(run.reached))
    blamed = blamed_call(run, error) if error else None
    withheld = isinstance(run.fatal, Withheld)
    code = run.code_for(blamed) if blamed and run.looks_for_example else None
    return Outcome(result, run.answers(), blamed, run.fingerprints, withheld, code, frozenset(run.reached))
