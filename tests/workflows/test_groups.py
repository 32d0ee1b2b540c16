"""Work in groups, from the list to the exports. All people are simulated."""

import contextlib
import csv
import io
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest

from autograder.kit.errors import UserError
from autograder.kit.files import write_tree
from autograder.marks.final import Finals
from autograder.marks.standing import Standings
from autograder.marks.term import Term
from autograder.reports.feedback import feedback_path, group_page
from autograder.reports.student_words import cost_words, standing_words
from autograder.reports.working import working
from autograder.workflows import groups, inbox, ownership
from autograder.workflows.answers import answers_once
from autograder.workflows.appeals import appeal, note_seen, threads
from autograder.workflows.courses import open_course
from autograder.workflows.exports import export, export_finals, similarity_report_of
from autograder.workflows.grading import grade_uploads
from autograder.workflows.handing_in import TooOften, accept
from autograder.workflows.marking import GivenMark, give_marks
from autograder.workflows.marking_sheet import marking_sheet
from autograder.workflows.staff_decisions import Unchanged
from autograder.workflows.undo import record, undo

from ..conftest import Folder
from ..simulated_term import EARLY, HALF, LATE, ON_TIME, PDF, PENALTY, RIGHT

MOODLE = Path(__file__).parents[1] / "integrations" / "moodle_4_5"
CANVAS_GROUPS = b"""name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Quill, Ada",4101,s1,ada,Lab,Red,71,
"Reed, Bo",4102,s2,bo,Lab,Red,71,
"Vale, Cy",4103,s3,cy,Lab,Red,72,
"Else, Some",4109,s9,else,Lab,Red,72,
"""


def listed(term, **teams):
    term.teams = (term.teams or {}) | teams
    term.write_settings()


@pytest.fixture
def new_teams(new_term):
    def start(*settings, **options):
        term = new_term(*settings, **options)
        term.ids |= {"di": "s4", "ed": "s5"}
        listed(term, ada="Red", bo="red", cy="Blue", di="Blue", ed="-")
        return term

    return start


@pytest.fixture
def teams(new_teams):
    return new_teams()


def counted(term):
    """Return the id of the upload that counts for each student."""
    return {student: mark.attempt.id for student, mark in term.marks().items() if mark.attempt}


def move(term, student, name, with_uploads=False):
    return term.do(lambda staff, a: groups.move(staff, a, student, name, with_uploads))


def undo_last(term):
    term.do(lambda staff, _: undo(staff, record(staff.term)[-1].id))


def exported(term, kind, **options):
    return term.do(lambda staff, a: export(staff.term, [a], kind, **options)[0])


def pages(term):
    return {path.stem for path in (term.path / "grades/feedback/interest").glob("*.html")}


def test_one_upload_by_a_member_or_under_the_name_counts_for_all(teams):
    teams.grade({"s2": RIGHT, "s1": RIGHT, "blue": HALF}, ON_TIME)
    scores = teams.scores()
    assert len(set(counted(teams).values())) == 2
    assert scores["s1"] == scores["s2"] > scores["s3"] == scores["s4"] > 0
    assert not teams.holds() and pages(teams) == {"s1", "s2", "s3", "s4"}
    assert teams.finals()["s1"] == teams.finals()["s2"] == "100.0" and teams.finals()["s5"] == "0.0"
    with teams.staff() as (staff, a):
        assert len(staff.term.book(a).uploads) == 2
        assert b"Bo Reed" not in similarity_report_of(staff.folder, staff.term, a)
        once = staff.term.book(a).once_each(staff.term.marks(a).values())
        assert [mark.student for mark in once] == ["s1", "s3", "s5"]


