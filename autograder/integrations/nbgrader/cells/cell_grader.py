"""Runs a notebook's test cells, and decides whose fault each failure is. Lives in a worker process."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from autograder.integrations.nbgrader.cells.arrange import Step, arrange, as_cells
from autograder.integrations.nbgrader.cells.autotests import Unexpandable, expand
from autograder.integrations.nbgrader.cells.master import AUTOTEST, Master, MasterCell, MasterNotebook
from autograder.integrations.nbgrader.cells.notebook_run import EMULATED_MAGIC, NotebookRun, as_python
from autograder.kit.causes import Cause
from autograder.kit.checks.verdict import as_our_fault, blame
from autograder.kit.errors import printable, shorten
from autograder.kit.programs.launcher import Launcher
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol.messages import Raised, Returned
from autograder.kit.results import CheckResult, Evidence, Location, Note, format_points
from autograder.kit.work import Work
from autograder.languages.python.libraries import libraries_for

_MOST_NOTES = 20
# The one file of the work that a Location names.
_LISTING = "_cells.py"
# To leave any other out of a test could let wrong work pass it.
_HARMLESS_MAGIC = re.compile(
    r"([\w, ]+=\s*)?%?%(time|timeit|capture)\b|%(matplotlib|config|(re)?load_ext|autoreload)\b|[%!]?pip "
    f"|{EMULATED_MAGIC.pattern}"
)


class CellGrader:
    def __init__(self, master: Master, launcher: Launcher) -> None:
        self._master, self._launcher = master, launcher
        # Worked out when first needed, then kept for the rest of the class. The first two are by check.
        self._expanded: dict[str, str] = {}
        self._unrunnable: dict[str, str] = {}
        self._prepared: set[str] = set()
        self._own_results: dict[str, dict[str, CheckResult]] = {}

    def grade(self, name: str, steps: list[Step], files: Mapping[str, bytes]) -> tuple[list[CheckResult], list[Note]]:
        """Raises SandboxFault if our own machinery fails."""
        notebook = next(notebook for notebook in self._master.notebooks if notebook.name == name)
        if name not in self._prepared:
            self._prepare(notebook)
            self._prepared.add(name)
        checks, notes = self._run(steps, files)
        return [self._blame(notebook, check) for check in checks], notes

    def _blame(self, notebook: MasterNotebook, check: CheckResult) -> CheckResult:
        if check.id in self._unrunnable:
            return as_our_fault(check, self._unrunnable[check.id])
        if check.status in ("passed", "grader_error"):
            return check
        if notebook.name not in self._own_results:
            results, _ = self._run(arrange(notebook, as_cells(notebook)).steps, self._master.files)
            self._own_results[notebook.name] = {result.id: result for result in results}
        own = self._own_results[notebook.name][check.id]
        return blame(check, own, "master")

    def _prepare(self, notebook: MasterNotebook) -> None:
        for cell in notebook.cells:
            if cell.role == "test" and (magic := _needed_magic(cell.text)):
                self._unrunnable[cell.check_id] = f"this test needs IPython or a shell, for: {magic}"
        if notebook.autotests is None:
            return
        steps = arrange(notebook, as_cells(notebook)).steps
        with self._start(steps, self._master.files) as run:
            for step in steps:
                if step.master and AUTOTEST.search(step.master.text):
                    try:
                        self._expanded[step.master.check_id] = expand(step.master.text, notebook.autotests, run)
                    except Unexpandable as problem:
                        self._unrunnable[step.master.check_id] = f"the master fails its AUTOTEST lines: {problem}"
                else:
                    with contextlib.suppress(Stopped):
                        run.run(step.master.text if step.master else step.code, step.first_line)

    @contextlib.contextmanager
    def _start(self, steps: list[Step], files: Mapping[str, bytes]) -> Iterator[NotebookRun]:
        master, config = self._master, self._master.config
        if "torch" not in config.libraries and "torch" in libraries_for("\n".join(step.code for step in steps)):
            config = replace(config, libraries=(*config.libraries, "torch"))
        # Cells are sent one by one. The blank file only lets the program name a line of the listing.
        blank = "\n" * max(step.first_line + step.code.count("\n") for step in steps)
        work = Work({**files, **master.support, _LISTING: blank.encode()}, _LISTING)
        with Program(self._launcher, work, config, sources=[_LISTING]) as program:
            yield NotebookRun(program)

    def _run(self, steps: list[Step], files: Mapping[str, bytes]) -> tuple[list[CheckResult], list[Note]]:
        steps = steps[: max(index for index, step in enumerate(steps) if step.is_test) + 1]
        checks, notes = [], []
        # Code that has seen a hidden test can repeat it in whatever it prints or raises from then on.
        has_seen_secret = False
        with self._start(steps, files) as run:
            for step in steps:
                cell = step.master
                has_seen_secret |= cell is not None and cell.text != cell.released
                code = self._expanded.get(cell.check_id, cell.text) if cell else step.code
                if cell and step.is_test:
                    checks.append(_run_test(run, cell, code, public=not has_seen_secret))
                elif note := _run_other(run, step, code, may_quote=not has_seen_secret):
                    notes.append(note)
        return checks, list(dict.fromkeys(notes))[:_MOST_NOTES]


def _run_other(run: NotebookRun, step: Step, code: str, *, may_quote: bool) -> Note | None:
    given = step.master.grade_id if step.master else ""
    start = Location(_LISTING, step.first_line) if step.first_line else None
    try:
        reply = run.run(code, step.first_line)
    except Stopped as stopped:
        return Note(Cause("cell_unfinished", {"given": given}).because(stopped.cause), stopped.where or start)
    if isinstance(reply, Returned) or reply.error == "NotImplementedError":
        return None
    facts = {"given": given, "error": reply.error, "message": shorten(reply.message, 300) if may_quote else ""}
    return Note(Cause("cell_raised", facts), reply.where or start)


def _run_test(run: NotebookRun, cell: MasterCell, code: str, *, public: bool) -> CheckResult:
    docstring = re.match(r'\s*"""\s*([^\n]+?)\s*("""|\n)', cell.released)
    failed = CheckResult(cell.check_id, docstring[1] if docstring else cell.check_id, public, "failed", 0, cell.points)
    try:
        reply = run.run(code, reading="credit")
    except Stopped as stopped:
        return replace(failed, status=stopped.status, cause=stopped.cause, where=stopped.where)
    result = _raised(failed, reply.error, reply.message) if isinstance(reply, Raised) else _credit(failed, reply.value)
    if result.status != "failed":
        return replace(result, where=reply.where)
    line, printed = run.post_mortem()
    statement = "".join(code.split("\n")[line - 1 : line]).strip() if line else ""
    evidence = replace(result.evidence or Evidence(), call=shorten(printable(statement), 500), printed=printed)
    return replace(result, where=reply.where, evidence=evidence)


def _raised(failed: CheckResult, kind: str, message: str) -> CheckResult:
    if kind == "NotImplementedError":
        return replace(failed, status="not_attempted", cause=Cause("not_started"))
    if kind == "AssertionError":
        return replace(failed, cause=Cause("wrong_answer"), evidence=Evidence(message))
    return replace(failed, cause=Cause("test_raised", {"error": kind}), evidence=Evidence(message))


def _credit(failed: CheckResult, value: Any) -> CheckResult:
    most = failed.max_score
    if value is None or value is True or (type(value) is float and abs(value - most) < 1e-6):
        return replace(failed, status="passed", score=most)
    if type(value) is not float or not value >= 0:
        return replace(failed, cause=Cause("wrong_answer"))
    if value > most:
        return as_our_fault(failed, f"the test ends in {value:g}, but is worth {format_points(most)}")
    return replace(failed, score=round(value, 6), cause=Cause("part_credit" if value else "no_credit"))


def _needed_magic(code: str) -> str | None:
    if code.lstrip().startswith(("%%writefile", "%%file")):
        return None
    pairs = zip(map(str.strip, code.split("\n")), map(str.strip, as_python(code).split("\n")))
    # A line that became empty was the rest of the magic above it.
    magics = (line for line, plain in pairs if plain and (line != plain or "get_ipython()." in line))
    return next((line for line in magics if line and not _HARMLESS_MAGIC.match(line)), None)
