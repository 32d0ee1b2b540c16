"""Gradescope's `results.json`. All of it is plain text: Gradescope's default format would render a student's HTML."""

from __future__ import annotations

from typing import Any

from autograder.grading.answer_key import Findings
from autograder.kit.checks.plain_text import check_lines, note_lines
from autograder.kit.errors import printable
from autograder.kit.results import STATUS_WORDS, CheckResult, format_points, total

_ALWAYS = {
    "output_format": "text",
    "test_output_format": "text",
    "test_name_format": "text",
    "visibility": "visible",
    "stdout_visibility": "hidden",
}


def graded(found: Findings) -> dict[str, Any]:
    """Return the results. The summary is visible at once, so it says nothing of how the hidden checks went."""
    checks = [check for check in found.checks if not check.by_hand]
    if unjudged := [check for check in checks if check.status == "grader_error"]:
        return unusable("\n".join(check_lines(unjudged[0].for_student(with_example=False), found.listing)))
    public = [check for check in checks if check.public]
    earned, possible = total(check.score for check in public), total(check.max_score for check in public)
    summary = [f"Graded {found.file}. The public checks give it {format_points(earned)} of {format_points(possible)}."]
    if len(public) < len(checks):
        summary.append("The hidden checks appear when the grades are published.")
    if questions := [check.title for check in found.checks if check.by_hand]:
        summary.append(f"Marked by a person: {'; '.join(questions)}.")
    summary += ["\n".join(["", *note_lines(note, found.listing)]) for note in found.notes]
    return {
        **_ALWAYS,
        "score": total(check.score for check in checks),
        "output": printable("\n".join(summary)),
        "tests": [_test(check.for_student(with_example=False), found.listing) for check in checks],
        "extra_data": {"status": "graded"},
    }


def unusable(reason: str) -> dict[str, Any]:
    return _not_graded(f"{reason}\nPut that right and upload again, or ask the course staff.")


def our_fault() -> dict[str, Any]:
    return _not_graded("That is a fault on our side, not yours. Tell the course staff, who can run the grader again.")


def _not_graded(explanation: str) -> dict[str, Any]:
    """The specification demands a score. A hidden test keeps Gradescope from showing it, and tells staff."""
    text = printable(f"Your work has not been graded. This is not a zero.\n{explanation}")
    tests = [
        {"name": "Not graded", "status": "failed", "output": text, "visibility": "visible"},
        {"name": "NOT GRADED: the 0 is a placeholder. Mark this by hand.", "status": "failed", "visibility": "hidden"},
    ]
    return {**_ALWAYS, "score": 0, "output": text, "tests": tests, "extra_data": {"status": "needs_attention"}}


def _test(check: CheckResult, listing: dict[str, str]) -> dict[str, Any]:
    output = [f"{STATUS_WORDS[check.status].capitalize()}.", *check_lines(check, listing)]
    return {
        "name": check.title,
        "score": check.score,
        "max_score": check.max_score,
        "status": "passed" if check.status == "passed" else "failed",
        "output": printable("\n".join(output)),
        "visibility": "visible" if check.public else "after_published",
    }
