"""Each folder here is a course of one assignment, its releases, simulated uploads and the results that they must get.

`releases/N/` holds the starter of each release. In `expected.json`, an upload has either the code of why it is
unusable, or what was found: `same_as` names an earlier upload with the same work. The notebooks of `interest` were
released by version ffda2c7, and have had their packed checker taken out.
"""

import functools
import json
import shutil
from pathlib import Path

import pytest
from autograder.course.loading import load_course
from autograder.grading import requests
from autograder.grading.pool import Worker
from autograder.grading.solution import Solution
from autograder.isolation.confinement import why_unavailable
from autograder.kit.files import read_tree
from autograder.kit.results import total
from autograder.languages.release import Release
from autograder.languages.unusable import HOLDS_NO_WORK, Unusable

HERE = Path(__file__).parent
EXPECTED = {path.parent.name: json.loads(path.read_bytes()) for path in sorted(HERE.glob("*/expected.json"))}


def read_solution(root):
    course = load_course(root)
    return Solution.read(course, course.assignments[0].id)


@functools.cache
def examined(root):
    solution = read_solution(root)
    starters = [read_tree(folder) for folder in sorted(root.glob("releases/*"))]
    releases = [*(Release(starter, min(starter)) for starter in starters), solution.release()]
    with Worker(solution, why_unavailable() is None) as worker:
        return {
            upload.name: worker.ask(requests.examine, read_tree(upload), releases)
            for upload in sorted(root.glob("uploads/*"))
        }


def outcome(name, every):
    found = every[name]
    if isinstance(found, Unusable):
        assert str(found)
        return {"unusable": found.code, "holds_no_work": found.code in HOLDS_NO_WORK}
    first = next(other for other in every if getattr(every[other], "work_hash", "") == found.work_hash)
    return {
        "file": found.file,
        "listing": list(found.listing),
        "score": total(check.score for check in found.checks),
        "is_blank": found.is_blank,
        "same_as": None if first == name else first,
        "by_hand": {check.id: [check.status, check.answer] for check in found.checks if check.by_hand},
    }


@pytest.mark.parametrize(
    ("course", "upload"), [(path.parents[1].name, path.name) for path in sorted(HERE.glob("*/uploads/*"))]
)
def test_an_upload_gets_its_expected_result(course, upload):
    assert outcome(upload, examined(HERE / course)) == EXPECTED[course][upload]


def test_a_new_release_with_other_words_and_given_code_changes_nothing(tmp_path):
    shutil.copytree(HERE / "interest", tmp_path, dirs_exist_ok=True)
    edits = [
        ("solutions/interest/interest.py", "such as 0.05", "like 0.05"),
        ("solutions/interest/interest.py", "import math\n", "# Tools\nfrom math import pow as power\n"),
        ("solutions/interest/interest.py", "math.pow", "power"),
        ("course.yml", "Why does interest compound?", "Say why it compounds."),
    ]
    for name, old, new in edits:
        text = (tmp_path / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new))

    def comparable(every):
        return {name: vars(found) for name, found in every.items()}

    assert comparable(examined(tmp_path)) == comparable(examined(HERE / "interest"))
