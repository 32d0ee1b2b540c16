"""What git keeps under assignments/ is what `release` writes today."""

import shutil
import subprocess

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import compute_checksum

from autograder.assignments.folder import CourseFolder
from autograder.course.loading import load_course
from autograder.grading.solution import Solution
from autograder.kit.files import write_tree
from autograder.reports.site import build_site
from tests.shipped import REPOSITORY, released_course

STALE = "assignments/ is stale. Run `autograder release` and commit the result."
SELECTIONS = [pytest.param(("attention",), id="one"), pytest.param((), id="all", marks=pytest.mark.slow)]


@pytest.fixture
def kept_by_git(tmp_path_factory):
    """Return a function that reads the files under a course's assignments/ that its .gitignore lets through."""
    empty = tmp_path_factory.mktemp("git")
    subprocess.run(["git", "init", "--quiet", empty], check=True)

    def read(root, names=()):
        git = ["git", "--git-dir", empty / ".git", "--work-tree", root, "ls-files", "-z", "-o", "--exclude-standard"]
        folders = [f"assignments/{name}" for name in names] or ["assignments"]
        listed = subprocess.run([*git, *folders], cwd=root, capture_output=True, text=True, check=True).stdout
        return {name: (root / name).read_bytes() for name in listed.split("\0") if name}

    return read


@pytest.mark.parametrize("names", SELECTIONS)
def test_the_committed_files_are_what_release_writes_today(kept_by_git, names):
    fresh, committed = kept_by_git(released_course(*names)), kept_by_git(REPOSITORY, names)
    assert "assignments/attention/README.md" in fresh
    assert not [name for name in fresh | committed if fresh.get(name) != committed.get(name)], STALE


def test_every_committed_stub_is_cut_from_todays_reference():
    course = load_course(REPOSITORY)
    stubs = {a.id: Solution.read(course, a.id).stub() for a in course.assignments}
    assert stubs == {name: (REPOSITORY / f"assignments/{name}/{name}.py").read_text("utf-8") for name in stubs}, STALE


@pytest.mark.parametrize("names", SELECTIONS)
def test_released_notebooks_are_valid_for_jupyter_and_nbgrader(names):
    paths = sorted(released_course(*names).glob("assignments/*/*.ipynb"))
    assert len(paths) == len(names or load_course(REPOSITORY).assignments)
    for path in paths:
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)
        assert all(cell.metadata.nbgrader.checksum == compute_checksum(cell) for cell in notebook.cells)


def test_a_clone_holds_what_a_person_reads_and_hands_out_nothing(course, kept_by_git):
    course.run("release")
    assert "interest/interest.zip" in build_site(load_course(course.path))
    kept = kept_by_git(course.path)
    assert set(kept) == {f"assignments/interest/{name}" for name in ("README.md", "interest.py", "test_interest.py")}
    shutil.rmtree(course / "assignments")
    write_tree(course.path, kept)
    assert CourseFolder(load_course(course.path)).open_assignments() == []
    assert list(build_site(load_course(course.path))) == ["index.html"]
