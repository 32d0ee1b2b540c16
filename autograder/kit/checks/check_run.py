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

from autograder.kit.causes import Cause
from autograder.kit.checks.check import Check
from autograder.kit.checks.seeding import seed_globals
from autograder.kit.checks.summaries import summarise
from autograder.kit.programs.launcher import SandboxFault
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, wire
from autograder.kit.protocol.messages import Raised, Reply, Returned
from autograder.kit.protocol.replies import builtin_exception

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
    def __init__(
        self, check: Check, program: Program, seed: int, withheld: Container[int] = (), checks_to_come: int = 0
    ) -> None:
        """The run ends before any call whose arguments' fingerprint is `withheld`."""
        self.check, self.program, self.seed, self._withheld = check, program, seed, withheld
        # The names that the check has taken from `student`, and not called since.
        self.uncalled: set[str] = set()
        self.fingerprints: set[int] = set()
        self.calls: deque[Call] = deque(maxlen=_KEPT_CALLS)
        # Remembered, so that a check with a bare `except` cannot turn it into a pass.
        self.fatal: BaseException | None = None
        self.unfinished: Call | None = None
        seed_globals(seed)
        program.begin_check(int.from_bytes(hashlib.sha256(b"%d" % seed).digest()[:4], "big"), checks_to_come)

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        self.uncalled.discard(name)
        return self._cross(Call(name, args, kwargs, is_probe=False))

    def probe(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        # By value: the other side cannot import the file of checks.
        with contextlib.suppress(KeyError, AttributeError):
            cloudpickle.register_pickle_by_value(sys.modules[function.__globals__["__name__"]])
        name = getattr(function, "__name__", "probe")
        return self._cross(Call(name, args, kwargs, is_probe=True), function)

    def answers(self) -> list[Any]:
        """Return the name and a summary of the answer of each call that is kept."""
        return [[call.name, *summarise_reply(call.reply)] for call in self.calls if call.reply]

    def _cross(self, call: Call, function: Callable[..., Any] | None = None) -> Any:
        __tracebackhide__ = True
        generators: list[np.random.Generator] = []
        try:
            call.arguments = wire.encode((call.args, call.kwargs), generators, keep_grad=True)
            probe = cloudpickle.dumps(function) if function else b""
        except Exception as error:
            # It must not pass for the student's own error in `pytest.raises(TypeError)`.
            self.fatal = self.fatal or error
            raise NoAnswer(str(error)) from None
        fingerprint = hash(_without_generators(call) if generators else call.arguments)
        self.fingerprints.add(fingerprint)
        if fingerprint in self._withheld:
            self.fatal = Withheld()
        if not self.fatal:
            self.calls.append(call)
            question = messages.Probe(probe, call.arguments) if probe else messages.Call(call.name, call.arguments)
            try:
                reply = call.reply = self.program.ask(question, generators)
            except (Stopped, SandboxFault) as error:
                call.error = error
            else:
                if isinstance(reply, Returned):
                    return reply.value
                call.error = _students_exception(reply) if isinstance(reply, Raised) else NoAnswer(repr(reply))
            if isinstance(call.error, NotImplementedError):
                self.unfinished = call
            if isinstance(call.error, Exception):
                raise call.error
            self.fatal = call.error
        raise NoAnswer(str(self.fatal))


def summarise_reply(reply: Reply) -> list[Any]:
    """Summarise the bytes that came back, since the check may have changed the value since."""
    answer = wire.decode(reply.encoded) if isinstance(reply, Returned) else _said_in(reply)
    return [type(reply).__name__.lower(), summarise(answer)]


def _said_in(reply: Reply) -> list[str]:
    return [text for text in vars(reply).values() if isinstance(text, str)]


def _without_generators(call: Call) -> bytes:
    """Calls that differ only in a Generator's state look the same to a student."""
    return wire.encode([v for v in (*call.args, *call.kwargs.values()) if not isinstance(v, np.random.Generator)])


def _students_exception(reply: Raised) -> BaseException:
    name, message = reply.error, reply.message
    kind = builtin_exception(name)
    if not issubclass(kind, Exception):
        return Stopped("crashed", Cause("raised_exit", {"error": name}), reply.where)
    try:
        error = kind(message)
    except TypeError:  # A few, such as UnicodeDecodeError, want more than a message.
        error = Exception(message) if "Group" in name else kind.__new__(kind, message)
    error.from_student = True  # type: ignore[attr-defined]
    return error
