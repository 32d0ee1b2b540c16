"""A TA's use of `grade` and `export`."""

import csv
import io
import json
import os
import re
import resource
import sqlite3
import subprocess
import sys

import pytest

from autograder.cli.common import open_staff
from autograder.gradebook.access import Access
from autograder.kit.files import zip_bytes
from autograder.workflows.appeals import threads
from autograder.workflows.inbox import tasks

from .. import lms_samples

HALF = b"def balance(deposit, rate, years):\n    return deposit * (1 + rate) ** years\n"


@pytest.fixture
def right(course):
    return (course / "solutions/interest/interest.py").read_bytes()


def scores(results):
    return {student: result["score"] for student, result in results.items()}


def exported(course, *args):
    return {row["student"]: row for row in csv.DictReader(io.StringIO(course.run("export", *args).stdout))}


def test_json_has_the_shape_of_the_contract(course):
    course.write({"in/s001/interest.py": HALF})
    report = json.loads(course.run("grade", "interest", "in", "--json").stdout)
    assert (report["assignment"], report["max_score"]) == ("interest", 10)
    (result,) = report["results"]
    assert result | {"checks": []} == {"student": "s001", "status": "graded", "score": 5, "checks": []}
    assert result["checks"][0] == {"id": "test_two_years", "status": "passed", "score": 1, "max_score": 1}


@pytest.mark.parametrize("prefix", ["", "downloads/"])
def test_a_zip_grades_like_a_folder(course, right, prefix):
    files = {"s1/interest.py": right, "s2/interest/interest.py": HALF, "s3.zip": zip_bytes({"interest.py": right})}
    course.write({"all.zip": zip_bytes({prefix + name: content for name, content in files.items()})})
    assert scores(course.grade("interest", "all.zip")) == {"s1": 10, "s2": 5, "s3": 10}


def test_one_student_in_a_zip_is_not_taken_for_a_wrapper(course):
    course.write({"s7.zip": zip_bytes({"s7/interest/interest.py": HALF})})
    assert scores(course.grade("interest", "s7.zip")) == {"s7": 5}


def test_a_late_upload_changes_nobody_else(course, right):
    course.edit("course.yml", "# roster:", "roster:")
    course.write({"roster.csv": 'id,name,email\n007,"Quill, Ada",a@example.org\nb,=2+2,\nc,,\n'})
    course.write({"in/007/interest.py": right, "in/B/interest.py": HALF, "late/b/interest.py": right})
    first = course.grade("interest", "in")
    assert scores(first) == {"007": 10, "b": 5, "c": None}
    assert first["c"]["status"] == "missing"
    course.grade("interest", "late")
    rows = exported(course)
    assert {student: row["interest"] for student, row in rows.items()} == {"007": "10", "b": "10", "c": ""}
    assert (rows["007"]["name"], rows["b"]["name"]) == ("Quill, Ada", "'=2+2")
    assert exported(course, "--per-check")["007"]["interest:test_random_deposits"] == "4"
    stored = json.loads(course.run("export", "--format", "json").stdout)["assignments"][0]["results"]
    assert [result["status"] for result in stored] == ["graded", "graded", "missing"]
    with sqlite3.connect(course / "grades/gradebook.sqlite") as db:
        assert db.execute("SELECT count(*) FROM results").fetchone() == (3,)
        assert {content for (content,) in db.execute("SELECT content FROM blobs")} == {right, HALF}


def test_the_summary_lists_who_needs_a_person(course, right):
    course.write({"in/s1/interest.py": right, "in/s2\x1b[2J/notes.txt": "", "in/index.html": ""})
    summary = course.run("grade", "interest", "in").stdout
    assert "graded 1 of 2" in summary and "Needs a person (1)" in summary and "index.html" in summary
    assert "\x1b" not in summary


