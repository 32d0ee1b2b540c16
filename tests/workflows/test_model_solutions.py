"""Staff publish model solutions, and students see them only while nobody can hand in."""

import os
import sqlite3
import sys
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import nbformat
import pytest

from autograder.assignments.scaffold import start_course
from autograder.kit.errors import UserError
from autograder.workflows.courses import open_course

from ..integrations.test_nbgrader_course import HIDDEN, answer, essay, graded, notebook
from ..serving import Server
from ..simulated_term import PENALTY


def are_open(term):
    return bool(term.do(lambda staff, a: staff.term.open_solutions(a)))


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def solutions_of(root):
    folder = open_course(root)
    return folder.model_solutions(folder.course.assignments[0])


# It is due on 2 March at 23:59.
@pytest.mark.parametrize(
    ("settings", "now", "reason"),
    [
        (PENALTY, (2, 23, 59, 59), "not_due"),
        (PENALTY, (9, 23, 59, 59), "late_window"),
        (PENALTY + "slip_days: 3\n", (10, 0, 0, 0), None),
        ("late: {cutoff_days: 0, grace_minutes: 15}\n", (3, 0, 14, 0), "not_due"),
        ("", (31, 0, 0, 0), "no_cutoff"),
        ("late: {penalty: 50, cap: 99}\n", (31, 0, 0, 0), "no_cutoff"),
        ("late: {penalty: 50}\n", (3, 23, 59, 0), "late_window"),
        ("late: {penalty: 50}\n", (4, 0, 0, 0), None),
        ("late: {penalty: 100}\nslip_days: 2\n", (4, 23, 59, 0), "late_window"),
        ("late: {penalty: 100}\nslip_days: 2\n", (5, 0, 0, 0), None),
    ],
)
def test_an_assignment_is_open_while_late_work_earns_anything(new_term, settings, now, reason):
    now = datetime(2020, 3, *now, tzinfo=UTC)
    hold = new_term(settings).do(lambda staff, a: staff.term.book(a).timeline.why_still_open(now))
    assert (hold and hold.code) == reason


def test_only_staff_publish_them_and_whatever_reopens_the_assignment_hides_them(term):
    file = term.path / "grades/solutions/interest-solutions.zip"
    term.do(lambda staff, a: staff.publish(a, True))
    assert not are_open(term) and not file.exists()
    term.do(lambda staff, a: staff.publish_solutions(a))
    assert are_open(term) and list(unzipped(file)) == ["interest.py"]

    term.do(lambda staff, a: staff.extend(a, "s2", "2099-01-01", ""))
    assert not are_open(term) and not file.exists()
    with pytest.raises(UserError, match="s2"):
        term.do(lambda staff, a: staff.publish_solutions(a))
    term.do(lambda staff, a: staff.extend(a, "s2", None, ""))
    assert are_open(term)

    settings = term.path / "course.yml"
    settings.write_text(settings.read_text().replace("2020-", "2099-"))
    assert not are_open(term)
    term.write_settings()
    assert are_open(term)
    term.do(lambda staff, a: staff.withdraw_solutions(a))
    assert not are_open(term)


def test_a_later_edit_of_the_reference_is_not_published(term):
    term.do(lambda staff, a: staff.publish_solutions(a))
    term.edit("", "such as 0.05", "NEXT YEAR")
    published = term.do(lambda staff, a: staff.gradebook.blob(staff.term.open_solutions(a).blob))
    assert b"such as 0.05" in published and b"NEXT YEAR" not in published


def test_the_published_solution_earns_everything(term):
    (source,) = solutions_of(term.path).values()
    term.grade({"s1": source.decode()})
    assert term.scores() == {"s1": 10} and b"SOLUTION" not in source


def test_hidden_tests_inside_a_reference_are_refused(term):
    term.edit("", "def balance(", "### BEGIN HIDDEN TESTS\n### END HIDDEN TESTS\ndef balance(")
    with pytest.raises(UserError, match=r"interest\.py, line"):
        term.do(lambda staff, a: staff.publish_solutions(a))
    assert not are_open(term)


def test_several_files_come_without_the_checks_or_mistakes(tmp_path):
    start_course(tmp_path, "package")
    files = solutions_of(tmp_path)
    assert set(files) == {"econ/__init__.py", "econ/index.py", "econ/wages.py", "basket.csv"}
    assert b"SOLUTION" not in b"".join(files.values())


