"""A journey in Chromium. All people are simulated."""

import hashlib
import zipfile

import pytest
from playwright.sync_api import expect

from ..lms_samples import ADA
from .browsing import drop, fetch, follow, press, send, wait_until_graded, work

pytestmark = pytest.mark.slow


def test_a_student_goes_from_link_to_regrade(school, course):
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
    ada.get_by_label("Which check?").select_option(label="Why it grows (2 / 3)")
    ada.get_by_label("Why do you think").fill("I gave an example.")
    send(ada, "Send the request")
    expect(ada.get_by_role("main")).to_contain_text("There is no reply yet")

    follow(staff, "Assignments")
    follow(staff, ADA.name)
    staff.get_by_label("Reply").fill("So you did.")
    staff.get_by_label("New points").fill("30")
    send(staff, "Send the reply")
    school.expect_refusal(staff, 400, "above the maximum")
    staff.get_by_label("New points").fill("3")
    send(staff, "Send the reply")
    ada.reload()
    expect(ada.get_by_role("main")).to_contain_text("Reply: So you did.")
    expect(ada.locator(".score")).to_have_text("12.5 / 13")
    send(ada, "Sign out")
    expect(ada.get_by_label("Your personal link")).to_be_visible()
