"""The format of data that crosses the line: a JSON tree, then the raw bytes of its arrays in order.

JSON's own scalars stand for themselves. Anything else is a list that starts with a tag, which a file in
`kit/values` defines, or with "object" for what an `objects` argument encodes. `decode` treats its input as hostile.
"""

from __future__ import annotations

import functools
import json
import struct
from typing import Any

import numpy as np

from autograder.kit.values.encoding import (
    LENGTH,
    MAX_BYTES,
    MAX_DEPTH,
    MAX_ITEMS,
    MAX_TREE_BYTES,
    NOT_DATA,
    TOO_DEEP,
    TOO_LARGE,
    UNSENDABLE,
    Decoder,
    Encoder,
    Malformed,
    Unsendable,
)
from autograder.kit.values.generators import set_state

__all__ = ["LENGTH", "MAX_BYTES", "MAX_DEPTH", "MAX_ITEMS", "Malformed", "decode", "encode", "set_state"]
__all__ += ["NOT_DATA", "TOO_DEEP", "TOO_LARGE", "Unsendable", "UNSENDABLE"]


def encode(
    value: Any, generators: list[np.random.Generator] | None = None, *, keep_grad: bool = False, objects: Any = None
) -> bytes:
    """Return the bytes of a value. Each numpy Generator in it is added to `generators`.

    Arguments keep `requires_grad`. Answers lose it, so that a check can hand them to numpy.
    """
    return Encoder([] if generators is None else generators, keep_grad, objects).message(value)


def decode(message: bytes, generators: list[np.random.Generator] | None = None, *, objects: Any = None) -> Any:
    """Return a new value from bytes. Each numpy Generator in it is added to `generators`."""
    try:
        end = LENGTH.size + LENGTH.unpack_from(message)[0]
        if len(message) > MAX_BYTES or end > min(len(message), MAX_TREE_BYTES + LENGTH.size):
            raise ValueError("wrong length")
        decoder = Decoder(memoryview(message)[end:], [] if generators is None else generators, objects)
        text = message[LENGTH.size : end]
        value = decoder.value(_small_tree(text) if len(text) < 300 else _tree(text), 0)
        if decoder.rest:
            raise ValueError("bytes left over")
    except (ValueError, TypeError, LookupError, ArithmeticError, RuntimeError, struct.error) as error:
        raise Malformed(str(error)[:200]) from None
    return value


def _small_int(digits: str) -> int:
    if len(digits) > 20:
        raise ValueError("a long integer must be tagged")
    return int(digits)


_load, _load_carefully = json.JSONDecoder().decode, json.JSONDecoder(parse_int=_small_int).decode
_ONLY_DIGITS = bytes(ord("0") if byte in b"0123456789" else ord(" ") for byte in range(256))


def _tree(text: bytes) -> Any:
    """To look at each integer is slow, and needless unless some run of digits is long."""
    return (_load_carefully if b"0" * 20 in text.translate(_ONLY_DIGITS) else _load)(text.decode())


# Arrays of one shape have one tree, and a check sends many. Decoding never changes a tree.
_small_tree = functools.lru_cache(maxsize=512)(_tree)
