"""Puts an edited definition into the loaded work, so that one process can try many edits."""

from __future__ import annotations
import __future__

import sys
from types import FunctionType, ModuleType


def redefine(entry: ModuleType, module_name: str, name: str, source: str) -> None:
    """Run the source of one definition in its module. The empty name is the entry's."""
    module = sys.modules[module_name] if module_name else entry
    old = vars(module).get(name)
    exec(compile(source, str(module.__file__), "exec", __future__.annotations.compiler_flag, True), vars(module))
    new = vars(module)[name]
    if isinstance(old, FunctionType) and isinstance(new, FunctionType) and not (old.__closure__ or new.__closure__):
        old.__code__, old.__defaults__ = new.__code__, new.__defaults__  # Other modules may have imported it.
        vars(module)[name] = old
