"""A package with an existing suite, from `release` through a student's laptop to grading."""

import io
import os
import re
import subprocess
import sys
import textwrap
import zipfile

import pytest

from ..conftest import Folder
from ..integrations.test_dask import running_cluster
from ..integrations.test_gradescope import Container
from ..serving import Server

FLAT = "from helpers import UNIT\ndef area(side):\n    return side * side * UNIT\ndef rim(side):\n    return 4 * side\n"
SOLID = "from .flat import area\n\n\ndef volume(side):\n    return area(side) * side\n"
FILES = {
    "geo/__init__.py": "from .flat import area\n",
    "geo/flat.py": FLAT,
    "geo/solid.py": SOLID,
    "starter/geo/flat.py": "def area(side):\n    pass\n\n\ndef rim(side):\n    pass\n",
    "starter/geo/solid.py": "def volume(side):\n    pass\n",
    "helpers.py": "import math\nUNIT = abs(math.sqrt(1))\n",
    "cases.py": "SECRET_SIDE = 7\n",
    "out.csv": "42\n",
    "conftest.py": """
        from __future__ import annotations
        import pytest
        from cases import SECRET_SIDE

        @pytest.fixture
        def side():
            return 3

        @pytest.fixture
        def other_side():
            return SECRET_SIDE
        """,
    "tests/test_flat.py": """
        import unittest
        import pytest
        from geo.flat import area, rim

        class Base(unittest.TestCase):
            def setUp(self):
                self.side = 2

            def four(self):
                return 4

        class FlatTest(Base):
            @pytest.mark.public
            def test_area(self):
                self.assertEqual(area(self.side), self.four())

            @pytest.mark.slow
            def test_rim(self):
                self.assertEqual(rim(SECRET), 20)

        SECRET = 5
        """,
    "solid_test.py": """
        import pytest

        @pytest.mark.public
        def test_volume(student, side):
            assert student.geo.solid.volume(side) == 27

        def test_other_volume(student, reference, other_side):
            assert student.geo.solid.volume(other_side) == reference.geo.solid.volume(other_side)

        @pytest.mark.public
        def test_out(submitted):
            assert submitted["out.csv"].strip() == b"42"
        """,
}
COURSE = """title: T
seed: 8041755501
assignments:
  - {id: shapes, title: Shapes, files: [geo/*.py], given: [helpers.py], collect: [out.csv], forbid: [abs, math.sqrt]}
"""
WORK = {"geo/flat.py": FLAT, "geo/solid.py": SOLID, "out.csv": "42\n"}


def make(path, changes=()):
    course = Folder(path)
    course.write(
        {"course.yml": COURSE} | {f"solutions/shapes/{n}": text for n, text in (FILES | dict(changes)).items()}
    )
    return course


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = make(tmp_path_factory.mktemp("package"))
    course.run("release")
    return course


def test_the_bundle_holds_no_secret(released):
    with zipfile.ZipFile(released / "assignments/shapes.zip") as bundle:
        texts = {name.removeprefix("shapes/"): bundle.read(name) for name in bundle.namelist()}
    assert {"geo/flat.py", "helpers.py", "tests/test_flat.py", "solid_test.py"} <= texts.keys()
    assert not {"cases.py", "out.csv"} & texts.keys()
    for secret in (b"SECRET", b"other_side", b"test_rim", b"side * side"):
        assert not [name for name, text in texts.items() if secret in text]


@pytest.mark.slow
def test_work_goes_from_the_laptop_to_its_marks(released, tmp_path):
    zipfile.ZipFile(released / "assignments/shapes.zip").extractall(tmp_path)
    laptop = Folder(tmp_path / "shapes")
    laptop.write(WORK | {"helpers.py": "UNIT = 2\n"})
    done = subprocess.run([sys.executable, "handin.py"], cwd=laptop.path, capture_output=True, text=True)
    assert "3 of 3 public checks passed" in done.stdout and "helpers.py" in done.stdout, done.stdout + done.stderr
    uploads = {
        "packed/shapes-handin.zip": (laptop / "shapes-handin.zip").read_bytes(),
        "typo/flat-1.py": FLAT.replace("4 * side", "4 * * side"),
        "typo/solid-1.py": SOLID + "\nwhile True print(1)\nprint(volume(input()))\n",
        "typo/out-1.csv": "42",
        "part/geo/flat.py": FLAT,
        "rule/geo/flat.py": FLAT.replace("4 * side", "abs(4 * side)"),
        "part/out.csv": "42",
        "spy/geo/flat.py": FLAT.replace("4 * side", "__import__('cases') and 4 * side"),
    }
    Folder(tmp_path / "uploads").write(uploads)
    results = released.grade("shapes", tmp_path / "uploads")
    lost = {
        student: {check["id"]: check["status"] for check in result["checks"] if check["status"] != "passed"}
        for student, result in results.items()
    }
    assert (lost["packed"], results["packed"]["score"]) == ({}, 5)
    assert lost["typo"] == {"FlatTest::test_rim": "failed"}
    assert lost["part"] == {"test_volume": "not_attempted", "test_other_volume": "not_attempted"}
    for student in ("spy", "rule"):
        assert "FlatTest::test_rim" in lost[student] and "FlatTest::test_area" not in lost[student]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="Gradescope runs as root")
def test_gradescope_grades_a_package(released, tmp_path):
    container = Container(released, "shapes", tmp_path).borrow_python()
    results = container.grade({name.removeprefix("geo/"): text.encode() for name, text in WORK.items()})
    assert sum(test["score"] for test in results["tests"]) == 5


@pytest.mark.slow
def test_a_cluster_grades_a_package_and_a_marker_gets_its_files(tmp_path):
    course = make(tmp_path / "course")
    course.edit(
        "course.yml", "title: Shapes,", "title: Shapes, questions: [{id: style, title: S, rubric: {Clear: 1}}],"
    )
    course.edit("course.yml", "seed:", "roster: roster.csv\nseed:")
    course.write({"roster.csv": "id,name\nada,Ada\n"} | {f"in/ada/{name}": text for name, text in WORK.items()})
    course.run("release")
    (tmp_path / "cluster").mkdir()
    with running_cluster(tmp_path / "cluster", 1) as cluster:
        assert course.grade("shapes", "in", "--scheduler", cluster.address)["ada"]["score"] == 5
    with Server(course) as server:
        marker = server.client(server.links("--staff", "ta")["ta"])
        page = marker.get("/staff/assignments/shapes/mark/style", params={"blind": 1}).text
        download = marker.get(re.search(r'href="([^"]*/files/[^"]*)"', page)[1])
        assert server.client(server.links()["ada"]).get("/assignments/shapes/").status_code == 200
    assert "geo/solid.py" in page and "ada" not in download.headers["content-disposition"]
    assert zipfile.ZipFile(io.BytesIO(download.content)).read("out.csv") == b"42\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        (
            "solid_test.py",
            "def test_other_volume(student, reference,",
            "@pytest.mark.public\ndef test_o(student,",
            "cases.py",
        ),
        ("tests/test_flat.py", "mark.slow", "mark.timeout(1)", "`timeout`"),
        ("tests/test_flat.py", "mark.slow", "mark.second(1)", "`seconds`"),
    ],
)
def test_verify_names_what_would_not_work(tmp_path, file, old, new, named):
    assert named in make(tmp_path, {file: textwrap.dedent(FILES[file]).replace(old, new)}).refusal("verify")