@pytest.mark.parametrize(
    "edit",
    [
        {"bo": "Blue", "cy": "Red"},
        {"ada": "Green", "bo": "Green"},
        {"cy": "Red", "di": "Red"},
        {"ada": "Blue", "bo": "Blue", "cy": "Red", "di": "Red"},
        None,
    ],
)
def test_a_later_list_moves_no_work_and_the_same_download_adds_none(teams, edit):
    batch = teams.batch({"s1": RIGHT, "Blue": HALF})
    teams.grade(batch, ON_TIME)
    before = counted(teams), teams.finals()
    if edit:
        listed(teams, **edit)
    else:
        teams.teams = None
        teams.write_settings()
    assert (counted(teams), teams.finals()) == before
    teams.grade(batch, ON_TIME)
    assert (counted(teams), teams.finals()) == before and not teams.holds()


def test_a_renamed_group_goes_on_and_a_reused_name_starts_afresh(teams):
    teams.grade({"s1": HALF}, EARLY)
    listed(teams, ada="Green", bo="Green", cy="Red", di="Red")
    teams.grade({"Green": RIGHT, "s3": HALF}, ON_TIME)
    marks = teams.marks()
    assert [(marks[s].group, marks[s].attempts) for s in ("s2", "s4")] == [("Red", 2), ("Red (2)", 1)]
    assert not teams.holds()


def test_a_member_who_was_left_out_gets_no_zero_and_can_be_put_in(teams):
    teams.grade({"s1": RIGHT}, ON_TIME)
    listed(teams, ed="Red")
    assert "s5" not in counted(teams) and teams.holds() == {"s5": "which_group"} and not teams.finals()["s5"]
    move(teams, "s5", "red")
    assert teams.finals()["s5"] == "100.0" and "s5" in pages(teams)
    undo_last(teams)
    assert teams.holds() == {"s5": "which_group"} and "s5" not in pages(teams)
    move(teams, "s5", "")
    assert teams.finals()["s5"] == "0.0"


def test_a_member_of_the_wrong_group_is_noticed_and_moves_with_or_without_their_uploads(teams):
    teams.grade({"s1": HALF}, EARLY)
    listed(teams, bo="Blue")
    teams.grade({"s2": RIGHT}, ON_TIME)
    assert counted(teams) == {"s1": 2, "s2": 2} and teams.holds()["s2"] == "which_group"
    move(teams, "s2", "Blue")
    assert counted(teams) == {"s1": 2}
    undo_last(teams)
    move(teams, "s2", "Blue", with_uploads=True)
    assert counted(teams) == {"s1": 1, "s2": 2, "s3": 2, "s4": 2} and not teams.holds()


def test_merging_leaves_the_emptied_groups_work_for_staff_to_settle(teams):
    teams.grade({"s1": HALF}, EARLY)
    teams.grade({"s3": RIGHT}, ON_TIME)
    listed(teams, cy="Red", di="Red")
    teams.do(lambda staff, a: groups.follow_list(staff, a, False))
    assert counted(teams) == {"s1": 1, "s2": 1, "s3": 1, "s4": 1, "group:Blue": 2}
    assert teams.holds()["group:Blue"] == "unclaimed"
    teams.do(lambda staff, _: ownership.match(staff, "group:Blue", "s3"))
    assert counted(teams) == dict.fromkeys(["s1", "s2", "s3", "s4"], 2)


def test_groups_that_are_added_after_an_upload_reveal_it_only_when_staff_say_so(term):
    term.grade({"s1": RIGHT}, ON_TIME)
    listed(term, ada="Red", bo="Red")
    assert counted(term) == {"s1": 1} and term.holds() == {"s2": "which_group"}
    term.do(lambda staff, a: groups.follow_list(staff, a, False))
    assert counted(term) == {"s1": 1, "s2": 1}
    undo_last(term)
    assert counted(term) == {"s1": 1} and pages(term) == {"s1"}


def test_undoing_a_download_frees_the_groups_that_it_formed(teams):
    batch = teams.batch({"s1": RIGHT, "s5": HALF})
    teams.grade(batch, ON_TIME)
    undo_last(teams)
    listed(teams, bo="Blue", cy="Red")
    teams.grade(batch, ON_TIME)
    assert counted(teams).keys() == pages(teams) == {"s1", "s3", "s5"}


