import re
import zipfile
from dataclasses import replace
from datetime import datetime

import pytest

from autograder.gradebook.store import open_gradebook
from autograder.marks import term as marks
from autograder.workflows.courses import open_course
from autograder.workflows.handing_in import accept, visible_result

from .. import lms_samples as samples
from ..lms_samples import ADA, BO, CLASS, LMSS, OTHER_SAM, SAM, VISITOR, ZOE, HandIn

pytestmark = pytest.mark.slow

# The clocks go back in the night after the first due date.
SETTINGS = """
title: A small term
timezone: Europe/Amsterdam
roster: roster.csv
late: {penalty: 10, per: day, cutoff_days: 7}
assignments:
  - {id: week1, title: Week 1, due: 2025-10-25 23:59}
  - {id: week2, title: Week 2, due: 2025-11-06 23:59}
final:
  categories: {homework: {weight: 100}}
  scale: dutch
  decimals: 1
"""
# In each, nothing but a name joins Sam Lee's work to the roster.
ROSTERS = {
    "canvas": samples.plain_roster(),
    "moodle": samples.gradebook("moodle", people=[ADA, ZOE, replace(SAM, login="sam.lee"), BO, OTHER_SAM]),
    "brightspace": samples.gradebook("brightspace"),
    "blackboard": samples.plain_roster(),
}
LABELS = {"canvas": "leesam-4103", "moodle": SAM.email, "brightspace": "sam-lee-304103", "blackboard": "slee"}


class Term:
    def __init__(self, course, lms):
        self.course, self.lms = course, lms
        self.right = course.read("solutions/interest/interest.py")
        self.half_right = self.right.partition("def years_to_double")[0]
        checks = course.read("solutions/interest/test_interest.py")
        for week in ("week1", "week2"):
            course.write({f"solutions/{week}/{week}.py": self.right, f"solutions/{week}/test_{week}.py": checks})
        course.write({"course.yml": SETTINGS, "roster.csv": ROSTERS[lms], "export.csv": samples.gradebook(lms)})

    def grade(self, week, work, with_worksheet=True):
        hand_ins = [
            HandIn(person, {f"week{week}.py": code.encode()}, datetime.fromisoformat(time), is_late)
            for person, code, time, is_late in work
        ]
        worksheet = samples.worksheet(hand_ins, week, [*CLASS, VISITOR])
        self.course.write({"download.zip": samples.download(self.lms, hand_ins, week), "worksheet.csv": worksheet})
        options = ["--worksheet", "worksheet.csv"] if self.lms == "moodle" and with_worksheet else []
        done = self.course.run("grade", f"week{week}", "download.zip", "--jobs", 1, *options)
        return done.stdout + done.stderr

    def export(self, week):
        options = ["--template", "export.csv"] if self.lms in ("canvas", "blackboard") else []
        done = self.course.run("export", f"week{week}", "--format", self.lms, "--output", "import.csv", *options)
        grades = samples.grades_in(self.lms, (self.course / "import.csv").read_bytes(), week)
        return [grades.get(person.number) for person in CLASS], " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize("lms", LMSS)
