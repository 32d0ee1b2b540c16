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
    "object": "another kind of object",
}
WHY_UNSENDABLE = {
    "too_large": "it is too large (over {mb} MB, or over {items:,} separate items)",
    "too_deep": "it contains itself, or is nested more than {levels} levels deep",
    "not_data": "it is not plain data (numbers, text, lists, dicts, sets, arrays or tensors)",
}


def _wrong_kind(facts: dict[str, Any]) -> str:
    subject = "A part of the answer" if facts["part"] else "The answer"
    return f"{subject} is {KINDS[facts['got']]} where {KINDS[facts['expected']]} is expected."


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
    "off_by_one": "The values are off by one. Python counts from 0.",
    "other_axis": "The answer is normalised along the other axis: look at which way it sums to 1.",
    "shifted": "The values are shifted by one position.",
    "scaled": "The values are off by a constant factor: a scaling step is missing, wrong or done twice.",
    "offset": "The values are all off by the same amount.",
}
