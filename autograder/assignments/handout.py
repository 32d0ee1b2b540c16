"""Renders an assignment's handout and figures, with numbers from the reference."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import re
import sys
import traceback
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from autograder.assignments.excerpt import imported_packages
from autograder.course.lateness import Deadline
from autograder.course.model import Assignment, Course
from autograder.grading.interface import reference_of
from autograder.grading.solution import Solution
from autograder.kit.checks.check import Check
from autograder.kit.checks.display import without_torch
from autograder.kit.errors import UserError, count
from autograder.kit.results import format_points, total
from autograder.kit.rules import CONSTRUCTS, Rule

TEMPLATES = Path(__file__).parent / "templates"
INSTRUCTIONS = "## Check your work and hand it in"


def render_handout(course: Course, solution: Solution, checks: list[Check]) -> dict[str, bytes]:
    """README.md and the figures."""
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    environment.filters |= {"num": _num, "points": format_points}
    assignment = solution.assignment
    # Not the whole course: its seed is a secret.
    names = {
        "np": np,
        "assignment": assignment,
        "course": {"title": course.title},
    }

    def render(name: str) -> str:
        try:
            if re.search(r"\{[{%][^}]*\breference\b", solution.text(name)):  # Importing a script would run it.
                names["reference"] = reference_of(solution).module(solution.work.module)
            return environment.from_string(solution.text(name)).render(names)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = getattr(error, "lineno", None) or next((f.lineno for f in frames if f.filename == "<template>"), 1)
            raise UserError(f"solutions/{solution.id}/{name}, line {line}: {type(error).__name__}: {error}") from None

    body = render("README.md") if "README.md" in solution.files else f"# {assignment.title}\n"
    forbidden = [Rule.parse(entry) for entry in assignment.forbid]
    cutoff = Deadline.of(course, assignment).cutoff
    instructions = environment.from_string((TEMPLATES / "instructions.md").read_text("utf-8")).render(
        heading=INSTRUCTIONS,
        entry=solution.work.entry,
        steps=_steps(assignment),
        assignment=assignment,
        due=course.format_time(assignment.due) if assignment.due else None,
        cutoff=course.format_time(cutoff) if cutoff else None,
        points=total(check.points for check in checks),
        late=assignment.late or course.late,
        slip_days=count(course.slip_days, "slip day") if course.slip_days else "",
        packages=grading_packages(solution),
        refused=[rule.subject for rule in forbidden if _is_a_call(rule)],
        not_allowed=[_rule_words(rule) for rule in forbidden if not _is_a_call(rule)],
        required=[_rule_words(Rule.parse(entry)) for entry in assignment.require],
        public_points=total(check.points for check in checks if check.public),
    )
    files = {"README.md": f"{body.rstrip()}\n\n{instructions}".encode()}
    for name, content in solution.files.items():
        if name.startswith("figures/"):
            files[name] = render(name).encode() if name.endswith(".svg") else content
    return files


def for_notebook(readme: str, assignment: Assignment) -> tuple[str, str]:
    """Return a handout's lesson and its terms, without the steps that are taken in a terminal."""
    lesson, _, instructions = readme.rpartition(INSTRUCTIONS)
    return lesson, instructions.replace(_steps(assignment), "")


def grading_packages(solution: Solution) -> list[str]:
    """Return the packages, as they are imported, that students may use and that every way of grading provides.

    Those are numpy, what the reference imports and `requirements`, as far as they are installed and not forbidden.
    """
    sources = [solution.text(name) for name in solution.work.files if name.endswith(".py")]
    packages = {"numpy"}.union(*map(imported_packages, sources), *map(_modules_of, solution.assignment.requirements))
    packages -= {"autograder", *(name.partition("/")[0].removesuffix(".py") for name in solution.files)}
    packages -= {rule.name for rule in map(Rule.parse, solution.assignment.forbid) if not rule.function}
    return sorted(name for name in packages - sys.stdlib_module_names if importlib.util.find_spec(name))


def _modules_of(requirement: str) -> set[str]:
    def plain(name: str) -> str:
        return re.sub(r"[-.]", "_", name).lower()

    wanted = plain(re.split(r"[^\w.-]", requirement.strip())[0])
    installed = importlib.metadata.packages_distributions().items()
    modules = {module for module, owners in installed if module.isidentifier() and wanted in map(plain, owners)}
    return modules & {wanted} or {module for module in modules if not module.startswith("_")}


def _is_a_call(rule: Rule) -> bool:
    return rule.name == rule.subject and not rule.function


def _rule_words(rule: Rule) -> str:
    return CONSTRUCTS.get(rule.subject, f"`{rule.subject}`") + (f" in `{rule.function}`" if rule.function else "")


def _steps(assignment: Assignment) -> str:
    template = (TEMPLATES / "steps.md").read_text("utf-8")
    return jinja2.Environment(keep_trailing_newline=True).from_string(template).render(assignment=assignment)


def _num(value: Any, digits: int = 3) -> str:
    value = without_torch(value)
    if np.ndim(value):
        return f"[{', '.join(_num(item, digits) for item in value)}]"
    return f"{round(float(value), digits) + 0.0:.{digits}f}"