def test_the_sender_may_leave_the_course(teams):
    teams.grade({"s1": RIGHT}, ON_TIME)
    del teams.ids["ada"]
    teams.write_settings()
    assert teams.finals()["s2"] == "100.0" and not teams.holds()


def test_a_group_named_like_another_student_is_not_guessed(teams):
    listed(teams, ada="s5", bo="s5", cy="Cy Vale", di="Cy Vale")
    teams.grade({"s5": RIGHT, "Cy Vale": HALF}, ON_TIME)
    assert counted(teams).keys() == {"s3", "s4", "s5 (student or group)"}
    assert teams.holds().keys() == {"s1", "s2", "s5", "s5 (student or group)"}


def test_a_column_that_the_roster_lacks_is_refused(term):
    listed(term)
    with pytest.raises(UserError, match="Team"):
        term.grade({"s1": RIGHT})
    assert "no_groups" in term.do(lambda staff, a: [notice.code for notice in staff.term.notices([a])])


def test_a_column_that_puts_a_whole_class_together_is_refused(term):
    term.ids = {f"p{number}": f"s{number}" for number in range(101)}
    listed(term, **dict.fromkeys(term.ids, "All"))
    with pytest.raises(UserError, match="All"):
        term.grade({"s1": RIGHT})


def test_an_override_or_excusal_is_one_members_or_the_groups(teams):
    teams.grade({"s1": RIGHT}, ON_TIME)
    full = teams.scores()["s1"]
    teams.do(lambda staff, a: staff.override(a, "s1", 1, "did little"))
    assert teams.scores() == {"s1": 1, "s2": full}
    teams.do(lambda staff, a: staff.override(a, "s1", 5, "copied", whole_group=True))
    assert teams.scores() == {"s1": 1, "s2": 5}
    with teams.staff() as (staff, a):
        assert "copied" in feedback_path(staff.course, a, "s2").read_text()
        assert "did little" not in feedback_path(staff.course, a, "s2").read_text()
        with pytest.raises(UserError):
            staff.override(a, "s2", None, "")
        staff.override(a, "s1", None, "")
        staff.excuse(a, "s2", True, "ill")
        staff.excuse(a, "s3", True, "fire", whole_group=True)
    assert teams.scores() == {"s1": 5, "s2": None}
    assert [s for s, mark in teams.marks().items() if mark.state == "excused"] == ["s2", "s3", "s4"]
    undo_last(teams)
    assert [s for s, mark in teams.marks().items() if mark.state == "excused"] == ["s2"]
    assert not teams.do(lambda staff, a: staff.term.groups(a).placed)


def test_the_latest_deadline_holds_and_tells_nobody_whose_it_is(teams):
    teams.grade({"s1": RIGHT, "s3": RIGHT}, LATE)
    teams.do(lambda staff, _: staff.accommodate("s2", 2, "a plan"))
    marks = teams.marks()
    assert [bool(marks[s].penalty) for s in ("s1", "s2", "s3", "s4")] == [False, False, True, True]
    assert [step.code for step in marks["s1"].steps] == ["group", "group_due"]
    assert "off." not in (teams.path / "grades/feedback/interest/s1.html").read_text()


def test_each_member_spends_their_own_slip_days_on_the_same_attempt(new_teams):
    teams = new_teams(f"{PENALTY}slip_days: 2\nattempts: best\n")
    teams.grade({"s1": HALF}, ON_TIME)
    teams.grade({"s2": RIGHT}, LATE)
    assert counted(teams)["s1"] == counted(teams)["s2"]
    assert [mark.slip_days for mark in teams.marks().values()][:2] == [2, 2]


