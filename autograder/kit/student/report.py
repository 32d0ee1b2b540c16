"""Lays out the results on a laptop: it names the one function to fix first, and nothing is said twice."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from autograder.kit.checks.plain_text import check_lines
from autograder.kit.errors import count
from autograder.kit.results import STATUS_WORDS, CheckResult, Note

_INDENT = " " * 15


def report_lines(
    results: list[CheckResult], listing: Mapping[str, str], *, name_files: bool
) -> Iterator[tuple[str, str]]:
    """Yield each line with its style, such as "red"."""
    lost = [result for result in results if result.status != "passed"]
    own = [result for result in lost if not result.through]
    first = next((result.function for result in own), "")
    if first:
        verb = "writing" if own[0].status == "not_attempted" else "fixing"
        yield f"Start by {verb} `{first}`.\n", "bold"
    errors, hints = set(), set[str]()
    for result in (result for result in results if not result.through):
        line = f"  {STATUS_WORDS[result.status]:<13}{result.title}"
        if result.status == "passed":
            yield line, "green"
        elif result.status == "not_attempted" and result.where:
            yield line + (f"  ({result.where.file}, line {result.where.line})" if name_files else ""), "yellow"
        else:
            yield line, "red"
            if (error := _error(result)) and error in errors:
                lines = ["The same error as above."]
            else:
                new = tuple(hint for hint in result.hints if hint not in hints)
                lines = check_lines(replace(result, hints=new), listing, name_files=name_files)
            errors.add(error)
            hints.update(result.hints)
            yield from ((f"{_INDENT}{text}".rstrip(), "") for text in [*lines, ""])
    for names in dict.fromkeys(result.through for result in lost if result.through):
        folded = [result for result in lost if result.through == names]
        through, verb = " and ".join(f"`{name}`" for name in names), "fails" if len(folded) == 1 else "fail"
        yield f"\n{count(len(folded), 'more check')} probably {verb} only through {through}:", "yellow"
        yield from ((f"{_INDENT}{result.title}", "") for result in folded)


def is_reported(note: Note, results: list[CheckResult]) -> bool:
    """Return whether a check has shown the error that a note is about."""
    facts = note.cause.facts
    return (facts.get("error"), note.where) in [_error(result) for result in results if not result.through]


def _error(result: CheckResult) -> tuple[object, ...] | None:
    is_error = result.cause and result.cause.code == "raised" and result.where
    return (result.cause.facts["error"], result.where) if is_error and result.cause else None
