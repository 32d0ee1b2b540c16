"""`demo/`: a small term of the course with a simulated class on Canvas, where every command can be tried."""

from __future__ import annotations

import csv
import random
import shutil
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

import yaml

from autograder.assignments.folder import CourseFolder
from autograder.course.loading import load_course
from autograder.course.model import Assignment, Course
from autograder.course.settings import Question
from autograder.grading.solution import Solution
from autograder.kit.errors import UserError
from autograder.kit.files import read_tree, write_tree, zip_bytes
from autograder.workflows.appeals import appeal
from autograder.workflows.demo.simulate import STUDENTS, can_simulate, simulate_uploads
from autograder.workflows.staff_decisions import StaffDecisions

_MARK = ".made-by-autograder-demo"
_MOST_ASSIGNMENTS = 5
# In the first week, these are flagged late. The second has an extension.
_LATE, _EXTENDED = STUDENTS[:2]
# The student to sign in as. They can still hand in the last assignment, and have a reply to read.
VISITOR = STUDENTS[2]
# Added to a course that has no written question.
_QUESTION = Question(
    id="explain",
    title="Explain your result",
    prompt="Say in a few sentences why your code gives the result that it does.",
    rubric={"Gives the reason": Decimal(2), "Gives an example": Decimal(1)},
)
_POLICY = {
    "late": {"grace_minutes": 15, "penalty": 10, "per": "day", "cap": 50, "cutoff_days": 5},
    "slip_days": 1,
    "final": {
        "scale": "dutch",
        "categories": {
            "homework": {"weight": 60, "drop_lowest": 1},
            "exam": {"weight": 40, "file": "exam.csv", "max": 100},
        },
    },
}