def test_a_groups_best_attempt_is_chosen_with_the_fewest_slip_days_that_a_member_has_left(new_teams):
    teams = new_teams("late: {penalty: 40}\nslip_days: 2\nattempts: best\n")
    settings = teams.path / "course.yml"
    earlier = "{id: earlier, title: Earlier, resit_of: interest, due: 2020-02-28 23:59}"
    settings.write_text(settings.read_text().replace("}]", f"}}, {earlier}]"))
    teams.grade({"s1": HALF}, ON_TIME)
    teams.grade({"s1": RIGHT}, LATE)
    served = open_course(teams.path)

    def scores():
        """Return the members' scores, on which the server, a command and each member's own page must agree."""
        with teams.staff() as (staff, a):
            marks = {s: staff.term.mark(a, s) for s in ("s1", "s2")}
            assert marks == {s: Term(served, staff.gradebook).mark(a, s) for s in marks}
            assert marks == {s: Term(staff.folder, staff.gradebook, s).mark(a, s) for s in marks}
            return [mark.score for mark in marks.values()]

    def in_earlier(action):
        teams.do(lambda staff, _: action(staff, staff.course.assignment("earlier")))

    def hand_in_earlier(work):
        batch, known = teams.batch({"s2": work}), {"submitted_at": EARLY}
        in_earlier(lambda s, a: grade_uploads(s.folder, s.gradebook, a, batch, teams.options, "a TA", **known))

    assert scores() == [10, 10]
    hand_in_earlier(PDF)
    assert scores() == [None, None] and teams.holds()["s1"] == "slip_days"
    page = teams.path / "grades/feedback/interest/s1.html"
    assert "There is no mark yet" in page.read_text()
    hand_in_earlier(RIGHT)
    assert scores() == [5, 5] and '"score">5 <' in page.read_text()
    page.unlink()
    in_earlier(lambda staff, a: staff.extend(a, "s2", "2", "ill"))
    assert scores() == [10, 10] and page.exists()
    in_earlier(lambda staff, a: staff.extend(a, "s2", None, ""))
    teams.do(lambda staff, a: staff.excuse(a, "s2", True, "ill"))
    assert scores() == [10, None]


@pytest.mark.parametrize(("style", "score"), [(False, 6), (True, None)])
def test_a_groups_page_for_a_resit_shows_the_score_after_the_cap(new_teams, style, score):
    teams = new_teams(style=style)
    settings = teams.path / "course.yml"
    resit = "{id: again, title: Again, resit_of: interest, groups: Team, cap: 60}"
    settings.write_text(f"}}, {resit}]".join(settings.read_text().rsplit("}]", 1)))
    with teams.staff() as (staff, _):
        again, batch = staff.course.assignment("again"), teams.batch({"s1": RIGHT})
        summary = grade_uploads(staff.folder, staff.gradebook, again, batch, teams.options, "a TA")
        mark, page = group_page(summary.term, again, summary.marks[0])
    assert (mark.earned, mark.score) == (10, score) and mark.so_far == pytest.approx(0.6 * mark.max_score)
    assert b"counts up to 60%" in page
    teams.do(lambda staff, a: staff.excuse(a, "s2", True, "ill"))
    with teams.staff() as (staff, _):
        finals = Finals(staff.term)
        assert "resit again: does not count" in " ".join(working(finals, finals.of("s2")))


@pytest.mark.parametrize("newcomer", ["s3", "s5"])
def test_a_reply_gives_no_points_to_work_that_a_new_member_brought_along(teams, newcomer):
    teams.grade({"s1": HALF}, EARLY)
    teams.grade({newcomer: RIGHT}, ON_TIME)
    with teams.staff() as (staff, a):
        staff.publish(a, True)
        check = next(c for c in staff.term.result(staff.term.mark(a, "s1")).checks if not c.score)
        appeal(staff.term, a, "s1", check.id, "Please look.")
    move(teams, newcomer, "Red", with_uploads=True)
    assert teams.scores()["s1"] == 10
    with teams.staff() as (staff, a), pytest.raises(UserError, match="after this appeal"):
        staff.reply(a, "s1", check.id, "Partly.", 0.5)
    assert teams.scores()["s1"] == 10


