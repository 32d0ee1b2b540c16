"""The files that an R student gets. Runs in a worker, where the checks are collected."""

from __future__ import annotations

import contextlib
import functools
import gzip
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.assignments.handout import TEMPLATES, rule_words
from autograder.assignments.r.data import as_data, value_data
from autograder.assignments.r.recording import Recording, recording_of
from autograder.assignments.r.steps import Ask, Untranslatable
from autograder.assignments.samples import Answer
from autograder.grading.grader import Grader
from autograder.kit.checks.check import Check
from autograder.kit.checks.seeding import program_seed
from autograder.kit.r import rds
from autograder.kit.rules import Rule
from autograder.kit.work import as_regex

R_CHECKER, R_SETTINGS = "checker.R", "checker.rds"
_PROJECT = b"Version: 1.0\n\nRestoreWorkspace: No\nSaveWorkspace: No\nEncoding: UTF-8\n"


def r_files(grader: Grader, others: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the RStudio project that runs the public checks. `others` has the rest of the bundle."""
    solution, check = grader.solution, (TEMPLATES / "check.R").read_text("utf-8")
    hand_in = """# Checks your work, and sends it to the course's site with your personal link. Type this:
#   source("handin.R")
"""
    files = {
        **solution.starter().starter,
        f"{solution.stem}.Rproj": _PROJECT,
        "check.R": check.encode(),
        "handin.R": (hand_in + check.split("\n", 2)[2].replace("submit = FALSE", "submit = TRUE")).encode(),
        R_CHECKER: checker_code(),
    }
    recording, work = recording_of(grader), solution.work
    asked = {step.name for steps in recording.steps.values() for step in steps if isinstance(step, Ask)}
    settings = {
        "id": solution.id,
        "stem": solution.stem,
        "title": solution.assignment.title,
        "entry": work.entry,
        "stub": files[work.entry].decode(),
        "bundled": tuple(sorted({*others, *files, R_SETTINGS})),
        "given": {name: work.files[name] for name in work.given},
        "collect": {pattern: f"^{as_regex(pattern)}$" for pattern in solution.assignment.collect},
        "seconds": solution.config.limits.seconds,
        "rules": [
            {
                "subject": rule.subject,
                "within": rule.function,
                "is_required": verb == "must",
                "words": f"it {verb} use {rule_words(rule)}",
            }
            for verb, entries in (("may not", solution.assignment.forbid), ("must", solution.assignment.require))
            for rule in map(Rule.parse, entries)
            if rule.subject != "comprehension"  # R has none.
        ],
        "signatures": {
            name: {"answer": signature.answer, "callback": signature.callback, "positions": tuple(signature.positions)}
            for name, signature in sorted(grader.runner.signatures().items())
            if name in asked
        },
        "checks": [_check(check, recording, solution.config.limits.seconds) for check in recording.public],
        "mistakes": [
            {
                "hint": mistake.hint_in(solution.config.dialect.name),
                "target": mistake.target,
                "answers": [_answers(wrong.get(check)) for check in recording.public],
            }
            for mistake, wrong in recording.wrong_answers()
        ],
    }
    return files | {R_SETTINGS: gzip.compress(rds.dumps(as_data(settings)), mtime=0)}


@functools.cache
def checker_code() -> bytes:
    """Return the checker as one file, with the code by which grading loads and calls work."""
    grading = Path(__file__).parents[2] / "kit" / "untrusted" / "r"
    shared = b"\n".join((grading / name).read_bytes() for name in ("load.R", "serve.R"))
    own = (path.read_bytes() for path in sorted(Path(__file__).with_name("laptop").glob("*.R")))
    heading = b"# This file is the code behind check.R. There is no need to read or to change it.\n"
    return b"\n".join(
        [heading, b"GRADING <- local(envir = new.env(parent = baseenv()), {", shared, b"environment()})", *own]
    )


def _check(check: Check, recording: Recording, seconds: float) -> dict[str, Any]:
    return {
        "id": check.id,
        "title": check.title,
        "seconds": check.seconds or seconds,
        "seed": program_seed(check.seed("")) % 2**31,
        "asked": tuple(dict.fromkeys(step.name for step in recording.steps.get(check, ()) if isinstance(step, Ask))),
        "steps": recording.data.get(check, []),
    }


def _answers(answers: list[Answer] | None) -> list[dict[str, Any]] | None:
    """Return what a mistake answers in a check: values only, where its code would be a near-solution."""
    with contextlib.suppress(Untranslatable):
        return (
            answers and [{"kind": "error"} if answer.error else value_data(answer.value) for answer in answers] or None
        )
    return None
