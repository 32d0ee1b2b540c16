"""A student's pages in an nbgrader course, in Chromium. All people are simulated."""

import zipfile

import pytest
from playwright.sync_api import expect

from ..integrations.test_nbgrader_course import MASTER, STUB, WRONG, notebook, work
from ..serving import Server
from .browsing import School, drop, fetch, follow, look_over, send, wait_until_graded

pytestmark = pytest.mark.slow


def test_a_student_gets_the_notebooks_hands_in_and_sees_results(browser, course):
    (course / "course.yml").unlink()
    released = notebook(*work(STUB, "YOUR ANSWER HERE"))
    course.write({f"source/{name}/p.ipynb": notebook(*MASTER) for name in ("ps1", "unreleased")})
    course.write({"release/ps1/p.ipynb": released, "release/ps1/data.csv": "1", "submitted/ada/.keep": ""})
    expect.set_options(timeout=15_000)
    with Server(course) as server:
        school = School(browser, server)
        ada = school.open(school.student_links["ada"])
        expect(ada.locator(".rows a")).to_have_text(["ps1"])
        follow(ada, "ps1")
        files = zipfile.ZipFile(fetch(ada, ada.get_by_role("link", name="Download all its files")))
        assert files.namelist() == ["ps1/data.csv", "ps1/p.ipynb"]
        assert fetch(ada, ada.get_by_role("link", name="p.ipynb")).read_bytes() == released
        drop(ada, "p.ipynb", released)
        send(ada, "Hand in")
        expect(ada.get_by_role("alert")).to_contain_text("p.ipynb is not handed in")
        for content in (notebook(*work(WRONG)), notebook(*work())):
            drop(ada, "p (1).ipynb", content)
            send(ada, "Hand in")
            wait_until_graded(ada)
            expect(ada.locator(".check")).to_have_count(1)
            assert "70707" not in ada.content() and "sesame" not in ada.content()
            follow(ada, "← ps1")
        follow(ada, "Changes")
        expect(ada.locator("ins")).to_have_text(["    return 2 * x"])
        course.run("publish", "ps1")
        follow(ada, "Attempt 2")
        expect(ada.locator(".score")).to_have_text("3 / 6 so far")
        course.write({"source/ps2/p.ipynb": notebook(*MASTER), "source/ps2/q.ipynb": notebook(*MASTER)})
        course.write({"release/ps2/p.ipynb": released, "release/ps2/q.ipynb": released})
        ada.goto(f"{ada.url.partition('/assignments')[0]}/assignments/ps2/")
        drop(ada, "q.ipynb", notebook(*work()))
        send(ada, "Hand in")
        expect(ada.get_by_role("alert")).to_contain_text("It lacks p.ipynb")
        look_over(ada)
        send(ada, "Hand it in anyway")
        expect(ada.locator("#live .note").first).to_contain_text("It lacks p.ipynb")
        ada.context.close()
    assert school.faults == [] and "Traceback" not in server.log.read_text()