def test_the_member_with_no_decision_of_their_own_stands_for_the_group(new_teams):
    teams = new_teams(style=True)
    teams.grade({"s1": HALF, "s3": RIGHT}, ON_TIME)
    teams.do(lambda staff, a: staff.override(a, "s1", 0, "absent", "style"))
    teams.do(lambda staff, a: staff.excuse(a, "s3", True, "ill"))
    with teams.staff() as (staff, a):
        marks = staff.term.book(a).once_each(staff.term.marks(a).values())
        assert [mark.student for mark in marks if mark.attempt] == ["s2", "s4"]
        assert [answer.student for answer in answers_once(staff.term, a)] == ["s2", "s4"]
        assert [row[0] for row in marking_sheet(staff, a)[1:]] == ["s2", "s4"]


def test_marks_and_appeals_are_the_groups(new_teams):
    teams = new_teams(style=True)
    teams.grade({"s1": HALF}, ON_TIME)
    with teams.staff() as (staff, a):
        assert len(marking_sheet(staff, a)) == 2
        with pytest.raises(UserError):
            give_marks(staff, a, [GivenMark("s1", "style", 1, ""), GivenMark("s2", "style", 2, "")])
        assert give_marks(staff, a, [GivenMark("s2", "style", 2, "Tidy.")]).changed == 1
        assert "Tidy." in feedback_path(staff.course, a, "s1").read_text()
        staff.publish(a, True)
        check = next(c for c in staff.term.result(staff.term.mark(a, "s2")).checks if not c.score)
        appeal(staff.term, a, "s2", check.id, "Please look.")
    before = teams.scores()
    with teams.staff() as (staff, a):
        assert len(inbox.tasks(staff.term)) == 1
        staff.reply(a, "s1", check.id, "Agreed.", 1)
        note_seen(staff.term, threads(staff.term, a, "s1")[0])
        term = Term(staff.folder, staff.gradebook)
        assert [len(threads(term, a, s)[0].unseen_replies) for s in ("s1", "s2")] == [0, 1]
        assert not threads(term, a, "s3")
    assert teams.scores() == {student: score + 1 for student, score in before.items()}
    undo_last(teams)
    assert teams.scores() == before


def test_a_member_learns_what_an_upload_replaces_and_has_their_own_allowance(new_teams):
    teams = new_teams(f"{PENALTY}uploads: {{per_hour: 1}}\n")

    def send(student, at):
        teams.do(lambda staff, a: accept(Term(staff.folder, staff.gradebook, student), a, student, "a.py", b"#", at))

    send("s1", EARLY)
    with teams.staff() as (staff, a):
        standing = Standings(Term(staff.folder, staff.gradebook, "s2"), a, "s2").of_upload(LATE)
    assert (standing.group, standing.other, standing.other_from, standing.lowers) == ("Red", 1, "Ada Quill", True)
    with pytest.raises(TooOften):
        send("s1", EARLY + timedelta(minutes=1))
    send("s2", EARLY + timedelta(minutes=1))


def test_a_member_who_has_seen_the_results_cannot_replace_the_work_late(new_teams):
    teams = new_teams("late: {penalty: 10, cap: 50}\n")
    teams.grade({"s1": HALF}, ON_TIME)
    with teams.staff() as (staff, a):
        staff.publish(a, True)
        assert Standings(staff.term, a, "s2").of_upload(LATE + timedelta(days=9999)).outcome == "hindsight"


@pytest.mark.parametrize("groups_first", [True, False])
def test_every_member_is_marked_from_canvas(term, groups_first):
    rows = '"Quill, Ada",4101,s1,ada,Lab,,\n"Reed, Bo",4102,s2,bo,Lab,,\n"Vale, Cy",4103,s3,cy,Lab,,\n'
    files = {"roster.csv": f"Student,ID,SIS User ID,SIS Login ID,Section,Interest (7),Final (8)\n{rows}"}
    write_tree(term.path, {n: t.encode() for n, t in (files | {"in/red_4102_880231_interest.py": RIGHT}).items()})
    steps = [
        lambda: term.do(lambda staff, a: groups.read_file(staff, a, "set.csv", CANVAS_GROUPS)),
        lambda: term.grade(term.path / "in"),
    ]
    for step in steps if groups_first else steps[::-1]:
        step()
    assert counted(term) == {"s1": 1, "s2": 1} and not term.holds()
    for file in (exported(term, "canvas"), term.do(lambda staff, _: export_finals(staff.term, "canvas", None)[0])):
        assert [row[1] for row in csv.reader(io.StringIO(file.decode())) if row[-1] != "0"][1:] == ["4101", "4102"]
    term.do(lambda staff, a: staff.override(a, "s1", 1, "did little"))
    with zipfile.ZipFile(io.BytesIO(exported(term, "feedback"))) as files:
        told = {name: b"did little" in files.read(name) for name in files.namelist()}
    assert told == {"s1.html": True, "s2.html": False, "red_4102_880231_feedback.html": False}


