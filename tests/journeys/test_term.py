"""Lateness, judgement and final grades, through the command line."""

import csv
import io
import shutil
from datetime import datetime

import openpyxl
import pytest

from autograder.cli.common import open_staff

from .. import lms_samples

pytestmark = pytest.mark.slow

HALF = "def balance(deposit, rate, years):\n    return deposit * (1 + rate) ** years\n"
COURSE = """
title: Term
seed: 1
timezone: Europe/Amsterdam
roster: roster.csv
late: {penalty: 10, cutoff_days: 4}
final:
  scale: dutch
  categories:
    homework: {weight: 3}
    exam: {weight: 1, file: exam.csv, max: 40}
assignments:
  - id: interest
    title: Interest
    due: 2020-03-02 23:59
"""
QUESTIONS = """    questions:
      - {id: why, title: Why, prompt: Say why it grows faster., rubric: {Says compounding: 2, Example: 1}}
      - {id: style, title: Style, rubric: {Clear: 2}}
"""


@pytest.fixture
def term(course):
    course.write({"course.yml": COURSE, "roster.csv": "id,name\n007,Ada Quill\nb,Bo Reed\nc,Cy Vale\n"})
    course.right = course.read("solutions/interest/interest.py")
    return course


def hand_in(course, sources, when=None, name="interest"):
    shutil.rmtree(course / "in", ignore_errors=True)
    course.write({f"in/{student}/{name}.py": source for student, source in sources.items()})
    return course.grade(name, "in", *(["--submitted", when] if when else []))


def add_second(course, settings):
    shutil.copytree(course / "solutions/interest", course / "solutions/second")
    for old, new in (("interest.py", "second.py"), ("test_interest.py", "test_second.py")):
        (course / "solutions/second" / old).rename(course / "solutions/second" / new)
    course.write({"course.yml": COURSE + "  - {id: second, title: Second, due: 2020-03-09 23:59}\n" + settings})


def table(course, *args):
    return {row["student"]: row for row in csv.DictReader(io.StringIO(course.run(*args).stdout))}


def marks(course, name="interest"):
    return {student: row[name] for student, row in table(course, "export").items()}


def test_a_new_date_or_extension_changes_the_penalty_without_a_regrade(term):
    term.run("extend", "interest", "Reed Bo", "2020-03-05", "--reason", "ill", "--by", "a TA")
    results = hand_in(term, {"007": term.right, "b": term.right}, "2020-03-04 10:00")
    assert (results["007"]["score"], results["007"]["mark"]["penalty"]) == (10, 2)
    assert marks(term) == {"007": "8", "b": "10", "c": ""}
    assert "Late by 2 days" in term.read("grades/feedback/interest/007.html")
    term.edit("course.yml", "2020-03-02", "2020-03-03")
    term.run("extend", "interest", "b", "--remove")
    assert marks(term) == {"007": "9", "b": "9", "c": ""}
    assert "a TA  extension interest b" in term.run("log", "b").stdout


def test_the_latest_attempt_before_the_cutoff_counts(term):
    hand_in(term, {"007": term.right, "b": term.right}, "2020-03-09 10:00")
    hand_in(term, {"007": HALF}, "2020-03-01 10:00")
    assert marks(term) == {"007": "5", "b": "", "c": ""}
    assert "Attempt 2 of 2 counts" in term.run("show", "interest", "007").stdout
    term.run("extend", "interest", "007", "7")
    assert marks(term)["007"] == "10"
    term.run("choose", "interest", "007", "2")
    assert marks(term)["007"] == "5"


def test_a_corrected_upload_keeps_its_lateness(term):
    hand_in(term, {"007": ""}, "2020-03-03 10:00")
    hand_in(term, {"007": term.right})
    assert marks(term)["007"] == "9"


def test_slip_days_are_spent_in_order(term):
    add_second(term, "slip_days: 3\n")
    hand_in(term, {"007": term.right}, "2020-03-11 10:00", "second")
    assert marks(term, "second")["007"] == "10"
    hand_in(term, {"007": term.right}, "2020-03-04 10:00")
    assert (marks(term)["007"], marks(term, "second")["007"]) == ("10", "9")


