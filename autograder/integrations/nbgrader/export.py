"""An assignment as a master notebook for nbgrader. Runs in a worker."""

from __future__ import annotations

import json
from collections.abc import Iterator

from autograder.assignments.excerpt import excerpt
from autograder.assignments.student_notebook import (
    Cell,
    blocks,
    cell,
    checks_by_task,
    closing_cells,
    notebook_bytes,
    opening_cells,
    points_of,
)
from autograder.assignments.verify import for_each, with_grader
from autograder.course.model import Assignment, Course
from autograder.grading.grader import Grader
from autograder.grading.layout import STARTER
from autograder.grading.solution import Solution
from autograder.kit.checks.check import Check
from autograder.kit.checks.replay import Recorder
from autograder.kit.errors import UserError
from autograder.languages.markers import BEGIN


def master_notebooks(
    course: Course, assignments: list[Assignment], bundles: dict[str, dict[str, bytes]]
) -> Iterator[bytes]:
    for master in for_each(course, assignments, lambda s, w: w.ask(with_grader, master_notebook, bundles[s.id])):
        if isinstance(master, UserError):
            raise master
        yield master


def master_notebook(grader: Grader, bundle: dict[str, bytes]) -> bytes:
    solution = grader.solution
    if problem := _why_not_a_notebook(solution):
        raise UserError(f"solutions/{solution.stem} cannot be a notebook for nbgrader: {problem}.")
    cells = opening_cells(solution, bundle)
    public, hidden = checks_by_task(grader, public=True), checks_by_task(grader, public=False)
    for name, text in blocks(solution.work.source):
        cells.append(cell("code", text, name, solution=BEGIN in text))
    # All checks come last: the reference's own helpers may stand at the end of its file.
    for task in [*solution.names(), ""]:
        for function in public.get(task, []):
            points = points_of(grader, [function])
            cells.append(cell("code", f"score_check({function!r}, {points})", function, points=points))
        cells += [_hidden_cell(grader, function) for function in hidden.get(task, [])]
    for question in solution.assignment.questions:
        rubric = "".join(f"\n- {criterion}: {points}" for criterion, points in question.rubric.items())
        text = f"### {question.title}\n\n{question.prompt or ''}\n{rubric}"
        if question.prompt:
            cells.append(cell("markdown", text, f"{question.id}_question"))
            cells.append(cell("markdown", "See the rubric.", question.id, solution=True, points=question.points))
        else:
            cells.append(cell("markdown", text, question.id, points=question.points, task=True))
    # nbgrader would empty a cell that is a solution, and has no use for a checksum yet.
    cells += [cell("code", "".join(closing["source"]), "explore") for closing in closing_cells(bundle)]
    for made in cells:
        del made["metadata"]["nbgrader"]["checksum"], made["metadata"]["nbgrader"]["cell_type"]
    return notebook_bytes(cells)


def _why_not_a_notebook(solution: Solution) -> str | None:
    if not solution.runtime.is_importable:
        return "it has no reference in Python"
    if not solution.assignment.has_notebook or solution.assignment.collect:
        return "students hand in other files than one module"
    if f"{STARTER}{solution.work.entry}" in solution.files:
        return f"nbgrader makes the starter from `{BEGIN}` markers, and not from starter/"
    if solution.check_files != [f"test_{solution.stem}.py"]:
        return f"its checks must all be in test_{solution.stem}.py"
    return None


def _hidden_cell(grader: Grader, function: str) -> Cell:
    solution, checks = grader.solution, grader.suite.checks
    others = {check.function for check in checks} - {function}
    source = excerpt(solution.text(solution.check_files[0]), [function], others)
    cases = [check for check in checks if check.function == function]
    grader.runner.run_reference(cases)  # If the permits must be learnt, that is no part of the recording.
    permits = grader.suite.interface(with_hidden=True)["permits"]
    recorded = {
        check.id: {"seed": check.seed(solution.seed), "steps": _record(grader, check), "permits": permits}
        for check in cases
    }
    points = points_of(grader, [function])
    call = f"score_check({function!r}, {points}, {source!r}, {json.dumps(recorded)})"
    title = cases[0].function_title
    return cell(
        "code", f"# Hidden: {title}\n### BEGIN HIDDEN TESTS\n{call}\n### END HIDDEN TESTS", function, points=points
    )


def _record(grader: Grader, check: Check) -> list[str]:
    suite = grader.suite
    suite.stand_in = recorder = Recorder(suite.real_reference)
    try:
        if grader.runner.run_reference([check]).lost:
            raise UserError(
                f"solutions/{grader.solution.stem}: `{check.id}` gets something from `reference` that is not data."
            )
    finally:
        suite.stand_in = None
    return recorder.steps
