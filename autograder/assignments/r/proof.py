"""Proves that check.R gives grading's verdicts. Runs in a worker."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.assignments.r.data import as_data
from autograder.assignments.r.recording import Recording, recording_of
from autograder.assignments.r.steps import Ask
from autograder.assignments.samples import Answer
from autograder.grading.grader import Grader
from autograder.kit.checks.check import Check
from autograder.kit.errors import count
from autograder.kit.files import write_tree
from autograder.kit.r import rds
from autograder.kit.r.to_r import answer_to_r
from autograder.kit.results import STATUS_WORDS
from autograder.kit.work import Work

_LATER = "on_handing_in"
_SCRIPTS = Path(__file__).parent


def r_bundle_works(grader: Grader, bundle: Mapping[str, bytes], remarks: list[str]) -> Iterator[str]:
    """Yield each verdict of the bundle that is not grading's. `remarks` hears of the checks that cannot run there."""
    solution, recording = grader.solution, recording_of(grader)
    later = [check for check in recording.public if check not in recording.steps]
    if not solution.runtime.lacks():
        stub = solution.work.with_files(solution.starter().starter)
        works = [("the R reference", solution.work), ("the R stub", stub)]
        for mistake, work in recording.mistakes():
            is_own = work.entry == solution.work.entry
            works.append((f"the mistake `{mistake.name}`", work if is_own else _replay(grader, recording, work)))
        statuses, output = _on_laptop(bundle, [work for _, work in works])
        if len(statuses) < len(works):
            yield f"in the bundle, check.R does not finish with {works[len(statuses)][0]}.\n{output}"
            return
        for (name, work), own in zip(works, statuses):
            graded = recording.answers(work)
            for check, status in zip(recording.public, own):
                if status == _LATER and work is solution.work and check in graded:
                    later.append(check)
                elif status != _LATER and (status == "passed") != (graded[check][0].result.status == "passed"):
                    here, there = STATUS_WORDS[status], STATUS_WORDS[graded[check][0].result.status]
                    fix = "Does it need a file outside data/, or what an earlier check left behind?"
                    yield f"for {name}, `{check.id}` is {here} in check.R, but {there} in grading. {fix}"
    if later:
        names = ", ".join(f"`{name}`" for name in dict.fromkeys(check.function for check in later))
        total = count(len(recording.public), "public check")
        remarks.append(f"In R, {len(later)} of {total} can run only on handing in: {names}.")


def _replay(grader: Grader, recording: Recording, work: Work) -> Work:
    """Return work in R that gives the answers which this work, in another language, gives to the public checks."""
    signatures, entry, calls = grader.runner.signatures(), grader.solution.work.entry, []

    def in_r(name: str, answer: Answer) -> dict[str, object]:
        if answer.error:
            return {"error": answer.error}
        return {"value": answer_to_r(signatures[name], answer.value, lambda part: rds.text(repr(part)))}

    answers: dict[Check, list[Answer]] = {check: own for check, (_, own) in recording.answers(work).items()}
    for check, steps in recording.steps.items():
        asks = [(step, data) for step, data in zip(steps, recording.data[check]) if isinstance(step, Ask)]
        calls += [data | in_r(step.name, answer) for (step, data), answer in zip(asks, answers[check])]
    files = {entry: (_SCRIPTS / "replay.R").read_bytes(), "replay.rds": rds.dumps(as_data(calls))}
    return grader.solution.work.with_files(files)


def _on_laptop(bundle: Mapping[str, bytes], works: list[Work]) -> tuple[list[list[str]], str]:
    """Return the statuses of each work that check.R's code got through, and the end of what R printed."""
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        write_tree(Path(folder, "bundle"), {**bundle, **works[0].collected})
        for number, work in enumerate(works, 1):
            write_tree(Path(folder, str(number)), work.files)
        command = ["Rscript", "--vanilla", str(_SCRIPTS / "proof.R"), str(len(works))]
        done = subprocess.run(
            command,
            cwd=Path(folder, "bundle"),
            env=os.environ | {"LANGUAGE": "en", "TZ": "UTC", "R_ENABLE_JIT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        lines = path.read_text().splitlines() if (path := Path(folder, "statuses")).exists() else []
    return [line.split() for line in lines], done.stderr.decode(errors="replace").strip()[-1500:]
