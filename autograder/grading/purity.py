"""Finds what checks depend on besides their seed and the answers that they get. Lives in a worker process.

That is the data which their code can reach. Code is not pure if it can reach a clock, leave something behind in a file
or a library, or use anything unknown.
"""

from __future__ import annotations

import builtins
import copyreg
import dis
import functools
import hashlib
import itertools
import os
import pickle
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

from autograder.kit.objects.handles import address_of
from autograder.kit.objects.imports import StudentModule
from autograder.kit.work import Work

# Given the same seed, the functions of these packages give the same results.
_PURE_PACKAGES = """
    autograder builtins copyreg pytest numpy torch pandas scipy sklearn __future__ typing types abc enum
    dataclasses math cmath statistics fractions decimal numbers random itertools functools operator
    collections heapq bisect copy re string textwrap unicodedata json csv pathlib datetime
""".split()  # noqa: SIM905
# But for these, which read a clock, write a file, change a library's settings or hide a name.
_IMPURE_NAMES = re.compile(
    r"""(utc)?now | today | benchmark
    | open | (mm|hb_)?write\w* | save\w* | dump(_\w+)? | export_\w+ | tofile | (open_)?memmap | ExcelWriter | HDFStore
    | touch | (mk|rm)dir | unlink | rename | chmod | plot | hist | boxplot
    | to_(csv|json|pickle|parquet|feather|orc|excel|hdf|sql|stata|html|latex|markdown|string|xml)
    | (re)?set_(?!index)\w+ | set(err\w*|context|bufsize) | getcontext | use_\w+ | register\w* | options | backends
    | eval | exec | globals | vars | __dict__ | __import__ | [sd]e[tl]attr""",
    re.VERBOSE,
)
# As in `pd.Timestamp("now")` and `np.load(file, mmap_mode="r+")`.
_IMPURE_TEXTS = frozenset({"now", "today", "r+", "w+"})
_MOST_BYTES = 2**20


class _Impure(Exception):
    """The code can reach something that pickle does not show."""


def state_of(roots: Any, folder: Path) -> bytes | None:
    """Return a hash of all the data that these can reach through the code in `folder`, or None if they are not pure."""
    sink = Hasher()
    try:
        _Walker(sink, folder).walk(roots)
    except Exception:  # Each kind of object refuses to be pickled in its own way.
        return None
    return sink.hash.digest()


def is_in_folder(namespace: dict[str, Any], folder: Path) -> bool:
    """Return whether the module with these globals is part of an assignment: its checks, helpers or reference."""
    file, start = (
        str(namespace.get("__file__") or next(iter(namespace.get("__path__") or [""]))),
        os.path.join(folder, ""),
    )
    return file.startswith(start) and "-packages" not in file[len(start) :]


def mentions(work: Work, pattern: str) -> bool:
    """Return whether any file of a reference matches one of its Dialect's patterns."""
    return any(re.search(pattern, content.decode(errors="replace")) for content in work.files.values())


class Hasher:
    """A file for pickle that keeps only a hash, and refuses more than a megabyte."""

    def __init__(self) -> None:
        self.hash, self._size = hashlib.sha256(), 0

    def write(self, content: Any) -> None:
        self._size += memoryview(content).nbytes
        if self._size > _MOST_BYTES:
            raise _Impure
        self.hash.update(content)


class _Walker(pickle.Pickler):
    """Pickles the course's own code as the values that it names. Nobody loads the result."""

    def __init__(self, sink: Hasher, folder: Path) -> None:
        super().__init__(sink, protocol=5)
        self._folder = folder
        # The libraries and the names that the code mentions.
        self._libraries: dict[str, ModuleType] = {}
        self._names: set[str] = set()
        self._globals: set[str] = set()

    def walk(self, roots: Any) -> None:
        """Pickle the roots, and then what they may keep on a library, as in `pytest.shared`."""
        self.dump(roots)
        seen: set[tuple[str, str]] = set()
        # A library can be passed around, so any name may be looked up on any of them.
        while places := sorted(self._places() - seen):
            seen.update(places)
            held = {(home, name): vars(self._libraries.get(home, builtins))[name] for home, name in places}
            self.dump({place: value for place, value in held.items() if not _is_library_code(value, place[1])})

    def _places(self) -> set[tuple[str, str]]:
        places = {
            (home, name) for home, module in self._libraries.items() for name in self._names & vars(module).keys()
        }
        return places | {("builtins", name) for name in self._globals & vars(builtins).keys()}

    def reducer_override(self, value: Any) -> Any:
        if address := address_of(value):
            _require(address.name)
            return str, (address.name,)
        if isinstance(value, ModuleType):
            if is_in_folder(vars(value), self._folder):
                return str, (value.__name__,), _members_of(value)
            if type(value) is not StudentModule:
                _require(_is_pure(value.__name__))
                self._libraries[value.__name__] = value
            return str, (value.__name__,)
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            attributes = {name: held for name, held in vars(value).items() if name != "pytestmark"}
            held = self._globals_of(value), cells, value.__defaults__, value.__kwdefaults__, attributes
            return str, (id(value.__code__),), held
        if isinstance(value, (staticmethod, classmethod, property)):
            return str, (), (value.fget, value.fset, value.fdel) if isinstance(value, property) else value.__func__
        home = _home_of(value)
        if isinstance(value, type) and not _is_pure(home):
            _require(is_in_folder(vars(sys.modules[home]), self._folder))
            return str, (value.__name__,), (type(value), value.__bases__, _members_of(value))
        # pickle writes a cache or a compiled function as its name alone.
        name = getattr(value, "__name__", "") if callable(value) else ""
        _require(not hasattr(type(value), "cache_info") and not _IMPURE_NAMES.fullmatch(name))
        _require(_is_pure(home) or not name)
        if isinstance(value, type) or not (attributes := _attributes_of(value)):
            return NotImplemented
        # An object chooses what pickle gets of it, and many leave out their attributes.
        reduced = copyreg.dispatch_table.get(type(value), lambda own: own.__reduce_ex__(5))(value)
        parts = [list(part) if isinstance(part, Iterator) and place > 2 else part for place, part in enumerate(reduced)]
        return str, (), (type(value), parts, attributes)

    def _globals_of(self, function: FunctionType) -> dict[str, Any]:
        namespace = function.__globals__
        if not is_in_folder(namespace, self._folder):
            _require(_is_pure(namespace["__name__"]) and not _IMPURE_NAMES.fullmatch(function.__name__))
            return {}
        used = _names_used(function.__code__)
        self._names |= used.attributes
        self._globals.update(name for name in used.globals if name not in namespace)
        self._libraries |= {name: sys.modules[name] for name in used.imports if name in sys.modules}
        return {name: namespace[name] for name in used.globals if name in namespace}