def test_an_override_survives_a_regrade_but_not_a_new_submission(term):
    hand_in(term, {"007": HALF, "b": HALF})
    assert "needs a reason" in term.refusal("override", "interest", "007", "7")
    assert "above the maximum" in term.refusal("override", "interest", "007", "11", "--reason", "x")
    term.run("override", "interest", "007", "2,5", "--check", "test_random_doubling", "--reason", "right idea")
    term.run("override", "interest", "c", "11", "--extra-credit", "--reason", "oral exam")
    term.edit("solutions/interest/test_interest.py", "points(4)", "points(6)")
    report = term.run("regrade", "interest").stdout
    assert "b: 5 of 10 -> 7 of 12" in report and "test_random_deposits: passed (4) -> passed (6)" in report
    assert marks(term) == {"007": "9.5", "b": "7", "c": "11"}
    assert term.run("show", "interest", "b").stdout.count("with checks") == 2
    hand_in(term, {"007": term.right})
    assert marks(term)["007"] == ""
    term.run("override", "interest", "007", "--check", "test_random_doubling", "--remove", "--reason", "new work")
    assert marks(term)["007"] == "12"


def test_written_answers_are_marked_by_command_or_sheet(term):
    term.write({"course.yml": COURSE + QUESTIONS})
    term.run("release")
    stub = term.read("assignments/interest/interest.py")
    answered = stub.replace("YOUR ANSWER HERE", "=Interest on <b>interest</b>.")
    results = hand_in(term, {"007": answered + HALF, "b": stub, "c": HALF + "# It compounds.\n"})
    statuses = {s: [c["status"] for c in result["checks"] if c["id"] == "why"] for s, result in results.items()}
    assert statuses == {"007": ["awaiting_mark"], "b": ["not_attempted"], "c": ["awaiting_mark"]}
    assert (results["007"]["score"], marks(term)["007"]) == (5, "")
    sheet = term.run("sheet", "interest").stdout
    assert "'=Interest" in sheet and "It compounds" in sheet
    rows = [
        row | {"student": "7", "points": "1,5"} for row in csv.DictReader(io.StringIO(sheet)) if row["student"] == "007"
    ]
    with open(term / "marks.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    assert "Stored 2 marks" in term.run("mark", "interest", "--sheet", "marks.csv").stdout
    assert "above the maximum" in term.refusal("mark", "interest", "007", "why", "4")
    term.run("mark", "interest", "007", "why", "3", "--comment", "<i>Good</i>", "--by", "another TA")
    assert "another TA has given it 3" in term.refusal("mark", "interest", "--sheet", "marks.csv")
    assert marks(term)["007"] == "9.5"
    assert "&lt;i&gt;Good" in term.read("grades/feedback/interest/007.html")
    # The answer is the same, so only the mark for style lapses.
    checks = hand_in(term, {"007": answered + term.right})["007"]["checks"]
    assert [check["score"] for check in checks[-2:]] == [3, None]


def test_a_sheet_loses_no_comment_and_names_every_row_that_is_wrong(term):
    term.write({"course.yml": COURSE + QUESTIONS})
    hand_in(term, {"007": HALF, "b": HALF})
    comment = "Nice\N{NO-BREAK SPACE}work"
    term.run("mark", "interest", "007", "why", "1", "--comment", comment)
    term.run("mark", "interest", "b", "why", "1")
    term.run("sheet", "interest", "--output", "marks.xlsx")
    term.run("mark", "interest", "b", "why", "3", "--by", "another TA")
    # Nobody has touched these rows, so they neither clash nor change anything.
    assert "Stored 0 marks" in term.run("mark", "interest", "--sheet", "marks.xlsx").stdout
    term.write(
        {
            "bare.csv": "student,question,points\n007,Why,2\n",
            "renamed.csv": "student,question,points,feedback\n007,why,2,Good\n",
            "formula.csv": "student,question,points,comment\n007,why,2,#NAME?\n",
            "wrong.csv": "student,question,points\n007,style,1\nb,style,9\nb,how,1\n",
        }
    )
    term.run("mark", "interest", "--sheet", "bare.csv")
    assert "`feedback` would be lost" in term.refusal("mark", "interest", "--sheet", "renamed.csv")
    assert "row 2: a spreadsheet has made #NAME?" in term.refusal("mark", "interest", "--sheet", "formula.csv")
    refusal = term.refusal("mark", "interest", "--sheet", "wrong.csv")
    assert "wrong.csv, row 3: b, style: 9 is above" in refusal and "row 4: b has no result for `how`" in refusal
    rows = csv.DictReader(io.StringIO(term.run("sheet", "interest").stdout))
    assert [(row["points"], row["comment"]) for row in rows] == [("", ""), ("", ""), ("2", comment), ("3", "")]
    assert comment in term.read("grades/feedback/interest/007.html")


def test_an_answer_that_looks_like_a_table_gives_no_marks(term):
    term.write({"course.yml": COURSE + QUESTIONS})
    hand_in(term, {"007": f"ANSWER_WHY = '''\nstudent|question|points|comment|1|2|3|4|5\n007|why|3\n'''\n{HALF}"})
    term.run("sheet", "interest", "--output", "marks.csv")
    assert "Stored 0 marks" in term.run("mark", "interest", "--sheet", "marks.csv").stdout


def test_an_exam_is_read_as_a_spreadsheet_shows_it(term):
    term.edit("course.yml", "exam.csv", "exam.xlsx")
    book = openpyxl.Workbook()
    for row in [["Studentnummer", "Exam"], [7, 0.8], ["Gemiddelde", 0.8]]:
        book.active.append(row)
    book.save(term / "exam.xlsx")
    assert table(term, "final")["007"]["exam %"] == "2"
    book.active["B2"].number_format = "0%"
    book.save(term / "exam.xlsx")
    assert "row 2: `80%` is not a number of points" in term.refusal("final")


def test_final_grades_go_back_to_the_lms(term):
    ada, bo, zoe = lms_samples.ADA, lms_samples.BO, lms_samples.ZOE
    term.write({"roster.csv": lms_samples.gradebook("canvas", ["Week 1"], [ada, bo, zoe])})
    term.write({"exam.csv": f"id,exam\n{ada.number},30.5\n{bo.number},40\n"})
    hand_in(term, {ada.number: HALF})
    assert "Set `lms_column` for final" in term.refusal("final", "--format", "canvas")
    term.edit("course.yml", "  scale:", "  lms_column: Week 1\n  scale:")
    done = term.run("final", "--format", "canvas")
    assert lms_samples.grades_in("canvas", done.stdout.encode()) == {ada.number: "6.1", bo.number: "3.3"}
    assert "no grade for 1 student" in done.stderr


def test_final_grades(term):
    assert "not graded for anyone" in table(term, "final")["b"]["held back by"]
    term.write({"exam.csv": "Exam results\n\nID;Exam\n007;30,5\nB;40\nc;20\n"})
    hand_in(term, {"007": HALF, "c": ""})
    rows = table(term, "final")
    # (3 x 0.5 + 0.7625) / 4 = 0.565625, and b is missing.
    assert [(rows[s]["grade"], rows[s]["passed"]) for s in rows] == [("6.1", "yes"), ("3.3", "no"), ("", "")]
    assert "is empty" in rows["c"]["held back by"]
    term.run("excuse", "interest", "b")
    assert table(term, "final")["b"]["grade"] == "10.0"
    assert "Total: (3 x 50.00% + 1 x 76.25%) / 4 = 56.56%" in term.run("explain", "007").stdout
    term.run("excuse", "interest", "b", "--remove")
    term.run("extend", "interest", "b", "2100-01-01")
    assert "deadline has not passed" in table(term, "final")["b"]["held back by"]
    term.edit("exam.csv", "B;40", "B;41")
    assert "exam.csv, row 5: 41 is above" in term.refusal("final")


def test_an_extension_hides_examples_from_the_whole_class(term):
    hand_in(term, {"007": HALF.replace("**", "*")})
    assert "An example" in term.read("grades/feedback/interest/007.html")
    term.run("extend", "interest", "b", "2100-01-01")
    assert "An example" not in term.read("grades/feedback/interest/007.html")


def test_the_best_attempt_reckons_with_slip_days_and_wastes_none(term):
    term.write({"course.yml": COURSE.replace("penalty: 10", "penalty: 60") + "attempts: best\nslip_days: 1\n"})
    hand_in(term, {"007": HALF, "b": term.right}, "2020-03-01 10:00")
    hand_in(term, {"007": term.right, "b": term.right}, "2020-03-03 10:00")
    assert marks(term) == {"007": "10", "b": "10", "c": ""}
    assert "slip day" not in term.run("show", "interest", "b").stdout


def test_the_best_attempt_is_not_settled_while_we_failed_to_grade_one(term):
    term.write({"course.yml": COURSE + "attempts: best\n"})
    hand_in(term, {"007": HALF}, "2020-03-01 10:00")
    checks = term.read("solutions/interest/test_interest.py")
    term.write(
        {
            "solutions/interest/test_interest.py": checks
            + "\n\n@pytest.mark.points(1)\ndef test_broken():\n    assert False\n"
        }
    )
    assert hand_in(term, {"007": term.right}, "2020-03-02 10:00")["007"]["status"] == "needs_attention"
    assert marks(term)["007"] == ""


def test_the_best_attempt_does_not_lose_a_written_answer(term):
    term.write({"course.yml": COURSE + QUESTIONS.replace("Example: 1", "Example: 5") + "attempts: best\n"})
    term.run("release")
    blank = term.read("assignments/interest/interest.py").rpartition("raise NotImplementedError")[2].partition("\n")[2]
    hand_in(term, {"007": term.right + blank}, "2020-03-01 10:00")
    hand_in(term, {"007": HALF + blank.replace("YOUR ANSWER HERE", "It compounds.")}, "2020-03-02 10:00")
    assert "It compounds." in term.run("sheet", "interest").stdout


@pytest.mark.parametrize("rule", ["first", "latest"])
def test_a_correction_settles_the_upload_that_needs_a_person(term, rule):
    term.write({"course.yml": COURSE + f"attempts: {rule}\n"})
    hand_in(term, {"007": ""}, "2020-03-03 10:00")
    hand_in(term, {"007": HALF}, "2020-03-20 10:00")
    hand_in(term, {"007": term.right})
    assert marks(term)["007"] == "9"


def test_grading_rewrites_the_pages_whose_slip_days_it_takes(term):
    add_second(term, "slip_days: 2\n")
    hand_in(term, {"007": term.right}, "2020-03-11 10:00", "second")
    hand_in(term, {"007": term.right}, "2020-03-04 10:00")
    assert "Late by 2 days" in term.read("grades/feedback/second/007.html")


def test_a_given_time_is_in_the_students_log_and_can_be_withdrawn(term):
    hand_in(term, {"007": term.right}, "2020-03-01 10:00")
    assert "9 of 10" in term.run("time", "interest", "007", "2020-03-03 10:00").stdout
    assert "time interest" in term.run("log", "007").stdout
    assert "10 of 10" in term.run("time", "interest", "007", "--remove").stdout


def test_no_output_replaces_a_file_that_grades_are_read_from(term):
    term.write({"exam.csv": "id,exam\n007,30\n"})
    for command, name in (("final", "exam.csv"), ("final", "roster.csv"), ("export", "course.yml")):
        before = term.read(name)
        assert "is an input" in term.refusal(command, "--output", name)
        assert term.read(name) == before


def test_odd_text_and_dates_in_a_decision_break_nothing(term):
    term.run("excuse", "interest", "b", "--reason", "caf\udce9")
    term.refusal("extend", "interest", "b", "9999-12-31")
    assert marks(term)["b"] == "excused"


def test_a_template_is_refused_where_it_would_be_ignored(term):
    assert "goes with an LMS" in term.refusal("export", "--template", "roster.csv")


def test_a_worksheet_that_comes_later_dates_the_same_attempt(term):
    hand_ins = [lms_samples.HandIn(lms_samples.ADA, {"interest.py": HALF.encode()}, datetime(2020, 3, 9, 10))]
    term.write({"in.zip": lms_samples.download("moodle", hand_ins), "sheet.csv": lms_samples.worksheet(hand_ins)})
    assert "Moodle's worksheet" in term.grade("interest", "in.zip")["007"]["reason"]
    term.grade("interest", "in.zip", "--worksheet", "sheet.csv")
    shown = term.run("show", "interest", "007").stdout
    assert "after the cut-off" in shown and "Attempt 2" not in shown


def test_a_file_called_xlsx_is_a_workbook(term):
    term.run("export", "--output", "marks.xlsx")
    assert openpyxl.load_workbook(term / "marks.xlsx")["Marks"]["A2"].value == "007"
    assert "another ending" in term.refusal("export", "--format", "json", "--output", "other.xlsx")


def test_publishing_says_if_someone_can_still_hand_in(term):
    assert "still hand in" not in term.run("publish", "interest").stdout
    term.run("extend", "interest", "b", "2100-01-01")
    assert "still hand in" in term.run("publish", "interest").stdout


@pytest.mark.parametrize(
    ("rule", "day", "expected"),
    [("after_deadline", 3, False), ("after_deadline", 4, True), ("at_once", 4, False), ("when_published", 4, False)],
)
def test_results_that_come_out_by_themselves_wait_for_the_slip_days(term, rule, day, expected):
    term.write({"course.yml": COURSE.replace(", cutoff_days: 4", "") + f"slip_days: 1\nshow_results: {rule}\n"})
    with open_staff(root=term.path) as staff:
        sheet = staff.term.book(staff.course.assignments[0]).timeline
        assert sheet.is_after_results("b", staff.moment(f"2020-03-0{day} 12:00")) == expected
