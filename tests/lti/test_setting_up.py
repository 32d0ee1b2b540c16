"""Registering the tool, and placing assignments."""

import html
import json
import re
import stat
import subprocess
import sys

import httpx
import jwt
import pytest

from autograder.gradebook.lti import LtiRecords
from autograder.integrations.lti import tool as tool_module
from autograder.integrations.lti.tool import Tool

from .conftest import ADA, BO, TEACHER, post, refusal
from .grade_service import Grades
from .lms import Lms, Reply


@pytest.mark.parametrize("product", ["moodle", "brightspace"])
def test_an_invitation_registers_once(new_school, product):
    school = new_school(product, connected=False, users=[ADA])
    lms, tool, browser = school.lms, school.tool, school.browser()
    tool.remove(lms.registration())
    invitation = tool.invite(tool.url, f"{lms.url}/moodle/")
    assert browser.get(invitation).status_code == 400
    assert browser.get(f"{lms.registration_address(invitation)}-wrong").status_code == 502
    assert browser.get(lms.registration_address(invitation)).status_code == 200
    assert tool.platforms() == [lms.registration()]
    lms.requests.clear()
    assert browser.get(lms.registration_address(invitation)).status_code == 400 and not lms.requests
    school.connect()
    assert list(school.fetch().roster) == ["2200481"]


def test_an_invitation_is_for_one_lms_and_expires(new_school, monkeypatch):
    school = new_school(connected=False)
    lms, tool, browser = school.lms, school.tool, school.browser()
    tool.remove(lms.registration())
    invitation = tool.invite(tool.url, lms.url)
    with Lms() as other:
        assert browser.get(other.registration_address(invitation)).status_code == 400
        told = lms.routes["/configuration"](None).body
        lms.upsets["/configuration"] = [
            Reply(302, "", {"Location": f"{other.url}/configuration"}),
            Reply(200, told | {"registration_endpoint": f"{other.url}/registration"}),
            Reply(200, told | {"issuer": other.url}),
        ]
        assert [browser.get(lms.registration_address(invitation)).status_code for _ in range(3)] == [502, 502, 400]
        assert other.requests == []
    monkeypatch.setattr(tool_module, "INVITATION_DAYS", -1)
    assert browser.get(lms.registration_address(tool.invite(tool.url, lms.url))).status_code == 400
    assert tool.platforms() == []


def test_registering_by_hand_and_disconnecting_on_the_page(new_school):
    school = new_school()
    teacher, canvas = school.launch(TEACHER).browser, {"issuer": "https://canvas.instructure.com", "client_id": "42"}
    post(
        teacher, "/staff/lms/register", product="canvas", sites="https://a.example.edu https://b.example.edu", **canvas
    )
    assert school.tool.platform(*canvas.values()).owns("https://b.example.edu/api/lti")
    assert post(teacher, "/staff/lms/unregister", client_id="client-1").status_code == 400
    post(teacher, "/staff/lms/unregister", **canvas)
    assert school.tool.platforms() == [school.lms.registration()]
    assert post(teacher, "/staff/lms/disconnect").url.path == "/sign-in"
    assert refusal(school.launch(ADA)) == "not_connected"


@pytest.mark.slow
def test_a_restore_keeps_the_connection_and_bars_nobody(new_school):
    school = new_school(users=[ADA, BO])
    school.fetch()
    ada = school.launch(ADA).browser
    school.course.run("backup", "copy.sqlite")
    (school.course / "grades").rename(school.course / "old")
    school.course.run("restore", "copy.sqlite")
    assert ada.get("/").url.path == "/sign-in" and school.launch(ADA).url.path == "/"
    assert list(school.site.current().roster) == ["2200481", "2200482"]


@pytest.mark.slow
def test_the_key_stays_out_of_git_backups_and_the_key_set(new_school):
    school = new_school()
    course, folder = school.course, school.course / ".lti"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / "key.pem")] == [0o700, 0o600]
    subprocess.run(["git", "init", "-q"], cwd=course.path, check=True)
    assert b".lti" not in subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=course.path)
    course.run("backup", "copy.sqlite")
    assert course.read(".lti/key.pem").splitlines()[1].encode() not in (course / "copy.sqlite").read_bytes()
    assert school.browser().get("/lti/keys").json()["keys"][0].keys() == {"kty", "n", "e", "kid", "alg", "use"}


