"""numpy's random Generators. One crosses as its state, and keeps its identity within a message."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from autograder.kit.values.base import Printer, ValueType
from autograder.kit.values.encoding import MAX_DEPTH, Decoder, Encoder, Malformed

_BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")


class Generator(ValueType):
    tags = ("generator",)

    def matches(self, cls: type) -> bool:
        return issubclass(cls, np.random.Generator)  # Not in `classes`, as numpy imports `random` on first use.

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        if value not in encoder.generators:
            encoder.generators.append(value)
        return ["generator", encoder.generators.index(value), encoder.node(value.bit_generator.state, depth + 1)]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        if depth >= MAX_DEPTH:
            raise ValueError("too deep")
        index, state = node[1], decoder.value(node[2], depth + 1)
        if index == len(decoder.generators):
            if type(state) is not dict or state["bit_generator"] not in _BIT_GENERATORS or index >= 1000:
                raise ValueError("unknown kind of generator")
            # Seeded from the state, so that `spawn` repeats too without the original seed crossing the line.
            seed = list(Encoder([]).message(state["state"])[-64:])
            generator = np.random.Generator(getattr(np.random, state["bit_generator"])(seed))
            set_state(generator, state)
            decoder.generators.append(generator)
        return decoder.generators[index]

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return f"np.random.default_rng({_seeds().get(str(value.bit_generator.state), '')})"


@functools.cache
def _seeds() -> dict[str, int]:
    """Return the state that each small seed gives. No short code makes a Generator in any other state."""
    return {str(np.random.PCG64(seed).state): seed for seed in range(128)}


def set_state(generator: np.random.Generator, state: Any) -> None:
    """Give a Generator a state from the other side. numpy uses the positions in it as indices, unchecked."""
    try:
        if not (0 <= state["state"].get("pos", 0) <= 624 and 0 <= state.get("buffer_pos", 0) <= 4):
            raise ValueError("position out of range")
        generator.bit_generator.state = state
    except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError) as error:
        raise Malformed(str(error)[:200]) from None
