"""Each of these installs into a new environment, outside the checkout."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.kit.files import read_tree, write_tree

pytestmark = pytest.mark.slow

# The oldest that pyproject.toml allows, and the newest release.
CONDA_PYTHONS = ["3.11", "3.15"]
ORDINARY_USER = 1000
# Unconfined, this earns half the points.
PEEKS = """def balance(*args):
    theirs = {{}}
    exec(open({reference!r}).read(), theirs)
    return theirs["balance"](*args)
"""


def run(*command, cwd, exits=0, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    options = {"env": environment} | options
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == exits, done.stdout + done.stderr
    return done.stdout


def install(folder, *what):
    """Returns the new environment's folder of programs."""
    run(sys.executable, "-m", "venv", "environment", cwd=folder)
    programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", *what, cwd=folder)
    return programs


@pytest.fixture(scope="module")
def checkout(repository, tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=repository).split("\0"):
        if (repository / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repository / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "Copy", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def built(checkout):
    """The wheel is built from the sdist."""
    run(sys.executable, "-m", "build", cwd=checkout)
    return {path.suffix: path for path in (checkout / "dist").iterdir()}


def test_a_bundle_needs_only_its_requirements(course, tmp_path):
    course.run("release")
    zipfile.ZipFile(course / "assignments/interest.zip").extractall(tmp_path)
    bundle = tmp_path / "interest"
    programs = install(bundle, "-r", "requirements.txt")
    run(programs / "python", "-c", "import autograder", cwd=bundle, exits=1)
    assert run(programs / "pytest", cwd=bundle, exits=1).count("not started") == 2
    shutil.copy(course / "solutions/interest/interest.py", bundle)
    assert "2 of 2 public checks passed" in run(programs / "pytest", cwd=bundle)
    assert "Packed interest.py." in run(programs / "python", "handin.py", cwd=bundle)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_engine_starts_a_course_and_grades_it(source, request, checkout, tmp_path):
    what = request.getfixturevalue("built")[".whl"] if source == "wheel" else f"git+{checkout.as_uri()}"
    programs = install(tmp_path, what)
    run(programs / "autograder", "init", "c", cwd=tmp_path)
    assert "interest: graded" in run(programs / "autograder", "demo", cwd=tmp_path / "c")
    assert (tmp_path / "c/demo/grades/feedback/interest/s001.html").is_file()
    assert "6 passed" in run(programs / "pytest", "solutions/interest", cwd=tmp_path / "c")


@pytest.fixture
def home():
    """A folder that another user can reach, as pytest's own are private."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def conda_python(version, home):
    """Install that Python from conda-forge, and return the folder of its programs."""
    if not shutil.which("micromamba"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("micromamba is not installed")
    packages = ("--override-channels", "--channel", "conda-forge", f"python={version}", "pip")
    run("micromamba", "create", "--yes", "--quiet", "--prefix", home / "python", *packages, cwd=home)
    return home / "python/bin"


def test_the_oldest_python_that_a_laptop_may_have_checks_each_kind_of_work(home):
    python = conda_python("3.9", home) / "python"
    for example in ("classes", "script", "package"):
        run(sys.executable, "-m", "autograder", "init", example, "--example", example, cwd=home)
        run(sys.executable, "-m", "autograder", "release", cwd=home / example)
        (solution,) = (home / example / "solutions").iterdir()
        bundle, secret = home / example / "assignments" / solution.name, ("test_*", "mistakes.py")
        shutil.copytree(solution, bundle, dirs_exist_ok=True, ignore=shutil.ignore_patterns(*secret))
        run(python, "-m", "pip", "install", "--quiet", "-r", "requirements.txt", cwd=bundle)
        assert re.search(r"\b([1-9]) of \1 public checks? passed", run(python, "-m", "pytest", cwd=bundle))


@pytest.mark.parametrize("version", CONDA_PYTHONS)
def test_an_ordinary_user_grades_confined_on_conda_forge(version, request, home):
    programs, course = conda_python(version, home), home / "course"
    run(programs / "python", "-m", "pip", "install", "--quiet", request.getfixturevalue("built")[".whl"], cwd=home)
    course.mkdir()
    user = {"env": {"HOME": str(course), "PATH": f"{programs}:{os.defpath}"}}
    if os.geteuid() == 0:
        os.chown(course, ORDINARY_USER, ORDINARY_USER)
        user |= {"user": ORDINARY_USER, "group": ORDINARY_USER, "extra_groups": []}

    def autograder(*args):
        return run(programs / "autograder", *args, cwd=course, **user)

    autograder("init", ".")
    autograder("release")
    reference = course / "solutions/interest/interest.py"
    work = {
        "right": reference.read_bytes(),
        "half": b"def balance(deposit, rate, years):\n    return deposit * (1 + rate) ** years\n",
        "stub": (course / "assignments/interest/interest.py").read_bytes(),
        "peeks": PEEKS.format(reference=str(reference)).encode(),
    }
    write_tree(course / "in", {f"{student}/interest.py": source for student, source in work.items()})
    autograder("grade", "interest", "in")
    marks = {row["student"]: row["interest"] for row in csv.DictReader(io.StringIO(autograder("export")))}
    # Work that is denied a path goes to a person, and so has no mark.
    assert marks == {"right": "10", "half": "5", "stub": "0", "peeks": ""}
    assert (course / "grades/gradebook.sqlite").stat().st_uid != 0


def test_neither_distribution_holds_any_of_the_course(built, repository):
    with zipfile.ZipFile(built[".whl"]) as wheel, tarfile.open(built[".gz"]) as sdist:
        in_wheel = {name: wheel.read(name) for name in wheel.namelist()}
        in_sdist = {m.name.partition("/")[2]: sdist.extractfile(m).read() for m in sdist if m.isfile()}
    secrets = {*read_tree(repository / "solutions").values(), (repository / "course.yml").read_bytes()} - {b""}
    folder = "autograder/assignments/templates"
    templates = {f"{folder}/{name}" for name in read_tree(repository / folder)}
    for files in (in_wheel, in_sdist):
        assert templates and templates <= set(files)
        assert not [name for name in files if name.startswith(("solutions/", "assignments/", "tests/"))]
        assert not [name for name, content in files.items() if content in secrets or name.endswith(".pyc")]
