"""Repeats in the student's process what a check does to its own: patches, captured output and seeds."""

from __future__ import annotations

import builtins
import contextlib
import functools
import os
import random
import sys
import types
import warnings
from collections.abc import Iterator
from typing import Any, Callable

import numpy as np
import pytest

from autograder.kit.objects.handles import Running, address_of
from autograder.kit.objects.lending import is_own, is_own_module

_STREAMS: tuple[tuple[Any, str], ...] = ((sys, "stdin"), (sys, "stdout"), (sys, "stderr"), (builtins, "input"))
_ABSENT = object()


# A lambda, so that it is lent and runs here.
_warn = lambda warning, *where, **more: warnings.warn(warning, stacklevel=1)  # noqa: E731


class Patches:
    """The places that one check may have patched, each with its value from before."""

    def __init__(self) -> None:
        self._originals = {place: getattr(*place) for place in _STREAMS}
        self._filters, self._sees_warnings = warnings.filters, False
        # The calls of `random.seed` and the like that the student's process has yet to make.
        self.seedings: list[tuple[str, str, tuple[Any, ...]]] = []

    def watch(self, owner: Any, name: str, original: Any) -> None:
        is_library = isinstance(owner, (types.ModuleType, type)) and not hasattr(type(owner), "_as_argument")
        if is_library and original is not _ABSENT and not address_of(owner) and not _is_checks(owner):
            self._originals.setdefault((owner, name), original)

    def current(self) -> list[tuple[Any, str, Any]]:
        """Return each place that is patched now, with what it holds."""
        # `pytest.warns` and the like work on a copy of the filters.
        watched: list[tuple[Any, str, Any]] = []
        if warnings.filters is not self._filters:
            watched = [(warnings, "showwarning", _warn)]
            self.seedings += [] if self._sees_warnings else [("warnings", "simplefilter", ("always",))]
            self._sees_warnings = True
        return watched + [
            (owner, name, value)
            for (owner, name), original in self._originals.items()
            if (value := vars(owner).get(name, original)) is not original
        ]

    @contextlib.contextmanager
    def lifted(self, patched: list[tuple[Any, str, Any]]) -> Iterator[None]:
        """Undo the patches for a while. Our own code needs the real `open` and the real clock."""
        patched = [patch for patch in patched if patch[:2] not in _STREAMS and patch[2] is not _warn]
        for owner, name, _ in patched:
            setattr(owner, name, self._originals[owner, name])
        try:
            yield
        finally:
            for owner, name, value in patched:
                setattr(owner, name, value)


def _is_checks(owner: Any) -> bool:
    return is_own_module(owner.__name__) if isinstance(owner, types.ModuleType) else is_own(owner)


@functools.cache
def notice_patches() -> None:
    """Have `mock.patch`, `monkeypatch.setattr`, `tempfile` and seeding tell the running check, from now on."""
    from unittest import mock

    patcher: Any = mock._patch
    enter, set_attribute = patcher.__enter__, pytest.MonkeyPatch.setattr

    def entering(patch: Any) -> Any:
        if Running.run and isinstance(owner := patch.getter(), (types.ModuleType, type)):
            Running.run.patches.watch(owner, patch.attribute, vars(owner).get(patch.attribute, _ABSENT))
        return enter(patch)

    def setting(monkeypatch: Any, *args: Any, **kwargs: Any) -> None:
        set_attribute(monkeypatch, *args, **kwargs)
        if Running.run:
            Running.run.patches.watch(*monkeypatch._setattr[-1])

    def audited(event: str, args: tuple[Any, ...]) -> None:
        if event in ("tempfile.mkdtemp", "tempfile.mkstemp") and Running.run and _is_called_by_a_check():
            Running.run.note_temporary(os.path.abspath(args[0]))

    sys.addaudithook(audited)
    patcher.__enter__ = entering
    type.__setattr__(pytest.MonkeyPatch, "setattr", setting)
    seeders = [(random, "seed"), (np.random, "seed"), (sys.modules.get("torch"), "manual_seed")]
    for module, name in seeders:
        if module:
            setattr(module, name, _noticed(module.__name__, name, getattr(module, name)))


def _is_called_by_a_check() -> bool:
    """Our own temporary folders hold other students' work."""
    frame: Any = sys._getframe(2)
    while frame.f_globals.get("__name__") == "tempfile":
        frame = frame.f_back
    name = frame.f_globals.get("__name__")
    return name in sys.modules and is_own_module(name)


def _noticed(module: str, name: str, seed: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(seed)
    def noticed(*args: Any, **kwargs: Any) -> Any:
        # Our own seeds are secret, and the reference's are its own business.
        if Running.run and not str(sys._getframe(1).f_globals.get("__name__")).startswith(("autograder.", "_course_")):
            Running.run.patches.seedings.append((module, name, (*args, *kwargs.values())))
        return seed(*args, **kwargs)

    return noticed
