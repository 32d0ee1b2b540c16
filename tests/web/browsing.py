"""A course in Chromium, and the steps that its people take. All people are simulated."""

import base64
import os
import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from .. import lms_samples as samples
from ..lms_samples import HandIn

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
PARTS = """() =>
  [...new Set([...document.querySelectorAll("body *")].map((e) => e.tagName + e.className))].sort().join()"""
scanned = set()


def look_over(page):
    page.wait_for_load_state()
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert page.evaluate(FAULTS) == [], (page.url, size)
        if folder := os.environ.get("SCREENSHOTS"):
            name = re.sub(r"\W+", "-", page.url.split("/", 3)[3])[:80]
            page.screenshot(path=f"{folder}/{name}-{size['width']}.png", full_page=True)
    # A scan takes half a second, so a page is scanned again only if it has a new kind of part.
    if (parts := page.evaluate(PARTS)) not in scanned:
        scanned.add(parts)
        if re.search(r"/(report|similarity)$", page.url):  # They allow no script, so axe would wait for ever.
            with page.context.new_page() as copy:
                copy.set_content(page.content())
                found = Axe().run(copy).response["violations"]
        else:
            found = Axe().run(page).response["violations"]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == [], page.url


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
