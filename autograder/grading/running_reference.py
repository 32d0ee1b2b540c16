"""Gives the checks a reference that they cannot import, by asking a process that runs it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

from autograder.grading.relay import Relay
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped


class RunningReference:
    def __init__(self, start: Callable[[], Program]) -> None:
        self._start = start
        self._program: Program | None = None

    def module(self, name: str) -> ModuleType:
        module = ModuleType(name)
        vars(module)["__getattr__"] = self._value
        return module

    def close(self) -> None:
        """End the process, with all that it remembers. The next question starts another."""
        if self._program:
            self._program.close()

    def _value(self, name: str) -> Any:
        program = self._start()
        if self._program and self._program.config == program.config:
            program = self._program
        elif self._program:  # Its forms have been learnt since it was started.
            self._program.close()
        self._program, relay = program, Relay(program)
        if not (signature := (program.config.dialect.signatures or {}).get(name)):
            raise AttributeError(name)
        return functools.partial(_answer, relay.call, name) if signature.is_function else _answer(relay.get, name)


def _answer(ask: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    try:
        return ask(*args, **kwargs)
    except Stopped as stopped:  # It must not pass for the student's.
        raise LookupError(f"the reference gave no answer. {stopped.cause}") from None
