"""Imports the reference on the trusted side, under private names, since its own names are the student's there."""

from __future__ import annotations

import builtins
import importlib
import importlib.machinery
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.kit.files import digest_of
from autograder.kit.work import module_name


class Reference:
    """`files` are the modules that import each other here: those that students write, and mistakes.py."""

    def __init__(self, folder: Path, files: Mapping[str, bytes]) -> None:
        self._folder, self._files = folder, files
        self._package = f"_course_{digest_of({**files, '': bytes(folder)})[:8]}"
        self._modules = {module_name(file): file for file in files if file.endswith(".py")}
        self._tops = {name.partition(".")[0] for name in self._modules} - sys.stdlib_module_names
        # The modules so far, which hold all of the reference's state.
        self.loaded: list[ModuleType] = []
        sys.meta_path.insert(0, self)

    def module(self, name: str) -> ModuleType:
        return importlib.import_module(f"{self._package}.{name}")

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        package, _, own = name.partition(".")
        is_package = not own or any(other.startswith(f"{own}.") for other in self._modules)
        is_package |= self._modules.get(own, "").endswith("__init__.py")
        if package == self._package and (is_package or own in self._modules):
            return importlib.machinery.ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if file := self._modules.get(module.__name__.partition(".")[2]):
            path = str(self._folder / file)
            vars(module).update(__file__=path, __builtins__={**vars(builtins), "__import__": self._import})
            exec(compile(self._files[file], path, "exec", dont_inherit=True), vars(module))
            if file != "mistakes.py" and sys.modules.get(module.__name__) is module:
                self.loaded.append(module)

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if level or (top := name.partition(".")[0]) not in self._tops:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{self._package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{top}"]
