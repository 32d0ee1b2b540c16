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
from autograder.assignments.public_checks import functions_in
from autograder.grading.grader import Grader
from autograder.grading.solution import Solution
from autograder.kit.cells import EXPLORE_CELL, TOOLS_FILE
from autograder.kit.files import zip_bytes
from autograder.kit.results import total
from autograder.languages.markers import BEGIN, END, HOLE, find_regions
from autograder.languages.notebook import checksum
from autograder.languages.python.asked import asked_by
from autograder.languages.python.percent import read_percent
from autograder.languages.python.pieces import read_pieces
from autograder.languages.python.written_answers import answer_spaces, is_answer_variable

Cell = dict[str, Any]

_SET_UP = """#@title Run this cell first. It sets up the checks.
import base64, io, runpy, tempfile, zipfile
_folder = tempfile.mkdtemp()
zipfile.ZipFile(io.BytesIO(base64.b64decode("{packed}"))).extractall(_folder)
_tools = runpy.run_path(_folder + "/{tools}")
_tools["prepare"]()
run_checks, explore, score_check = _tools["run_checks"], _tools["explore"], _tools["score_check"]"""
HOW_TO = """## Working in this notebook

Run the next cell once, then the others from top to bottom. Replace each `raise NotImplementedError` or `...` with your
code, run that cell, and then run the checks below it. Where the text above names your `.py` file, use these cells. Add
as many cells as you like. To hand in, save the notebook (in Colab: File, Download, Download .ipynb)."""


def student_notebook(grader: Grader, bundle: dict[str, bytes]) -> bytes:
    solution = grader.solution
    cells, body = opening_cells(solution, bundle), list(_body(solution, bundle))
    if "README.md" not in solution.files and body and body[0][0] == "markdown":
        cells[0] = cell("markdown", body.pop(0)[2], "handout")
    places = _places(solution, [text if kind == "code" else "" for kind, _, text in body])
    checks = checks_by_task(grader, public=True, tasks=sorted(places, key=places.__getitem__))
    for number, (kind, name, text) in enumerate(body):
        is_answer = HOLE in text or is_answer_variable(name) or text == f"{name} = ..."
        cells.append(cell(kind, text, name, solution=kind == "code" and is_answer))
        if tasks := [task for task in places if places[task] == number and task in checks]:
            cells.append(_check_cell(grader, tasks[-1], [function for task in tasks for function in checks.pop(task)]))
    cells += [_check_cell(grader, name or "rest", functions) for name, functions in checks.items()]
    return notebook_bytes(cells + closing_cells(bundle))


def _body(solution: Solution, bundle: dict[str, bytes]) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, name and text of the starter's cells. They are the author's own, if the reference has any."""
    stub, answers = solution.stub(), answer_spaces(solution.assignment.questions)
    authored = read_percent(stub.removesuffix(answers))
    for number, own in enumerate(authored, 1):
        yield own.kind, f"cell_{number}", own.text if own.kind == "code" else _with_figures(own.text, bundle)
    for name, text in blocks(stub[len(stub.removesuffix(answers)) :] if authored else stub):
        yield "code", name, text


def _places(solution: Solution, code: list[str]) -> dict[str, int]:
    """Return the number of the cell that completes each function, class and variable."""
    definitions = solution.names()
    places: dict[str, int] = {}
    pieces = [(number, piece) for number, text in enumerate(code) for piece in read_pieces(text)]
    for number, piece in pieces:
        places |= {name: number for name in sorted(piece.binds) if name not in places}
        places |= {piece.name: number} if piece.name in definitions else {}
    # A task may be to change a variable that is given, which leaves no trace of its name in the starter.
    holes = [number for number, text in enumerate(code) for _ in range(text.count(HOLE))]
    regions = find_regions(solution.work.source, solution.work.entry)
    for region, number in zip(regions, holes) if len(regions) == len(holes) else ():
        if not region.code.lstrip("\n").startswith((" ", "\t")):
            changed = {name for piece in read_pieces(region.code) for name in piece.binds} - set(definitions)
            places |= {name: max(number, places[name]) for name in changed if name in places}
    return places


def _with_figures(text: str, bundle: dict[str, bytes]) -> str:
    def inline(found: re.Match[str]) -> str:
        kind = found[1].rpartition(".")[2].replace("svg", "svg+xml")
        if found[1] not in bundle:
            return found[0]
        return f"](data:image/{kind};base64,{base64.b64encode(bundle[found[1]]).decode()})"

    return re.sub(r"\]\((figures/[^)]+)\)", inline, text)


def opening_cells(solution: Solution, bundle: dict[str, bytes]) -> list[Cell]:
    lesson, terms = for_notebook(bundle["README.md"].decode(), solution.assignment)
    tools = {TOOLS_FILE: (TEMPLATES / "notebook_tools.py").read_bytes()}
    files = {name: content for name, content in bundle.items() if not name.startswith(("figures/", "README", "handin"))}
    files.pop(f"{solution.stem}.ipynb", None)
    packed = base64.b64encode(zip_bytes(files | tools)).decode()
    set_up = cell("code", _SET_UP.format(packed=packed, tools=TOOLS_FILE), "set_up")
    set_up["metadata"] |= {"cellView": "form", "jupyter": {"source_hidden": True}}
    lesson = _with_figures(lesson, bundle)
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
        is_blank = isinstance(node, ast.Assign) and ast.unparse(node.value) == "..."
        name = getattr(node, "name", "") or (target if is_answer_variable(target) or is_blank else "")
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


def checks_by_task(grader: Grader, public: bool, tasks: list[str] | None = None) -> dict[str, list[str]]:
    """Return each check under the last task that it names, or under "". The default tasks are the definitions."""
    solution, checks = grader.solution, grader.suite.checks
    definitions = set(solution.names())
    grouped: dict[str, list[str]] = {}
    for file in solution.check_files:
        every = set(functions_in(checks, file))
        for check in {check.function: check for check in checks if check.public == public}.values():
            for function in functions_in([check], file):
                text = excerpt(solution.text(file), [function], every - {function})
                named = definitions & set(re.findall(r"\.(\w+)", text)) | asked_by([text], [solution.work.module]).names
                task = next((task for task in reversed(tasks or solution.names()) if task in named), "")
                grouped.setdefault(task, []).append(check.function)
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
