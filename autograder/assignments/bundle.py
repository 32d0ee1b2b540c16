"""The files that a student gets. Runs in a worker, where the checks are collected."""

from __future__ import annotations

import ast
import contextlib
import dataclasses
import functools
import importlib.metadata
import json
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.assignments.excerpt import excerpt, imported_packages
from autograder.assignments.handout import TEMPLATES, render_handout
from autograder.assignments.public_checks import functions_in, public_files
from autograder.assignments.r.bundle import r_files
from autograder.assignments.samples import Elsewhere, samples_of
from autograder.assignments.student_notebook import student_notebook
from autograder.course.model import Course
from autograder.grading.grader import Grader
from autograder.grading.hints import Hints
from autograder.grading.layout import STARTER
from autograder.grading.solution import Solution
from autograder.kit.errors import UserError
from autograder.kit.files import read_tree, zip_bytes
from autograder.kit.student.folder import CHECKER_FILE, GIVEN, SETTINGS_FILE

_CHECKER_NEEDS = {"charset-normalizer": ">=3.3", "cloudpickle": ">=3", "numpy": ">=1.24", "pytest": ">=8.2"}
_CLOCK = re.compile(r"(utc)?now|today|(c|asc|local|gm)?time(_ns)?|(monotonic|perf_counter)(_ns)?|time\.strftime")
# The end of the checker's `__init__.py`, which every process on a laptop runs first.
_KEEP_COMPILED = b"""

importlib.import_module("autograder.kit.student.bytecode").keep_compiled(__spec__.loader.archive)
"""


def build_bundle(grader: Grader, course: Course) -> dict[str, bytes]:
    """Return the handout and the data, with a starter and a checker for each language that the assignment takes."""
    solution, work = grader.solution, grader.solution.work
    files = {name.removeprefix(STARTER): data for name, data in solution.files.items() if name.startswith(STARTER)}
    files |= {name: data for name, data in solution.files.items() if name.startswith("data/")}
    files |= {name: work.files[name] for name in work.given} | render_handout(course, solution, grader.suite.checks)
    for version in grader.versions:
        files |= _LANGUAGE_FILES[version.solution.runtime.suffix](version, files)
    return files


def _python_files(grader: Grader, others: Mapping[str, bytes]) -> dict[str, bytes]:
    solution, work = grader.solution, grader.solution.work
    public = [check for check in grader.suite.checks if check.public]
    excerpts, given = public_files(solution, grader.suite.checks), {name: work.files[name] for name in work.given}
    checks = {file: functions_in(public, file) for file in solution.check_files if file in excerpts}
    files = {**others} | {name: data for name, data in solution.files.items() if name == "explore.py"}
    files |= {name: text.encode() for name, text in excerpts.items()} | solution.starter().starter
    files |= read_tree(TEMPLATES / "bundle")
    if "conftest.py" in excerpts:
        files["conftest.py"] = _joined(files["conftest.py"].decode(), excerpts["conftest.py"]).encode()
    files["pytest.ini"] += f"testpaths = {shlex.join(checks)}\n".encode()
    files["requirements.txt"] = _requirements(solution, list(excerpts.values()))
    files[CHECKER_FILE] = zip_bytes(_checker() | {GIVEN + name: content for name, content in given.items()})
    settings = {
        "id": solution.id,
        "title": solution.assignment.title,
        "entry": work.entry,
        "written": work.written,
        "files": solution.assignment.files,
        "given": work.given,
        "collect": solution.assignment.collect,
        "checks": checks,
        "limits": dataclasses.asdict(solution.config.limits),
        "libraries": solution.config.libraries,
        "forbid": solution.config.forbid,
        "rules": dataclasses.asdict(solution.config.rules),
        "mistakes": _mistakes(grader),
        "interface": grader.suite.interface(),
        "public_checks": len(public),
    }
    files[SETTINGS_FILE] = json.dumps(settings).encode() + b"\n"
    if solution.assignment.has_notebook:
        files[f"{solution.stem}.ipynb"] = student_notebook(grader, files)
    return files


