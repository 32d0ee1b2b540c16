"""Reads an assignment's folder under source/."""

from __future__ import annotations

import json
import math
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import msgspec
import yaml

from autograder.assignments.model_solutions import plain_notebook
from autograder.course.model import Assignment, Course
from autograder.integrations.nbgrader.cells.kernels import KERNELS, PYTHON, Kernel
from autograder.integrations.nbgrader.cells.master import (
    AUTOTEST,
    Master,
    MasterCell,
    MasterNotebook,
    Role,
)
from autograder.integrations.nbgrader.config import Config
from autograder.integrations.nbgrader.titles import with_titles
from autograder.kit.errors import UserError
from autograder.kit.files import read_tree
from autograder.kit.libraries import libraries_for
from autograder.kit.programs.limits import Limits
from autograder.kit.work import RunConfig
from autograder.languages.notebook import Cell, read_cells
from autograder.languages.unusable import Unusable

# The setting's section, its name between `begin_` or `end_` and `_delimeter`, and the default's last words.
_SOLUTION = ("ClearSolutions", "solution", "SOLUTION")
_HIDDEN = ("ClearHiddenTests", "test", "HIDDEN TESTS")
_MARK_SCHEME = ("ClearMarkScheme", "mark_scheme", "MARK SCHEME")


class _Kernel(msgspec.Struct):
    name: str = "python3"
    language: str = "python"


class _Metadata(msgspec.Struct):
    kernelspec: _Kernel = msgspec.field(default_factory=_Kernel)


class _Notebook(msgspec.Struct):
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def read_master(course: Course, assignment: Assignment) -> Master:
    config = Config(course.root)
    folder = config.folder("source") / assignment.id
    ignored = config.get("CourseDirectory.ignore", ["*.pyc", "feedback"])
    files = {
        name: content
        for name, content in read_tree(folder).items()
        if not any(fnmatch(part, pattern) for part in name.split("/") for pattern in ignored)
    }
    notebooks = [_notebook(folder / n, files[n], config) for n in files if n.endswith(".ipynb") and "/" not in n]
    support = {name: content for name, content in files.items() if not name.endswith(".ipynb")}
    kept = config.get("Autograde.exclude_overwriting", dict[str, list[str]]()).get(assignment.id, [])
    # The master's copy of a file that students edit may be the solution, so theirs is never filled in from it.
    editable = {n: support.pop(n) for n in list(support) if any(fnmatch(Path(n).name, p) or n == p for p in kept)}
    code = [cell.text for notebook in notebooks for cell in notebook.cells if cell.is_code]
    code += [content.decode(errors="replace") for name, content in files.items() if name.endswith((".py", ".R"))]
    if len(kernels := {notebook.kernel for notebook in notebooks} or {PYTHON}) > 1:
        raise UserError(f"The notebooks of {assignment.id} are in more than one language. Make an assignment of each.")
    kernel, text = kernels.pop(), "\n".join(code)
    limits = Limits(assignment.limits.seconds, assignment.limits.memory_mb)
    setting = RunConfig(limits, (kernel.module, *libraries_for(text)), dialect=kernel.dialect(text))
    return Master(assignment, folder, editable, setting, support, _with_unique_ids(notebooks))


