"""Encodes the values of one column or index of pandas with their dtype, and the index itself.

Only numpy's raw bytes, UTF-8 and our own nodes cross. Each object is built with pandas' public constructors.
"""

from __future__ import annotations

import re
import sys
from typing import Any

import numpy as np

from autograder.kit.values.arrays import Array
from autograder.kit.values.containers import well_hashed
from autograder.kit.values.costs import spend
from autograder.kit.values.encoding import MAX_DEPTH, TOO_DEEP, TOO_LARGE, Decoder, Encoder, Unsendable
from autograder.kit.values.pandas_scalars import FREQUENCY, UNITS, pandas, period, showable
from autograder.kit.values.times import decode_zone, encode_zone

_ARRAY = Array()
# To build one of pandas' objects takes as long as to decode this many items of a list.
OBJECT_ITEMS = 40
_TEXT_BYTES = 16
_MOST_LABEL_BYTES = 4096
_EVEN_STEP = re.compile(r"-?\d*(D|h|min|s|ms|us|ns)")
_MOST_CALENDAR_STEPS = 10_000


def encode_values(holder: Any, encoder: Encoder, depth: int) -> list[Any]:
    """Return the node of the values in a Series, a flat Index or one of pandas' arrays."""
    pd, dtype, values = pandas(), holder.dtype, getattr(holder, "array", holder)
    _enter(encoder, depth)

    def raw(array: Any) -> Any:
        return _ARRAY.encode(array.astype(array.dtype.newbyteorder("="), copy=False), encoder, depth)

    if isinstance(dtype, np.dtype) and dtype.kind in "biufcmM":
        return ["numpy", raw(np.asarray(values))]
    if isinstance(dtype, pd.DatetimeTZDtype):
        return ["zoned", raw(np.asarray(values.tz_convert(None))), encode_zone(dtype.tz)]
    if isinstance(dtype, pd.PeriodDtype):
        return ["periods", raw(values.asi8), values.freqstr]
    if isinstance(dtype, pd.IntervalDtype):
        return [
            "intervals",
            *(encode_values(end, encoder, depth + 1) for end in (values.left, values.right)),
            values.closed,
        ]
    if isinstance(dtype, pd.CategoricalDtype):
        _pay_for_categories(encoder, dtype.categories)
        return [
            "categories",
            raw(values.codes),
            encode_index(dtype.categories, encoder, depth + 1),
            bool(dtype.ordered),
        ]
    if isinstance(values, (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)):
        return ["nullable", raw(values.to_numpy(dtype.numpy_dtype, na_value=dtype.type(0))), raw(values.isna())]
    if isinstance(dtype, pd.SparseDtype):
        spend(encoder, size=len(values))
        return encode_values(pd.Series(values.to_dense()), encoder, depth)
    cells = np.asarray(values, dtype=object)
    if isinstance(dtype, pd.StringDtype):
        missing = np.asarray(values.isna())
        mask, texts = raw(missing), _encode_cells(cells[~missing].tolist(), encoder, depth)
        spend(encoder, size=_TEXT_BYTES * int(missing.sum()))
        return ["strings", mask, texts, dtype.na_value is pd.NA, dtype.storage == "python"]
    return ["objects", _encode_cells(cells.tolist(), encoder, depth)]


