"""The words for the causes that only the cells of a notebook have."""

from __future__ import annotations

from typing import Any, Callable


def _cell(facts: dict[str, Any]) -> str:
    return f"The given cell `{facts['given']}`" if facts["given"] else "This cell"


def cell_raised(facts: dict[str, Any]) -> str:
    return f"{_cell(facts)} stopped with {facts['error']}" + (f": {facts['message']}" if facts["message"] else ".")


# The notes that the summary of `grade` lists, since staff should look at the notebook.
FOR_STAFF = frozenset({"cell_copied", "equals_everything"})
CELL_CAUSES: dict[str, str | Callable[[dict[str, Any]], str]] = {
    "test_raised": "The test stopped with {error}.",
    "part_credit": "The test gave a part of its points.",
    "no_credit": "The test gave none of its points.",
    "too_many_stops": "It was not run, since your notebook had hung or crashed {times} times.",
    "cell_unfinished": lambda facts: f"{_cell(facts)} did not finish.",
    "cell_raised": cell_raised,
    "test_complained": "The test wrote an error message.",
    "edited_given_file": "The course's {files} was changed, and the score depends on which copy is used.",
    "place_guessed": "The notebook has lost its metadata, so this test may have run after the wrong answer.",
    "cell_copied": "The answer cell `{name}` is there {times} times, with different code. Each copy ran, from the top.",
    "equals_everything": "This makes an object that equals everything, so a test may pass whatever the answer is.",
    "comment": "Comment on `{name}`: {text}",
}
