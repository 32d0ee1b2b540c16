"""Undoes what one piece of work's checks have left in the course's own modules. Lives in a worker process.

A value that has not changed stays the same object, since code may know it by its identity.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import importlib.util
import io
import operator
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FunctionType, GeneratorType, ModuleType
from typing import Any

from autograder.grading.purity import Hasher, is_in_folder
from autograder.kit.checks.seeding import seed_globals
from autograder.kit.objects.handles import address_of
from autograder.kit.objects.imports import Deferred, is_module_of_checks, namespaces_of, variables_of


class Leftovers:
    def __init__(self, folder: Path, parameters: Iterable[dict[str, Any]]) -> None:
        """Remember the modules that have been imported from `folder`, and the checks' parameters, as they are now."""
        modules = [m for m in list(sys.modules.values()) if type(m) is ModuleType and is_in_folder(vars(m), folder)]
        memo: dict[int, Any] = {}
        self._of_checks = [_Variable(own, name, operator.setitem, memo) for own in parameters for name in own]
        self._others: list[_Variable] = []
        self._caches: list[Any] = []
        self._iterators: dict[ModuleType, list[str]] = {}
        for module in modules:
            is_checks = is_module_of_checks(module.__name__)
            for owner in namespaces_of(module):
                variables = self._of_checks if is_checks else self._others
                variables += (_Variable(owner, name, setattr, memo) for name in variables_of(owner))
                self._caches += [v for v in vars(owner).values() if is_checks and hasattr(type(v), "cache_clear")]
            if names := [name for name, value in vars(module).items() if _can_be_used_up(value)]:
                self._iterators[module] = names

    def undo(self, *, are_checks_renewed: bool, are_names_imported: bool) -> None:
        """Put all back. This reseeds the global generators. `Imports.renew` may have seen to the checks' variables."""
        memo: dict[int, Any] = {}
        for variable in self._others if are_checks_renewed else (*self._others, *self._of_checks):
            variable.restore(memo)
        for cache in self._caches if are_names_imported else ():  # Only then can one hold the work's answers.
            cache.cache_clear()
        for module, names in self._iterators.items():
            fresh = _imported_again(module)
            vars(module).update({name: vars(fresh)[name] for name in names})


class _Variable:
    def __init__(self, owner: Any, name: str, put: Callable[[Any, str, Any], None], memo: dict[int, Any]) -> None:
        self._get = functools.partial((owner if type(owner) is dict else vars(owner)).get, name)
        self._put, self._value = functools.partial(put, owner, name), self._get()
        # None for a value that is too large to watch, or that cannot be copied.
        self._hash = _hash_of(self._value)
        try:
            self._copy = self._hash and copy.deepcopy(self._value, memo)
        except Exception:
            self._hash = None

    def restore(self, memo: dict[int, Any]) -> None:
        if self._hash and _hash_of(self._value) != self._hash:
            self._value = copy.deepcopy(self._copy, memo)
            self._hash = _hash_of(self._value) or self._hash
        if self._get() is not self._value:
            self._put(self._value)


class _DataPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) is Deferred or address_of(value):
            raise pickle.PicklingError
        is_code = issubclass(type(value), (FunctionType, ModuleType))
        return (int, (id(value),)) if is_code else NotImplemented


def _hash_of(value: Any) -> bytes | None:
    with contextlib.suppress(Exception):  # Each kind of object refuses to be pickled in its own way.
        _DataPickler(hasher := Hasher(), protocol=5).dump(value)
        return hasher.hash.digest()
    return None


def _can_be_used_up(value: Any) -> bool:
    """Return whether it is an iterator that only its module's code can make again."""
    kind = type(value)
    if not issubclass(kind, Iterator) or issubclass(kind, io.IOBase) or kind is Deferred:
        return False
    return value.gi_frame is not None if kind is GeneratorType else not _hash_of(value)


def _imported_again(module: ModuleType) -> ModuleType:
    spec: Any = module.__spec__
    seed_globals(0)
    spec.loader.exec_module(fresh := importlib.util.module_from_spec(spec))
    return fresh
