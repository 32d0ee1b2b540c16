"""Runs a notebook's test cells, and decides whose fault each failure is. Lives in a worker process."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.integrations.nbgrader.cells.arrange import Step, arrange, as_cells
from autograder.integrations.nbgrader.cells.autotests import Unexpandable, expand
from autograder.integrations.nbgrader.cells.master import AUTOTEST, Master, MasterCell, MasterNotebook
from autograder.integrations.nbgrader.cells.notebook_run import NotebookRun
from autograder.integrations.nbgrader.cells.remarks import remarks
from autograder.kit.causes import DENIED, Cause
from autograder.kit.cells import as_python
from autograder.kit.checks.verdict import as_denied, as_our_fault, blame
from autograder.kit.errors import printable, shorten
from autograder.kit.programs.launcher import Launcher
from autograder.kit.programs.program import Program
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol.messages import Denied, Raised, Returned
from autograder.kit.results import CheckResult, Evidence, Location, Note, format_points
from autograder.kit.work import Work, libraries_to_preload

_MOST_NOTES = 20
_MISSING_PACKAGE = ("ImportError", "ModuleNotFoundError")


@dataclass(frozen=True)
class _Outcome:
    """How a test ended, with what may explain that."""

    result: CheckResult
    # Whether the test, or something that it called other than the student's code, wrote to standard error.
    has_complained: bool = False
    # What the work needed for this test, and was denied.
    denial: Denied | None = None
    # The test's own shell commands, which were not run.
    skipped: list[str] = field(default_factory=list)
    # What had stopped an earlier cell: a missing package, or else the first error that is not just a missing name.
    earlier_error: str = ""
    is_place_guessed: bool = False


class CellGrader:
    def __init__(self, master: Master, launcher: Launcher) -> None:
        self._master, self._launcher = master, launcher
        # Worked out when first needed, then kept for the rest of the class. The first two are by check.
        self._expanded: dict[str, str] = {}
        self._unrunnable: dict[str, str] = {}
        self._prepared: set[str] = set()
        self._own_outcomes: dict[str, dict[str, _Outcome]] = {}

    def grade(self, name: str, steps: list[Step], files: Mapping[str, bytes]) -> tuple[list[CheckResult], list[Note]]:
        """Raises SandboxFault if our own machinery fails."""
        notebook = next(notebook for notebook in self._master.notebooks if notebook.name == name)
        if name not in self._prepared:
            self._prepare(notebook)
            self._prepared.add(name)
        checks, notes = self._judge(notebook, steps, {**files, **self._master.support})
        if edited := self._master.edited(files):
            with_own, _ = self._judge(notebook, steps, {**files, **self._master.support, **edited})
            cause = Cause("edited_given_file", {"files": ", ".join(edited)})
            fix = "If students write it, add it to Autograde.exclude_overwriting in nbgrader_config.py, and regrade."
            checks = [c if c.score == own.score else _held(c, cause, fix) for c, own in zip(checks, with_own)]
        worded = self._master.config.dialect.worded
        checks = [replace(check, cause=check.cause and worded(check.cause)) for check in checks]
        return checks, [replace(note, cause=worded(note.cause)) for note in notes]

    def _judge(
        self, notebook: MasterNotebook, steps: list[Step], files: Mapping[str, bytes]
    ) -> tuple[list[CheckResult], list[Note]]:
        outcomes, notes = self._run(steps, files)
        return [self._blame(notebook, outcome) for outcome in outcomes], notes

    def _blame(self, notebook: MasterNotebook, outcome: _Outcome) -> CheckResult:
        check = outcome.result
        if check.id in self._unrunnable:
            return as_our_fault(check, self._unrunnable[check.id])
        if check.status == "grader_error" or (
            check.status == "passed" and not (outcome.has_complained or outcome.skipped)
        ):
            return check
        own = self._own_outcome(notebook, check.id)
        if own.skipped:  # To leave it out could let wrong work pass.
            return as_our_fault(check, f"this test needs a shell, for: {own.skipped[0]}")
        # What the master writes too, such as a progress bar, is no verdict.
        if outcome.has_complained and not own.has_complained and check.score:
            check = replace(check, status="failed", score=0, cause=Cause("test_complained"))
        if check.status == "passed":
            return check
        blamed = blame(check, own.result, "master")
        if blamed.status == "grader_error":
            denied = own.denial and f"It needs {DENIED[own.denial.what]}: {own.denial.detail}"
            reasons = [blamed.evidence and blamed.evidence.message, own.earlier_error, denied]
            return as_our_fault(check, " ".join(f"{reason.rstrip('.')}." for reason in reasons if reason))
        if outcome.denial:
            return as_denied(check, outcome.denial)
        if outcome.is_place_guessed and check.status != "not_attempted":
            return _held(check, Cause("place_guessed"))
        return check

    def _own_outcome(self, notebook: MasterNotebook, check_id: str) -> _Outcome:
        if notebook.name not in self._own_outcomes:
            steps = arrange(notebook, as_cells(notebook)).steps
            outcomes, _ = self._run(steps, self._master.files | self._master.support)
            self._own_outcomes[notebook.name] = {outcome.result.id: outcome for outcome in outcomes}
        return self._own_outcomes[notebook.name][check_id]

    def _prepare(self, notebook: MasterNotebook) -> None:
        if notebook.autotests is None:
            return
        steps = arrange(notebook, as_cells(notebook)).steps
        with self._start(steps, self._master.files | self._master.support) as run:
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
        master, config, kernel = self._master, self._master.config, self._master.kernel
        if kernel.suffix == ".py":  # For R, the program would add a second loader to this one.
            cells = Work({kernel.listing: "\n".join(step.code for step in steps).encode()}, kernel.listing)
            config = replace(config, libraries=libraries_to_preload(cells, config))
        # Cells are sent one by one. The blank file only lets the program name a line of the listing.
        blank = "\n" * max(step.first_line + step.code.count("\n") for step in steps)
        work = Work({**files, kernel.listing: blank.encode()}, kernel.listing)
        helpers = [name for name in files if name.endswith(kernel.suffix) and name not in master.support]
        with Program(self._launcher, work, config, sources=[kernel.listing]) as program:
            yield NotebookRun(program, helpers, kernel.module)

    def _run(self, steps: list[Step], files: Mapping[str, bytes]) -> tuple[list[_Outcome], list[Note]]:
        steps = steps[: max(index for index, step in enumerate(steps) if step.is_test) + 1]
        outcomes, notes, kernel = [], [], self._master.kernel
        errors: list[Raised] = []
        # Code that has seen a hidden test can repeat it in whatever it prints or raises from then on.
        has_seen_secret = False
        with self._start(steps, files) as run:
            for step in steps:
                cell = step.master
                has_seen_secret |= cell is not None and cell.text != cell.released
                code = self._expanded.get(cell.check_id, cell.text) if cell else step.code
                if cell and step.is_test:
                    outcome = _run_test(run, cell, code, errors, public=not has_seen_secret)
                    outcomes.append(replace(outcome, is_place_guessed=step.is_place_guessed))
                elif note := _run_other(run, step, code, errors, kernel.listing, may_quote=not has_seen_secret):
                    notes.append(note)
        return outcomes, list(dict.fromkeys([*remarks(steps, kernel), *notes]))[:_MOST_NOTES]


def _held(check: CheckResult, cause: Cause, advice: str = "") -> CheckResult:
    """Return a result that a person must settle. `advice` is for staff."""
    return replace(as_our_fault(check, f"{cause} {advice}".strip()), cause=cause)


def _run_other(
    run: NotebookRun, step: Step, code: str, errors: list[Raised], listing: str, *, may_quote: bool
) -> Note | None:
    """Run a cell that is no test, and add what it raised to `errors`."""
    given = step.master.grade_id if step.master else ""
    start = Location(listing, step.first_line) if step.first_line else None
    try:
        reply = run.run(code, step.first_line)
    except Stopped as stopped:
        return Note(Cause("cell_unfinished", {"given": given}).because(stopped.cause), stopped.where or start)
    if isinstance(reply, Returned) or reply.error == "NotImplementedError":
        return None
    errors.append(reply)
    facts = {"given": given, "error": reply.error, "message": shorten(reply.message, 300) if may_quote else ""}
    return Note(Cause("cell_raised", facts), reply.where or start)


def _run_test(run: NotebookRun, cell: MasterCell, code: str, errors: list[Raised], *, public: bool) -> _Outcome:
    failed = CheckResult(cell.check_id, cell.title, public, "failed", 0, cell.points)
    has_magics = _has_magics(code)
    before = run.skipped_commands() if has_magics else []
    try:
        reply = run.run(code, reading="credit")
    except Stopped as stopped:
        return _Outcome(
            replace(failed, status=stopped.status, cause=stopped.cause, where=stopped.where), denial=run.denial
        )
    has_complained = False
    if isinstance(reply, Raised):
        result = _raised(failed, reply.error, reply.message)
    else:
        value, complaint = reply.value if type(reply.value) is tuple and len(reply.value) == 2 else (reply.value, False)
        result, has_complained = _credit(failed, value), complaint is True
    result = replace(result, where=reply.where)
    if result.status == "passed" and not (has_magics or has_complained):
        return _Outcome(result)
    if result.status == "failed":
        line, printed = run.post_mortem()
        statement = "".join(code.split("\n")[line - 1 : line]).strip() if line else ""
        evidence = replace(result.evidence or Evidence(), call=shorten(printable(statement), 500), printed=printed)
        result = replace(result, evidence=evidence)
    if isinstance(reply, Raised) and reply.error in _MISSING_PACKAGE:
        errors.append(reply)
        first = None
    else:
        causes = [error for error in errors if error.error != "NameError"]
        first = min(causes, key=lambda error: error.error not in _MISSING_PACKAGE, default=None)
    earlier_error = f"An earlier cell stopped with {first.error}: {first.message}" if first else ""
    denial, skipped = run.denial, run.skipped_commands()[len(before) :] if has_magics else []
    return _Outcome(result, has_complained, denial, skipped, earlier_error)


@functools.cache
def _has_magics(test: str) -> bool:
    return "get_ipython" in as_python(test)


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
