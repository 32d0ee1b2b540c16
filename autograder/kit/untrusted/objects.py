"""Keeps the objects that the checks have handles of, and stands in for what they lend. Runs on the confined side.

`objects/link.py` and `objects/lending.py` list the nodes.
"""

from __future__ import annotations

import builtins
import collections
import contextlib
import functools
import io
import itertools
import pickle
import sys
import types
from typing import Any, Callable

from autograder.kit.protocol import messages, wire
from autograder.kit.protocol.in_place import Part, SharedData
from autograder.kit.protocol.operations import special_method, specials_in
from autograder.kit.untrusted.denials import DENIALS
from autograder.kit.untrusted.loader import message_of
from autograder.kit.values.encoding import MAX_HANDLES, Decoder, Encoder

_FIXED = (tuple, int, float, str, bytes, frozenset)
_TOO_MANY = f"it holds more than {MAX_HANDLES:,} objects"
_MOST_RICH = 10_000
_MOST_BYTES_OF_AN_ERROR = 10_000


class Objects:
    def __init__(
        self, send: Callable[[object], None], call_back: Callable[..., Any], named: Callable[[str], Any]
    ) -> None:
        """`call_back(operation, args, kwargs)` asks the trusted side, and `named` finds one of the work's names."""
        self._send, self._call_back, self._named = send, call_back, named
        # Where the work's files are.
        self.folder = "?"
        self.shared = SharedData(is_trusted=False)
        self._kept: dict[int, Any] = {}
        self._classes: dict[int, type] = {}
        # Of the objects and the classes, by their ids.
        self._numbers: dict[int, int] = {}
        self._next = itertools.count()
        self._lent: dict[int, Any] = {}
        self._lent_numbers: dict[int, int] = {}
        # The copies of lent objects' attributes, each with its bytes as they were last agreed.
        self._copies: dict[tuple[int, str], tuple[Any, bytes]] = {}
        self._record = functools.cache(functools.partial(collections.namedtuple, rename=True))
        self._stand_in_class = functools.cache(self._new_stand_in_class)

    def release(self, numbers: tuple[int, ...]) -> None:
        for number in numbers:
            if number in self._kept:
                del self._numbers[id(self._kept.pop(number))]

    def reset(self) -> None:
        self.release(tuple(self._kept))
        self.shared, self._next = SharedData(is_trusted=False), itertools.count(max(self._classes, default=-1) + 1)

    def encode(self, value: Any, encoder: Encoder, depth: int, *, is_data: bool) -> Any:
        kind = type(value)
        if kind is Part:
            return ["object", "part", value.number, encoder.node(value.value, depth)]
        if is_data and encoder.objects_seen >= _MOST_RICH:
            return encoder.data(value, depth)
        encoder.objects_seen += 1
        if encoder.objects_seen > MAX_HANDLES:
            raise wire.Unsendable(wire.TOO_LARGE, _TOO_MANY)
        if id(value) in self._lent_numbers:
            return ["object", "lent", self._lent_numbers[id(value)]]
        if issubclass(kind, type):
            return ["object", "class", self._describe(value)]
        if issubclass(kind, BaseException):
            # A built-in one is not kept, since its traceback holds all that the call was working on.
            number = -1 if _nearest_builtin(kind) is kind else self._keep(value)
            arguments = encoder.node(_arguments_of(value), depth + 1)
            return ["object", "error", number, self._describe(kind), arguments, message_of(value)]
        if is_data:
            return ["object", "rich", self._keep(value), self._describe(kind), encoder.data(value, depth + 1)]
        return ["object", "handle", self._keep(value), self._describe(kind)]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        _, kind, key, *rest = node
        if kind in ("name", "handle", "class"):
            return self._named(key) if kind == "name" else (self._kept if kind == "handle" else self._classes)[key]
        if kind == "part":
            return self.shared.received(key, decoder.value(rest[0], depth))
        if kind == "record":
            return self._record(key, tuple(rest[0]))(*decoder.value(rest[1], depth))
        if kind == "copy":
            return _Unpickler(decoder.value(key, depth), decoder.value(rest[0], depth)).load()
        if kind == "lent":
            name, operations, is_function, doc = rest
            made: Any = object.__new__(self._stand_in_class("function" if is_function else name, tuple(operations)))
            if is_function:
                vars(made).update(__name__=name, __qualname__=name, __doc__=doc)
        elif kind == "errors":
            made = type(rest[0], (decoder.value(rest[1], depth),), {})
        else:
            made = _new_error(decoder.value(rest[0], depth), decoder.value(rest[1], depth))
        self._lent_numbers[id(self._lent.setdefault(key, made))] = key
        return self._lent[key]

    def settle(self, *, forget: bool = False) -> None:
        """Send back the changes that were made in place to a list, dict or array of a lent object."""
        if not self._copies:
            return
        for key, (value, agreed) in list(self._copies.items()):
            with contextlib.suppress(wire.Unsendable):
                if (now := wire.encode(value, objects=self)) != agreed:
                    self._copies[key] = value, now
                    self._call_back("update", (*key, value), {})
        if forget:
            self._copies.clear()

    def _keep(self, value: Any) -> int:
        if id(value) not in self._numbers:
            if len(self._kept) >= 3 * MAX_HANDLES:
                raise wire.Unsendable(wire.TOO_LARGE, _TOO_MANY)
            number = self._numbers[id(value)] = next(self._next)
            self._kept[number] = value
        return self._numbers[id(value)]

    def _describe(self, cls: type) -> int:
        if id(cls) in self._numbers:
            return self._numbers[id(cls)]
        own = tuple(ancestor for ancestor in cls.__mro__ if self._is_own(ancestor))
        bases = tuple(self._describe(base) for base in cls.__bases__ if base in own)
        names = [f"{a.__module__}:{a.__qualname__}" for a in cls.__mro__ if a.__module__ != "builtins"]
        names += ["types:GeneratorType"] if cls is types.GeneratorType else []
        base = (
            _nearest_builtin(cls)
            if issubclass(cls, BaseException)
            else next((b for b in _FIXED if b in cls.__mro__), None)
        )
        specials = specials_in(cls.__mro__)
        if base in _FIXED:  # The trusted side has the data, and needs to know only what the class changes.
            changed = tuple(ancestor for ancestor in cls.__mro__ if ancestor is not base)
            specials = (*specials_in(changed), *(n for a in own for n in vars(a) if n[0] != "_" and hasattr(base, n)))
        number = self._numbers[id(cls)] = next(self._next)
        self._classes[number] = cls
        base_name = base.__name__ if base else ""
        self._send(messages.Class(number, cls.__name__, cls in own, base_name, bases, tuple(names[:100]), specials))
        return number

    def _is_own(self, cls: type) -> bool:
        module = sys.modules.get(cls.__module__)
        return module is None or str(getattr(module, "__file__", "")).startswith(self.folder)

    def _operate(self, target: Any, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.settle()
        key = self._lent_numbers[id(target)]
        value = self._call_back(operation, (key, *args), kwargs)
        if operation == "getattr" and type(value).__name__ in ("list", "dict", "set", "ndarray"):
            content, known = wire.encode(value, objects=self), self._copies.get((key, args[0]))
            if known and known[1] == content:
                return known[0]
            self._copies[key, args[0]] = value, content
        return value

    def _new_stand_in_class(self, name: str, operations: tuple[str, ...]) -> type:
        def get(target: Any, attribute: str) -> Any:
            if attribute.startswith("_") or name == "function":
                raise AttributeError(f"{name!r} object has no attribute {attribute!r}")
            return self._operate(target, "getattr", (attribute,), {})

        def put(target: Any, attribute: str, value: Any) -> None:
            if attribute.startswith("_") or name == "function":
                object.__setattr__(target, attribute, value)
            else:
                self._operate(target, "setattr", (attribute, value), {})

        def refuse_pickle(target: Any) -> None:
            DENIALS.needs("another process, with a function or object of the check's")
            raise pickle.PicklingError("what a check lends cannot be pickled")

        members: dict[str, Any] = {
            f"__{op}__": special_method(op, self._operate) for op in (*operations, "copy", "deepcopy")
        }
        members |= {"__getattr__": get, "__setattr__": put, "__reduce__": refuse_pickle}
        members["__repr__"] = lambda target: f"<{name} of the check>"
        if "instancecheck" in operations:  # A class has public attributes, such as the members of an Enum.
            name = "class"
        elif name == "function":
            members["__get__"] = lambda target, owner, _=None: (
                target if owner is None else types.MethodType(target, owner)
            )
        else:
            members["__dict__"] = property(lambda target: self._operate(target, "vars", (), {}))
        return type(name, (_WithDict,), members)


class _WithDict:
    """Gives a stand-in room for attributes of its own."""


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, lent: list[Any]) -> None:
        super().__init__(io.BytesIO(content))
        self._lent = lent

    def persistent_load(self, place: Any) -> Any:
        return self._lent[place]


def nearest_builtin_name(error: BaseException) -> str:
    return str(_nearest_builtin(type(error)).__name__)


def _nearest_builtin(kind: type) -> Any:
    return next(
        cls for cls in kind.__mro__ if getattr(builtins, cls.__name__, None) is cls and issubclass(cls, BaseException)
    )


def _arguments_of(error: BaseException) -> tuple[Any, ...]:
    """Return what the exception was made from if that is a little data, and otherwise its message."""
    with contextlib.suppress(Exception):
        arguments = OSError.__reduce__(error)[1] if isinstance(error, OSError) else error.args
        if type(arguments) is tuple and len(wire.encode(arguments)) <= _MOST_BYTES_OF_AN_ERROR:
            return arguments
    return (message_of(error),)


def _new_error(kind: Any, arguments: tuple[Any, ...]) -> Any:
    try:
        return kind(*arguments)
    except Exception:
        return kind.__new__(kind, *arguments)
