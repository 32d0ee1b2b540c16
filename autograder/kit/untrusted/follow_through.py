"""Both ends of a call that the reference answers in place of a student's function. Runs on the confined side."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, Callable

import numpy as np

from autograder.kit.protocol import in_place, wire
from autograder.kit.untrusted import gradients
from autograder.kit.work import module_name


class Replacements:
    """Puts functions that ask the reference under the names `module:name`, as the work loads."""

    def __init__(self, names: Iterable[str] = (), ask: Callable[[str, Any], Any] | None = None) -> None:
        # The student's own version of each, as far as it has loaded.
        self._own: dict[str, Any] = {}
        self._functions = {name: self._asking(name, ask) for name in names} if ask else {}

    def __bool__(self) -> bool:
        return bool(self._functions)

    def bind(self, module: ModuleType, file: str) -> None:
        """Call it around each top-level statement, so that aliases, defaults and variables get the replacement too."""
        for path, function in self._functions.items():
            home, _, name = path.rpartition(":")
            if home == module_name(file) and vars(module).get(name) is not function:
                self._own[path] = vars(module).get(name)
                vars(module)[name] = function

    def _asking(self, path: str, ask: Callable[[str, Any], Any]) -> Callable[..., Any]:
        def retrace(args: Any, kwargs: dict[str, Any], slopes: list[Any]) -> Any:
            return ask(path, (args, {**kwargs, gradients.RETRACE: slopes}))[0]

        def function(*given: Any, **named: Any) -> Any:
            for args, kwargs in _spellings(self._own.get(path), given, named):
                try:
                    value, changed = ask(path, (args, kwargs))
                except TypeError as refusal:
                    error = refusal
                    continue
                for place, new in changed.items():
                    _copy_back(args[place] if type(place) is int else kwargs[place], new)
                gradients.attach(value, (args, kwargs), functools.partial(retrace, args, kwargs))
                return value
            raise error

        function.__name__ = function.__qualname__ = path.rpartition(":")[2]
        return function


def _spellings(own: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    """Yield a call as it is, and then in other words. The student may have renamed a parameter, or added one."""
    yield args, kwargs
    with contextlib.suppress(TypeError, ValueError):
        signature = inspect.signature(own)
        call = signature.bind(*args, **kwargs)
        if kwargs:
            yield call.args, call.kwargs
        for name, value in reversed(list(call.arguments.items())):
            if repr(value) != repr(signature.parameters[name].default):
                return
            del call.arguments[name]
            yield call.args, call.kwargs


def _copy_back(original: Any, new: Any) -> bool:
    """Make the original like the new value, in place. Return whether that can be done."""
    if isinstance(original, np.random.Generator):
        original.bit_generator.state = new.bit_generator.state
    elif isinstance(original, dict) and isinstance(new, dict):
        kept = {key: original[key] for key in new if key in original and _copy_back(original[key], new[key])}
        original.clear()
        for key in new:  # A Counter's `update` would add.
            original[key] = kept.get(key, new[key])
    elif isinstance(original, (list, tuple)) and type(original) is type(new) and len(original) == len(new):
        items = [old if _copy_back(old, item) else item for old, item in zip(original, new)]
        if isinstance(original, tuple):
            return False
        original[:] = items
    elif type(original) is type(new) and in_place.is_changeable(original):
        if isinstance(original, np.ndarray) and (original.shape, original.dtype) != (new.shape, new.dtype):
            return False
        in_place.update(original, new)
    else:
        return False
    return True


def with_changes(function: Callable[..., Any], objects: Any) -> Callable[..., Any]:
    """Return a function that gives the answer, and the arguments that the call changed, by place or name."""

    def call(*args: Any, **kwargs: Any) -> tuple[Any, dict[Any, Any]]:
        if (slopes := kwargs.pop(gradients.RETRACE, None)) is not None:
            return gradients.retrace(function, args, kwargs, slopes), {}
        arguments: dict[Any, Any] = {**dict(enumerate(args)), **kwargs}
        before = {place: wire.encode(value, objects=objects) for place, value in arguments.items()}
        answer = function(*args, **kwargs)
        return answer, {p: value for p, value in arguments.items() if wire.encode(value, objects=objects) != before[p]}

    return call
