"""Work that a person marks: the place for an answer in the stub, and finding it again."""

from __future__ import annotations

import ast
import hashlib
import re
import textwrap
from dataclasses import replace

from autograder.course.settings import Question
from autograder.kit.results import CheckResult
from autograder.kit.statements import split

PLACEHOLDER = "YOUR ANSWER HERE"


def answer_spaces(questions: list[Question]) -> str:
    """To put at the end of the stub."""
    spaces = []
    for question in questions:
        if question.prompt:
            prompt = textwrap.fill(
                f"{question.title}. {question.prompt}", 110, initial_indent="# ", subsequent_indent="# "
            )
            spaces.append(f'\n\n{prompt}\n{variable_of(question)} = r"""\n{PLACEHOLDER}\n"""\n')
    return "".join(spaces)


def variable_of(question: Question) -> str:
    return f"ANSWER_{question.id.upper()}"


def unmarked(questions: list[Question], source: str) -> tuple[CheckResult, ...]:
    """Only an answer that is plainly blank scores 0 by itself. For one that is not found, a person reads the file."""
    texts = _assigned_texts(source) if any(question.prompt for question in questions) else {}
    # If anything around the spaces has changed, the answer may stand beside the quotes.
    all_blank = _bare(source).endswith(_bare(answer_spaces(questions)))
    checks = []
    for question in questions:
        answer = texts.get(variable_of(question)) if question.prompt else None
        basis = hashlib.sha256((answer or source).encode()).hexdigest()[:16]
        check = CheckResult(question.id, question.title, True, "awaiting_mark", None, question.points, by_hand=True)
        if answer == "" and (all_blank or any(texts.get(variable_of(other)) for other in questions)):
            check = replace(check, status="not_attempted", score=0, cause="There is no answer.")
        checks.append(replace(check, answer=answer or None, answer_hash=basis))
    return tuple(checks)


def _bare(source: str) -> str:
    """Without spacing, and without the headings that a notebook's cells get."""
    return "".join(re.sub(r"(?m)^# Cell \d+$", "", source).split())


def _assigned_texts(source: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for statement in split(source):
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            name, value = statement.targets[0].id.upper(), statement.value
            if isinstance(value, ast.Constant) and isinstance(value.value, str):
                text = textwrap.dedent(value.value.replace(PLACEHOLDER, "")).strip().encode(errors="replace").decode()
                texts[name] = text or texts.get(name, "")
    return texts
