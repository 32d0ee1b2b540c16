"""DataFrames, dates and exact numbers: how they cross the line, and how they are compared."""

import datetime as dt
import itertools
import json
import random
import subprocess
import sys
import zoneinfo
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from autograder import assert_close
from autograder.kit.checks.compare import Mismatch
from autograder.kit.checks.display import is_shown_whole, show
from autograder.kit.checks.summaries import same_summary, summarise
from autograder.kit.protocol import wire
from autograder.kit.values import copy_value

PARIS = zoneinfo.ZoneInfo("Europe/Paris")
DAYS = pd.date_range("2024-03-29", periods=4)
COLUMNS = [
    *(pd.Series([3, 1, 0, 2], dtype=dtype) for dtype in ("int64", "uint8", "float32", "bool", "complex128")),
    *(pd.Series([1, None, 0, 1], dtype=dtype) for dtype in ("float64", "Int64", "UInt8", "Float32", "boolean")),
    *(pd.Series(["b", None, "", "é\0"], dtype=dtype) for dtype in (None, object, "string", "category")),
    pd.Series(["a", "b", "ü", ""], dtype=object),
    pd.Series([1, "a", (2, 3), Fraction(1, 3)]),
    pd.Series([dt.date(2020, 1, 2), pd.NaT, pd.NA, Decimal("1.10")]),
    pd.Series(pd.Categorical([3, 1, 3, 2], [3, 2, 1, 9], ordered=True)),
    pd.Series(pd.cut([1, 5, 9, 99], [0, 4.5, 10])),
    pd.Series(pd.interval_range(DAYS[0], periods=4)),
    pd.Series([*DAYS[:3], pd.NaT]),
    pd.Series(DAYS.as_unit("s").tz_localize(PARIS)),
    pd.Series(DAYS.tz_localize("UTC")),
    pd.Series(DAYS.tz_localize(dt.timezone(dt.timedelta(hours=-3)))),
    pd.Series(DAYS - DAYS[1]),
    pd.Series(pd.PeriodIndex(["2024-01", None, "1960-05", "2024-02"], freq="M")),
    pd.Series(DAYS.to_period("2W")),
]
INDEXES = [
    pd.RangeIndex(4),
    pd.RangeIndex(9, 1, -2, name="n"),
    DAYS,
    pd.date_range("2024-01-01", periods=4, freq="MS", tz=PARIS),
    pd.timedelta_range(0, periods=4, freq="2h"),
    pd.MultiIndex.from_product([["a", "b"], DAYS[:2]], names=["shop", None]),
    pd.MultiIndex.from_arrays([[1, None, 2, 2], pd.Categorical(list("xyxy"))], names=[1, 0]),
    *(pd.Index(column, dtype=column.dtype, name=("a", 1)) for column in COLUMNS),
]
SCALARS = [
    *(
        pd.NA,
        pd.NaT,
        pd.Timestamp("2024-01-01 00:00:00.000000001"),
        pd.Timestamp("2024-10-27 01:31Z").tz_convert(PARIS),
    ),
    *(pd.Timedelta(5, "ns"), pd.Period("2024Q1"), pd.Period("2024-01-01", "ns"), pd.Interval(0, 1.5, "left")),
    *(dt.date(1, 1, 1), dt.datetime.max, dt.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=PARIS), dt.timedelta.min),
    *(dt.time(1, 2, 3, 4, dt.timezone(dt.timedelta(hours=2), "Mine")), dt.time(1, tzinfo=PARIS)),
    *(dt.datetime(2024, 1, 1, tzinfo=dt.UTC), np.datetime64("2024-01"), np.timedelta64(3, "h")),
    *(Fraction(-(10**30), 7), Fraction(10**400, 3), Decimal("-0.10"), Decimal("1E+400"), Decimal("NaN")),
    np.array(["2024-01-01", "NaT"], "M8[ns]"),
]
SALES = pd.DataFrame({"city": ["Delft", "Leiden", "Gouda"], "won": [9, 5, 1], "rate": [0.5, 0.1, 0.7], "day": DAYS[:3]})
BY_CITY = SALES.set_index("city")


