"""The kinds of value that cross the line. Each file encodes, compares, shows, summarises and copies its own kinds."""

from __future__ import annotations

from autograder.kit.values import arrays, containers, generators, lookalikes, scalars, tensors, text
from autograder.kit.values.base import TYPES, copy_value

__all__ = ["TYPES", "copy_value"]

# A class belongs to the first that matches it. numpy's scalars can be subclasses of str, bytes and float.
TYPES.register(
    *(text.Text(), text.Bytes(), arrays.NumpyNumber(), arrays.NumpyScalar(), scalars.Nothing(), scalars.Number()),
    *(arrays.Array(), tensors.Tensor(), containers.Sequence(), containers.Dict(), containers.Set()),
    *(generators.Generator(), lookalikes.Lookalike()),
)
