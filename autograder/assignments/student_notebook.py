"""An assignment as one notebook that carries its own checker."""

from __future__ import annotations

import ast
import base64
import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from autograder.assignments.excerpt import excerpt
from autograder.assignments.handout import TEMPLATES, for_notebook
from autograder.grading.grader import Grader
from autograder.grading.solution import Solution
from autograder.kit.cells import EXPLORE_CELL, TOOLS_FILE
from autograder.kit.files import zip_bytes
from autograder.kit.results import total
from autograder.languages.python.notebook import checksum
from autograder.languages.python.starter import BEGIN, END, HOLE
from autograder.languages.python.written_answers import is_answer_variable

Cell = dict[str, Any]

_SET_UP = """#@title Run this cell first. It sets up the checks.
import base64, io, runpy, tempfile, zipfile
_folder = tempfile.mkdtemp()
zipfile.ZipFile(io.BytesIO(base64.b64decode("{packed}"))).extractall(_folder)
_tools = runpy.run_path(_folder + "/{tools}")
_tools["prepare"]()
run_checks, explore, score_check = _tools["run_checks"], _tools["explore"], _tools["score_check"]"""
HOW_TO = """## Working in this notebook

Run the next cell once, then the others from top to bottom. Replace each `raise NotImplementedError` with your code, run
that cell, and then run the checks below it. Where the text above names your `.py` file, use these cells. Add as many
cells as you like. To hand in, save the notebook (in Colab: File, Download, Download .ipynb)."""


def student_notebook(grader: Grader, bundle: dict[str, bytes]) -> bytes:
    solution = grader.solution
    cells = opening_cells(solution, bundle)
    checks = checks_by_task(grader, public=True)
    for name, text in blocks(solution.stub()):
        is_task = HOLE in text or is_answer_variable(name)
        cells.append(cell("code", text, name, solution=is_task))
        if name in checks:
            cells.append(_check_cell(grader, name, checks.pop(name)))
    cells += [_check_cell(grader, name or "rest", functions) for name, functions in checks.items()]
    return notebook_bytes(cells + closing_cells(bundle))


def opening_cells(solution: Solution, bundle: dict[str, bytes]) -> list[Cell]:
    lesson, terms = for_notebook(bundle["README.md"].decode(), solution.assignment)

    def inline(found: re.Match[str]) -> str:
        kind = found[1].rpartition(".")[2].replace("svg", "svg+xml")
        return (
            f"](data:image/{kind};base64,{base64.b64encode(bundle[found[1]]).decode()})"
            if found[1] in bundle
            else found[0]
        )

    tools = {TOOLS_FILE: (TEMPLATES / "notebook_tools.py").read_bytes()}
    files = {name: content for name, content in bundle.items() if not name.startswith(("figures/", "README", "handin"))}
    files.pop(f"{solution.id}.ipynb", None)
    packed = base64.b64encode(zip_bytes(files | tools)).decode()
    set_up = cell("code", _SET_UP.format(packed=packed, tools=TOOLS_FILE), "set_up")
    set_up["metadata"] |= {"cellView": "form", "jupyter": {"source_hidden": True}}
    lesson = re.sub(r"\]\((figures/[^)]+)\)", inline, lesson)
    return [cell("markdown", lesson.strip(), "handout"), cell("markdown", f"{HOW_TO}{terms}".strip(), "how_to"), set_up]


def closing_cells(bundle: dict[str, bytes]) -> list[Cell]:
    return [cell("code", EXPLORE_CELL, "explore", solution=True)] if "explore.py" in bundle else []


def blocks(source: str) -> Iterator[tuple[str, str]]:
    """The file cut into cells, each with a name: one for each definition or answer, and one for what lies between."""
    lines = source.split("\n")
    start, names = 0, set()
    cuts: list[tuple[int, str]] = []
    for node in ast.parse(source).body:
        target = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else ""
        name = getattr(node, "name", "") or (target if is_answer_variable(target) else "")
        end = node.end_lineno or node.lineno
        while end < len(lines) and lines[end].startswith((" ", "\t")):  # Comments at the end of a body.
            end += 1
        if cuts and not (name or cuts[-1][1]):
            cuts.pop()
        cuts.append((end, name))
    for end, name in [*cuts, (len(lines), "")]:
        text = "\n".join(lines[start:end]).strip("\n")
        # A region at top level may span several definitions.
        if text.count(BEGIN) > text.count(END) and end < len(lines):
            continue
        start = end
        if text.strip() and text.strip() != END:
            yield (name if name and name not in names else f"part_{end}"), text
            names.add(name)


def checks_by_task(grader: Grader, public: bool) -> dict[str, list[str]]:
    """Each check goes after the last function that it names, or under "" if it names none."""
    source, tasks = grader.solution.text(grader.solution.checks_path.name), grader.solution.names()
    every = dict.fromkeys(check.function for check in grader.suite.checks)
    grouped: dict[str, list[str]] = {}
    for function in dict.fromkeys(check.function for check in grader.suite.checks if check.public == public):
        named = set(re.findall(r"\.(\w+)", excerpt(source, [function], every.keys() - {function})))
        grouped.setdefault(next((task for task in reversed(tasks) if task in named), ""), []).append(function)
    return grouped


def points_of(grader: Grader, functions: list[str]) -> float:
    return total(check.points for check in grader.suite.checks if check.function in functions)


def cell(
    kind: str, text: str, name: str, *, solution: bool = False, points: float | None = None, task: bool = False
) -> Cell:
    grade_id, grade = re.sub(r"[^A-Za-z0-9_-]", "_", name), points is not None and not task
    marks = {
        "schema_version": 3,
        "grade_id": grade_id,
        "grade": grade,
        "solution": solution,
        "locked": not solution,
        "task": task,
    }
    marks |= {} if points is None else {"points": points}
    marks |= {"cell_type": kind, "checksum": checksum(kind, text, marks)}
    made = {
        "cell_type": kind,
        "id": hashlib.sha256(name.encode()).hexdigest()[:12],
        "source": text.splitlines(keepends=True),
    }
    return (
        made | {"metadata": {"nbgrader": marks}} | ({"execution_count": None, "outputs": []} if kind == "code" else {})
    )


def notebook_bytes(cells: list[Cell]) -> bytes:
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def _check_cell(grader: Grader, task: str, functions: list[str]) -> Cell:
    names = ", ".join(f'"{function}"' for function in functions)
    return cell("code", f"run_checks({names})", f"check_{task}", points=points_of(grader, functions))
