"""A gradebook in format 2 keeps its marks and its links. `format_2/README.md` says what the fixture holds."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest

from ..conftest import Folder
from ..serving import Server

FIXTURE = Path(__file__).with_name("format_2")
LINKS = json.loads((FIXTURE / "links.json").read_text("utf-8"))
TABLES = {"export.csv": ["export"], "per_check.csv": ["export", "--per-check"], "final.csv": ["final"]}


def recorded(name):
    return (FIXTURE / "recorded" / name).read_text("utf-8")


def rows(table):
    """Return the cells by student. Of the words that explain a held grade, only their presence counts."""
    found = csv.DictReader(io.StringIO(table))
    return {row["student"]: row | {"held back by": bool(row.get("held back by"))} for row in found}


def results(export):
    return {
        (assignment["assignment"], result["student"]): (
            (result["status"], result["score"], assignment["max_score"]),
            {key: result.get("mark", {}).get(key) for key in ("state", "penalty", "score")},
            [(check["id"], check["status"], check["score"], check["max_score"]) for check in result["checks"]],
        )
        for assignment in json.loads(export)["assignments"]
        for result in assignment["results"]
    }


def assert_marks_are_as_recorded(course):
    for name, command in TABLES.items():
        assert rows(course.run(*command).stdout) == rows(recorded(name)), name
    assert results(course.run("export", "--format", "json").stdout) == results(recorded("export.json"))


@pytest.fixture
def old(tmp_path):
    course = Folder(shutil.copytree(FIXTURE / "course", tmp_path / "course"))
    course.write({"grades/gradebook.sqlite": (FIXTURE / "gradebook.sqlite").read_bytes()})
    return course


def test_marks_and_final_grades_are_the_same(old):
    assert_marks_are_as_recorded(old)


def test_a_regrade_changes_no_mark(old):
    for assignment in ("interest", "savings"):
        old.run("regrade", assignment)
    assert_marks_are_as_recorded(old)


def test_every_result_and_decision_can_be_read(old):
    handed_in = [key for key, result in results(recorded("export.json")).items() if result[0][0] != "missing"]
    shown = "".join(old.run("show", *key).stdout for key in handed_in)
    for text in ("No example.", "The guard is nearly there.", "Found a slip in the handout.", "ZeroDivisionError"):
        assert text in shown
    log = old.run("log").stdout
    for text in ("leesam-4103", "Ill.", "Away.", "sent by mistake", "My loop does stop", "does not raise"):
        assert text in log


def test_live_links_sign_in_and_revoked_ones_do_not(old):
    def home(token):
        with server.client() as client:
            client.post("/sign-in", data={"link": token})
            return client.get("/", follow_redirects=True)

    names = {row["id"]: row["name"] for row in csv.DictReader(io.StringIO(old.read("roster.csv")))}
    with Server(old) as server:
        for person, token in LINKS["live"].items():
            page = home(token)
            assert page.status_code == 200 and names.get(person, person) in page.text
            assert page.url.path.startswith("/staff") == (person not in names)
        for token in LINKS["revoked"].values():
            assert home(token).url.path == "/sign-in"
        appeals = server.client(LINKS["live"]["Tess"]).get("/staff/assignments/interest/student?id=00912351").text
        assert "My loop does stop" in appeals and "does not raise" in appeals
