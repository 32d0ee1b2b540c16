"""`to-nbgrader`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import Ids
from autograder.cli.teaching import verified_bundles
from autograder.cli.terminal import say
from autograder.kit.errors import UserError, count


def to_nbgrader(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="An nbgrader course, or a new folder.")], ids: Ids = None
) -> None:
    """Write the course as an nbgrader source/ folder."""
    from autograder.course.loading import load_course
    from autograder.integrations.nbgrader.export import master_notebooks
    from autograder.kit.files import write_tree

    course = load_course(Path())
    assignments = course.select_graded(ids)
    paths = [f"source/{assignment.id}/{assignment.id}.ipynb" for assignment in assignments]
    if taken := [path for path in paths if (folder / path).exists()]:
        raise UserError(
            f"{folder / taken[0]} exists already, so nothing was written. Remove it, or choose another folder."
        )
    bundles = verified_bundles(course, [assignment.id for assignment in assignments])
    write_tree(folder, dict(zip(paths, master_notebooks(course, assignments, bundles))))
    say(f"Wrote {count(len(paths), 'notebook')} in {folder / 'source'}. They hold the solutions: keep them private.")
