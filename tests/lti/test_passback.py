"""Marks on their way to an LMS on loopback."""

import re
import shutil
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from autograder.gradebook.deliveries import Deliveries
from autograder.gradebook.lti import LtiRecords
from autograder.integrations.lti import client
from autograder.workflows import grading, inbox, lms_marks, ownership
from autograder.workflows.courses import open_course
from autograder.workflows.lti import Lti
from autograder.workflows.passback import REREAD_SECONDS, Passback, hurry

from ..conftest import Folder
from ..serving import Server
from ..simulated_term import HALF, ON_TIME, PDF, RIGHT, RememberingWorkers, SimulatedTerm
from ..waiting import until
from ..web.browsing import DESKTOP, follow, look_over, send
from ..web.test_deciding import Browser
from .grade_service import CANVAS, Cell, Grades, connect
from .lms import Lms, Reply, User

SCORES, RESULTS = "/lineitems/1/lineitem/scores", "/lineitems/1/lineitem/results"
PAGE = "/staff/lms/marks?assignment=interest"
canvas = pytest.mark.parametrize("school", ["canvas"], indirect=True)
both = pytest.mark.parametrize("school", ["moodle", "canvas"], indirect=True)


class School:
    """A published assignment. s1 has full marks, s2 half, and s3 has handed in nothing."""

    def __init__(self, term, lms):
        self.term, self.lms, self.grades, self.later = term, lms, Grades(lms), 0
        self.restart()

    def restart(self):
        self.passback = Passback(
            lambda: self._folder, Lti(lambda: open_course(self.term.path)), lambda: time.time() + self.later
        )

    def send(self, after=0):
        """Return the seconds until the next try."""
        self.later += after
        with self.term.staff() as (staff, _):
            self._folder = staff.folder
            return self.passback.send(staff.gradebook, staff.folder.course.assignments) - time.time() - self.later

    def states(self):
        return {e.student: e.state for e in self.term.do(lambda s, a: lms_marks.entries(s.folder, s.term, a))}

    def choose(self, student, choice):
        with self.term.staff() as (staff, assignment):
            about = [e for e in lms_marks.entries(staff.folder, staff.term, assignment) if e.student == student]
            lms_marks.choose(staff.term, about, choice, "Tess")
        self.send()

    def override(self, student, share, **options):
        self.term.do(lambda s, a: s.override(a, student, share * s.term.book(a).max_score, "appeal", **options))

    def publish(self, is_published):
        self.term.do(lambda staff, a: staff.publish(a, is_published))

    def inbox(self):
        return [task.hold.code for task in self.term.do(lambda staff, _: inbox.tasks(staff.term))]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    workers = RememberingWorkers(tmp_path_factory.mktemp("checks"))
    term = SimulatedTerm(tmp_path_factory.mktemp("graded") / "course", workers)
    term.grade({"s1": RIGHT, "s2": HALF}, ON_TIME)
    term.do(lambda s, a: (s.override(a, "s2", s.term.book(a).max_score / 2, "half"), s.publish(a, True)))
    yield term, workers
    workers.end()


@pytest.fixture
def school(request, graded, new_tool, tmp_path):
    term = SimulatedTerm(tmp_path / "course", graded[1])
    shutil.copytree(graded[0].path / "grades", term.path / "grades")
    term.batches = 1
    with Lms(getattr(request, "param", "moodle")) as lms:
        term.do(lambda staff, _: connect(lms, new_tool(term.path), staff, {"s1": "1", "s2": "2", "s3": "3"}))
        school = School(term, lms)
        school.grades.add()
        yield school


ALL = {"1": 100, "2": 50, "3": 0}
SENT = dict.fromkeys(("s1", "s2", "s3"), "sent")


@both
def test_published_marks_and_each_change_go_once(school):
    school.lms.page_size, school.lms.quotes = 2, "“”"
    school.send()
    assert (school.grades.points(), school.states()) == (ALL, SENT)
    school.lms.requests.clear()
    school.restart()
    assert school.send() > 3600 and school.lms.requests == []
    school.override("s2", 0.75)
    school.send()
    assert school.grades.points() == ALL | {"2": 75}
    settings = school.term.path / "course.yml"
    settings.write_text(settings.read_text().replace("2020-03-02 23:59", "2020-03-01 23:59"))
    school.send()
    assert school.grades.points() == {"1": 90, "2": 65, "3": 0}
    assert [score["userId"] for score in school.grades.scores] == ["1", "2", "3", "2", "1", "2"]


