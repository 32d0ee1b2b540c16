"""The zip is unpacked into Gradescope's layout under a temporary root, and its own scripts are run there."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="Gradescope runs as root"),
]

QUESTION = "questions: [{id: why, title: Why scale, prompt: Explain., rubric: {right: 1.5}}], "


class Container:
    def __init__(self, course, assignment, root, *options):
        self.root = root
        self.said = course.run("gradescope", assignment, "--output", root / "autograder.zip", *options).stdout
        with zipfile.ZipFile(root / "autograder.zip") as archive:
            archive.extractall(root / "source")
            self.modes = {entry.filename: entry.external_attr >> 16 for entry in archive.infolist()}
        shutil.copy(root / "source/run_autograder", root)
        self.environment = os.environ | {"AUTOGRADER_ROOT": str(root), "AUTOGRADER_CONFINEMENT": "user"}

    def borrow_python(self):
        """In place of setup.sh, which installs one."""
        (self.root / "runtime").mkdir()
        (self.root / "runtime/python").symlink_to(sys.prefix)
        return self

    def script(self, name, *args):
        done = subprocess.run(
            ["bash", name, *args], cwd=self.root, env=self.environment, capture_output=True, text=True
        )
        self.printed = done.stdout + done.stderr
        return done.returncode

    def grade(self, files):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        (self.root / "submission").mkdir()
        for name, content in files.items():
            (self.root / "submission" / name).write_bytes(content)
        assert self.script("run_autograder") == 0, self.printed
        return json.loads((self.root / "results/results.json").read_text())


@pytest.fixture(scope="module")
def container(new_attention_course, tmp_path_factory):
    course = new_attention_course()
    course.edit("course.yml", "limits: {seconds: 0.4}}", QUESTION + "limits: {seconds: 3}}\n  - {id: other, title: B}")
    course.write({"solutions/other/other.py": "SECRET = 1"})
    return Container(course, "attention", tmp_path_factory.mktemp("gradescope")).borrow_python()


@pytest.fixture
def changed(container):
    """Return a function that replaces text in an unpacked file, for one test."""
    originals = {}

    def change(name, old, new):
        path = container.root / "source" / name
        originals[path] = path.read_text()
        assert old in originals[path]
        path.write_text(originals[path].replace(old, new))

    yield change
    for path, text in originals.items():
        path.write_text(text)


def assert_shows_no_score(results):
    """The specification demands a score, which a hidden test keeps from the student."""
    assert results["score"] == 0 and [test["visibility"] for test in results["tests"]] == ["visible", "hidden"]
    assert results["extra_data"] == {"status": "needs_attention"}
    assert "not a zero" in results["output"]


def test_the_zip_holds_the_engine_and_that_assignment_alone(container):
    assert container.modes["setup.sh"] == container.modes["run_autograder"] == 0o100755
    assert "engine/autograder/isolation/jail.py" in container.modes
    assert os.listdir(container.root / "source/course/solutions") == ["attention"]
    requirements = (container.root / "source/requirements.txt").read_text()
    assert "numpy==" in requirements and "torch" not in requirements and "autograder" not in requirements


def test_right_work_earns_the_checks_points_and_questions_are_left_to_a_person(container, attention_source):
    results = container.grade({"attention (1).py": attention_source()})
    assert results["score"] == 20 == pytest.approx(sum(test["max_score"] for test in results["tests"]))
    assert "Why scale" in results["output"] and "Why scale (1.5 points)" in container.said


def test_hidden_checks_wait_for_publication_and_show_no_input(container, attention_source):
    source = attention_source(scores="print('LEAK', keys.shape); raise ValueError('<b>', keys.shape)")
    results = container.grade({"attention.py": source})
    now = [test for test in results["tests"] if test["visibility"] == "visible"]
    later = [test for test in results["tests"] if test["visibility"] == "after_published"]
    assert len(now) + len(later) == len(results["tests"]) and results["score"] == 15
    assert "LEAK (2, 3)" in json.dumps(now) and "raised ValueError" in json.dumps(later)
    assert "(5, 7)" not in json.dumps(results) and "rectangular" not in json.dumps(results)
    assert "15" not in results["output"]
    assert {results[f"{part}_format"] for part in ("output", "test_output", "test_name")} == {"text"}


def test_the_checks_and_the_results_are_out_of_reach(container, attention_source):
    paths = [str(container.root / name) for name in ("source/course/course.yml", "results/results.json")]
    source = attention_source(scores=f"assert os.getuid() and not any(map(os.path.exists, {paths}))")
    assert container.grade({"attention.py": source})["score"] == 20


@pytest.mark.slow
def test_memory_is_clamped_to_what_the_container_has_left(container, attention_source):
    results = container.grade({"attention.py": attention_source(scores="np.ones(700 * 2**17)")})
    assert results["score"] == 15 and "MB of memory" in json.dumps(results)


@pytest.mark.slow
def test_an_answer_that_would_crowd_the_grader_is_too_large(container, attention_source):
    results = container.grade({"attention.py": attention_source(scores="return np.ones(30 * 2**17)")})
    assert results["score"] == 15 and "too large" in json.dumps(results)


def test_an_unusable_upload_gets_the_reason_and_no_score(container):
    results = container.grade({"answers.pdf": b"%PDF-1.4"})
    assert_shows_no_score(results)
    assert "answers.pdf" in results["output"]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("container.json", "768", "100", "leaves too little"),
        ("course/solutions/attention/test_attention.py", "import pytest", "import pytest, absent", "absent"),
        ("course/solutions/attention/attention.py", "import numpy as np", "np = None", "the reference fails"),
    ],
)
@pytest.mark.slow
def test_a_fault_of_ours_gets_no_score_and_only_staff_see_why(container, changed, name, old, new, cause):
    changed(name, old, new)
    results = container.grade({"attention.py": b"def attention(*a): return 0"})
    assert_shows_no_score(results)
    assert cause in container.printed and cause not in json.dumps(results)
    assert container.script("run_autograder", "--prepare") != 0


@pytest.mark.slow
def test_endless_functions_leave_time_for_the_one_that_works(container, changed, attention_source):
    changed("container.json", '"minutes": 10', '"minutes": 0.75, "was": 10')
    changed("course/course.yml", "seconds: 3.0", "seconds: 600")
    results = container.grade({"attention.py": attention_source(scores="while True: pass")})
    assert results["score"] == 15


@pytest.mark.slow
def test_a_file_that_never_loads_still_gets_results(container, changed, attention_source):
    changed("container.json", '"minutes": 10', '"minutes": 0.5, "was": 10')
    results = container.grade({"attention.py": attention_source(top="import slow"), "slow.py": b"while True: pass"})
    assert "the time for the whole submission" in json.dumps(results) and results["score"] == 0


@pytest.mark.slow
def test_setup_builds_an_environment_that_grades(course, tmp_path):
    container = Container(course, "interest", tmp_path)
    assert container.script("source/setup.sh") == 0, container.printed
    assert "The reference passes all" in container.printed
    results = container.grade({"interest.py": (course / "solutions/interest/interest.py").read_bytes()})
    assert {test["status"] for test in results["tests"]} == {"passed"} and results["score"] > 0


def test_unsound_checks_give_no_zip(course):
    course.edit("solutions/interest/interest.py", "### END SOLUTION", "### END SOLUTION\n    syntax error")
    assert "Nothing was written" in course.refusal("gradescope", "interest")
    assert not (course / "grades").exists()


def test_a_folder_as_output_is_refused(course):
    assert "is a directory" in course.refusal("gradescope", "interest", "--output", ".")
