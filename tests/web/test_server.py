"""What the server must hold, whoever asks."""

import base64
import contextlib
import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from urllib.parse import quote

import pytest

from autograder.cli.common import open_staff
from autograder.web.app import routers

from .. import lms_samples
from ..serving import Server
from ..waiting import children_of, until

pytestmark = pytest.mark.slow

HALF = b"# ADA-SECRET <script>\ndef balance(deposit, rate, years):\n    return deposit * (1 + rate) ** years\n"
SETTINGS = """    questions: [{id: style, title: Style, rubric: {Clear: 2}}]
roster: roster.csv
uploads: {max_mb: 1, per_hour: 3}
"""
ROUTES = [
    (method, route.path)
    for router in routers()
    for route in router.routes
    for method in route.methods
    if route.path != "/sign-in" and not route.path.startswith("/lti/")
]


def prepare(course, students):
    course.write({"course.yml": course.read("course.yml") + SETTINGS})
    course.write({"roster.csv": "id,name\n" + "".join(f"{name},{name.title()} Test\n" for name in students)})
    course.write({"solutions/interest/figures/a.svg": "<svg xmlns='http://www.w3.org/2000/svg'/>"})
    course.run("release")
    return course


def bearer(link):
    return {"Authorization": f"Bearer {link.partition('#')[2]}"}


def send(server, link, content):
    return server.client().post("/api/assignments/interest?name=interest.py", content=content, headers=bearer(link))


def query(course, sql):
    with sqlite3.connect(course / "grades/gradebook.sqlite") as db:
        return db.execute(sql).fetchall()


def is_graded(course, number):
    return bool(query(course, f"SELECT 1 FROM results WHERE submission = {number}"))


@pytest.fixture(scope="module")
def server(new_course):
    with Server(prepare(new_course(), ["ada", "bo", "cy", "di", "ed", "flo"])) as server:
        server.link = server.links() | server.links("--staff", "ta")
        server.receipt = send(server, server.link["ada"], HALF).json()
        until(lambda: is_graded(server.course, 1))
        yield server


def ask(server, method, path, who):
    """For Ada's attempt, with a valid CSRF token and Bearer token if signed in."""
    values = {"name": "interest", "assignment_id": "interest", "number": 1, "question": "style", "file": "a.svg"}
    client = server.client(server.link.get(who))
    options = {"headers": bearer(server.link[who]) if who else {}, "params": {"id": "ada", "answer": "x"}}
    if method == "POST" and who and not path.startswith("/api/"):
        options["data"] = {"csrf": client.csrf, "remove": "1"}
    return client.request(method, path.replace(":path", "").format(**values), **options)


def test_the_walk_covers_every_route(course):
    from autograder.web.app import create_app
    from autograder.web.state import Site

    paths = create_app(Site(course.path, 1, True)).openapi()["paths"]
    served = {(method.upper(), path) for path in paths for method in paths[path]}
    public = {("GET", "/sign-in"), ("POST", "/sign-in"), ("GET", "/static/app.css"), ("GET", "/static/app.js")}
    # They read no session. tests/lti/ holds them to their own checks.
    public |= {("GET", f"/lti/{name}") for name in ("keys", "register", "login", "enter")}
    public |= {("POST", f"/lti/{name}") for name in ("login", "launch", "choose")}
    assert served == {(method, path.replace(":path", "")) for method, path in ROUTES} | public


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_checks_role_and_owner(server, method, path):
    visitor, other, ta = (ask(server, method, path, who) for who in (None, "bo", "ta"))
    assert visitor.status_code == 401 or visitor.headers["location"] == "/sign-in"
    assert "My course" not in visitor.text and "ADA-SECRET" not in other.text and not re.search(r"\bAda\b", other.text)
    found = 404 if "/solutions" in path or "turned-back" in path else 200  # There are none.
    if path.startswith("/staff"):
        assert other.status_code == 403
        assert ta.status_code in ((found,) if method == "GET" else (303, 400, 409))
    elif path not in ("/", "/sign-out"):
        assert ta.status_code == 403
        assert other.status_code == (404 if "{number}" in path else found if method == "GET" else 400)
    for response in (visitor, other, ta):
        assert "default-src 'none'" in response.headers["content-security-policy"]


