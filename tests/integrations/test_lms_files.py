import io
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import msgspec
import openpyxl
import pytest

from autograder.course.loading import load_course
from autograder.integrations.lms.downloads import read_download
from autograder.integrations.lms.feedback_zip import feedback_zip
from autograder.integrations.lms.grade_files import export_grades
from autograder.kit.errors import UserError
from autograder.kit.files import zip_bytes
from autograder.marks.records import Mark
from autograder.people.roster import read_roster
from autograder.reports.workbook import workbook
from autograder.submissions.entries import Reader, zip_entries

from .. import lms_samples as samples
from ..lms_samples import ADA, BO, LMSS, OTHER_SAM, SAM, VISITOR, ZOE, HandIn

WORK = {"interest.py": b"code", "my_notes.txt": b"notes"}
SETTINGS = """title: Test
timezone: Europe/Amsterdam
assignments:
  - {id: one, title: Week 1}
  - {id: two, title: Week 2}
"""


class Term:
    def __init__(self, path):
        self.path = path
        self.use(None)

    def use(self, roster, settings=SETTINGS):
        (self.path / "roster.csv").write_bytes(roster or b"")
        (self.path / "course.yml").write_text(settings + ("roster: roster.csv" if roster else ""))
        self.course = load_course(self.path, need_solutions=False)
        self.roster = read_roster(self.course)

    def read(self, files, worksheet=None, matches=None):
        path = self.path / "worksheet.csv"
        path.write_bytes(worksheet or b"")
        entries = zip_entries(zipfile.ZipFile(io.BytesIO(zip_bytes(files))))
        assignment = self.course.assignments[0]
        return read_download(entries, self.course, assignment, self.roster, matches or {}, worksheet and path)

    def uploads(self, lms, people, week=1, **options):
        return self.read(samples.download_files(lms, [HandIn(p, WORK) for p in people], week), **options).uploads

    def export(self, lms, template=None, **marks):
        by_id = {
            name: {mark.student: msgspec.structs.replace(mark, assignment=name) for mark in own}
            for name, own in marks.items()
        }
        return export_grades(lms, self.course, self.roster, by_id, template and ("template.csv", template))


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


def mark(person, score=None, state="graded"):
    return Mark(person.number, "one", state, 5, score)


def mark_of(upload, score=5):
    attempt = SimpleNamespace(filed_under=upload.student, arrival=upload.arrival)
    return Mark(upload.student, "one", "graded", 5, score, attempt)


def template_of(lms, **options):
    return samples.worksheet(**options) if lms == "moodle" else samples.gradebook(lms, **options)


@pytest.mark.parametrize("wrapper", ["", "submissions/"])
@pytest.mark.parametrize("own_export", [False, True])
@pytest.mark.parametrize("lms", LMSS)
def test_a_download_gives_each_student_their_own_files(term, lms, own_export, wrapper):
    term.use(samples.gradebook(lms) if own_export else samples.plain_roster())
    files = samples.download_files(lms, [HandIn(person, WORK) for person in (ADA, ZOE, BO)]) | {"notes.pdf": b""}
    download = term.read({wrapper + name: content for name, content in files.items()})
    assert (download.lms, download.strays) == (lms, ["notes.pdf"])
    found = {upload.student: Reader().read(upload.entries) for upload in download.uploads}
    assert found == {ADA.number: WORK, ZOE.number: WORK, BO.number: WORK}


@pytest.mark.parametrize(
    "names",
    [
        ["s1/interest.py", "s2/interest.py"],
        ["s1.py", "s2.zip"],
        ["ada_2025_11_06.zip"],
        ["s1/quillada_4101_880231_interest.py", "s2/leesam_4103_880232_interest.py"],
        [f"{ADA.number}/quillada_4101_880231_interest.py"],
        ["s1/interest.py", "s2/interest.py", "Ada Quill_5521_assignsubmission_file/interest.py"],
        [],
    ],
)
def test_a_plain_batch_is_no_download(term, names):
    term.use(samples.plain_roster())
    assert term.read(dict.fromkeys(names, b"")) is None


