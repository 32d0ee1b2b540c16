"""Dates, times and durations of Python and numpy, and time zones."""

from __future__ import annotations

import datetime as dt
import re
from typing import Any, Callable

import numpy as np

from autograder.kit.causes import Cause
from autograder.kit.values.arrays import NumpyScalar
from autograder.kit.values.base import TYPES, Between, Difference, Printer, ValueType, unequal
from autograder.kit.values.encoding import Decoder, Encoder

# With no dot and no leading slash, a name cannot lead out of the database of zones.
_ZONE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_+-]{0,30}(/[A-Za-z0-9_+-]{1,30}){0,3}")
_MICROSECOND = dt.timedelta(microseconds=1)
_EPOCH = dt.date(1970, 1, 1).toordinal()
_DAY = 86_400 * 10**9
_NANOSECONDS = {"W": 7 * _DAY, "D": _DAY, "h": _DAY // 24, "m": 60 * 10**9, "s": 10**9, "ms": 10**6, "us": 1000}


def encode_zone(zone: Any, moment: Any = None) -> Any:
    """Return a zone's name, or else its offset in microseconds and its label. A naive value has None."""
    if zone is None:
        return None
    offset = zone.utcoffset(None) if moment is None else moment.utcoffset()
    # These are the names that zoneinfo, pytz and dateutil keep.
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or getattr(zone, "_filename", "")
    name = str(name).rpartition("zoneinfo/")[2]
    try:
        named = decode_zone(name) if name else None
        if named and (moment is None or named.utcoffset(_wall_clock(moment)) == offset):
            return name
    except (ValueError, LookupError):
        pass
    offset = offset or dt.timedelta()
    label = zone.tzname(None) if type(zone) is dt.timezone else None
    return [offset // _MICROSECOND, None if label == dt.timezone(offset).tzname(None) else label]


def decode_zone(node: Any) -> dt.tzinfo | None:
    if node is None:
        return None
    if type(node) is not str:
        microseconds, label = node
        offset = dt.timedelta(microseconds=microseconds)
        return dt.timezone(offset) if label is None else dt.timezone(offset, label)
    if not _ZONE_NAME.fullmatch(node):
        raise ValueError("not the name of a time zone")
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(node)
    except (OSError, ImportError):
        raise ValueError("no such time zone") from None


def _wall_clock(moment: Any) -> dt.datetime | None:
    return dt.datetime(*moment.timetuple()[:6], fold=moment.fold) if isinstance(moment, dt.datetime) else None


def _clock(value: Any) -> int:
    seconds = (value.hour * 60 + value.minute) * 60 + value.second
    return int(seconds * 10**9 + value.microsecond * 1000)


class Timelike(ValueType):
    """Values of one kind are compared by what the clock shows and by their offset from UTC, whatever their class."""

    def reading(self, value: Any) -> tuple[Any, dt.timedelta | None]:
        """Return what the clock shows, in nanoseconds, and the offset."""
        raise NotImplementedError

    def compare(self, actual: Any, expected: Any, place: str, between: Between) -> Difference | None:
        other: Any = TYPES[type(actual)]
        (clock, offset), (right_clock, right_offset) = other.reading(actual), self.reading(expected)
        if (offset is None) != (right_offset is None):
            return unequal(Cause("lacks_time_zone" if offset is None else "extra_time_zone"), actual, expected, place)
        if offset != right_offset:
            return unequal(Cause("other_time_zone"), actual, expected, place)
        return None if clock == right_clock else unequal(Cause("wrong_values"), actual, expected, place)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return repr(value)

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return f"{self.kind} {self.reading(value)}"


class Date(Timelike):
    classes: tuple[type, ...] = (dt.date,)
    tags: tuple[str, ...] = ("date", "datetime")
    kind = "date"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        day = [value.year, value.month, value.day]
        return ["datetime", *day, *_time_fields(value)] if isinstance(value, dt.datetime) else ["date", *day]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        return dt.date(*node[1:]) if node[0] == "date" else _with_time_fields(dt.datetime, node)

    def reading(self, value: Any) -> tuple[Any, dt.timedelta | None]:
        midnight = (value.toordinal() - _EPOCH) * _DAY
        return (midnight + _clock(value), value.utcoffset()) if isinstance(value, dt.datetime) else (midnight, None)


class Time(Timelike):
    classes, tags, kind = (dt.time,), ("time",), "time"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        return ["time", *_time_fields(value)]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        return _with_time_fields(dt.time, node)

    def reading(self, value: Any) -> tuple[Any, dt.timedelta | None]:
        return _clock(value), value.utcoffset()


class Duration(Timelike):
    classes, tags, kind = (dt.timedelta,), ("timedelta",), "duration"

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        return ["timedelta", value.days, value.seconds, value.microseconds]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        return dt.timedelta(*node[1:])

    def reading(self, value: Any) -> tuple[Any, dt.timedelta | None]:
        return value // _MICROSECOND * 1000, None


class NumpyTime(Timelike):
    """A datetime64 or timedelta64, which crosses as any of numpy's scalars does."""

    def __init__(self, cls: type, kind: str) -> None:
        self.classes, self.kind = (cls,), kind

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        return NumpyScalar().encode(value, encoder, depth)

    def plain(self, value: Any) -> Any:
        return np.nan if np.isnat(value) else value

    def reading(self, value: Any) -> tuple[Any, dt.timedelta | None]:
        return nanoseconds(value), None

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return repr(value).replace("numpy.", "np.")


def nanoseconds(value: Any) -> Any:
    """Return a datetime64 or timedelta64 as a count that cannot overflow, or as text if its unit has no such count."""
    if value.dtype.kind == "M" and np.datetime_data(value.dtype)[0] in "YM":
        value = value.astype("M8[D]")
    unit, step = np.datetime_data(value.dtype)
    count = int(value.astype(np.int64)) * step
    return count * _NANOSECONDS.get(unit, 1) if unit == "ns" or unit in _NANOSECONDS else f"{count} {unit}"


def _time_fields(value: Any) -> list[Any]:
    return [value.hour, value.minute, value.second, value.microsecond, value.fold, encode_zone(value.tzinfo, value)]


def _with_time_fields(cls: Any, node: list[Any]) -> Any:
    _, *fields, fold, zone = node
    if not all(type(field) is int for field in fields):
        raise ValueError("not whole numbers")
    return cls(*fields, tzinfo=decode_zone(zone), fold=fold)
