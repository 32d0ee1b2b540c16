"""What students and staff do in a browser, from their link to the last click. All people are simulated."""

import base64
import hashlib
import re
import zipfile

import pytest
from playwright.sync_api import expect

from .. import lms_samples as samples
from .. import serving
from ..lms_samples import ADA, BO, OTHER_SAM, SAM, ZOE, HandIn, Person

pytestmark = pytest.mark.slow

COURSE = """
title: Money and growth
seed: 41
roster: roster.csv
assignments:
  - id: interest
    title: Compound interest
    due: 2099-03-02 23:59
    questions:
      - {id: why, title: Why it grows, prompt: Say why it grows faster., rubric: {Says compounding: 2, Example: 1}}
"""
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 320, "height": 700}
PATIENCE = 120_000
FAULTS = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const levels = all("h1, h2, h3, h4").map((heading) => +heading.tagName[1]);
  return [
    document.documentElement.scrollWidth > innerWidth && "scrolls sideways",
    all("h1").length !== 1 && "has not exactly one main heading",
    levels.some((level, i) => level > (levels[i - 1] ?? 0) + 1) && "skips a level of heading",
    ...all("input:not([type=hidden]), select, textarea").map((field) => !field.labels.length && field.outerHTML),
  ].filter(Boolean);
}"""


def look_over(page):
    page.wait_for_load_state()
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert page.evaluate(FAULTS) == [], (page.url, size)


class School:
    def __init__(self, browser, server):
        self.browser, self.server, self.contexts, self.faults = browser, server, [], []
        self.student_links = server.links()

    def open(self, link):
        context = self.browser.new_context(viewport=DESKTOP)
        self.contexts.append(context)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda sent: sent.url.startswith(f"{self.server.url}/") or self.faults.append(sent.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link)
        expect(button(page, "Sign out")).to_be_visible()
        look_over(page)
        return page

    def student(self, person):
        return self.open(self.student_links[person.number])

    def staff(self, name):
        page = self.open(re.search(r"http://\S+#[\w-]+", self._staff_link(name))[0])
        follow(page, "Compound interest")
        return page

    def _staff_link(self, name):
        return self.server.course.run("links", "--url", self.server.url, "--staff", name).stdout

    def expect_refusal(self, page, status, words):
        """Chromium logs the status of a refused form as an error."""
        expect(page.get_by_role("alert")).to_contain_text(words)
        look_over(page)
        assert f"status of {status}" in self.faults.pop()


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


def work(course, answer, right=True):
    stub = course.read("assignments/interest/interest.py").replace("YOUR ANSWER HERE", answer)
    solution = course.read("solutions/interest/interest.py")
    if not right:
        solution = solution.replace("    if rate <= 0:", "    if rate < 0:\n        return 0\n    if rate == 0:")
    return (stub + solution).encode()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()
    look_over(page)


def send(page, name):
    with page.expect_navigation():
        button(page, name).click()
    look_over(page)


def press(page, *keys):
    """The last key leads to another page."""
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def drop(page, name, content):
    files = page.evaluate_handle(
        "([name, bytes]) => { const t = new DataTransfer(); t.items.add(new File([Uint8Array.from(atob(bytes), "
        "(c) => c.charCodeAt(0))], name)); return t; }",
        [name, base64.b64encode(content).decode()],
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": files})


def fetch(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def drop_download(page, course, answers):
    hand_ins = [HandIn(person, {"interest.py": work(course, answer)}) for person, answer in answers.items()]
    drop(page, "download.zip", samples.download("brightspace", hand_ins))
    send(page, "Grade")


def wait_until_graded(page):
    expect(page.locator("[data-poll]")).to_have_count(0, timeout=PATIENCE)
    look_over(page)


def ids(page):
    return page.locator("tbody th").all_inner_texts()


def test_a_student_goes_from_link_to_regrade(school, course):
    ada = school.student(ADA)
    assert "#" not in ada.url
    follow(ada, "Compound interest")
    expect(ada.get_by_role("article")).to_contain_text("a savings account")
    bundle = zipfile.ZipFile(fetch(ada, ada.get_by_role("link", name="Download the bundle")))
    assert "interest/interest.py" in bundle.namelist()
    assert '"cells"' in fetch(ada, ada.get_by_role("link", name="Download the notebook")).read_text()

    drop(ada, "interest.py", b"")
    send(ada, "Hand in")
    school.expect_refusal(ada, 400, "That file is empty")
    expect(ada.get_by_role("alert")).to_be_focused()
    content = work(course, "Interest earns <b>interest</b>.", right=False)
    drop(ada, "interest.py", content)
    send(ada, "Hand in")
    expect(ada.get_by_role("main")).to_contain_text(hashlib.sha256(content).hexdigest())
    wait_until_graded(ada)
    expect(ada.get_by_role("main")).to_contain_text("2 of 2 public checks passed")
    expect(ada.get_by_role("main")).not_to_contain_text("Hidden checks")

    staff = school.staff("Tess")
    follow(staff, "Why it grows")
    expect(staff.locator(".answer")).to_have_text("Interest earns <b>interest</b>.")
    press(staff, "1", "c", *"Fine", "Control+Enter")
    follow(staff, "← Compound interest")
    send(staff, "Publish results")

    follow(ada, "Money and growth")
    expect(ada.get_by_role("main")).to_contain_text("11.5 / 13")
    expect(ada.locator(".score")).to_contain_text("Running grade 88")
    follow(ada, "Compound interest")
    follow(ada, "See your results")
    expect(ada.get_by_role("main")).to_contain_text("Hidden checks")
    expect(ada.get_by_role("main")).to_contain_text("Fine")
    ada.get_by_label("Which check?").select_option(label="Why it grows (2 / 3)")
    ada.get_by_label("Why do you think").fill("I gave an example.")
    send(ada, "Send the request")
    expect(ada.get_by_role("main")).to_contain_text("There is no reply yet")

    follow(staff, "Assignments")
    follow(staff, ADA.name)
    staff.get_by_label("Reply").fill("So you did.")
    staff.get_by_label("New points").fill("30")
    send(staff, "Send the reply")
    school.expect_refusal(staff, 400, "above the maximum")
    staff.get_by_label("New points").fill("3")
    send(staff, "Send the reply")
    ada.reload()
    expect(ada.get_by_role("main")).to_contain_text("Reply: So you did.")
    expect(ada.locator(".score")).to_have_text("12.5 / 13")
    send(ada, "Sign out")
    expect(ada.get_by_label("Your personal link")).to_be_visible()


def test_staff_go_from_download_to_export(school, course):
    staff = school.staff("Tess")
    drop_download(staff, course, {ADA: "Same.", ZOE: "Same.", SAM: "Same."})
    staff.get_by_label("Name or id").fill("muller zoe")
    wait_until_graded(staff)
    expect(staff.get_by_label("Name or id")).to_be_focused()
    press(staff, "Enter")
    assert ids(staff) == [ZOE.number]
    staff.get_by_label("Name or id").fill("")
    send(staff, "Filter")
    expect(staff.locator("tbody tr").first).to_contain_text("needs a person")

    follow(staff, next(id for id in ids(staff) if not id.isdecimal()))
    expect(staff.get_by_role("main")).not_to_contain_text("autograder match")
    staff.get_by_label("Whose is this?").select_option(OTHER_SAM.number)
    send(staff, "Match")
    expect(staff.get_by_role("status")).to_be_focused()
    follow(staff, "← Compound interest")
    staff.get_by_role("combobox", name="State").select_option("awaiting_mark")
    send(staff, "Filter")
    follow(staff, re.compile("^Name"))
    assert ids(staff) == [ADA.number, OTHER_SAM.number, ZOE.number]
    follow(staff, re.compile("^Name"))
    assert ids(staff) == [ZOE.number, OTHER_SAM.number, ADA.number]

    follow(staff, "Why it grows")
    press(staff, "1", "2", "Enter")
    follow(staff, "← Compound interest")
    follow(staff, ZOE.number)
    staff.get_by_text("Extension", exact=True).click()
    staff.get_by_label("New due date").fill("2001-01-01 10:00")
    staff.get_by_label("Reason for the extension").fill("ill")
    send(staff, "Extend")
    school.expect_refusal(staff, 400, "not later than")
    staff.get_by_label("New due date").fill("3")
    send(staff, "Extend")
    expect(staff.get_by_role("row").filter(has_text="extension")).to_contain_text("ill")
    staff.locator("summary", has_text="Override").click()
    staff.get_by_label("Points", exact=True).fill("7")
    staff.get_by_label("Reason, which the student sees").fill("Agreed in person.")
    send(staff, "Override")

    follow(staff, "← Compound interest")
    send(staff, "Publish results")
    rows = samples.rows_of(fetch(staff, button(staff, "Export")).read_bytes())
    scores = {row["student"]: row["interest"] for row in rows}
    assert scores == {ADA.number: "13", ZOE.number: "7", SAM.number: "", OTHER_SAM.number: "13", BO.number: ""}
    staff.get_by_label("Format").select_option("canvas")
    send(staff, "Export")
    assert ADA.number.encode() in fetch(staff, staff.get_by_role("link", name="Download the file")).read_bytes()
    follow(staff, "Record")
    expect(staff.locator("tbody tr").first).to_contain_text("publish")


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
    expect(staff.locator("tbody .awaiting_mark")).to_have_count(300)
    expect(staff.get_by_role("main")).to_contain_text("25 left")
    expect(staff.locator("#publish")).to_have_attribute("data-confirm", re.compile("300 of them still wait"))
    for report in ("Class report", "Similarity report"):
        follow(staff, report)
        staff.go_back()
    follow(staff, "Why it grows")
    expect(staff.get_by_role("main")).to_contain_text("Answer 1 of 25")
    expect(staff.get_by_role("heading", level=2)).to_have_text("12 students gave this same answer")
