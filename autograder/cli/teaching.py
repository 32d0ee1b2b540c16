"""An instructor's commands."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import Ids, say_notices
from autograder.cli.terminal import say
from autograder.kit.errors import UserError, count
from autograder.kit.results import format_points

if TYPE_CHECKING:
    from autograder.assignments.proof import Proven
    from autograder.course.model import Course


class Example(StrEnum):
    pandas = "pandas"
    classes = "classes"
    script = "script"
    package = "package"
    r = "r"


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    example: Annotated[Example | None, typer.Option(help="The kind of exercise, if not plain functions.")] = None,
) -> None:
    """Start a course, with one small example."""
    from autograder.assignments.scaffold import start_course

    start_course(folder, example)
    place = "here. Run" if folder.samefile(".") else f"in {folder}. Go there and run"
    say(f"Started a course {place} `autograder verify`, and then `autograder release`.")


def verify(
    ids: Ids = None,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="List small changes to the reference that keep full marks.")
    ] = False,
    again: Annotated[bool, typer.Option("--again", help="Also prove what has not changed.")] = False,
) -> None:
    """Prove that the checks are sound."""
    from autograder.course.loading import load_course

    course = load_course(Path())
    verified_bundles(course, ids, again=again, with_costs=True)
    if mutate:
        _report_mutants(course, ids)


def _report_costs(proof: Proven) -> None:
    """Say what each known mistake costs. Those of one target that cost the same share a line."""
    groups: dict[tuple[str, float], list[str]] = {}
    for cost in proof.costs:
        groups.setdefault((cost.target, cost.points), []).append(cost.mistake)
    for (target, points), names in groups.items():
        line = f"  costs {format_points(points)} of {proof.points:g}, in {target}: {', '.join(names)}"
        if 2 * points >= proof.points and len({cost.target for cost in proof.costs}) > 1:
            say(f"{line} (half or more)", "yellow")
        else:
            say(line)


def _report_mutants(course: Course, ids: list[str] | None) -> None:
    from autograder.assignments.verify import mutate

    assignments = course.select(ids)
    all_tried = all_caught = 0
    for assignment, outcome in zip(assignments, mutate(course, assignments)):
        if isinstance(outcome, UserError):
            raise outcome
        tried, survivors = outcome
        all_tried, all_caught = all_tried + tried, all_caught + tried - len(survivors)
        say(f"{assignment.id}: caught {tried - len(survivors)} of {count(tried, 'mutant')}.")
        for mutant in survivors:
            say(f"  keeps full marks: {mutant.file}, line {mutant.line}:  {mutant.change}", "yellow")
    if all_tried:
        say(f"Caught {all_caught} of {all_tried} ({all_caught / all_tried:.1%}).")


def release(ids: Ids = None) -> None:
    """Verify, then write the bundles to hand out, and the course site."""
    from autograder.assignments.folder import CourseFolder
    from autograder.course.loading import load_course
    from autograder.workflows import releasing

    folder = CourseFolder(load_course(Path()))
    bundles = verified_bundles(folder.course, ids, " Nothing was released.")
    say_notices(releasing.release(folder, bundles))
    name = next(iter(bundles)) if len(bundles) == 1 else "<id>"
    say(f"Released {count(len(bundles), 'assignment')} in assignments/. Hand out assignments/{name}.zip,")
    say("or put site/ on a web server.")


def verified_bundles(
    course: Course, ids: list[str] | None, consequence: str = "", again: bool = False, with_costs: bool = False
) -> dict[str, dict[str, bytes]]:
    from autograder.assignments.verify import verify as verify_each

    assignments = course.select(ids)
    bundles = {}
    for assignment, proof in zip(assignments, verify_each(course, assignments, again=again)):
        if isinstance(proof, UserError):
            say(f"{assignment.id}: not sound\n{proof}", "red", aside=True)
            continue
        bundles[assignment.id] = proof.bundle
        caught = f"{count(len(proof.costs), 'mistake')} caught"
        unchanged = ", and unchanged" if proof.remembered else ""
        languages = f" in {' and '.join(proof.languages)}" if proof.languages != ("Python",) else ""
        found = (
            f"the reference{languages} earns {proof.points:g} of {proof.points:g} on {proof.seeds} seeds, the stub 0"
        )
        say(f"{assignment.id}: sound{unchanged}. {count(proof.checks, 'check')}; {found}; {caught}.")
        if with_costs:
            _report_costs(proof)
        for remark in proof.remarks:
            say(f"  {remark}", "yellow")
    if len(bundles) < len(assignments):
        raise UserError(f"{len(assignments) - len(bundles)} of {len(assignments)} not sound.{consequence}")
    return bundles
