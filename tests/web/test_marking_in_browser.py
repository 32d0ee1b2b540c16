"""A journey in Chromium. All people are simulated."""

import re

import pytest
from playwright.sync_api import expect

from ..lms_samples import ADA, BO, ZOE
from .browsing import drop_download, follow, press, wait_until_graded

pytestmark = pytest.mark.slow


def test_two_markers_use_the_keyboard_and_see_no_names(school, course):
    tess = school.staff("Tess")
    drop_download(tess, course, {ADA: "One.", ZOE: "Two.", BO: "Three."})
    wait_until_graded(tess)
    follow(tess, "with names hidden")
    press(tess, "1", "c", *"No example.", "Control+Enter")
    expect(tess.get_by_role("main")).to_contain_text("1 marked")
    press(tess, "p", "9", "Enter")
    school.expect_refusal(tess, 400, "above the maximum")
    assert not any(person.number in tess.content() or person.last in tess.content() for person in (ADA, ZOE, BO))
    press(tess, "p", "2", "r", "Enter", "Control+Enter")
    expect(tess.get_by_role("main")).to_contain_text("2 marked")

    uma = school.staff("Uma")
    follow(uma, "Why it grows")
    press(uma, "0", "c", *"Off topic.", "Control+Enter")
    press(tess, "1", "2", "Enter")
    school.expect_refusal(tess, 409, "Uma gave this 0")
    expect(tess.get_by_role("main")).to_contain_text("Off topic.")
    press(tess, "Enter")
    expect(tess.get_by_role("main")).to_contain_text("Tess gave this 3")
    press(tess, "k")
    expect(tess.get_by_role("textbox", name="Comment")).to_have_value("No example.")
    press(tess, "n")
    expect(tess.get_by_role("heading", level=2)).to_have_text(re.compile("Ada|Zoë|Bo"))

    warnings = []
    tess.on("dialog", lambda dialog: warnings.append(dialog.type))
    press(tess, "c", "!", "Escape", "n")
    assert warnings == ["beforeunload"]

    tess.get_by_label("Use single-key shortcuts").uncheck()
    tess.reload()
    tess.keyboard.press("0")
    expect(tess.get_by_label("Points")).to_have_value("2")
