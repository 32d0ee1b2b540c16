"""What a check passes to the student's code that is not data, and the answers to what that code does with it.

A check's own functions and objects are lent: they stay here. A library's are pickled, so that they run over there.

    name, handle, class   the student's own, going back
    part    number, data
    lent    number, name, operations, docstring
    copy    a pickle, and the nodes of the lent objects in it
    record  name, fields, data          a named tuple of the check's own
    errors  number, name, base class    a class of exceptions of the check's own
    error   number, class, arguments
"""

from __future__ import annotations

import functools
import io
import os
import pickle
import sys
import types
from collections.abc import Iterator
from typing import Any, ClassVar

from autograder.kit.objects.handles import Running, address_of
from autograder.kit.protocol import in_place, messages, wire
from autograder.kit.protocol.operations import OPERATIONS, specials_in
from autograder.kit.values.encoding import MAX_HANDLES, Encoder

_FUNCTIONS = (types.FunctionType, types.MethodType, types.BuiltinMethodType, types.MethodWrapperType, functools.partial)
_GENERATOR_METHODS = ("send", "throw", "close")
# What these classes offer would let the student's code change a mock's record, run the test or read any file.
_CLOSED = {"unittest.mock": "NonCallableMock", "unittest": "TestCase", "pathlib": "Path"}
_MOCKS_OWN = ("method_calls", "return_value", "side_effect", "await_args", "await_args_list", "await_count")


class Lender:
    # The files of checks and their helpers are in this folder, but for the files that students are given too.
    folder: ClassVar[str] = ""
    given: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, link: Any) -> None:
        self._link = link
        self.lent: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}

    def encode(self, value: Any, encoder: Encoder, depth: int, *, is_data: bool) -> Any:
        kind = type(value)
        if is_data and isinstance(value, tuple) and hasattr(kind, "_fields") and is_own(kind):
            return ["object", "record", kind.__name__, list(kind._fields), encoder.data(value, depth)]
        if is_data and (is_own(kind) or not self._link.shares):
            return encoder.data(value, depth)
        if hasattr(kind, "_as_argument"):  # One of our own stand-ins.
            return encoder.node(kind._as_argument(value), depth + 1)
        if isinstance(value, BaseException):
            # The message of a failed `assert` quotes the check.
            arguments = () if isinstance(value, AssertionError) else tuple(a for a in value.args if _is_plain(a))
            parts = encoder.node(kind, depth + 1), encoder.node(arguments, depth + 1)
            return ["object", "error", self._number(value), *parts]
        if isinstance(value, type) and issubclass(value, BaseException) and is_own(value):
            return ["object", "errors", self._number(value), value.__name__, encoder.node(value.__base__, depth + 1)]
        if _must_stay(value):
            Running.run.permits.anywhere("lent")
            is_function = issubclass(kind, (*_FUNCTIONS, type))  # A mock with a `spec` fools `isinstance`.
            name = getattr(value, "__name__", "function") if is_function else kind.__name__
            doc = value.__doc__ if type(value) is types.FunctionType else None
            return ["object", "lent", self._number(value), name, _operations(value), is_function, doc]
        return self._copy(value, encoder, depth)

    def answer(self, request: messages.Apply) -> messages.Reply:
        """Do what the student's code asks of something that it was lent."""
        before = self._link.expect("argument", self._link.shares)
        try:
            target, args, kwargs = self._read(request)
            try:
                value = _perform(target, request.operation, args, kwargs)
                return messages.Returned(None, b"", wire.encode(value, keep_grad=True, objects=self._link))
            except wire.Unsendable:
                error: Exception = AttributeError(*args) if request.operation == "getattr" else TypeError("not lent")
            except Exception as raised:
                error = raised
            try:
                return messages.Raised(None, b"", "", "", wire.encode(error, objects=self._link))
            except wire.Unsendable:
                return messages.Raised(None, b"", "", "", wire.encode(RuntimeError(), objects=self._link))
        finally:
            self._link.expect(*before)

    def _read(self, request: messages.Apply) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
        try:
            (number, *args), kwargs = wire.decode(request.arguments, objects=self._link)
            if type(number) is not int or type(kwargs) is not dict:
                raise TypeError
            return self.lent[number], tuple(args), kwargs
        except (TypeError, ValueError, KeyError):
            raise wire.Malformed("nothing like that was lent") from None

    def _number(self, value: Any) -> int:
        if id(value) not in self._numbers:
            if len(self.lent) >= 4 * MAX_HANDLES:
                raise wire.Unsendable(wire.TOO_LARGE)
            self._numbers[id(value)] = len(self.lent)
            self.lent[len(self.lent)] = value
        return self._numbers[id(value)]

    def _copy(self, value: Any, encoder: Encoder, depth: int) -> Any:
        inside: list[Any] = []

        class Pickler(pickle.Pickler):
            def persistent_id(self, part: Any) -> int | None:
                if part is value or not (address_of(part) or _must_stay(part)):
                    return None
                inside.append(part)
                return len(inside) - 1

        content = io.BytesIO()
        try:
            Pickler(content, protocol=4).dump(value)
        except Exception as error:
            raise wire.Unsendable(wire.NOT_DATA, f"it is or holds a `{type(value).__name__}` ({error})") from None
        parts = encoder.node(content.getvalue(), depth + 1), encoder.node(inside, depth + 1)
        return ["object", "copy", *parts, value.__name__ if callable(value) and hasattr(value, "__name__") else ""]


