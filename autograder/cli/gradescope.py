"""`gradescope`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import Id
from autograder.cli.teaching import verified_bundles
from autograder.cli.terminal import say, short_path
from autograder.kit.results import format_points


def gradescope(
    assignment_id: Id,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="ZIP", dir_okay=False, help="Default: grades/gradescope/ID.zip."),
    ] = None,
    memory_mb: Annotated[int, typer.Option(min=256, help="The container's memory, as set on Gradescope.")] = 768,
    minutes: Annotated[float, typer.Option(min=0.1, max=40, help="Its time-out, as set on Gradescope.")] = 10,
) -> None:
    """Verify, then write the zip for a Gradescope programming assignment."""
    from autograder.course.loading import load_course
    from autograder.grading.solution import Solution
    from autograder.integrations.gradescope.autograder_zip import autograder_zip
    from autograder.kit.files import write_whole

    course = load_course(Path())
    assignment = course.assignment(assignment_id)
    verified_bundles(course, [assignment.id], " Nothing was written.")
    if not output:  # Where neither git nor students will find it.
        output = course.grades / "gradescope" / f"{assignment.id}.zip"
        course.grades.mkdir(mode=0o700, exist_ok=True)
        write_whole(output.with_name(".gitignore"), b"*\n")
    write_whole(output, autograder_zip(course, Solution.read(course, assignment.id), memory_mb, minutes))
    say(f"Wrote {short_path(output)}. It holds the solution and the hidden checks: keep it private.")
    for question in assignment.questions:
        say(f"  Add to Gradescope's manual grading: {question.title} ({format_points(question.points)} points)")