@pytest.mark.parametrize("path", [path for method, path in ROUTES if method == "POST" and "/api/" not in path])
def test_every_form_needs_its_token_and_our_own_site(server, path):
    client = server.client(server.link["ta" if path.startswith("/staff") else "bo"])
    path = path.replace(":path", "").format(name="interest", question="style") + "?id=ada&answer=x"
    assert client.post(path, data={"csrf": "0" * 64}).status_code == 403
    assert client.post(path, data={"csrf": client.csrf}, headers={"Origin": "https://example.org"}).status_code == 403


def test_a_session_does_not_open_the_terminals_routes(server):
    assert server.client(server.link["bo"]).post("/api/assignments/interest", content=HALF).status_code == 401


def test_tokens_are_kept_nowhere_and_cookies_are_safe(server):
    signed_in = server.client().post(
        "/sign-in", data={"link": server.link["bo"]}, headers={"X-Forwarded-Proto": "https"}
    )
    cookie = signed_in.headers["set-cookie"]
    assert all(flag in cookie for flag in ("HttpOnly", "SameSite=lax", "Secure"))
    gradebook, stored = server.course / "grades/gradebook.sqlite", server.log.read_bytes()
    # SQLite's side files vanish once they are written back, so the file that takes them in is read again last.
    for path in gradebook.parent.glob("gradebook*"):
        with contextlib.suppress(FileNotFoundError):
            stored += path.read_bytes()
    stored += gradebook.read_bytes()
    for token in [re.match("session=([^;]+)", cookie)[1], *(link.partition("#")[2] for link in server.link.values())]:
        assert token.encode() not in stored


def test_a_revoked_link_ends_its_sessions(server):
    client = server.client(server.link["flo"])
    server.course.run("revoke", "flo")
    assert client.get("/").headers["location"] == "/sign-in"
    assert send(server, server.link["flo"], HALF).status_code == 401
    assert "has had a link" in server.course.refusal("links")


def test_the_receipt_has_the_files_hash_and_files_are_never_active(server):
    assert server.receipt["sha256"] == hashlib.sha256(HALF).hexdigest()
    ta = server.client(server.link["ta"])
    download = ta.get("/staff/assignments/interest/files/1")
    assert download.headers["content-disposition"].startswith("attachment") and HALF in download.content
    for path in ("student?id=ada", "mark/style"):
        page = ta.get(f"/staff/assignments/interest/{path}").text
        assert "ADA-SECRET &lt;script&gt;" in page and "<script>" not in page


def test_hidden_results_and_the_running_grade_wait_for_publishing(server):
    ada = server.client(server.link["ada"])
    pages = ["/", "/assignments/interest/", "/assignments/interest/attempts/1"]
    server.course.run("mark", "interest", "ada", "style", "2", "--comment", "Tidy.")
    before = "".join(ada.get(page).text for page in pages)
    assert "1 of 2 public checks passed" in before
    assert not re.search(r"Other deposits|Tidy|Running grade|/ 12", before)
    assert (
        ada.post("/assignments/interest/appeals", data={"csrf": ada.csrf, "check": "3", "text": "x"}).status_code == 400
    )
    server.course.run("publish", "interest")
    after = "".join(ada.get(page).text for page in pages)
    assert all(text in after for text in ("Other deposits", "Tidy", "Running grade", "58.3%"))
    server.course.run("publish", "interest", "--remove")


