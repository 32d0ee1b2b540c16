"""The files that a student gets. Runs in a worker, where the checks are collected."""

from __future__ import annotations

import ast
import dataclasses
import functools
import importlib.metadata
import json
import sys
from pathlib import Path
from typing import Any

from autograder.assignments.excerpt import excerpt, imported_packages
from autograder.assignments.handout import TEMPLATES, render_handout
from autograder.assignments.student_notebook import student_notebook
from autograder.course.model import Course
from autograder.grading.grader import Grader
from autograder.grading.solution import Solution
from autograder.kit.errors import UserError
from autograder.kit.files import read_tree, zip_bytes
from autograder.kit.student.laptop import SETTINGS_FILE

CHECKER_FILE = "checker.pyz"
_CHECKER_NEEDS = {"charset-normalizer": ">=3.3", "cloudpickle": ">=3", "numpy": ">=1.24", "pytest": ">=8.2"}


def build_bundle(grader: Grader, course: Course) -> dict[str, bytes]:
    solution = grader.solution
    files = {
        name: content for name, content in solution.files.items() if name.startswith("data/") or name == "explore.py"
    }
    files |= read_tree(TEMPLATES / "bundle") | render_handout(course, solution, grader.suite.checks)
    files[solution.path.name] = solution.stub().encode()
    files[solution.checks_path.name] = public_checks(grader).encode()
    files["pytest.ini"] += f"testpaths = {solution.checks_path.name}\n".encode()
    files["requirements.txt"] = _requirements(solution, files)
    files[CHECKER_FILE] = _checker()
    settings = {
        "id": solution.id,
        "title": solution.assignment.title,
        "limits": dataclasses.asdict(solution.config.limits),
        "libraries": solution.config.libraries,
        "forbid": solution.config.forbid,
        "mistaken_answers": _mistaken_answers(grader),
        "public_checks": sum(check.public for check in grader.suite.checks),
    }
    files[SETTINGS_FILE] = json.dumps(settings).encode() + b"\n"
    return files | {f"{solution.id}.ipynb": student_notebook(grader, files)}


def public_checks(grader: Grader) -> str:
    public = {check.function for check in grader.suite.checks if check.public}
    hidden = {check.function for check in grader.suite.checks if not check.public}
    source = grader.solution.text(grader.solution.checks_path.name)
    return '"""The public checks. Run them with: python -m pytest"""\n\n' + excerpt(source, public, hidden)


def _mistaken_answers(grader: Grader) -> dict[str, list[tuple[str, list[Any]]]]:
    """What each mistake answers on the public checks: numbers only, where its code would be a near-solution."""
    public = [check for check in grader.suite.checks if check.public]
    first, second = (grader.run_mistakes(public) for _ in range(2))
    # Random answers match nobody's, and would make each release differ.
    return {check.id: [known for known in first[check] if known in second[check]] for check in public}


@functools.cache
def _checker() -> bytes:
    package = Path(__file__).parents[1]
    files = {f"autograder/kit/{name}": content for name, content in read_tree(package / "kit").items()}
    return zip_bytes(files | {"autograder/__init__.py": (package / "__init__.py").read_bytes()})


def _requirements(solution: Solution, files: dict[str, bytes]) -> bytes:
    sources = [solution.work.source, files[solution.checks_path.name].decode()]
    if "explore.py" in files:
        sources.append(solution.text("explore.py"))
        try:
            ast.parse(sources[-1])
        except SyntaxError as error:
            raise UserError(f"solutions/{solution.id}/explore.py, line {error.lineno}: {error.msg}.") from None
    ours = {"autograder", *(name.removesuffix(".py") for name in solution.files)}
    packages = set().union(*map(imported_packages, sources)) - ours - sys.stdlib_module_names - _CHECKER_NEEDS.keys()
    distributions = importlib.metadata.packages_distributions() if packages else {}
    lines = {min(distributions.get(package, [package])).lower() for package in packages} - _CHECKER_NEEDS.keys()
    lines |= {name + version for name, version in _CHECKER_NEEDS.items()} | set(solution.assignment.requirements)
    return "".join(f"{line}\n" for line in sorted(lines)).encode()