def test_a_reference_notebook_comes_as_a_notebook(course):
    (course / "solutions/interest/interest.py").unlink()
    code = answer("def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION")
    course.write({"solutions/interest/interest.ipynb": notebook(essay("Words."), code)})
    solved = nbformat.reads(solutions_of(course.path)["interest.ipynb"].decode(), 4)
    nbformat.validate(solved)
    assert [cell.source for cell in solved.cells] == ["Words.", "def f():\n    return 1"]


@pytest.mark.slow
def test_an_nbgrader_master_comes_without_hidden_tests_mark_schemes_or_outputs(course, monkeypatch):
    from nbgrader.api import Gradebook

    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)  # nbgrader runs alembic.
    (course / "course.yml").unlink()
    test = graded(f"### AUTOTEST double(1)\n{HIDDEN}", "secret") | {"outputs": [{"text": "sesame"}]}
    words = essay("![](attachment:a.png)\n=== BEGIN MARK SCHEME ===\nsesame\n=== END MARK SCHEME ===")
    words["attachments"] = {"a.png": {"image/png": "AAAA"}}
    code = answer("def double(x):\n    # FROM HERE\n    return 2 * x\n    # TO HERE")
    config = "c.ClearSolutions.begin_solution_delimeter = 'FROM HERE'\n"
    config += "c.ClearSolutions.end_solution_delimeter = 'TO HERE'\n"
    course.write({"source/ps1/p.ipynb": notebook(code, test, words), "autotests.yml": "python3: {a: b}"})
    course.write({"nbgrader_config.py": config})
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        gradebook.add_assignment("ps1", duedate=datetime(2020, 3, 2))
    assert "cutoff_days" in course.refusal("solutions", "ps1")

    course.write({"nbgrader_config.py": f"{config}c.Autograder.cutoff_days = 7\n"})
    course.run("solutions", "ps1")
    (text,) = unzipped(course / "grades/solutions/ps1-solutions.zip").values()
    nbformat.validate(solved := nbformat.reads(text, 4))
    sources = ["def double(x):\n    return 2 * x", "assert double(2) == 4", "![](attachment:a.png)"]
    assert [cell.source for cell in solved.cells] == sources
    assert "sesame" not in text and solved.cells[2].attachments == words["attachments"]
    course.run("solutions", "ps1", "--remove")
    assert not list((course / "grades/solutions").iterdir()) and course.run("log").stdout.count("solutions ps1") == 2


@pytest.mark.slow
def test_students_see_them_on_the_site_only_while_they_are_open(course):
    settings = "title: T\nseed: 1\nroster: roster.csv\nassignments: [{id: interest, title: I, cutoff: 2020-03-02}]"
    course.write({"course.yml": settings, "roster.csv": "id,name\nada,Ada\nbo,Bo\n"})
    course.run("release")
    with Server(course) as server:
        ada, ta = server.client(server.links()["ada"]), server.client(server.links("--staff", "ta")["ta"])
        page = "/assignments/interest"

        def seen():
            return {ada.get(f"{page}/{name}").status_code for name in ("solutions", "solutions.zip")}

        def post(**fields):
            return ta.post(f"/staff{page}/solutions", data={"csrf": ta.csrf, **fields}).status_code

        assert seen() == {404} and 'href="solutions"' not in ada.get(f"{page}/").text
        assert post() == 303 and seen() == {200} and 'href="solutions"' in ada.get(f"{page}/").text
        assert "years_to_double" in ada.get(f"{page}/solutions").text
        assert ta.get(f"/staff{page}/solutions.zip").content == ada.get(f"{page}/solutions.zip").content
        course.run("extend", "interest", "bo", "2099-01-01")
        assert seen() == {404} and post() == 400
        course.run("extend", "interest", "bo", "--remove")
        assert seen() == {200}
        assert post(remove="1") == 303 and seen() == {404}
    with closing(sqlite3.connect(course / "grades/gradebook.sqlite")) as db:
        assert db.execute("SELECT who FROM decisions WHERE kind = 'solutions'").fetchall() == [("ta",)] * 2
