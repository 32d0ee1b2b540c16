"""Files that a real Moodle wrote."""

import csv
import io
import re
import shutil
from datetime import datetime
from pathlib import Path

import pytest

FILES = Path(__file__).parent / "moodle_4_5"
SETTINGS = """title: Test
timezone: Europe/Amsterdam
roster: gradebook.csv
late: {penalty: 10}
assignments: [{id: interest, title: Interest, due: 2026-12-20 23:59}]
"""


@pytest.fixture
def term(course):
    shutil.copytree(FILES, course.path, dirs_exist_ok=True)
    course.write({"course.yml": SETTINGS})
    return course


def grade(term, worksheet, download="individual-submissions.zip"):
    said = term.run("grade", "interest", download, "--worksheet", worksheet).stdout
    rows = csv.DictReader(io.StringIO(term.run("export", "--format", "moodle").stdout))
    return said, {row.get("Email address", row["Identifier"]).partition("@")[0]: row for row in rows}


def test_extensions_and_overrides_count_and_a_draft_is_named(term):
    said, rows = grade(term, "individual-worksheet.csv")
    assert (rows["eva"]["Grade"], rows["lars"]["Grade"]) == ("100", "80")
    assert "only a draft (1): s1004" in said
    assert all(datetime.fromisoformat(row["Last modified (grade)"]) > datetime.now() for row in rows.values())

    assert grade(term, "individual-worksheet-overrides.csv")[1]["lars"]["Grade"] == "100"
    term.run("extend", "interest", "eva@example.org", "--remove")
    assert grade(term, "individual-worksheet-overrides.csv")[1]["eva"]["Grade"] == "70"
    assert term.run("log").stdout.count("  Moodle  extension") == 2


def test_anonymous_work_goes_back_to_its_participant(term):
    assert set(grade(term, "anonymous-worksheet.csv", "anonymous-submissions.zip")[1]) == {
        "Participant 25",
        "Participant 21",
    }


def test_work_that_the_worksheet_lists_and_the_download_lacks_is_no_zero(term):
    shutil.unpack_archive(term / "individual-submissions.zip", term / "some")
    shutil.rmtree(term / "some/Eva Extension_4_assignsubmission_file")
    assert (
        term.grade("interest", "some", "--worksheet", "individual-worksheet.csv")["s1009"]["hold"] == "not_in_download"
    )
    assert grade(term, "individual-worksheet.csv")[1]["eva"]["Grade"] == "100"
    assert grade(term, "individual-worksheet.csv", "some")[1]["eva"]["Grade"] == "100"


@pytest.mark.slow
def test_a_groups_upload_is_every_members_and_the_default_groups_is_nobodys(term):
    said, rows = grade(term, "group-worksheet.csv", "group-submissions.zip")
    assert rows.keys() == {"zoe", "slee", "slee2", "lars", "tom"}
    term.run("match", re.search(r"default-group-\w+", said)[0], "dora@example.org")
    term.run("group", "interest", "eva@example.org", "Team A")
    term.run("override", "interest", "tom@example.org", "0", "--group", "--reason", "copied")
    assert "s1009" in term.run("groups", "interest").stdout
    rows = grade(term, "group-worksheet.csv", "group-submissions.zip")[1]
    grades = {person: row["Grade"] for person, row in rows.items()}
    assert grades.pop("dora") == "10"
    assert grades == dict.fromkeys(["zoe", "slee", "eva"], "100") | dict.fromkeys(["slee2", "lars", "tom"], "0")
