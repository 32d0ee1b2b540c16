import errno
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.assignments.writing import publish_bundles
from autograder.course.loading import load_course
from autograder.kit.files import read_tree
from autograder.kit.student.folder import SETTINGS_FILE

REFERENCE, CHECKS = "solutions/interest/interest.py", "solutions/interest/test_interest.py"


@pytest.fixture(scope="module")
def released(new_course):
    course = new_course()
    course.run("release")
    return read_tree(course / "assignments")


def run_pytest(folder, *args):
    return subprocess.run([sys.executable, "-m", "pytest", *args], cwd=folder, capture_output=True, text=True)


def test_the_same_course_gives_the_same_bytes_from_any_folder_editor_and_seed(course, released):
    for name in (REFERENCE, CHECKS, "solutions/interest/README.md"):
        course.write({name: course.read(name).replace("\n", "\r\n").encode("utf-8-sig")})
    course.edit("course.yml", "seed: ", "seed: 1")
    course.write({"solutions/interest/data/.DS_Store": b"\0", "assignments/interest/stale.txt": "old"})
    course.run("release", env={"TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTEST_ADDOPTS": "-k nothing"})
    assert read_tree(course / "assignments") == released


@pytest.mark.slow
def test_a_bundle_holds_no_answer_that_the_next_release_would_change(course):
    mistakes = """
        import datetime
        from autograder import mistake

        def year():
            return datetime.date.today().year

        @mistake("double", hint="Three times, for now.")
        def steady(x): return 3 * x

        @mistake("double", hint="address")
        def address(x): return str(object())

        @mistake("double", hint="clock")
        def clock(x): return year()

        @mistake("double", hint="later")
        def later(x): return 7 if x == 1 else str(object())
    """
    checks = "import pytest\n\n@pytest.mark.public\ndef test_one(student):\n    assert student.double(1) == 2\n"
    reference = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION\n"
    files = {"w.py": reference, "test_w.py": checks, "mistakes.py": mistakes, "README.md": "Double it.\n"}
    course.write({f"solutions/w/{name}": content for name, content in files.items()})
    course.write({"course.yml": "title: T\nassignments: [{id: w, title: W}]\n"})
    course.run("release")
    kept = json.loads(course.read(f"assignments/w/{SETTINGS_FILE}"))["mistakes"]
    assert {one["hint"]: len(one["second"]) for one in kept} == {"Three times, for now.": 1, "later": 0}


def test_the_zip_holds_the_folder(course):
    course.edit("course.yml", "# due:", "due:")
    late = "late: {penalty: 10, cap: 40, cutoff_days: 7}"
    course.edit("course.yml", "timezone: UTC", f"{late}\ntimezone: Europe/Amsterdam")
    course.write({"solutions/interest/explore.py": "# Intérêt\nimport yaml\n".encode("utf-8-sig")})
    course.run("release", "solutions/interest/")
    with zipfile.ZipFile(course / "assignments/interest.zip") as archive:
        packed = {name.removeprefix("interest/"): archive.read(name) for name in archive.namelist()}
    assert packed == read_tree(course / "assignments/interest")
    assert b"is 110.00 after one year and 121.00 after two" in packed["README.md"]
    assert b"due on **Thu 27 May 2027, 23:59 CEST**" in packed["README.md"]
    assert b"up to 40%.\nWork handed in after **Thu 3 Jun 2027, 23:59 CEST** does not count." in packed["README.md"]
    assert b"pyyaml" in packed["requirements.txt"].split()
    for secret in ("(1 + rate) ** years", "test_random_deposits", "rule_of_72", load_course(course.path).seed):
        assert not [name for name, content in packed.items() if secret.encode() in content]


def test_an_unsound_release_leaves_the_last_one(course, released):
    course.write({f"assignments/{name}": content for name, content in released.items()})
    course.edit(REFERENCE, "years += 1", "years += 2")
    assert "Nothing was released" in course.refusal("release")
    assert read_tree(course / "assignments") == released


