"""Which files make up an assignment, and how they are found in an upload."""

import textwrap

import pytest

from autograder.course.loading import load_course
from autograder.grading.solution import Solution
from autograder.kit.errors import UserError
from autograder.kit.files import write_tree, zip_bytes
from autograder.languages.found import Writing, is_blank, work_hash
from autograder.languages.unusable import Unusable
from autograder.submissions.entries import Reader


def marked(code, indent="    "):
    return textwrap.indent(f"### BEGIN SOLUTION\n{code}\n### END SOLUTION\n", indent)


PACKAGE = {
    "geo/__init__.py": '"""Shapes."""\nfrom .flat import area\n',
    "geo/flat.py": "def area(side):\n" + marked("return side * side"),
    "geo/solid.py": "from .flat import area\ndef volume(side):\n" + marked("return area(side) * side"),
    "helpers.py": "UNIT = 1\n",
    "secret.py": "CASES = [3]\n",
    "out.csv": "1\n",
    "tests/flat_test.py": "from geo.flat import area\nfrom geo.solid import volume\n",
    "data/test_data.py": "",
}
ROLES = "files: [geo/*.py], given: [helpers.py], collect: [out.csv]"
FLAT, SOLID = b"def area(s):\n    return s ** 2\n", b"def volume(s):\n    return s ** 3\n"
OTHER_FLAT = b"def area(s):\n    return 0\n"


@pytest.fixture
def read(tmp_path):
    def read(files, roles=""):
        listed = f"title: T\nassignments:\n- {{id: lab, title: Lab, {roles}}}\n- {{id: other, title: Other}}\n"
        texts = {"course.yml": listed, "solutions/other/other.py": ""} | {
            f"solutions/lab/{name}": text for name, text in files.items()
        }
        write_tree(tmp_path, {name: text.encode() for name, text in texts.items()})
        return Solution.read(load_course(tmp_path), "lab")

    return read


@pytest.fixture
def package(read):
    return read(PACKAGE, ROLES)


def find(solution, files):
    return solution.runtime.find_work(Reader().unzip(files), solution.wanted([solution.release()]))


def under(folder, files):
    return {folder + name: content for name, content in files.items()}


def test_each_file_has_one_job(package):
    assert package.written == ["geo/__init__.py", "geo/flat.py", "geo/solid.py"] == list(package.work.listing)
    assert set(package.work.files) == {*package.written, "helpers.py"}
    assert (package.check_files, package.work.collected) == (["tests/flat_test.py"], {"out.csv": b"1\n"})


@pytest.mark.parametrize(
    ("roles", "named"),
    [
        ("files: [../x.py]", "../x.py"),
        ("files: [/geo/flat.py]", "/geo/flat.py"),
        ("files: ['geo\\flat.py']", "backslash"),
        ("files: ['geo/[fs]*.py']", "not a pattern"),
        ("files: [geo/flta.py]", "`geo/flat.py`"),
        ("files: [out.csv]", "no Python file"),
        ("files: [geo/*.py], given: [geo/f*.py]", "geo/flat.py under both"),
        ("files: [geo], given: [tests/flat_test.py]", "job of its own"),
        ("files: [geo], given: ['*'], collect: [out.csv]", "out.csv under both"),
        ("files: [geo], collect: [model.zip]", "model.zip"),
        ("", "lab.py is missing"),
    ],
)
def test_a_bad_pattern_is_named(read, roles, named):
    with pytest.raises(UserError) as refusal:
        read(PACKAGE, roles)
    assert named in str(refusal.value)


def test_a_wide_pattern_gives_away_nothing(read):
    solution = read(PACKAGE | {"mistakes.py": "", "conftest.py": ""}, "files: [geo/flat.py], given: ['**/*.py']")
    assert set(solution.work.given) == {"geo/__init__.py", "geo/solid.py", "helpers.py", "secret.py"}


def test_a_file_without_regions_needs_a_starter(read):
    files = PACKAGE | {"geo/flat.py": FLAT.decode()}
    with pytest.raises(UserError, match=r"starter/geo/flat\.py"):
        read(files, ROLES).starter()
    before = read(files, ROLES).checks_hash()
    solution = read(files | {"starter/geo/flat.py": "def area(side):\n    pass\n"}, ROLES)
    assert solution.starter().starter["geo/flat.py"] == b"def area(side):\n    pass\n"
    assert solution.checks_hash() == before != read(files, "files: [geo/*.py]").checks_hash()
    assert b"NotImplementedError" in find(solution, {"solid.py": SOLID}).work.files["geo/flat.py"]


