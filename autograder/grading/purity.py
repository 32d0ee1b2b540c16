"""Finds what checks depend on besides their seed and the answers that they get. Lives in a worker process.

That is the data which their code can reach. Code is not pure if it can reach a clock, leave something behind in a file
or a library, or use anything unknown.
"""

from __future__ import annotations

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
from types import CodeType, FunctionType, ModuleType
from typing import Any

from autograder.kit.objects.handles import address_of
from autograder.kit.objects.imports import StudentModule
from autograder.kit.work import Work

# Given the same seed, the functions of these packages give the same results.
_PURE_PACKAGES = """
    autograder builtins copyreg pytest _pytest numpy torch pandas scipy sklearn __future__ typing types abc enum
    dataclasses math cmath statistics fractions decimal numbers random itertools functools operator _operator
    collections heapq bisect copy re string textwrap unicodedata json csv pathlib datetime
""".split()  # noqa: SIM905
# But for these, which read a clock, write a file, change a library's settings or hide a name.
_IMPURE_NAMES = re.compile(
    r"""(utc)?now | today | benchmark
    | open | write\w* | save\w* | dump | tofile | memmap | touch | mkdir | unlink | rename | ExcelWriter
    | to_(csv|json|pickle|parquet|feather|excel|hdf|sql|stata|html|latex|markdown|string|xml)
    | (re)?set_(?!index)\w+ | set(err\w*|context|bufsize) | getcontext | use_\w+ | register\w* | options | backends
    | eval | exec | globals | vars | __dict__ | __import__ | [sd]e[tl]attr""",
    re.VERBOSE,
)
_MOST_BYTES = 2**20


class _Impure(Exception):
    """The code can reach something that pickle does not show."""


def state_of(roots: Any, folder: Path) -> bytes | None:
    """Return a hash of all the data that these can reach through the code in `folder`, or None if they are not pure."""
    sink = _Sink()
    try:
        _Walker(sink, os.path.join(folder, "")).dump(roots)
    except Exception:  # Each kind of object refuses to be pickled in its own way.
        return None
    return sink.hash.digest()


def mentions(work: Work, pattern: str) -> bool:
    """Return whether any file of a reference matches one of its Dialect's patterns."""
    return any(re.search(pattern, content.decode(errors="replace")) for content in work.files.values())


class _Sink:
    def __init__(self) -> None:
        self.hash, self._size = hashlib.sha256(), 0

    def write(self, content: Any) -> None:
        self._size += memoryview(content).nbytes
        if self._size > _MOST_BYTES:
            raise _Impure
        self.hash.update(content)


class _Walker(pickle.Pickler):
    """Pickles the course's own code as the values that it names. Nobody loads the result."""

    def __init__(self, sink: _Sink, folder: str) -> None:
        super().__init__(sink, protocol=5)
        self._folder = folder

    def reducer_override(self, value: Any) -> Any:
        if address := address_of(value):
            _require(address.name)
            return str, (address.name,)
        if isinstance(value, ModuleType):
            is_own = self._is_own(vars(value))
            _require(is_own or type(value) is StudentModule or _is_pure(value.__name__))
            return str, (value.__name__,), _names_in(value) if is_own else None
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            attributes = {name: held for name, held in vars(value).items() if name != "pytestmark"}
            held = self._globals_of(value), cells, value.__defaults__, value.__kwdefaults__, attributes
            return str, (id(value.__code__),), held
        if isinstance(value, (staticmethod, classmethod, property)):
            return str, (), (value.fget, value.fset) if isinstance(value, property) else value.__func__
        home = getattr(value, "__module__", None) or "builtins"
        if isinstance(value, type) and not _is_pure(home):
            _require(self._is_own(vars(sys.modules[home])))
            members = [member for member in vars(value).values() if isinstance(member, FunctionType)]
            return str, (value.__name__,), (value.__bases__, members, _names_in(value))
        # pickle writes a cache or a compiled function as its name alone.
        name = getattr(value, "__name__", "") if callable(value) else ""
        _require(not hasattr(type(value), "cache_info") and not _IMPURE_NAMES.fullmatch(name))
        _require(_is_pure(home) or not name)
        return NotImplemented

    def _is_own(self, namespace: dict[str, Any]) -> bool:
        file = str(namespace.get("__file__") or next(iter(namespace.get("__path__") or [""])))
        return file.startswith(self._folder) and "-packages" not in file[len(self._folder) :]

    def _globals_of(self, function: FunctionType) -> dict[str, Any]:
        namespace = function.__globals__
        if not self._is_own(namespace):
            _require(_is_pure(namespace["__name__"]) and not _IMPURE_NAMES.fullmatch(function.__name__))
            return {}
        names, attributes = _names_used(function.__code__)
        held = {name: namespace[name] for name in names if name in namespace}
        # Checks may keep their data on a library, as in `pytest.shared`.
        modules = {name: vars(value) for name, value in held.items() if type(value) is ModuleType}
        on_modules = {f"{name}.{a}": own[a] for name, own in modules.items() for a in attributes if a in own}
        return held | {name: v for name, v in on_modules.items() if not (callable(v) or isinstance(v, ModuleType))}


def _names_in(owner: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(owner).items() if not name.startswith("__")}


@functools.lru_cache(maxsize=4096)
def _names_used(code: CodeType) -> tuple[list[str], list[str]]:
    """Return the globals and the attributes that some code names. It may set attributes of its local variables only."""
    steps = list(_steps_in(code))
    named = [step for step in steps if step.opcode in dis.hasname]
    imported = [step.argval for step in named if step.opname == "IMPORT_NAME"]
    _require(all(map(_is_pure, imported)) and not any(_IMPURE_NAMES.fullmatch(step.argval) for step in named))
    for before, step in itertools.pairwise(steps):
        _require(step.opname != "STORE_ATTR" or ("LOAD_FAST" in before.opname and not imported))
    names = {step.argval: None for step in named if step.opname.endswith(("_GLOBAL", "_NAME", "_GLOBALS"))}
    return list(names), sorted({step.argval for step in named if step.opname in ("LOAD_ATTR", "LOAD_METHOD")})


def _steps_in(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps_in(constant)


def _is_pure(module: str) -> bool:
    return module.partition(".")[0] in _PURE_PACKAGES


def _require(condition: object) -> None:
    if not condition:
        raise _Impure
