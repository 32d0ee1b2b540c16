"""Proves an assignment's checks. Runs in a worker. Each function yields what it finds wrong."""

from __future__ import annotations

import ast
import gzip
import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from autograder.assignments import cheats
from autograder.assignments.bundle import build_bundle
from autograder.assignments.forbidden_names import idle_rules
from autograder.assignments.public_checks import functions_in, public_files, secret_imports
from autograder.assignments.r.bundle import R_CHECKER, R_SETTINGS
from autograder.assignments.r.proof import r_bundle_works
from autograder.course.model import Course
from autograder.grading.grader import Grader
from autograder.grading.suite import Outcome
from autograder.kit.errors import UserError, count
from autograder.kit.files import write_tree
from autograder.kit.results import STATUS_WORDS, CheckResult, Evidence, total
from autograder.kit.student.folder import CHECKER_FILE
from autograder.kit.student.laptop import RESULTS_VARIABLE
from autograder.languages.markers import find_regions, resembles_marker
from autograder.languages.python.mistakes import why_no_target

SEEDS = 5
_TWO_PROCESSES = (
    "if plain pytest passes such a check, it needs the work in its own process. Across the line, tensors and arrays "
    "are copies, a library's state (logging, the environment, the current figure) is not shared, and `inspect` and "
    "`dataclasses` see only a handle. Move that part of the check into a `probe`."
)
_IN_ANOTHER_LANGUAGE = (
    "R counts from 1, so name each argument or result that is a position in a line `#' @positions` above its function. "
    "A file that the reference sources must be listed under `given` in course.yml."
)
_MARKERS = ("points", "public", "seconds")
# The markers of pytest's plugins that would change a verdict. Grading loads no plugin.
_NOT_KEPT = {
    "timeout": "sets no limit here. Use `seconds`, which limits the student's CPU time",
    "flaky": "tries nothing again here. Draw the check's inputs from `rng`, so that it always gives one verdict",
    "repeat": "repeats nothing here. Use `parametrize`",
    "dependency": "skips nothing here, as each check earns its own points. Remove it",
    "order": "changes no order here: public checks run first, and then the rest, as they are written. Remove it",
}
# Shorter solutions, such as `return x + 1`, turn up in a handout by chance.
_TELLING_LENGTH = 24


@dataclass(frozen=True)
class Cost:
    """The points that a known mistake loses, after follow-through."""

    target: str
    mistake: str
    points: float


@dataclass(frozen=True)
class Proven:
    assignment: str
    points: float
    checks: int
    costs: tuple[Cost, ...]
    seeds: int
    bundle: dict[str, bytes]
    # What is weak in the checks, but no cause to refuse them.
    remarks: tuple[str, ...] = ()
    # The names of the languages whose references are proven.
    languages: tuple[str, ...] = ()
    remembered: bool = False


def prove(grader: Grader, course: Course, known: Container[str] = ()) -> Proven:
    """Raises UserError with the problems of the first step that has any. `known` is from `known_names`."""
    for solution in grader.solution.versions:
        for file, text in solution.work.listing.items():
            find_regions(text, f"solutions/{solution.stem}/{file}")
    points, runtime = grader.max_score(), grader.solution.runtime
    if command := runtime.lacks():
        raise UserError(f"solutions/{grader.solution.stem} needs {runtime.name}. Install it with `{command}`.")
    _require(grader, _checks_are_well_formed(grader), _markers_take_effect(grader), idle_rules(grader.solution, known))
    costs: list[Cost] = []
    remarks: list[str] = []
    for version in grader.versions:
        runtime = version.solution.runtime
        if command := runtime.lacks():
            remarks.append(f"Its {runtime.name} version is not proven, as that needs {runtime.name}: `{command}`.")
            continue
        _require(grader, _reference_earns_all(version, has_seed="seed" in course.model_fields_set))
        _require(grader, _mistakes_lose_points(version, costs))
        _require(grader, _stub_earns_nothing(version))
    bundle = build_bundle(grader, course)
    for version in grader.versions:
        works = (
            _bundle_works(version, bundle)
            if version.solution.runtime.is_importable
            else r_bundle_works(version, bundle, remarks)
        )
        _require(grader, _bundle_keeps_secrets(version, bundle), works)
    languages = tuple(version.runtime.name for version in grader.solution.versions if not version.runtime.lacks())
    counts = len(grader.suite.checks), tuple(costs), SEEDS
    remarks += cheats.remarks(grader) if grader.solution.runtime.is_importable else ()
    return Proven(grader.solution.id, points, *counts, bundle, tuple(remarks), languages)


def _require(grader: Grader, *findings: Iterator[str]) -> None:
    if problems := [problem for finding in findings for problem in finding]:
        raise UserError(
            "\n".join(f"solutions/{grader.solution.stem}: {problem}" for problem in dict.fromkeys(problems))
        )