@pytest.mark.parametrize(("method", "failing_call"), [("write_bytes", 2), *(("rename", n) for n in range(8))])
def test_a_failure_at_any_step_of_writing_leaves_the_last_release(tmp_path, monkeypatch, method, failing_call):
    publish_bundles(tmp_path, {"a": {"a.py": b"old"}, "b": {"b.py": b"old"}})
    before, real, calls = read_tree(tmp_path), getattr(Path, method), iter(range(100))

    def fail_once(*args):
        if next(calls) == failing_call:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*args)

    monkeypatch.setattr(Path, method, fail_once)
    with pytest.raises(OSError, match="No space"):
        publish_bundles(tmp_path, {"a": {"a.py": b"new"}, "b": {"b.py": b"new"}})
    assert read_tree(tmp_path) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "a.zip", "b", "b.zip"]


def test_init_gives_each_course_its_own_seed(course):
    course.run("init", "one")
    course.run("init", "another")
    assert load_course(course / "another").seed != load_course(course / "one").seed


@pytest.mark.parametrize("example", [[], ["--example", "classes"]])
def test_init_and_its_readme_start_with_the_tutorials_steps(course, repository, example):
    told = course.run("init", "new", *example).stdout
    tutorial = re.findall(r"^\$ autograder (\w+)", (repository / "docs/tutorial.md").read_text("utf-8"), re.MULTILINE)
    assert re.findall(r"`autograder (\w+)", told) == tutorial[:2]
    assert re.findall(r"^\| `autograder (\w+)", course.read("new/README.md"), re.MULTILINE)[:2] == tutorial[:2]


def test_init_overwrites_nothing(course):
    course.edit(REFERENCE, "years += 1", "years = years + 1")
    before = read_tree(course.path)
    assert "exists already" in course.refusal("init", ".")
    assert read_tree(course.path) == before


def test_init_in_a_new_repository_keeps_its_files_and_keeps_grades_out_of_git(course):
    course.write({"new/README.md": "Mine", "new/.gitignore": "*.log"})
    course.run("init", "new")
    assert course.read("new/README.md") == "Mine"
    assert course.read("new/.gitignore").splitlines()[:2] == ["*.log", "grades/"]


def test_an_author_runs_the_checks_with_plain_pytest(course):
    reads_data = """
AT_IMPORT = open("data/rate.txt").read()

@pytest.mark.points(1)
def test_data(student):
    assert student.balance(1, float(open("data/rate.txt").read()), 1) == 1 + float(AT_IMPORT)
"""
    course.write({CHECKS: course.read(CHECKS) + reads_data, "solutions/interest/data/rate.txt": "0.5"})
    done = run_pytest(course.path, "solutions/interest")
    assert (done.returncode, "7 passed" in done.stdout) == (0, True), done.stdout


def test_an_author_sees_the_line_of_the_reference_that_failed(course):
    course.edit(REFERENCE, "return deposit *", "return deposti *")
    done = run_pytest(course.path, "solutions/interest")
    assert done.returncode == 1
    assert "interest.py, line 4:  return deposti *" in done.stdout
    assert "2 failed, 4 passed" in done.stdout


def test_an_assignment_can_be_tried_before_it_is_listed(course):
    shutil.copytree(course / "solutions/interest", course / "solutions/loans")
    (course / "solutions/loans/test_interest.py").rename(course / "solutions/loans/test_loans.py")
    assert "solutions/loans/loans.py is missing" in run_pytest(course.path, "solutions/loans").stdout
    (course / "solutions/loans/interest.py").rename(course / "solutions/loans/loans.py")
    assert "12 passed" in run_pytest(course.path).stdout


def test_each_variable_of_a_question_is_asked_for_and_none_is_locked(course):
    question = "\n### BEGIN SOLUTION\nlow, high = 1, 2\n### END SOLUTION\n"
    check = "\n@pytest.mark.points(1)\ndef test_range(student):\n    assert student.high - student.low == 1\n"
    course.write({REFERENCE: course.read(REFERENCE) + question, CHECKS: course.read(CHECKS) + check})
    course.run("release")
    cells = json.loads(course.read("assignments/interest/interest.ipynb"))["cells"]
    blanks = [cell["metadata"]["nbgrader"] for cell in cells if cell["source"][-1].endswith(" = ...")]
    assert [(marks["solution"], marks["locked"]) for marks in blanks] == [(True, False)] * 2
    assert "each `...` after a variable's name" in course.read("assignments/interest/README.md")
