"""The objects that have crossed between the checks and one process. What the process says of them may be hostile.

An object's node is `["object", kind, ...]`. The process sends these kinds, and `lending` has those that it is sent.

    handle    number, class                    an object that stays in the process
    class     class                            a class, which a `Class` message has described
    rich      number, class, data              data of a class that adds to it, such as a named tuple
    error     number, class, arguments, text   an exception
    lent      number                           something that a check lent, coming back
    part      number, data                     a list, dict or set that both sides keep alike
"""

from __future__ import annotations

import contextlib
import functools
import weakref
from collections import Counter
from typing import Any

from autograder.kit.objects.handles import (
    Address,
    Handle,
    Running,
    address_of,
    library_class,
    methods_for,
    new_handle,
    new_mirror,
    operate,
)
from autograder.kit.objects.lending import Lender
from autograder.kit.objects.permits import Permits
from autograder.kit.protocol import in_place, messages, wire
from autograder.kit.protocol.operations import SPECIALS
from autograder.kit.protocol.replies import builtin_exception
from autograder.kit.values.encoding import MAX_DEPTH, MAX_HANDLES, Decoder, Encoder

MAX_CLASSES = 5000
_FIXED = {kind.__name__: kind for kind in (tuple, int, float, str, bytes, frozenset)}
_CHANGEABLE = (list, dict, set)
_GENERATOR = "types:GeneratorType"
# Each Class message, and the number and Address of each class that a check has asked for.
Classes = tuple[tuple[bytes, ...], tuple[tuple[int, frozenset[str], str, bool], ...]]


class Gone(Exception):
    """A handle's process has ended."""