def _checks_are_well_formed(grader: Grader) -> Iterator[str]:
    solution, checks = grader.solution, grader.suite.checks
    for file in solution.check_files:
        yield from _file_is_well_formed(file, solution.text(file))
    hidden = {check.function for check in checks if not check.public}
    for check in (check for check in checks if check.public):
        if check.uses_reference:
            yield f"the public check `{check.function}` uses the reference, which students lack. Give its answer."
        if check.function in hidden:
            yield f"`{check.function}` has both public and hidden cases. Make it two checks."
    for file, secret in secret_imports(solution, public_files(solution, checks)):
        fix = "List it under `given` in course.yml, or move what the check needs into its own file."
        yield f"a public check needs {secret}, which {file} imports, but students do not get that file. {fix}"
    code = {name: solution.text(name) for name in solution.work.files if name.endswith(".py")}
    for file, secret in secret_imports(solution, code):
        yield f"{file} imports {secret}, which only the checks may use. List it under `files` or `given` in course.yml."


def _file_is_well_formed(file: str, source: str) -> Iterator[str]:
    tree = ast.parse(source)
    for body in [tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))]:
        tests = [
            n for n in body if isinstance(n, (ast.FunctionDef, ast.ClassDef)) and n.name.lower().startswith("test")
        ]
        for name, times in Counter(test.name for test in tests).items():
            if times > 1:
                lines = " and ".join(str(test.lineno) for test in tests if test.name == name)
                yield f"{file} has two checks called `{name}`, on lines {lines}, so one never runs. Rename one."
    for number, line in enumerate(source.split("\n"), 1):
        if resembles_marker(line):
            yield f"{file}, line {number}: markers hide nothing here. A check is hidden unless it is marked public."


def _markers_take_effect(grader: Grader) -> Iterator[str]:
    """pytest passes over a marker that it does not know, and over a function whose name does not start with `test`."""
    solution = grader.solution
    for file in solution.check_files:
        collected = {name.rpartition("::")[2] for name in functions_in(grader.suite.checks, file)}
        for node in ast.walk(ast.parse(solution.text(file))):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value).rpartition(".")[2] == "mark":
                if node.attr in _NOT_KEPT:
                    yield f"{file}, line {node.lineno}: the mark `{node.attr}` {_NOT_KEPT[node.attr]}."
                elif node.attr not in _MARKERS and (near := get_close_matches(node.attr.lower(), _MARKERS, 1, 0.8)):
                    yield f"{file}, line {node.lineno}: unknown mark `{node.attr}`. Did you mean `{near[0]}`?"
            elif isinstance(node, ast.FunctionDef) and node.name not in collected and _has_points(node):
                fix = "Start its name with `test_`, and that of a class around it with `Test`."
                yield f"{file}, line {node.lineno}: `{node.name}` has points, but pytest never runs it. {fix}"


def _has_points(function: ast.FunctionDef) -> bool:
    return any("mark.points(" in ast.unparse(decorator) for decorator in function.decorator_list)


def _reference_earns_all(grader: Grader, has_seed: bool) -> Iterator[str]:
    solution, runs = grader.solution, []
    if not solution.runtime.is_importable and (scripts := [c for c in grader.suite.checks if c.runs_only_scripts]):
        yield f"`{scripts[0].function}` runs the work as a script, which work in {solution.runtime.name} cannot be."
        return
    for seed in [solution.seed, *(f"{solution.seed}/{other}" for other in range(1, SEEDS)), solution.seed]:
        # The public checks run each time, since a hidden one may rely on what they left in the process.
        runs.append(run := grader.runner.run(solution.work, seed=seed))
        for note in run.notes:
            yield f"{note.where.file}, line {note.where.line}: {note.cause}" if note.where else str(note.cause)
        for check in run.lost:
            again = " on another seed (it depends on luck, or on an earlier run)" if len(runs) > 1 else ""
            reference = _in_its_language(grader, "reference")
            yield f"the {reference} does not pass `{check.id}`{again}. {_why(run.outcomes[check])}"
        if run.lost:
            has_objects = any(grader.suite.permits.by_check.values() if grader.suite.permits else ())
            if solution.runtime.is_importable and (grader.suite.imports.are_used or has_objects):
                yield _TWO_PROCESSES
            elif not solution.runtime.is_importable:
                yield _IN_ANOTHER_LANGUAGE
            return
    first, other, *_, repeated = ({c: o.fingerprints for c, o in run.outcomes.items()} for run in runs)
    for check in (check for check in first if first[check] != repeated[check]):
        fix = "Draw them from `rng`, and keep no state in the file of checks."
        yield f"`{check.function}` gives other inputs each time, so equal work could get unequal marks. {fix}"
    if first != other and not has_seed:
        fix = f"Add a line such as `seed: {secrets.randbits(62)}`, and keep it secret."
        yield f"course.yml has no `seed`, so anyone can work out the hidden checks' random inputs. {fix}"


def _stub_earns_nothing(grader: Grader) -> Iterator[str]:
    solution = grader.solution
    run = grader.runner.run(replace(solution.work.with_files(solution.starter().starter), collected={}))
    for check, outcome in run.outcomes.items():
        if outcome.result.score:
            stub = _in_its_language(grader, "stub")
            yield f"the untouched {stub} passes `{check.id}`. Make the check need the student's work."


