"""A handle stands for an object in the student's process. Its class mirrors the object's class."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from autograder.kit.objects.permits import Permits
from autograder.kit.protocol.operations import COMPARISONS, SYMBOLS, special_method

# A check may do these with any handle: none gives the student's code anything.
_HARMLESS = frozenset({"iter", "next", "str", "repr", "bool"})
# These say what to do, or are what the object is for. Any other operand could be the expected answer.
_OWN_OPERANDS = frozenset({"getattr", "delattr", "vars", "call", "exit", "format"})
_PASSED_ON = frozenset({"__name__", "__qualname__", "__doc__", "__annotations__", "__members__", "__wrapped__"})
_EXPLAINERS = ("_pytest.assertion", "_pytest._io", "_pytest._code")
_PATCHERS = ("_pytest.monkeypatch", "unittest.mock")
_PRINTERS = ("_pytest", "unittest", "pprint", "reprlib", "autograder")


class Refused(TypeError, AttributeError):
    """A check treated a student's object as the data that the reference gives in its place."""


class Run(Protocol):
    """The part of a CheckRun that handles use."""

    permits: Permits

    def apply(self, target: Any, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...

    def describe(self, target: Any) -> str | None: ...


class Running:
    """Holds the check that is running. A process runs one at a time."""

    run: ClassVar[Any] = None

    @classmethod
    @contextlib.contextmanager
    def paused(cls) -> Iterator[None]:
        """Keep our own look at the checks' values from asking the work anything."""
        run, cls.run = cls.run, None
        try:
            yield
        finally:
            cls.run = run


@dataclass(eq=False)
class Address:
    """Where a handle's object is. A function that the reference defines has a name, and any other object a number."""

    number: int = -1
    name: str = ""
    # Counts the handles of each number in one process, and so identifies that process.
    home: Counter[int] | None = None
    # Those at which the reference gives an object too. A handle with none can only be iterated and printed.
    origins: set[str] = field(default_factory=set)
    origin: str = ""
    # Whether changes to the arguments of a call come back.
    shares: bool = False


def address_of(value: Any) -> Address | None:
    """Return where the object is, if the value is a handle."""
    if isinstance(type(value), Mirror) or type(value) is Mirror:
        address: Address | None = (type if type(value) is Mirror else object).__getattribute__(value, "_address")
        return address
    return None


def operate(target: Any, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Do an operation in the student's process if it is permitted, and otherwise what can be done without."""
    __tracebackhide__ = True
    run: Run = Running.run
    callers = _callers()
    if operation == "repr" and callers[0].startswith(_PRINTERS):
        return run.describe(target) or f"<{type(target).__name__} object>"
    if not any(caller.startswith(_EXPLAINERS) for caller in callers) and _is_permitted(run, target, operation, args):
        return run.apply(target, operation, args, kwargs)
    if (base := type(target)._data_type) and hasattr(base, f"__{operation}__"):
        return getattr(base, f"__{operation}__")(target, *args)
    if operation in ("eq", "ne"):
        return NotImplemented
    if operation in ("hash", "format"):
        return object.__hash__(target) if operation == "hash" else format(str(target), *args)
    if operation == "contains":
        return any(item is args[0] or item == args[0] for item in target)
    raise Refused(f"It is or holds a `{type(target).__name__}`.")


def _is_permitted(run: Run, target: Any, operation: str, args: tuple[Any, ...]) -> bool:
    address, others = target._address, [address_of(operand) for operand in args]
    if operation in _HARMLESS or not address.origins:
        return operation in _HARMLESS
    if operation in ("eq", "ne", "instancecheck"):
        return all(other and other.origins for other in others)
    if operation in _OWN_OPERANDS or all(others):
        return True
    operation = operation[1:] if operation[0] == "i" and operation[1:] in SYMBOLS else operation
    operation = "compare" if operation in COMPARISONS else operation
    # Not `any`, since each origin is learnt as it is asked for.
    return sum(run.permits.here(f"{operation} {origin}") for origin in address.origins) > 0


def _callers() -> list[str]:
    """Return the modules of the nearest frames outside the code of handles."""
    frame: Any = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, special_method.__module__):
        frame = frame.f_back
    return [str(near.f_globals.get("__name__")) for near in (frame, frame.f_back) if near]


def _get(target: Any, name: str) -> Any:
    __tracebackhide__ = True
    if name == "_address" or (name.startswith("__") and name not in _PASSED_ON):
        raise AttributeError(name)
    return operate(target, "getattr", (name,), {})


def methods_for(operations: Iterable[str]) -> dict[str, Any]:
    return {f"__{operation}__": special_method(operation, operate) for operation in operations}


class _Vars(Mapping[str, Any]):
    """The `__dict__` of a handle's object. A patch looks in it to learn how to undo itself."""

    def __init__(self, target: Any) -> None:
        self._target = target

    def __getitem__(self, name: str) -> Any:
        return operate(self._target, "vars", (name,), {})

    def __iter__(self) -> Iterator[str]:
        yield from operate(self._target, "vars", (), {})

    def __len__(self) -> int:
        return len(list(iter(self)))


class Mirror(type):
    """The class of the classes of handles. A mirror is itself the handle of the student's class."""

    _data_type = None
    __call__, __iter__, __len__, __getitem__, __contains__ = methods_for(
        ["call", "iter", "len", "getitem", "contains"]
    ).values()
    __getattr__ = _get

    def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Mirror:
        if "_address" not in members:
            raise TypeError(f"`{name}` cannot be derived from a class of the student's. Define it inside a `probe`.")
        return super().__new__(cls, name, bases, members)

    def __setattr__(cls, name: str, value: Any) -> None:
        operate(cls, "setattr", (name, value), {})

    def __delattr__(cls, name: str) -> None:
        operate(cls, "delattr", (name,), {})

    def __bool__(cls) -> bool:
        return True

    @property  # type: ignore[misc]
    def __dict__(cls) -> Any:  # type: ignore[override]
        is_patched = _callers()[0] in _PATCHERS and (address := address_of(cls)) and address.origins
        return _Vars(cls) if is_patched else vars(type)["__dict__"].__get__(cls)


class _Quiet:
    def __init_subclass__(cls) -> None:
        """Keep a library's own hook from running."""


class Handle(_Quiet, metaclass=Mirror):
    _address: Any = None
    # `assert_close` reads this. It is false for a handle that is data as well, such as a named tuple.
    _is_handle = True
    _data_type: Any = None
    # The classes of libraries that `isinstance` should see.
    _libraries: tuple[str, ...] = ()
    # Else numpy would hand over an array's numbers one by one.
    __array_ufunc__ = None
    __getattr__ = _get
    __copy__, __deepcopy__ = methods_for(["copy", "deepcopy"]).values()

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__") or (isinstance(self, BaseException) and name in ("args", "from_student")):
            super().__setattr__(name, value)
        else:
            operate(self, "setattr", (name, value), {})

    def __delattr__(self, name: str) -> None:
        operate(self, "delattr", (name,), {})

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        is_for_check = (caller := _callers()[0]) in _PATCHERS or not caller.startswith(_PRINTERS)
        return _Vars(self) if is_for_check else vars(_Quiet)["__dict__"].__get__(self)

    def __del__(self) -> None:
        if (address := self._address) and address.home is not None:
            address.home[address.number] -= 1

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        found = tuple(filter(None, map(library_class, self._libraries))) if self._libraries else ()
        return _seen_as(type(self).__name__, found) if found and self._address.origins else type(self)


def new_handle(mirror: Any, address: Address, *data: Any) -> Any:
    """Return an instance of a mirror, with these contents if it is a kind of data or an exception."""
    base = next(cls for cls in mirror.__mro__ if cls.__module__ == "builtins" and not isinstance(cls, Mirror))
    handle = base.__new__(mirror, *data)
    if base in (list, dict, set):
        base.__init__(handle, *data)
    object.__setattr__(handle, "_address", address)
    if address.home is not None:
        address.home[address.number] += 1
    return handle


def new_mirror(name: str, bases: tuple[type, ...], members: dict[str, Any], address: Address | None = None) -> Any:
    return Mirror(name, bases, {"__module__": "student", "_address": address, **members})


def library_class(name: str) -> type | None:
    """Return the class that `module:name` means here, if the checks have imported its module."""
    module, _, inside = name.partition(":")
    found = vars(sys.modules[module]).get(inside) if sys.modules.get(module) else None
    return found if isinstance(found, type) and not isinstance(found, Mirror) else None


@functools.lru_cache(maxsize=256)
def _seen_as(name: str, classes: tuple[type, ...]) -> type:
    if not all(issubclass(classes[0], other) for other in classes):
        with contextlib.suppress(TypeError):
            return type(name, (_Quiet, *classes), {})
    if classes[0].__name__ != name:
        with contextlib.suppress(TypeError):
            return type(name, (_Quiet, classes[0]), {})
    return classes[0]


_FUNCTION = new_mirror(
    "function", (Handle,), {**methods_for(["call", "repr"]), "__doc__": property(lambda f: _get(f, "__doc__"))}
)


def function_named(name: str, *, shares: bool) -> Any:
    """Return the handle of the function `name`, or `module:name`, in whichever process runs the work."""
    origin = name.rpartition(":")[2]
    return new_handle(_FUNCTION, Address(name=name, origins={origin}, origin=origin, shares=shares))
