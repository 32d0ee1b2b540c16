"""The wording of the causes that read differently to someone who writes R."""

from __future__ import annotations

from typing import Any, Callable

from autograder.kit.cell_causes import cell_raised
from autograder.kit.differences import KINDS

_KINDS = KINDS | {
    "sequence": "a vector, a matrix or a list without names",
    "dict": "a named list",
    "set": "a vector",
    "none": "NULL",
    "frame": "a data frame",
    "series": "a named vector",
    "labels": "a vector",
    "object": "a function or another kind of object",
}
_ERRORS = {
    "SyntaxError": "R cannot read this function.",
    "RecursionError": "A function keeps calling itself without end.",
    "NameError": "Your code uses a name that does not exist: look for a typo, or a `library()` that is missing.",
    "ModuleNotFoundError": "Your code needs a package that is not installed for this assignment.",
    "EOFError": "Your code waits for someone to type: take the values from the arguments, not from `readline()`.",
    "MemoryError": "Your code ran out of memory.",
}


def _wrong_kind(facts: dict[str, Any]) -> str:
    subject = "A part of the answer" if facts["part"] else "The answer"
    is_wrapped = facts["got"] in ("sequence", "dict") and facts["expected"] in ("number", "text")
    advice = " One pair of brackets gives a smaller list, and two, as in `x[[1]]`, give the item." * is_wrapped
    return f"{subject} is {_KINDS[facts['got']]} where {_KINDS[facts['expected']]} is expected.{advice}"


def _members(verb: str) -> Callable[[dict[str, Any]], str]:
    return lambda facts: f"The answer {verb} {facts['what'].replace('keys', 'names')}."


R_CAUSES: dict[str, str | Callable[[dict[str, Any]], str]] = {
    "not_started": "This is not written yet. Replace the line that says so with your code.",
    "no_return": "Your function returned NULL. It returns its last expression, and a loop or `cat()` gives NULL.",
    "did_not_raise": "Your code should have stopped with an error, by calling `stop()`, but did not.",
    "raised": lambda facts: _ERRORS.get(facts["error"], "Your code stopped with an error."),
    "raised_exit": "Your code called `quit()`, which ends R, instead of answering.",
    "segfault": "R crashed with a segmentation fault while it ran your code.",
    "signal": "R was ended by a signal while it ran your code.",
    "exited": "Your code made R exit instead of returning an answer.",
    "line_raised": "This part of your file could not run: {message}",
    "test_raised": lambda facts: _ERRORS.get(facts["error"], "The test stopped with an error."),
    "cell_raised": lambda facts: cell_raised(facts | {"error": "an error"}),
    "wrong_kind": _wrong_kind,
    "lacks_members": _members("lacks some"),
    "extra_members": _members("has extra"),
    "too_many_axes": "The answer has the wrong shape: it has too many dimensions.",
    "too_few_axes": "The answer has too few dimensions. R drops one of size 1, unless you index with `drop = FALSE`.",
    "array_for_number": "The answer is a vector or matrix where a single number is expected.",
    "number_for_array": "The answer is a single number where a vector or matrix is expected.",
    "column": "The answer is a matrix with one column where a vector is expected.",
    "row": "The answer is a matrix with one row where a vector is expected.",
    "nan": "The answer holds NA or NaN. Look for a missing `na.rm = TRUE`, an index past the end, or 0 / 0.",
    "off_by_one": "The values are off by one. If they are positions: R counts from 1.",
    "other_axis": "The answer is normalised the other way: look at whether its rows or its columns sum to 1.",
    "column_kind": lambda facts: (
        f"A column holds {_KINDS[facts['got']]} where {_KINDS[facts['expected']]} is expected."
    ),
    "column_in_index": "A column is missing, because its values are the answer's row names.",
    "index_in_columns": "A column of the answer should be its row names.",
    "wrong_labels": "The answer's names or row labels are not the expected ones.",
}