def _perform(target: Any, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if operation == "vars":
        return {name: value for name, value in vars(target).items() if _is_public(target, name)}
    if operation in ("getattr", "setattr", "update"):
        name = args[0]
        if type(name) is not str or not _is_public(target, name):
            raise AttributeError(name)
        if operation == "update":
            return in_place.update(getattr(target, name), args[1])
        # A method that the check relies on cannot be replaced.
        if operation == "setattr" and (isinstance(target, type) or callable(getattr(type(target), name, None))):
            raise AttributeError(name)
    elif operation not in _operations(target) and (operation not in ("copy", "deepcopy") or len(args)):
        raise TypeError(f"`{operation}` cannot be done with this")
    return OPERATIONS[operation](target, *args, **kwargs)


def _operations(value: Any) -> tuple[str, ...]:
    if isinstance(value, (*_FUNCTIONS, type)):
        return ("call", "instancecheck") if isinstance(value, type) else ("call",)
    if isinstance(value, BaseException):
        return ()
    # A generated `repr` shows private attributes.
    return tuple(name for name in specials_in(type(value).__mro__) if name != "repr")


def _is_public(target: Any, name: str) -> bool:
    if name.startswith("_") or isinstance(target, _FUNCTIONS):
        return False
    if isinstance(target, type):
        return any(name in vars(cls) for cls in target.__mro__ if is_own(cls))
    if _is_mock(target) and (name in _MOCKS_OWN or name.startswith("assert")):
        return False
    for module, closed in _CLOSED.items():
        cls: Any = getattr(sys.modules.get(module), closed, None)
        if cls and isinstance(target, cls) and hasattr(cls, name):
            return False
    is_iterator = isinstance(target, Iterator) and not isinstance(target, io.IOBase) and not _is_mock(target)
    return name in _GENERATOR_METHODS if is_iterator and not is_own(type(target)) else True


def _must_stay(value: Any) -> bool:
    """Return whether a copy would not do: the value is the check's own, or has a state that the check looks at."""
    if _is_mock(value):
        return True
    if isinstance(value, (types.FunctionType, type)):
        return is_own(value) or "<" in value.__qualname__
    if isinstance(value, _FUNCTIONS):
        owner = getattr(value, "__self__", value)
        return is_own(owner) if isinstance(owner, type) else not isinstance(owner, (types.ModuleType, str, type(None)))
    if isinstance(value, (Iterator, io.IOBase, types.SimpleNamespace)) or type(value) is object:
        return True
    return is_own(type(value)) or (callable(value) and hasattr(value, "__wrapped__") and is_own(value))


def _is_mock(value: Any) -> bool:
    return "unittest.mock" in sys.modules and issubclass(type(value), sys.modules["unittest.mock"].NonCallableMock)


def is_own(definition: Any) -> bool:
    """Return whether a class or function is one that the student's process cannot import."""
    return is_own_module(getattr(definition, "__module__", None) or "builtins")


def is_own_module(name: str) -> bool:
    module = sys.modules.get(name)
    if module is None:
        return True
    file = str(vars(module).get("__file__") or "")
    inside = file[len(Lender.folder) :].replace(os.sep, "/")
    return (
        bool(Lender.folder)
        and file.startswith(Lender.folder)
        and "-packages" not in inside
        and name.partition(".")[0] != "autograder"  # On a laptop, the checker lies in that folder too.
        and inside not in Lender.given
    )


def _is_plain(value: Any) -> bool:
    return type(value) in (str, int, float, bool, bytes, type(None))
