"""A TA empties the inbox in Chromium. All people are simulated."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from autograder.cli.common import open_staff
from autograder.workflows.appeals import appeal

from .. import lms_samples as samples
from ..lms_samples import ADA, BO, OTHER_SAM, SAM, VISITOR, ZOE, HandIn
from .browsing import follow, look_over, send, wait_until_graded, work

pytestmark = pytest.mark.slow


def press(page, place, name):
    with page.expect_navigation():
        place.get_by_role("button", name=name).first.click()
    look_over(page)


def test_a_ta_empties_the_inbox_and_undoes_a_mistake(school, course):
    right, wrong = ({"interest.py": work(course, "It compounds.", right=right)} for right in (True, False))
    hand_ins = [
        HandIn(ADA, wrong),
        HandIn(ZOE, {"work.zip": b"PK\x03\x04"}),
        HandIn(SAM, right),
        HandIn(VISITOR, right),
    ]
    course.write({"in.zip": samples.download("brightspace", hand_ins)})
    course.run("grade", "interest", "in.zip")
    course.run("publish", "interest")
    with open_staff(root=course.path, write=True) as staff:
        assignment = staff.course.assignments[0]
        check = staff.term.result(staff.term.mark(assignment, ADA.number)).checks[5]
        appeal(staff.term, assignment, ADA.number, check.id, "The handout says nothing of a rate of zero.")
    page = school.staff("Tess")
    follow(page, "Inbox")

    def task(words):
        return page.locator(".task", has_text=words)

    task("It fits").get_by_label("Whose is this?").select_option(ADA.number)
    press(page, task("It fits"), "Match")
    school.expect_refusal(page, 400, "has handed in already")
    task("It fits").get_by_label("Whose is this?").select_option(OTHER_SAM.number)
    press(page, task("It fits"), "Match")
    task("not on the roster").get_by_text("Or dismiss it").click()
    press(page, task("not on the roster"), "Dismiss the work")
    file = {"name": "interest.py", "mimeType": "text/x-python", "buffer": right["interest.py"]}
    task("is corrupt").get_by_label("The file").set_input_files(file)
    press(page, task("is corrupt"), "Upload and grade")
    task("appeal").get_by_label("Reply").fill("It does, but half is fair.")
    task("appeal").get_by_label("New points").fill("0.25")
    press(page, task("appeal"), "Send the reply")

    follow(page, ADA.name)
    expect(page.get_by_role("main")).to_contain_text("Set by staff: It does")
    follow(page, "Record")
    press(page, page.get_by_role("listitem").filter(has_text="Reply"), "Undo")
    follow(page, "Inbox")
    expect(task("appeal")).to_contain_text("rate of zero")

    page.goto(f"{school.server.url}/staff/assignments/interest/student?id={BO.number}")
    page.get_by_text("Upload a file for them").click()
    page.get_by_label("The file").set_input_files(file)
    page.get_by_label("When the student sent it").fill(f"{datetime.now(UTC) - timedelta(days=2):%Y-%m-%d} 09:30")
    send(page, "Upload and grade")
    wait_until_graded(page)
    expect(page.get_by_role("status")).to_contain_text("attempt 1, which counts")
    follow(page, re.compile("^Mark: Why it grows"))
    expect(page.get_by_role("main")).to_contain_text("It compounds.")
