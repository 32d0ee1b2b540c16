"""pandas' single values, and what all its value types share. pandas is imported only to decode one."""

from __future__ import annotations

import datetime as dt
import functools
import importlib
import re
import sys
import warnings
from typing import Any, Callable

import numpy as np

from autograder.kit.values.base import Printer, ValueType
from autograder.kit.values.costs import spend
from autograder.kit.values.encoding import Decoder, Encoder
from autograder.kit.values.times import Timelike, decode_zone, encode_zone, nanoseconds

FREQUENCY = re.compile(r"-?\d{0,4}[A-Za-z]{1,4}(-[A-Z0-9]{3,4})?")
UNITS = ("s", "ms", "us", "ns")


def pandas() -> Any:
    """Return the module. That it is not installed is our fault, and not the sender's."""
    try:
        return sys.modules.get("pandas") or importlib.import_module("pandas")
    except ImportError:
        from autograder.kit.programs.launcher import SandboxFault

        raise SandboxFault("an answer is a pandas object, and pandas is not installed beside the checks") from None


class PandasType(ValueType):
    def pandas_classes(self, pd: Any) -> Any:
        raise NotImplementedError

    def build(self, pd: Any, node: list[Any], decoder: Decoder, depth: int) -> Any:
        """Return the value of a node, or raise any error."""
        raise NotImplementedError

    def matches(self, cls: type) -> bool:
        return sys.modules.get("pandas") is not None and issubclass(cls, self.pandas_classes(pandas()))

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        pd = pandas()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return self.build(pd, node, decoder, depth)
        except (AssertionError, AttributeError, ImportError, OSError, SystemError) as error:
            raise ValueError(str(error)) from None


class Missing(PandasType):
    tags = ("NA", "NaT")

    def pandas_classes(self, pd: Any) -> Any:
        return type(pd.NA), type(pd.NaT)

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        return ["NA" if value is pandas().NA else "NaT"]

    def decode(self, node: list[Any], decoder: Decoder, depth: int) -> Any:
        return getattr(pandas(), node[0])

    def plain(self, value: Any) -> Any:
        return np.nan

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return "pd.NA" if value is pandas().NA else "pd.NaT"


class Timestamp(PandasType, Timelike):
    tags, kind = ("timestamp",), "date"

    def pandas_classes(self, pd: Any) -> Any:
        return pd.Timestamp

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        spend(encoder, 4)
        return ["timestamp", *_count_and_unit(value), encode_zone(value.tzinfo, value)]

    def build(self, pd: Any, node: list[Any], decoder: Decoder, depth: int) -> Any:
        spend(decoder, 4)
        _, count, unit, zone = node
        moment = pd.Timestamp(_numpy_time(np.datetime64, count, unit))
        if zone is not None:
            moment = moment.tz_localize(dt.timezone.utc).tz_convert(decode_zone(zone))
        return moment if 1700 < moment.year < 2200 else showable(moment)

    def reading(self, value: Any) -> tuple[Any, Any]:
        return nanoseconds(value.tz_localize(None).asm8), value.utcoffset()

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        zone = encode_zone(value.tzinfo, value)
        return f"pd.Timestamp({str(value).removesuffix(' 00:00:00')!r}{f', tz={zone!r}' * isinstance(zone, str)})"


class Timedelta(PandasType, Timelike):
    tags, kind = ("pandas_timedelta",), "duration"

    def pandas_classes(self, pd: Any) -> Any:
        return pd.Timedelta

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        spend(encoder, 4)
        return ["pandas_timedelta", *_count_and_unit(value)]

    def build(self, pd: Any, node: list[Any], decoder: Decoder, depth: int) -> Any:
        spend(decoder, 4)
        return pd.Timedelta(_numpy_time(np.timedelta64, *node[1:]))

    def reading(self, value: Any) -> tuple[Any, Any]:
        return nanoseconds(value.asm8), None

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return f"pd.{value!r}"


class Period(PandasType):
    tags, kind = ("period",), "period"

    def pandas_classes(self, pd: Any) -> Any:
        return pd.Period

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        spend(encoder, 8)
        return ["period", int(value.ordinal), value.freqstr]

    def build(self, pd: Any, node: list[Any], decoder: Decoder, depth: int) -> Any:
        spend(decoder, 8)
        return period(pd, *node[1:])

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return f"pd.{value!r}"

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return f"{value.ordinal} {value.freqstr}"


class Interval(PandasType):
    tags, kind = ("interval",), "interval"

    def pandas_classes(self, pd: Any) -> Any:
        return pd.Interval

    def encode(self, value: Any, encoder: Encoder, depth: int) -> Any:
        return encoder.container("interval", _parts(value), depth)

    def build(self, pd: Any, node: list[Any], decoder: Decoder, depth: int) -> Any:
        return pd.Interval(*decoder.children(node, depth))

    def compare(self, actual: Any, expected: Any, place: str, between: Any) -> Any:
        is_close = not between(_parts(actual), _parts(expected), place)
        return None if is_close else super().compare(actual, expected, place, between)

    def show(self, value: Any, printer: Printer, depth: int) -> str:
        return f"pd.Interval({', '.join(printer.show(part, depth) for part in _parts(value))})"

    def summarise(self, value: Any, summarise: Callable[..., Any]) -> Any:
        return summarise(_parts(value))


def period(pd: Any, ordinal: Any, frequency: Any) -> Any:
    """Return a Period from hostile parts. pandas' calendar does not check its arithmetic for overflow."""
    if type(ordinal) is not int or not FREQUENCY.fullmatch(frequency):
        raise ValueError("not a period")
    late = _late_period(frequency)
    if abs(ordinal) > min(2**62, 200 * late.ordinal):
        raise ValueError("period out of range")
    value = pd.Period(ordinal=ordinal, freq=late.freq)
    return value if abs(ordinal) < late.ordinal else showable(value)


@functools.lru_cache(maxsize=64)
def _late_period(frequency: str) -> Any:
    return showable(pandas().Period("2200-01-01", freq=frequency))


def showable(value: Any) -> Any:
    """Return a value, or raise an error now if pandas can hold it but cannot write it."""
    repr(value)
    return value


def _parts(interval: Any) -> list[Any]:
    return [interval.left, interval.right, interval.closed]


def _count_and_unit(value: Any) -> tuple[int, str]:
    return int(value.asm8.astype(np.int64)), np.datetime_data(value.asm8.dtype)[0]


def _numpy_time(cls: Any, count: Any, unit: Any) -> Any:
    if type(count) is not int or unit not in UNITS or np.isnat(value := cls(count, unit)):
        raise ValueError("not a time")
    return value
