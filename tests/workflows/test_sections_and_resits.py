"""Sections, accommodations, resits and the turn of the year, through the command line."""

import csv
import io
import zipfile
from datetime import UTC, datetime

import pytest

from autograder.cli.common import open_staff
from autograder.course.loading import load_course
from autograder.grading.solution import Solution
from autograder.kit.errors import UserError
from autograder.marks.standing import Cost, Standings

ROSTER = "id,name,section\nada,Ada A,mon\nbo,Bo B,Thu\ncy,Cy C,Lecture and Mon\ndi,Di D,\n"
LATE = "late: {penalty: 10, per: day, cutoff_days: 5}"
BY_SECTION = "{id: interest, title: I, due: {Mon: 2026-05-11 23:59, Thu: 2026-05-14 23:59}}"
WITH_RESIT = "{id: interest, title: I, due: 2026-05-11 23:59, limits: {seconds: 4}}, "
WITH_RESIT += "{id: again, title: Resit, resit_of: interest, cap: 80, due: 2026-07-01}"


def set_up(course, assignments, settings=LATE):
    text = f"title: T\nseed: 4711  # secret\nroster: roster.csv\n{settings}\nassignments: [{assignments}]\n"
    course.write({"course.yml": text, "roster.csv": ROSTER})


def hand_in(course, assignment, when, right=(), wrong=()):
    work = course.read("solutions/interest/interest.py")
    folder = f"in-{assignment}-{when[:10]}"
    course.write({f"{folder}/{name}/interest.py": work for name in right})
    course.write({f"{folder}/{name}/interest.py": work.replace("return ", "return 0 * ") for name in wrong})
    course.run("grade", assignment, folder, "--submitted", when)


def table(course, *command):
    header, *rows = csv.reader(io.StringIO(course.run(*command).stdout.lstrip("\ufeff")))
    return {row[0]: dict(zip(header, row)) for row in rows}


def grades(course):
    return {student: row["grade"] for student, row in table(course, "final").items()}


def test_each_section_has_its_date_and_an_accommodation_adds_to_it(course):
    set_up(course, BY_SECTION)
    hand_in(course, "interest", "2026-05-13 12:00", ["ada", "bo", "cy", "di"])
    assert grades(course) == {"ada": "80.0", "bo": "100.0", "cy": "80.0", "di": "100.0"}
    assert "di" in course.run("final").stderr
    course.run("accommodate", "ada", 2)
    course.run("extend", "interest", "cy", 1)
    assert grades(course) == {"ada": "100.0", "bo": "100.0", "cy": "90.0", "di": "100.0"}
    course.edit("roster.csv", "bo,Bo B,Thu", "bo,Bo B,Mon")
    course.run("accommodate", "ada", "--remove")
    assert grades(course) == {"ada": "80.0", "bo": "80.0", "cy": "90.0", "di": "100.0"}


def test_results_wait_for_the_student_with_extra_days(course):
    set_up(course, BY_SECTION.replace("due:", "cutoff:"), "show_results: after_deadline")
    with open_staff("ta", write=True, root=course.path) as staff:
        (assignment,) = staff.course.assignments
        staff.accommodate("bo", 3, "")
        timeline = staff.term.book(assignment).timeline
        assert [timeline.results_are_out(datetime(2026, 5, day, tzinfo=UTC)) for day in (16, 19)] == [False, True]


def test_the_better_mark_counts_up_to_the_cap(course):
    set_up(course, WITH_RESIT)
    hand_in(course, "interest", "2026-05-10 12:00", ["ada", "di"], ["bo"])
    assert grades(course) == {"ada": "100.0", "bo": "10.0", "cy": "0.0", "di": "100.0"}
    hand_in(course, "again", "2026-06-30 12:00", ["bo", "cy"], ["ada"])
    assert grades(course) == {"ada": "100.0", "bo": "80.0", "cy": "80.0", "di": "100.0"}
    assert all(word in course.run("explain", "bo").stdout for word in ("again", "80%", "8 of 10"))
    assert [table(course, "export")[student]["again"] for student in ("ada", "bo", "di")] == ["1", "8", ""]
    assert table(course, "export", "again", "--format", "canvas")["Bo B"]["Resit"] == "8"
    assert "80%" in course.read("grades/feedback/again/bo.html")
    first, resit = (Solution.read(load_course(course.path), name) for name in ("interest", "again"))
    assert resit.seed != first.seed and resit.config.limits == first.config.limits and resit.work == first.work


