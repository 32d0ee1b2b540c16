"""Makes the assignment's modules the student's, for the files of checks that import them.

Those files are imported once, before there is any student. So an imported name starts as a `Deferred`, and gets its
value for each process that runs a student's work.
"""

from __future__ import annotations

import abc
import ast
import contextlib
import copy
import importlib.machinery
import sys
import types
from collections.abc import Iterable, Mapping
from typing import Any, Callable

from autograder.kit.objects.handles import Running, address_of, function_named
from autograder.kit.objects.lending import is_own_module
from autograder.kit.objects.patches import notice_patches
from autograder.kit.protocol.operations import OPERATIONS, SPECIALS, special_method

# For each module that students write, whether each of its names is a function's.
Names = Mapping[str, Mapping[str, bool]]
_SHARED = (types.ModuleType, types.FunctionType, type, staticmethod, classmethod, property)
_NEEDS_A_VALUE = frozenset(
    [
        "iter",
        "next",
        "reversed",
        "len",
        "bool",
        "int",
        "float",
        "complex",
        "index",
        "contains",
        "enter",
        "exit",
        "format",
    ]
)
_EAGER = "eager"


def names_in(files: Mapping[str, bytes]) -> dict[str, dict[str, bool]]:
    """Return the names that the modules in these files define."""
    names: dict[str, dict[str, bool]] = {}
    for file, content in files.items():
        parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
        for end in range(1, len(parts) + 1):
            own = names.setdefault(".".join(parts[:end]), {})
        for node in ast.parse(content).body:
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                own[node.name] = not isinstance(node, ast.ClassDef)
            elif isinstance(node, (ast.Assign, ast.AnnAssign)):
                stored = (n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
                own.update(dict.fromkeys(stored, False))
    return names


def module_at(names: Names, module: str, name: str, *, is_fixture: bool) -> str | None:
    """Return the module that this attribute of a module means, if any. A fixture also reaches the top-level ones."""
    if name in names.get(module, ()):
        return None
    return next((found for found in (f"{module}.{name}", name if is_fixture else "") if found in names), None)


class Deferred:
    """What a file of checks does with the student's names as it is imported, to be done when a check needs it."""

    def __init__(self, label: str, compute: Callable[[], Any], *, is_name: bool = False) -> None:
        vars(self).update(_label=label, _compute=compute, _is_name=is_name, _known=(None, None))

    def _as_argument(self) -> Any:
        __tracebackhide__ = True
        if self._known[0] is not Running.run.program.link:
            value = self._compute()
            vars(self)["_known"] = Running.run.program.link, value
        return self._known[1]

    def _operate(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        __tracebackhide__ = True
        if Running.run:
            return OPERATIONS[operation](*_settled((self, *args)), **_settled(kwargs))
        if operation in ("repr", "str", "hash", "eq", "ne", "instancecheck"):
            plain = {"hash": id(self), "eq": NotImplemented, "ne": NotImplemented, "instancecheck": False}
            return plain.get(operation, self._label)
        if operation in _NEEDS_A_VALUE:
            raise TypeError(f"the value of `{self._label}` differs by student, so use it inside a check or a fixture")
        return Deferred(self._label, lambda: self._operate(operation, args, kwargs))

    def __getattr__(self, name: str) -> Any:
        if not Running.run and (name.startswith("_") or name == "pytestmark"):  # pytest looks for its own marks.
            raise AttributeError(name)
        found = self._operate("getattr", (name,), {})
        if not Running.run:
            vars(found).update(_is_name=self._is_name, _label=f"{self._label}.{name}")
        return found

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._as_argument(), name, value)

    def __mro_entries__(self, bases: tuple[Any, ...]) -> None:
        raise TypeError(f"a class of the checks cannot be derived from `{self._label}`. Define it inside a `probe`")

    def __deepcopy__(self, memo: dict[Any, Any]) -> Any:
        """Become the student's value. One that takes a call waits for its own check, unless the memo is eager."""
        if _EAGER in memo:
            return self._as_argument()
        return Running.run.if_there(self._as_argument, self) if self._is_name else self


for _operation in SPECIALS:
    setattr(Deferred, f"__{_operation}__", special_method(_operation, Deferred._operate))


def _settled(value: Any) -> Any:
    if type(value) in (tuple, dict):
        return {k: _settled(v) for k, v in value.items()} if type(value) is dict else tuple(map(_settled, value))
    return value._as_argument() if type(value) is Deferred else value


class StudentModule(types.ModuleType):
    """One of the student's modules: the fixture `student`, or one that a file of checks imports."""

    def __init__(self, name: str, names: Names, *, is_imported: bool) -> None:
        super().__init__(name)
        vars(self).update(_names=names, _own=names.get(name, {}), _is_imported=is_imported, _functions={}, __path__=[])
        vars(self)["__all__"] = [own for own in self._own if not own.startswith("_")]

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__") or (not Running.run and name not in self._own and name.startswith(("_", "pytest"))):
            raise AttributeError(name)
        if module := module_at(self._names, self.__name__, name, is_fixture=not self._is_imported):
            return StudentModule(module, self._names, is_imported=self._is_imported)
        if not Running.run:
            return Deferred(name, lambda: getattr(self, name), is_name=True)
        path = f"{self.__name__}:{name}"
        if self._own.get(name) and path not in Running.run.program.link.replaced:
            if name not in self._functions:
                self._functions[name] = function_named(path, shares=self._is_imported)
            return self._functions[name]
        return Running.run.get(path, shares=self._is_imported, is_needed=name in self._own or not self._is_imported)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__") or type(value) is StudentModule:
            vars(self)[name] = value
        else:
            Running.run.set(f"{self.__name__}:{name}", value)

    def __delattr__(self, name: str) -> None:
        Running.run.unset(f"{self.__name__}:{name}")

    def _as_argument(self) -> Any:
        return function_named(f"{self.__name__}:", shares=self._is_imported)

    def __repr__(self) -> str:
        return self.__name__ if self._is_imported else "student"

    def __reduce__(self) -> Any:
        raise TypeError(f"a probe cannot use `{self!r}`; it gets the student's module as first argument")


class Imports:
    """Finds the assignment's modules for `import`, and gives the checks' globals fresh values for each process."""

    def __init__(self, names: Names) -> None:
        self.names, self.are_used = names, False
        self._originals: list[tuple[Any, dict[str, Any]]] | None = None
        self._parameters: dict[Any, dict[str, Any]] = {}
        self._memo: dict[Any, Any] = {}

    def install(self) -> None:
        for finder in [finder for finder in sys.meta_path if isinstance(finder, Imports)]:
            sys.meta_path.remove(finder)
        for name in [name for name, module in sys.modules.items() if type(module) is StudentModule]:
            del sys.modules[name]
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        # An assignment called `statistics` must not hide the library.
        if name not in self.names or name.partition(".")[0] in getattr(sys, "stdlib_module_names", ()):
            return None
        self.are_used = True
        notice_patches()
        return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: Any) -> StudentModule:
        return StudentModule(spec.name, self.names, is_imported=True)

    def exec_module(self, module: types.ModuleType) -> None:
        """There is nothing to run here."""

    def renew(self) -> None:
        """Reset the checks' globals and class attributes, and fill in the student's values."""
        if self._originals is None:
            self._originals = [(owner, variables_of(owner)) for owner in _namespaces()]
        self._memo = {}
        for owner, state in self._originals:
            for name, value in state.items():
                setattr(owner, name, _copied(value, self._memo))

    def renew_parameters(self, item: Any) -> None:
        """Do the same for one check's parameters. Raises what the student's code raises in making them."""
        if hasattr(item, "callspec"):
            originals = self._parameters.setdefault(item, dict(item.callspec.params))
            memo = {**self._memo, _EAGER: True}
            item.callspec.params.update({name: _copied(value, memo) for name, value in originals.items()})


