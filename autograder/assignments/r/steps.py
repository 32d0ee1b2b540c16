"""A public check as plain steps, which `laptop/evaluate.R` carries out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


class Untranslatable(BaseException):
    """The check does something that only grading can do. No `except Exception` in a check may swallow this."""


@dataclass(frozen=True, eq=False)
class Term:
    """A value that is known only once the student's code has answered. Each operand is a Term or plain data."""

    operation: str
    operands: tuple[Any, ...]


@dataclass(frozen=True)
class Callback:
    """A function that a check lends. Its arguments go in the slots that `parameters` names."""

    parameters: dict[str, int]
    result: Any


@dataclass(frozen=True)
class Ask:
    """Call a function of the work, or read a variable if `args` is None, and keep the answer in a slot."""

    slot: int
    name: str
    args: tuple[Any, ...] | None
    kwargs: dict[str, Any]
    # If there are any, the call must end in an error of one of these classes, whose message has the pattern.
    raises: tuple[type, ...] = ()
    pattern: str = ""


@dataclass(frozen=True)
class Let:
    """Work out a term, which may fail the check, and keep its value in a slot."""

    slot: int
    term: Term


Step = Ask | Let