def solved_master(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """Return the notebooks and the files that students edit, without hidden tests, mark schemes, markers or outputs."""
    master, config = read_master(course, assignment), Config(course.root)

    def solved(text: str) -> str:
        text = _cut(_cut(text, _HIDDEN, config)[0], _MARK_SCHEME, config)[0]
        markers = _markers(_SOLUTION, config)
        return "\n".join(s for s in text.split("\n") if not (AUTOTEST.match(s) or any(m in s for m in markers)))

    files = dict(master.files)
    for name in (name for name in files if name.endswith(master.kernel.suffix)):
        try:
            files[name] = solved(files[name].decode(errors="surrogateescape")).encode(errors="surrogateescape")
        except ValueError as error:
            raise UserError(f"{master.folder / name}: {error}.") from None
    for notebook in master.notebooks:
        content = (master.folder / notebook.name).read_bytes()
        cells = [replace(cell, text=solved(cell.text)) for cell in read_cells(notebook.name, content)]
        kernel = json.loads(content).get("metadata", {}).get("kernelspec")
        files[notebook.name] = plain_notebook(cells, [cell.attachments for cell in cells], kernel)
    return files


def _notebook(path: Path, content: bytes, config: Config) -> MasterNotebook:
    place = "/".join(path.parts[-3:])
    try:
        cells = read_cells(place, content)
        # Not msgspec's own parser: it refuses the NaN that Jupyter writes in the outputs of some plots.
        spec = msgspec.convert(json.loads(content), _Notebook).metadata.kernelspec
    except Unusable as problem:
        raise UserError(str(problem)) from None
    except msgspec.ValidationError as error:
        raise UserError(f"{place} is not a valid notebook: {error}.") from None
    language = spec.language.lower().rstrip("0123456789. ")
    if not (kernel := next((kernel for kernel in KERNELS if kernel.language.lower() == language), None)):
        raise UserError(f"{place} is in {spec.language}. Only notebooks in Python or R can be graded.")
    read: list[MasterCell] = []
    for number, cell in enumerate(cells, 1):
        try:
            read.append(_cell(cell, config, kernel))
            if read[-1].grade_id and any(other.grade_id == read[-1].grade_id for other in read[:-1]):
                raise ValueError(f"an earlier cell has the id `{read[-1].grade_id}` too")
        except ValueError as error:
            raise UserError(f"{place}, cell {number}: {error}.") from None
    has_autotests = any(cell.is_code and cell.is_restored and AUTOTEST.search(cell.text) for cell in read)
    autotests = _autotests(path, config, spec.name) if has_autotests else None
    return MasterNotebook(path.name, tuple(read), autotests, kernel)


def _cell(cell: Cell, config: Config, kernel: Kernel) -> MasterCell:
    role, is_code = _role(cell), cell.kind == "code"
    grade_id = "" if role == "plain" else cell.nbgrader.get("grade_id")
    if not isinstance(grade_id, str) or not (grade_id or role == "plain"):
        raise ValueError("it has no grade_id")
    released, _ = _cut(cell.text, _HIDDEN, config)
    released, mark_scheme = _cut(released, _MARK_SCHEME, config)
    if role in ("answer", "written"):
        stub = config.get("ClearSolutions.text_stub", "YOUR ANSWER HERE")
        if is_code:
            stubs = config.get("ClearSolutions.code_stub", {kernel.language: kernel.stub})
            stub = stubs.get(kernel.language, kernel.stub)
        with_stubs, solution = _cut(released, _SOLUTION, config, stub)
        released = stub if solution is None else with_stubs
    read = MasterCell(role, is_code, grade_id, grade_id, 0, cell.text, released, mark_scheme or "")
    return replace(read, points=_points(cell.nbgrader.get("points"))) if read.is_scored else read


def _role(cell: Cell) -> Role:
    flags = cell.nbgrader
    if flags.get("solution"):
        return "written" if flags.get("grade") else "answer"
    if flags.get("task") or flags.get("grade"):
        return "test" if cell.kind == "code" and not flags.get("task") else "task"
    return "given" if flags.get("locked") else "plain"


def _points(value: Any) -> float:
    try:
        if math.isfinite(points := float(value)) and points >= 0:
            return points
    except (TypeError, ValueError):
        pass
    raise ValueError("its points must be a number, 0 or more")


def _markers(region: tuple[str, str, str], config: Config) -> list[str]:
    section, word, default = region
    return [config.get(f"{section}.{e}_{word}_delimeter", f"{e.upper()} {default}") for e in ("begin", "end")]


def _cut(text: str, region: tuple[str, str, str], config: Config, stub: str = "") -> tuple[str, str | None]:
    """The text with the stub in place of each such region, and what they held. None if there is no region."""
    begin, end = _markers(region, config)
    outside: list[str] = []
    inside: list[str] = []
    is_open = False
    for line in text.split("\n"):
        if begin in line:
            if is_open:
                raise ValueError(f"one {begin} is inside another")
            is_open = True
            outside += [line[: len(line) - len(line.lstrip())] + part for part in stub.splitlines()]
        elif is_open and end in line:
            is_open = False
        else:
            (inside if is_open else outside).append(line)
    if is_open:
        raise ValueError(f"{begin} has no {end}")
    return "\n".join(outside), "\n".join(inside) if begin in text else None


def _autotests(notebook: Path, config: Config, kernel: str) -> dict[str, Any]:
    path = next(filter(Path.is_file, (folder / "autotests.yml" for folder in (notebook.parent, config.root))), None)
    if not path:
        raise UserError(
            f"{notebook.name} has AUTOTEST lines, but no autotests.yml beside it or in the course's folder."
        )
    try:
        kernels = yaml.safe_load(path.read_bytes())
        return dict(kernels.get(kernel) or kernels["python3"])
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError):
        raise UserError(f"{path} is not valid YAML with templates for the kernel `{kernel}`.") from None


def _with_unique_ids(notebooks: list[MasterNotebook]) -> tuple[MasterNotebook, ...]:
    uses = Counter(cell.grade_id for notebook in notebooks for cell in notebook.cells if cell.grade_id)

    def renamed(notebook: MasterNotebook, cell: MasterCell) -> MasterCell:
        full = f"{notebook.name.removesuffix('.ipynb')}/{cell.grade_id}"
        return replace(cell, check_id=full) if uses[cell.grade_id] > 1 else cell

    return with_titles([replace(n, cells=tuple(renamed(n, cell) for cell in n.cells)) for n in notebooks])