@pytest.mark.slow
def test_next_year_keeps_the_registration_but_not_the_course_or_its_people(new_school):
    school = new_school(users=[ADA])
    school.fetch()
    school.course.write({"in/alove/interest.py": school.course.read("solutions/interest/interest.py")})
    school.course.grade("interest", "in")
    school.course.run("next-year")
    school.course.run("release")
    assert refusal(school.launch(ADA)) == "not_connected" and school.site.current().roster == {}
    school.lms.context = "13"
    school.connect()
    assert school.launch(ADA).url.path == "/"


@pytest.mark.slow
def test_registering_by_hand_on_the_command_line(course):
    assert "--url" in course.refusal("lti", "addresses")
    told = json.loads(course.run("lti", "addresses", "--canvas", "--url", "https://grader.example.edu/").stdout)
    assert told["public_jwk_url"] == "https://grader.example.edu/lti/keys"
    for product in ("canvas", "brightspace", "blackboard", "moodle"):
        course.run("lti", "register", product, "https://lms.example.edu/", "--client-id", product)
    course.run("lti", "unregister", "moodle")
    canvas, brightspace, blackboard = Tool(course.path).platforms()
    assert canvas.owns("https://lms.example.edu/api") and not canvas.owns("https://other.instructure.com/api")
    assert (brightspace.issuer, blackboard.issuer) == ("https://lms.example.edu", "https://blackboard.com")
    assert brightspace.audience == "https://api.brightspace.com/auth/token"
    assert "https://" in course.refusal("lti", "register", "moodle", "http://lms.example.edu", "--client-id", "1")
    assert "remove" in course.refusal("lti", "invite", "https://lms.example.edu", "--url", "https://other.example.edu")


@pytest.mark.slow
def test_other_commands_need_nothing_of_the_web_extra(new_school):
    school = new_school(users=[ADA])
    school.fetch()
    code = "import sys; sys.modules.update(joserfc=None, httpx=None); from autograder.cli import main; main()"

    def run(*args):
        return subprocess.run(
            [sys.executable, "-c", code, *args], cwd=school.course.path, capture_output=True, text=True
        )

    assert "2200481" in run("export", "interest").stdout and "[web]" in run("lti", "roster").stderr


@pytest.mark.slow
def test_a_teacher_places_an_assignment_with_its_maximum(new_school, monkeypatch):
    school = new_school()
    assert refusal(school.launch(ADA, choosing=True)) == "not_staff"

    def place(*chosen, editing=None):
        page = school.launch(TEACHER, editing, choosing=True)
        assert not page.browser.cookies
        fields = {"ticket": re.search(r'name="ticket" value="([\w-]+)', page.text)[1], "assignment": chosen}
        back = page.browser.post("/lti/choose", data=fields).text
        assert refusal(page.browser.post("/lti/choose", data=fields)) == "nonce"
        address, token = re.search(r'action="([^"]+)".*name="JWT" value="([^"]+)', back).groups()
        httpx.post(html.unescape(address), data={"JWT": token}, trust_env=False).raise_for_status()
        return school.lms.links[-1].get("lineItem", {}).get("scoreMaximum")

    grades = Grades(school.lms)
    place("interest", "/")
    column = grades.add(maximum=20)
    assert place("interest") is None  # Nobody has opened the first link yet.
    whole, link, _ = school.lms.links
    assert link["lineItem"].items() >= {"scoreMaximum": 10, "resourceId": "interest"}.items()
    assert "lineItem" not in whole and school.launch(ADA, whole).url.path == "/"
    assert school.launch(ADA, link).url.path == "/assignments/interest/"
    with school.staff() as staff:
        assert LtiRecords(staff.gradebook.db).line_items("interest") == [link["line_item_url"]]
    # Moodle deletes an edited activity's column, with all its grades, unless the new link asks for one.
    assert place("interest", editing=link) == 20
    del column.item["resourceLinkId"]
    assert place("interest", editing=link) is None
    grades.columns.clear()
    assert place("interest") == 10
    for points, placed in ((9.5, None), (101, None), (100.0, 100)):
        monkeypatch.setattr("autograder.web.lti.maximum", lambda *_, points=points: points)
        assert place("interest") == placed
    elsewhere = {"deep_link_return_url": "https://other.example/return"}
    settings = {"https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings": elsewhere}
    browser = school.browser()
    message = school.message(browser, TEACHER, choosing=True)
    claims = jwt.decode(message["id_token"], options={"verify_signature": False})
    forged = message | {"id_token": school.lms.sign(claims | settings)}
    assert refusal(browser.post("/lti/launch", data=forged)) == "malformed"
