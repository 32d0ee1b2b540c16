"""Who gets in from the LMS, and who gets nothing."""

import base64
import hmac
import json
import re
import time
from dataclasses import replace

import jwt
import pytest
from msgspec.structs import replace as changed

from autograder.gradebook.lti import LtiRecords
from autograder.integrations.lti import launch
from autograder.integrations.lti.claims import role_of
from autograder.kit.errors import UserError
from autograder.workflows.links import issue_links, revoke_link
from autograder.workflows.lms_members import LmsMembers

from .conftest import ADA, BO, TEACHER, post, refusal
from .lms import CLAIM, INSTRUCTOR, LEARNER, ROLE, Lms, key_pair

INTEREST = {"custom": {"assignment": "interest"}}


@pytest.mark.parametrize("product", ["moodle", "canvas", "brightspace"])
def test_people_arrive_in_their_role_at_the_links_assignment(new_school, product):
    school = new_school(product)
    student, teacher = school.launch(ADA, INTEREST), school.launch(TEACHER, INTEREST)
    assert student.url.path == "/assignments/interest/" and "Ada Lovelace" in student.text
    assert student.browser.get("/staff").status_code == 403
    assert teacher.url.path == "/staff/assignments/interest" and teacher.status_code == 200
    assert school.launch(ADA, {"custom": {"assignment": "gone"}}).url.path == "/"
    assert list(school.site.current().roster) == ["2200481"]
    cookie = next(c for c in student.history[-1].headers.get_list("set-cookie") if c.startswith("session="))
    assert all(flag in cookie for flag in ("HttpOnly", "SameSite=lax", "Secure"))


def test_each_wrong_token_gets_nothing(new_school):
    school = new_school()
    lms, now = school.lms, int(time.time())
    kid = {"kid": jwt.get_unverified_header(lms.sign({}))["kid"]}

    def with_claims(**changes):
        return lambda claims: lms.sign({k: v for k, v in (claims | changes).items() if v is not None})

    def with_claim(name, value):
        return with_claims(**{CLAIM + name: value})

    def keyed_with_the_public_key(claims):
        parts = b".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256", **kid}, claims))
        return (parts + b"." + encoded(hmac.digest(key_pair()[1].encode(), parts, "sha256"))).decode()

    cases = [
        ("signature", lambda claims: jwt.encode(claims, key_pair("other")[0], "RS256", kid)),
        ("signature", lambda claims: lms.sign(claims).rpartition(".")[0] + "."),
        ("algorithm", lambda claims: jwt.encode(claims, None, "none", kid)),
        ("algorithm", keyed_with_the_public_key),
        ("algorithm", lambda claims: jwt.encode(claims, key_pair()[0], "RS512", kid)),
        ("unregistered", with_claims(iss="https://other.example")),
        ("audience", with_claims(aud="client-2")),
        ("audience", with_claims(aud=["client-1", "client-2"])),
        ("audience", with_claims(azp="client-2")),
        ("audience", with_claims(aud=None)),
        ("deployment", with_claim("deployment_id", "4")),
        ("deployment", with_claim("deployment_id", None)),
        ("time", with_claims(exp=now - 120)),
        ("time", with_claims(iat=now - 3600)),
        ("time", with_claims(iat=now + 3600)),
        ("time", with_claims(exp=None)),
        ("time", with_claims(exp="never")),
        ("nonce", with_claims(nonce=f"{now}.0")),
        ("nonce", with_claims(nonce=None)),
        ("course", with_claim("context", {"id": "13", "title": lms.title})),
        ("course", with_claim("context", None)),
        ("malformed", with_claim("version", "1.1")),
        ("malformed", with_claim("message_type", "LtiSubmissionReviewRequest")),
        ("malformed", with_claim("resource_link", [])),
        ("malformed", with_claims(sub=None)),
        ("malformed", lambda claims: "é.b.c"),
        ("malformed", lambda claims: f"{encoded(b'[]').decode()}.e30."),
        ("malformed", lambda claims: ""),
    ]

    def answer(forge):
        browser = school.browser()
        message = school.message(browser, ADA)
        claims = jwt.decode(message["id_token"], options={"verify_signature": False})
        return browser.post("/lti/launch", data=message | {"id_token": forge(claims)})

    assert [refusal(answer(forge)) for _, forge in cases] == [code for code, _ in cases]
    assert school.site.current().roster == {}
    assert answer(with_claims(aud=["client-1"])).url.path == "/"