def test_nothing_shows_before_it_opens_and_a_broken_course_file_loses_no_upload(server):
    ed, settings = server.client(server.link["ed"]), server.course.read("course.yml")
    try:
        server.course.edit("course.yml", "# due:", "opens: 2100-01-01\n    # due:")
        assert "Compound interest" not in ed.get("/").text
        assert {ed.get(f"/assignments/interest/{page}").status_code for page in ("", "bundle", "figures/a.svg")} == {
            404
        }
        assert send(server, server.link["ed"], HALF).status_code == 404
        server.course.write({"course.yml": settings})
        ed.get("/")
        server.course.write({"course.yml": settings + "oops: [\n"})
        assert send(server, server.link["ed"], HALF).status_code == 200
        assert "course.yml, line" in server.client(server.link["ta"]).get("/staff").text
    finally:
        server.course.write({"course.yml": settings})


def test_several_files_in_one_form_are_one_attempt(course):
    with Server(prepare(course, ["ada"])) as server:
        ada = server.client(server.links()["ada"])
        csrf = re.search(r'name="csrf" value="(.*?)"', ada.get("/assignments/interest/").text)[1]
        files = [("work", ("interest.py", b"from growth import balance\n")), ("work", ("growth.py", HALF))]
        ada.post("/assignments/interest/", data={"csrf": csrf}, files=files)
        until(lambda: is_graded(course, 1))
    (result,) = json.loads(course.run("export", "--format", "json").stdout)["assignments"][0]["results"]
    assert result["score"] == 5


def test_too_large_and_too_often_are_refused(server):
    link = server.link["cy"]
    for body in (bytes(2**20 + 1), iter([bytes(2**19)] * 3)):
        assert "larger than 1 MB" in send(server, link, body).json()["error"]
    responses = [send(server, link, HALF) for _ in range(4)]
    assert [response.status_code for response in responses] == [200, 200, 200, 429]
    assert 3500 < int(responses[-1].headers["retry-after"]) <= 3601