@pytest.mark.parametrize("lms", ["brightspace", "blackboard"])
def test_each_attempt_has_its_time_across_a_change_of_the_clocks(term, lms):
    term.use(samples.gradebook(lms))
    hand_ins = [HandIn(ADA, WORK, datetime(2025, 10, day, 12, 5)) for day in (26, 25)]
    times = [upload.arrival.submitted_at for upload in term.read(samples.download_files(lms, hand_ins)).uploads]
    assert times == [datetime(2025, 10, 25, 10, 5, tzinfo=UTC), datetime(2025, 10, 26, 11, 5, tzinfo=UTC)]


@pytest.mark.parametrize("lms", LMSS)
def test_namesakes_wait_for_a_person_whose_word_then_counts(term, lms):
    term.use(samples.plain_roster())
    (upload,) = term.uploads(lms, [SAM])
    assert upload.student not in term.roster and upload.arrival.candidates == (SAM.number, OTHER_SAM.number)
    settled = {upload.student: SAM.number}
    assert term.uploads(lms, [SAM], matches=settled)[0].student == SAM.number
    # Moodle's download alone does not say that next week's Sam Lee is the same one.
    assert (term.uploads(lms, [SAM], week=2, matches=settled)[0].student == SAM.number) == (lms != "moodle")


@pytest.mark.parametrize("lms", LMSS)
def test_two_people_do_not_share_the_one_student_of_their_name(term, lms):
    term.use(samples.plain_roster([ADA, SAM]))
    uploads = term.uploads(lms, [SAM, OTHER_SAM])
    assert [upload.arrival.candidates for upload in uploads] == [(SAM.number,)] * 2
    assert len({upload.student for upload in uploads} - {SAM.number}) == 2


@pytest.mark.parametrize("has_roster", [False, True])
@pytest.mark.parametrize(("lms", "label"), list(zip(LMSS, ["sitorvi-4999", "vi-sitor", "vi-sitor-304999", "vsitor"])))
def test_someone_who_is_not_on_the_roster_keeps_one_label(term, lms, label, has_roster):
    term.use(samples.gradebook(lms) if has_roster else None)
    for week in (1, 2):
        assert [(u.student, u.arrival.candidates) for u in term.uploads(lms, [VISITOR], week)] == [(label, ())]
    assert term.uploads(lms, [VISITOR], matches={label: BO.number})[0].student == BO.number


def test_a_canvas_id_is_not_taken_for_another_students_number(term):
    term.use(samples.gradebook("canvas", people=[ADA, replace(ZOE, number="4101")]))
    assert term.uploads("canvas", [ADA])[0].student == ADA.number
    term.use(samples.plain_roster([ADA, replace(ZOE, number="4101")]))
    assert set(term.uploads("canvas", [ADA])[0].arrival.candidates) == {"4101", ADA.number}
    term.use(b"id,name\n4101,Adelaide Quill\n")
    assert term.uploads("canvas", [ADA])[0].student == "4101"


def test_canvas_flags_lateness_and_its_copy_numbers_are_dropped(term):
    names = ["quillada_LATE_4101_7_helpers-1.py", "quillada_LATE_4101_8_data-1.csv", "leesam_4103_text.html"]
    anonymous, text, late = term.read(dict.fromkeys([*names, "LATE_anon_aB3x9_9_a.py"], b"")).uploads
    assert (late.arrival.lateness, late.arrival.sequence, text.arrival.lateness, anonymous.student) == (
        "late",
        8,
        "",
        "anon-aB3x9",
    )
    assert [entry.name for entry in late.entries] == ["helpers.py", "data-1.csv"]


