"""Steps that come twice, out of order or after an edit."""

import shutil
import sqlite3
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

from autograder.gradebook.access import Access
from autograder.gradebook.backup import restore
from autograder.gradebook.decisions import REGRADE
from autograder.kit.errors import UserError
from autograder.workflows import links, ownership
from autograder.workflows.handing_in import accept
from autograder.workflows.marking import GivenMark, give_marks

from ..simulated_term import EARLY, HALF, LATE, ON_TIME, PDF, PENALTY, RIGHT, TOO_LATE

EXAM = 'final: {{categories: {{exam: {{weight: 1, file: exam.csv, column: "{}", max: 100}}}}}}\n'
WORKSHEET = """Identifier,Full name,Email address,Status,Grade,Last modified (submission),Last modified (grade)
Participant 7,Adeline Q,ada@example.org,Submitted,,"4 March 2020, 12:00 PM",-
"""


def test_an_edit_after_the_release_changes_no_mark(new_term):
    term = new_term(style=True)
    stub = term.release()
    term.grade({"s1": stub | {"mine.py": RIGHT.encode()}, "s2": HALF}, ON_TIME)
    term.do(lambda staff, a: give_marks(staff, a, [GivenMark(s, "style", 2, "") for s in ("s1", "s2")]))
    term.edit("", "such as 0.05", "like 0.05")
    assert term.notices() == []
    term.edit("", "def balance(", "import math\ndef balance(")
    term.release()
    assert term.regrade() == []
    assert term.scores() == {"s1": 12, "s2": 7}


def test_a_release_from_another_machine_is_kept_when_it_is_replaced(term):
    first = term.release()
    (term.path / "grades/gradebook.sqlite").unlink()
    term.edit("", "such as 0.05", "like 0.05")
    second = term.release()
    assert term.do(lambda staff, a: [r.starter for r in staff.gradebook.releases(a.id)]) == [first, second]


def test_new_checks_are_announced_and_then_regrade_the_whole_class(term):
    term.grade({"s1": RIGHT, "s2": HALF}, ON_TIME)
    term.edit("test_", "points(3)", "points(13)")
    assert term.notices() == ["checks_changed"]
    assert [step.code for step in term.marks()["s1"].steps] == ["checks_changed"]
    changes = {change.mark.student: change.scores for change in term.grade({"s3": HALF}, ON_TIME).changes}
    assert [(s, c.before, c.after) for s, c in changes.items()] == [
        ("s1", (10, 10), (20, 20)),
        ("s2", (5, 10), (5, 20)),
    ]
    assert term.do(lambda staff, _: {d.filed_under: d.value for d in staff.term.log() if d.kind is REGRADE}) == changes
    assert ({mark.max_score for mark in term.marks().values()}, term.notices()) == ({20}, [])


def test_a_regrade_that_is_interrupted_mixes_no_maxima(term):
    term.grade({"s1": RIGHT, "s2": HALF}, ON_TIME)
    term.edit("test_", "points(3)", "points(13)")

    def stop():
        raise KeyboardInterrupt

    usual, term.options = term.options, replace(term.options, progress=lambda total: nullcontext(stop))
    with pytest.raises(KeyboardInterrupt):
        term.regrade()
    assert list(term.holds().values()) == ["outdated"]
    assert {mark.max_score for mark in term.marks().values()} == {20}
    term.options = usual
    term.regrade()
    assert term.do(lambda staff, _: sorted(d.filed_under for d in staff.term.log() if d.kind is REGRADE)) == [
        "s1",
        "s2",
    ]


def test_an_override_for_full_marks_is_asked_about_when_the_maximum_grows(term):
    term.grade({"s1": HALF, "s2": HALF}, ON_TIME)
    for student, points in (("s1", 10), ("s2", 7), ("s3", 10)):
        term.do(lambda staff, a, s=student, p=points: staff.override(a, s, p, "oral exam"))
    term.edit("test_", "points(3)", "points(13)")
    assert [change.mark.student for change in term.regrade()] == ["s1", "s2", "s3"]
    assert term.scores() == {"s1": 10, "s2": 7, "s3": 10}
    assert term.finals() == {"s1": "", "s2": "35.0", "s3": ""}


