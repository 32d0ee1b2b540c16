"""The place for a written answer in a Python file: a variable that holds text."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Sequence

from autograder.course.settings import Question

PLACEHOLDER = "YOUR ANSWER HERE"
_PREFIX = "ANSWER_"
_PLACE = re.compile(rf"""^{_PREFIX}\w+ *= *r?("{{3}}|'{{3}}|"|')(?:\\.|(?!\1).)*+\1?""", re.DOTALL | re.MULTILINE)


def answer_spaces(questions: Sequence[Question], place: str = '{} = r"""\n{}\n"""') -> str:
    """Return each question's prompt and the place for its answer, to put at the end of the stub."""
    spaces = []
    for question in questions:
        if question.prompt:
            prompt = textwrap.fill(
                f"{question.title}. {question.prompt}", 110, initial_indent="# ", subsequent_indent="# "
            )
            spaces.append(f"\n\n{prompt}\n{place.format(_PREFIX + question.id.upper(), PLACEHOLDER)}\n")
    return "".join(spaces)


def is_answer_variable(name: str) -> bool:
    """Return whether this is the name of a place for an answer, as a stub spells it."""
    return name.startswith(_PREFIX)


def without_answers(code: str) -> str:
    """Return the code without the places for answers, so that a mark for style is about the code alone."""
    return _PLACE.sub("", code)


def answer_in(statement: ast.stmt) -> tuple[str, str] | None:
    """Return the question's id in capitals and the student's text, if this statement is the place for an answer."""
    match statement:
        case ast.Assign([ast.Name(name), *_], ast.Constant(str(text))):
            return answer_of(name, text)
    return None


def answer_of(variable: str, text: str) -> tuple[str, str] | None:
    """Return the question's id in capitals and the student's text, if this variable is the place for an answer."""
    if not is_answer_variable(variable.upper()):
        return None
    text = textwrap.dedent(text.replace(PLACEHOLDER, "")).strip()
    return variable.upper().removeprefix(_PREFIX), text.encode(errors="replace").decode()