_LANGUAGE_FILES = {".py": _python_files, ".R": r_files}


def _joined(ours: str, theirs: str) -> str:
    """Return one conftest.py. Ours comes first, since theirs may import the student's modules."""
    future = re.compile(r"^from __future__ .*\n", re.MULTILINE)
    heading, _, code = ours.partition("\n\n")
    return f"{heading}\n\n{''.join(future.findall(theirs))}{code}\n\n{future.sub('', theirs).lstrip()}"


def _mistakes(grader: Grader) -> list[dict[str, Any]]:
    """Return what each mistake answers on the public checks: values only, where its code would be a near-solution."""
    public, mistakes = [check for check in grader.suite.checks if check.public], []
    hints, samples = grader.hints, samples_of(grader)
    elsewhere = Hints(dataclasses.replace(grader.runner, launcher=Elsewhere(grader.runner.launcher)), grader.subjects)
    # Answers that vary match nobody's, and would make each release differ.
    for mistake, known, again in zip(hints.known, hints.run_mistakes([]), elsewhere.run_mistakes(public)):
        if _reads_clock(grader.solution, mistake.name):
            continue
        sample = samples.take(mistake.work(), public)
        failed = {check: seen.answers for check, (seen, _) in sample.items() if seen.answers}
        if steady := [check for check in failed if failed[check] == again.answers.get(check)]:
            answers = {check.id: failed[check] for check in steady}
            # A second input is needed only where one check alone calls the target.
            own = [check for check in steady if any(step[0] in known.target.split(".") for step in answers[check.id])]
            alone = (own or steady) if len(own or steady) == 1 else []
            second = {check.id: known.second(check) for check in alone if known.second(check) == again.second(check)}
            mistakes.append({"hint": known.hint, "target": known.target, "answers": answers, "second": second})
    return mistakes


def _reads_clock(solution: Solution, mistake: str) -> bool:
    """Return whether a mistake or its helpers call a clock. Two runs are too close together to show that."""
    source = excerpt(solution.text("mistakes.py"), [mistake]) if "mistakes.py" in solution.files else ""
    called = [ast.unparse(node.func) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    return any(_CLOCK.fullmatch(name) or _CLOCK.fullmatch(name.rpartition(".")[2]) for name in called)


@functools.cache
def _checker() -> dict[str, bytes]:
    package = Path(__file__).parents[1]
    files = {f"autograder/kit/{name}": content for name, content in read_tree(package / "kit").items()}
    return files | {"autograder/__init__.py": (package / "__init__.py").read_bytes() + _KEEP_COMPILED}


def _requirements(solution: Solution, checks: list[str]) -> bytes:
    sources = [*(solution.text(name) for name in solution.work.files if name.endswith(".py")), *checks]
    if "explore.py" in solution.files:
        sources.append(solution.text("explore.py"))
        try:
            ast.parse(sources[-1])
        except SyntaxError as error:
            raise UserError(f"solutions/{solution.stem}/explore.py, line {error.lineno}: {error.msg}.") from None
    ours = {"autograder", "conftest", *(name.partition("/")[0].removesuffix(".py") for name in solution.files)}
    packages = set().union(*map(imported_packages, sources)) - ours - sys.stdlib_module_names - _CHECKER_NEEDS.keys()
    lines = {_distribution_of(package).lower() for package in packages} - _CHECKER_NEEDS.keys()
    lines |= {name + version for name, version in _CHECKER_NEEDS.items()} | set(solution.assignment.requirements)
    return "".join(f"{line}\n" for line in sorted(lines)).encode()


def _distribution_of(package: str) -> str:
    """Return the name by which pip installs a package. That is mostly its own, and a search of all is slow."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        namesake = importlib.metadata.distribution(package)
        if f"\n{package}/__init__.py," in (namesake.read_text("RECORD") or ""):
            return namesake.name
    return min(_all_distributions().get(package, [package]))


_all_distributions = functools.cache(importlib.metadata.packages_distributions)