class Link:
    def __init__(self) -> None:
        self.lender = Lender(self)
        # Of the step that is being answered.
        self.origin, self.shares = "", False
        # The answer of `student.f` is a copy, which the work must not be able to change afterwards.
        self.wants_copies = True
        self.shared = in_place.SharedData(is_trusted=True)
        # What the work has done in this step besides answering: the encoded arguments of callbacks, and changes.
        self.effects: list[bytes] = []
        # The names that a check has given other values.
        self.replaced: set[str] = set()
        self.patched: list[Any] = []
        # The temporary files and folders that checks have made.
        self.temp_roots: list[str] = []
        self.crossings = 0
        # Whether the process has yet to be sent the Reset that this side has made.
        self.owes_reset = False
        self._counts: Counter[int] = Counter()
        self._next_sweep = 0
        self._handles: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._members: dict[int, Any] = {}
        self._classes: dict[int, messages.Class] = {}
        self._mirrors: dict[int, Any] = {}
        self._asked_for: set[int] = set()

    @property
    def _permits(self) -> Permits:
        return Running.run.permits if Running.run else Permits({})

    def expect(self, origin: str, shares: bool) -> tuple[str, bool]:
        """Say where the next values come from. Return what was said before."""
        before, self.origin, self.shares = (self.origin, self.shares), origin, shares
        return before

    def released(self, *, now: bool) -> tuple[int, ...]:
        """Return and forget the numbers that no handle has any more. Unless `now`, wait until there may be many."""
        if len(self._counts) <= (0 if now else self._next_sweep):
            return ()
        unused = tuple(number for number, count in self._counts.items() if count <= 0)[:MAX_HANDLES]
        for number in unused:
            del self._counts[number]
        self._next_sweep = len(self._counts) * 5 // 4 + 8
        return unused

    def reset(self) -> bool:
        """Forget all that has crossed but the classes, unless the checks still hold some. Return whether it did."""
        if not self.shared.sweep() or any(count > 0 for count in self._counts.values()):
            return False
        if self._counts or self.shared or self._next_sweep:
            self._counts.clear()
            self.shared, self._next_sweep, self.owes_reset = in_place.SharedData(is_trusted=True), 0, True
        return True

    def classes(self) -> Classes:
        """Return all that a `reset` leaves."""
        addresses = {number: self._mirrors[number]._address for number in sorted(self._asked_for)}
        asked = ((number, frozenset(at.origins), at.origin, at.shares) for number, at in addresses.items())
        return tuple(map(messages.encode, self._classes.values())), tuple(asked)

    def skip_to(self, classes: Classes) -> None:
        """Take on the `classes` that another Link had after the same messages, which have passed this one by."""
        for content in classes[0][len(self._classes) :]:
            self.note(messages.decode(content, (messages.Class,)))
        for number, origins, origin, shares in classes[1]:
            address = self._mirror(number)._address
            address.origins, address.origin, address.shares = set(origins), origin, shares
            self._asked_for.add(number)
        self.owes_reset = True

    def has(self, address: Address) -> bool:
        return address.home is self._counts

    def class_name(self, number: int) -> str:
        """Return the name of the class with this number, or of the class of the object with this number."""
        if number in self._classes:
            return self._classes[number].name
        return type(self._handles[number]).__name__ if number in self._handles else "an"

    def note(self, message: messages.Class | messages.Changed) -> None:
        if isinstance(message, messages.Changed):
            try:
                self.shared.apply(wire.decode(message.encoded, objects=self))
            except (TypeError, ValueError):
                raise wire.Malformed("not a list of changes") from None
        elif len(self._classes) >= MAX_CLASSES or len(message.ancestors) > 100 or len(message.specials) > 300:
            raise wire.Malformed("too many classes")
        elif message.number in self._classes or not all(base in self._classes for base in message.bases):
            raise wire.Malformed("no such class")
        else:
            self._classes[message.number] = message

    def encode(self, value: Any, encoder: Encoder, depth: int, *, is_data: bool) -> Any:
        if type(value) is in_place.Part:
            return ["object", "part", value.number, encoder.node(value.value, depth)]
        self.crossings += 1
        address = address_of(value)
        if address is None:
            return self.lender.encode(value, encoder, depth, is_data=is_data)
        if address.name:
            return ["object", "name", address.name]
        if is_data and (address.home is not self._counts or isinstance(value, _CHANGEABLE)):
            return encoder.data(value, depth)
        if address.home is not self._counts:
            raise Gone
        return ["object", "class" if isinstance(value, type) else "handle", address.number]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        kind, number = node[1], node[2]
        decoder.objects_seen += 1
        if depth >= MAX_DEPTH or decoder.objects_seen > MAX_HANDLES or len(self._counts) > 4 * MAX_HANDLES:
            raise ValueError("too many objects")
        if type(number) is not int:
            raise ValueError("not a number")
        if kind == "part":
            if node[3][0] == "object":
                raise ValueError("not a container")
            data = decoder.value(node[3], depth)
            return data if self.wants_copies else self.shared.received(number, data)
        self.crossings += 1
        if kind == "lent":
            return self.lender.lent[number]
        if kind == "class":
            return self._class(number)
        self._counts[number] += 0
        if kind == "error":
            return self._error(number, node[3], decoder.value(node[4], depth + 1), node[5])
        if kind == "rich":
            return self._rich(number, node[3], decoder.value(node[4], depth + 1))
        if kind != "handle" or self._classes[node[3]].base:
            raise ValueError("unknown kind of object")
        return self._handle(number, node[3])

    def _address(self, number: int) -> Address:
        is_object = self._permits.anywhere(f"object {self.origin}")
        return Address(number, "", self._counts, {self.origin} if is_object else set(), self.origin, self.shares)

    def _handle(self, number: int, of_class: int, *data: Any) -> Any:
        """One object has one handle, so that `is` works. It cannot bring its permits to where data is expected."""
        address, mirror = self._address(number), self._mirror(of_class)
        if not data:
            self._permits.anywhere(f"handle {self.origin}")
        if not address.origins:
            return new_handle(mirror, address, *data)
        if (known := self._members.get(number, self._handles.get(number))) is not None:
            known._address.origins |= address.origins
            return known
        handle = new_handle(mirror, address, *data)
        if "enum:Enum" in self._classes[of_class].ancestors and len(self._members) < MAX_HANDLES:
            self._members[number] = handle
        elif not self._classes[of_class].base or isinstance(handle, BaseException):
            self._handles[number] = handle
        return handle

    def _class(self, number: int) -> Any:
        mirror = self._mirror(number)
        if address := address_of(mirror):
            address.origins |= self._address(number).origins
            address.origin, address.shares = self.origin, self.shares
            self._asked_for.add(number)
        return mirror

    def _rich(self, number: int, of_class: int, data: Any) -> Any:
        """It is plain data unless the reference gives an object here, or a handle if its class is the exercise."""
        described, permits = self._classes[of_class], self._permits
        if not permits.anywhere(f"object {self.origin}"):
            return data
        if described.is_own and not described.base:
            if of_class in self._asked_for if permits.is_learning else permits.knows(f"handle {self.origin}"):
                return self._handle(number, of_class)
        elif described.is_own and type(data) is _FIXED.get(described.base):
            return self._handle(number, of_class, data)
        if type(data) not in _WITH_ATTRIBUTES:
            return data
        return new_handle(_WITH_ATTRIBUTES[type(data)], self._address(number), data)

    def _error(self, number: int, of_class: int, arguments: Any, text: Any) -> BaseException:
        kind = builtin_exception(self._classes[of_class].base)
        if type(arguments) is not tuple or type(text) is not str:
            raise ValueError("not an exception")
        if self._mirror(of_class) is kind:
            return plain_exception(kind, arguments, text)
        error: BaseException = self._handle(number, of_class, *(arguments or [text]))
        error.args = arguments
        vars(error).update(_text=text, from_student=True)
        return error

    def _mirror(self, number: int) -> Any:
        if number not in self._mirrors:
            self._mirrors[number] = self._new_mirror(self._classes[number])
        return self._mirrors[number]

    def _new_mirror(self, described: messages.Class) -> Any:
        is_error = described.base not in ("", *_FIXED)
        if is_error and not (described.is_own or described.ancestors):
            return builtin_exception(described.base)
        bases = [self._mirror(base) for base in described.bases] or [Handle]
        if any(len(base.__mro__) > 100 for base in bases):
            raise ValueError("too many ancestors")
        names = [name for name in described.ancestors if library_class(name)]
        libraries = tuple(name for name in names if name == _GENERATOR or self._permits.anywhere(f"class {name}"))
        members = methods_for(SPECIALS.intersection(described.specials) - {"instancecheck"})
        if is_error:
            kind = builtin_exception(described.base)
            known = [cls for cls in map(library_class, libraries) if cls and issubclass(cls, Exception)]
            members = {"__str__": lambda error: vars(error)["_text"], "__repr__": BaseException.__repr__}
            bases += [*(cls for cls in known if type(cls) is type), kind]
        elif base := _FIXED.get(described.base):
            shadowed = (name for name in described.specials if not name.startswith("_") and hasattr(base, name))
            members |= {name: property(functools.partial(_attribute, name=name)) for name in shadowed}
            members |= methods_for(["eq", "ne"]) | _as_data(base)
            bases.append(base)
        else:
            members = methods_for(["str", "repr", "format", "lt", "le", "gt", "ge"]) | members
            members["_libraries"] = libraries
            members["__doc__"] = _Doc()
        address = Address(described.number, "", self._counts)
        return new_mirror(described.name, tuple(dict.fromkeys(bases)), members, address)