def crossed(value):
    return wire.decode(wire.encode(value))


def any_frame(rng):
    width = rng.randrange(5)
    frame = pd.DataFrame(dict(enumerate(rng.choices(COLUMNS, k=width))), index=range(4))
    frame.index, frame.columns = rng.choice(INDEXES), rng.choice([*INDEXES, pd.Index(list("aabb"))])[:width]
    return frame.iloc[: rng.choice([0, 1, 4, 4, 4])]


def cause(actual, expected, **options):
    try:
        assert_close(actual, expected, **options)
    except Mismatch as mismatch:
        return mismatch.difference.cause.code


def message(tree, raw=b""):
    text = json.dumps(tree).encode()
    return wire.LENGTH.pack(len(text)) + text + raw


def test_any_frame_crosses_exactly_and_is_close_to_itself_in_any_order():
    rng = random.Random(0)
    for _ in range(120):
        frame = any_frame(rng)
        arrived = crossed(frame)
        pd.testing.assert_frame_equal(arrived, frame, check_exact=True, check_index_type=True)
        pd.testing.assert_frame_equal(copy_value(frame), frame, check_exact=True)
        assert cause(arrived, frame) is cause(arrived.iloc[::-1], frame, any_order=True) is None
        assert cause(arrived, frame.to_numpy()) is None
        assert same_summary(summarise(arrived), summarise(frame)) and show(arrived) == show(frame)


def test_each_series_index_and_array_crosses_exactly():
    for column in COLUMNS:
        pd.testing.assert_series_equal(crossed(column.rename(("x", 1))), column.rename(("x", 1)), check_exact=True)
        pd.testing.assert_extension_array_equal(crossed(column.array), column.array)
        assert cause(column, column.tolist()) is cause(column.array, column.array) is None
    for index in INDEXES:
        pd.testing.assert_index_equal(crossed(index), index, exact=True)
        assert getattr(crossed(index), "freq", None) == getattr(index, "freq", None)


@pytest.mark.parametrize("value", SCALARS, ids=lambda value: type(value).__name__)
def test_a_single_value_crosses_exactly_and_is_close_only_to_itself(value):
    arrived = crossed(value)
    assert type(arrived) is type(value) and repr(arrived) == repr(value) and summarise(arrived) == summarise(value)
    others = [other for other in SCALARS if other is not value and cause(arrived, other) is None]
    assert cause(arrived, value) is None
    assert not others or (pd.isna(value) and all(map(pd.isna, others)))


def fuzz(seed, rounds):
    """Return how many damaged messages were accepted. Each must be refused, or be fit to show and compare."""
    rng, accepted = random.Random(seed), 0
    odd = [None, True, -1, 0, 1, 3, 2**62, -(2**63), 1e300, "", "ns", "B", "<M8[s]", "<f2", "|u1", [], ["list"], ["NA"]]
    for _ in range(rounds):
        value = rng.choice([any_frame(rng), rng.choice(COLUMNS), rng.choice(INDEXES), rng.choice(SCALARS)])
        whole = wire.encode(value)
        end = wire.LENGTH.size + wire.LENGTH.unpack_from(whole)[0]
        tree, raw = json.loads(whole[wire.LENGTH.size : end]), bytearray(whole[end:])
        if raw and rng.random() < 0.5:
            for _ in range(3):
                raw[rng.randrange(len(raw))] = rng.randrange(256)
        else:
            lists = [tree]
            for node in lists:
                lists += [child for child in node if isinstance(child, list) and child]
            node = rng.choice(lists)
            node[rng.randrange(len(node))] = json.loads(json.dumps(rng.choice([rng.choice(odd), rng.choice(lists)])))
        try:
            arrived = wire.decode(message(tree, bytes(raw)))
        except wire.Malformed:
            continue
        accepted += 1
        assert len(show(arrived)) < 800 and json.dumps(summarise(copy_value(arrived)))
        assert cause(arrived, value, any_order=rng.random() < 0.5) != "no_return"
    return accepted


def test_a_damaged_message_is_refused_or_harmless():
    assert 50 < fuzz(0, 500) < 400


