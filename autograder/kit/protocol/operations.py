"""What one side may do with an object that lives on the other. Each operation is named after its special method."""

from __future__ import annotations

import contextlib
import copy
import math
import operator
import sys
from collections.abc import Iterator
from typing import Any, Callable

SYMBOLS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "matmul": "@",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "and": "&",
    "or": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
}
_FRAMES_OF_A_CROSSING = 20
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_BUILT_IN: list[Callable[..., Any]] = [getattr, setattr, delattr, iter, next, reversed, len, bool, str, repr, format]
_BUILT_IN += [hash, int, float, complex, abs, round, divmod, math.floor, math.ceil, math.trunc, copy.copy]


def _reflected(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda target, other: function(other, target)


def _exit(target: Any, error: BaseException | None) -> Any:
    return target.__exit__(None if error is None else type(error), error, None)


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{function.__name__: function for function in _BUILT_IN},
    **{name: getattr(operator, f"__{name}__") for name in (*SYMBOLS, *COMPARISONS, *(f"i{s}" for s in SYMBOLS))},
    **{
        name: getattr(operator, name)
        for name in ["neg", "pos", "invert", "index", "contains", "getitem", "setitem", "delitem"]
    },
    **{f"r{name}": _reflected(getattr(operator, f"__{name}__")) for name in SYMBOLS},
    "call": lambda target, /, *args, **kwargs: target(*args, **kwargs),
    "enter": lambda target: target.__enter__(),
    "exit": _exit,
    "deepcopy": copy.deepcopy,
    "vars": lambda target, *name: vars(target)[name[0]] if name else list(vars(target)),
    "instancecheck": _reflected(isinstance),
}
# Every stand-in has its own methods for the others.
SPECIALS = frozenset(OPERATIONS) - {"getattr", "setattr", "delattr", "copy", "deepcopy", "vars"}


def specials_in(classes: tuple[type, ...]) -> tuple[str, ...]:
    """Return the operations for which these classes have a special method, apart from what every object has."""
    methods = {name: method for cls in reversed(classes) if cls is not object for name, method in vars(cls).items()}
    found = {name for name in SPECIALS if methods.get(f"__{name}__") is not None}
    if "getitem" in found:  # Python iterates by index then.
        found |= {"iter", "reversed"} if "len" in found else {"iter"}
    if "eq" in found:
        found.add("hash")
    return tuple(sorted(found))


def special_method(operation: str, send: Callable[..., Any]) -> Callable[..., Any]:
    """Return the method that passes an operation on, as `send(target, operation, operands, keywords)`."""

    def method(target: Any, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        # Neither a traceback nor deepcopy's memo can cross.
        return send(
            target, operation, args[1:2] if operation == "exit" else () if "copy" in operation else args, kwargs
        )

    return method


@contextlib.contextmanager
def room_to_nest() -> Iterator[None]:
    """Keep our own frames from using up the recursion limit when the two sides call each other in turn."""
    sys.setrecursionlimit(sys.getrecursionlimit() + _FRAMES_OF_A_CROSSING)
    try:
        yield
    finally:
        with contextlib.suppress(RecursionError):
            sys.setrecursionlimit(sys.getrecursionlimit() - _FRAMES_OF_A_CROSSING)
