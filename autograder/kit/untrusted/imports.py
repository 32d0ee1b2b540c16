"""Decides what `import` finds and how the work's own modules run. Runs on the confined side."""

from __future__ import annotations

import builtins
import contextlib
import importlib
import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any, Callable

# Python has these before it looks in any folder.
_FIRST = {*sys.builtin_module_names, "abc", "codecs", "encodings", "io", "os", "site", "stat", "autograder"}
# An own module that shares its name with a library lives in this package.
_OWN = "_own"
_STANDARD_LIBRARY = os.path.dirname(os.__file__)


class AfterImport:
    """An import hook that calls `then` with each module that is `wanted`, as soon as it has loaded."""

    def __init__(self, wanted: Callable[[str], bool], then: Callable[[ModuleType], None]) -> None:
        self._wanted, self._then, self._finding = wanted, then, False
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if self._finding or not self._wanted(name):
            return None
        self._finding = True
        try:
            spec: Any = importlib.util.find_spec(name)
        except (ImportError, ValueError, AttributeError):
            return None
        finally:
            self._finding = False
        if spec and spec.has_location:
            run = spec.loader.exec_module

            def run_and_call(module: ModuleType) -> None:
                run(module)
                self._then(module)

            spec.loader.exec_module = run_and_call
        return spec


def adapt_library(name: str, adapt: Callable[[Any], None]) -> None:
    """Change one library now, or as soon as it is loaded."""

    def if_it_fits(module: Any) -> None:
        with contextlib.suppress(AttributeError):  # It is the student's own module of that name.
            adapt(module)

    if name in sys.modules:
        adapt(sys.modules[name])
    else:
        AfterImport(name.__eq__, if_it_fits)


class OwnModules:
    """The work's code gets its own module before a library of that name, and libraries still get each other."""

    def __init__(self, folder: str, entry: str, run: Callable[[ModuleType, str], None]) -> None:
        """`run` runs the text of one of the work's files in its module."""
        self._folder, self._run = folder, run
        self._clashes = dict.fromkeys([*_FIRST, entry.removesuffix(".py")], False)
        self._import, self._import_module = builtins.__import__, importlib.import_module

    def install(self) -> None:
        sys.path.append(self._folder)  # Last, so that it hides nothing from a library.
        sys.path_hooks.insert(0, self._finder)
        package = sys.modules[_OWN] = ModuleType(_OWN)
        package.__path__ = [self._folder]
        vars(builtins)["__import__"], vars(importlib)["import_module"] = self._statement, self._function

    def _finder(self, path: str) -> importlib.machinery.FileFinder:
        real, root = os.path.realpath(path), os.path.realpath(self._folder)
        if not os.path.join(real, "").startswith(os.path.join(root, "")) or not os.path.isdir(real):
            raise ImportError
        run, machinery = self._run, importlib.machinery

        class Source(importlib.machinery.SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run(module, importlib.util.decode_source(self.get_data(self.path)))

        return machinery.FileFinder(
            self._folder + real[len(root) :],  # One spelling, by which the work's code is known.
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (Source, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )

    def _statement(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        # Only compiled libraries pass an empty list.
        if level or fromlist == [] or not self._is_own(name, globals or sys._getframe(1).f_globals):
            return self._import(name, globals, locals, fromlist, level)
        module = self._import(f"{_OWN}.{name}", globals, locals, fromlist, 0)
        return module if fromlist else sys.modules[f"{_OWN}.{name.partition('.')[0]}"]

    def _function(self, name: str, package: str | None = None) -> ModuleType:
        return self._import_module(
            f"{_OWN}.{name}" if self._is_own(name, sys._getframe(1).f_globals) else name, package
        )

    def _is_own(self, name: str, importer: dict[str, Any]) -> bool:
        top = name.partition(".")[0]
        if self._clashes.get(top) is False or not top:
            return False
        home, file = importer.get("__name__"), str(importer.get("__file__"))
        if home in sys.modules and home != "__main__" and not file.startswith(self._folder):
            return False
        if top not in self._clashes:
            self._clashes[top] = self._load_if_it_clashes(top)
        # A file called random.py that imports `random` means the library.
        return self._clashes[top] and not (home == f"{_OWN}.{name}" and "__path__" not in importer)

    def _load_if_it_clashes(self, name: str) -> bool:
        place = os.path.join(self._folder, name)
        if not (os.access(f"{place}.py", os.F_OK) or os.access(os.path.join(place, "__init__.py"), os.F_OK)):
            return False
        spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else importlib.util.find_spec(name)
        if not spec or (spec.origin or "").startswith(self._folder):
            return False
        if spec.origin == "frozen" or (_STANDARD_LIBRARY in str(spec.origin) and "-packages" not in str(spec.origin)):
            # It may be an old exercise that happens to lie beside the work, so the library answers where it cannot.
            self._clashes[name] = True
            try:
                own = self._import_module(f"{_OWN}.{name}")
            except (Exception, SystemExit):
                return False
            vars(own).setdefault("__getattr__", lambda wanted: getattr(self._import_module(name), wanted))
        return True