def test_a_line_items_query_stays_after_the_path(school):
    school.send()
    asked = [request for request in school.lms.requests if request.path != "/token"]
    assert {request.path for request in asked} == {"/lineitems", SCORES, RESULTS}
    assert all(request.query == {"type_id": "3"} for request in asked)


def test_what_is_not_settled_or_not_published_sends_nothing(school):
    school.term.grade({"s3": PDF}, ON_TIME)
    school.publish(False)
    school.send()
    assert school.lms.requests == []
    school.publish(True)
    school.send()
    assert school.states() == SENT | {"s3": "nothing"}
    assert {(s["userId"], s["gradingProgress"], s["scoreMaximum"]) for s in school.grades.scores} == {
        (user, "FullyGraded", 100) for user in "12"
    }


def test_a_zero_goes_only_while_the_deadline_is_over_and_nothing_holds_it(school):
    school.term.grade({"somebody": RIGHT}, ON_TIME)
    school.send()
    assert "3" not in school.grades.points()
    school.term.do(lambda staff, a: ownership.dismiss(staff, a.id, "somebody", "a visitor"))
    school.send()
    assert school.grades.points() == ALL
    due = f"{datetime.now(UTC) + timedelta(days=3):%Y-%m-%d %H:%M}"
    school.term.do(lambda staff, a: staff.extend(a, "s3", due, "ill"))
    school.send()
    assert (school.grades.points(), school.states()["s3"]) == ({"1": 100, "2": 50}, "removed")


@pytest.mark.parametrize("is_activity", [True, False])
@pytest.mark.slow
def test_an_excusal_empties_our_grade_until_it_is_withdrawn(school, is_activity):
    school.grades.column.is_activity = is_activity
    school.term.do(lambda staff, a: staff.excuse(a, "s3", True, "ill"))
    school.send()
    school.term.do(lambda staff, a: staff.excuse(a, "s2", True, "ill"))
    school.send()
    assert (school.grades.points(), school.states()) == ({"1": 100}, {"s1": "sent", "s2": "removed", "s3": "nothing"})
    school.term.do(lambda staff, a: staff.excuse(a, "s2", False, ""))
    school.send()
    assert school.grades.points() == {"1": 100, "2": 50}


@pytest.mark.slow
def test_a_mark_that_is_withdrawn_or_undecided_stays_until_staff_choose(school):
    school.send()
    school.term.grade({"s3": PDF}, ON_TIME)
    school.send()
    assert school.states() == SENT | {"s3": "outdated"}
    school.publish(False)
    school.send()
    assert school.grades.points() == ALL and "lms_differs" in school.inbox()
    for student, choice in {"s1": "leave", "s2": "remove", "s3": "remove"}.items():
        school.choose(student, choice)
    assert school.grades.points() == {"1": 100} and "lms_differs" not in school.inbox()
    school.publish(True)
    school.send()
    school.publish(False)
    school.send()
    assert school.grades.points() == {"1": 100, "2": 50}
    assert school.states() == {"s1": "withdrawn", "s2": "withdrawn", "s3": "removed"}


@both
def test_a_teachers_grade_is_held_for_staff_to_choose(school):
    grades = school.grades
    grades.column.is_activity = False
    grades.teacher_enters("3", 60)
    school.send()
    grades.teacher_enters("2", 55)
    school.override("s2", 0.75)
    school.send()
    assert grades.points() == {"1": 100, "2": 55, "3": 60} and school.inbox() == ["lms_differs"]
    school.choose("s3", "theirs")
    school.choose("s2", "ours")
    assert grades.points() == {"1": 100, "2": 75, "3": 60} and school.inbox() == []
    # Neither choice holds for what comes after it, and an emptied grade is a teacher's entry too.
    grades.teacher_enters("1", None)
    grades.teacher_enters("2", 55)
    school.override("s3", 0.1)
    school.send()
    assert grades.points() == {"2": 55, "3": 60} and set(school.states().values()) == {"conflict"}
    grades.teacher_enters("2", 56)
    school.choose("s2", "ours")
    assert grades.points()["2"] == 56


def test_a_teachers_change_is_noticed_without_one_of_ours(school):
    school.send()
    school.grades.teacher_enters("2", 50.01)
    school.send(after=REREAD_SECONDS)
    assert school.states() == SENT | {"s2": "conflict"}


