"""The course's checks let other correct methods through, and catch small errors."""

import ast
import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

from autograder.assignments.verify import mutate
from autograder.course.loading import load_course
from autograder.grading.solution import Solution
from autograder.kit.student.folder import SETTINGS_FILE
from tests.shipped import released_course

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
COURSE = load_course(HERE.parents[1])
REFERENCES = [
    *(f"{assignment.id}.py" for assignment in COURSE.assignments),
    *(
        pytest.param(path.name, marks=pytest.mark.needs_r)
        for path in sorted(COURSE.root.glob("solutions/*/*.R"))
        if path.stem == path.parent.name
    ),
]


def python_mistakes(name):
    """Yield the name, the target and the other arguments of each mistake in mistakes.py."""
    for node in ast.parse((COURSE.root / "solutions" / name / "mistakes.py").read_bytes()).body:
        for mark in getattr(node, "decorator_list", ()):
            yield node.name, mark.args[0].value, {word.arg: ast.literal_eval(word.value) for word in mark.keywords}


def worded(hint, language):
    return " ".join((hint if isinstance(hint, str) else hint[language]).split())


@pytest.mark.parametrize("file", REFERENCES)
def test_a_second_solution_in_another_style_earns_everything(file, course):
    """A model wrote them, Python's from the handout and the stub alone. They go below the stub, for what is given."""
    name = Path(file).stem
    shutil.copytree(COURSE.root / "solutions", course / "solutions", dirs_exist_ok=True)
    shutil.copy(COURSE.root / "course.yml", course.path)
    (stub,) = (version.stub() for version in Solution.read(COURSE, name).versions if version.work.entry == file)
    course.write({f"in/second/{file}": stub.encode() + (HERE / "second_solutions" / file).read_bytes()})
    checks = course.grade(name, "in")["second"]["checks"]
    lost = [check for check in checks if check["status"] not in ("passed", "awaiting_mark")]
    assert checks and not lost, course.run("show", name, "second").stdout


@pytest.mark.parametrize("name", [assignment.id for assignment in COURSE.assignments])
def test_every_known_mistake_in_a_function_shows_before_handing_in(name):
    """A bundle lists only the mistakes that fail a public check."""
    settings = json.loads((released_course() / "assignments" / name / SETTINGS_FILE).read_bytes())
    shown = {known["hint"] for known in settings["mistakes"]}
    hints = {
        mistake: worded(options["hint"], "python")
        for mistake, target, options in python_mistakes(name)
        if not target.startswith("question_")
    }
    assert hints and [mistake for mistake, hint in hints.items() if hint not in shown] == []


def test_no_hint_reaches_a_student_of_r_in_pythons_words():
    hints = [
        worded(options["hint"], "r")
        for path in COURSE.root.glob("solutions/*/mistakes.R")
        for _, _, options in python_mistakes(path.parent.name)
        if options.get("only") != "python"
    ]
    pythons_words = r"Python(?!\")|numpy|np\.|torch|axis|\bnan\b|\*\*|[-+]=|ValueError|\.shape|range\("
    assert hints and [hint for hint in hints if re.search(pythons_words, hint)] == []


def test_mutants_are_caught_unless_known_to_be_equivalent():
    equivalent = yaml.safe_load((HERE / "equivalent_mutants.yml").read_text("utf-8"))
    outcomes = dict(zip((assignment.id for assignment in COURSE.assignments), mutate(COURSE, COURSE.assignments)))
    tried = sum(number for number, _ in outcomes.values())
    survivors = [(name, mutant.change) for name, (_, mutants) in outcomes.items() for mutant in mutants]
    print(f"Caught {tried - len(survivors)} of {tried} mutants.")
    assert [(name, change) for name, change in survivors if change not in equivalent.get(name, {})] == []
    assert len(survivors) <= 0.05 * tried