def test_decisions_follow_a_match_there_and_back(new_term):
    term = new_term(style=True)
    term.grade({"annie": RIGHT}, LATE)
    term.do(lambda staff, a: staff.extend(a, "annie", "5", "ill"))
    term.do(lambda staff, a: staff.override(a, "annie", 1, "copied", "test_random_deposits"))
    term.do(lambda staff, a: ownership.match(staff, "annie", "s2"))
    term.do(lambda staff, a: give_marks(staff, a, [GivenMark("s2", "style", 1, "")]))
    assert term.scores() == {"s2": 8}
    assert len(term.do(lambda staff, _: staff.term.log("s2"))) == 5
    term.do(lambda staff, a: ownership.unmatch(staff, "annie"))
    assert (term.scores(), term.holds()["annie"]) == ({"annie": 8}, "unclaimed")
    term.do(lambda staff, a: ownership.match(staff, "annie", "s1"))
    assert term.scores() == {"s1": 8}


def test_a_general_label_is_matched_once_and_a_personal_one_is_remembered(term):
    first = term.batch({"homework": RIGHT, "cyvale2": HALF})
    term.grade(first, ON_TIME)
    assert not term.do(lambda staff, a: ownership.match(staff, "homework", "s1"))
    assert term.do(lambda staff, a: ownership.match(staff, "cyvale2", "s3"))
    term.grade({"homework": HALF, "cyvale2": RIGHT}, ON_TIME)
    term.grade(first, ON_TIME)
    assert term.scores() == {"s1": 10, "s3": 10, "homework-2": 5}


def test_work_decisions_and_links_follow_a_new_id(term):
    term.grade({"s1": RIGHT, "s2": HALF}, LATE)
    term.do(lambda staff, a: staff.extend(a, "s1", "5", "ill"))
    link = term.do(lambda staff, _: links.issue_links(staff, ["s1"], False, "https://example.org"))[1][-1]
    term.ids |= {"ada": "s2", "bo": "n2"}
    term.write_settings()
    assert term.scores() == {"s2": 10, "n2": 3}
    login = term.do(lambda staff, _: Access(staff.gradebook.db).by_link(link.partition("#")[2]))
    assert term.do(lambda staff, _: staff.term.people.identities.enrolled(login.id)) == "s2"


def test_a_new_id_that_nothing_but_the_name_joins_to_the_old_needs_a_person(term):
    (term.path / "roster.csv").write_text("id,name\ns1,Ada Quill\ns2,Bo Reed\ns3,Cy Vale\n")
    term.grade({"s1": RIGHT, "s3": RIGHT}, ON_TIME)
    (term.path / "roster.csv").write_text("id,name\nn1,Ada Quill\ns2,Bo Reed\n")
    assert term.holds() == {"n1": "may_own", "s1": "namesake"}
    assert term.finals() == {"n1": "", "s2": "0.0"}
    term.do(lambda staff, a: ownership.match(staff, "s1", "n1"))
    assert term.finals() == {"n1": "100.0", "s2": "0.0"}


def test_a_folder_may_be_named_by_email_or_name_unless_two_fit(term):
    with (term.path / "roster.csv").open("a") as roster:
        roster.write("s4,Cy Vale,\n")
    term.grade({"ADA@example.org": RIGHT, "reed_bo": HALF, "Cy Vale": RIGHT}, ON_TIME)
    assert term.scores() == {"s1": 10, "s2": 5, "Cy Vale": None}
    assert term.holds() == {"Cy Vale": "namesake", "s3": "may_own", "s4": "may_own"}