def test_the_points_so_far_of_a_resit_are_capped(course):
    set_up(course, WITH_RESIT.replace("limits:", "questions: [{id: style, title: Style, rubric: {Clear: 1}}], limits:"))
    hand_in(course, "again", "2026-06-30 12:00", ["bo"], ["ada"])
    with open_staff(root=course.path) as staff:
        marks = staff.term.marks(staff.course.assignment("again"))
    assert [(marks[student].score, marks[student].so_far) for student in ("ada", "bo")] == [(None, 1), (None, 8.8)]
    assert all(words in course.read("grades/feedback/again/bo.html") for words in ("8.8 <span>/ 11 so far", "80%"))


def test_a_resits_cap_is_not_taken_for_lateness(course):
    set_up(course, WITH_RESIT)
    hand_in(course, "again", "2026-06-30 12:00", ["bo"])
    with open_staff(root=course.path) as staff:
        standings = Standings(staff.term, staff.course.assignment("again"), "bo")
        on_time, late = (standings.of_upload(datetime(2026, 7, day, 12, tzinfo=UTC)) for day in (1, 4))
    assert (on_time.cost, on_time.lowers) == (Cost(), False)
    assert (late.cost, late.lowers) == (Cost(is_late=True, percent=30, points=3), True)


@pytest.mark.slow
def test_a_resit_is_released_with_its_originals_file_and_its_own_id(course):
    set_up(course, WITH_RESIT)
    course.run("release")
    (bundle,) = course.path.glob("*/again.zip")
    assert {"again/interest.py", "again/interest.ipynb"} <= set(zipfile.ZipFile(bundle).namelist())
    assert '"id": "again"' in course.read("assignments/again/checker.json")


def test_no_solutions_are_published_while_a_resit_is_open(course):
    set_up(course, WITH_RESIT.replace("2026-07-01", "2099-07-01"))
    assert "again" in course.refusal("solutions", "interest")


@pytest.mark.parametrize(
    ("old", "new", "word"),
    [
        ("resit_of: interest", "resit_of: intrest", "interest"),
        ("resit_of: interest", "resit_of: again", "resat"),
        ("resit_of: interest", "graded: true", "cap"),
        ("cap: 80", "cap: 180", "cap"),
        ("cap: 80", "limits: {seconds: 9}", "limits"),
        ("due: 2026-07-01", "due: {Mon: soon}", "soon"),
        ("due: 2026-07-01", "due: {Mon: 2026-07-01, Thu: 2026-07-09}, cutoff: 2026-07-05", "cut-off"),
    ],
)
def test_a_slip_in_the_settings_is_named_once(course, old, new, word):
    set_up(course, WITH_RESIT.replace(old, new))
    with pytest.raises(UserError, match=rf"^course\.yml, line 5: [^\n]*{word}[^\n]*$"):
        load_course(course.path, need_solutions=False)


EXAM = "final: {categories: {work: {weight: 1}, exam: {weight: 1, file: exam.csv, max: 10}}}"