@pytest.mark.parametrize(
    "name",
    [
        "red_4102_880231_interest.py",
        "310442-77015 - Red - Bo Reed - Mar 1, 2020 933 PM/interest.py",
        "Interest_Red_attempt_2020-03-01-21-33-05_interest.py",
        "Red_7_assignsubmission_file/interest.py",
    ],
)
def test_each_lms_may_name_the_group(teams, name):
    write_tree(teams.path / "in", {name: RIGHT.encode()})
    teams.grade(teams.path / "in")
    assert counted(teams) == {"s1": 1, "s2": 1}


@pytest.mark.parametrize("worksheet_first", [True, False])
def test_the_real_group_files_of_moodle(term, worksheet_first):
    settings = (term.path / "course.yml").read_text().replace("2020-03-02", "2026-12-20")
    write_tree(term.path, {"course.yml": settings.encode(), "roster.csv": (MOODLE / "gradebook.csv").read_bytes()})
    for worksheet in (worksheet_first, True, True):
        term.grade(MOODLE / "group-submissions.zip", worksheet=MOODLE / "group-worksheet.csv" if worksheet else None)
    with term.staff() as (staff, a):
        book, login = staff.term.book(a), {s.id: s.email.partition("@")[0] for s in staff.term.roster.values()}
        assert len(book.uploads) == 3
        (label,) = book.unclaimed
        holds = {login.get(student, student): code for student, code in term.holds().items()}
        assert holds.pop(label) in ("namesake", "unclaimed")
        assert holds == dict.fromkeys(["dora", "xin", "nora", "eva"], "may_own")
        ownership.match(staff, label, staff.student("xin@example.org"))
    rows = csv.DictReader(io.StringIO(exported(term, "moodle").decode()))
    graded = {row["Email address"].partition("@")[0] for row in rows if row["Grade"]}
    assert graded == {"zoe", "slee", "slee2", "lars", "tom", "xin"}
    names = zipfile.ZipFile(io.BytesIO(exported(term, "feedback"))).namelist()
    assert len(names) == 8 and "Team A_1_assignsubmission_file/feedback.html" in names


OWN_DECISIONS = {
    "excused": (lambda staff, a: staff.excuse(a, "s1", True, "ill"), None),
    "whole score": (lambda staff, a: staff.override(a, "s1", 1, "did little"), 1),
}


@pytest.mark.parametrize("own", OWN_DECISIONS)
def test_a_members_own_decision_blocks_none_for_the_group_that_names_them(new_teams, own):
    teams, (decision, kept), check = new_teams(style=True), OWN_DECISIONS[own], "test_random_doubling"
    teams.grade({"s1": HALF}, EARLY)
    teams.grade({"s1": HALF + "x = 1\n"}, ON_TIME)
    teams.do(lambda staff, a: staff.publish(a, True))
    teams.do(decision)
    teams.do(lambda staff, a: appeal(staff.term, a, "s1", check, "Please look."))
    for step, score in (
        (lambda staff, a: staff.choose_attempt(a, "s1", 1, ""), None),
        (lambda staff, a: give_marks(staff, a, [GivenMark("s1", "style", 2, "")]), 7),
        (lambda staff, a: staff.reply(a, "s1", check, "Partly.", 1), 8),
        (lambda staff, a: staff.override(a, "s1", 3, "unclear", check, whole_group=True), 10),
        (lambda staff, a: staff.confirm_override(a, "s1", check), 10),
        (lambda staff, a: staff.set_time(a, "s1", "2020-03-03 10:00"), 8.8),
    ):
        with teams.staff() as (staff, a), contextlib.suppress(Unchanged):
            staff.term = Term(staff.folder, staff.gradebook, "s1")  # As on the site.
            step(staff, a)
        assert teams.scores()["s2"] == score
        assert teams.marks()["s1"].earned == kept
    with pytest.raises(UserError, match="would change nothing"):
        teams.do(lambda staff, a: staff.override(a, "s1", 2, "for this member", check))


