"""A journey in Chromium. All people are simulated."""

import hashlib
import re
import sqlite3
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from ..lms_samples import ADA
from .browsing import button, drop, fetch, follow, look_over, press, send, wait_until_graded, work

pytestmark = pytest.mark.slow


def test_a_student_goes_from_link_to_appeal(school, course):
    ada = school.student(ADA)
    assert "#" not in ada.url
    follow(ada, "Compound interest")
    expect(ada.get_by_role("article")).to_contain_text("a savings account")
    bundle = zipfile.ZipFile(fetch(ada, ada.get_by_role("link", name="Download the bundle")))
    assert "interest/interest.py" in bundle.namelist()
    assert '"cells"' in fetch(ada, ada.get_by_role("link", name="Download the notebook")).read_text()

    drop(ada, "interest.py", b"")
    send(ada, "Hand in")
    school.expect_refusal(ada, 400, "That file is empty")
    expect(ada.get_by_role("alert")).to_be_focused()
    content = work(course, "Interest earns <b>interest</b>.", right=False)
    drop(ada, "interest.py", content)
    send(ada, "Hand in")
    expect(ada.get_by_role("main")).to_contain_text(hashlib.sha256(content).hexdigest())
    wait_until_graded(ada)
    expect(ada.get_by_role("main")).to_contain_text("2 of 2 public checks passed")
    expect(ada.get_by_role("main")).not_to_contain_text("Hidden checks")

    staff = school.staff("Tess")
    follow(staff, "Why it grows")
    expect(staff.locator(".answer")).to_have_text("Interest earns <b>interest</b>.")
    press(staff, "1", "c", *"Fine", "Control+Enter")
    follow(staff, "← Compound interest")
    send(staff, "Publish results")

    follow(ada, "Money and growth")
    expect(ada.get_by_role("main")).to_contain_text("11.5 / 13")
    expect(ada.locator(".score")).to_contain_text("Running grade 88")
    follow(ada, "Compound interest")
    follow(ada, "See your results")
    expect(ada.get_by_role("main")).to_contain_text("Hidden checks")
    expect(ada.get_by_role("main")).to_contain_text("Fine")
    follow(ada, "Is a mark wrong?")
    ada.get_by_label("Which check?").select_option(label="Why it grows (2 / 3)")
    ada.get_by_label("Why do you think").fill("I gave an example.")
    send(ada, "Send the appeal")
    expect(ada.get_by_role("main")).to_contain_text("There is no reply yet")

    staff.goto(f"{school.server.url}/staff/assignments/interest/student?id={ADA.number}")
    staff.get_by_label("Reply").fill("So you did.")
    staff.get_by_label("New points").fill("30")
    send(staff, "Send the reply")
    school.expect_refusal(staff, 400, "above the maximum")
    staff.get_by_label("New points").fill("3")
    send(staff, "Send the reply")
    follow(ada, "Money and growth")
    expect(ada.get_by_role("main")).to_contain_text("12.5 / 13")
    follow(ada, "Read the reply")
    ada.get_by_text("Add a message").click()
    ada.get_by_label("Your message").fill("Thank <you>.")
    send(ada, "Send the message")
    expect(ada.locator(".messages .words")).to_have_text(["I gave an example.", "So you did.", "Thank <you>."])
    follow(ada, "Money and growth")
    expect(ada.get_by_role("main")).not_to_contain_text("So you did.")
    ada.get_by_text("How the running grade").click()
    look_over(ada)

    for report in ("similarity", "report"):
        staff.goto(f"{school.server.url}/staff/assignments/interest/{report}")
        staff.get_by_role("link", name="← Compound interest").click()
        expect(staff).to_have_url(f"{school.server.url}/staff/assignments/interest")
    staff.go_back()
    staff.locator("a[href*='student?id=']").first.click()
    expect(button(staff, "Sign out")).to_be_visible()
    assert "/interest/student?id=" in staff.url
    send(ada, "Sign out")
    expect(ada.get_by_label("Your personal link")).to_be_visible()


def test_a_student_knows_where_each_upload_stands(school, course):
    def hand_in(name, content):
        drop(ada, name, content)
        send(ada, "Hand in")
        wait_until_graded(ada)

    def set_due(days):
        due = f"due: {datetime.now(UTC) + timedelta(days=days):%Y-%m-%d %H:%M}"
        course.write(
            {"course.yml": re.sub("due: .*", due, settings) + "slip_days: 1\nlate: {penalty: 10, cutoff_days: 5}"}
        )

    settings, ada = course.read("course.yml"), school.student(ADA)
    send(ada, "Sign out")
    ada.goto(f"{school.server.url}/assignments/interest")
    ada.goto(school.student_links[ADA.number])
    expect(ada).to_have_url(f"{school.server.url}/assignments/interest/")
    first = work(course, "It compounds.", right=False)
    hand_in("interest.py", first)
    follow(ada, "← Compound interest")
    notebook = fetch(ada, ada.get_by_role("link", name="Download the notebook")).read_bytes()
    for name, content in (("report.pdf", b"%PDF-1.4"), ("interest.ipynb", notebook), ("work.zip", b"PK")):
        hand_in(name, content)
        expect(ada.get_by_role("alert")).to_contain_text(f"{name} is not handed in")
        expect(ada.locator(".attempts li")).to_have_count(1)

    with sqlite3.connect(course / "grades/gradebook.sqlite") as db:  # The first upload came three days ago.
        then = f"{datetime.now(UTC) - timedelta(days=3):%Y-%m-%dT%H:%M:%SZ}"
        db.execute("UPDATE submissions SET arrival = json_set(CAST(arrival AS TEXT), '$.submitted_at', ?)", [then])
    set_due(-1.5)
    ada.reload()
    expect(ada.locator("#forecast")).to_contain_text(re.compile("in place of attempt 1.*1 slip day.*1.3 points"))
    cutoff = re.search("Nothing counts after (.*)\\.", ada.get_by_role("main").inner_text())[1]
    expect(ada.get_by_role("article")).to_contain_text(cutoff)
    hand_in("better.py", work(course, "Interest earns interest."))
    expect(ada.get_by_role("alert")).to_contain_text("could lower a mark")
    follow(ada, "Money and growth")
    expect(ada.get_by_role("main")).to_contain_text("better.py, was not handed in")
    follow(ada, "Compound interest")
    send(ada, "Hand it in anyway")
    wait_until_graded(ada)
    expect(ada.get_by_role("heading", level=1)).to_have_text("Attempt 2")
    expect(ada.locator("[data-announce]")).to_contain_text("1.3 points")
    follow(ada, "What changed")
    expect(ada.locator("ins")).to_have_text(["Interest earns interest.", "    if rate <= 0:"])
    course.run("publish", "interest")
    follow(ada, "← Compound interest")
    expect(ada.locator(".score")).to_have_text("8.7 / 13 so far")
    assert "8.7 <span>/ 13 so far" in course.read(f"grades/feedback/interest/{ADA.number}.html")

    course.run("extend", "interest", ADA.number, "2098-01-01 12:00")
    ada.reload()
    notebook = fetch(ada, ada.get_by_role("link", name="Download the notebook")).read_bytes()
    bundle = fetch(ada, ada.get_by_role("link", name="Download the bundle"))
    readme = zipfile.ZipFile(bundle).read("interest/README.md").decode()
    for text in (ada.get_by_role("article").inner_text(), notebook.decode(), readme):
        assert "1 Jan 2098" in text and "6 Jan 2098" in text and "2099" not in text
    hand_in("interest.zip", bundle.read_bytes())
    expect(ada.get_by_role("alert")).to_contain_text("as it was given out")