def test_a_grade_that_is_entered_between_reading_and_sending_is_kept(school):
    grades = school.grades
    grades.column.is_activity, grades.ahead = False, 2
    school.lms.upsets[SCORES] = [lambda request: grades.teacher_enters("2", 55) or grades.answer(request)]
    school.send()
    assert (grades.points(), school.states()) == (ALL | {"2": 55}, SENT | {"s2": "conflict"})


def test_a_teachers_comment_is_never_erased(school):
    grades = school.grades
    grades.column.is_activity = False
    grades.teacher_enters("2", 50, "Well argued")
    grades.teacher_enters("3", None, "See me")
    school.send()
    assert school.states() == SENT | {"s3": "conflict"}
    school.override("s2", 0.75)
    school.send()
    assert school.states()["s2"] == "conflict"
    school.choose("s2", "ours")
    for is_excused in (True, False):
        school.term.do(lambda staff, a, now=is_excused: staff.excuse(a, "s2", now, "ill"))
        school.send()
    assert grades.points() == {"1": 100, "2": 75}
    assert [grades.column.cells[user].comment for user in "23"] == ["Well argued", "See me"]


def test_a_score_that_moodle_accepts_and_ignores_is_not_called_sent(school):
    school.grades.teacher_enters("2", 55)
    school.send()
    school.choose("s2", "ours")
    school.send(after=10)
    assert school.states()["s2"] == "refused"
    school.grades.column.cells["2"].is_overridden = False
    school.choose("s2", "retry")
    assert (school.grades.points(), school.states()) == (ALL, SENT)


@canvas
def test_canvas_is_told_when_work_came_and_keeps_a_grade_that_it_did_not_show(school):
    cells = school.grades.column.cells
    cells["3"] = Cell(70, maximum=100)
    school.send()
    school.override("s2", 0.75)
    school.send()
    assert [cells[user].attempts for user in "123"] == [[ON_TIME], [ON_TIME], []]
    assert school.grades.points() == {"1": 100, "2": 75, "3": 70} and school.states()["s3"] == "conflict"
    assert [score[CANVAS]["prioritize_non_tool_grade"] for score in school.grades.scores] == [True] * 3 + [False]


@both
def test_timestamps_rise_by_whole_seconds_past_the_lms_clock(school):
    school.grades.ahead = 90
    for share in (0.1, 0.2, 0.3):
        school.override("s2", share)
        school.restart()
        school.send()
        assert school.grades.points()["2"] == 100 * share
    times = [datetime.fromisoformat(s["timestamp"]) for s in school.grades.scores if s["userId"] == "2"]
    assert len(times) == 3 and times == sorted(set(times)) and all(t.tzinfo and not t.microsecond for t in times)


@pytest.mark.parametrize("has_arrived", [True, False])
@pytest.mark.slow
def test_a_time_out_and_a_restart_lose_and_double_nothing(school, monkeypatch, has_arrived):
    school.send()
    over = threading.Event()

    def hang(request):
        reply = school.grades.answer(request) if has_arrived else Reply(200)
        over.wait(10)
        return reply

    school.lms.upsets[SCORES] = [hang]
    school.override("s2", 0.75)
    with monkeypatch.context() as patch:
        patch.setattr(client, "SECONDS", 0.5)
        assert school.send() < 10
    over.set()
    assert school.states()["s2"] == "waiting"
    school.restart()
    school.send(after=10)
    assert (school.grades.points()["2"], school.states(), len(school.grades.scores)) == (75, SENT, 4)


def test_a_score_that_arrived_just_before_a_crash_is_known_for_ours(school, monkeypatch):
    request = client.Client.request

    def crash(self, method, url, *args, **options):
        answer = request(self, method, url, *args, **options)
        if "/scores" in url:
            monkeypatch.setattr(Deliveries, "change", lambda *_: set())
            raise KeyboardInterrupt
        return answer

    monkeypatch.setattr(client.Client, "request", crash)
    with pytest.raises(KeyboardInterrupt):
        school.send()
    monkeypatch.undo()
    assert school.grades.points() == {"1": 100}
    school.override("s1", 0.9)
    school.restart()
    school.send()
    assert (school.grades.points(), school.states()) == (ALL | {"1": 90}, SENT)


