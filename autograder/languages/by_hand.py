"""Prepares the questions that a person marks."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

from autograder.course.settings import Question
from autograder.kit.causes import Cause
from autograder.kit.files import digest_of
from autograder.kit.results import CheckResult
from autograder.languages.found import Found, Writing, digest_of_contents, tidy
from autograder.languages.pictures import with_pictures

_MOST_SHOWN = 20_000
# What the prose keeps of a picture that was pasted as data.
_PICTURE_WITHOUT_DATA = re.compile(r"!\[[^][\n]*\](?![(\[])")


def unmarked(questions: Sequence[Question], found: Found, writing: Writing) -> tuple[CheckResult, ...]:
    """Return each question as awaiting a mark. It scores 0 unseen only if it is blank and nothing was added."""
    asked = {question.id.upper() for question in questions if question.prompt}
    strays = [text for name, text in writing.answers.items() if text and name not in asked]
    unlisted = [*writing.prose, *map(naming, writing.attachments)]
    code = found.own_text + (digest_of(beside) if (beside := found.beside) else "")
    bare_code = tidy(found.own_code if writing.code is None else writing.code) + (digest_of(beside) if beside else "")
    pictures = digest_of_contents(own) if (own := [*writing.pictures, *writing.plots]) else ""
    checks = []
    for question in questions:
        check = awaiting(question)
        answer = writing.answers.get(question.id.upper())
        if not question.prompt:
            check = replace(check, answer_hash=answer_hash(bare_code))
        elif answer:
            check = replace(check, answer=_with_added(answer, unlisted), answer_hash=answer_hash(answer + pictures))
        elif added := [*unlisted, *strays, *writing.remarks]:
            attached = [digest_of_contents(writing.attachments.values())] if writing.attachments else []
            basis = "\n\n".join([*writing.prose, *strays, *writing.remarks, *attached]) if unlisted else code
            check = replace(check, answer=_with_added("", added), answer_hash=answer_hash(basis + pictures))
        elif writing.plots:
            check = replace(check, answer_hash=answer_hash(code + pictures))
        else:
            # Where the place for the answer is gone, a person reads the file.
            check = replace(check if answer is None else unanswered(check), answer_hash=answer_hash(code))
        checks.append(with_pictures(check, writing.pictures, writing.plots, writing.given_plots))
    return tuple(checks)


def awaiting(question: Question) -> CheckResult:
    """Return the question as awaiting a mark, with no answer."""
    check = CheckResult(question.id, question.title, True, "awaiting_mark", None, question.points)
    return replace(check, by_hand=True, is_markdown=True)


def unanswered(check: CheckResult) -> CheckResult:
    """Return the question with a score of 0, for want of an answer."""
    return replace(check, status="not_attempted", score=0, cause=Cause("no_answer"))


def naming(file: str) -> str:
    """Return what a marker reads in place of a file that cannot be shown."""
    return f"The file {file} was handed in too, and may hold the answer."


def answer_hash(text: str) -> str:
    """Return what a person's mark is tied to. The mark lapses when this changes."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _with_added(answer: str, added: list[str]) -> str:
    text = _PICTURE_WITHOUT_DATA.sub("![](attachment:)", "\n\n".join(added))
    if len(text) > _MOST_SHOWN:
        text = f"{text[:_MOST_SHOWN]}\n\nThe upload holds more text than is shown here."
    return f"{answer}\n\n{text}".strip()
