"""Runs nbgrader and autograder on the sample course inside the installed nbgrader package."""

import json
import os
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from autograder.kit.files import read_tree

from .test_nbgrader_cells import AS_IN_JUPYTER, COMPLAINTS, HELPER
from .test_nbgrader_course import RIGHT, WRONG, answer, cell, graded, notebook

api = pytest.importorskip("nbgrader.api")
pytestmark = pytest.mark.slow
SAMPLE = Path(api.__file__).parent / "docs/source/user_guide"


def nbgrader(course, *args):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-m", "nbgrader", *args]
    done = subprocess.run(command, cwd=course.path, capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert done.returncode == 0, done.stderr


def gradebook(course):
    return api.Gradebook(f"sqlite:///{course / 'gradebook.db'}")


def their_scores(course, assignment):
    with gradebook(course) as book:
        return {
            work.student.id: {grade.name: grade.auto_score for nb in work.notebooks for grade in nb.grades}
            for work in book.assignment_submissions(assignment)
        }


def our_scores(course, assignment):
    results = course.grade(assignment, "submitted")
    return {
        name: {c["id"]: c["score"] for c in result["checks"]} for name, result in results.items() if result["checks"]
    }


@pytest.fixture(scope="module")
def autograded(new_course):
    course = new_course()
    shutil.rmtree(course.path)
    for name in ("source", "submitted"):
        shutil.copytree(SAMPLE / name, course / name)
    shutil.copy(SAMPLE / "autotests.yml", course.path)
    nbgrader(course, "generate_assignment", "ps1")
    nbgrader(course, "autograde", "ps1")
    return course


@pytest.fixture
def sample(autograded, course):
    shutil.rmtree(course.path)
    shutil.copytree(autograded.path, course.path)
    return course


def test_each_cell_scores_as_in_nbgrader_and_none_of_its_files_changes(sample):
    before = read_tree(sample.path)
    ours = our_scores(sample, "ps1")
    assert {name: text for name, text in read_tree(sample.path).items() if not name.startswith("grades/")} == before
    assert ours == their_scores(sample, "ps1")
    assert {name: sum(filter(None, cells.values())) for name, cells in ours.items()} == {"bitdiddle": 1.5, "hacker": 3}


def test_autotests_score_as_in_nbgrader(sample):
    nbgrader(sample, "generate_assignment", "ps1_autotest")
    answers = {
        "right": "def squares(n):\n    if n < 1: raise ValueError\n    return [i * i for i in range(1, n + 1)]",
        "tuples": "def squares(n):\n    if n < 1: raise ValueError\n    return tuple(i * i for i in range(1, n + 1))",
        "only_the_hashed_one_wrong": "def squares(n):\n    return [i * i + (n == 3) for i in range(1, n + 1)]",
    }
    for student, code in answers.items():
        folder = shutil.copytree(sample / "release/ps1_autotest", sample / f"submitted/{student}/ps1_autotest")
        saved = json.loads((folder / "problem1.ipynb").read_text())
        written = {"squares": code, "sum_of_squares": "def sum_of_squares(n):\n    return sum(squares(n))"}
        for each in saved["cells"]:
            each["source"] = written.get(each["metadata"].get("nbgrader", {}).get("grade_id"), each["source"])
        (folder / "problem1.ipynb").write_text(json.dumps(saved))
    nbgrader(sample, "autograde", "ps1_autotest")
    ours = our_scores(sample, "ps1_autotest")
    assert ours == their_scores(sample, "ps1_autotest")
    assert [ours[student]["correct_squares"] for student in answers] == [1, 0, 0]


def test_ipython_and_error_output_score_as_in_nbgrader(course):
    def saved(cells):
        cells = [c | {"outputs": [], "execution_count": None} for c in cells]
        return notebook(*cells, kernelspec={"name": "python3", "language": "python", "display_name": "Python"})

    # One kernel takes them all in turn. The one that counts its cells comes first.
    master, right = [], []
    for name in sorted(AS_IN_JUPYTER, key=lambda name: name != "out"):
        test = graded("assert double(3) == 6\ndel double\nk = 0", name)
        master += [answer(RIGHT, f"{name}_answer"), test]
        right += [*map(cell, AS_IN_JUPYTER[name]), test]
    (course / "course.yml").unlink()
    course.write({"source/ps1/p.ipynb": saved([*master, answer(RIGHT), *COMPLAINTS]), "source/ps1/marking.py": HELPER})
    course.write({"submitted/ada/ps1/p.ipynb": saved([*right, answer(WRONG), *COMPLAINTS])})
    nbgrader(course, "generate_assignment", "ps1")
    nbgrader(course, "autograde", "ps1")
    expected = {"ada": dict.fromkeys(AS_IN_JUPYTER, 1) | {"helper": 0, "logging": 0}}
    assert our_scores(course, "ps1") == their_scores(course, "ps1") == expected


def mark_by_hand(course):
    """One point for each cell that awaits a mark. Only bitdiddle is late."""
    with gradebook(course) as book:
        book.update_or_create_assignment("ps1", duedate=datetime(2015, 2, 2, 12))
        book.update_or_create_student("hacker", first_name="Alyssa", last_name="Hacker", email="a@example.org")
        book.add_student("absent")
        for work in book.assignment_submissions("ps1"):
            for grade in (grade for nb in work.notebooks for grade in nb.grades):
                grade.manual_score = 1 if grade.auto_score is None else None
        book.find_grade("correct_squares", "problem1", "ps1", "bitdiddle").manual_score = 0.25
        book.find_grade("correct_squares", "problem1", "ps1", "hacker").extra_credit = 0.5
        book.find_comment("part-a", "problem2", "ps1", "hacker").manual_comment = "Well put."
        book.find_comment("squares", "problem1", "ps1", "hacker").manual_comment = "Neat loop."
        book.db.commit()
        return {work.student.id: work.score for work in book.assignment_submissions("ps1")}


def exported(course):
    rows = [line.split(",") for line in course.run("export", "ps1").stdout.splitlines()[1:]]
    return {row[0]: float(row[-1]) for row in rows if row[-1]}


def test_students_marks_and_comments_come_from_the_gradebook(sample):
    totals = mark_by_hand(sample)
    assert sample.grade("ps1", "submitted")["absent"]["status"] == "missing"
    assert exported(sample) == totals
    page = sample.read("grades/feedback/ps1/hacker.html")
    assert "Alyssa Hacker" in page and "Well put." in page and "Neat loop." in page
    sample.run("mark", "ps1", "a@example.org", "part-b", 2)
    assert exported(sample)["hacker"] == totals["hacker"] + 1


def test_marks_lapse_when_other_work_is_handed_in(sample):
    mark_by_hand(sample)
    sample.write({"submitted/hacker/ps1/timestamp.txt": "2015-02-01 23:00:00.000000 UTC"})
    assert sample.grade("ps1", "submitted")["hacker"]["score"] == 3


def test_due_dates_and_extensions_come_from_the_gradebook(sample):
    totals = mark_by_hand(sample)
    sample.write({"nbgrader_config.py": "c.LateSubmissionPlugin.penalty_method = 'zero'"})
    sample.run("grade", "ps1", "submitted")
    assert exported(sample) == totals | {"bitdiddle": 0}
    # 14:58 in Los Angeles is almost eleven hours after noon in UTC.
    for hours, score in ((10, 0), (11, totals["bitdiddle"])):
        with gradebook(sample) as book:
            book.grant_extension("ps1", "bitdiddle", hours=hours)
        assert exported(sample)["bitdiddle"] == score


def test_an_unreadable_time_or_a_late_plugin_is_not_guessed_at(sample):
    totals = mark_by_hand(sample)
    sample.write({"nbgrader_config.py": "c.AssignLatePenalties.plugin_class = 'late.Mine'"})
    assert "late plugin" in sample.grade("ps1", "submitted")["bitdiddle"]["reason"]
    with gradebook(sample) as book:
        book.find_submission_notebook("problem1", "ps1", "bitdiddle").late_submission_penalty = 2
        book.db.commit()
    assert exported(sample) == totals | {"bitdiddle": totals["bitdiddle"] - 2}
    shutil.copytree(sample / "submitted/hacker", sample / "submitted/copy")
    sample.write({"submitted/copy/ps1/timestamp.txt": "yesterday"})
    sample.write({"nbgrader_config.py": "c.LateSubmissionPlugin.penalty_method = 'zero'"})
    assert "not known when" in sample.grade("ps1", "submitted")["copy"]["reason"]