def encoded(content):
    return base64.urlsafe_b64encode(content).rstrip(b"=")


def test_a_launch_works_once_soon_and_in_the_browser_that_began_it(new_school, monkeypatch):
    school = new_school()
    browser, other = school.browser(), school.browser()
    first, second, third, fourth = (school.message(browser, ADA) for _ in range(4))
    assert browser.post("/lti/launch", data=first).url.path == "/"
    assert refusal(browser.post("/lti/launch", data=first)) == "nonce"
    own = school.message(other, BO)
    assert refusal(other.post("/lti/launch", data=second)) == "browser"
    assert refusal(other.post("/lti/launch", data=third | {"state": own["state"]})) == "nonce"
    assert refusal(other.post("/lti/launch", data={"error": "login_required"})) == "declined"
    monkeypatch.setattr(launch, "LOGIN_SECONDS", -1)
    assert refusal(browser.post("/lti/launch", data=fourth)) == "nonce"


def test_a_platform_may_change_its_key(new_school, monkeypatch):
    school = new_school()
    school.lms.key_name = "other"
    monkeypatch.setattr(launch, "_NEW_KEY_SECONDS", 0)
    assert [school.launch(ADA).url.path for _ in range(2)] == ["/", "/"]
    assert [request.path for request in school.lms.requests] == ["/keys", "/keys"]


def test_one_issuer_can_stand_for_two_institutions(new_school):
    school = new_school("canvas")
    ours = school.lms
    with Lms("canvas") as theirs:
        theirs.client_id, theirs.key_name, school.lms = "client-2", "other", theirs
        theirs.install(school.tool.url)
        assert refusal(school.browser().post("/lti/login", data=theirs.login(TEACHER))) == "unregistered"
        school.tool.register(theirs.registration())
        assert refusal(school.launch(TEACHER)) == "course"
    school.lms = ours
    assert school.launch(ADA).url.path == "/"


def test_only_staff_connect_a_course_and_then_no_other_gets_in(new_school):
    school = new_school(connected=False)
    school.tool.register(changed(school.lms.registration(), deployments=()))
    elsewhere = {f"{CLAIM}context": {"id": "13", "title": school.lms.title}}
    stranger = school.launch(replace(TEACHER, id="99"), **elsewhere)
    assert stranger.browser.get("/staff").url.path == "/sign-in"
    assert refusal(school.launch(ADA)) == "not_connected"
    code = re.search(r'id="code">([\w-]+)', stranger.text)[1]
    assert stranger.browser.post("/staff/lms/connect", data={"code": code}).status_code == 401
    school.connect()
    with school.staff() as staff:
        with pytest.raises(UserError):
            school.site.lti.connect(staff.gradebook, code, "Tess")
        assert LtiRecords(staff.gradebook.db).course().context == "12"
    for options in ({}, {"choosing": True}):
        assert refusal(school.launch(TEACHER, **options, **elsewhere)) == "course"
    assert refusal(school.launch(TEACHER, **{f"{CLAIM}deployment_id": "4"})) == "deployment"


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([LEARNER, INSTRUCTOR], "staff"),
        ([f"{ROLE}membership/Instructor#TeachingAssistant"], "staff"),
        (["Instructor"], "staff"),
        ([LEARNER, f"{ROLE}institution/person#Instructor", f"{ROLE}system/person#Administrator"], "student"),
        ([f"{ROLE}membership/Learner#Instructor"], "student"),
        ([f"{ROLE}membership#Mentor", f"{ROLE}institution/person#Student"], "none"),
        ([f"{ROLE}institution/person#Administrator", f"{ROLE}membership#ContentDeveloper"], "none"),
        ([LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"], "none"),
        ([], "none"),
    ],
)
def test_only_a_role_in_the_course_counts(roles, role):
    assert role_of(roles) == role