def _mistakes_lose_points(grader: Grader, costs: list[Cost]) -> Iterator[str]:
    solution = grader.solution
    file = f"mistakes{solution.runtime.suffix}"
    source = solution.text(file) if file in solution.files else None
    for mistake in solution.runtime.mistakes(source, solution.work, f"solutions/{solution.stem}") if source else ():
        if why := solution.runtime.is_importable and why_no_target(solution.work, mistake.target):
            yield f"the mistake `{mistake.name}` is for `{mistake.target}`, which {why}"
            continue
        run = grader.score(mistake.work())
        lost = [run.outcomes[check] for check in run.lost]
        points = total(outcome.result.max_score - (outcome.result.score or 0) for outcome in lost)
        costs.append(Cost(mistake.target, mistake.name, points))
        if run.notes:
            yield f"{file} does not load beside the reference. {run.notes[0].cause}"
        elif not lost:
            yield f"the mistake `{mistake.name}` keeps full marks. Add a check that catches it, or tighten a tolerance."
        elif all(_lacks_a_name(outcome.result) for outcome in lost):
            yield f"the mistake `{mistake.name}` does not run. {_why(lost[0])}"


def _bundle_keeps_secrets(grader: Grader, bundle: dict[str, bytes]) -> Iterator[str]:
    listing = grader.solution.work.listing
    regions = [(file, r.begin, _squeezed(r.code)) for file, text in listing.items() for r in find_regions(text, file)]
    hidden = {check.function.rpartition("::")[2] for check in grader.suite.checks if not check.public}
    hidden -= {check.function.rpartition("::")[2] for check in grader.suite.checks if check.public}
    for name, content in bundle.items():
        content = gzip.decompress(content) if name == R_SETTINGS else content
        text = "" if name in (CHECKER_FILE, R_CHECKER) else content.decode(errors="replace")
        squeezed = _squeezed(text)
        for file, begin, code in regions:
            if len(code) >= _TELLING_LENGTH and code in squeezed:
                yield f"the bundle's {name} holds the solution from line {begin} of {file}."
        if marker := re.search(r"#+ *(BEGIN|END)[ _-]*SOLUTION", text, re.IGNORECASE):
            line = text.count("\n", 0, marker.start()) + 1
            yield f"{name}, line {line}: students get this file whole, with its solution region. Move that code."
        for function in sorted(hidden & set(re.findall(r"def (\w+)\(", text))):
            yield f"the bundle's {name} holds the hidden check `{function}`. Does a public check use it?"


def _bundle_works(grader: Grader, bundle: dict[str, bytes]) -> Iterator[str]:
    """As a student would run it, with the reference typed in."""
    # A trial run would not always show this: some environments have imported the real module before pytest starts.
    work = grader.solution.work
    for name in sorted({name.partition("/")[0] for name in work.files}):
        if name.removesuffix(".py") in sys.stdlib_module_names & sys.modules.keys():
            fix = "Choose another id." if name == f"{grader.solution.stem}.py" else "Rename it."
            yield f"in the bundle, {name} hides Python's own module of that name. {fix}"
            return
    with tempfile.TemporaryDirectory(prefix="autograder-") as folder:
        write_tree(Path(folder), {**bundle, **work.files, **work.collected})
        results = Path(folder, ".results.json")
        environment = os.environ | {"NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1", RESULTS_VARIABLE: str(results)}
        command = [sys.executable, "-m", "pytest", "--tb=short", "-rE"]
        run = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", errors="replace", check=False
        )
        statuses = [result["status"] for result in json.loads(results.read_bytes())] if results.exists() else []
    output = (run.stdout + run.stderr).strip()[-1500:]
    public = sum(check.public for check in grader.suite.checks)
    if run.returncode:
        yield f"in the bundle, the reference fails the public checks. Do they need a file outside data/?\n{output}"
    elif statuses != ["passed"] * public:
        fix = "Build their cases in plain statements, not by calling a function that adds to a table."
        yield f"the bundle does not run the same {count(public, 'public check')} as grading. {fix}\n{output}"


def _in_its_language(grader: Grader, noun: str) -> str:
    return noun if grader.solution is grader.suite.solution else f"{grader.solution.runtime.name} {noun}"


def _squeezed(code: str) -> str:
    return re.sub(r"#.*|\s+", "", code)


def _lacks_a_name(result: CheckResult) -> bool:
    return result.cause is not None and result.cause.facts.get("error") in ("NameError", "ModuleNotFoundError")


def _why(outcome: Outcome) -> str:
    result, evidence = outcome.result, outcome.result.evidence or Evidence()
    values = f"Got {evidence.got}, expected {evidence.expected}." if evidence.expected else ""
    # That cause asks a student about their answer, but here the check is the likelier culprit.
    cause = str(result.cause) if result.cause and result.cause.code != "unusable_answer" else ""
    return " ".join(filter(None, [f"Status: {STATUS_WORDS[result.status]}.", cause, evidence.message, values]))
