import contextlib
import copy
import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest
from starlette.testclient import TestClient

from autograder.cli.common import open_staff
from autograder.integrations.lti.tool import FOLDER, Tool
from autograder.web.app import create_app
from autograder.web.state import Site

from ..conftest import Folder
from .lms import INSTRUCTOR, Lms, User

TEACHER = User("2", "Tess Teacher", "tess@example.edu", roles=[INSTRUCTOR])
ADA = User("7", "Ada Lovelace", "ada@example.edu", "2200481", "alove")
BO = User("8", "Bo Chen", "bo@example.edu", "2200482", "bchen")


@pytest.fixture(scope="session")
def new_tool(tmp_path_factory):
    """Return a function that gives a course's folder a key. All share one, since making a key is slow."""
    first = tmp_path_factory.mktemp("tool")
    Tool(first).set_up("https://grader.example.edu")
    Tool(first).key_set()

    def make(root):
        shutil.copytree(first / FOLDER, root / FOLDER)
        return Tool(root)

    return make


class School:
    """A site in this process, registered with an LMS on loopback."""

    app = None

    def __init__(self, course, lms):
        self.course, self.lms, self.site = course, lms, Site(course.path, 1, True)
        # Setting up the routes takes longer than most tests do.
        School.app = School.app or create_app(self.site)
        self.app.state.site, self.tool = self.site, self.site.lti.tool
        lms.install(self.tool.url)
        lms.tool_keys = self.tool.key_set()

    def browser(self):
        return TestClient(self.app, base_url=self.tool.url)

    def message(self, browser, user, link=None, **options):
        """Start a login, and return the LMS's answer."""
        started = browser.post("/lti/login", data=self.lms.login(user, link, **options), follow_redirects=False)
        return self.lms.authenticate(dict(parse_qsl(urlsplit(started.headers["location"]).query)))

    def launch(self, user, link=None, **options):
        """Return the page on which a new browser lands. Its `browser` goes on from there."""
        browser = self.browser()
        page = browser.post("/lti/launch", data=self.message(browser, user, link, **options))
        page.browser = browser
        return page

    def connect(self, **options):
        code = re.search(r'id="code">([\w-]+)', self.launch(TEACHER, **options).text)[1]
        with self.staff() as staff:
            self.site.lti.connect(staff.gradebook, code, "Tess")

    def fetch(self):
        with self.staff() as staff:
            self.site.lti.fetch_roster(staff.gradebook)
        return self.site.current()

    def staff(self):
        return open_staff("Tess", write=True, root=self.course.path)


@pytest.fixture(scope="session")
def released(new_course):
    course = new_course()
    course.run("release")
    return course


@pytest.fixture
def new_school(released, new_tool, tmp_path):
    """Return a function that makes a School. Its course has the one assignment `interest`."""
    with contextlib.ExitStack() as stack:

        def make(product="moodle", roster="", users=(), connected=True, course=None):
            course = course or Folder(shutil.copytree(released.path, tmp_path / "course"))
            if roster:
                course.write({"course.yml": course.read("course.yml") + "roster: roster.csv\n", "roster.csv": roster})
            lms = stack.enter_context(Lms(product))
            lms.users = [TEACHER, *map(copy.copy, users)]
            new_tool(course.path).register(lms.registration())
            school = School(course, lms)
            if connected:
                school.connect()
            return school

        yield make


def refusal(page):
    """Return the code of a refused launch, which must have started no session."""
    assert page.status_code == 403 and not any("session" in r.cookies for r in (page, *page.history))
    return re.search(r'data-code="(\w*)"', page.text)[1]


def post(browser, path, **fields):
    return browser.post(
        path, data={"csrf": re.search(r'name="csrf" value="(\w+)"', browser.get("/").text)[1], **fields}
    )
