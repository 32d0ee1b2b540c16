"""The fixtures that checks ask for. Whoever drives pytest says, as a `CheckPlugin`, whose work they reach."""

from __future__ import annotations

import functools
import importlib.util
import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

import numpy as np
import pytest

from autograder.kit.checks.check_run import CheckRun
from autograder.kit.checks.seeding import seed_globals
from autograder.kit.values import copy_value

_PLUGIN = pytest.StashKey["CheckPlugin"]()


class CheckPlugin:
    """The base of our pytest plugins. Each sets `check_run` before a check starts."""

    check_run: CheckRun
    reference_path: Path | None = None
    # Answers in the reference's place, to record or replay it.
    stand_in: Callable[[str], Any] | None = None

    def fixture_value(self, name: str) -> Any:
        if name == "rng":
            return np.random.default_rng(self.check_run.seed)
        if name == "probe":
            return lambda function, /, *args, **kwargs: self.check_run.probe(function, args, kwargs)
        return {"student": _Student, "reference": _Reference}[name](self)

    def real_reference(self, name: str) -> Any:
        if self.check_run.check.public or not self.reference_path:
            raise RuntimeError("a public check may not use the reference")
        value = getattr(import_file(self.reference_path), name)
        if callable(value) and not inspect.isclass(value):
            return lambda *args, **kwargs: value(*copy_value(args), **(kwargs and copy_value(kwargs)))
        return copy_value(value)

    def pytest_configure(self, config: pytest.Config) -> None:
        self.config = config
        config.stash[_PLUGIN] = self
        seed_globals(0)  # For cases that are drawn as the checks are collected.
        config.addinivalue_line("markers", "public: students get this check")
        config.addinivalue_line("markers", "points(n): what the check is worth, split evenly over its cases")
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


@pytest.fixture
def rng(pytestconfig: pytest.Config) -> Any:
    return pytestconfig.stash[_PLUGIN].fixture_value("rng")


@functools.cache
def import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"_course_{path.parent.name}_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Not through the loader, whose cached bytecode can outlive a quick edit.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)
    return module


class _Proxy:
    def __init__(self, plugin: CheckPlugin) -> None:
        self._plugin = plugin

    def __repr__(self) -> str:
        return type(self).__name__.strip("_").lower()

    def __reduce__(self) -> Any:
        raise TypeError(f"a probe cannot use the `{self!r}` fixture; it gets the student's module as first argument")


class _Student(_Proxy):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        self._plugin.check_run.uncalled.add(name)
        return lambda *args, **kwargs: self._plugin.check_run.call(name, args, kwargs)


class _Reference(_Proxy):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return (self._plugin.stand_in or self._plugin.real_reference)(name)
