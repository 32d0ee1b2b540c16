"""The course's checks let other correct methods through, and catch small errors."""

import ast
import json
import shutil
from pathlib import Path

import pytest
import yaml

from autograder.assignments.verify import mutate
from autograder.course.loading import load_course
from autograder.kit.student.folder import SETTINGS_FILE
from autograder.languages.python.starter import make_stub
from tests.shipped import released_course

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
COURSE = load_course(HERE.parents[1])


@pytest.mark.parametrize("name", [assignment.id for assignment in COURSE.assignments])
def test_a_second_solution_in_another_style_earns_everything(name, course):
    """A model wrote the functions from the handout and the stub alone. They go below the stub, for what is given."""
    shutil.copytree(COURSE.root / "solutions", course / "solutions", dirs_exist_ok=True)
    shutil.copy(COURSE.root / "course.yml", course.path)
    stub = make_stub(course.read(f"solutions/{name}/{name}.py"), name).encode()
    course.write({f"in/second/{name}.py": stub + (HERE / "second_solutions" / f"{name}.py").read_bytes()})
    checks = course.grade(name, "in")["second"]["checks"]
    lost = [check for check in checks if check["status"] not in ("passed", "awaiting_mark")]
    assert checks and not lost, course.run("show", name, "second").stdout


@pytest.mark.parametrize("name", [assignment.id for assignment in COURSE.assignments])
def test_every_known_mistake_in_a_function_shows_before_handing_in(name):
    """A bundle lists only the mistakes that fail a public check."""
    settings = json.loads((released_course() / "assignments" / name / SETTINGS_FILE).read_bytes())
    shown = {known["hint"] for known in settings["mistakes"]}
    hints = {
        node.name: " ".join(ast.literal_eval(mark.keywords[0].value).split())
        for node in ast.parse((COURSE.root / "solutions" / name / "mistakes.py").read_bytes()).body
        for mark in getattr(node, "decorator_list", ())
        if not mark.args[0].value.startswith("question_")
    }
    assert hints and [mistake for mistake, hint in hints.items() if hint not in shown] == []


def test_mutants_are_caught_unless_known_to_be_equivalent():
    equivalent = yaml.safe_load((HERE / "equivalent_mutants.yml").read_text("utf-8"))
    outcomes = dict(zip((assignment.id for assignment in COURSE.assignments), mutate(COURSE, COURSE.assignments)))
    tried = sum(number for number, _ in outcomes.values())
    survivors = [(name, mutant.change) for name, (_, mutants) in outcomes.items() for mutant in mutants]
    print(f"Caught {tried - len(survivors)} of {tried} mutants.")
    assert [(name, change) for name, change in survivors if change not in equivalent.get(name, {})] == []
    assert len(survivors) <= 0.05 * tried