def huge(length):
    return ["range", ["list", None], ["list", 0, length, 1]]


@pytest.mark.parametrize(
    "tree",
    [
        ["index", huge(10**12)],
        ["list", *[["index", huge(10**6 - 1000)]] * 2],
        ["frame", [], huge(10**12), huge(0)],
        ["frame", [], huge(0), huge(10**12)],
        ["index", ["levels", ["list", None], [[huge(10**12), ["array", "|i1", [0]]]]]],
        ["decimal", "1e999999999"],
        ["decimal", "1e-999999999"],
        ["decimal", "sNaN"],
        ["fraction", 1, 0],
        ["fraction", *[["int", "f" * 200_000]] * 2],
        ["array", "<M8[0s]", [0]],
        ["period", 2**62, "Y"],
        *(["time", 0, 0, 0, 0, 0, zone] for zone in ("../zoneinfo/UTC", "/UTC", "Europe", "No/Where", "zone.tab")),
        ["timestamp", 0, "s", "dateutil/UTC"],
    ],
    ids=lambda tree: str(tree)[:40],
)
def test_a_small_message_cannot_ask_for_much_or_name_a_file(tree):
    with pytest.raises(wire.Malformed):
        wire.decode(message(tree))


@pytest.mark.parametrize("value", [pd.RangeIndex(10**12), Decimal("1e999999"), pd.DataFrame(index=range(10**9))])
def test_honest_code_hears_that_such_a_value_is_too_large(value):
    with pytest.raises(wire.Unsendable) as caught:
        wire.encode(value)
    assert caught.value.reason == wire.TOO_LARGE


