"""The course's checks let other correct methods through, and catch small errors."""

import shutil
from pathlib import Path

import pytest
import yaml

from autograder.assignments.verify import mutate
from autograder.course.loading import load_course
from autograder.languages.python.starter import make_stub

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
COURSE = load_course(HERE.parents[1])


@pytest.mark.parametrize("name", [assignment.id for assignment in COURSE.assignments])
def test_a_second_solution_in_another_style_earns_everything(name, course):
    """Each was written by a model from the handout and the stub alone. It goes below the stub, for what is given."""
    shutil.copytree(COURSE.root / "solutions", course / "solutions", dirs_exist_ok=True)
    shutil.copy(COURSE.root / "course.yml", course.path)
    stub = make_stub(course.read(f"solutions/{name}/{name}.py"), name).encode()
    course.write({f"in/second/{name}.py": stub + (HERE / "second_solutions" / f"{name}.py").read_bytes()})
    checks = course.grade(name, "in")["second"]["checks"]
    lost = [check for check in checks if check["status"] not in ("passed", "awaiting_mark")]
    assert checks and not lost, course.run("show", name, "second").stdout


def test_mutants_are_caught_unless_known_to_be_equivalent():
    equivalent = yaml.safe_load((HERE / "equivalent_mutants.yml").read_text("utf-8"))
    outcomes = dict(zip((assignment.id for assignment in COURSE.assignments), mutate(COURSE, COURSE.assignments)))
    tried = sum(number for number, _ in outcomes.values())
    survivors = [(name, mutant.change) for name, (_, mutants) in outcomes.items() for mutant in mutants]
    print(f"Caught {tried - len(survivors)} of {tried} mutants.")
    assert [(name, change) for name, change in survivors if change not in equivalent.get(name, {})] == []
    assert len(survivors) <= 0.05 * tried
