"""Passes the calls of a student's program to the reference, which runs in a confined process of its own.

Every value is decoded here and encoded anew, so neither program gets bytes that the other chose.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

from autograder.kit.causes import Cause
from autograder.kit.objects.handles import address_of
from autograder.kit.objects.link import Gone, plain_exception
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol import messages, wire
from autograder.kit.protocol.operations import special_method, specials_in
from autograder.kit.protocol.replies import builtin_exception
from autograder.kit.values.base import ATOMS

# All that a student's code may do with an object of the reference's. An attribute could lead to its code.
_OF_THE_REFERENCE = ("call", "iter", "next")


class Relay:
    def __init__(self, reference: Program) -> None:
        self._reference = reference
        self._check_seed: int | None = None
        # The names of the functions that the reference has answered for.
        self.answered: set[str] = set()

    def answer(self, student: Program, request: messages.Borrow) -> messages.Reply:
        """Return the reference's reply, for the student's program. Raises Stopped if the reference passes a limit."""
        if request.name not in student.work.stand_ins:
            raise wire.Malformed("that function is not replaced")
        if self._check_seed != student.check_seed:  # The reference has one allowance of time for each check.
            self._check_seed = student.check_seed
            self._reference.begin_check(student.check_seed)
        self.answered.add(request.name)
        before = student.link.expect("argument", False)
        try:
            arguments = self._portable(wire.decode(request.arguments, objects=student.link), student)
        finally:
            student.link.expect(*before)
        try:
            value = self._ask(self._reference, lambda sent: messages.Borrow(request.name, sent), arguments)
            return messages.Returned(None, b"", wire.encode(value, objects=student.link))
        except Exception as error:
            error = TypeError("the value cannot cross") if isinstance(error, (wire.Unsendable, Gone)) else error
            return messages.Raised(None, b"", "", "", wire.encode(error, objects=student.link))

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Return the reference's answer to a check."""
        self._reference.begin_check(0)
        return self._ask(self._reference, functools.partial(messages.Call, name), (args, kwargs))

    def get(self, name: str) -> Any:
        """Return one of the reference's variables."""
        self._reference.begin_check(0)
        return self._ask(self._reference, lambda _: messages.Get(name), None)

    def _ask(self, program: Program, question: Callable[[bytes], messages.Question], arguments: Any) -> Any:
        before, generators = program.link.expect("argument", False), list[Any]()
        try:
            reply = program.ask(question(wire.encode(arguments, generators, objects=program.link)), generators)
        finally:
            program.link.expect(*before)
        if isinstance(reply, messages.Returned):
            return self._portable(reply.value, program)
        if isinstance(reply, messages.Raised) and issubclass(kind := builtin_exception(reply.error), Exception):
            raise plain_exception(kind, (reply.message,), reply.message)
        raise Stopped("crashed", Cause("wrong_answer"))

    def _portable(self, value: Any, home: Program) -> Any:
        """Return the value with something that can be lent in the place of each handle."""
        if address_of(value):
            return self._proxy(value, home)
        if type(value) is dict and not ATOMS.issuperset(map(type, value.values())):
            return {key: self._portable(item, home) for key, item in value.items()}
        if type(value) in (list, tuple) and not ATOMS.issuperset(map(type, value)):
            return type(value)(self._portable(item, home) for item in value)
        return value

    def _proxy(self, handle: Any, home: Program) -> Any:
        def operate(_: Any, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            return self._ask(home, functools.partial(messages.Apply, operation), ((handle, *args), kwargs))

        def attribute(proxy: Any, name: str) -> Any:
            if name.startswith("_") or home is self._reference:
                raise AttributeError(name)
            return operate(proxy, "getattr", (name,), {})

        operations: Iterable[str] = specials_in(type(handle).__mro__)
        if isinstance(handle, type):
            operations = ["call"]
        elif home is self._reference:
            operations = [operation for operation in operations if operation in _OF_THE_REFERENCE]
        members = {f"__{operation}__": special_method(operation, operate) for operation in operations}
        return type("Proxy", (SimpleNamespace,), {**members, "__getattr__": attribute})()