def test_a_changed_role_ends_the_sessions_of_the_old_one(new_school):
    school = new_school(users=[ADA])
    assert refusal(school.launch(replace(BO, roles=[f"{ROLE}membership#Mentor"]))) == "role"
    teacher, school.lms.users[0] = school.launch(TEACHER).browser, replace(TEACHER, roles=[LEARNER])
    assert school.launch(school.lms.users[0]).url.path == "/"
    assert teacher.get("/staff").url.path == "/sign-in"
    school.lms.users[0] = TEACHER
    assert list(school.fetch().roster) == ["2200481"]
    teacher = school.launch(TEACHER).browser
    del school.lms.users[0]
    school.fetch()
    assert teacher.get("/staff").url.path == "/sign-in"


def test_a_teacher_can_be_revoked_after_a_restore(new_school):
    school = new_school(users=[ADA])
    school.launch(TEACHER)
    school.course.run("backup", "backup.sqlite")
    (school.course / "grades").rename(school.course / "old")
    school.course.run("restore", "backup.sqlite")
    assert "Did you mean `Tess Teacher (LMS)`?" in school.course.refusal("revoke", "--staff", "Tess Teacher")
    school.course.run("revoke", "--staff", "Tess Teacher (LMS)")
    assert refusal(school.launch(TEACHER)) == "revoked"


def test_personal_links_go_on_and_the_revoked_stay_out(new_school):
    school = new_school(roster="id,name\n2200481,Ada Lovelace\n2200482,Bo Chen\n", users=[ADA, BO])

    def issue(*names, for_staff=False):
        with school.staff() as staff:
            return issue_links(staff, list(names), for_staff, school.tool.url)[1][-1]

    def revoke(name, for_staff=False):
        with school.staff() as staff:
            revoke_link(staff, name, for_staff)

    def works(link):
        return school.browser().post("/sign-in", data={"link": link}).status_code == 200

    link, own, ada = issue("2200481"), issue("Tess Teacher", for_staff=True), school.launch(ADA).browser
    school.fetch()
    assert works(link)
    made = re.search(r'value="(https://\S+#[\w-]+)"', post(ada, "/link").text)[1]
    assert works(made) and not works(link) and ada.get("/").url.path == "/"
    school.launch(TEACHER)
    revoke("alove"), revoke("2200482"), revoke("Tess Teacher (LMS)", for_staff=True)
    assert ada.get("/").url.path == "/sign-in" and not works(made) and works(own)
    assert [refusal(school.launch(user)) for user in (ADA, BO, TEACHER)] == ["revoked"] * 3
    issue("2200481")
    assert school.launch(ADA).url.path == "/"
    with school.staff() as staff:
        LmsMembers(staff.folder, staff.gradebook).forget("Tess")
    school.connect()
    assert [refusal(school.launch(user)) for user in (BO, TEACHER)] == ["revoked"] * 2


def test_only_the_lms_frames_anything_and_never_a_signed_in_page(new_school):
    school = new_school()
    browser = school.browser()
    framed = browser.post("/lti/login", data=school.lms.login(ADA), headers={"Sec-Fetch-Dest": "iframe"})
    assert framed.headers["content-security-policy"].endswith(f"frame-ancestors {school.lms.url}")
    assert not framed.history and not browser.cookies
    assert school.launch(ADA).headers["content-security-policy"].endswith("frame-ancestors 'none'")