def test_a_worksheet_gives_times_and_tells_namesakes_apart(term):
    term.use(samples.gradebook("moodle"))
    assert term.uploads("moodle", [ADA])[0].arrival.lateness == "unknown"
    (upload,) = term.uploads("moodle", [OTHER_SAM], worksheet=samples.worksheet([HandIn(OTHER_SAM, WORK)]))
    assert (upload.student, upload.arrival.lateness) == (OTHER_SAM.number, "")
    assert upload.arrival.submitted_at == datetime(2025, 11, 6, 20, 33, tzinfo=UTC)


def test_a_roster_that_is_a_worksheet_serves_for_its_own_week_only(term):
    term.use(samples.worksheet([HandIn(ADA, WORK)]))
    uploads = [term.uploads("moodle", [ADA], week)[0] for week in (1, 2)]
    assert [(upload.student, upload.arrival.lateness) for upload in uploads] == [
        (ADA.email, ""),
        (ADA.email, "unknown"),
    ]


@pytest.mark.parametrize(
    "worksheet", [samples.worksheet(week=2), samples.worksheet(people=[replace(ZOE, account=ADA.account)])]
)
def test_another_weeks_worksheet_is_refused(term, worksheet):
    term.use(samples.plain_roster())
    with pytest.raises(UserError, match="worksheet of another assignment"):
        term.uploads("moodle", [ADA], worksheet=worksheet)
    with pytest.raises(UserError, match="worksheet of another assignment"):
        term.export("moodle", worksheet, one=[mark_of(term.uploads("moodle", [ADA])[0])])


@pytest.mark.parametrize("name", ["00912347 Lee", "slee Sam Lee"])
def test_brightspace_goes_by_a_number_or_username_where_it_shows_one(term, name):
    term.use(samples.gradebook("brightspace"))
    (upload,) = term.read({f"310442-77015 - {name} - 06 November 2025 933 PM - interest.py": b""}).uploads
    assert (upload.student, upload.entries[0].name) == (SAM.number, "interest.py")


def test_brightspace_attempts_that_cannot_be_ordered_need_a_person(term):
    uploads = term.read({f"3-7 - Ada Quill - {day} mars 2025 2133/a.py": b"" for day in (9, 10)}).uploads
    assert [(upload.arrival.lateness, upload.problem.code == "unknown_order") for upload in uploads] == [
        ("unknown", True)
    ] * 2


def test_blackboard_finds_a_username_with_an_underscore_without_a_receipt(term):
    term.use(samples.gradebook("blackboard"))
    assert term.read({"HW_1_z_muller_attempt_2025-11-06-21-33-05_a.py": b""}).uploads[0].student == ZOE.number


def test_a_receipt_restores_mangled_names_but_cannot_claim_a_classmates_file(term):
    files = samples.download_files("blackboard", [HandIn(ADA, {}), HandIn(BO, {"a.py": b"Bo's"})])
    receipt, theirs = (next(name for name in files if part in name) for part in ("aquill", "_a.py"))
    files[receipt] += f"\tOrigineel: één.py\n\tBestand: HW_1f3c.py\n\tOrigineel: b.py\n\tBestand: {theirs}\n".encode()
    uploads = term.read(files | {"HW_1f3c.py": b"Ada's"}).uploads
    assert [Reader().read(upload.entries) for upload in uploads] == [{"één.py": b"Ada's"}, {"a.py": b"Bo's"}]


@pytest.mark.parametrize("own_export", [False, True])
@pytest.mark.parametrize("lms", LMSS)
def test_only_grades_are_exported_and_they_are_scaled(term, lms, own_export):
    term.use(samples.gradebook(lms) if own_export else samples.plain_roster())
    undone = [mark(SAM, state="missing"), mark(OTHER_SAM, state="undecided"), mark(ZOE, state="excused")]
    file = term.export(lms, template_of(lms), one=[mark(ADA, 4.25), mark(BO, 0), *undone])
    excused = {ZOE.number: "EX"} if lms == "canvas" else {}
    assert samples.grades_in(lms, file.content) == {ADA.number: "8.5", BO.number: "0"} | excused
    assert f"no grade for {3 - len(excused)} students: 1 missing, 1 undecided" in file.remarks[0]
    assert "one: scaled from 5 to 10 points." in file.remarks
    for stale in (b"Week 2", b"1.00", b"old comment", b"Feedback", b"Points Possible", b"\n=", b",="):
        assert stale not in file.content


