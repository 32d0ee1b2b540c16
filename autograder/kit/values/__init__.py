"""The kinds of value that cross the line. Each file encodes, compares, shows, summarises and copies its own kinds."""

from __future__ import annotations

import numpy as np

from autograder.kit.values import (
    arrays,
    containers,
    exact_numbers,
    frames,
    generators,
    lookalikes,
    pandas_scalars,
    scalars,
    tensors,
    text,
    times,
)
from autograder.kit.values.base import TYPES, copy_value

__all__ = ["TYPES", "copy_value"]

# A class belongs to the first that matches it. numpy's scalars can be subclasses of str, bytes, float and
# integers, and pandas' of Python's dates and durations.
TYPES.register(
    *(times.NumpyTime(np.datetime64, "date"), times.NumpyTime(np.timedelta64, "duration")),
    *(text.Text(), text.Bytes(), arrays.NumpyNumber(), arrays.NumpyScalar(), scalars.Nothing(), scalars.Number()),
    *(arrays.Array(), tensors.Tensor(), containers.Sequence(), containers.Dict(), containers.Set()),
    *(frames.Frame(), frames.Series(), frames.Labels(), pandas_scalars.Missing(), pandas_scalars.Timestamp()),
    *(pandas_scalars.Timedelta(), pandas_scalars.Period(), pandas_scalars.Interval()),
    *(times.Date(), times.Time(), times.Duration(), exact_numbers.Ratio(), exact_numbers.DecimalNumber()),
    *(generators.Generator(), lookalikes.Lookalike()),
)
