import io
from dataclasses import replace

import openpyxl
import pytest

from autograder.course.loading import load_course
from autograder.kit.errors import UserError
from autograder.kit.files import safe_file_name
from autograder.people.directory import Directory
from autograder.people.roster import Student, read_roster

from .. import lms_samples as samples

ROSTER = "id,name,email\ns1,Zoë Müller,zoe@example.org\n007,Šárka O’Neil,sarka@example.org\n"
STUDENTS = [Student("s1", "Zoë Müller", "zoe@example.org"), Student("007", "Šárka O’Neil", "sarka@example.org")]
SAVED = {
    "plain": ROSTER,
    "byte-order mark": ROSTER.encode("utf-8-sig"),
    "Excel in Europe": ROSTER.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": ROSTER.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": ROSTER.replace("\n", "\r"),
    "no last line end": ROSTER.rstrip(),
    "separator line": "sep=;\n" + ROSTER.replace(",", ";"),
    "title and empty rows": f"Class of 2027,,\n,,\n{ROSTER},,\n\n",
    "empty columns": ROSTER.replace("\n", ",,\n"),
    "spaces": ROSTER.replace(" ", "\N{NO-BREAK SPACE}").replace(",", " , "),
    "wrapped cell": ROSTER.replace("Zoë Müller", '"Zoë\nMüller"'),
    "pasted twice": ROSTER * 2,
    "totals": ROSTER + "\nTotal: 2 students,,\n,Aantal,2\n",
    "other headings": ROSTER.replace("id,name,email", "Student ID,Full Name,E-mail"),
    "name in two columns": (
        "First name,Last name,ID number,Email address\n"
        "Zoë,Müller,s1,zoe@example.org\nŠárka,O’Neil,007,sarka@example.org\n"
    ),
}


def read(course, content):
    course.edit("course.yml", "# roster:", "roster:")
    course.write({"roster.csv": content})
    return list(read_roster(load_course(course.path)).values())


@pytest.mark.parametrize("form", SAVED)
def test_a_roster_means_the_same_however_it_was_saved(course, form):
    assert read(course, SAVED[form]) == STUDENTS


@pytest.mark.parametrize(
    ("lms", "keys", "without_number"),
    [
        ("canvas", ("aquill", "4101"), "boneil"),
        ("moodle", (), "boneil@example.org"),
        ("brightspace", ("aquill",), "boneil"),
        ("blackboard", ("aquill",), "boneil"),
    ],
)
def test_an_lms_export_is_a_roster(course, lms, keys, without_number):
    students = read(course, samples.gradebook(lms, people=[samples.ADA, replace(samples.BO, number="")]))
    assert [student.id for student in students] == ["00912345", without_number]
    assert students[0].keys == keys


def test_a_workbook_keeps_the_leading_zeros_that_it_shows(course):
    book, content = openpyxl.Workbook(), io.BytesIO()
    sheet = book.create_sheet()
    for row in [["Class of 2027"], ["Studentnummer", "Naam"], [7, "Ada Quill"], [912345.0, "Sam Lee"]]:
        sheet.append(row)
    sheet["A3"].number_format = "000"
    book.save(content)
    assert read(course, content.getvalue()) == [Student("007", "Ada Quill"), Student("912345", "Sam Lee")]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("S1", ["s1"]),
        ("s2", ["s2"]),
        ("SOREN@example.org", ["s1"]),
        ("4101", ["s1"]),
        ("muller, soren", ["s1"]),
        ("Lee Sam", ["s2", "s3"]),
        ("Sam", []),
        ("", []),
    ],
)
def test_a_student_is_found_by_id_then_by_key_then_by_name(text, ids):
    soren = Student("s1", "Søren Müller", "soren@example.org", ("4101", "s2"))
    students = [soren, Student("s2", "Sam Lee"), Student("s3", "Sam Lee"), Student("s4")]
    assert Directory({student.id: student for student in students}).find(text) == ids


def test_a_name_may_hold_the_separator(course):
    assert read(course, 'id,name\ns1,"Dvořák, Jiří"\n') == [Student("s1", "Dvořák, Jiří")]


def test_an_unusual_student_is_not_taken_for_a_stray_line(course):
    assert [s.id for s in read(course, "id,name\n1,Al\n2,Bo\n3,Cy\n4,\nguest,Vi Total\n")] == [*"1234", "guest"]


@pytest.mark.parametrize(
    ("lms", "english", "dutch"),
    [
        ("canvas", "Student, Test", "Teststudent"),
        ("moodle", "ID number,Institution,Department,Email address", "ID-nummer,Instituut,Afdeling,E-mailadres"),
        (
            "blackboard",
            '"Username"\t"Student ID"\t"Last Access"',
            '"Gebruikersnaam"\t"Studenten-id"\t"Laatste toegang"',
        ),
    ],
)
def test_a_dutch_export_is_the_same_roster(course, lms, english, dutch):
    people = [samples.ADA, replace(samples.BO, number="")]
    text = samples.gradebook(lms, people=people).decode("utf-16" if lms == "blackboard" else "utf-8")
    assert english in text
    expected = read(course, text.encode())
    course.write({"roster.csv": text.replace(english, dutch).encode()})
    assert list(read_roster(load_course(course.path)).values()) == expected


def test_a_list_of_ids_is_enough(course):
    assert read(course, "id\ns1\ns2\n") == [Student("s1"), Student("s2")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,email\nZoë,zoe@example.org\n", "no header row with a column `id`"),
        (ROSTER + ",Nobody,\n", "row 4 has no id"),
        (ROSTER + "s1,Another,\n", "row 4: two students have the id `s1`"),
        (ROSTER + "s3,Dvořák, Jiří,jiri@example.org\n", "row 4 has more cells than the header"),
        (ROSTER.replace("Zoë", '"Zoë'), "row 2: a quotation mark is left open"),
        (ROSTER.replace("Zoë", '"Zoë').replace("Šárka", '"Šárka'), "row 2 runs on into the next"),
        (ROSTER.replace("007", "2.02701E+11"), "row 3: a spreadsheet has rounded the id"),
        (samples.gradebook("brightspace") + b"Checked,,,,,5,5,", "row 7 does not end in `#`"),
        (ROSTER + "Exported on 3 May 2027,,\n", "row 4: `Exported on 3 May 2027` does not look like the other"),
        (ROSTER + "Note,ask the office,\n", "row 4: `Note` does not look like"),
        ("id\ns1\n# group B\ns2\n", "row 3: `# group B` does not look like"),
        ("id,name\nada,Ada Quill\nbo,Bo Reed\nConfidential,\n", "row 4: `Confidential` does not look like"),
        ("Gebruikersnaam,Einde van regel\n#ada,#\n", "from Brightspace, but not in English"),
        ("Prénom,Nom,Numéro\nAda,Quill,1\n", "language set to English"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00\xb5U0#", "for a table: as CSV"),
    ],
)
def test_a_roster_that_would_lose_a_student_is_refused(course, content, message):
    with pytest.raises(UserError, match=message):
        read(course, content)


def test_ids_name_files_that_every_system_can_hold():
    assert [safe_file_name(name) for name in ("s001", "Zoë O'Neil", "conrad")] == ["s001", "Zoë O'Neil", "conrad"]
    names = [safe_file_name(name).partition("~")[0] for name in ("../up", "a:b", "Con", "aux.b", "Jr.")]
    assert names == ["_._up", "a_b", "_Con", "_aux.b", "Jr_"]
    assert safe_file_name("a:b") != safe_file_name("a/b")
