"""The whole protocol between the trusted side and a program, in any language.

A message is the length of its header, the header, and then its `bytes` fields in order. The header is a JSON object
with the message's `type` and its fields, where a `bytes` field is given by its length. Values are in `wire`'s format.

    Start                    ->  Started or NotStarted
    Load                     ->  any number of LoadStep and LoadProblem, then Loaded or OutOfMemory
    a Question               ->  Returned, Raised, Missing, Forbidden or Unsendable
    PostMortem               ->  Traces
    Release, Reset, Changed  ->  nothing

A Denied may come before any of these answers, and a Class or Changed before that of a Question. So may an Apply from
the program, about something that a check has lent it. The trusted side may ask Questions before it answers that.
A program with `stand_ins` may send a Borrow in the same way, and also while it loads.
"""

from __future__ import annotations

import functools
import json
import operator
from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import Any, Callable

from autograder.kit.protocol import wire
from autograder.kit.results import Location

MAX_HEADER_BYTES = 2**20
_START = wire.LENGTH.size
_Sizes = tuple[tuple[str, int], ...]


@dataclass
class Start:
    """Take on the limits and the confinement. `sources` are the files in `scratch` that a Location may name."""

    scratch: str
    entry: str
    sources: tuple[str, ...]
    memory_mb: int
    forbid: tuple[str, ...]
    readable: tuple[str, ...]
    # See `Work.written`.
    written: tuple[str, ...] = ()
    keeps_figures: bool = False
    # See `Work.stand_ins`.
    stand_ins: tuple[str, ...] = ()
    # See `Dialect`. The signatures are JSON.
    loader: str = "autograder.kit.untrusted.loader:Loader"
    signatures: str = ""


@dataclass
class Started:
    """The process is ready for the student's code."""


@dataclass
class NotStarted:
    reason: str


@dataclass
class Load:
    """Run the entry, without the steps in `skip`. From `essentials_from` on, run only what its definitions need."""

    skip: tuple[int, ...] = ()
    essentials_from: int | None = None


@dataclass
class LoadStep:
    """A step that could hang comes next."""

    step: int
    is_import: bool
    where: Location | None


@dataclass
class LoadProblem:
    """`kind` is "raised" (an `error` and its text), "forbidden" (a rule), or "overwrites" or "skipped" (a name)."""

    kind: str
    text: str
    where: Location | None
    error: str = ""


@dataclass
class Loaded:
    """All that can load has loaded."""


@dataclass
class OutOfMemory:
    """The last step of loading ran out of memory."""


class Question:
    """What is asked of the loaded work.

    The first question of a check has a `seed`. The program then reseeds its global random generators, and forgets what
    a PostMortem would tell.
    """

    seed: int | None


@dataclass
class Call(Question):
    """Call a function of the entry, or `module:name`. `arguments` is the value (args, kwargs)."""

    name: str
    arguments: bytes
    seed: int | None = None
    # Whether the arguments and the answer are shared, as `in_place` says.
    shares: bool = False


@dataclass
class Apply(Question):
    """Do one of `operations.OPERATIONS`. `arguments` is the value (args, kwargs), and the first is the object.

    There are four more. "unset" undoes a Set, "patch" repeats a check's patches of libraries, and "put_files" and
    "get_files" copy its temporary files.
    """

    operation: str
    arguments: bytes
    seed: int | None = None
    shares: bool = False


@dataclass
class Borrow(Question):
    """Call a function of the reference's for a student's program, which sends this too.

    The answer is the function's, and a dict of the arguments that it changed, by place or name.
    """

    name: str
    arguments: bytes
    seed: int | None = None


@dataclass
class Run(Question):
    """Run the entry as a program, in a process that has loaded nothing."""

    arguments: bytes
    seed: int | None = None


@dataclass
class Get(Question):
    """Read one of the entry's variables."""

    name: str
    seed: int | None = None
    shares: bool = False


@dataclass
class Set(Question):
    """Give one of the entry's variables a value, for as long as the process lives."""

    name: str
    value: bytes
    seed: int | None = None


@dataclass
class Probe(Question):
    """Call a pickled Python function with the entry's module, and then `arguments`."""

    function: bytes
    arguments: bytes
    seed: int | None = None


@dataclass
class Release:
    """The checks no longer have handles of these objects."""

    numbers: tuple[int, ...]


@dataclass
class Reset:
    """The checks hold no object and no shared part any more. Forget all, and number the next ones from the start."""


@dataclass
class Class:
    """Describes a class before the first of its objects crosses."""

    number: int
    name: str
    is_own: bool
    # The built-in exception or unchangeable kind of data that it derives from, if any.
    base: str
    # The numbers of its bases in the work, and `module:name` of all the classes that it derives from.
    bases: tuple[int, ...]
    ancestors: tuple[str, ...]
    # The operations for which it has a method.
    specials: tuple[str, ...]


@dataclass
class Changed:
    """The value is what `SharedData.changes` gives. The trusted side may send one too, before a Question."""

    encoded: bytes


@dataclass
class Reply:
    """What every answer holds. `states` lists those of the Generators among the arguments, or is empty."""

    where: Location | None
    states: bytes


@dataclass
class Returned(Reply):
    """`value` is what the check gets, and may change. The trusted side decodes it on arrival."""

    encoded: bytes

    def decode(self, objects: Any = None) -> None:
        self.value: Any = wire.decode(self.encoded, objects=objects)