def make_demo_course(course: Course) -> Course:
    folder = course.root / "demo"
    if folder.exists() and not (folder / _MARK).exists():
        raise UserError(f"{folder} exists and was not made by the demo. Move it, so that nothing of yours is lost.")
    suitable = [a for a in course.graded_assignments if can_simulate(Solution.read(course, a.id))]
    if not suitable:
        raise UserError("The demo needs a graded assignment of one Python module with solution regions.")
    last = len(suitable) - 1
    places = sorted({step * last // (_MOST_ASSIGNMENTS - 1) for step in range(_MOST_ASSIGNMENTS)})
    written = [place for place, assignment in enumerate(suitable) if any(q.prompt for q in assignment.questions)]
    if written and not set(written) & set(places):
        places[min(range(len(places)), key=lambda n: abs(places[n] - written[0]))] = written[0]
    assignments = [suitable[place] for place in places]
    if not written:
        assignments[-1] = assignments[-1].model_copy(update={"questions": [*assignments[-1].questions, _QUESTION]})
    settings = {
        "title": f"{course.title} (simulated class)",
        "timezone": course.timezone,
        "seed": 1,
        "roster": "canvas.csv",
        **_POLICY,
    }
    settings["assignments"] = [_in_the_past(a, len(assignments) - week) for week, a in enumerate(assignments)]
    rng = random.Random(0)
    files = {
        _MARK: b"",
        ".gitignore": b"*\n",
        "course.yml": yaml.safe_dump(settings, sort_keys=False, allow_unicode=True).encode(),
        "canvas.csv": _canvas_export(assignments),
        "exam.csv": "".join(["id,exam\n", *(f"{student},{rng.randint(35, 98)}\n" for student in STUDENTS)]).encode(),
    }
    for assignment in assignments:
        solution = Solution.read(course, assignment.id)
        if solution.assignment == assignment:
            bundle = read_tree(CourseFolder(course, {}).released_folder(assignment))
            files |= {f"assignments/{solution.id}/{name}": content for name, content in bundle.items()}
        solution = replace(solution, assignment=assignment)
        files |= {f"solutions/{solution.id}/{name}": content for name, content in solution.files.items()}
        files[f"downloads/{solution.id}.zip"] = _canvas_download(solution, has_late=assignment is assignments[0])
    shutil.rmtree(folder, ignore_errors=True)
    write_tree(folder, files)
    return load_course(folder)


def term_in_commands(demo: Course, grade_options: list[str]) -> Iterator[list[str]]:
    """What a TA would type. Each is run before the next is asked for."""
    first, last, folder = demo.assignments[0], demo.assignments[-1], CourseFolder(demo, {})
    assert first.due and last.due
    if unreleased := [assignment.id for assignment in demo.assignments if not folder.is_released(assignment)]:
        yield ["release", *unreleased]
    yield ["extend", first.id, _EXTENDED, "3", "--reason", "ill"]
    for assignment in demo.assignments:
        yield ["grade", assignment.id, f"downloads/{assignment.id}.zip", *grade_options]
    for student in (_LATE, _EXTENDED):
        yield ["time", first.id, student, f"{first.due + timedelta(days=2):%Y-%m-%d} 10:00"]
    yield ["excuse", first.id, STUDENTS[-1], "--reason", "joined the course later"]
    yield ["override", first.id, STUDENTS[-3], "0", "--reason", "handed in work from another course"]
    yield ["time", last.id, VISITOR, f"{last.due:%Y-%m-%d} 10:00"]
    yield ["extend", last.id, VISITOR, f"{date.today() + timedelta(weeks=1)} 23:59", "--reason", "a broken laptop"]
    with_questions = [assignment for assignment in demo.assignments if assignment.questions]
    for assignment in with_questions:
        yield ["sheet", assignment.id, "--output", f"{assignment.id}-marks.csv"]
        _fill_in(demo, f"{assignment.id}-marks.csv", STUDENTS[18:] if assignment is with_questions[-1] else [])
        yield ["mark", assignment.id, "--sheet", f"{assignment.id}-marks.csv"]
    for assignment in demo.assignments[:-1] or [first]:
        yield ["publish", assignment.id]
    yield ["report", first.id]
    yield ["similarity", first.id]
    yield ["export", first.id, "--format", "canvas", "--output", "import-into-canvas.csv"]
    yield ["explain", _LATE]


def add_appeals(staff: StaffDecisions) -> None:
    """Have two students appeal about the check that cost them most, and answer one of them."""
    first = staff.course.assignments[0]
    for student in (_LATE, VISITOR):
        checks = staff.term.result(staff.term.mark(first, student)).checks
        lost = max(checks, key=lambda check: check.max_score - (check.score or 0))
        appeal(staff.term, first, student, lost.id, "(Simulated.) It works on my laptop. Could you look?")
    staff.refresh()
    staff.reply(first, VISITOR, lost.id, "(Simulated.) This check tries other inputs than the public ones.", None)


def _in_the_past(assignment: Assignment, weeks: int) -> dict[str, Any]:
    kept = {"id", "title", "limits", "forbid", "require", "questions", "given"}
    due = f"{date.today() - timedelta(weeks=weeks + 1)} 23:59"
    return assignment.model_dump(mode="json", include=kept, exclude_defaults=True) | {"due": due}


def _canvas_export(assignments: list[Assignment]) -> bytes:
    columns = [f"{assignment.id} ({7301 + number})" for number, assignment in enumerate(assignments)]
    lines = [
        ",".join(["Student,ID,SIS User ID,SIS Login ID,Section", *columns]),
        "    Points Possible,,,," + ",100" * len(columns),
    ]
    lines += [f'"{s[1:]}, Simulated",4{s[1:]},{s},{s}@example.org,Lab A{"," * len(columns)}' for s in STUDENTS]
    return "".join(f"{line}\n" for line in lines).encode()


def _canvas_download(solution: Solution, has_late: bool) -> bytes:
    files: dict[str, bytes] = {}
    for student, upload in simulate_uploads(solution).items():
        flag = "_LATE" if has_late and student in (_LATE, _EXTENDED) else ""
        files |= {f"simulated{flag}_4{student[1:]}_880{student[1:]}_{name}": data for name, data in upload.items()}
    return zip_bytes(files)


def _fill_in(demo: Course, name: str, left_to_mark: list[str]) -> None:
    path, rng = demo.root / name, random.Random(0)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for row in rows:
            mark = {"points": float(row["max"]) * rng.choice([0.5, 1, 1]), "comment": "A simulated mark."}
            writer.writerow(row if row["points"] or row["student"] in left_to_mark else row | mark)
