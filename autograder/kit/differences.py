"""The wording of the causes that values give: how an answer differs, and why a value cannot cross the line.

The words hold no value, so they suit hidden checks too. Nothing here needs numpy.
"""

from __future__ import annotations

from typing import Any, Callable

KINDS = {
    "sequence": "a list or array",
    "number": "a number",
    "text": "text",
    "bytes": "bytes",
    "dict": "a dict",
    "set": "a set",
    "none": "None",
    "frame": "a DataFrame",
    "series": "a Series",
    "labels": "an Index or array",
    "date": "a date",
    "time": "a time of day",
    "duration": "a duration",
    "period": "a Period",
    "interval": "an Interval",
    "object": "another kind of object",
}
WHY_UNSENDABLE = {
    "too_large": "it is too large (over {mb} MB, or over {items:,} separate items)",
    "too_deep": "it contains itself, or is nested more than {levels} levels deep",
    "not_data": "it is not plain data (numbers, text, lists, dicts, sets, dates, arrays, tensors or DataFrames)",
}


_CONVERSIONS = {
    (
        "series",
        "frame",
    ): " Two pairs of brackets, as in `table[[name]]`, give a DataFrame, and so does `.reset_index()`.",
    ("frame", "series"): " One pair of brackets, as in `table[name]`, gives a Series.",
}
_COLUMN_CONVERSIONS = {
    ("text", "date"): " `pd.to_datetime` turns text into dates.",
    ("text", "number"): " `pd.to_numeric` turns text into numbers.",
}


def _column_kind(facts: dict[str, Any]) -> str:
    got, expected = facts["got"], facts["expected"]
    advice = _COLUMN_CONVERSIONS.get((got, expected), "")
    subject = "The index" if facts["part"] else "A column"
    return f"{subject} holds {KINDS[got]} where {KINDS[expected]} is expected.{advice}"


def _wrong_kind(facts: dict[str, Any]) -> str:
    subject = "A part of the answer" if facts["part"] else "The answer"
    got, expected = facts["got"], facts["expected"]
    return f"{subject} is {KINDS[got]} where {KINDS[expected]} is expected.{_CONVERSIONS.get((got, expected), '')}"


DIFFERENCES: dict[str, str | Callable[[dict[str, Any]], str]] = {
    "wrong_kind": _wrong_kind,
    "wrong_values": "The values are not the expected ones.",
    "wrong_text": "The text is not the expected one.",
    "lacks_members": "The answer lacks some {what}.",
    "extra_members": "The answer has extra {what}.",
    "too_many_items": "The answer has too many items.",
    "too_few_items": "The answer has too few items.",
    "too_many_axes": "The answer has the wrong shape: it has too many axes.",
    "too_few_axes": "The answer has the wrong shape: it has too few axes.",
    "one_too_many": "The answer has the wrong shape: one item too many. Check where your counting starts and stops.",
    "one_too_few": "The answer has the wrong shape: one item too few. Check where your counting starts and stops.",
    "transposed": "The answer is transposed: its rows and columns are swapped.",
    "array_for_number": "The answer is an array where a single number is expected.",
    "number_for_array": "The answer is a single number where an array is expected.",
    "column": "The answer has the wrong shape: it is a column (two axes) where a flat vector is expected.",
    "row": "The answer has the wrong shape: it is a row (two axes) where a flat vector is expected.",
    "axes_swapped": "The answer has the wrong shape: it has the numbers of rows and columns swapped.",
    "wrong_shape": "The answer has the wrong shape.",
    "nan": "The answer holds NaN (not a number). That comes from an overflow (inf / inf), 0 / 0 or 0 * log(0).",
    "infinity": "The answer holds infinity. A number overflowed, or something was divided by 0, or log(0) was taken.",
    "nearly": "The values are close, but not close enough. Do you round, or leave out or add a small constant?",
    "wrong_sign": "The values have the wrong sign.",
    "off_by_one": "The values are off by one. If they are positions: Python counts from 0.",
    "other_axis": "The answer is normalised along the other axis: look at which way it sums to 1.",
    "shifted": "The values are shifted by one position.",
    "scaled": "The values are off by a constant factor: a scaling step is missing, wrong or done twice.",
    "offset": "The values are all off by the same amount.",
    "column_kind": _column_kind,
    "lacks_columns": "The answer lacks a column.",
    "extra_columns": "The answer has a column too many.",
    "column_names": "The answer's columns do not have the expected names.",
    "column_in_index": "A column is missing, because it is the answer's index. `.reset_index()` makes it a column.",
    "index_in_columns": "A column of the answer should be its index. `.set_index(...)` makes it that.",
    "index_levels": "The answer's index has the wrong number of levels. Check what you group or index by.",
    "wrong_labels": "The answer's row labels (its index) are not the expected ones.",
    "too_many_rows": "The answer has too many rows.",
    "too_few_rows": "The answer has too few rows.",
    "row_order": "The answer has the right rows, but in another order. Check how you sort them.",
    "wrong_rows": "The rows are not the expected ones, in any order.",
    "wrong_items": "The items are not the expected ones, in any order.",
    "missing_value": "The answer has a missing value (NaN, NaT or NA) where a value is expected.",
    "unexpected_value": "The answer has a value where a missing one (NaN, NaT or NA) is expected.",
    "lacks_time_zone": "A time has no time zone, where one is expected.",
    "extra_time_zone": "A time has a time zone, where none is expected.",
    "other_time_zone": "A time is not in the expected time zone.",
}
