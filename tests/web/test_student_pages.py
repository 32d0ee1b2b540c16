"""What pages say and send while things change around them. All people and their work are simulated."""

import re

from fastapi.testclient import TestClient

from autograder.cli.common import open_staff
from autograder.kit.files import write_tree, zip_bytes
from autograder.reports.class_report import as_counted, class_report
from autograder.workflows import links
from autograder.workflows.appeals import threads
from autograder.workflows.courses import open_course
from autograder.workflows.screening import screen

from ..integrations import test_nbgrader_course as nbgrader
from ..simulated_term import HALF, LATE, ON_TIME, PENALTY, RIGHT
from ..workflows.conftest import new_term, term, workers  # noqa: F401
from .test_deciding import CORRUPT, INBOX, Browser, Forms, waiting

# ruff: noqa: F811
APPEALS = "/assignments/interest/appeals"


def student(term):
    others = {"README.md": b"# Interest", "checker.pyz": b"", "interest.ipynb": b"{}"}
    write_tree(term.path / "assignments/interest", term.release() | others)
    browser = Browser(term)
    with open_staff(root=term.path, write=True) as staff:
        rows = links.issue_links(staff, ["s1"], False, "https://example.org")
    browser.client = TestClient(browser.client.app, base_url="https://example.org")
    browser.client.post("/sign-in", data={"link": rows[1][-1]})
    return browser


def test_an_appeal_finds_its_check_after_a_regrade_has_moved_it(term):
    term.grade({"s1": HALF}, ON_TIME)
    term.do(lambda staff, a: staff.publish(a, True))
    checks = term.do(lambda staff, a: staff.term.result(staff.term.mark(a, "s1")).checks)
    ada = student(term)
    page = ada.open(APPEALS)
    aliases, csrf = re.findall(r'<option value="(\w+)', page.text), Forms(page).forms[-1][1]
    assert not checks[-1].public and checks[-1].id not in page.text
    path = term.path / "solutions/interest/test_interest.py"
    path.write_text(
        path.read_text().replace("\n\n\n", "\n\n\n@pytest.mark.points(1)\ndef test_new():\n    assert 1\n\n\n", 1)
    )
    term.regrade()
    assert term.do(lambda staff, a: staff.term.result(staff.term.mark(a, "s1")).checks[len(checks)].id) == checks[-1].id
    assert ada.client.post(APPEALS, data=csrf | {"check": aliases[-1], "text": "Why?"}).status_code == 200
    refused = ada.client.post(APPEALS, data=csrf | {"check": "0", "text": "Kept"})
    assert refused.status_code == 400 and "Kept</textarea>" in refused.text
    assert term.do(lambda staff, a: [thread.check for thread in threads(staff.term, a)]) == [checks[-1].id]


def test_a_viewer_has_no_button_that_sends_for_the_student(term):
    term.grade({"s1": HALF}, ON_TIME)
    term.do(lambda staff, a: staff.publish(a, True))
    ada, tess = student(term), Browser(term)
    tess.send(tess.open("/staff/student?id=s1"), {"student": "s1"})
    for address in (APPEALS, "/assignments/interest/"):
        assert [b.open(address).text.count(" disabled>") for b in (ada, tess)] == [0, 1]


def test_the_home_page_says_when_slip_days_are_not_settled(new_term):
    term = new_term(f"{PENALTY}slip_days: 2\n")
    term.grade({"s1": CORRUPT}, LATE)
    assert "up to 2 slip days" in (ada := student(term)).open("/").text
    term.grade({"s1": RIGHT})
    assert "· 2 slip days" in ada.open("/").text


def test_a_queued_file_needs_no_person(term):
    term.grade({"s1": CORRUPT}, ON_TIME)
    browser = Browser(term)
    browser.settle("upload", "s1", {"work": ("interest.py", RIGHT)})
    assert "/regrade" not in browser.open(INBOX).text
    assert waiting(term) == [("ungraded", "s1")] and "/regrade" in Browser(term).open(INBOX).text


def test_the_inbox_lists_what_is_wrong_with_an_exams_file(new_term):
    term = new_term("final: {categories: {work: {weight: 1}, exam: {weight: 1, file: exam.csv, max: 10}}}\n")
    for rows, code in (("nobody,5", "extra_row"), ("s1,eleven", "bad_exam_file")):
        (term.path / "exam.csv").write_text(f"id,exam\n{rows}\n")
        assert waiting(term) == [(code,)] and "exam.csv, row 2" in Browser(term).open(INBOX).text


def test_the_class_report_calls_nothing_graded_that_awaits_a_mark(new_term):
    term = new_term(style=True)
    term.grade({"s1": RIGHT}, ON_TIME)
    results = term.do(lambda staff, a: list(staff.term.each(a, as_counted).values()))
    assert b"0 graded, 1 awaiting a mark, 2 missing" in class_report("Term", "Interest", results, {})


def test_an_upload_is_seen_to_lack_a_notebook(course):
    (course / "course.yml").unlink()
    master, work = nbgrader.notebook(*nbgrader.MASTER), nbgrader.notebook(*nbgrader.work())
    course.write({"source/ps1/one.ipynb": master, "source/ps1/two.ipynb": master})
    course.write({"source/ps1/notes.ipynb": nbgrader.notebook(nbgrader.ASK)})
    folder = open_course(course.path)
    key = folder.answer_key(folder.course.assignments[0])
    both = {"a.zip": zip_bytes({"one.ipynb": work, "two.ipynb": work})}
    assert [screen(key, files, [key.release()]).missing for files in (both, {"two.ipynb": work})] == [
        (),
        ("one.ipynb",),
    ]


def test_a_notebook_is_offered_only_if_the_bundle_has_one(term):
    ada, folder = student(term), term.path / "assignments/interest"
    write_tree(folder, {"handin.py": b""})
    assert "notebook" in Forms(ada.open("/assignments/interest/")).links
    for name in ("interest.py", "interest.ipynb", "handin.py"):
        (folder / name).unlink()
    write_tree(folder, dict.fromkeys(("interest.R", "checker.rds", "handin.R"), b""))
    page = ada.open("/assignments/interest/")
    assert "bundle" in Forms(page).links and "notebook" not in page.text