def test_a_term_goes_from_the_download_to_final_grades(course, lms):
    term = Term(course, lms)
    said = term.grade(
        1,
        [
            (ADA, term.right, "2025-10-25 23:59", False),
            (ZOE, term.right, "2025-10-26 23:30", True),
            (SAM, term.right, "2025-10-24 09:05", False),
            (BO, term.half_right, "2025-10-25 00:10", False),
        ],
    )
    assert LABELS[lms] in said
    if lms == "canvas":
        assert term.export(1)[0][1] is None
        course.run("time", "week1", "Zoe van Muller", "2025-10-26 23:30")
    assert term.export(1)[0] == ["10", "9", None, None, "5"]
    course.run("match", LABELS[lms], SAM.number)
    grades, said = term.export(1)
    assert grades == ["10", "9", "10", None, "5"]
    assert "no grade for 1 student: 1 missing" in said

    course.run("extend", "week2", ADA.email, "2025-11-09 23:59", "--reason", "Ill")
    said = term.grade(
        2,
        [
            (ADA, term.right, "2025-11-08 12:00", True),
            (ZOE, term.right, "2025-11-06 12:00", False),
            (SAM, term.half_right, "2025-11-06 12:00", False),
            (BO, term.right, "2025-11-06 12:00", False),
            (VISITOR, term.right, "2025-11-06 12:00", False),
        ],
    )
    assert re.search("sitor.*not on the roster", said, re.IGNORECASE | re.DOTALL)
    if lms == "canvas":
        course.run("time", "week2", ADA.number, "2025-11-08 12:00")
    assert term.export(2)[0] == ["10", "10", "5", None, "10"]

    course.run("export", "week2", "--format", "feedback", "--output", "feedback.zip")
    with zipfile.ZipFile(course / "feedback.zip") as pages:
        own = {"canvas": "leesam_4103_", "moodle": "Sam Lee_6103_", "brightspace": "304103-"}.get(lms, SAM.number)
        (name,) = (name for name in pages.namelist() if name.startswith(own))
        assert b"Sam" in pages.read(name)

    # The visitor's upload could be the work of the one student who handed in nothing.
    held = [row["student"] for row in samples.rows_of(course.run("final").stdout.encode()) if not row["grade"]]
    assert held == [OTHER_SAM.number]
    course.run("dismiss", "week2", re.search(r"dismiss week2 (\S+)", said)[1])
    final = {row["student"]: row["grade"] for row in samples.rows_of(course.run("final").stdout.encode())}
    assert [float(final[person.number]) for person in CLASS] == [10, 9.6, 7.8, 1, 7.8]


def test_a_worksheet_given_afterwards_settles_times_and_namesakes(course):
    term = Term(course, "moodle")
    work = [(ZOE, term.right, "2025-10-26 23:30", True), (OTHER_SAM, term.right, "2025-10-25 12:00", False)]
    assert "sam-lee-5104" in term.grade(1, work, with_worksheet=False)
    term.grade(1, work)
    grades, remarks = term.export(1)[:2]
    assert grades == [None, "9", None, "10", None]
    assert "3 missing" in remarks


def test_correcting_a_match_moves_later_weeks_too(course):
    term = Term(course, "brightspace")
    term.grade(1, [(SAM, term.right, "2025-10-24 09:05", False)])
    course.run("match", LABELS["brightspace"], OTHER_SAM.number)
    term.grade(2, [(SAM, term.right, "2025-10-30 09:05", False)])
    course.run("match", LABELS["brightspace"], SAM.number)
    assert term.export(1)[0] == term.export(2)[0] == [None, None, "10", None, None]


def test_work_from_both_canvas_and_our_server_waits_for_a_choice(course):
    term = Term(course, "canvas")
    term.grade(1, [(ADA, term.right, "2025-10-25 12:00", False), (BO, term.right, "2025-10-25 12:00", False)])
    folder = open_course(course.path)
    settings = folder.course
    week = settings.assignment("week1")
    with open_gradebook(settings.grades) as gradebook:
        arrived = datetime.fromisoformat("2025-10-24T12:00Z")
        accept(marks.Term(folder, gradebook), week, ADA.number, "week1.py", term.half_right.encode(), arrived)
    course.run("regrade", "week1")
    assert term.export(1)[0][0] is None
    assert "autograder choose week1" in course.run("show", "week1", ADA.number).stdout
    course.run("choose", "week1", ADA.number, "1")
    assert term.export(1)[0][0] == "10"

    course.run("override", "week1", ADA.number, "9", "--reason", "oral exam")
    course.run("publish", "week1")
    with open_gradebook(settings.grades) as gradebook:
        own = marks.Term(folder, gradebook, only=ADA.number)
        assert [visible_result(own, week, ADA.number, a).score for a in own.book(week).attempts[ADA.number]] == [9, 5]
