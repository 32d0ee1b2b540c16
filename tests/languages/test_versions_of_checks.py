"""`checks_hash` changes only when a score could, and `digest` whenever a result could."""

import pytest

from autograder.course.loading import load_course
from autograder.grading.solution import Solution

REFERENCE, CHECKS = "solutions/interest/interest.py", "solutions/interest/test_interest.py"
QUESTION = "    questions: [{id: why, title: Reason, prompt: Explain, rubric: {Clear: 2}}]\n"


def versions(course):
    solution = Solution.read(load_course(course.path), "interest")
    return solution.checks_hash(), solution.digest()


@pytest.mark.parametrize(
    ("file", "old", "new", "changes_scores", "changes_results"),
    [
        (REFERENCE, "such as 0.05", "like 0.05", False, True),
        (REFERENCE, "years = 1", "years  =  1  # At least one.", False, True),
        (CHECKS, "Doubling at other rates.", "More rates.", False, True),
        ("solutions/interest/mistakes.py", "rate * years", "years * rate", False, True),
        ("solutions/interest/README.md", "# ", "# Lab: ", False, False),
        ("course.yml", "prompt: Explain", "prompt: Say why", False, True),
        ("course.yml", "title: Reason", "title: Why", False, True),
        ("course.yml", "Clear: 2", "Short: 1, Right: 1", False, True),
        ("course.yml", "Clear: 2", "Clear: 3", False, True),
        ("course.yml", "id: why", "id: how", True, True),
        ("course.yml", "seed: ", "seed: 1", True, True),
        ("course.yml", "seconds: 5", "seconds: 4", True, True),
        ("course.yml", "    limits:", "    forbid: [math.pow]\n    limits:", True, True),
        (REFERENCE, "years = 1", "years = 0", True, True),
        (CHECKS, "points(4)", "points(5)", True, True),
        ("solutions/interest/data/rate.txt", "0.5", "0.6", True, True),
    ],
)
def test_what_an_edit_changes(course, file, old, new, changes_scores, changes_results):
    course.write({"course.yml": course.read("course.yml") + QUESTION, "solutions/interest/data/rate.txt": "0.5"})
    before = versions(course)
    course.edit(file, old, new)
    assert [now != then for now, then in zip(versions(course), before)] == [changes_scores, changes_results]