def test_the_bundle_submits_from_the_terminal(server, tmp_path):
    shutil.copytree(server.course / "assignments/interest", tmp_path, dirs_exist_ok=True)
    (tmp_path / "interest.py").write_bytes(HALF)

    def submit(link):
        environment = os.environ | {"AUTOGRADER_LINK": link, "no_proxy": "*"}
        return subprocess.run(
            [sys.executable, "handin.py", "--submit"], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    receipt = submit(server.link["di"]).stdout.partition("Handed in on")[2]
    assert hashlib.sha256((tmp_path / "interest-handin.zip").read_bytes()).hexdigest() in receipt
    assert "1 of 2 public checks passed" in receipt
    refused = submit(server.link["di"] + "x")
    assert refused.returncode == 1 and "NOT handed in. This link does not work" in refused.stdout


def test_the_terminal_has_a_worker_started_before_it_uploads(course):
    with Server(prepare(course, ["ada"])) as server:
        assert not children_of(server.process.pid)
        assert server.client().get("/api/assignments/interest", headers=bearer(server.links()["ada"])).is_success
        until(lambda: len(children_of(server.process.pid)) == 2, "a worker and the screener")


def test_a_backup_taken_while_serving_restores_everything(server, course):
    until(lambda: not query(server.course, "SELECT id FROM submissions EXCEPT SELECT submission FROM results"))
    assert "There is no folder" in server.course.refusal("backup", course / "missing/backup.sqlite")
    server.course.run("backup", course / "backup.sqlite")
    shutil.copytree(server.course.path, course.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("grades"))
    assert "not a whole backup" in course.refusal("restore", "roster.csv")
    course.run("restore", "backup.sqlite", "--links-from", server.course / "grades/gradebook.sqlite")
    assert "holds a gradebook already" in course.refusal("restore", "backup.sqlite")
    assert course.run("export", "--format", "json").stdout == server.course.run("export", "--format", "json").stdout
    with Server(course) as restored:
        assert "ADA-SECRET" in restored.client(server.link["ada"]).get("/assignments/interest/attempts/1").text


def test_after_a_kill_every_receipt_is_graded_exactly_once(course):
    prepare(course, [f"s{number}" for number in range(12)])
    with Server(course, "--jobs", "1") as server:
        slow = HALF + b"import time; time.sleep(0.4)\n"
        receipts = [send(server, link, slow).json()["id"] for link in server.links().values()]
        until(lambda: is_graded(course, receipts[0]))
        server.process.kill()
    assert len(query(course, "SELECT 1 FROM results")) < len(receipts)
    with Server(course), Server(course):
        until(lambda: all(is_graded(course, number) for number in receipts))
    assert query(course, "SELECT submission, score FROM results ORDER BY 1") == [(number, 5) for number in receipts]


def test_endless_loops_do_not_hold_up_others(course):
    course.edit("course.yml", "seconds: 5", "seconds: 3000")
    prepare(course, ["a", "b", "c"])
    with Server(course, "--jobs", "1") as server:
        links = server.links()
        for looper in "aaab":
            send(server, links[looper], b"def balance(*args):\n    while True: pass\n")
        number = send(server, links["c"], HALF).json()["id"]
        until(lambda: is_graded(course, number))
    assert query(course, "SELECT submission FROM results") == [(number,)]


def test_an_export_takes_the_lmss_own_file_as_its_template(course):
    course.edit("course.yml", "title: Compound interest", "title: Week 1")
    course.write({"course.yml": course.read("course.yml") + "roster: roster.csv\n"})
    course.write({"roster.csv": lms_samples.plain_roster(), "canvas.csv": lms_samples.gradebook("canvas", maximum=20)})
    course.write({f"in/{lms_samples.ADA.number}/interest.py": HALF})
    course.grade("interest", "in")
    course.run("export", "--format", "canvas", "--template", "canvas.csv", "--output", "expected.csv")
    with Server(course) as server:
        ta = server.client(server.links("--staff", "ta")["ta"])

        def export(template):
            form = {"csrf": ta.csrf, "format": "canvas"}
            return ta.post("/staff/assignments/interest/export", data=form, files={"template": ("a.csv", template)})

        page = export((course / "canvas.csv").read_bytes()).text
        assert "scaled from 10 to 20" in page
        assert (
            base64.b64decode(re.search(r'base64,([^"]+)" download', page)[1]) == (course / "expected.csv").read_bytes()
        )
        assert {export(bad).status_code for bad in (b"", b"\0\xff", b"id\nada\n")} == {400}


@pytest.mark.parametrize(
    "url", ["http://localhost.example.org", "http://127.0.0.1.example.org", "https://example.org/a"]
)
def test_links_are_issued_only_for_tls_or_loopback_without_a_path(course, url):
    assert "--url" in course.refusal("links", "--staff", "ta", "--url", url)


def test_a_refused_form_comes_back_with_what_was_typed(server):
    ed, ta = server.client(server.link["ed"]), server.client(server.link["ta"])
    for content, status, words in ((b"", 400, "is empty"), (bytes(2**21), 413, "larger than 1 MB")):
        page = ed.post("/assignments/interest/", data={"csrf": ed.csrf}, files={"work": ("a.py", content)})
        assert page.status_code == status and re.search(f'{words}.*name="work"', page.text, re.DOTALL)
    page = ta.post("/staff/assignments/interest/export", data={"csrf": ta.csrf, "format": "blackboard"})
    assert page.status_code == 400 and re.search('Grade Center.*"blackboard" selected', page.text, re.DOTALL)


def test_published_results_cannot_be_used_to_improve_late_work(course):
    course.edit("course.yml", "# due: 2027", "due: 2020")
    prepare(course, ["ada", "bo"])
    right = course.read("solutions/interest/interest.py").encode()
    with Server(course) as server:
        links = server.links()
        send(server, links["ada"], HALF)
        until(lambda: is_graded(course, 1))
        course.run("publish", "interest")
        assert send(server, links["ada"], right).json()["outcome"] == "hindsight"
        send(server, links["bo"], right)
        until(lambda: is_graded(course, 2) and is_graded(course, 3))

        def scores():
            report = json.loads(course.run("export", "--format", "json").stdout)
            return [result["score"] for result in report["assignments"][0]["results"]]

        assert scores() == [5, 10]
        ada = server.client(links["ada"])
        check = re.search(r'<option value="(\w+)', ada.get("/assignments/interest/appeals").text)[1]
        request = {"csrf": ada.csrf, "check": check, "text": "Look <again>"}
        sent = [ada.post("/assignments/interest/appeals", data=request) for _ in range(4)]
        assert [s.status_code for s in sent] == [303, 303, 303, 400] and "&lt;again&gt;</textarea>" in sent[-1].text
        with open_staff(write=True, root=course.path) as staff:
            staff.reply(staff.course.assignments[0], "ada", "test_two_years", "It stands.", None)
        ta = server.client(server.links("--staff", "ta")["ta"])
        ta.post("/staff/viewing", data={"csrf": ta.csrf, "student": "ada"})
        for reader, is_still_new in ((ta, True), (ada, False)):
            assert "It stands." in reader.get("/assignments/interest/appeals").text
            assert ("It stands." in ada.get("/").text) == is_still_new
        course.run("extend", "interest", "ada", "2100-01-01")
        assert scores() == [10, 10]


def test_an_upload_that_meets_new_checks_has_the_class_regraded(course):
    with Server(prepare(course, ["ada", "bo"])) as server:
        link, staff_link = server.links(), server.links("--staff", "TA")["TA"]
        send(server, link["ada"], HALF)
        # The feedback is written last. An edit before that would start the regrade from this upload.
        until((course / "grades/feedback/interest/ada.html").exists)
        course.edit("solutions/interest/test_interest.py", "points(4)", "points(14)")
        assert "have changed" in server.client(staff_link).get("/staff/assignments/interest").text
        send(server, link["bo"], HALF)
        until(lambda: query(course, "SELECT 1 FROM decisions WHERE kind = 'regrade'"), "the regrade")
        assert "have changed" not in server.client(staff_link).get("/staff/assignments/interest").text
    results = json.loads(course.run("export", "--format", "json").stdout)["assignments"][0]["results"]
    assert [result["score"] for result in results] == [15, 15]
    assert "regrade interest ada: 5 of 12 -> 15 of 22" in course.run("log").stdout


def test_a_terminal_confirms_a_file_that_was_turned_back(course):
    def submit(answer):
        environment = os.environ | {"AUTOGRADER_LINK": links["ada"], "no_proxy": "*"}
        command, folder = [sys.executable, "handin.py", "--submit"], course / "assignments/interest"
        done = subprocess.run(command, cwd=folder, env=environment, input=answer, capture_output=True, text=True)
        return done.returncode, len(query(course, "SELECT 1 FROM submissions"))

    with Server(prepare(course, ["ada", "bo"])) as server:
        links = server.links()
        assert [submit(answer) for answer in ("", "n\n", "y\n")] == [(1, 0), (1, 0), (0, 1)]
        # A bundle of the first release cannot ask, and sends no `confirm`.
        assert [send(server, links["bo"], b"%PDF").status_code for _ in range(2)] == [409, 200]
        ((number,),) = query(course, "SELECT max(id) FROM decisions WHERE kind = 'turned back'")
        ta = server.client(server.links("--staff", "ta")["ta"])
        assert ta.get(f"/staff/turned-back/{number}").content == b"%PDF"


@pytest.mark.parametrize("wanted", ["//example.org/", "https://example.org", "/staff/log", "/assignments/a\r\nb"])
def test_signing_in_leads_only_to_a_page_of_ones_own(server, wanted):
    headers = {"Cookie": f"wanted={quote(wanted, safe='')}"}
    assert (
        server.client().post("/sign-in", data={"link": server.link["bo"]}, headers=headers).headers["location"] == "/"
    )
