import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from autograder.kit.files import write_tree, zip_bytes

pytestmark = pytest.mark.slow

MORE_CHECKS = '''

RATE = float(open("data/rate.txt").read())


@pytest.mark.public
@pytest.mark.points(1)
def test_data(student):
    """The rate is read from the data."""
    assert_close(student.bank_rate(), RATE)


@pytest.mark.public
@pytest.mark.points(1)
def test_probe(probe):
    """A generator gives the balances."""
    assert_close(probe(lambda module: list(module.balances(1, 2))), [1, 1 + RATE])
'''
MORE_REFERENCE = """

def bank_rate():
    ### BEGIN SOLUTION
    return float(open("data/rate.txt").read())
    ### END SOLUTION


def balances(deposit, years):
    ### BEGIN SOLUTION
    return (balance(deposit, bank_rate(), year) for year in range(years))
    ### END SOLUTION
"""
WORDS = {"passed": "passed", "failed": "failed", "not started": "not_attempted", "too slow": "timeout"}


class Bundle:
    """An unzipped bundle, in a folder with a name such as a browser and a person give it."""

    def __init__(self, course, parent):
        zipfile.ZipFile(course / "assignments/interest.zip").extractall(parent / "Zoë's work [1]")
        self.path = parent / "Zoë's work [1]" / "interest"
        self.reference = course.read("solutions/interest/interest.py")

    def solve(self, old="", new=""):
        assert old in self.reference
        write_tree(self.path, {"interest.py": self.reference.replace(old, new).encode()})

    def run(self, *args, cwd=None, env=None):
        """Returns the exit code and all that was printed."""
        environment = os.environ | {"NO_COLOR": "1"} | (env or {})
        command = [sys.executable, *map(str, args or ["-m", "pytest"])]
        done = subprocess.run(command, cwd=cwd or self.path, env=environment, capture_output=True, text=True)
        assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
        return done.returncode, done.stdout + done.stderr


def verdicts(output):
    return [WORDS[line[2:15].strip()] for line in output.splitlines() if line[2:15].strip() in WORDS]


@pytest.fixture(scope="module")
def released(new_course):
    course = new_course()
    course.edit("course.yml", "seconds: 5", "seconds: 1")
    for name, more in (("interest.py", MORE_REFERENCE), ("test_interest.py", MORE_CHECKS)):
        course.write({f"solutions/interest/{name}": course.read(f"solutions/interest/{name}") + more})
    course.write({"solutions/interest/data/rate.txt": "0.25"})
    course.run("release")
    return course


@pytest.fixture
def bundle(released, tmp_path):
    return Bundle(released, tmp_path)


def test_an_untouched_bundle_has_one_line_for_each_check(bundle):
    code, output = bundle.run()
    assert code == 1
    assert output.strip().splitlines() == [
        "Compound interest",
        "",
        "Start by writing `balance`.",
        "",
        "  not started  100 at 10% grows to 121 in two years.  (interest.py, line 4)",
        "  not started  At 10%, money doubles in 8 years.  (interest.py, line 10)",
        "  not started  The rate is read from the data.  (interest.py, line 15)",
        "  not started  A generator gives the balances.  (interest.py, line 20)",
        "",
        "0 of 4 public checks passed.",
    ]


def test_right_work_exits_0_whatever_else_lies_in_the_folder(bundle):
    bundle.solve()
    write_tree(bundle.path, {"test_mine.py": b"assert False"})
    code, output = bundle.run()
    assert (code, verdicts(output)) == (0, ["passed"] * 4), output


def test_the_checker_is_compiled_once_and_again_if_that_copy_is_damaged(bundle):
    bundle.solve()
    bundle.run()
    kept = {path: path.stat().st_ino for path in (bundle.path / "__pycache__/checker").iterdir()}
    (damaged,) = (path for path in kept if path.name.startswith("autograder.kit.student.laptop."))
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert bundle.run()[0] == 0
    assert [path for path in kept if path.stat().st_ino != kept[path]] == [damaged]


