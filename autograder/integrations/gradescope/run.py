"""What `run_autograder` runs on Gradescope: grades the one submission there. What it prints is for staff only."""

from __future__ import annotations

import json
import sys
import threading
import time
import traceback
from pathlib import Path

from autograder.course.loading import load_course
from autograder.grading.answer_key import Findings
from autograder.grading.pool import Worker
from autograder.grading.secrets import require_confinement
from autograder.grading.solution import Solution
from autograder.integrations.gradescope import budget, results_json
from autograder.kit.causes import Cause
from autograder.kit.errors import UserError, printable
from autograder.kit.files import write_whole
from autograder.languages.unusable import Unusable
from autograder.submissions.entries import Reader, folder_entries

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
        files = Reader().read(folder_entries(root / "submission"))
        results = results_json.graded(_examine(root, _solution(root), files, started))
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
        works = [{**version.work.files, **version.work.collected} for version in solution.versions]
        findings = [_examine(root, solution, files, time.monotonic()) for files in works]
    except (UserError, Unusable) as error:
        sys.exit(f"Error: {printable(str(error))}")
    for found in findings:
        checks = [check for check in found.checks if not check.by_hand]
        if lost := [check.id for check in checks if check.status != "passed"]:
            sys.exit(f"Error: the reference {found.file} does not pass {', '.join(lost)} here.")
    print(f"The reference passes all {len(checks)} checks.")


def _solution(root: Path) -> Solution:
    course = load_course(root / "source/course")
    return Solution.read(course, course.assignments[0].id)


def _examine(root: Path, solution: Solution, files: dict[str, bytes], started: float) -> Findings:
    container = json.loads((root / "source/container.json").read_text())
    seconds = 60 * container["minutes"]
    require_confinement(solution, [root / "source/course", root / "submission", root / "results"])
    with Worker(solution, True) as worker:
        worker.start()
        alarm = threading.Timer(started + _GIVE_UP_AT * seconds - time.monotonic(), _give_up, [worker])
        alarm.start()
        try:
            deadline = started + _STUDENT_UNTIL * seconds
            releases = [solution.release()]
            found = worker.ask(budget.examine_within, files, releases, container["memory_mb"], started, deadline)
        finally:
            alarm.cancel()
    if isinstance(found, Unusable):
        raise found
    if broken := [check for check in found.checks if check.cause == Cause("our_fault")]:
        raise UserError("\n".join(f"{check.id}: {check.evidence and check.evidence.message}" for check in broken))
    return found


def _give_up(worker: Worker) -> None:
    print("Stopped: the container's time is nearly up.")
    worker.abandon()


if __name__ == "__main__":
    main()
