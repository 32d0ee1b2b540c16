"""A group hands in, and a TA puts its members right, in Chromium. All people are simulated."""

import pytest
from playwright.sync_api import expect

from ..lms_samples import ADA, BO, SAM, ZOE
from .browsing import drop, follow, look_over, send, wait_until_graded, work

pytestmark = pytest.mark.slow


def read_groups(page, *rows):
    page.goto(page.url.partition("/staff")[0] + "/staff/assignments/interest")
    look_over(page)
    follow(page, "Groups")
    table = "id,Group\n" + "".join(f"{person.number},{group}\n" for person, group in rows)
    page.locator("[name=list]").set_input_files({"name": "g.csv", "mimeType": "text/csv", "buffer": table.encode()})
    send(page, "Read the groups")


def test_a_group_hands_in_and_staff_change_it(school, course):
    staff = school.staff("Tess")
    read_groups(staff, (ADA, "Team <A>"), (BO, "Team <A>"), (SAM, "Team B"), (ZOE, "Team B"))
    ada, bo = school.student(ADA), school.student(BO)
    address = ada.url + "assignments/interest/"
    ada.goto(address)
    drop(ada, "interest.py", work(course, "It compounds."))
    send(ada, "Hand in")
    wait_until_graded(ada)
    bo.goto(address)
    look_over(bo)
    expect(bo.locator("#forecast")).to_contain_text("for all of Team <A>, in place of attempt 1 from Ada")
    follow(bo, "Attempt 1")
    expect(bo.locator(".facts").first).to_contain_text("Ada")
    attempt = bo.url

    read_groups(staff, (BO, "Team B"))
    staff.on("dialog", lambda dialog: dialog.accept())
    follow(staff, "Ada Quill")
    staff.get_by_text("Override", exact=True).first.click()
    staff.get_by_label("Points", exact=True).fill("3")
    staff.get_by_label("Reason, which").fill("Copied.")
    staff.get_by_label("not this member alone").first.check()
    send(staff, "Override")
    staff.goto(staff.url.replace(ADA.number, BO.number))
    expect(staff.locator(".score")).to_contain_text("3")
    staff.get_by_text("Group", exact=True).click()
    look_over(staff)
    staff.get_by_label("Their group").fill("Team B")
    send(staff, "Put them in this group")
    assert bo.request.get(attempt).status == 404
    with staff.expect_navigation():
        staff.get_by_role("button", name="Undo").first.click()
    assert bo.request.get(attempt).status == 200
