"""Reads what the confined side says, and believes none of it unchecked."""

from __future__ import annotations

import builtins
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.kit.errors import printable, shorten
from autograder.kit.protocol import wire


@dataclass(frozen=True)
class Reply:
    """`kind` is returned, raised (type, message), unsendable (reason, message), missing or forbidden."""

    kind: str
    payload: Any
    line: int | None
    # The payload as it came, from which a copy can be made that no check has changed.
    message: bytes


def read_reply(reply: bytes, generators: list[np.random.Generator], forbid: tuple[str, ...], lines: int) -> Reply:
    """Also advances the Generators that the call was given. Raises Malformed."""
    kind, line, states, message = _opened(reply)
    payload = _checked_payload(kind, wire.decode(message), forbid)
    for generator, state in zip(generators, states):
        _advance(generator, state)
    return Reply(kind, payload, line if 1 <= line <= lines else None, message)


def builtin_exception(name: str) -> type[BaseException]:
    kind = getattr(builtins, name, None)
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        raise wire.Malformed("not a built-in exception")
    return kind


def shaped(message: Any, *types: Any) -> tuple[Any, ...]:
    if type(message) is not tuple or len(message) != len(types) or not all(map(isinstance, message, types)):
        raise wire.Malformed("unexpected message")
    return message


def _opened(reply: bytes) -> tuple[str, int, list[Any], bytes]:
    if len(reply) < wire.REPLY.size or reply[0] >= len(wire.REPLY_KINDS):
        raise wire.Malformed("unexpected message")
    kind, line, size = wire.REPLY.unpack_from(reply)
    end = wire.REPLY.size + size
    (states,) = shaped((wire.decode(reply[wire.REPLY.size : end]),), list) if size else ([],)
    return wire.REPLY_KINDS[kind], line, states, reply[end:]


def _checked_payload(kind: str, payload: Any, forbid: tuple[str, ...]) -> Any:
    if kind == "returned" or (kind == "forbidden" and isinstance(payload, str) and payload in forbid):
        return payload
    if kind == "missing" and isinstance(payload, str):
        return shorten(printable(payload), 100)
    label, text = shaped(payload, str, str)
    if kind == "raised":
        builtin_exception(label)
    elif kind != "unsendable" or label not in (wire.TOO_LARGE, wire.TOO_DEEP, wire.NOT_DATA):
        raise wire.Malformed("unexpected message")
    return label, shorten(printable(text), 1000)


def _advance(generator: np.random.Generator, state: Any) -> None:
    """Drawing numbers never changes a stream's increment. Changing it could make the check's later inputs trivial."""
    before: Any = generator.bit_generator.state
    wire.set_state(generator, state)
    if state["state"].get("inc") != before["state"].get("inc"):
        generator.bit_generator.state = before
