"""A simulated class, and the files that each LMS would give for it."""

import csv
import io
from dataclasses import dataclass
from datetime import datetime

from autograder.kit.files import zip_bytes

LMSS = ("canvas", "moodle", "brightspace", "blackboard")


@dataclass(frozen=True)
class Person:
    number: str
    first: str
    last: str
    login: str
    account: int

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"{self.login}@example.org"

    def participant(self, week):
        return self.account + 1000 * week


ADA = Person("00912345", "Ada", "Quill", "aquill", 4101)
ZOE = Person("00912346", "Zoë", "van Müller", "z_muller", 4102)
SAM = Person("00912347", "Sam", "Lee", "slee", 4103)
OTHER_SAM = Person("00912348", "Sam", "Lee", "slee2", 4104)
BO = Person("00912349", "Bo", "=O'Neil", "boneil", 4105)
CLASS = (ADA, ZOE, SAM, OTHER_SAM, BO)
VISITOR = Person("00999999", "Vi", "Sitor", "vsitor", 4999)


@dataclass(frozen=True)
class HandIn:
    person: Person
    files: dict
    # On the course's clock.
    time: datetime = datetime(2025, 11, 6, 21, 33)
    late: bool = False


def table(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


def plain_roster(people=CLASS):
    return table([["id", "name", "email"], *([p.number, p.name, p.email] for p in people)])


def download(lms, hand_ins, week=1):
    return zip_bytes(download_files(lms, hand_ins, week))


def download_files(lms, hand_ins, week=1):
    files = {"index.html": b"<html></html>"} if lms == "brightspace" else {}
    for index, hand_in in enumerate(hand_ins):
        person, time = hand_in.person, hand_in.time
        attempt = f"HW_{week}_{person.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
        for offset, (name, content) in enumerate(hand_in.files.items()):
            squashed = "".join(filter(str.isalpha, person.last + person.first)).lower()
            file_id = 880000 + 1000 * week + 10 * index + offset
            clock = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
            start = {
                "canvas": f"{squashed}{'_LATE' * hand_in.late}_{person.account}_{file_id}_",
                "moodle": f"{person.name}_{person.participant(week)}_assignsubmission_file/",
                "brightspace": f"{person.account + 300000}-{77000 + week} - {person.name} - {clock}/",
                "blackboard": f"{attempt}_",
            }
            files[start[lms] + name] = content
        if lms == "blackboard":
            listed = "".join(f"\tOriginal filename: {n}\n\tFilename: {attempt}_{n}\n\n" for n in hand_in.files)
            receipt = f"Name: {person.name} ({person.login})\nAssignment: HW_{week}\n\nComments:\n\nFiles:\n{listed}"
            files[f"{attempt}.txt"] = receipt.encode()
    return files


def worksheet(hand_ins=(), week=1, people=CLASS, maximum="10.00"):
    times = {h.person: f"{h.time:%A}, {h.time.day} {h.time:%B %Y, %I:%M %p}" for h in hand_ins}
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade", "Grade can be changed"]
    rows = [[*header, "Last modified (submission)", "Last modified (grade)", "Feedback comments"]]
    for p in people:
        status = "Submitted for grading" if p in times else "No submission"
        who = [f"Participant {p.participant(week)}", p.name, p.email]
        rows.append([*who, status, "", maximum, "Yes", times.get(p, "-"), "-", "An old comment"])
    return table(rows, "utf-8-sig")


def gradebook(lms, titles=("Week 1", "Week 2"), people=CLASS, maximum=10):
    """Everyone already has a 1 in every column."""
    held = ["1.00"] * len(titles)
    if lms == "canvas":
        columns = [f"{title} ({7301 + index})" for index, title in enumerate(titles)]
        return table(
            [
                ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *columns, "Current Score"],
                [*[""] * 5, *["Manual Posting"] * len(titles), ""],
                ["    Points Possible", *[""] * 4, *[f"{maximum:.2f}"] * len(titles), "(read only)"],
                *([f"{p.last}, {p.first}", p.account, p.number, p.login, "Lab A", *held, "10.00"] for p in people),
                ["Student, Test", 4000, "", "0a" * 20, "Lab A", *held, ""],
            ]
        )
    if lms == "moodle":
        header = ["First name", "Last name", "ID number", "Institution", "Department", "Email address"]
        rows = [[p.first, p.last, p.number, "", "", p.email, *held] for p in people]
        return table([[*header, *(f"Assignment: {title} (Real)" for title in titles)], *rows])
    if lms == "brightspace":
        columns = [f"{title} Points Grade <Numeric MaxPoints:{maximum} Weight:5>" for title in titles]
        rows = [[f"#{p.number}", f"#{p.login}", p.last, p.first, p.email, *held, "#"] for p in people]
        header = ["OrgDefinedId", "Username", "Last Name", "First Name", "Email", *columns, "End-of-Line Indicator"]
        return table([header, *rows])
    columns = [f"{title} [Total Pts: {maximum} Score] |{550123 + index}" for index, title in enumerate(titles)]
    header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability", *columns]
    rows = [[p.last, p.first, p.login, p.number, "2025-11-01 10:00:00", "Yes", *held] for p in people]
    return table([header, *rows], "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)


def grades_in(lms, content, week=1):
    """The grade cells of an import file, by student number, found by the key that the LMS goes by."""
    column, key_of = {
        "canvas": ("ID", lambda p: str(p.account)),
        "moodle": ("Identifier", lambda p: f"Participant {p.participant(week)}"),
        "brightspace": ("OrgDefinedId", lambda p: f"#{p.number}"),
        "blackboard": ("Username", lambda p: p.login),
    }[lms]
    header = {
        "canvas": f"Week {week} ({7300 + week})",
        "moodle": "Grade",
        "brightspace": f"Week {week} Points Grade",
        "blackboard": f"Week {week} [Total Pts: 10 Score] |{550122 + week}",
    }[lms]
    numbers = {key_of(person): person.number for person in (*CLASS, VISITOR)}
    return {numbers[row[column]]: row[header] for row in rows_of(content)}