def test_a_reply_may_give_the_group_the_points_that_one_member_has_already(teams):
    teams.grade({"s1": HALF}, ON_TIME)
    check = "test_random_doubling"
    teams.do(lambda staff, a: (staff.publish(a, True), staff.override(a, "s1", 2, "explained it", check)))
    teams.do(lambda staff, a: appeal(staff.term, a, "s1", check, "So did Bo."))
    teams.do(lambda staff, a: staff.reply(a, "s1", check, "Agreed.", 2))
    assert teams.scores() == {"s1": 7, "s2": 7}


@pytest.mark.parametrize(("points", "hold"), [(5, "override_was_full"), (1, "override_too_high")])
def test_a_doubt_about_a_checks_override_leaves_a_member_whose_whole_score_is_set(teams, points, hold):
    teams.grade({"s1": HALF}, ON_TIME)
    teams.do(lambda staff, a: staff.override(a, "s2", 3, "unclear", "test_random_doubling", whole_group=True))
    teams.do(lambda staff, a: staff.override(a, "s1", 4, "joined halfway"))
    teams.edit("test_", "points(3)", f"points({points}.0)")
    teams.regrade()
    assert (teams.holds(), teams.scores()["s1"]) == ({"s2": hold}, 4)
    assert teams.do(lambda staff, _: [task.students for task in inbox.tasks(staff.term)]) == [("s2",)]


def test_an_excused_member_is_told_so_and_of_no_cost_of_their_own(new_teams):
    teams = new_teams(f"{PENALTY}slip_days: 1\n")
    teams.grade({"s1": RIGHT}, LATE)
    teams.do(lambda staff, a: staff.excuse(a, "s1", True, "ill"))
    with teams.staff() as (staff, a):
        ada, bo = (Standings(staff.term, a, s).of(staff.term.mark(a, s).attempt) for s in ("s1", "s2"))
        assert standing_words(ada, staff.course, a) == [
            "This attempt counts for the rest of Red.",
            "It is late, which can cost them points or slip days.",
            "You are excused from this assignment, so it is no part of your own grade.",
        ]
        assert "excused" not in " ".join(standing_words(bo, staff.course, a))
        assert [cost_words(ada.cost), cost_words(bo.cost)] == ["late", "late, 1 slip day, 10% off"]
        assert Standings(staff.term, a, "s1").of_upload(LATE + timedelta(days=1)).lowers


def test_undo_lists_the_marks_of_the_others_that_it_changes(teams):
    teams.grade({"s1": RIGHT, "s3": RIGHT}, EARLY)
    teams.grade({"s5": HALF}, ON_TIME)
    move(teams, "s5", "Red")
    lines = Folder(teams.path).run("undo", teams.do(lambda staff, _: record(staff.term)[-1].id)).stdout.splitlines()
    assert lines[1:] == ["s5, interest: 5 of 10.", *(f"{s}, interest: 5 of 10 -> 10 of 10" for s in ("s1", "s2"))]


def test_one_groups_own_folder_is_graded_as_theirs(teams):
    teams.grade(teams.batch({"Red": RIGHT}) / "Red", ON_TIME)
    assert (teams.scores(), teams.holds()) == ({"s1": 10, "s2": 10}, {})


def test_a_batch_that_happens_to_have_a_groups_name_is_still_split(teams):
    teams.grade(teams.batch({"Red": {"Blue/interest.py": HALF.encode()}}) / "Red", ON_TIME)
    assert teams.scores() == {"s3": 5, "s4": 5}