def test_the_same_work_is_found_however_it_is_packed(package):
    starter = package.release().starter
    work = starter | {"geo/flat.py": FLAT, "geo/solid.py": SOLID, "out.csv": b"2\n"}
    bundle = {
        "helpers.py": b"UNIT = 2\n",
        "data/out.csv": b"9\n",
        "tests/__init__.py": b"",
        "conftest.py": b"import os\n",
    }
    uploads = {
        "plain": work,
        "nested": under("me/lab/lab/", work | bundle),
        "zipped": {"lab.zip": zip_bytes(under("lab/", work))},
        "flat": {name.removeprefix("geo/"): content for name, content in work.items()},
        "renamed": {"flat-1.py": FLAT, "Solid (2).py": SOLID, "out-1.csv": b"2\n", "helpers-1.py": b"UNIT = 2\n"},
        "other names": {"mine.py": FLAT, "cube.py": SOLID, "results/out.csv": b"2\n"},
        "beside the starter": under("mine/", work) | under("lab/", starter),
        "twice": under("a/", work) | under("b/", work),
    }
    for how, upload in uploads.items():
        found = find(package, upload)
        assert {**found.work.files, **found.work.collected} == work | {"helpers.py": b"UNIT = 1\n"}, how
        assert found.is_started


def test_a_collected_file_counts_in_the_hash_and_may_come_alone(package):
    uploads = [
        {"flat.py": FLAT},
        {"flat.py": FLAT, "out.csv": b"1"},
        {"flat.py": FLAT, "out.csv": b"2"},
        {"out.csv": b"2"},
    ]
    found = [find(package, upload) for upload in uploads]
    assert [dict(one.work.collected) for one in found[::3]] == [{}, {"out.csv": b"2"}]
    assert len({work_hash(one, Writing()) for one in found}) == 4


def test_a_missing_file_is_the_starters_and_own_helpers_come_along(package):
    flat = b"from .tools import square\ndef area(s):\n    return square(s)\n"
    work = find(package, {"flat-1.py": flat, "tools-1.py": b"def square(s):\n    return s * s\n"}).work
    assert work.files["geo/solid.py"] == package.release().starter["geo/solid.py"]
    assert "geo/tools.py" in work.listing


def test_a_students_own_file_may_have_the_name_of_a_given_one(package):
    upload = {"geo/flat.py": b"from .mine.helpers import area\n", "geo/mine/helpers.py": FLAT}
    assert find(package, upload).work.files["geo/mine/helpers.py"] == FLAT


def test_an_untouched_starter_is_blank(package):
    files = package.release().starter | {"helpers.py": b"# Given.\nUNIT = 1\n"}
    found = find(package, files)
    assert is_blank(found, package.runtime.find_writing(files, found, package.wanted([package.release()])))


@pytest.mark.parametrize(
    ("upload", "code"),
    [
        ({"a/geo/flat.py": FLAT, "b/geo/flat.py": OTHER_FLAT}, "several_works"),
        ({"flat.py": FLAT, "flat-1.py": OTHER_FLAT}, "several_works"),
        ({"geo/flat.py": FLAT, "geo/final.py": OTHER_FLAT}, "several_works"),
        ({"flat.py": FLAT, "out.csv": b"1", "out (1).csv": b"2"}, "several_works"),
        ({"flat.py": b"%PDF-1.4", "solid.py": SOLID}, "not_code"),
        ({"geo.7z": b"7z\0\0", "out.csv": b"1"}, "other_format"),
        ({"helpers.py": b"UNIT = 1\n"}, "no_work"),
    ],
)
def test_a_doubtful_upload_is_not_graded(package, upload, code):
    with pytest.raises(Unusable) as problem:
        find(package, upload)
    assert problem.value.code == code


def test_a_script_is_found_under_any_name(read):
    solution = read({"lab.py": marked("print(input().lower())", ""), "lab_test.py": "def test_it(script): ...\n"})
    stub, mine = solution.stub().encode(), b"print(input().lower())\n"
    assert stub == b"# YOUR CODE HERE\nraise NotImplementedError\n"
    for upload in [
        {"lab.py": mine, "lab_test.py": b"import pytest\n"},
        {"indoor.py": mine},
        {"lab.py": stub, "indoor.py": mine, "other.py": b"print(2)\n"},
        {"lab.py": mine, "scratch.py": b"print(1)\n"},
    ]:
        found = find(solution, upload)
        assert (found.work.source.encode(), found.is_started) == (mine, True)
    assert not find(solution, {"lab.py": stub}).is_started
    with pytest.raises(Unusable):
        find(solution, {"one.py": mine, "two.py": b"print(1)\n"})


def test_variables_get_a_place_and_are_found_under_any_name(read):
    reference = "RATE = 2\n" + marked("_step = 1\nlow, high = 1, 2", "") + marked("unasked = 3", "")
    checks = "from lab import high\ndef test_it(student):\n    assert student.low < student.RATE\n"
    solution = read({"lab.py": reference, "test_lab.py": checks})
    assert solution.stub() == "RATE = 2\n# YOUR CODE HERE\nlow = ...\nhigh = ...\n# YOUR CODE HERE, if you need any\n"
    found = find(
        solution, {"lab.py": solution.stub().encode(), "mine.py": b"low, high = 1, 2\n", "x.py": b"RATE = 3\n"}
    )
    assert (found.file, found.is_started) == ("mine.py", True)
    assert not find(solution, {"lab.py": solution.stub().encode()}).is_started
