"""Derives what students start from by cutting the marked regions out of a reference in R."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from autograder.course.settings import Question
from autograder.kit.errors import UserError
from autograder.kit.work import Work
from autograder.languages.markers import BEGIN, END, HOLE, Region, find_regions
from autograder.languages.python.asked import asked_by
from autograder.languages.r.syntax import Node, assigned, parse, walk
from autograder.languages.r.tokens import spelt
from autograder.languages.r.written_answers import answer_spaces
from autograder.languages.release import Release

NOT_STARTED = ".NotYetImplemented"


def starter(
    reference: Work, prepared: Mapping[str, bytes], checks: Sequence[str], questions: Sequence[Question], folder: str
) -> Release:
    """Return what students start from. Raises UserError for a bad marker, or if there is none."""
    entry = reference.entry
    if (content := prepared.get(entry)) is None:
        stub = make_stub(reference.source, f"{folder}/{entry}", asked_by(checks, [reference.module]).names)
        content = f"{stub.rstrip()}\n".encode()
    return Release({entry: content + answer_spaces(questions).encode()}, entry)


def make_stub(source: str, place: str, asked: Collection[str] = ()) -> str:
    """Return the source with a hole for each region. Only the `asked` variables get a place. Raises UserError."""
    if not (regions := find_regions(source, place)):
        problem = f"{place} has no `{BEGIN}` marker, so students would get the whole solution."
        raise UserError(f"{problem} Mark the solution, or put what students start from in the folder starter.")
    require_valid(source, place)
    top = Node("{", -1, len(source) + 1, "", [statement.node for statement in parse(source)])
    lines = source.split("\n")
    for region in reversed(regions):
        start, end = (sum(len(line) + 1 for line in lines[: number - 1]) for number in (region.begin, region.end))
        around = [node for node in walk(top) if node.start < start and end < node.end]
        cut = (part for part in around[-1].parts if part.start < start < part.end or part.start < end < part.end)
        if around[-1].kind != "{" or any(cut):
            problem = f"{place}, line {region.begin}: this region starts or ends inside a statement."
            raise UserError(f"{problem} Put `{BEGIN}` and `{END}` around whole statements in one pair of braces.")
        lines[region.begin - 1 : region.end] = _hole(region, lines[region.begin - 1], around, range(start, end), asked)
    return "\n".join(lines)


def require_valid(source: str, place: str) -> None:
    """Raise UserError if the source has a syntax error."""
    for statement in parse(source):
        if statement.error_line:
            raise UserError(f"{place}, line {statement.error_line}: this is not valid R ({statement.node.value}).")


def _hole(region: Region, marker: str, around: list[Node], span: range, asked: Collection[str]) -> list[str]:
    first = next((line for line in region.code.split("\n") if line.strip()), marker)
    indent = first[: len(first) - len(first.lstrip())]
    if any(node.kind == "function" for node in around):
        return [indent + HOLE, f"{indent}{NOT_STARTED}()"]
    kept = {name for node in around[0].parts if node.end < span.start for name in assigned(node)}
    inside = dict.fromkeys(name for node in around[-1].parts if node.start in span for name in assigned(node))
    places = [f"{indent}{spelt(name)} <- NA" for name in inside if name in asked and name not in kept]
    return [indent + HOLE, *places] if places else [f"{indent}{HOLE}, if you need any"]
