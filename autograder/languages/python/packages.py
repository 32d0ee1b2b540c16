"""Says whether Python has a name that a rule forbids."""

from __future__ import annotations

import builtins
import importlib.util
import inspect
import itertools
import pkgutil
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from autograder.kit.rules import CONSTRUCTS

_ALIASES = {"F": "torch.nn.functional", "nn": "torch.nn", "pd": "pandas", "plt": "matplotlib.pyplot", "sp": "scipy"}
# Where a function that is given without its module is looked for.
_HOMES = ("math", "statistics", "itertools", "collections", "str", "list", "numpy", "numpy.linalg", "scipy.special")
_IMMUTABLE_TYPE = 1 << 8


def has_name(name: str) -> bool:
    """Return whether this is an installed function, class or module that can be forbidden."""
    return _is_installed(name.partition(".")[0]) and not why_idle(name)


def why_idle(name: str) -> str | None:
    """Return what keeps this entry from having any effect, if anything."""
    first, _, rest = name.partition(".")
    if not _is_installed(first):
        return _why_no_package(first, rest)
    value, owner = _resolved(name), _resolved(name.rpartition(".")[0] or name)
    if value is None:
        return "does not exist. Check its spelling"
    if not (callable(value) or inspect.ismodule(value)):
        return "is a value. Only functions, classes and modules can be forbidden"
    if inspect.isclass(owner) and owner is not value and owner.__flags__ & _IMMUTABLE_TYPE:
        return "is a method of a class that is written in C, and those cannot be watched"
    return None


def _why_no_package(first: str, rest: str) -> str | None:
    """A package that is not installed here is still forbidden on the laptops that have it, so only slips are named."""
    if rest:
        installed = [module.name for module in pkgutil.iter_modules() if abs(len(module.name) - len(first)) < 2]
        homes = [_ALIASES[first]] if first in _ALIASES else get_close_matches(first, installed, cutoff=0.75)
        meant: Iterator[str] = (f"{home}.{rest}" for home in homes if first in _ALIASES or _resolved(f"{home}.{rest}"))
    else:
        meant = itertools.chain(
            get_close_matches(first, [*dir(builtins), *CONSTRUCTS], cutoff=0.85),
            (f"{home}.{first}" for home in _HOMES if callable(_resolved(f"{home}.{first}"))),
        )
    return next((f"does not exist. Perhaps you mean `{name}`" for name in meant), None)


def _resolved(name: str) -> Any:
    try:
        return pkgutil.resolve_name(f"builtins.{name}" if hasattr(builtins, name.partition(".")[0]) else name)
    except (ImportError, AttributeError, ValueError):
        return None


def _is_installed(name: str) -> bool:
    return hasattr(builtins, name) or bool(importlib.util.find_spec(name))