def test_a_new_checker_is_used_in_place_of_the_compiled_one(bundle):
    bundle.run()
    with zipfile.ZipFile(bundle.path / "checker.pyz") as checker:
        files = {name: checker.read(name).replace(b"Start by", b"Begin by") for name in checker.namelist()}
    (bundle.path / "checker.pyz").write_bytes(zip_bytes(files))
    assert "Begin by writing `balance`." in bundle.run()[1]


def test_the_checks_run_where_nothing_can_be_kept(bundle):
    bundle.solve()
    (bundle.path / "__pycache__").write_text("A file is in the folder's way.")
    assert bundle.run()[0] == 0


def test_no_plugin_of_pytest_is_loaded(bundle, tmp_path):
    plugin = {"bad-1.dist-info/entry_points.txt": b"[pytest11]\nbad = bad\n", "bad.py": b"1 / 0"}
    write_tree(tmp_path / "packages", plugin | {"bad-1.dist-info/METADATA": b"Name: bad\nVersion: 1\n"})
    bundle.solve()
    assert bundle.run(env={"PYTHONPATH": str(tmp_path / "packages")})[0] == 0


def test_a_waiting_run_sees_the_work_as_it_is_when_asked(bundle):
    driver = """
import pathlib, sys
sys.path.insert(0, str(pathlib.Path("checker.pyz").resolve()))
from autograder.kit.student.standby import Standby
standby = Standby(pathlib.Path.cwd())
standby.run([])
pathlib.Path("interest.py").write_text(sys.argv[1])
standby.run(["-k", "data"])
waiting = standby.prepare()
waiting.kill()
waiting.wait()
standby.run([])
"""
    checks = bundle.path / "test_interest.py"
    checks.write_text(f"import interest\n{checks.read_text()}")  # Then the checks' globals are reset for each process.
    output = bundle.run("-c", driver, bundle.reference)[1]
    assert verdicts(output) == ["not_attempted"] * 4 + ["passed"] * 5, output


def test_a_failure_shows_the_call_both_answers_and_the_line(bundle):
    bundle.solve("(1 + rate) ** years\n", "(1 + rate * years)\n")
    code, output = bundle.run()
    lines = [line.strip() for line in output.splitlines()]
    assert code == 1
    assert {"the call:  balance(100, 0.1, 2)", "came back: 120.0", "expected:  121.0"} <= set(lines), output
    assert "your file: interest.py, line 1:  def balance(deposit, rate, years):" in lines
    assert len(lines) < 20


def test_an_answer_that_is_no_data_is_named_by_its_class(bundle):
    bundle.solve("return deposit * (1 + rate) ** years", "return type('Account', (), {})()")
    assert "<Account object>" in bundle.run()[1]


def test_packages_and_paths_that_grading_may_lack_are_named(bundle, tmp_path):
    usual = "import json, numpy, charset_normalizer\nADDRESS = '/api/chat'\n"
    bundle.solve(
        "def balance(", f"{usual}from yaml import safe_load\nLOG = {str(tmp_path / 'log.txt')!r}\ndef balance("
    )
    code, output = bundle.run()
    named = [line.partition(":")[0] for line in output.splitlines() if line.startswith("interest.py, line")]
    assert (code, named) == (0, ["interest.py, line 3", "interest.py, line 4"]), output
    assert "`yaml` is not in requirements.txt" in output and "cannot reach this place" in output


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("import os, subprocess", "subprocess"),
        ("from multiprocessing.pool import Pool", None),
        ("from concurrent.futures import ProcessPoolExecutor", None),
        ("pool = concurrent.futures.ProcessPoolExecutor(2)", None),
        ("batches = DataLoader(texts, num_workers=2)", None),
        ("batches = DataLoader(texts, num_workers=0)", None),
        ("from concurrent.futures import ThreadPoolExecutor", None),
    ],
)
def test_a_need_for_another_program_is_named(line, named, tmp_path):
    from autograder.kit.student.portability import only_here

    notes = only_here({"work.py": f"import os\n{line}\n"}, tmp_path / "requirements.txt")
    assert [(note.where.line, note.cause.facts["name"]) for note in notes] == ([(2, named)] if named else [])


