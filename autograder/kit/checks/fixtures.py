"""The fixtures that checks ask for. Whoever drives pytest says, as a `CheckPlugin`, whose work they reach."""

from __future__ import annotations

import contextlib
import inspect
import os
import sys
import tempfile
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

import numpy as np
import pytest

from autograder.kit.checks.check import Check
from autograder.kit.checks.check_run import CheckRun
from autograder.kit.checks.diffs import shorten_diffs
from autograder.kit.checks.script import Script
from autograder.kit.checks.seeding import seed_globals
from autograder.kit.objects.handles import Running
from autograder.kit.objects.imports import Imports, StudentModule, module_at
from autograder.kit.objects.lending import Lender
from autograder.kit.objects.permits import Permits
from autograder.kit.programs.program import Program
from autograder.kit.values import copy_value

_PLUGIN = pytest.StashKey["CheckPlugin"]()
# The name under which the reference is run as a script.
_SCRIPT = "__main__"


class CheckPlugin:
    """The base of our pytest plugins. Each calls `use_interface` before it collects, and then `begin_check`."""

    check_run: CheckRun
    # Imports one of the reference's modules, and runs the reference as a script. A laptop has neither.
    import_reference: Callable[[str], ModuleType] | None = None
    run_reference: Callable[[tuple[Any, ...]], Any] | None = None
    # Answers in the reference's place, to record or replay it.
    stand_in: Callable[[str], Any] | None = None
    permits: Permits | None = None
    imports = Imports({})
    _entry = ""
    _renewed_for: object = None

    def use_interface(self, interface: Mapping[str, Any], folder: Path, imports: Imports | None = None) -> None:
        """Say which names the work has, and what the checks may do with its objects if that is known."""
        self._entry, self.imports = interface["entry"], imports or Imports(interface["names"])
        self.permits = Permits(interface["permits"]) if "permits" in interface else None
        Lender.folder, Lender.given = os.path.join(folder, ""), frozenset(interface["given"])
        Running.run = None
        self.imports.install()
        shorten_diffs()

    @property
    def renews_checks(self) -> bool:
        """Whether `begin_check` gives the checks' globals and parameters new values."""
        # What one student's code changes in a lent object must not reach the next.
        may_lend = self.permits is not None and (self.permits.is_learning or self.permits.knows("lent"))
        return self.imports.are_used or may_lend

    def begin_check(
        self, item: Any, check: Check, program: Program, seed: int, withheld: Container[int] = (), to_come: int = 0
    ) -> None:
        is_stale = program.link is not self._renewed_for
        is_renewed = self.renews_checks
        if is_stale and self._renewed_for is not None:
            # Wider fixtures may hold handles of a process that has ended.
            with contextlib.suppress(Exception, pytest.fail.Exception):
                item.session._setupstate.teardown_exact(None)
        run = self.check_run = CheckRun(check, program, seed, withheld, to_come, self.permits)
        if not check.public:
            run.run_reference = lambda arguments: (self.stand_in or self.real_reference)(_SCRIPT)(*arguments)
        self._renewed_for = program.link
        if item.cls:
            # Else one instance would serve every student.
            vars(item).pop("_instance", None)
            item._obj = None
        if is_renewed:
            if is_stale:
                self.imports.renew()
            try:
                self.imports.renew_parameters(item)
            except (Exception, SystemExit, pytest.fail.Exception) as error:
                run.fatal = run.fatal or error

    def fixture_value(self, name: str) -> Any:
        if name == "rng":
            return np.random.default_rng(self.check_run.seed)
        if name == "probe":
            return lambda function, /, *args, **kwargs: self.check_run.probe(function, args, kwargs)
        if name == "script":
            return Script(self)
        if name == "submitted":
            return dict(self.check_run.program.work.collected)
        if name == "language":
            return self.check_run.program.config.dialect.name
        if name == "student":
            return StudentModule(self._entry, self.imports.names, is_imported=False)
        return _Reference(self, "")

    def real_reference(self, name: str) -> Any:
        """Return the value of `name`, or of `module.name`. A function gets copies of its arguments."""
        if self.check_run.check.public or not (self.import_reference and self.run_reference):
            raise RuntimeError("a public check may not use the reference")
        if name == _SCRIPT:
            return lambda *arguments, run=self.run_reference: run(arguments)
        module, _, own = name.rpartition(".")
        value = getattr(self.import_reference(module or self._entry), own)
        if inspect.isroutine(value) or (callable(value) and self.imports.names[module or self._entry].get(own)):
            return lambda *args, **kwargs: value(*copy_value(args), **(kwargs and copy_value(kwargs)))
        return copy_value(value)

    def pytest_configure(self, config: pytest.Config) -> None:
        self.config = config
        config.stash[_PLUGIN] = self
        seed_globals(0)  # For cases that are drawn as the checks are collected.
        config.addinivalue_line("markers", "public: students get this check")
        config.addinivalue_line("markers", "points(n): what the check is worth, split evenly over its cases")
        config.addinivalue_line("markers", "seconds(n): the check's limit on the student's CPU time")
        config.pluginmanager.register(sys.modules[__name__])


# These last the session, so that a check's own wider fixtures can use them.
@pytest.fixture(scope="session")
def student(pytestconfig: pytest.Config) -> Any:
    return pytestconfig.stash[_PLUGIN].fixture_value("student")


@pytest.fixture(scope="session")
def reference(pytestconfig: pytest.Config) -> Any:
    return pytestconfig.stash[_PLUGIN].fixture_value("reference")


@pytest.fixture(scope="session")
def probe(pytestconfig: pytest.Config) -> Any:
    return pytestconfig.stash[_PLUGIN].fixture_value("probe")


@pytest.fixture(scope="session")
def script(pytestconfig: pytest.Config) -> Any:
    return pytestconfig.stash[_PLUGIN].fixture_value("script")


@pytest.fixture(scope="session")
def submitted(pytestconfig: pytest.Config) -> Any:
    return pytestconfig.stash[_PLUGIN].fixture_value("submitted")


@pytest.fixture
def language(pytestconfig: pytest.Config) -> Any:
    return pytestconfig.stash[_PLUGIN].fixture_value("language")


@pytest.fixture
def rng(pytestconfig: pytest.Config) -> Any:
    return pytestconfig.stash[_PLUGIN].fixture_value("rng")


@pytest.fixture
def tmp_path() -> Iterator[Path]:
    """Replaces pytest's, so that the student's code can use the folder too, and it is gone before the next student."""
    with tempfile.TemporaryDirectory(prefix="check-") as folder:
        if Running.run:
            Running.run.note_temporary(os.path.realpath(folder))
        yield Path(folder).resolve()


class _Reference:
    def __init__(self, plugin: CheckPlugin, module: str) -> None:
        self._plugin, self._module = plugin, module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        plugin = self._plugin
        module = self._module or plugin._entry
        if inner := module_at(plugin.imports.names, module, name, is_fixture=not self._module):
            return _Reference(plugin, inner)
        return (plugin.stand_in or plugin.real_reference)(f"{module}.{name}" if self._module else name)

    def __repr__(self) -> str:
        return "reference"

    def __reduce__(self) -> Any:
        raise TypeError("a probe cannot use the `reference` fixture; it gets the student's module as first argument")