@pytest.mark.parametrize("file", ["interest.py", "interest/interest.py", "week 1/interest.py", "mine.py", "s1.py"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_one_students_own_folder_or_zip_is_graded_as_theirs(term, file, is_zipped):
    own = term.batch({"s1": {file: RIGHT.encode(), "notes.txt": b"Sorry that it is late."}}) / "s1"
    term.grade(Path(shutil.make_archive(own, "zip", own)) if is_zipped else own, ON_TIME)
    assert (term.scores(), term.holds()) == ({"s1": 10}, {})


@pytest.mark.parametrize("folder", ["", "econ/"])
def test_one_students_own_folder_of_several_files_is_the_upload_that_the_whole_batch_has(term, folder):
    batch = term.batch({"s1": {f"{folder}mine.py": RIGHT.encode(), f"{folder}__init__.py": b""}})
    term.grade(batch / "s1", ON_TIME)
    assert (term.scores(), term.holds()) == ({"s1": 10}, {})
    term.grade(batch, ON_TIME)
    assert term.marks()["s1"].attempt.number == 1


def test_one_folder_whose_name_fits_nobody_is_kept_under_that_name(term):
    term.grade(term.batch({"annie": RIGHT}) / "annie", ON_TIME)
    assert term.scores() == {"annie": 10}


def test_a_batch_that_happens_to_have_a_students_name_is_still_split(term):
    uploads = {"s2/interest.py": HALF.encode(), "interest.py": RIGHT.encode()}
    term.grade(term.batch({"s1": uploads}) / "s1", ON_TIME)
    assert term.scores() == {"s2": 5, "interest": None}


def test_nobody_gets_a_final_zero_while_work_is_unclaimed(term):
    term.grade({"s1": HALF, "s2": term.release(), "mystery": RIGHT}, ON_TIME)
    assert (term.finals(), term.notices()) == ({"s1": "50.0", "s2": "", "s3": ""}, ["unclaimed_work"])
    term.do(lambda staff, a: ownership.dismiss(staff, a.id, "mystery", "a visitor"))
    assert (term.finals(), term.notices()) == ({"s1": "50.0", "s2": "0.0", "s3": "0.0"}, [])
    term.do(lambda staff, a: ownership.dismiss(staff, a.id, "mystery", "", remove=True))
    assert term.finals()["s3"] == ""


@pytest.mark.parametrize(("settle", "final"), [("rename", "100.0"), ("dismiss", "0.0")])
def test_work_under_a_lost_id_holds_its_owners_final(term, settle, final):
    term.grade({"s1": RIGHT}, LATE)
    term.do(lambda staff, a: staff.extend(a, "s1", "5", "ill"))
    term.change_assignment_id("week1")
    term.grade({"s2": HALF}, ON_TIME)
    assert (term.finals(), term.notices()) == ({"s1": "", "s2": "50.0", "s3": "0.0"}, ["lost_work"])
    target = (lambda a: [a]) if settle == "rename" else (lambda a: ["", ""])
    term.do(lambda staff, a: getattr(ownership, settle)(staff, "interest", *target(a)))
    term.regrade()
    assert term.finals()["s1"] == final
    term.do(lambda staff, a: getattr(ownership, settle)(staff, "interest", *target(a), remove=True))
    assert term.finals() == {"s1": "", "s2": "50.0", "s3": "0.0"}


@pytest.mark.parametrize(("rule", "blank_at"), [("latest", LATE), ("first", EARLY), ("best", LATE)])
def test_real_work_counts_before_an_upload_that_holds_none(new_term, rule, blank_at):
    term = new_term(f"{PENALTY}attempts: {rule}\n")
    other = {"bank.py": b"def balance(account):\n    return sum(account)\n"}
    term.grade({"s1": PDF, "s2": other, "s3": term.release()}, blank_at)
    term.grade(dict.fromkeys(("s1", "s2", "s3"), HALF), ON_TIME)
    assert term.scores() == {"s1": 5, "s2": 5, "s3": 5}
    assert all("blank" in [step.code for step in mark.steps] for mark in term.marks().values())


def test_a_damaged_upload_after_real_work_needs_a_person(term):
    term.grade({"s1": HALF}, EARLY)
    term.grade({"s1": {"work.zip": b"PK\x03\x04"}}, ON_TIME)
    assert term.marks()["s1"].state == "undecided"


def test_the_same_work_keeps_its_first_time(term):
    term.grade({"s1": RIGHT, "s2": HALF}, ON_TIME)
    term.grade({"s1": {"Interest (1).py": RIGHT.replace("\n", "\r\n").encode()}, "s2": RIGHT}, LATE)
    assert term.scores() == {"s1": 10, "s2": 8}
    term.grade({"s2": HALF}, TOO_LATE)
    assert term.scores()["s2"] == 8


def test_a_correction_stands_when_the_folder_is_graded_again(term):
    folder = term.batch({"s1": RIGHT, "s2": HALF})
    term.grade(folder)
    term.grade({"s2": RIGHT})
    term.grade(folder)
    assert term.scores() == {"s1": 10, "s2": 10}
    term.grade(folder, LATE)
    assert (term.scores(), term.marks()["s2"].attempts) == ({"s1": 8, "s2": 8}, 2)


def test_a_worksheet_dates_and_identifies_an_upload_that_was_corrected(term):
    download = term.batch({"Adeline Q_7_assignsubmission_file": HALF})
    term.grade(download)
    term.grade({"adeline-q": RIGHT})
    (term.path / "sheet.csv").write_text(WORKSHEET)
    for worksheet in (term.path / "sheet.csv", None):
        term.grade(download, worksheet=worksheet)
        assert (term.scores(), term.marks()["s1"].attempts) == ({"s1": 8}, 2)


def test_a_stub_on_the_server_does_not_use_up_the_one_try_after_publishing(term):
    stub = term.release()["interest.py"]
    term.do(lambda staff, a: staff.publish(a, True))
    term.settings = ""
    term.write_settings()
    for work in (stub, HALF.encode(), RIGHT.encode()):
        term.do(lambda staff, a, w=work: accept(staff.term, a, "s1", "interest.py", w, staff.term.now))
    term.regrade()
    assert term.scores() == {"s1": 5}


@pytest.mark.parametrize(
    ("settings", "are_open"), [("", False), ("late: {penalty: 10, cap: 0}\n", False), (PENALTY, True)]
)
def test_examples_wait_for_staff_while_late_work_earns_full_marks(new_term, settings, are_open):
    term = new_term(settings)
    assert term.do(lambda staff, a: staff.term.examples_are_open(a)) == are_open
    term.do(lambda staff, a: staff.publish(a, True))
    assert term.do(lambda staff, a: staff.term.examples_are_open(a))


def test_an_exam_is_read_from_the_column_with_the_exact_name(new_term):
    term = new_term(EXAM.format("Exam (%)"))
    (term.path / "exam.csv").write_text("id,Exam,Exam (%)\ns1,20,80\ns2,10,40\ngone,25,100\n")
    assert (term.finals(), term.notices()) == ({"s1": "80.0", "s2": "40.0", "s3": ""}, ["extra_row"])
    for header in ("Exam (%),Exam (%)", "exam%,Exam", "Exam,Exam (resit)"):
        (term.path / "exam.csv").write_text(f"id,{header}\ns1,20,80\n")
        with pytest.raises(UserError, match=r"exam\.csv"):
            term.finals()


def test_no_revoked_link_works_after_a_restore(term):
    rows = term.do(lambda staff, _: links.issue_links(staff, [], False, "https://example.org"))[1:]
    backup, old = term.back_up(), term.path / "old"

    def working():
        with term.staff() as (staff, _):
            return [row[0] for row in rows if Access(staff.gradebook.db).by_link(row[-1].partition("#")[2])]

    term.do(lambda staff, _: links.revoke_link(staff, "s1", False))
    (term.path / "grades").rename(old)
    term.release()
    with pytest.raises(UserError):
        restore(backup, term.path / "grades", "a TA", links_from=shutil.copy(backup, term.path / "copy"))
    restore(backup, term.path / "grades", "a TA", links_from=old / "gradebook.sqlite")
    assert working() == ["s2", "s3"]
    term.restore(backup)
    assert working() == []
    assert len(term.do(lambda staff, _: links.issue_links(staff, [], False, "https://example.org"))) == 4


def test_the_gradebook_uses_no_shared_memory(term):
    term.grade({"s1": RIGHT})
    with closing(sqlite3.connect(term.path / "grades/gradebook.sqlite")) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_the_file_of_another_assignment_with_the_same_function_is_passed_over(term):
    settings = term.path / "course.yml"
    settings.write_text(settings.read_text().replace("}]", "}, {id: loan, title: Loan}]"))
    term.grade({"s1": RIGHT, "s2": HALF}, EARLY)
    term.grade({"s1": {"loan.py": HALF.encode()}, "s2": {"loan.py": RIGHT.encode()}}, ON_TIME)
    assert term.scores() == {"s1": 10, "s2": 10}


def test_a_later_pdf_sends_an_unanswered_question_to_the_marker(term):
    settings = term.path / "course.yml"
    question = ", questions: [{id: why, title: Why, prompt: Explain., rubric: {Clear: 2}}]}]"
    settings.write_text(settings.read_text().replace("}]", question))
    work = term.release()["interest.py"].decode().replace("raise NotImplementedError", "return 1")
    term.grade({"s1": work, "s2": work}, EARLY)
    term.grade({"s1": PDF}, ON_TIME)
    assert [term.marks()[student].state for student in ("s1", "s2")] == ["awaiting_mark", "graded"]


def test_a_label_that_resembles_a_student_holds_their_final(term):
    term.grade({"s1": HALF, "s2": HALF, "ada_quill_v2": RIGHT}, ON_TIME)
    assert term.finals() == {"s1": "", "s2": "50.0", "s3": ""}


def test_canvas_work_finds_a_student_who_is_enrolled_later(term):
    roster = term.path / "roster.csv"
    roster.write_text('Student,ID,SIS User ID,Section\n"Quill, Ada",4101,s1,A\n')
    (download := term.batch({})).mkdir()
    (download / "newnat_4109_880239_interest.py").write_text(RIGHT)
    term.grade(download)
    roster.write_text(roster.read_text() + '"New, Nat",4109,s9,A\n')
    assert term.finals() == {"s1": "0.0", "s9": "100.0"}


def test_a_check_with_cases_is_refused_with_their_ids(term):
    term.grade({"s1": HALF}, ON_TIME)
    with pytest.raises(UserError, match=r"Give the whole id: `test_money_that_never_doubles\[.*\]`, `test_money"):
        term.do(lambda staff, a: staff.override(a, "s1", 1, "right idea", "test_money_that_never_doubles"))


def test_an_override_of_a_check_that_is_gone_is_asked_about(term):
    term.grade({"s1": HALF}, ON_TIME)
    term.do(lambda staff, a: staff.override(a, "s1", 3, "right idea", "test_random_doubling"))
    term.edit("test_", "def test_random_doubling(", "def test_other_rates(")
    term.regrade()
    assert (term.holds(), term.finals()["s1"]) == ({"s1": "override_orphaned"}, "")


def test_the_gradebook_tells_whether_any_latest_result_is_by_other_checks(term):
    def has_other_checks():
        return term.do(lambda staff, a: staff.gradebook.has_other_checks(a.id, staff.folder.checks_hash(a)))

    term.grade({"s1": RIGHT}, LATE)
    assert not has_other_checks()
    term.edit("test_", "points(1)", "points(1.5)")
    assert has_other_checks()
    term.grade({"s2": RIGHT}, LATE)
    assert not has_other_checks()
