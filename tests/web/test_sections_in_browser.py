"""Sections, extra days and a resit, as a TA and a student meet them. All people are simulated."""

import pytest
from playwright.sync_api import expect

from .. import lms_samples as samples
from .browsing import button, follow, look_over

pytestmark = pytest.mark.slow
DUE = "due: {Mon: 2099-03-02 23:59, Thu: 2099-03-05 23:59}"
RESIT = "  - {id: again, title: Second chance, resit_of: interest, cap: 80}\n"


def test_a_ta_keeps_to_a_section_and_a_student_sees_their_own_date(school):
    course, (first, second, *_) = school.server.course, samples.CLASS
    header, *rows = course.read("roster.csv").splitlines()
    rows = [f"{row},{'Mon' if first.number in row else 'Thu'}" for row in rows]
    course.write({"roster.csv": "\n".join([f"{header},Section", *rows])})
    course.write({"course.yml": course.read("course.yml").replace("due: 2099-03-02 23:59", DUE) + RESIT})
    course.run("release")

    staff = school.staff("Tess")
    staff.get_by_label("Section").select_option("Mon")
    button(staff, "Show").click()
    expect(staff.locator("#table tbody tr")).to_have_count(1)
    look_over(staff)
    follow(staff, "Gradebook")
    expect(staff.locator("tbody tr")).to_have_count(1)
    look_over(staff)
    staff.locator("tbody th a").click()
    staff.get_by_label("Days").fill("many")
    button(staff, "Save").click()
    school.expect_refusal(staff, 400, "whole number")
    staff.get_by_label("Days").fill("2")
    button(staff, "Save").click()
    expect(staff.locator("main")).to_contain_text("4 Mar 2099")
    look_over(staff)

    for person, date in ((first, "4 Mar 2099"), (second, "5 Mar 2099")):
        page = school.student(person)
        expect(page.locator("main")).to_contain_text(date)
    follow(page, "Second chance")
    expect(page.locator("main")).to_contain_text("up to 80%")
    look_over(page)