def test_a_filter_that_matches_nothing_is_no_success(bundle):
    code, output = bundle.run("-m", "pytest", "-k", "nothing")
    assert (code, "No check was run" in output) == (5, True), output


@pytest.mark.parametrize(
    ("file", "advice"),
    [
        ("interest.py", "Did you rename or move it?"),
        ("test_interest.py", "Get it from the zip again"),
        ("checker.json", "Get it from the zip again"),
        ("checker.pyz", "Unzip the whole assignment"),
    ],
)
def test_a_missing_file_is_named(bundle, file, advice):
    (bundle.path / file).unlink()
    for code, output in (bundle.run(), bundle.run("handin.py")):
        assert (code, file in output, advice in output) == (1, True, True), output
    assert not (bundle.path / "interest-handin.zip").exists()


@pytest.mark.parametrize(
    ("first_line", "advice"),
    [("import not_installed", "pip install -r requirements.txt"), ("oops(", "get it from the zip again")],
)
def test_checks_that_cannot_load_say_what_to_do(bundle, first_line, advice):
    checks = bundle.path / "test_interest.py"
    checks.write_bytes(first_line.encode() + b"\n" + checks.read_bytes())
    code, output = bundle.run()
    assert (code, advice in output, len(output.strip().splitlines())) == (1, True, 2), output


def test_handin_works_from_another_folder_on_a_narrow_console_beside_a_file_called_random(bundle, tmp_path):
    bundle.solve()
    write_tree(bundle.path, {"random.py": b"raise SystemExit(3)"})
    code, output = bundle.run(bundle.path / "handin.py", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert (code, verdicts(output)) == (0, ["passed"] * 4), output
    assert zipfile.ZipFile(bundle.path / "interest-handin.zip").namelist() == ["interest.py"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("years += 1", "pass", ["passed", "timeout", "passed", "passed"]),
        ("rate <= 0:", "rate <= 0", ["passed", "failed", "passed", "passed"]),
        (
            "return deposit * (1 + rate) ** years",
            "import tools; return tools.grow(deposit, rate, years)",
            ["passed"] * 4,
        ),
        ("def bank_rate", "input()\ndef bank_rat", ["passed", "passed", "not_attempted", "failed"]),
    ],
    ids=["endless loop", "syntax error", "helper module", "input and a misspelt name"],
)
def test_the_packed_file_is_graded_as_it_was_checked(released, bundle, tmp_path, old, new, expected):
    bundle.solve(old, new)
    write_tree(bundle.path, {"tools.py": b"def grow(d, r, n):\n    return d * (1 + r) ** n\n"})
    code, output = bundle.run("handin.py")
    assert (code, verdicts(output)) == (0, expected), output
    (tmp_path / "uploads/s1").mkdir(parents=True)
    shutil.copy(bundle.path / "interest-handin.zip", tmp_path / "uploads/s1")
    checks = released.grade("interest", tmp_path / "uploads")["s1"]["checks"]
    assert ["failed" if check.get("through") else check["status"] for check in checks[:4]] == expected


def test_a_student_who_worked_in_the_notebook_is_told_that_it_is_not_packed(released, tmp_path):
    bundle, warning = Bundle(released, tmp_path), "hand in the notebook itself"
    assert warning not in bundle.run()[1]
    notebook = bundle.path / "interest.ipynb"
    notebook.write_bytes(notebook.read_bytes().replace(b'"execution_count": null', b'"execution_count": 1'))
    assert warning in bundle.run("handin.py")[1]
    bundle.solve()
    assert warning not in bundle.run()[1]
