"""What `run_autograder` runs on Gradescope: grades the one submission there. What it prints is for staff only."""

from __future__ import annotations

import json
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import Any

from autograder.course.loading import load_course
from autograder.grading.pool import Worker
from autograder.grading.secrets import require_confinement
from autograder.grading.solution import Solution
from autograder.integrations.gradescope import budget, results_json
from autograder.kit.errors import UserError, printable
from autograder.kit.files import write_whole
from autograder.kit.results import CheckResult, Note
from autograder.kit.work import Work
from autograder.languages.python.finding import Wanted, choose_work
from autograder.languages.unusable import Unusable
from autograder.submissions.entries import Reader, folder_entries

Outcome = tuple[tuple[CheckResult, ...], tuple[Note, ...]]

# Shares of the container's time. Between them the reference and the mistakes run, for blame and hints.
_STUDENT_UNTIL = 0.7
_GIVE_UP_AT = 0.93


def main() -> None:
    started, root = time.monotonic(), Path(sys.argv[1])
    if "--prepare" in sys.argv[2:]:
        _prepare(root)
        return
    path = root / "results/results.json"
    # First, so that it stands if this process is killed.
    write_whole(path, json.dumps(results_json.our_fault()).encode())
    try:
        results = _grade_upload(root, started)
    except Unusable as problem:
        results = results_json.unusable(str(problem))
    except Exception as error:
        print(printable(f"Not graded: {error if isinstance(error, UserError) else traceback.format_exc()}"))
        results = results_json.our_fault()
    write_whole(path, json.dumps(results | {"execution_time": round(time.monotonic() - started)}).encode())


def _prepare(root: Path) -> None:
    from autograder.isolation.jail import Jail

    try:
        Jail.shared()  # Even if this machine has Landlock: the one that grades may not.
        solution = _solution(root)
        checks, _ = _grade(root, solution, solution.work, time.monotonic())
    except UserError as error:
        sys.exit(f"Error: {printable(str(error))}")
    if lost := [check.id for check in checks if check.status != "passed"]:
        sys.exit(f"Error: the reference does not pass {', '.join(lost)} here.")
    print(f"The reference passes all {len(checks)} checks.")


def _grade_upload(root: Path, started: float) -> dict[str, Any]:
    solution = _solution(root)
    file, work = choose_work(
        Reader().read(folder_entries(root / "submission")),
        Wanted(solution.id, tuple(solution.names()), solution.stub()),
    )
    checks, notes = _grade(root, solution, work, started)
    questions = [question.title for question in solution.assignment.questions]
    return results_json.graded(file, work.source, checks, notes, questions)


def _solution(root: Path) -> Solution:
    course = load_course(root / "source/course")
    return Solution.read(course, course.assignments[0].id)


def _grade(root: Path, solution: Solution, work: Work, started: float) -> Outcome:
    container = json.loads((root / "source/container.json").read_text())
    seconds = 60 * container["minutes"]
    require_confinement(solution, [root / "source/course", root / "submission", root / "results"])
    with Worker(solution, True) as worker:
        worker.start()
        alarm = threading.Timer(started + _GIVE_UP_AT * seconds - time.monotonic(), _give_up, [worker])
        alarm.start()
        try:
            deadline = started + _STUDENT_UNTIL * seconds
            checks, notes = worker.ask(budget.grade_within, work, container["memory_mb"], started, deadline)
        finally:
            alarm.cancel()
    if broken := [check for check in checks if check.status == "grader_error"]:
        raise UserError("\n".join(f"{check.id}: {check.evidence and check.evidence.message}" for check in broken))
    return checks, notes


def _give_up(worker: Worker) -> None:
    print("Stopped: the container's time is nearly up.")
    worker.abandon()


if __name__ == "__main__":
    main()
