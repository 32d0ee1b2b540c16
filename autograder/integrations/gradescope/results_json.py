"""Gradescope's `results.json`. All of it is plain text: Gradescope's default format would render a student's HTML."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograder.kit.errors import printable, shorten
from autograder.kit.results import STATUS_WORDS, CheckResult, Evidence, Note, format_points, total

_ALWAYS = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "visibility": "visible",
    "stdout_visibility": "hidden",
}


def graded(
    file: str, source: str, checks: Sequence[CheckResult], notes: Sequence[Note], questions: Sequence[str]
) -> dict[str, Any]:
    """The summary is visible at once, so it says nothing of how the hidden checks went."""
    lines = source.split("\n")
    public = [check for check in checks if check.public]
    earned, possible = total(check.score for check in public), total(check.max_score for check in public)
    summary = [f"Graded {file}. The public checks give it {format_points(earned)} of {format_points(possible)}."]
    if len(public) < len(checks):
        summary.append("The hidden checks appear when the grades are published.")
    if questions:
        summary.append(f"Marked by a person: {'; '.join(questions)}.")
    summary += ["\n".join(["", *_own_line(note.line, lines), note.text]) for note in notes]
    return {
        **_ALWAYS,
        "score": total(check.score for check in checks),
        "output": printable("\n".join(summary)),
        "tests": [_test(check.for_student(with_example=False), lines) for check in checks],
        "extra_data": {"status": "graded"},
    }


def unusable(reason: str) -> dict[str, Any]:
    return _not_graded(f"{reason}\nPut that right and upload again, or ask the course staff.")


def our_fault() -> dict[str, Any]:
    return _not_graded("That is a fault on our side, not yours. Tell the course staff, who can run the grader again.")


def _not_graded(explanation: str) -> dict[str, Any]:
    """Without a score of any kind."""
    text = printable(f"Your work has not been graded. This is not a zero.\n{explanation}")
    test = {"name": "Not graded", "status": "failed", "output": text, "visibility": "visible"}
    return {**_ALWAYS, "output": text, "tests": [test], "extra_data": {"status": "needs_attention"}}


def _test(check: CheckResult, lines: list[str]) -> dict[str, Any]:
    evidence = check.evidence or Evidence()
    output = [f"{STATUS_WORDS[check.status].capitalize()}. {check.cause or ''} {evidence.message}".strip()]
    output += [*_facts(evidence), *_own_line(check.line, lines), *(f"Hint: {h}" for h in check.hints)]
    return {
        "name": check.title,
        "score": check.score,
        "max_score": check.max_score,
        "status": "passed" if check.status == "passed" else "failed",
        "output": printable("\n".join(output)),
        "visibility": "visible" if check.public else "after_published",
    }


def _facts(evidence: Evidence) -> list[str]:
    facts = {"The call": evidence.call, "Came back": evidence.got, "Expected": evidence.expected}
    return [f"{label}: {text}" for label, text in (facts | {"Printed": evidence.printed}).items() if text]


def _own_line(line: int | None, lines: list[str]) -> list[str]:
    return [f"Your file, line {line}: {shorten(lines[line - 1].strip(), 160)}"] if line and line <= len(lines) else []