@pytest.mark.parametrize("path", [SCORES, RESULTS, "/token"])
@pytest.mark.slow
def test_a_rate_limit_is_sat_out(school, path):
    school.lms.upsets[path] = [Reply(429, headers={"Retry-After": "120"})]
    assert 110 < school.send() <= 120
    school.lms.requests.clear()
    school.restart()
    school.term.do(lambda staff, a: hurry(staff.gradebook, [a]))
    school.send(after=100)
    assert school.lms.requests == [] and school.inbox() == []
    school.send(after=21)
    assert (school.grades.points(), school.states()) == (ALL, SENT)


def test_a_refusal_blocks_nobody_else_and_is_given_up(school):
    grades = school.grades
    grades.ungradable, grades.column.cells["2"] = {"1"}, Cell(is_locked=True)
    school.send()
    assert school.states() == {"s1": "refused", "s2": "waiting", "s3": "sent"}
    for _ in range(5):
        school.send(after=REREAD_SECONDS)
    assert [score["userId"] for score in grades.scores] == ["1", "2", "3", *"2222"]
    assert school.states()["s2"] == "refused" and school.inbox() == ["lms_differs"]
    grades.ungradable, grades.column.cells["2"].is_locked = set(), False
    school.override("s2", 0.75)
    school.choose("s1", "retry")
    assert (grades.points(), school.inbox()) == (ALL | {"2": 75}, [])


def test_nothing_is_sent_to_a_column_that_cannot_be_read(school):
    school.lms.upsets[RESULTS] = [Reply(403), Reply(200, "<html>")]
    school.send()
    assert school.inbox() == ["lms_fails"]
    school.send(after=10)
    assert school.grades.scores == []
    school.send(after=30)
    assert (school.grades.points(), school.inbox()) == (ALL, [])


def test_a_column_is_made_once_though_the_answer_is_lost(school):
    grades, lms = school.grades, school.lms
    grades.columns.clear()
    lms.upsets["/lineitems"] = [grades.answer, lambda request: grades.answer(request) and Reply(504)]
    school.send()
    school.send(after=10)
    most = school.term.marks()["s1"].max_score
    assert grades.points() == {"1": most, "2": most / 2, "3": 0} and grades.made == 2
    school.term.change_assignment_id("week1")
    school.term.do(lambda staff, a: ownership.rename(staff, "interest", a))
    school.term.regrade()
    school.send()
    assert grades.made == 2 and school.states() == SENT


@pytest.mark.slow
def test_a_column_that_is_made_by_hand_or_replaced_is_found(school):
    school.send()
    school.grades.columns.clear()
    mine = school.grades.add(resource_id="")
    school.send(after=REREAD_SECONDS)
    assert school.grades.points() == ALL
    assert school.term.do(lambda s, a: LtiRecords(s.gradebook.db).line_items(a.id)) == [mine.item["id"]]


@pytest.mark.parametrize("school, factor", [("moodle", 1), ("moodle", 2), ("canvas", 1)], indirect=["school"])
@pytest.mark.slow
def test_marks_follow_a_change_of_the_columns_maximum(school, factor):
    school.send()
    school.grades.column.item["scoreMaximum"] = 200
    for cell in school.grades.column.cells.values():
        cell.points *= factor
    school.send(after=REREAD_SECONDS)
    assert (school.grades.points(), school.states()) == ({"1": 200, "2": 100, "3": 0}, SENT)


@pytest.mark.slow
def test_extra_credit_that_moodle_lowers_counts_as_sent(school):
    school.override("s1", 1.2, extra_credit=True)
    school.send()
    school.send(after=REREAD_SECONDS)
    assert (school.grades.points(), school.states(), len(school.grades.scores)) == (ALL, SENT, 3)


@pytest.mark.slow
def test_the_page_shows_the_lms_text_as_text_and_stores_only_what_staff_saw(school):
    grades = school.grades
    grades.column.is_activity, grades.ungradable = False, {"1"}
    grades.teacher_enters("2", 55, "<i>Good</i>")
    grades.teacher_enters("3", 60)
    school.send()
    browser = Browser(school.term)
    page = browser.open(PAGE)
    assert "&lt;b&gt;Not a student" in page.text and "&lt;i&gt;Good" in page.text and "\x1b" not in page.text
    assert PAGE in browser.open("/staff/inbox").text and PAGE in browser.open("/staff/lms/marks").text
    grades.teacher_enters("3", 61)
    school.send(after=REREAD_SECONDS)
    assert browser.send(page, {"student": "s3"}, choice="ours").status_code == 409
    assert browser.send(page, {"student": "s2"}, choice="remove").status_code == 400
    assert browser.send(page, {"student": "s2"}, choice="ours").status_code == 200
    school.send()
    assert grades.points() == {"2": 50, "3": 61}


