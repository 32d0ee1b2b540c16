"""A journey in Chromium. All people are simulated."""

import re

import pytest
from playwright.sync_api import expect

from .. import lms_samples as samples
from ..lms_samples import ADA, BO, OTHER_SAM, SAM, ZOE
from .browsing import button, drop_download, fetch, follow, ids, press, send, wait_until_graded

pytestmark = pytest.mark.slow


def test_staff_go_from_download_to_export(school, course):
    staff = school.staff("Tess")
    drop_download(staff, course, {ADA: "Same.", ZOE: "Same.", SAM: "Same."})
    staff.get_by_label("Name or id").fill("muller zoe")
    wait_until_graded(staff)
    expect(staff.get_by_label("Name or id")).to_be_focused()
    press(staff, "Enter")
    assert ids(staff) == [ZOE.number]
    staff.get_by_label("Name or id").fill("")
    send(staff, "Filter")
    expect(staff.locator("tbody tr").first).to_contain_text("needs a person")

    follow(staff, next(id for id in ids(staff) if not id.isdecimal()))
    expect(staff.get_by_role("main")).not_to_contain_text("autograder match")
    staff.get_by_label("Whose is this?").select_option(OTHER_SAM.number)
    send(staff, "Match")
    expect(staff.get_by_role("status")).to_be_focused()
    follow(staff, "← Compound interest")
    staff.get_by_role("combobox", name="State").select_option("awaiting_mark")
    send(staff, "Filter")
    follow(staff, re.compile("^Name"))
    assert ids(staff) == [ADA.number, OTHER_SAM.number, ZOE.number]
    follow(staff, re.compile("^Name"))
    assert ids(staff) == [ZOE.number, OTHER_SAM.number, ADA.number]

    follow(staff, "Why it grows")
    press(staff, "1", "2", "Enter")
    follow(staff, "← Compound interest")
    follow(staff, ZOE.number)
    staff.get_by_text("Extension", exact=True).click()
    staff.get_by_label("New due date").fill("2001-01-01 10:00")
    staff.get_by_label("Reason for the extension").fill("ill")
    send(staff, "Extend")
    school.expect_refusal(staff, 400, "not later than")
    staff.get_by_label("New due date").fill("3")
    send(staff, "Extend")
    expect(staff.get_by_role("listitem").filter(has_text="extension")).to_contain_text("ill")
    staff.locator("summary", has_text="Override").click()
    staff.get_by_label("Points", exact=True).fill("7")
    staff.get_by_label("Reason, which the student sees").fill("Agreed in person.")
    send(staff, "Override")

    follow(staff, "← Compound interest")
    send(staff, "Publish results")
    rows = samples.rows_of(fetch(staff, button(staff, "Export")).read_bytes())
    scores = {row["student"]: row["interest"] for row in rows}
    assert scores == {ADA.number: "13", ZOE.number: "7", SAM.number: "", OTHER_SAM.number: "13", BO.number: ""}
    staff.get_by_label("Format").select_option("canvas")
    send(staff, "Export")
    assert ADA.number.encode() in fetch(staff, staff.get_by_role("link", name="Download the file")).read_bytes()
    follow(staff, "Record")
    expect(staff.get_by_role("listitem").first).to_contain_text("Publishing")
