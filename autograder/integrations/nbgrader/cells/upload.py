"""Finds each master's notebook in an upload, and has its cells graded. Lives in a worker process."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from autograder.grading.answer_key import Findings
from autograder.integrations.nbgrader.cells.arrange import arrange, likeness
from autograder.integrations.nbgrader.cells.cell_grader import CellGrader
from autograder.integrations.nbgrader.cells.master import Master, MasterNotebook
from autograder.kit.programs.launcher import Launcher
from autograder.kit.results import CheckResult, Note
from autograder.languages.python.finding import MAX_SOURCE_MB, is_named_for
from autograder.languages.python.notebook import read_cells
from autograder.languages.release import Release
from autograder.languages.unusable import Unusable
from autograder.submissions.entries import Reader


class NotebookExaminer:
    def __init__(self, master: Master, launcher: Launcher) -> None:
        self._master, self._grader = master, CellGrader(master, launcher)

    def max_score(self) -> float:
        return self._master.max_score

    def preview(self, files: dict[str, bytes], releases: Sequence[Release]) -> None:
        """None: a notebook's visible and hidden tests share their cells."""

    def warm(self) -> None:
        """With no preview, starting the worker is all there is to do."""

    def examine(self, files: dict[str, bytes], releases: Sequence[Release]) -> Findings:
        if not any(map(_is_notebook, files)):
            files = Reader().unzip(files)
        chosen = _choose(self._master.notebooks, files)
        checks: list[CheckResult] = []
        notes: list[Note] = []
        listing: list[str] = []
        for notebook in self._master.notebooks:
            if not (name := chosen.get(notebook.name)):
                checks += _not_handed_in(notebook)
                continue
            cells = read_cells(name, files[name])
            if sum(len(cell.text) for cell in cells if cell.kind == "code") > MAX_SOURCE_MB * 2**20:
                raise Unusable(f"{name} holds more than {MAX_SOURCE_MB} MB of code.")
            arranged = arrange(notebook, cells, len(listing))
            listing += arranged.listing
            checks += arranged.by_hand
            if any(step.is_test for step in arranged.steps):
                tests, remarks = self._grader.grade(notebook.name, arranged.steps, _beside(name, files))
                checks, notes = checks + tests, notes + remarks
        by_id = {check.id: check for check in checks}
        in_order = tuple(by_id[cell.check_id] for cell in self._master.scored)
        return Findings(", ".join(chosen.values()), {"_cells.py": "\n".join(listing)}, in_order, tuple(notes))


def _choose(notebooks: tuple[MasterNotebook, ...], files: dict[str, bytes]) -> dict[str, str]:
    """The file for each master: by its name, or else by what it holds. Raises Unusable rather than guess."""
    chosen = {notebook.name: notebook.name for notebook in notebooks if notebook.name in files}
    missing = [notebook for notebook in notebooks if notebook.name not in chosen]
    spare = {
        name: read_cells(name, files[name]) for name in files if missing and _is_notebook(name) and name not in chosen
    }
    fits: dict[str, list[str]] = {}
    for name, cells in spare.items():
        ranks = [(is_named_for(name, n.name.removesuffix(".ipynb")), likeness(n, cells)) for n in notebooks]
        is_clear = any(max(ranks)) and ranks.count(max(ranks)) == 1
        fits.setdefault(notebooks[ranks.index(max(ranks))].name if is_clear else "", []).append(name)
    for notebook in missing:
        found = fits.get(notebook.name, [])
        if len({files[name] for name in found}) > 1:
            raise Unusable(f"More than one file could be {notebook.name}: {', '.join(found[:6])}. Keep one.")
        if found:
            chosen[notebook.name] = found[0]
        elif "" in fits and any(cell.is_scored for cell in notebook.cells):
            raise Unusable(f"There is no {notebook.name}. If {fits[''][0]} is it, rename it, and if not, remove it.")
    if not chosen:
        raise Unusable(f"There is no {' or '.join(notebook.name for notebook in notebooks)}.")
    return chosen


def _not_handed_in(notebook: MasterNotebook) -> list[CheckResult]:
    cause = f"{notebook.name} was not handed in."
    return [
        CheckResult(c.check_id, c.check_id, True, "not_attempted", 0, c.points, cause, by_hand=c.role != "test")
        for c in notebook.cells
        if c.is_scored
    ]


def _beside(notebook: str, files: dict[str, bytes]) -> dict[str, bytes]:
    folder = posixpath.join(posixpath.dirname(notebook), "")
    return {name.removeprefix(folder): content for name, content in files.items() if name.startswith(folder)}


def _is_notebook(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))