def test_pandas_is_imported_only_when_needed_and_its_absence_is_our_fault():
    code = f"""
import sys, datetime, pytest
from autograder import assert_close
from autograder.kit.programs.launcher import SandboxFault
from autograder.kit.protocol import wire
assert_close(wire.decode(wire.encode([datetime.date.min])), [datetime.date.min], any_order=True)
assert "pandas" not in sys.modules
sys.modules["pandas"] = None
with pytest.raises(SandboxFault):
    wire.decode({wire.encode(SALES)!r})
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("actual", "expected", "code"),
    [
        (SALES[SALES.columns[::-1]], SALES, None),
        (SALES.set_axis(list("abc")), SALES, None),
        (SALES.astype({"city": "category", "won": "Float64", "day": "M8[s]"}), SALES, None),
        (SALES.assign(day=SALES.day.dt.date, rate=SALES.rate + 1e-9), SALES, None),
        (BY_CITY.won, [9, 5, 1], None),
        (SALES[["city", "won"]], [("Delft", 9), ("Leiden", 5), ("Gouda", 1)], None),
        (list(SALES), SALES.columns, None),
        ([Fraction(1, 3), Decimal("0.5")], np.array([1 / 3, 0.5]), None),
        (DAYS[0], dt.datetime(2024, 3, 29), None),
        (SALES.drop(columns="won"), SALES, "lacks_columns"),
        (SALES.assign(more=1), SALES, "extra_columns"),
        (SALES.rename(columns=str.title), SALES, "column_names"),
        (BY_CITY, SALES, "column_in_index"),
        (SALES, BY_CITY, "index_in_columns"),
        (BY_CITY.T, BY_CITY, "transposed"),
        (BY_CITY.won.set_axis(list("abc")), BY_CITY.won, "wrong_labels"),
        ([BY_CITY.won.set_axis(list("abc"))], [BY_CITY.won], "wrong_labels"),
        (SALES.set_index(["city", "day"]).won, BY_CITY.won, "index_levels"),
        (SALES.iloc[::-1], SALES, "row_order"),
        (SALES.iloc[:2], SALES, "too_few_rows"),
        (SALES, SALES.iloc[:2], "too_many_rows"),
        (SALES.won, SALES[["won"]], "wrong_kind"),
        (BY_CITY.won.to_numpy(), BY_CITY.won, None),
        (BY_CITY.to_numpy().tolist()[:-1], BY_CITY, "too_few_items"),
        (SALES.astype({"day": str}), SALES, "column_kind"),
        (SALES.assign(rate=SALES.rate * 100), SALES, "scaled"),
        (SALES.assign(rate=[0.5, None, 0.7]), SALES, "missing_value"),
        (SALES, SALES.assign(rate=[0.5, None, 0.7]), "unexpected_value"),
        (SALES.assign(city=["Delft", "Leiden", "gouda"]), SALES, "wrong_text"),
        (pd.Series([2**60 + 1, None], dtype="Int64"), pd.Series([2**60, None], dtype="Int64"), "nearly"),
        (SALES.day, SALES.day.dt.tz_localize(PARIS), "lacks_time_zone"),
        (pd.Series(DAYS.tz_localize(PARIS).tz_convert("UTC")), pd.Series(DAYS.tz_localize(PARIS)), "other_time_zone"),
        (np.timedelta64(3, "h"), 3, "wrong_kind"),
    ],
)
def test_a_difference_has_its_cause(actual, expected, code):
    assert cause(crossed(actual), expected) == code


def test_the_detail_names_the_cell_and_the_cause_does_not():
    with pytest.raises(Mismatch) as caught:
        assert_close(BY_CITY.assign(won=[9, 77, 1]), BY_CITY)
    difference = caught.value.difference
    assert all(word in difference.detail and word not in str(difference.cause) for word in ("won", "Leiden", "77"))


def test_any_order_agrees_with_trying_every_order():
    rng = np.random.default_rng(0)
    verdicts = set()
    for _ in range(120):
        ours, theirs = rng.integers(0, 4, (2, 4, 2)).astype(float)
        can = any((np.abs(ours[list(order)] - theirs) <= 1).all() for order in itertools.permutations(range(4)))
        for form in (np.array, pd.DataFrame):
            assert (cause(form(ours), form(theirs), atol=1, any_order=True) is None) == can
        verdicts.add(can)
    assert verdicts == {True, False}
    assert cause([["a", 1], ["b", 2]], [["b", 2], ["a", 1]], any_order=True) is None
    assert cause([[1, "a"]], [["a", 1]], any_order=True) == "wrong_items"
    assert cause(SALES.iloc[[0, 0, 1]], SALES.iloc[[0, 1, 1]], any_order=True) == "wrong_rows"


def test_a_small_frame_is_shown_as_code_and_a_large_one_in_part():
    for value in (SALES, BY_CITY.won, SALES.set_index(["city", "day"]), *COLUMNS[5:14], COLUMNS[18], COLUMNS[21]):
        assert is_shown_whole(value) and cause(eval(show(value)), value) is None
    assert not is_shown_whole(pd.concat([SALES] * 5))


def test_summaries_tell_labels_apart_but_not_the_order_of_columns():
    assert same_summary(summarise(SALES[SALES.columns[::-1]]), summarise(SALES))
    assert not same_summary(summarise(BY_CITY.won.set_axis(list("abc"))), summarise(BY_CITY.won))


def test_a_copy_shares_no_cell():
    frame = pd.DataFrame({"a": [[1], [2]], "b": [1, 2]})
    copied = copy_value(frame)
    copied.iloc[0, 0].append(5)
    copied.iloc[0, 1] = 7
    assert frame.to_numpy().tolist() == [[[1], 1], [[2], 2]]


class Handle:
    _is_handle = True

    def __init__(self, items):
        self.items = items

    def __iter__(self):
        return iter(self.items)

    def __eq__(self, other):
        raise RuntimeError("a handle may only be iterated")

    __len__ = __bool__ = __sub__ = __eq__


def test_a_handle_is_only_iterated_and_only_as_far_as_needed():
    assert cause(Handle(range(3)), np.arange(3)) is cause({"a": Handle([1])}, {"a": [1]}) is None
    assert cause(Handle([0, 1]), iter([0, 1])) is None and cause(Handle([0]), iter([0, 1])) == "one_too_few"
    assert cause(Handle(itertools.count()), [0, 1, 2]) == "too_many_items"
    assert cause(Handle(None), [1]) == cause(Handle([1]), 1) == cause(Handle([1]), SALES) == "wrong_kind"
    assert cause(Handle([1]), object()) == "wrong_values"