def test_a_resit_has_a_column_of_its_own_and_no_zero_for_those_who_sit_it_out(school):
    settings = school.term.path / "course.yml"
    resit = "{id: again, title: Again, resit_of: interest, due: 2020-04-02 23:59, show_results: at_once}"
    settings.write_text(settings.read_text().replace("}]", f"}}, {resit}]"))
    with school.term.staff() as (staff, _):
        uploads, again = school.term.batch({"s3": RIGHT}), staff.folder.course.assignment("again")
        grading.grade_uploads(staff.folder, staff.gradebook, again, uploads, school.term.options, "a TA")
    school.send()
    columns = {
        c.item["resourceId"]: {u: cell.points for u, cell in c.cells.items()} for c in school.grades.columns.values()
    }
    assert columns == {"interest": ALL, "again": {"3": school.term.marks()["s1"].max_score}}


def test_each_member_of_a_group_gets_their_own_mark(graded, new_tool, tmp_path):
    term = SimulatedTerm(tmp_path / "course", graded[1])
    folder = Folder(term.path)
    folder.edit("course.yml", "}]", ", groups: Team}]")
    folder.write({"roster.csv": "id,name,Team\ns1,Ada Quill,Owls\ns2,Bo Reed,Owls\ns3,Cy Vale,Owls\n"})
    term.grade({"s1": RIGHT}, ON_TIME)
    with Lms("canvas") as lms:
        term.do(lambda staff, _: connect(lms, new_tool(term.path), staff, {"s1": "1", "s2": "2", "s3": "3"}))
        school = School(term, lms)
        school.grades.add()
        school.override("s3", 0.5)
        school.publish(True)
        school.send()
    assert school.grades.points() == {"1": 100, "2": 100, "3": 50}
    assert [cell.attempts for cell in school.grades.column.cells.values()] == [[ON_TIME]] * 3


@pytest.mark.slow
def test_the_command_sends_shows_and_chooses(school):
    folder = Folder(school.term.path)
    school.grades.column.is_activity = False
    school.grades.teacher_enters("3", 60)
    folder.run("lti", "marks", "--show")
    assert school.lms.requests == []
    school.lms.upsets[SCORES] = [Reply(429, headers={"Retry-After": "1"})]
    assert "s3" in folder.run("lti", "marks", succeeds=False).stdout
    assert school.grades.points() == ALL | {"3": 60}
    folder.run("lti", "marks", "interest", "--ours", "Cy Vale")
    assert school.grades.points() == ALL


@pytest.mark.slow
def test_a_server_sends_by_itself_and_staff_settle_the_rest_in_a_browser(school, browser):
    grades, folder = school.grades, Folder(school.term.path)
    grades.column.is_activity, grades.ungradable = False, {"1"}
    school.lms.users = [User(user) for user in "123"]
    with Server(folder) as server, browser.new_context(viewport=DESKTOP) as context:
        until(lambda: grades.points() == {"2": 50, "3": 0})
        grades.teacher_enters("3", 60, "Handed in on paper")
        grades.teacher_enters("2", 55)
        folder.run("override", "interest", "s2", "1", "--reason", "appeal")
        until(lambda: school.states() == {"s1": "refused", "s2": "conflict", "s3": "conflict"})
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(re.search(r"http://\S+#[\w-]+", folder.run("links", "--url", server.url, "--staff", "T").stdout)[0])
        follow(page, "Inbox")
        look_over(page)
        follow(page, "See the marks in the LMS")
        look_over(page)
        grades.ungradable = set()
        send(page, "Try again for Ada Quill")
        until(lambda: school.states()["s1"] == "sent")
        send(page, "Send ours for all 2")
        until(lambda: school.states() == SENT)
        follow(page, "All assignments")
        look_over(page)
    assert grades.points() == ALL | {"2": pytest.approx(100 / school.term.marks()["s2"].max_score)}
    assert grades.column.cells["3"].comment == "Handed in on paper" and "Traceback" not in server.log.read_text()
