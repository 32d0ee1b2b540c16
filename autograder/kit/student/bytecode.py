"""Keeps the checker's modules compiled between runs. Python itself compiles a module from a zip at every import."""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
import zipimport
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import MAGIC_NUMBER, source_hash, spec_from_file_location
from types import CodeType
from typing import cast


def keep_compiled(archive: str) -> None:
    """Import the further modules of this zip through a cache in the `__pycache__` beside it."""
    sys.meta_path.insert(0, _Finder(zipimport.zipimporter(archive)))


class _Finder:
    def __init__(self, archive: zipimport.zipimporter) -> None:
        self._zip = archive

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if isinstance(path, list) and path and path[0].startswith(self._zip.archive):
            stem = os.path.join(path[0], name.rpartition(".")[2])
            for file in (f"{stem}.py", os.path.join(stem, "__init__.py")):
                with contextlib.suppress(OSError):
                    loader = _Loader(name, file, self._zip.get_data(file), os.path.dirname(self._zip.archive))
                    return spec_from_file_location(name, file, loader=loader)
        return None


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, source: bytes, folder: str) -> None:
        super().__init__(name, path)
        self._source = source
        self._kept = os.path.join(folder, "__pycache__", "checker", f"{name}.{sys.implementation.cache_tag}.pyc")

    def get_data(self, path: str) -> bytes:
        return self._source

    def get_code(self, fullname: str) -> CodeType:
        # Code holds its file's path, so a folder that was moved is compiled again.
        stamp = MAGIC_NUMBER + source_hash(os.fsencode(self.path) + self._source)
        with contextlib.suppress(OSError, EOFError, ValueError, TypeError), open(self._kept, "rb") as file:
            if file.read(len(stamp)) == stamp:
                return cast(CodeType, marshal.loads(file.read()))
        code = compile(self._source, self.path, "exec", dont_inherit=True, optimize=0)
        self.set_data(self._kept, stamp + marshal.dumps(code))  # It writes in one step, or silently not at all.
        return code
