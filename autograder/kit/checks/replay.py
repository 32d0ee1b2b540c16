"""The reference's answers in one check, recorded so that the check can run where the reference is not."""

from __future__ import annotations

import base64
import builtins
from collections.abc import Iterator
from typing import Any, Callable

import numpy as np

from autograder.kit.protocol import wire


class Recorder:
    """Besides each answer, it keeps what the call did: the state of its Generators, and its calls to callbacks."""

    def __init__(self, look_up: Callable[[str], Any]) -> None:
        self._look_up = look_up
        self.steps: list[str] = []

    def __call__(self, name: str) -> Any:
        value = self._look_up(name)
        if not callable(value):
            self._note("value", value)
            return value
        self._note("function", None)

        def call(*args: Any, **kwargs: Any) -> Any:
            callbacks: list[bytes] = []

            def watched(place: int | str, argument: Any) -> Any:
                def callback(*inner: Any, **named: Any) -> Any:
                    callbacks.append(wire.encode((place, inner, named)))
                    return argument(*inner, **named)

                return callback if callable(argument) else argument

            try:
                answer = value(*(watched(*p) for p in enumerate(args)), **{k: watched(k, v) for k, v in kwargs.items()})
            except Exception as error:
                kind = next(cls.__name__ for cls in type(error).__mro__ if cls.__module__ == "builtins")
                self._note("raised", (kind, str(error)), callbacks, _generators(args, kwargs))
                raise
            self._note("returned", answer, callbacks, _generators(args, kwargs))
            return answer

        return call

    def _note(self, kind: str, value: Any, callbacks: Any = (), generators: Any = ()) -> None:
        states = [generator.bit_generator.state for generator in generators]
        self.steps.append(base64.b64encode(wire.encode((kind, value, callbacks, states))).decode())


class Replayer:
    """Gives the answers back in the order in which they were recorded."""

    def __init__(self, steps: list[str]) -> None:
        self._steps: Iterator[Any] = (wire.decode(base64.b64decode(step)) for step in steps)

    def __call__(self, name: str) -> Any:
        kind, value, _, _ = next(self._steps)
        return value if kind == "value" else self._call

    def _call(self, *args: Any, **kwargs: Any) -> Any:
        kind, value, callbacks, states = next(self._steps)
        for place, inner, named in map(wire.decode, callbacks):
            (args[place] if isinstance(place, int) else kwargs[place])(*inner, **named)
        for generator, state in zip(_generators(args, kwargs), states):
            wire.set_state(generator, state)
        if kind == "raised":
            raise getattr(builtins, value[0])(value[1])
        return value


def _generators(args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[np.random.Generator]:
    return [value for value in (*args, *kwargs.values()) if isinstance(value, np.random.Generator)]