@pytest.mark.parametrize("broken", ["undefined_name", "pytest.skip()", "assert_close(1, 2)"])
def test_a_broken_check_is_never_a_zero(course, right, broken):
    course.edit("solutions/interest/test_interest.py", '"""Doubling at other rates."""', broken)
    course.write({"in/s1/interest.py": right})
    result = course.grade("interest", "in")["s1"]
    assert (result["status"], result["score"]) == ("needs_attention", None)
    assert [c["status"] for c in result["checks"] if c["id"] == "test_random_doubling"] == ["grader_error"]
    assert exported(course)["s1"]["interest"] == ""
    assert "not on yours" in course.read("grades/feedback/interest/s1.html")


def test_checks_that_do_not_load_give_no_result(course, right):
    course.edit("solutions/interest/test_interest.py", "import pytest\n", "import pytest\nimport not_there\n")
    course.write({"in/s1/interest.py": right})
    assert "test_interest.py, line 2: ModuleNotFoundError" in course.refusal("grade", "interest", "in")
    assert (exported(course)["s1"]["interest"], results_stored(course)) == ("", 0)


def test_a_check_that_kills_its_worker_is_never_a_zero(course, right):
    course.edit("solutions/interest/test_interest.py", '"""Doubling at other rates."""', "import os; os._exit(1)")
    course.write({"in/s1/interest.py": right, "in/s2/interest.py": right})
    assert [result["status"] for result in course.grade("interest", "in").values()] == ["needs_attention"] * 2


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield tmp_path
    subprocess.run(["umount", tmp_path], check=True)


def test_a_full_scratch_disk_is_never_a_zero(course, right, small_disk):
    course.write({"in/s1/interest.py": right})
    result = course.grade("interest", "in", env={"TMPDIR": str(small_disk)})["s1"]
    assert (result["status"], result["score"]) == ("needs_attention", None)
    assert "is full" in result["reason"]


def test_a_gradebook_that_cannot_grow_keeps_what_it_had(course, right):
    course.write({"in/s1/interest.py": right, "more/s2/interest.py": right, "more/s2/photo.jpg": os.urandom(2**20)})
    course.grade("interest", "in")
    done = subprocess.run(
        [sys.executable, "-m", "autograder", "grade", "interest", "more"],
        cwd=course.path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert done.returncode == 1 and "gradebook.sqlite" in done.stderr and "Traceback" not in done.stderr
    assert {student: row["interest"] for student, row in exported(course).items()} == {"s1": "10"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("intrest", "."), "Did you mean `interest`"),
        (("interest", "nowhere"), "no folder"),
        (("interest", "README.md"), "zip"),
    ],
)
def test_wrong_arguments_are_explained(course, args, message):
    assert message in course.refusal("grade", *args)


@pytest.mark.slow
def test_the_demo_leaves_real_grades_alone(course, right):
    question = "    questions: [{id: why, title: Why, prompt: Say why., rubric: {Says: 2}}]\n"
    course.write({"course.yml": course.read("course.yml") + question})
    course.write({"in/s001/interest.py": HALF})
    course.grade("interest", "in")
    before = (course / "grades/gradebook.sqlite").read_bytes()
    printed = course.run("demo").stdout
    assert "simulated class of 30 in confinement" in printed
    with open_staff(root=course / "demo") as staff:
        ta, student = map(Access(staff.gradebook.db).by_link, re.findall(r"/sign-in#(\S+)", printed))
        (assignment,) = staff.folder.open_assignments()
        assert ta.is_staff and threads(staff.term, assignment, student.id)[0].unseen_replies
        assert {task.hold.code for task in tasks(staff.term)} == {"appeal", "unmarked", "corrupt_zip"}
        answers = [c.answer for m in staff.term.marks(assignment).values() for c in staff.term.result(m).checks]
    answers = [answer for answer in answers if answer]
    assert 10 < len(set(answers)) < len(answers) and any("$" in answer for answer in answers)
    assert len(list((course / "demo/grades/feedback/interest").glob("*.html"))) == 29
    assert (course / "grades/gradebook.sqlite").read_bytes() == before


def results_stored(course):
    with sqlite3.connect(course / "grades/gradebook.sqlite") as db:
        return db.execute("SELECT count(*) FROM results").fetchone()[0]


