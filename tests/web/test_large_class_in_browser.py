"""A journey in Chromium. All people are simulated."""

import re

import pytest
from playwright.sync_api import expect

from ..lms_samples import Person
from .browsing import drop_download, follow, wait_until_graded

pytestmark = pytest.mark.slow
CROWD = [Person(f"{n:08}", f"Student{n}", "Featherstonehaugh" * (1 + n % 2), f"s{n}", 5000 + n) for n in range(300)]


@pytest.mark.parametrize("school", [CROWD], indirect=True, ids=["300"])
def test_the_pages_hold_a_large_class_and_keep_your_place_while_it_is_graded(school, course):
    staff = school.staff("Tess")
    for report in ("Class report", "Similarity report"):
        follow(staff, report)
        staff.go_back()
    drop_download(staff, course, {person: f"Reason {n % 25}." for n, person in enumerate(CROWD)})
    place = staff.get_by_role("link", name=CROWD[7].number)
    place.focus()
    wait_until_graded(staff)
    expect(place).to_be_focused()
    expect(staff.locator("tbody .awaiting_mark")).to_have_count(200)
    expect(staff.get_by_role("main")).to_contain_text("25 left")
    expect(staff.locator("#publish")).to_have_attribute("data-confirm", re.compile("300 of them still wait"))
    for report in ("Class report", "Similarity report"):
        follow(staff, report)
        staff.go_back()
    follow(staff, "Why it grows")
    expect(staff.get_by_role("main")).to_contain_text("Answer 1 of 25")
    expect(staff.get_by_role("heading", level=2)).to_have_text("12 students gave this same answer")
