"""One run of one check on one piece of work: passes its calls over the line, and keeps the last few."""

from __future__ import annotations

import contextlib
import hashlib
import sys
from collections import deque
from collections.abc import Container
from dataclasses import dataclass
from typing import Any, Callable

import cloudpickle
import numpy as np
from _pytest.outcomes import Failed

from autograder.kit.checks.check import Check
from autograder.kit.checks.summaries import summarise
from autograder.kit.programs.launcher import SandboxFault
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import wire
from autograder.kit.protocol.replies import Reply, builtin_exception

_KEPT_CALLS = 8


class NoAnswer(Failed):
    """A call gave nothing to check. `pytest.raises(Exception)` lets it through, and fixtures unwind cleanly."""


class Withheld(Exception):
    """The check was about to repeat a graded call."""


@dataclass
class Call:
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    is_probe: bool
    arguments: bytes = b""
    reply: Reply | None = None
    error: BaseException | None = None


class CheckRun:
    def __init__(self, check: Check, sandbox: Program, seed: int, withheld: Container[int] = ()) -> None:
        """The attempt ends before any call whose arguments' fingerprint is `withheld`."""
        self.check, self.sandbox, self.seed, self._withheld = check, sandbox, seed, withheld
        self.fingerprints: set[int] = set()
        self.calls: deque[Call] = deque(maxlen=_KEPT_CALLS)
        # Remembered, so that a check with a bare `except` cannot turn it into a pass.
        self.fatal: BaseException | None = None
        self.unfinished: Call | None = None
        sandbox.begin_check(int.from_bytes(hashlib.sha256(b"%d" % seed).digest()[:4], "big"))

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        return self._cross(name, Call(name, args, kwargs, is_probe=False))

    def probe(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        # By value: the other side cannot import the file of checks.
        with contextlib.suppress(KeyError, AttributeError):
            cloudpickle.register_pickle_by_value(sys.modules[function.__globals__["__name__"]])
        name = getattr(function, "__name__", "probe")
        return self._cross(cloudpickle.dumps(function), Call(name, args, kwargs, is_probe=True))

    def answers(self) -> list[Any]:
        """Summarised from the bytes that came back, since the check may have changed the values since."""
        replies = [(call.name, call.reply) for call in self.calls if call.reply]
        return [[name, reply.kind, summarise(wire.decode(reply.message))] for name, reply in replies]

    def _cross(self, target: str | bytes, call: Call) -> Any:
        __tracebackhide__ = True
        generators: list[np.random.Generator] = []
        call.arguments = wire.encode((call.args, call.kwargs), generators, keep_grad=True)
        fingerprint = hash(_without_generators(call) if generators else call.arguments)
        self.fingerprints.add(fingerprint)
        if fingerprint in self._withheld:
            self.fatal = Withheld()
        if not self.fatal:
            self.calls.append(call)
            try:
                reply = call.reply = self.sandbox.call(target, call.arguments, generators)
            except (Stopped, SandboxFault) as error:
                call.error = error
            else:
                if reply.kind == "returned":
                    return reply.payload
                call.error = _students_exception(reply) if reply.kind == "raised" else NoAnswer(str(reply.payload))
            if isinstance(call.error, NotImplementedError):
                self.unfinished = call
            if isinstance(call.error, Exception):
                raise call.error
            self.fatal = call.error
        raise NoAnswer(str(self.fatal))


def _without_generators(call: Call) -> bytes:
    """Calls that differ only in a Generator's state look the same to a student."""
    return wire.encode([v for v in (*call.args, *call.kwargs.values()) if not isinstance(v, np.random.Generator)])


def _students_exception(reply: Reply) -> BaseException:
    name, message = reply.payload
    kind = builtin_exception(name)
    if not issubclass(kind, Exception):
        return Stopped("crashed", f"Your code raised {name}, which ends the program, instead of answering.", reply.line)
    try:
        error = kind(message)
    except TypeError:  # A few, such as UnicodeDecodeError, want more than a message.
        error = Exception(message) if "Group" in name else kind.__new__(kind, message)
    error.from_student = True  # type: ignore[attr-defined]
    return error
