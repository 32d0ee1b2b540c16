"""Staff run a term in Chromium: links, the gradebook, a regrade, a restart and a student's view. All are simulated."""

import csv
import io
import json
import sqlite3

import pytest
from playwright.sync_api import expect

from .. import lms_samples as samples
from ..lms_samples import ADA, BO, HandIn
from ..serving import Server
from ..waiting import until
from .browsing import COURSE, button, drop_download, fetch, follow, look_over, send, wait_until_graded, work

pytestmark = pytest.mark.slow


def count(course, table):
    with sqlite3.connect(course / "grades/gradebook.sqlite") as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_a_regrade_is_previewed_and_then_shows_in_the_gradebook(school, course):
    course.write({"course.yml": COURSE.partition("    questions")[0].replace("2099", "2020")})
    staff = school.staff("Tess")
    drop_download(staff, course, {ADA: "", BO: ""})
    wait_until_graded(staff)
    check = "\n\n@pytest.mark.points(2)\ndef test_more(student):\n    assert student.balance(1, 0, 0) == 1\n"
    course.write({"solutions/interest/test_interest.py": course.read("solutions/interest/test_interest.py") + check})
    staff.reload()
    follow(staff, "Preview a regrade")
    results = count(course, "results")
    send(staff, "Preview a regrade")
    wait_until_graded(staff)
    expect(staff.locator("tbody tr").first).to_contain_text("12 of 12")
    assert count(course, "results") == results

    course.edit("solutions/interest/test_interest.py", "points(2)\ndef test_more", "points(5)\ndef test_more")
    send(staff, "Store these results")
    wait_until_graded(staff)
    expect(staff.get_by_role("alert")).to_be_visible()
    assert count(course, "results") == results
    for step in ("Preview again", "Store these results"):
        send(staff, step)
        wait_until_graded(staff)
    assert count(course, "results") == results + 2

    follow(staff, "Gradebook")
    expect(staff.get_by_role("row").filter(has_text=ADA.number)).to_contain_text("15")
    rows = csv.DictReader(io.StringIO(fetch(staff, button(staff, "Export final grades")).read_text("utf-8-sig")))
    assert {row["student"]: row["total %"] for row in rows}[ADA.number] == "100"
    staff.get_by_role("row").filter(has_text=ADA.number).get_by_role("link").first.click()
    look_over(staff)
    expect(staff.get_by_role("main")).to_contain_text("The mean of 100")


def test_staff_replace_a_link_and_see_the_site_as_its_student_without_acting(school, course):
    old, staff = school.student(ADA), school.staff("Tess")
    follow(staff, "Links")
    with staff.expect_navigation():
        staff.get_by_role("row").filter(has_text=ADA.number).get_by_role("button", name="Replace").click()
    look_over(staff)
    new = school.open(staff.get_by_label("Link", exact=True).input_value())
    expect(new.get_by_role("link", name="Compound interest")).to_be_visible()
    old.reload()
    assert "/sign-in" in old.url

    staff.goto(f"{school.server.url}/staff/student?id={ADA.number}")
    send(staff, "See the site as this student")
    follow(staff, "Compound interest")
    token = staff.locator("[name=csrf]").first.input_value()
    file = {"name": "interest.py", "mimeType": "text/plain", "buffer": work(course, "Mine.")}
    assert staff.request.post(staff.url, multipart={"csrf": token, "work": file}).status == 403
    assert count(course, "submissions") == 0
    send(staff, "Back to staff pages")
    expect(staff.get_by_role("listitem").filter(has_text="Viewing as a student")).to_contain_text("Tess")


def test_a_view_that_is_not_on_record_or_is_anothers_shows_no_student(course):
    course.write({"course.yml": COURSE, "roster.csv": samples.plain_roster(samples.CLASS)})
    with Server(course) as server:
        links = server.links("--staff", "one", "two") | server.links()
        one, two, student = (server.client(links[name]) for name in ("one", "two", BO.number))
        one.post("/staff/viewing", data={"csrf": one.csrf, "student": ADA.number})
        assert ADA.last in one.get("/").text
        for client, number in [(two, one.cookies["viewing"]), (two, "1"), (student, one.cookies["viewing"])]:
            client.cookies.set("viewing", number)
            assert ADA.last not in client.get("/", follow_redirects=True).text


def test_a_dropped_download_survives_a_restart_and_holds_up_publishing(course):
    course.write({"course.yml": COURSE, "roster.csv": samples.plain_roster(samples.CLASS)})
    course.run("release")
    slow = b"import time\ntime.sleep(1)\n"
    hand_ins = [HandIn(person, {"interest.py": slow + work(course, person.number)}) for person in (ADA, BO)]
    with Server(course, "--jobs", "1") as server:
        staff, here = server.client(server.links("--staff", "ta")["ta"]), "/staff/assignments/interest"
        files = {"download": ("download.zip", samples.download("brightspace", hand_ins))}
        assert staff.post(f"{here}/download", data={"csrf": staff.csrf}, files=files).status_code == 303
        assert staff.post(f"{here}/publish", data={"csrf": staff.csrf}).status_code == 400
        server.process.kill()
    assert count(course, "results") < 2
    assert course.refusal("publish", "interest") and course.run("export").stderr
    with Server(course):
        until(lambda: not any((course / "grades/incoming").iterdir()))
    results = json.loads(course.run("export", "interest", "--format", "json").stdout)["assignments"][0]["results"]
    assert {result["student"] for result in results if result["score"] == 10} == {ADA.number, BO.number}
    assert count(course, "submissions") == 2
