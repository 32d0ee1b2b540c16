"""Finds each master's notebook in an upload, and has its cells graded. Lives in a worker process."""

from __future__ import annotations

import contextlib
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import replace

from autograder.grading.answer_key import Examiner, Findings
from autograder.integrations.nbgrader.cells.arrange import arrange, likeness
from autograder.integrations.nbgrader.cells.cell_grader import CellGrader
from autograder.integrations.nbgrader.cells.master import Given, Master, MasterNotebook
from autograder.kit.causes import Cause
from autograder.kit.files import digest_of
from autograder.kit.programs.launcher import Launcher
from autograder.kit.results import CheckResult, Note
from autograder.languages.by_hand import answer_hash, naming
from autograder.languages.found import digest_of_contents, is_document, normalised, tidy
from autograder.languages.notebook import Cell, read_students_cells
from autograder.languages.other_files import folder_of, is_named_for
from autograder.languages.release import Release
from autograder.languages.unusable import Unusable
from autograder.submissions.entries import Reader


def open_examiner(master: Master, launcher: Launcher, serve: Callable[[Examiner], None]) -> None:
    serve(NotebookExaminer(master, launcher))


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
        files = _unpacked(files)
        master, given = self._master, Given.of([*releases, self._master.release()])
        chosen = _choose(master, files, given)
        if command := (runtime := master.kernel.runtime).lacks():
            raise Unusable("not_installed", file=", ".join(chosen.values()), language=runtime.name, command=command)
        checks: list[CheckResult] = []
        notes: list[Note] = []
        listing: list[str] = []
        pictures: list[bytes] = []
        handed_in: dict[str, list[Cell]] = {}
        beside: dict[str, bytes] = {}
        for notebook in master.notebooks:
            if not (name := chosen.get(notebook.name)):
                checks += _not_handed_in(notebook)
                continue
            cells = handed_in[notebook.name] = read_students_cells(name, files[name])
            beside |= _beside(name, files)
            arranged = arrange(notebook, cells, len(listing), given)
            listing += arranged.listing
            checks += arranged.by_hand
            pictures += arranged.pictures
            if any(step.is_test for step in arranged.steps):
                tests, remarks = self._grader.grade(notebook.name, arranged.steps, _beside(name, files))
                checks, notes = checks + tests, notes + remarks
        every = [cell for cells in handed_in.values() for cell in cells]
        work_hash, is_blank, documents = _gist(master, given, handed_in, beside)
        by_id = {check.id: _with_documents(check, documents) for check in checks}
        return Findings(
            ", ".join(chosen.values()),
            {master.kernel.listing: "\n".join(listing)},
            tuple(by_id[cell.check_id] for cell in master.scored),
            tuple(notes),
            work_hash=work_hash,
            is_blank=is_blank,
            release=max(releases, key=lambda release: sum(map(Given.of([release]).has, every))).id,
            figures=tuple(dict.fromkeys(pictures)),
        )


def screen(master: Master, files: dict[str, bytes], releases: Sequence[Release]) -> tuple[str, list[str]]:
    files, given = _unpacked(files), Given.of([*releases, master.release()])
    chosen = _choose(master, files, given)
    handed_in = {notebook: read_students_cells(name, files[name]) for notebook, name in chosen.items()}
    beside = {other: content for name in chosen.values() for other, content in _beside(name, files).items()}
    work_hash, is_blank, _ = _gist(master, given, handed_in, beside)
    if is_blank:
        raise Unusable("untouched", file=", ".join(chosen.values()))
    needed = (notebook.name for notebook in master.notebooks if any(cell.is_scored for cell in notebook.cells))
    return work_hash, [name for name in needed if name not in chosen]


def _unpacked(files: dict[str, bytes]) -> dict[str, bytes]:
    return files if any(map(_is_notebook, files)) else Reader().unzip(files)


def _gist(
    master: Master, given: Given, handed_in: dict[str, list[Cell]], beside: dict[str, bytes]
) -> tuple[str, bool, dict[str, bytes]]:
    """Return the hash of the work, whether it is blank, and the files that may hold a written answer."""
    every = [cell for cells in handed_in.values() for cell in cells]
    used, documents = _own_files(master, beside, every)
    pasted = [picture for cell in every if not cell.is_as_released for picture in cell.pasted]
    texts = {name: "\0".join(tidy(c.text) for c in cells if c.text.strip()) for name, cells in handed_in.items()}
    parts = {name: text.encode() for name, text in texts.items()} | used
    is_blank = not (_own(every, given) or documents or any(name.endswith(master.kernel.suffix) for name in used))
    return digest_of(parts | {"": digest_of_contents([*documents.values(), *pasted]).encode()}), is_blank, documents