@pytest.mark.parametrize(
    ("lms", "lines"),
    [
        ("canvas", ["Student,ID,SIS User ID,SIS Login ID,Section,Week 1", "Ada Quill,,00912345,,,4"]),
        ("moodle", ["Email address,Week 1", "aquill@example.org,4"]),
        ("brightspace", ["OrgDefinedId,Week 1 Points Grade,End-of-Line Indicator", "#00912345,4,#"]),
    ],
)
def test_a_plain_roster_is_enough_for_a_file_that_is_not_scaled(term, lms, lines):
    term.use(samples.plain_roster())
    file = term.export(lms, one=[mark(ADA, 4)])
    assert file.content.decode().splitlines() == lines
    assert "not scaled" in file.remarks[0]


@pytest.mark.parametrize("lms", LMSS)
def test_without_a_roster_grades_find_their_way_back(term, lms):
    marks = [mark_of(upload) for upload in term.uploads(lms, [ADA, ZOE])]
    content = term.export(lms, template_of(lms), one=marks).content
    assert samples.grades_in(lms, content) == {ADA.number: "10", ZOE.number: "10"}


@pytest.mark.parametrize("lms", ["canvas", "brightspace", "blackboard"])
def test_several_assignments_go_in_one_file_without_the_rows_that_would_have_a_blank(term, lms):
    term.use(samples.gradebook(lms))
    content = term.export(lms, one=[mark(ADA, 1)], two=[mark(ADA, 2)]).content
    assert [samples.grades_in(lms, content, week) for week in (1, 2)] == [{ADA.number: "2"}, {ADA.number: "4"}]
    uneven = {"one": [mark(ADA, 1), mark(BO, 1)], "two": [mark(ADA, 2), mark(BO, state="missing")]}
    file = term.export(lms, samples.gradebook(lms), **uneven)
    assert file.content == content and file.remarks[-2].endswith(f"holds (1): {BO.number}.")
    assert f"autograder export one --format {lms} --template template.csv" in file.remarks[-1]
    with pytest.raises(UserError, match="Nobody has a grade for all"):
        term.export(lms, one=[mark(ADA, 1)], two=[mark(BO, 2)])


@pytest.mark.parametrize("workflow", [[], ["Status van de workflow"]])
def test_a_dutch_worksheet_is_read_by_position_and_goes_back_in_dutch(term, workflow):
    term.use(samples.plain_roster())
    before = ["Identificatie", "Volledige naam", "E-mailadres", "Status", "Cijfer", "Maximaal cijfer", *workflow]
    kept = [*before, "Kan gewijzigd worden", "Laatst gewijzigd (inzending)", "Laatst gewijzigd (beoordeling)"]
    rows = [[*kept[:-1], "Online tekst", kept[-1], "Commentaar"]]
    for person, can_change in ((OTHER_SAM, "Ja"), (ADA, "Nee")):
        who = [f"Deelnemer{person.participant(1)}", person.name, person.email, "Ingestuurd"]
        rows.append([*who, "", "10,00", *workflow, can_change, "zondag, 26 oktober 2025, 12:05", "tekst", "-", "oud"])
    uploads = term.uploads("moodle", [ADA, OTHER_SAM], worksheet=samples.table(rows))
    assert (uploads[1].student, uploads[1].arrival.submitted_at) == (
        OTHER_SAM.number,
        datetime(2025, 10, 26, 11, 5, tzinfo=UTC),
    )
    (row,) = samples.rows_of(
        term.export("moodle", samples.table(rows), one=[mark_of(u, 4.25) for u in uploads]).content
    )
    assert (list(row), row["Identificatie"], row["Cijfer"]) == (kept, "Deelnemer5104", "8,5")


