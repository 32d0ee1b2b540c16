"""Issuing and revoking personal links on the command line."""

import re
import shlex
import shutil
import subprocess

import pytest

URL = "https://grader.example.edu"


@pytest.fixture
def course(course):
    course.edit("course.yml", "# roster:", "roster:")
    course.write({"roster.csv": "id,name\ns001,Ada Quill\ns002,Bo Reed\n"})
    return course


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["Tess"], "Add --staff"),
        (["s001", "--staff"], "Leave out --staff"),
        (["s01"], "Did you mean `s001`?"),
        (["Tes", "--staff"], "Did you mean `Tess`?"),
        (["s002"], "s002 has no link that works"),
    ],
)
def test_a_slip_in_revoking_is_not_taken_for_an_ended_link(course, arguments, words):
    course.run("links", "s001")
    course.run("links", "--staff", "Tess")
    assert words in course.refusal("revoke", *arguments)


@pytest.mark.parametrize("sheet", ["links.csv", "staff-links.xlsx", "grades/links.csv"])
def test_git_ignores_a_sheet_of_links(course, sheet):
    subprocess.run(["git", "init", "-q"], cwd=course.path, check=True)
    assert "password" in course.run("links", "--url", URL, "--output", sheet).stderr
    assert subprocess.run(["git", "check-ignore", "-q", sheet], cwd=course.path).returncode == 0


def test_the_commands_that_a_restore_suggests_let_students_and_staff_in_again(course):
    course.run("links", "--url", URL)
    course.run("backup", "backup.sqlite")
    shutil.rmtree(course / "grades")
    told = course.run("restore", "backup.sqlite").stdout.replace("https://YOUR_PROXY", URL)
    printed = [course.run(*shlex.split(line)).stdout for line in re.findall(r"^  autograder (.*)", told, re.MULTILINE)]
    assert f"YOUR_NAME,,{URL}/sign-in#" in "".join(printed)
    assert course.read("grades/links.csv").count(f"{URL}/sign-in#") == 2