def decode_values(node: Any, decoder: Decoder, depth: int) -> Any:
    """Return a flat array of numpy or pandas."""
    pd = pandas()
    _enter(decoder, depth)
    tag, first, *rest = node
    if tag == "numpy":
        values = _flat(first, "biufcmM", decoder)
        return _showable_ends(pd.array(values)) if values.dtype.kind in "mM" else values
    if tag == "zoned":
        return _showable_ends(pd.array(_flat(first, "M", decoder)).tz_localize("UTC").tz_convert(decode_zone(*rest)))
    if tag == "periods":
        ordinals = _flat(first, "i", decoder).astype(np.int64)
        known = ordinals[ordinals != np.iinfo(np.int64).min]
        ends = [period(pd, int(ordinal), *rest) for ordinal in (known.min(initial=0), known.max(initial=0))]
        return pd.arrays.PeriodArray(ordinals, dtype=pd.PeriodDtype(ends[0].freq))
    if tag == "intervals":
        right, closed = rest
        return pd.arrays.IntervalArray.from_arrays(
            *(decode_values(end, decoder, depth + 1) for end in (first, right)), closed
        )
    if tag == "categories":
        codes, categories = _flat(first, "i", decoder), decode_index(rest[0], decoder, depth + 1)
        _pay_for_categories(decoder, categories)
        return pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype(categories, rest[1] is True))
    if tag == "nullable":
        values, missing = _flat(first, "biuf", decoder), _flat(rest[0], "b", decoder)
        name = {"b": "BooleanArray", "f": "FloatingArray"}.get(values.dtype.kind, "IntegerArray")
        nullable = getattr(pd.arrays, name)(values, missing)
        showable(nullable.dtype)
        return nullable
    if tag == "strings":
        texts, has_na, is_python = rest
        missing, present = _flat(first, "b", decoder), _decode_cells(texts, decoder, depth)
        spend(decoder, size=_TEXT_BYTES * int(missing.sum()))
        if len(present) != len(missing) - missing.sum() or not set(map(type, present)) <= {str}:
            raise ValueError("not text")
        cells = np.full(len(missing), None)
        cells[~missing] = present
        options = {} if has_na else {"na_value": np.nan}
        return pd.array(cells, dtype=pd.StringDtype("python" if is_python else None, **options))
    if tag == "objects":
        return _decode_cells(first, decoder, depth)
    raise ValueError("unknown kind of column")


def encode_index(index: Any, encoder: Encoder, depth: int, rows: int | None = None) -> list[Any]:
    """Return the node of an Index. `rows` is the length of the values that it labels, if there are any."""
    pd = pandas()
    _enter(encoder, depth)
    names = encoder.container("list", list(index.names), depth)
    if isinstance(index, pd.RangeIndex):
        spend(encoder, len(index) if rows is None else 0)
        return ["range", names, encoder.container("list", [index.start, index.stop, index.step], depth)]
    if not isinstance(index, pd.MultiIndex):
        return ["flat", names, encode_values(index, encoder, depth + 1), _frequency(index, encoder)]
    levels = [
        [encode_index(small_labels(level), encoder, depth + 1), _ARRAY.encode(codes, encoder, depth)]
        for level, codes in zip(index.levels, index.codes)
    ]
    return ["levels", names, levels]


def decode_index(node: Any, decoder: Decoder, depth: int, rows: int | None = None) -> Any:
    pd = pandas()
    _enter(decoder, depth)
    tag, names, body, *rest = node
    names = decoder.children(names, depth)
    if tag == "range":
        steps = range(*decoder.children(body, depth))
        if max(abs(steps.start), abs(steps.stop), abs(steps.step)) >= 2**63:
            raise ValueError("range too wide")
        spend(decoder, len(steps) if rows is None else 0)
        index = pd.RangeIndex(steps.start, steps.stop, steps.step)
    elif tag == "flat":
        values = decode_values(body, decoder, depth + 1)
        index = pd.Index(values, dtype=values.dtype, tupleize_cols=False)
        if rest[0] is not None:
            if not _pay_for_frequency(decoder, rest[0], len(index)):
                raise ValueError("not a frequency")
            index = (pd.DatetimeIndex if index.dtype.kind == "M" else pd.TimedeltaIndex)(index, freq=rest[0])
    elif tag == "levels":
        pairs = [(decode_index(level, decoder, depth + 1), _flat(codes, "i", decoder)) for level, codes in body]
        for level, codes in pairs:
            if small_labels(level).nlevels > 1 or len(codes) != len(pairs[0][1]):
                raise ValueError("not a level")
            if len(codes) and not -1 <= codes.min() <= codes.max() < len(level):
                raise ValueError("no such label")
        # pandas' own check hashes the labels, which takes quadratic time for labels that were made to collide.
        index = pd.MultiIndex([pair[0] for pair in pairs], [pair[1] for pair in pairs], verify_integrity=False)
    else:
        raise ValueError("unknown kind of index")
    if rows is not None and len(index) != rows:
        raise ValueError("labels without values")
    index.names = names
    return index