def _namespaces() -> Iterable[Any]:
    for name, module in list(sys.modules.items()):
        has_file = type(module) is types.ModuleType and vars(module).get("__file__")
        if has_file and is_module_of_checks(name):
            yield from namespaces_of(module)


def is_module_of_checks(name: str) -> bool:
    """Return whether a module is the checks' own, and no part of the reference."""
    return not name.startswith("_course_") and is_own_module(name)


def namespaces_of(module: types.ModuleType) -> list[Any]:
    """Return a module and its plain classes."""
    kinds = (type, abc.ABCMeta)
    return [module, *(c for c in vars(module).values() if type(c) in kinds and c.__module__ == module.__name__)]


def variables_of(owner: Any) -> dict[str, Any]:
    """Return the data that a module or class holds."""
    return {
        name: value
        for name, value in vars(owner).items()
        if not name.startswith(("__", "@", "_class", "_abc_")) and name != "pytestmark"
        if not issubclass(type(value), _SHARED) and not address_of(value) and not hasattr(type(value), "__get__")
        if not type(value).__module__.startswith(("_pytest", "autograder.kit.checks"))
    }


def _copied(value: Any, memo: dict[Any, Any]) -> Any:
    if type(value) is Deferred:
        return value.__deepcopy__(memo)
    with contextlib.suppress(TypeError, RecursionError, copy.Error):  # A lock or a generator cannot be copied.
        return copy.deepcopy(value, memo)
    return value
