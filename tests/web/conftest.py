import pytest
from playwright.sync_api import expect

from .. import lms_samples as samples
from .. import serving
from .browsing import COURSE, School


@pytest.fixture
def school(request, browser, course):
    people = getattr(request, "param", samples.CLASS)
    course.write({"course.yml": COURSE, "roster.csv": samples.plain_roster(people)})
    course.run("release")
    expect.set_options(timeout=15_000)
    with serving.Server(course) as server:
        school = School(browser, server)
        yield school
        for context in school.contexts:
            context.close()
    assert school.faults == []
    assert "Traceback" not in server.log.read_text()