@dataclass
class Raised(Reply):
    """`error` names the nearest of Python's built-in exceptions, and `value` is the exception itself, if it came."""

    error: str
    message: str
    encoded: bytes = b""

    def decode(self, objects: Any = None) -> None:
        self.value: Any = wire.decode(self.encoded, objects=objects) if self.encoded else None


@dataclass
class Missing(Reply):
    suggestion: str


@dataclass
class Forbidden(Reply):
    rule: str


@dataclass
class Unsendable(Reply):
    """The answer cannot cross the line. `reason` is "too_large", "too_deep" or "not_data"."""

    reason: str
    detail: str = ""


@dataclass
class Denied:
    """The work needs what confinement denies. `what` is a key of `causes.DENIED`, and `detail` says which."""

    what: str
    detail: str
    where: Location | None


@dataclass
class PostMortem:
    """Ask what the calls of a failed check left behind."""


@dataclass
class Traces:
    """The start of what was printed."""

    printed: str = ""


REQUESTS = (Start, Load, Call, Get, Set, Apply, Borrow, Probe, Run, Release, Reset, Changed, PostMortem)
ANSWERS = (Returned, Raised, Missing, Forbidden, Unsendable)
LOADING = (LoadStep, LoadProblem, Loaded, OutOfMemory)

_OTHERS = (Started, NotStarted, Denied, Traces, Class)
_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (*REQUESTS, *ANSWERS, *LOADING, *_OTHERS)}
_FIELDS = {kind: {field.name: str(field.type) for field in fields(kind)} for kind in _TYPES.values()}
_PLAIN = {kind: [name for name in own if own[name] != "bytes"] for kind, own in _FIELDS.items()}
_SIZED = {kind: [name for name in own if own[name] == "bytes"] for kind, own in _FIELDS.items()}


def _getter(names: list[str]) -> Callable[[object], tuple[Any, ...]]:
    if len(names) > 1:
        return operator.attrgetter(*names)
    return lambda message: (getattr(message, names[0]),) if names else ()


_GETTERS = {kind: (_getter(_PLAIN[kind]), _getter(_SIZED[kind])) for kind in _FIELDS}


def encode(message: object) -> bytes:
    """Return the bytes of a message."""
    kind: Any = type(message)
    plain, sized = _GETTERS[kind]
    payloads = sized(message)
    return b"".join([_header(kind, plain(message), *map(len, payloads)), *payloads])


def decode(content: bytes, expected: tuple[type, ...]) -> Any:
    """Return the message in hostile bytes. Raises Malformed unless it is of an expected type, as is each field."""
    end, (kind, plain, sizes) = _split(content)
    fields = plain.copy()
    for name, size in sizes:
        fields[name] = content[end : end + size]
        end += size
    if kind not in expected or end != len(content):
        raise wire.Malformed("unexpected message")
    message: Any = object.__new__(kind)  # A third of the time that its `__init__` takes.
    message.__dict__ = fields
    return message


def gist_of(content: bytes) -> Hashable:
    """Return what is equal for two messages that differ at most in their line of the work. Raises Malformed."""
    end, (kind, plain, sizes) = _split(content)
    said = () if kind is Returned else tuple(value for name, value in plain.items() if name != "where")
    return kind, said, sizes, content[end:]


def _split(content: bytes) -> tuple[int, tuple[type, dict[str, Any], _Sizes]]:
    """Return where the header ends, and what it says."""
    end = _START + int.from_bytes(content[:_START], "little")
    if end > len(content) or end > MAX_HEADER_BYTES:
        raise wire.Malformed("wrong length")
    return end, (_read_short_header if end < 300 else _read_header)(content[_START:end])


@functools.lru_cache(maxsize=256)
def _header(kind: type, plain: tuple[Any, ...], *sizes: int) -> bytes:
    fields = dict(zip((*_PLAIN[kind], *_SIZED[kind]), (*plain, *sizes)))
    text = json.dumps({"type": kind.__name__, **fields}, default=vars).encode()
    return wire.LENGTH.pack(len(text)) + text


def _read_header(text: bytes) -> tuple[type, dict[str, Any], _Sizes]:
    """Return the message's type, its plain fields, and the size of each `bytes` field."""
    try:
        header = json.loads(text.decode())
        kind = _TYPES[header["type"]]
        plain = {name: _READERS[field](header[name]) for name, field in _FIELDS[kind].items()}
    except (ValueError, TypeError, LookupError, RecursionError):
        raise wire.Malformed("bad header") from None
    sizes = tuple((name, plain.pop(name)) for name in _SIZED[kind])
    if any(size < 0 for _, size in sizes):
        raise wire.Malformed("bad header")
    return kind, plain, sizes


# A check makes many calls with one header.
_read_short_header = functools.lru_cache(maxsize=256)(_read_header)


def _exactly(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


_READERS: dict[str, Callable[[Any], Any]] = {
    "str": lambda value: _exactly(str, value),
    "int": lambda value: _exactly(int, value),
    "int | None": lambda value: None if value is None else _exactly(int, value),
    "bool": lambda value: _exactly(bool, value),
    "bytes": lambda size: _exactly(int, size),
    "tuple[str, ...]": lambda items: tuple(_exactly(str, item) for item in _exactly(list, items)),
    "tuple[int, ...]": lambda items: tuple(_exactly(int, item) for item in _exactly(list, items)),
    "Location | None": lambda at: (
        None if at is None else Location(_exactly(str, at["file"]), _exactly(int, at["line"]))
    ),
}
