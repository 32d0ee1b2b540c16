from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.dates import parse_moment
from autograder.course.loading import load_course
from autograder.kit.errors import UserError

COURSE = """\
title: Théorie des modèles
timezone: Europe/Amsterdam
seed: 007
assignments:
  - id: interest
    title: Intérêts
    due: 2027-05-27 23:59
    limits: {seconds: 2.5}
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "fix"),
    [
        ("timezone:", "timzone:", 2, "Did you mean `timezone`?"),
        ("due:", "deadline:", 7, "Here you can use: id, title, opens, due"),
        ("seconds", "second", 8, "Did you mean `seconds`?"),
        ("2.5", "ten", 8, "should be a valid number, not `ten`"),
        ("2.5", "0", 8, "greater than 0"),
        ("2.5}", "2.5", 8, "Close the bracket"),
        ("2.5}", "Why not?}", 8, "put text that holds a question mark in quotes"),
        ("{seconds: 2.5}", "5", 8, "seconds, memory_mb"),
        ("Europe/Amsterdam", "amsterdam", 2, "Did you mean `Europe/Amsterdam`?"),
        ("Europe/Amsterdam", "US/New York", 2, "Did you mean `America/New_York`?"),
        ("Europe/Amsterdam", "GMT+2", 2, "Write it like Europe/Amsterdam"),
        ("05-27", "02-30", 7, "is not a date. Write it like 2027-05-27 23:59"),
        ("id: interest", "id: intrest", 5, "no folder solutions/intrest. Did you mean `interest`?"),
        ("id: interest", "id: ../up", 5, "Use letters, digits and underscores"),
        ("id: interest", "id: explore", 5, "Choose another id"),
        ("    title: Intérêts\n", "", 5, "Add a line `title: ...`"),
        ("title: Intérêts", "title: I\n    limits: {memory_mb: 99, seconds 5}", 7, "`seconds 5` as `key: value`"),
        ("title: Intérêts", "title: I\n    limits: {seconds:5}", 7, "with a colon and a space"),
        ("Intérêts", "", 6, "`title` has no value"),
        ("Intérêts", "Week 1: interest", 6, "colon in quotes"),
        ("Intérêts", '"Interest', 6, "Close the quotation mark"),
        ("Intérêts", "[draft]", 6, "Put it in quotes"),
        ("seed: 007", "seed:007", 3, "a space after the colon"),
        ("    due", "\tdue", 7, "spaces, not tabs"),
        ("    due", "   due", 7, "Line this up"),
        ("  - id", "    id", 4, "Start each item with `- `"),
        ("2.5}\n", "2.5}\n    id: second\n", 9, "Is a `-` missing"),
        ("2.5}\n", "2.5}\n  - id: interest\n    title: Again\n", 9, "two assignments have the id"),
        ("seed: 007", "roster: class.csv", 3, "there is no file class.csv"),
    ],
)
def test_a_mistake_is_reported_with_its_line_and_the_fix(course, old, new, line, fix):
    course.write({"course.yml": COURSE.replace(old, new)})
    with pytest.raises(UserError, match=rf"^course.yml, line {line}: ") as refusal:
        load_course(course.path)
    assert fix in str(refusal.value)


def test_the_command_lists_every_mistake_in_the_order_of_the_file(course):
    course.write({"course.yml": COURSE.replace("seed", "sead").replace("05-27", "13-45")})
    first, second = course.refusal("verify").splitlines()
    assert first == "Error: course.yml, line 3: unknown key `sead`. Did you mean `seed`?"
    assert second.startswith("course.yml, line 7: due: ")


def test_a_command_in_a_subfolder_says_where_the_course_is(course):
    with pytest.raises(UserError) as refusal:
        load_course(course / "solutions")
    assert f"Run this in {course.path.resolve()}" in str(refusal.value)


def test_a_course_without_assignments_has_nothing_to_release(course):
    course.write({"course.yml": "title: Empty\nassignments: []\n"})
    assert "lists no assignments" in course.refusal("release")


def test_an_assignment_may_be_named_by_its_folder(course):
    loaded = load_course(course.path)
    assert [assignment.id for assignment in loaded.select(["solutions/interest/", "interest"])] == ["interest"]
    with pytest.raises(UserError, match="Did you mean `interest`"):
        loaded.select(["intrest"])


@pytest.mark.parametrize(
    "saved",
    [
        COURSE.encode("utf-8-sig"),
        COURSE.encode("utf-16"),
        COURSE.replace("\n", "\r\n").encode("cp1252"),
        COURSE.replace(" ", "\N{NO-BREAK SPACE}").encode(),
    ],
    ids=["byte-order mark", "UTF-16", "Windows", "pasted from a web page"],
)
def test_the_file_means_the_same_however_it_was_saved(course, saved):
    course.write({"course.yml": saved})
    loaded = load_course(course.path)
    assert (loaded.title, loaded.seed, loaded.assignments[0].limits.seconds) == ("Théorie des modèles", "007", 2.5)
    assert loaded.instant(loaded.assignments[0].due).isoformat() == "2027-05-27T21:59:00+00:00"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2027-05-06", "2027-05-06T23:59:00"),
        ("2027/5/6 5pm", "2027-05-06T17:00:00"),
        ("Thu 2027-05-06 00:00", "2027-05-06T00:00:00"),
        ("Thursday, May 6th, 2027 at 9:30 AM", "2027-05-06T09:30:00"),
        ("27.05.2027 23.59", "2027-05-27T23:59:00"),
        ("5/27/2027", "2027-05-27T23:59:00"),
        ("2027-05-31 24:00", "2027-06-01T00:00:00"),
        ("2027-05-06 17:24:00", "2027-05-06T17:24:00"),
        ("2027-05-06T12:00:00Z", "2027-05-06T12:00:00+00:00"),
        ("2027-05-06 12:00 UTC", "2027-05-06T12:00:00+00:00"),
        ("2027-05-06 12:00 UTC+2", "2027-05-06T12:00:00+02:00"),
        ("2027-05-06 12:00 GMT-04:00", "2027-05-06T12:00:00-04:00"),
    ],
)
def test_a_date_is_read_as_it_was_meant(typed, meant):
    assert parse_moment(typed).isoformat() == meant


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("05/06/2027", "more than one date"),
        ("27/05/27 2359", "more than one date"),
        ("May 27", "more than one date"),
        ("May 2027", "more than one date"),
        ("Friday 27 May 2027", "2027-05-27 is a Thursday"),
        ("2027-05-27 23:59 CST", "set the course's `timezone`"),
        ("9999-12-31", "the year 9999"),
        ("next week", "not a date"),
        ("Friday", "not a date"),
    ],
)
def test_a_doubtful_date_is_refused(typed, why):
    with pytest.raises(ValueError, match=why):
        parse_moment(typed)


@given(st.datetimes(datetime(1970, 1, 1), datetime(2199, 1, 1)), st.none() | st.integers(-48, 56))
def test_every_iso_date_is_read_back(moment, quarters):
    moment = moment.replace(tzinfo=None if quarters is None else timezone(timedelta(minutes=15 * quarters)))
    assert parse_moment(moment.isoformat()) == moment