def _members_of(owner: Any) -> dict[str, Any]:
    """Return what a class or module holds. Of Python's special names, only code counts."""
    code = (FunctionType, staticmethod, classmethod, property, functools.partialmethod)
    return {
        name: value
        for name, value in vars(owner).items()
        if not name.startswith("__") or isinstance(value, code) or hasattr(type(value), "cache_info")
    }


def _attributes_of(value: Any) -> dict[str, Any]:
    """Return an object's attributes, but for the private ones of a library's object, which are often caches."""
    kind = type(value)
    # An alias such as `dict[str, int]` would answer `vars` with its class's.
    found = dict(object.__getattribute__(value, "__dict__")) if any("__dict__" in vars(c) for c in kind.__mro__) else {}
    if _is_pure(_home_of(value)):
        found = {name: held for name, held in found.items() if not name.startswith("_")}
    else:
        slots = (slot for cls in kind.__mro__ for slot in vars(cls).values() if type(slot) is MemberDescriptorType)
        found |= {slot.__name__: getattr(value, slot.__name__, None) for slot in slots}
    if "torch" in sys.modules and issubclass(kind, sys.modules["torch"].Tensor):
        _require(value.is_leaf)  # Its graph leads to tensors that nothing else may name.
        found["grad"] = value.grad
    return found


def _is_library_code(value: Any, name: str) -> bool:
    """Return whether a library's attribute is the function or class that it came with."""
    return callable(value) and _is_pure(_home_of(value)) and getattr(value, "__name__", "") == name


def _home_of(value: Any) -> str:
    return getattr(value, "__module__", None) or "builtins"


class _Used(NamedTuple):
    globals: list[str]
    # With all text that could be given to `getattr`.
    attributes: frozenset[str]
    imports: list[str]


@functools.lru_cache(maxsize=4096)
def _names_used(code: CodeType) -> _Used:
    """Return what some code names. It may set attributes of its local variables only."""
    steps = list(_steps_in(code))
    named = [step for step in steps if step.opcode in dis.hasname]
    imported = [step.argval for step in named if step.opname == "IMPORT_NAME"]
    _require(all(map(_is_pure, imported)))
    for before, step in itertools.pairwise(steps):
        _require(step.opname != "STORE_ATTR" or ("LOAD_FAST" in before.opname and not imported))
    names = {step.argval: None for step in named if step.opname.endswith(("_GLOBAL", "_NAME", "_GLOBALS"))}
    attributes = {step.argval for step in named if step.opname.endswith(("_ATTR", "_METHOD", "IMPORT_FROM"))}
    constants = [step.argval for step in steps if step.opcode in dis.hasconst]
    texts = {text for one in constants for text in (one if type(one) is tuple else [one]) if type(text) is str}
    _require(texts.isdisjoint(_IMPURE_TEXTS))
    attributes |= texts if names.keys() & {"getattr", "hasattr"} else set()
    _require(not any(map(_IMPURE_NAMES.fullmatch, [*attributes, *(step.argval for step in named)])))
    packages = [name.partition(".")[0] for name in imported]
    return _Used(list(names), frozenset(name for name in attributes if not name.startswith("__")), imported + packages)


def _steps_in(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps_in(constant)


@functools.cache
def _is_pure(module: str) -> bool:
    package, *parts = module.split(".")
    is_listed = package in _PURE_PACKAGES or package.removeprefix("_") in _PURE_PACKAGES
    return is_listed and not any(map(_IMPURE_NAMES.fullmatch, parts))


def _require(condition: object) -> None:
    if not condition:
        raise _Impure
