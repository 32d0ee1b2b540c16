"""Renders an assignment's handout and figures, with numbers from the reference."""

from __future__ import annotations

import functools
import importlib.metadata
import importlib.util
import json
import re
import sys
import traceback
from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from autograder.assignments.excerpt import imported_packages
from autograder.course.lateness import Deadline
from autograder.course.model import Assignment, Course
from autograder.course.settings import Question
from autograder.grading.interface import reference_of
from autograder.grading.solution import Solution
from autograder.kit.checks.check import Check
from autograder.kit.checks.display import without_torch
from autograder.kit.errors import UserError, count
from autograder.kit.results import format_points, total
from autograder.kit.rules import CONSTRUCTS, Rule
from autograder.languages.notebook import checksum
from autograder.languages.runtime import RUNTIMES, Runtime

TEMPLATES = Path(__file__).parent / "templates"
INSTRUCTIONS = "## Check your work and hand it in"
# In every release, the dates stand between the heading above and these words.
_WORTH = "The checks are worth"
_BRACES = "`{{`, `{%` and `{#` start Jinja2's code. In a formula, put a space after the first brace."


def has_other_rubric(bundle: Path, question: Question) -> bool:
    """Return whether the handout in this folder lacks the question's rubric as it is now."""
    return any(
        f"\n\n{_rubric(question)}\n" not in path.read_text("utf-8", "replace") for path in bundle.glob("README.md")
    )


def _rubric(question: Question) -> str:
    return "".join(f"- {line}: {points}\n" for line, points in question.rubric.items())


def render_handout(course: Course, solution: Solution, checks: list[Check]) -> dict[str, bytes]:
    """README.md and the figures."""
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    environment.filters |= {"num": _num, "points": format_points, "rubric": _rubric}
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
            problem = f"{type(error).__name__}: {error}"
            problem += f"\n{_BRACES}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise UserError(f"solutions/{solution.stem}/{name}, line {line}: {problem}") from None

    body = render("README.md") if "README.md" in solution.files else f"# {assignment.title}\n"
    forbidden = [Rule.parse(entry) for entry in assignment.forbid]
    instructions = environment.from_string((TEMPLATES / "instructions.md").read_text("utf-8")).render(
        heading=INSTRUCTIONS,
        entry=solution.work.entry,
        steps="".join(_steps(assignment, v.runtime, is_first=v is solution) for v in solution.versions),
        is_python=solution.runtime.is_importable,
        in_r=any(not version.runtime.is_importable for version in solution.versions),
        assignment=assignment,
        deadline=_deadline_words(course, assignment),
        worth=_WORTH,
        points=total(check.points for check in checks),
        packages=grading_packages(solution),
        refused=[rule.subject for rule in forbidden if _is_a_call(rule)],
        not_allowed=[rule_words(rule) for rule in forbidden if not _is_a_call(rule)],
        required=[rule_words(Rule.parse(entry)) for entry in assignment.require],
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
    for runtime in RUNTIMES:
        instructions = instructions.replace(_steps(assignment, runtime, is_first=runtime is RUNTIMES[0]), "")
    return lesson, instructions


def with_deadline(bundle: dict[str, bytes], course: Course, assignment: Assignment, own: Deadline) -> dict[str, bytes]:
    """Return a bundle's files with one student's dates of today in the handout, and in the notebook's copy of it."""
    lesson, heading, instructions = bundle.get("README.md", b"").decode(errors="replace").rpartition(INSTRUCTIONS)
    old, worth, rest = instructions.removeprefix("\n\n").partition(_WORTH)
    new = _deadline_words(course, assignment, own)
    if not (heading and worth) or old == new:
        return bundle
    changed = {"README.md": f"{lesson}{heading}\n\n{new}{worth}{rest}".encode()}
    if (name := f"{assignment.stem}.ipynb") in bundle:
        notebook = json.loads(bundle[name])
        for cell in notebook["cells"]:
            if (marks := cell["metadata"].get("nbgrader", {})).get("grade_id") == "how_to":
                text = "".join(cell["source"]).replace(old + worth, new + worth)
                # Without the checksum, the new dates would pass for the student's own writing.
                cell["source"], marks["checksum"] = text.splitlines(True), checksum("markdown", text, marks)
        changed[name] = json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"
    return bundle | changed


def _deadline_words(course: Course, assignment: Assignment, own: Deadline | None = None) -> str:
    """Return one student's terms, or else those of every section."""
    deadline = own or Deadline.of(course, assignment)
    names = () if own else {**assignment.due_by_section, **assignment.cutoff_by_section}
    sections = {f" for {name}": Deadline.of(course, assignment, section=name) for name in names} or {"": deadline}

    def dates(moments: dict[str, datetime | None]) -> str | None:
        moments = moments if len(set(moments.values())) > 1 else {"": next(iter(moments.values()))}
        return "; ".join(course.format_time(moment) + whose for whose, moment in moments.items() if moment) or None

    return _deadline_template().render(
        assignment=assignment,
        due=dates({whose: one.due for whose, one in sections.items()}),
        cutoff=dates({whose: one.cutoff for whose, one in sections.items()}),
        late=deadline.policy,
        slip_days=count(course.slip_days, "slip day") if course.slip_days else "",
    )


@functools.cache
def _deadline_template() -> jinja2.Template:
    return jinja2.Environment().from_string((TEMPLATES / "deadline.md").read_text("utf-8"))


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


def rule_words(rule: Rule) -> str:
    return CONSTRUCTS.get(rule.subject, f"`{rule.subject}`") + (f" in `{rule.function}`" if rule.function else "")


def _steps(assignment: Assignment, runtime: Runtime, *, is_first: bool) -> str:
    source = (TEMPLATES / f"steps{runtime.suffix}.md").read_text("utf-8")
    template = jinja2.Environment(keep_trailing_newline=True).from_string(source)
    return template.render(assignment=assignment, is_first=is_first)


def _num(value: Any, digits: int = 3) -> str:
    value = without_torch(value)
    if np.ndim(value):
        return f"[{', '.join(_num(item, digits) for item in value)}]"
    return f"{round(float(value), digits) + 0.0:.{digits}f}"