def test_brightspace_may_write_its_dates_in_dutch(term):
    (upload,) = term.read({"3-7 - Ada Quill - 9 mrt 2025 2133/a.py": b""}).uploads
    assert upload.arrival.submitted_at == datetime(2025, 3, 9, 20, 33, tzinfo=UTC)


def test_moodle_gets_its_decimal_comma_and_nothing_that_it_would_skip(term):
    term.use(samples.plain_roster())
    worksheet = samples.worksheet(maximum="10,00").replace(b"Yes", b"No", 1)
    file = term.export("moodle", worksheet, one=[mark(ADA, 1), mark(ZOE, 4.25), mark(BO, 6)])
    assert samples.grades_in("moodle", file.content) == {ZOE.number: "8,5", BO.number: "10"}
    assert samples.rows_of(file.content)[0]["Last modified (grade)"] > f"{datetime.now():%F %R}"
    assert f"locked: {ADA.number}" in file.remarks[2] and f"maximum: {BO.number}" in file.remarks[1]


def test_a_student_without_a_row_is_named(term):
    term.use(samples.plain_roster())
    file = term.export("canvas", samples.gradebook("canvas", people=[ADA]), one=[mark(ADA, 1), mark(BO, 1)])
    assert f"which row is theirs: {BO.number}" in file.remarks[-1]


@pytest.mark.parametrize("setting", ["lab 1.1", "7302", "Lab 1.1 (7302)"])
def test_a_setting_names_the_column(term, setting):
    term.use(samples.gradebook("canvas", ["Lab 11", "Lab 1.1"]), SETTINGS.replace("1}", f"1, lms_column: {setting}}}"))
    assert samples.rows_of(term.export("canvas", one=[mark(ADA, 1)]).content)[0]["Lab 1.1 (7302)"] == "2"


@pytest.mark.parametrize(
    ("lms", "template", "message"),
    [
        ("canvas", samples.gradebook("canvas", ["Weeks 1"]), "no column `Week 1`. Did you mean `Weeks 1`"),
        ("canvas", samples.gradebook("canvas", ["Week 1", "Week 1"]), "more than one column"),
        ("canvas", samples.gradebook("brightspace"), "not an export from Canvas"),
        ("brightspace", samples.gradebook("brightspace").replace(b"Points Grade", b"Punten"), "set to English"),
        ("blackboard", None, "Download the Grade Center"),
        ("moodle", samples.worksheet().replace(b"Maximum Grade", b"Scale"), "graded on a scale"),
    ],
)
def test_a_file_that_would_not_import_is_refused(term, lms, template, message):
    term.use(samples.plain_roster())
    with pytest.raises(UserError, match=message):
        term.export(lms, template, one=[mark(ADA, 1)])


def test_feedback_is_named_for_the_re_upload(term):
    term.use(samples.plain_roster())
    marks = [*(mark_of(term.uploads(lms, [ADA])[0]) for lms in LMSS), mark(BO, 1)]
    assert zipfile.ZipFile(io.BytesIO(feedback_zip((m, b"page") for m in marks))).namelist() == [
        "quillada_4101_881001_feedback.html",
        "Ada Quill_5101_assignsubmission_file/feedback.html",
        "304101-77001 - Ada Quill - Nov 6, 2025 933 PM/feedback.html",
        f"{ADA.number}.html",
        f"{BO.number}.html",
    ]


def test_text_in_a_workbook_stays_text():
    rows = [["id", "name", "gap", "score"], ["007", "=2+2\x07", None, 8.5]]
    book = openpyxl.load_workbook(io.BytesIO(workbook({"a/" * 20: rows, "A/" * 21: []})))
    cells = [(cell.value, cell.data_type) for cell in book.worksheets[0][2]]
    assert cells == [("007", "s"), ("=2+2\\x07", "s"), (None, "n"), (8.5, "n")]
    assert book.sheetnames == ["a_" * 15 + "a", "A_" * 13 + "A (2)"]