def test_next_year_starts_afresh_and_the_archive_still_opens(course):
    set_up(course, BY_SECTION, f"{LATE}\n{EXAM}")
    course.write({"exam.csv": "id,exam\nada,10\n"})
    hand_in(course, "interest", "2026-05-10 12:00", ["ada"])
    course.run("publish", "interest")
    course.run("next-year")
    new = load_course(course.path)
    assert [str(due) for due in new.assignments[0].due_by_section.values()] == [
        "2027-05-10 23:59:00",
        "2027-05-13 23:59:00",
    ]
    assert new.seed != "4711" and "# secret" in course.read("course.yml")
    assert grades(course)["ada"] == "" and not (course / "exam.csv").exists()
    assert grades(type(course)(course / "archive/2026"))["ada"] == "100.0"
    before = course.read("course.yml")
    course.refusal("next-year")
    assert course.read("course.yml") == before


@pytest.mark.parametrize("date", ["2027-05-1", "2026-11-1"], ids=["a year", "a semester"])
def test_new_dates_over_an_old_gradebook_are_stopped(course, date):
    set_up(course, BY_SECTION)
    hand_in(course, "interest", "2026-05-10 12:00", ["ada"])
    course.edit("course.yml", "2026-05-1", "2026-06-1")
    assert grades(course)["ada"] == "100.0"
    course.edit("course.yml", "2026-06-1", date)
    for command in (
        ["final"],
        ["export"],
        ["links", "http://localhost"],
        ["grade", "interest", "in-interest-2026-05-10"],
    ):
        assert "next-year" in course.refusal(*command)
    settings = load_course(course.path)
    if date.startswith("2027"):
        course.run("next-year")
        assert load_course(course.path).assignments == settings.assignments and grades(course)["ada"] == ""
        assert grades(type(course)(course / "archive/2026")) == {"ada": "100.0", "bo": "0.0", "cy": "0.0", "di": "0.0"}
    else:
        course.run("same-year")
        assert grades(course)["ada"] == "100.0"


def test_the_first_due_date_is_the_first_sections_on_the_courses_clock(course):
    set_up(course, BY_SECTION.replace("2026-05-11 23:59", "2026-05-11T23:59:00+02:00"), "timezone: Europe/Amsterdam")
    hand_in(course, "interest", "2026-05-10 12:00", ["ada"])
    course.run("next-year", "--first-due", "2027-12-06")
    dates = load_course(course.path).assignments[0].due_by_section
    assert [str(date) for date in dates.values()] == ["2027-12-06 23:59:00", "2027-12-09 23:59:00"]


def test_what_happens_to_one_member_leaves_the_others_as_they_were(course):
    resit = "{id: again, title: R, resit_of: interest, groups: Team, due: 2026-07-01}"
    set_up(course, f"{BY_SECTION.replace('title: I', 'title: I, groups: Team')}, {resit}")
    course.write({"roster.csv": "id,section,team\nada,Mon,A\nbo,Mon,A\ncy,Mon,A\n"})
    hand_in(course, "interest", "2026-05-13 12:00", ["ada"])
    course.run("excuse", "interest", "bo")
    hand_in(course, "again", "2026-06-30 12:00", wrong=["ada"])
    course.edit("roster.csv", "cy,Mon,A\n", "")
    assert {student: grade for student, grade in grades(course).items() if student != "cy"} == {"ada": "80.0", "bo": ""}
    with open_staff(root=course.path) as staff:
        upload = Standings(staff.term, staff.course.assignments[0], "bo").of_upload(datetime(2026, 5, 14, tzinfo=UTC))
    assert (upload.outcome, upload.other) == ("counts", 1)


@pytest.mark.parametrize(("resitting", "columns"), [(["ada"], ["I"]), (["ada", "bo"], ["I", "Resit"])])
def test_a_resit_costs_an_export_for_the_lms_no_row(course, resitting, columns):
    set_up(course, WITH_RESIT)
    hand_in(course, "interest", "2026-05-10 12:00", ["bo"], ["ada"])
    hand_in(course, "again", "2026-06-10 12:00", resitting)
    rows = table(course, "export", "--format", "moodle")
    assert {student: list(row)[1:] for student, row in rows.items()} == {"ada": columns, "bo": columns}
    assert list(table(course, "export", "again", "--format", "moodle")) == resitting