def test_grading_again_skips_only_what_has_not_changed(course, right):
    course.write({"in/s1/interest.py": right, "in/s2/notes.txt": "", "solutions/interest/data/a.png": "1"})
    first = course.grade("interest", "in")
    course.edit("solutions/interest/README.md", "Write", "Now write")
    assert (course.grade("interest", "in"), results_stored(course)) == (first, 2)
    course.write({"in/s1/interest.py": HALF})
    assert (course.grade("interest", "in")["s1"]["score"], results_stored(course)) == (5, 3)
    changes = [
        ("solutions/interest/test_interest.py", "points(3)", "points(2)"),
        ("solutions/interest/interest.py", "< 2", "< 2.0"),
        ("solutions/interest/data/a.png", "1", "2"),
        ("course.yml", "seconds: 5", "seconds: 4"),
        ("course.yml", "seed: ", "seed: 1"),
    ]
    for number, change in enumerate(changes, 1):
        course.edit(*change)
        course.grade("interest", "in")
        assert results_stored(course) == 3 + 3 * number, change


def test_a_graders_error_is_never_served_again(course, right):
    course.edit("solutions/interest/test_interest.py", '"""Doubling at other rates."""', 'open("../../there")')
    course.write({"in/s1/interest.py": right})
    assert course.grade("interest", "in")["s1"]["status"] == "needs_attention"
    course.write({"there": ""})
    assert course.grade("interest", "in")["s1"]["score"] == 10


def test_the_coordinator_never_parses_a_students_code(course):
    """A megabyte of odd Python takes seconds to parse, during which a server would answer nobody."""
    source = course.read("solutions/interest/interest.py") + "\n# by a student\n"
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": source}]})
    course.write({"in/a/interest.py": source, "in/a/interest (1).py": source, "in/b/interest.ipynb": notebook})
    course.edit("course.yml", "# due:", "questions: [{id: why, title: Why, prompt: Why, rubric: {Right: 1}}] #")
    script = """
import runpy, sys
def refuse(event, arguments):
    assert event != "compile" or "by a student" not in str(arguments[0])
sys.addaudithook(refuse)
runpy.run_module("autograder", run_name="__main__")
"""
    command = [sys.executable, "-c", script, "grade", "interest", "in", "--json"]
    report = json.loads(subprocess.run(command, cwd=course.path, capture_output=True, check=True).stdout)
    assert [result["score"] for result in report["results"]] == [10, 10]


@pytest.mark.parametrize("lms", ["", "canvas", "moodle", "brightspace", "blackboard"])
def test_another_assignments_uploads_are_refused_and_change_no_mark(course, lms):
    course.write({"course.yml": course.read("course.yml") + "  - {id: loans, title: Loans}\n"})
    work = course.read("solutions/interest/interest.py").encode()

    def upload(folder, *names):
        people = zip((lms_samples.ADA, lms_samples.ZOE, lms_samples.BO), names)
        hand_ins = [lms_samples.HandIn(person, {name: work}) for person, name in people]
        plain = {f"s{number}/{name}": work for number, name in enumerate(names)}
        files = lms_samples.download_files(lms, hand_ins) if lms else plain
        course.write({f"{folder}/{name}": content for name, content in files.items()})
        return folder

    assert len(course.grade("interest", upload("right", "loans.py", "interest.py", "interest (1).py"))) == 3
    before = course.run("export", "--format", "json").stdout
    wrong = upload("wrong", "loans.py", "Loans-handin.zip", "work.py")
    assert "work for loans, not interest: 2 of its 3" in course.refusal("grade", "interest", wrong)
    assert course.run("export", "--format", "json").stdout == before


def test_late_work_is_listed_also_where_it_costs_nothing(course):
    course.edit("course.yml", "# due: 2027", "due: 2020")
    course.write({"in/s1/interest.py": course.read("solutions/interest/interest.py")})
    assert "Late (1): s1" in course.run("grade", "interest", "in", "--submitted", "2020-05-28 09:00").stdout