def _choose(master: Master, files: dict[str, bytes], given: Given) -> dict[str, str]:
    """Return the file for each master: by its name, or else by what it holds. Raises Unusable rather than guess."""
    notebooks = master.notebooks
    exact = {notebook.name for notebook in notebooks} & files.keys()
    read: dict[str, list[Cell]] = {}
    fits = {name: [name] for name in exact}
    for name in [name for name in files if _is_notebook(name) and name not in exact]:
        named = [is_named_for(name, notebook.name.removesuffix(".ipynb")) for notebook in notebooks]
        # With every notebook in its place, a stray one that cannot be read is of no concern.
        with contextlib.suppress(*([Unusable] if len(exact) == len(notebooks) and not any(named) else [])):
            cells = read[name] = read_students_cells(name, files[name])
            ranks = [(is_named, likeness(notebook, cells)) for is_named, notebook in zip(named, notebooks)]
            best = notebooks[ranks.index(max(ranks))]
            if not any(max(ranks)) or ranks.count(max(ranks)) > 1:
                fits.setdefault("", []).append(name)
            elif best.name not in exact or max(ranks)[0] or _has_an_answer_cell(best, cells):
                fits.setdefault(best.name, []).append(name)
    chosen = {}
    for notebook in notebooks:
        found = fits.get(notebook.name, [])
        if len(found) > 1:
            own = {name: _own(read.get(name) or read_students_cells(name, files[name]), given) for name in found}
            found = [name for name in found if own[name]] or found
            if len({own[name] for name in found}) > 1:
                raise Unusable("several_notebooks", notebook=notebook.name, files=found)
        if found:
            chosen[notebook.name] = found[0]
        elif "" in fits and any(cell.is_scored for cell in notebook.cells):
            raise Unusable("unknown_notebook", notebook=notebook.name, file=fits[""][0])
    if chosen:
        return chosen
    wanted = " or ".join(notebook.name for notebook in notebooks)
    if others := [name for name, data in files.items() if not (_is_ours(master, name) or is_document(name, data))]:
        raise Unusable("other_format", entry=wanted, files=others)
    raise Unusable("no_notebook", notebooks=wanted)


def _has_an_answer_cell(notebook: MasterNotebook, cells: list[Cell]) -> bool:
    ids = [cell.grade_id for cell in notebook.cells if cell.role in ("answer", "written")]
    return any(cell.nbgrader.get("grade_id") in ids for cell in cells)


def _own(cells: list[Cell], given: Given) -> tuple[str, ...]:
    """Return the text of the cells that the student wrote or changed."""
    return tuple(tidy(cell.text) for cell in cells if cell.text.strip() and not given.has(cell))


def _own_files(
    master: Master, beside: dict[str, bytes], cells: list[Cell]
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Return the student's files that the code may use, and those that may hold a written answer."""
    code = "\n".join(cell.text for cell in cells if cell.kind == "code")
    used, documents = master.edited(beside), {}
    for name, content in beside.items():
        if _is_ours(master, name) or _is_notebook(name):
            continue
        is_mentioned = posixpath.basename(name) in code
        if (
            name.endswith(master.kernel.suffix)
            or name in master.files
            or (is_mentioned and not is_document(name, content))
        ):
            used[name] = normalised(content)
        elif not is_mentioned and (is_document(name, content) or name.lower().endswith((".txt", ".md", ".rtf"))):
            documents[name] = normalised(content)
    return used, documents


def _with_documents(check: CheckResult, documents: dict[str, bytes]) -> CheckResult:
    """A question that is blank in the notebook may be answered in another file."""
    if not (documents and check.by_hand and check.status == "not_attempted"):
        return check
    answer, basis = "\n\n".join(map(naming, documents)), digest_of_contents(documents.values())
    return replace(check, status="awaiting_mark", score=None, cause=None, answer=answer, answer_hash=answer_hash(basis))


def _not_handed_in(notebook: MasterNotebook) -> list[CheckResult]:
    cause = Cause("notebook_missing", {"name": notebook.name})
    return [
        CheckResult(c.check_id, c.title, True, "not_attempted", 0, c.points, cause, by_hand=c.role != "test")
        for c in notebook.cells
        if c.is_scored
    ]


def _beside(notebook: str, files: dict[str, bytes]) -> dict[str, bytes]:
    folder = folder_of(notebook)
    return {name.removeprefix(folder): content for name, content in files.items() if name.startswith(folder)}


def _is_ours(master: Master, name: str) -> bool:
    return name in master.support or name == "timestamp.txt"


def _is_notebook(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))
