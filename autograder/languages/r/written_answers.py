"""The place for a written answer in an R file: a variable that holds a raw string."""

from __future__ import annotations

from collections.abc import Sequence

from autograder.course.settings import Question
from autograder.languages.python import written_answers
from autograder.languages.r.syntax import Node, assignment, parse


def answer_spaces(questions: Sequence[Question]) -> str:
    """Return each question's prompt and the place for its answer, to put at the end of the stub."""
    return written_answers.answer_spaces(questions, '{} <- r"---(\n{}\n)---"')


def answer_in(node: Node) -> tuple[str, str] | None:
    """Return the question's id in capitals and the student's text, if this statement is the place for an answer."""
    found = assignment(node)
    return written_answers.answer_of(found.name, found.value.value) if found and found.value.kind == "string" else None


def without_answers(code: str) -> str:
    """Return the code without the places for answers, so that a mark for style is about the code alone."""
    places = [statement.node for statement in parse(code) if answer_in(statement.node)]
    starts, ends = [0, *(place.end for place in places)], [*(place.start for place in places), len(code)]
    return "".join(code[start:end] for start, end in zip(starts, ends))
