"""Checks what a well-formed message from the confined side claims, and makes its text safe to show."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.kit.errors import printable, shorten
from autograder.kit.protocol import wire
from autograder.kit.protocol.messages import Forbidden, Raised, Reply, Returned, Unsendable

_LONGEST = {"message": 1000, "detail": 1000, "printed": 2000, "text": 360}


def make_printable(message: object) -> None:
    """Spell out the control characters in a message's text, and cut the text short."""
    for name, value in vars(message).items():
        if type(value) is str:
            setattr(message, name, shorten(printable(value[:3000]), _LONGEST.get(name, 100)))


def check_reply(
    reply: Reply, forbid: tuple[str, ...], generators: Sequence[np.random.Generator], objects: Any = None
) -> None:
    """Raise Malformed unless honest code could give this reply. Advance the Generators that the call was given."""
    if isinstance(reply, Returned):
        reply.decode(objects)
    elif isinstance(reply, Raised):
        builtin_exception(reply.error)
        reply.decode(objects)
    elif isinstance(reply, Forbidden) and reply.rule not in forbid:
        raise wire.Malformed("no such rule")
    elif isinstance(reply, Unsendable) and reply.reason not in wire.UNSENDABLE:
        raise wire.Malformed("no such reason")
    if reply.states:
        if type(states := wire.decode(reply.states)) is not list:
            raise wire.Malformed("not a list of states")
        for generator, state in zip(generators, states):
            _advance(generator, state)


def builtin_exception(name: str) -> type[BaseException]:
    kind = getattr(builtins, name, None)
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        raise wire.Malformed("not a built-in exception")
    return kind


def _advance(generator: np.random.Generator, state: Any) -> None:
    """Drawing numbers never changes a stream's increment. Changing it could make the check's later inputs trivial."""
    before: Any = generator.bit_generator.state
    wire.set_state(generator, state)
    if state["state"].get("inc") != before["state"].get("inc"):
        generator.bit_generator.state = before