def _enter(coder: Encoder | Decoder, depth: int) -> None:
    if depth >= MAX_DEPTH:
        raise Unsendable(TOO_DEEP)
    spend(coder, OBJECT_ITEMS)


def _flat(node: Any, kinds: str, decoder: Decoder) -> Any:
    values = _ARRAY.decode(node, decoder, 0)
    kind = values.dtype.kind
    if values.ndim != 1 or kind not in kinds or not values.dtype.isnative:
        raise ValueError("not a column")
    if kind in "mM" and np.datetime_data(values.dtype) not in [(unit, 1) for unit in UNITS]:
        raise ValueError("not a unit of pandas")
    return values.view(np.uint8) != 0 if kind == "b" else values


def _showable_ends(times: Any) -> Any:
    if len(known := times.dropna()):
        showable(known.take([known.argmin(), known.argmax()]).tolist())
    return times


def _encode_cells(cells: list[Any], encoder: Encoder, depth: int) -> list[Any]:
    """Text goes as one run of bytes, which is several times quicker than a node for each cell."""
    if set(map(type, cells)) == {str}:
        spend(encoder, size=_TEXT_BYTES * len(cells) + sum(map(len, cells)))
        joined = "\0".join(cells)
        if joined.count("\0") == len(cells) - 1:
            encoder.buffers.append(raw := joined.encode(errors="surrogatepass"))
            encoder.reserve(len(raw) - len(joined))
            return ["joined", len(raw)]
    return encoder.container("list", cells, depth)


def _decode_cells(node: Any, decoder: Decoder, depth: int) -> Any:
    if node[0] == "joined":
        joined = str(decoder.take(node[1]), "utf-8", "surrogatepass")
        spend(decoder, size=_TEXT_BYTES * (joined.count("\0") + 1))
        cells = joined.split("\0")
    else:
        cells = decoder.children(node, depth)
    return np.fromiter(cells, object, len(cells))


def _frequency(index: Any, encoder: Encoder) -> str | None:
    pd = pandas()
    if not isinstance(index, (pd.DatetimeIndex, pd.TimedeltaIndex)) or index.freq is None:
        return None
    name = str(index.freqstr)
    try:
        is_whole = pd.tseries.frequencies.to_offset(name) == index.freq
    except ValueError:
        return None
    return name if is_whole and _pay_for_frequency(encoder, name, len(index)) else None


def _pay_for_frequency(coder: Encoder | Decoder, name: str, length: int) -> bool:
    """Return whether a frequency can cross. pandas checks one that follows the calendar a step at a time."""
    if not FREQUENCY.fullmatch(name) or re.match(r"-?\d*(c|bh)", name.lower()):
        return False
    if not _EVEN_STEP.fullmatch(name):
        if length > _MOST_CALENDAR_STEPS:
            return False
        spend(coder, 10 * length)
    return True


def small_labels(labels: Any) -> Any:
    """Return labels, unless one cannot be hashed or is large. Many rows can share it, and each is compared."""

    def size(label: Any) -> int:
        parts = sum(map(size, label)) if isinstance(label, (tuple, frozenset)) else 0
        return 0 if isinstance(label, str) else sys.getsizeof(label) + parts + 8

    if labels.dtype == object and labels.nlevels == 1 and set(map(type, cells := labels.tolist())) != {str}:
        if max(map(size, cells), default=0) > _MOST_LABEL_BYTES:
            raise Unsendable(TOO_LARGE)
        hash(tuple(well_hashed(cells)))
    return labels


def _pay_for_categories(coder: Encoder | Decoder, categories: Any) -> None:
    """pandas hashes categories that are out of order, and numbers can be made to collide."""
    if small_labels(categories).nlevels > 1:
        spend(coder, len(categories) ** 2 // 100)
    elif categories.dtype != object and not isinstance(categories.dtype, pandas().StringDtype):
        keys = getattr(categories, "left", categories)
        if not (np.all(keys[1:] > keys[:-1]) and keys.is_monotonic_increasing):
            spend(coder, len(categories) ** 2 // 1000)
