"""An assignment with `graded: false` gives feedback, and counts for nothing."""

import json
import shutil

import pytest

from autograder.course.loading import load_course
from autograder.kit.errors import UserError
from autograder.marks.final import Finals
from autograder.reports.feedback import feedback_path
from autograder.reports.tables import finals_table
from autograder.workflows.appeals import appeal
from autograder.workflows.demo.folder import make_demo_course
from autograder.workflows.exports import LMS_FORMATS, export

from ..simulated_term import HALF, PDF, PENALTY, RIGHT, TOO_LATE

SETTINGS = f"title: Term\nseed: 1\nslip_days: 2\n{PENALTY}"
PRACTICE = "{id: interest, title: Interest, graded: false}"


def make_practice(term, settings="roster: roster.csv\n"):
    (term.path / "course.yml").write_text(f"{SETTINGS}{settings}assignments: [{PRACTICE}]\n")


def test_practice_is_never_late_missing_or_held(term):
    make_practice(term)
    summary = term.grade({"s1": HALF, "s2": PDF, "visitor": RIGHT}, TOO_LATE)
    marks = term.marks()
    assert term.scores() == {"s1": 5, "s2": None, "visitor": 10} and "s3" not in marks and not summary.absent
    assert {(m.state, m.hold, m.slip_days, m.penalty) for m in marks.values()} == {("practice", None, 0, 0)}
    with term.staff() as (staff, assignment):
        assert staff.term.mark(assignment, "s3").state == "practice"
        assert not list(staff.term.notices([assignment]))
        assert staff.term.results_are_out(assignment) and staff.term.examples_are_open(assignment)
        assert "report.pdf" in feedback_path(staff.course, assignment, "s2").read_text()
        results = json.loads(export(staff.term, [assignment], "json")[0])["assignments"][0]["results"]
        assert [(result["mark"]["state"], "hold" in result) for result in results] == [("practice", False)] * 3


@pytest.mark.parametrize("roster", ["roster: roster.csv\n", ""])
def test_final_grades_are_those_of_the_course_without_practice(term, roster):
    (term.path / "exam.csv").write_text("id,exam\ns1,80\ns2,60\ns3,70\n")
    categories = "{work: {weight: 1}, exam: {weight: 1, file: exam.csv, max: 100}}"
    make_practice(term, f"{roster}final: {{categories: {categories}}}\n")
    term.grade({"s1": HALF, "visitor": RIGHT})
    rows = term.do(lambda staff, _: finals_table(Finals(staff.term)))[1:]
    assert {row[0]: row[-4] for row in rows} == ({"s1": 80, "s2": 60, "s3": 70} if roster else {})


def test_earlier_decisions_lapse_and_new_ones_are_refused(term):
    term.grade({"s1": HALF}, TOO_LATE)
    term.do(lambda staff, a: (staff.override(a, "s1", 9, "why"), staff.excuse(a, "s2", True, "")))
    make_practice(term)
    assert term.scores() == {"s1": 5} and list(term.marks()) == ["s1"]
    for refused in (
        lambda staff, a: staff.override(a, "s1", 1, "why"),
        lambda staff, a: staff.excuse(a, "s1", True, ""),
        lambda staff, a: staff.extend(a, "s1", "3", ""),
        lambda staff, a: appeal(staff.term, a, "s1", "test_two_years", "Why?"),
        *(lambda staff, a, lms=lms: export(staff.term, [a], lms) for lms in LMS_FORMATS),
    ):
        with pytest.raises(UserError, match="practice|no due date"):
            term.do(refused)


def test_exports_leave_practice_out_unless_it_is_named(course):
    course.write({"course.yml": f"{SETTINGS}assignments: [{PRACTICE}, {{id: real, title: Real}}]"})
    assert course.run("export").stdout.split() == ["student,name,email,real"]
    assert course.run("export", "interest").stdout.split() == ["student,name,email,interest"]


@pytest.mark.parametrize("key", ["due: 2020-01-01", "cutoff: 2020-01-01", "late: {}", "category: a", "lms_column: A"])
def test_practice_cannot_have_the_settings_of_a_grade(course, key):
    course.write({"course.yml": f"title: T\nassignments:\n- id: interest\n  title: I\n  graded: false\n  {key}\n"})
    with pytest.raises(UserError, match=f"line 6.*`{key.partition(':')[0]}`"):
        load_course(course.path)


def test_practice_needs_no_category(course):
    graded = "{id: a, title: A, category: x}, {id: b, title: B, category: y}"
    final = "final: {categories: {x: {weight: 1}, y: {weight: 1}}}"
    course.write({"course.yml": f"title: T\n{final}\nassignments: [{PRACTICE}, {graded}]"})
    assert [a.id for a in load_course(course.path, need_solutions=False).graded_assignments] == ["a", "b"]


def test_the_demo_leaves_practice_out(course):
    shutil.copytree(course / "solutions/interest", course / "solutions/drill")
    (course / "solutions/drill/interest.py").rename(course / "solutions/drill/drill.py")
    course.write({"course.yml": f"{SETTINGS}assignments: [{PRACTICE}, {{id: drill, title: Drill}}]"})
    assert [assignment.id for assignment in make_demo_course(load_course(course.path)).assignments] == ["drill"]
