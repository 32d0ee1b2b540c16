"""The inbox, a student's page and the record, used through their own forms. All people are simulated."""

import re
import shutil
import time
from html.parser import HTMLParser
from typing import get_args

import pytest
from fastapi.testclient import TestClient

from autograder.cli.common import open_staff
from autograder.gradebook.attempts import Submission
from autograder.kit.errors import UserError
from autograder.languages.unusable import UNUSABLE_WORDS
from autograder.reports import wording
from autograder.submissions.arrival import Arrival
from autograder.web.app import create_app, routers
from autograder.web.state import Site
from autograder.web.visit import SECTION_COOKIE
from autograder.workflows import grading, inbox, links, ownership
from autograder.workflows.marking import GivenMark, give_marks

from .. import lms_samples as samples
from ..conftest import Folder
from ..integrations import test_nbgrader_course as nbgrader
from ..simulated_term import EARLY, HALF, LATE, ON_TIME, RIGHT
from ..workflows.conftest import new_term, term, workers  # noqa: F401
from ..workflows.test_undo import CHECK, ask

# ruff: noqa: F811
INBOX, PAGE = "/staff/inbox", "/staff/assignments/interest/student?id="
CORRUPT = {"work.zip": b"PK\x03\x04"}


class Forms(HTMLParser):
    """Each form's address and what it would send untouched, and each link's address."""

    def __init__(self, page):
        super().__init__()
        self.forms, self.links = [], []
        self.feed(page.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append((given.get("action"), {}))
        elif tag == "input" and given.get("type") == "hidden":
            self.forms[-1][1][given["name"]] = given["value"]
        elif tag == "a":
            self.links.append(given["href"])


class Browser:
    def __init__(self, term):
        with open_staff(root=term.path, write=True) as staff:
            rows = links.issue_links(staff, ["Tess"], True, "https://example.org")
        self.client = TestClient(create_app(Site(term.path, 1, True)), base_url="https://example.org")
        self.client.post("/sign-in", data={"link": rows[1][-1]})

    def open(self, address):
        page = self.client.get(address)
        assert page.status_code == 200
        return page

    def send(self, page, hidden, files=None, **typed):
        """Send the one form of the page that has these hidden fields."""
        ((address, fields),) = [form for form in Forms(page).forms if hidden.items() <= form[1].items()]
        return self.client.post(address, data=fields | typed, files=files)

    def settle(self, action, student, files=None, **typed):
        assert self.send(self.open(INBOX), {"action": action, "student": student}, files, **typed).status_code == 200

    def undo_last(self, address="/staff/log"):
        page = self.open(address)
        address, fields = Forms(page).forms[-1]
        return self.client.post(address, data=fields | {"undo": re.search(r'name="undo" value="(\d+)', page.text)[1]})


def waiting(term):
    return term.do(lambda staff, _: sorted((task.hold.code, *task.students) for task in inbox.tasks(staff.term)))


def test_every_hold_has_a_form_or_a_link(term, monkeypatch):
    assert inbox.REMEDIES.keys() == wording._HOLDS.keys() | UNUSABLE_WORDS.keys()
    assert {remedy for own in inbox.REMEDIES.values() for remedy in own} == set(get_args(inbox.Remedy))
    term.grade({"s1": HALF}, ON_TIME)
    term.do(lambda staff, a: (staff.publish(a, True), staff.override(a, "s1", 1, "copied")))
    ask(term, "s1", CHECK)
    (task,), browser = term.do(lambda staff, _: inbox.tasks(staff.term)), Browser(term)
    facts = {"title": "", "questions": [CHECK], "old": "week0"}
    for remedy in get_args(inbox.Remedy):
        monkeypatch.setitem(inbox.REMEDIES, "appeal", (remedy,))
        shown = inbox.Task(
            None if remedy == "rename" else task.assignment, inbox.Hold("appeal", facts), ("s1",), task.thread
        )
        monkeypatch.setattr("autograder.web.inbox.tasks", lambda *_, shown=shown: [shown])
        offered = browser.open(INBOX).text.partition("<section")[2].partition("</div>\n<div>")[2]
        if address := re.search(r'<a [^>]*href="([^"]+)"', offered) if "<form" not in offered else None:
            assert any(
                route.path_regex.match(address[1].partition("?")[0]) for router in routers() for route in router.routes
            ), remedy
        else:
            assert f'name="action" value="{remedy}"' in offered


def test_the_inbox_settles_all_that_it_lists(new_term):
    term = new_term(style=True)
    term.grade({"s1": CORRUPT, "s2": HALF, "homework": RIGHT, "visitor": HALF}, EARLY)
    term.do(lambda staff, a: (staff.publish(a, True), staff.override(a, "s2", 1, "close", "test_random_deposits")))
    term.grade({"s2": RIGHT}, ON_TIME)
    ask(term, "s2", CHECK)
    assert waiting(term) == [
        ("appeal", "s2"),
        ("corrupt_zip", "s1"),
        ("override_lapsed", "s2"),
        ("unclaimed", "homework"),
        ("unclaimed", "visitor"),
    ]
    browser = Browser(term)
    browser.settle("upload", "s1", {"work": ("interest.py", HALF)})
    term.regrade()
    browser.settle("match", "homework", owner="s3")
    browser.settle("dismiss", "visitor")
    browser.settle("confirm", "s2")
    browser.settle("reply", "s2", reason="Not quite.", points="1")
    assert waiting(term) == [("unmarked", "s1", "s2", "s3")]
    assert "/staff/assignments/interest/mark/style" in Forms(browser.open(INBOX)).links
    term.do(lambda staff, a: give_marks(staff, a, [GivenMark(s, "style", 0, "") for s in ("s1", "s2", "s3")]))
    assert (waiting(term), term.scores()) == ([], {"s1": 5, "s2": 5, "s3": 10})
    term.change_assignment_id("week1")
    browser.send(browser.open(INBOX), {"action": "rename"}, assignment="week1")
    assert term.scores() == {"s1": 5, "s2": 5, "s3": 10}


def test_either_attempt_can_be_chosen_when_their_order_is_unknown(term):
    (term.path / "roster.csv").write_bytes(samples.plain_roster())
    ada, hand_in = samples.ADA.number, samples.HandIn(samples.ADA, {"interest.py": HALF.encode()}, late=True)
    (term.path / "in.zip").write_bytes(samples.download("canvas", [hand_in]))
    term.grade(term.path / "in.zip")
    work = Submission("interest", ada, {"interest.py": RIGHT.encode()}, Arrival(submitted_at=LATE, by_student=True))
    term.do(lambda staff, _: staff.gradebook.add(work))
    term.regrade()
    browser = Browser(term)
    for address in (INBOX, PAGE + ada):
        assert re.findall(r'name="attempt" value="(\d)"', browser.open(address).text) == ["1", "2"]
    browser.settle("choose", ada, attempt="1")
    browser.settle("time", ada, when="2020-03-03 10:00")
    assert (waiting(term), term.scores()) == ([], {ada: 4})
    assert "attempt 1" in browser.open("/staff/log").text


def test_a_form_from_before_a_colleagues_correction_is_not_stored(term):
    term.grade({"s1": CORRUPT}, ON_TIME)
    browser = Browser(term)
    page = browser.open(PAGE + "s1")
    term.grade({"s1": RIGHT})
    page = browser.send(page, {"action": "override"}, points="0", reason="<corrupt>")
    assert (page.status_code, term.scores()) == (409, {"s1": 10}) and 'value="&lt;corrupt&gt;"' in page.text
    browser.send(page, {"action": "override"}, points="0", reason="copied")
    assert term.scores() == {"s1": 0}
    browser.undo_last(PAGE + "s1")
    assert term.scores() == {"s1": 10}


def test_a_match_that_would_replace_work_asks_first_and_can_be_undone(term):
    term.grade({"s1": RIGHT}, EARLY)
    term.grade({"homework": HALF}, ON_TIME)
    browser = Browser(term)
    opened = browser.open(PAGE + "homework")
    asked = browser.send(opened, {"action": "match"}, owner="s1")
    assert (asked.status_code, term.scores()["s1"]) == (400, 10) and re.search("10 of 10.*5 of 10", asked.text)
    confirmed = re.search(r'name="confirmed" value="([^"]+)', asked.text)[1]
    browser.send(asked, {"action": "match"}, owner="s1", confirmed=confirmed)
    assert term.scores() == {"s1": 5}
    assert browser.send(opened, {"action": "match"}, owner="s2").status_code == 409
    browser.undo_last()
    assert term.scores() == {"s1": 10, "homework": 5}
    gone = browser.send(browser.open(PAGE + "homework"), {"action": "dismiss"})
    assert (gone.status_code, term.scores()) == (200, {"s1": 10})
    assert browser.client.get(PAGE + "nobody").status_code == 404


@pytest.mark.parametrize(("label", "is_remembered"), [("adaq", True), ("homework", False)])
def test_a_match_asks_first_about_each_assignment_that_it_reaches(term, label, is_remembered):
    term.grade({label: RIGHT}, EARLY)
    folder = shutil.copytree(term.path / "solutions" / "interest", term.path / "solutions" / "week2")
    for prefix in ("", "test_"):
        (folder / f"{prefix}interest.py").rename(folder / f"{prefix}week2.py")
    settings = term.path / "course.yml"
    settings.write_text(settings.read_text().replace("}]", "}, {id: week2, title: Week two}]"))
    for name, work, at in (("s1", RIGHT, EARLY), (label, HALF, ON_TIME)):
        with term.staff() as (staff, _):
            given = (staff.course.assignment("week2"), term.batch({name: {"week2.py": work.encode()}}), term.options)
            grading.grade_uploads(staff.folder, staff.gradebook, *given, "a TA", submitted_at=at)

    def scores():
        return term.do(lambda staff, _: [staff.term.mark(a, "s1").score for a in staff.course.assignments])

    browser, form = Browser(term), {"action": "match", "assignment": "interest"}
    asked = browser.send(browser.open(INBOX), form, owner="s1")
    if is_remembered:
        assert (asked.status_code, scores()) == (400, [None, 10])
        assert re.search("in Week two already .10 of 10.*5 of 10", asked.text)
        browser.send(asked, form, owner="s1", confirmed=re.search(r'name="confirmed" value="([^"]+)', asked.text)[1])
    assert scores() == [10, 5 if is_remembered else 10]


def test_a_preview_is_not_stored_once_work_that_it_left_out_has_come_back(term):
    term.grade({"s1": RIGHT, "visitor": HALF}, EARLY)
    term.do(lambda staff, a: ownership.dismiss(staff, a.id, "visitor", ""))
    term.edit("test_", "points(1)", "points(11)")
    preview = term.do(lambda staff, a: grading.preview_regrade(staff.folder, staff.gradebook, a, term.options))
    term.do(lambda staff, a: ownership.dismiss(staff, a.id, "visitor", "", remove=True))
    with pytest.raises(UserError, match="leaves out 1 upload"):
        term.do(lambda staff, a: grading.store_regrade(staff.folder, staff.gradebook, a, preview, term.options, "Tess"))
    assert term.scores() == {"s1": 10, "visitor": 5}


def test_the_regrade_page_does_not_call_marks_current_while_some_wait_for_the_new_checks(term):
    term.grade({"s1": RIGHT, "visitor": HALF}, EARLY)
    term.do(lambda staff, a: ownership.dismiss(staff, a.id, "visitor", ""))
    term.edit("test_", "points(1)", "points(11)")
    term.regrade()
    browser, address = Browser(term), "/staff/assignments/interest/regrade"
    assert "as they are now" in browser.open(address).text
    term.do(lambda staff, a: ownership.dismiss(staff, a.id, "visitor", "", remove=True))
    page = browser.open(address).text
    assert "Some work has yet to be graded by the new checks." in page and "as they are now" not in page


def test_the_marking_view_says_that_a_save_drops_the_points_of_a_line_that_is_gone(new_term):
    term = new_term(style=True)
    term.grade({"s1": RIGHT}, EARLY)
    term.do(lambda staff, a: give_marks(staff, a, [GivenMark("s1", "style", None, "", lines=(1,))]))
    settings = term.path / "course.yml"
    settings.write_text(settings.read_text().replace("Clear", "Readable"))
    page = Browser(term).open("/staff/assignments/interest/mark/style").text
    assert "Saving here takes its points out" in page and "Save to confirm" not in page


@pytest.mark.parametrize("typed", [{"action": "nothing"}, {"undo": "x"}, {"action": "choose", "attempt": "9"}])
def test_a_form_that_makes_no_sense_is_refused(term, typed):
    browser = Browser(term)
    assert browser.send(browser.open(PAGE + "s1"), {"action": "excuse"}, **typed).status_code == 400


@pytest.mark.slow
def test_in_an_nbgrader_course_a_notebook_is_replaced_and_that_is_undone_by_command(course):
    (course / "course.yml").unlink()
    course.write({"source/ps1/p.ipynb": nbgrader.notebook(*nbgrader.MASTER), "submitted/ada/ps1/p.ipynb": "{cut off"})
    course.run("grade", "ps1", "submitted")
    browser = Browser(course)
    browser.settle("upload", "ada", {"work": ("p (1).ipynb", nbgrader.notebook(*nbgrader.work()))})
    course.run("regrade", "ps1")
    page = browser.open("/staff/assignments/ps1/student?id=ada")
    for address in (link for link in Forms(page).links + Forms(browser.open(INBOX)).links if link.startswith("/")):
        browser.open(address)
    browser.send(page, {"action": "override"}, points="1", reason="copied")
    assert "1 of 6" in course.run("show", "ps1", "ada").stdout
    for line in course.run("log", "ada").stdout.splitlines()[:-3:-1]:
        course.run("undo", line.split()[0])
    assert "damaged" in browser.open(INBOX).text


def test_the_inbox_puts_a_member_in_their_group_whose_answer_is_marked_once(new_term):
    term = new_term(style=True)
    term.teams = {"ada": "Red", "bo": "Red"}
    term.write_settings()
    term.grade({"Red": HALF}, ON_TIME)
    term.teams["cy"] = "Red"
    term.write_settings()
    term.do(lambda staff, a: staff.excuse(a, "s1", True, "ill"))
    browser = Browser(term)
    assert ("which_group", "s3") in waiting(term)
    browser.settle("group", "s3", group="Red")
    assert waiting(term) == [("unmarked", "s2", "s3")]
    assert "Bo Reed" in browser.open("/staff/assignments/interest/mark/style?attempt=1&alone=true").text
    term.do(lambda staff, a: give_marks(staff, a, [GivenMark("s3", "style", 1, "")]))
    for address in ("/staff/log", "/staff/student?id=s2", "/staff/assignments/interest/report", f"{PAGE}group:Red"):
        browser.open(address)
    assert waiting(term) == []


@pytest.mark.parametrize(("later", "score"), [(RIGHT, 10), (HALF, 5.5)])
def test_a_reply_gives_no_points_to_other_work_that_came_after_the_appeal(new_term, later, score):
    term = new_term("show_results: at_once\n")
    term.grade({"s1": HALF}, EARLY)
    ask(term, "s1", CHECK)
    time.sleep(1.1)  # The gradebook keeps whole seconds.
    term.grade({"s1": {"again/interest.py": later.encode()}}, ON_TIME)
    browser, is_new = Browser(term), later == RIGHT
    assert ("Attempt 2 came after this appeal" in (page := browser.open(INBOX)).text) == is_new
    assert ('name="points"' in page.text) != is_new
    sent = browser.send(page, {"action": "reply"}, reason="Partly.", points="0.5")
    assert (sent.status_code, term.scores()) == (400 if is_new else 200, {"s1": score})
    if is_new:
        browser.settle("reply", "s1", reason="Your new upload has the points.")
    assert not waiting(term)


def test_the_inbox_counts_equal_answers_once_as_the_assignments_page_does(new_term):
    term = new_term(style=True)
    term.grade({"s1": HALF, "s2": HALF, "s3": RIGHT}, ON_TIME)
    browser = Browser(term)
    assert "2 left" in browser.open("/staff/assignments/interest").text
    assert "2 answers to “Style” wait" in browser.open(INBOX).text


def test_the_inbox_counts_neither_flagged_marks_nor_other_sections_as_answers_without_a_mark(new_term):
    term = new_term(style=True)
    (term.path / "roster.csv").write_text("id,name,Section\ns1,Ada,Mon\ns2,Bo,Mon\ns3,Cy,Thu\n")
    term.grade({"s1": HALF, "s2": RIGHT, "s3": f"{RIGHT}\nRATE = 1\n"}, ON_TIME)
    term.do(lambda staff, a: give_marks(staff, a, [GivenMark("s1", "style", None, None, lines=(1,))]))
    settings = term.path / "course.yml"
    settings.write_text(settings.read_text().replace("Clear: 2", "Tidy: 2"))
    browser = Browser(term)
    assert "2 answers to “Style” wait" in browser.open(INBOX).text
    browser.client.cookies.set(SECTION_COOKIE, "Thu")
    assert "1 answer to “Style” waits" in browser.open(INBOX).text


def test_a_groups_answer_is_counted_and_listed_once_and_its_appeal_names_the_sender(new_term):
    term, base = new_term(style=True), "/staff/assignments/interest"
    term.teams = {"ada": "Red", "bo": "Red"}
    term.write_settings()
    term.grade({"s1": HALF, "s3": RIGHT}, ON_TIME)
    browser = Browser(term)
    assert "2 answers to “Style” wait" in browser.open(INBOX).text
    listed = browser.open(f"{base}/answers/style").text
    assert "2 answers, " in listed and "to mark (2)" in listed and "Ada Quill, Bo Reed" in listed
    assert "1 answer, " in browser.open(f"{base}/answers/style?find=reed").text
    assert "Reed" not in browser.open(f"{base}/answers/style?blind=true").text
    assert "Still to mark: 1." in Folder(term.path).run("mark", "interest", "s3", "style", "--lines", "none").stdout
    Folder(term.path).run("mark", "interest", "s2", "style", "--lines", "1")
    assert "In 1 mark<" in browser.open(f"{base}/rubric/style").text
    term.do(lambda staff, a: staff.publish(a, True))
    ask(term, "s2", CHECK)
    assert "Bo Reed" in browser.open("/staff/log").text.partition("Appeal for Red")[2].partition("</li>")[0]


def test_the_marking_view_takes_a_group_as_one_and_hides_the_name_of_every_member(new_term):
    term, view = new_term(style=True), "/staff/assignments/interest/mark/style"
    term.teams = {"ada": "Red", "bo": "Red"}
    term.write_settings()
    term.grade({"s1": f"{HALF}by = 'Ada Quill and Bo Reed'\n"}, ON_TIME)
    browser = Browser(term)
    for query in ("", "?student=s1", "?student=s2", "?attempt=1&alone=true"):
        page = browser.open(view + query).text
        assert ">Ada Quill, Bo Reed</a></h2>" in page and "them alone" not in page and "Only this" not in page
        blind = browser.open(f"{view}{query or '?'}&blind=true").text
        assert "One group's answer" in blind and "Quill" not in blind and "Reed" not in blind
    term.do(lambda staff, a: staff.override(a, "s1", 1, "did little"))
    page = browser.open(f"{view}?student=s1")
    assert "Answer 1 of 1 · 0 marked" in page.text and "changes no score" not in page.text
    address, fields = next(form for form in Forms(page).forms if "version" in form[1])
    browser.client.post(address, data=fields | {"points": "2"})
    assert term.scores() == {"s1": 1, "s2": 7}


def test_the_overview_counts_the_inbox_of_the_chosen_section(term):
    (term.path / "roster.csv").write_text("id,name,email,Section\ns1,Ada,a@example.org,Mon\ns2,Bo,b@example.org,Thu\n")
    term.grade({"s1": CORRUPT, "s2": CORRUPT}, ON_TIME)
    browser = Browser(term)
    assert "2 to do" in browser.open("/staff").text
    browser.client.cookies.set(SECTION_COOKIE, "Thu")
    assert "1 to do" in browser.open("/staff").text and "One thing needs" in browser.open(INBOX).text