def plain_exception(kind: type[BaseException], arguments: tuple[Any, ...], text: str) -> BaseException:
    """Return a built-in exception that the student's code raised."""
    error = kind.__new__(kind, text) if "Group" not in kind.__name__ else Exception(text)
    for attempt in ((text,), arguments):
        with contextlib.suppress(Exception):  # A few, such as UnicodeDecodeError, want particular arguments.
            error = made if type(made := kind(*attempt)) is kind else error
    vars(error)["from_student"] = True
    return error


class _Doc:
    def __get__(self, handle: Any, mirror: Any = None) -> Any:
        target = mirror if handle is None else handle
        return _attribute(target, "__doc__") if target._address.origins else None


def _attribute(handle: Any, name: str) -> Any:
    return operate(handle, "getattr", (name,), {})


def _as_data(base: Any) -> dict[str, Any]:
    copies = dict.fromkeys(["__copy__", "__deepcopy__"], lambda own, *_: base(own) if base in _CHANGEABLE else own)
    return {"_data_type": base, "_is_handle": False, "__hash__": base.__hash__, "__array_ufunc__": _Absent(), **copies}


class _Absent:
    def __get__(self, handle: Any, mirror: Any = None) -> Any:
        raise AttributeError


# The mirrors of data that has more attributes than its plain type, as a Counter does.
_WITH_ATTRIBUTES = {
    base: new_mirror(base.__name__, (Handle, base), _as_data(base)) for base in (*_FIXED.values(), *_CHANGEABLE)
}
