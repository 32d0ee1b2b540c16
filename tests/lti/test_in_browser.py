"""From registering to handing in, in Chromium, which blocks cookies in frames. The LMS is another site than ours."""

import re

import pytest
from playwright.sync_api import expect

from ..serving import Server
from ..web.browsing import DESKTOP, button, drop, look_over, send
from .conftest import ADA, BO, TEACHER
from .lms import Lms, Reply, User

pytestmark = pytest.mark.slow


class People:
    def __init__(self, browser, lms):
        self.browser, self.lms, self.faults = browser, lms, []

    def new_page(self):
        context = self.browser.new_context(viewport=DESKTOP)
        context.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        return context.new_page()

    def framed(self, page, address):
        page.goto(self.lms.frame_address(address))
        return page.frame_locator("iframe")

    def start(self, user, link=None, **options):
        return self.lms.start_address(self.lms.login(user, link, **options))


def test_from_registering_to_handing_in(browser, course):
    course.write({"course.yml": course.read("course.yml") + "roster: roster.csv\n"})
    course.write({"roster.csv": "id,name\n2200481,Ada Lovelace\nb2,Bo Chen\nd4,Di Ng\n"})
    course.run("release")
    expect.set_options(timeout=60_000)
    with Server(course) as server, Lms(host="localhost") as lms, Lms(host="localhost") as other:
        lms.users = [TEACHER, ADA, BO, User("9", "Cy <b>Ode</b>", "cy@example.edu"), User("10")]
        people = People(browser, lms)
        staff, admin, teacher, ada = (people.new_page() for _ in range(4))

        # Chromium's private windows block them: not even a cookie that asks for it is sent from a frame.
        cookie = {"Set-Cookie": "kept=1; SameSite=None; Secure", "Content-Type": "text/html"}
        other.routes["/cookie"] = lambda request: Reply(200, f"<h1>{request.headers['Cookie']}</h1>", cookie)
        ada.goto(address := other.url.replace("localhost", "127.0.0.1") + "/cookie")
        ada.reload()
        expect(ada.get_by_role("heading")).to_have_text("kept=1")
        expect(people.framed(ada, address).get_by_role("heading")).to_have_text("None")

        staff.goto(server.links("--staff", "Tess")["Tess"])
        staff.get_by_role("link", name="LMS").click()
        staff.get_by_text("By hand").click()
        look_over(staff)
        staff.get_by_label("The LMS's address").fill(lms.url)
        send(staff, "Make the address")
        frame = people.framed(admin, lms.registration_address(staff.locator("#invitation").input_value()))
        button(frame, "Back to the LMS").click()
        expect(admin).to_have_title("org.imsglobal.lti.close")

        teacher.goto(people.start(TEACHER, choosing=True))
        code = teacher.locator("#code").inner_text()
        look_over(teacher)
        staff.goto(f"{server.url}/staff/lms?registered")
        look_over(staff)
        staff.get_by_label("The code").fill(code.lower())
        send(staff, "Connect")
        expect(staff.get_by_label("Student's id for Bo Chen")).to_have_value("b2")
        staff.goto(f"{server.url}/staff/lms?unmatched")
        look_over(staff)
        send(staff, "Match Bo Chen")
        send(staff, "Add as new : The LMS's user 10")
        expect(staff.get_by_text("4 students from the LMS")).to_be_visible()

        teacher.goto(people.start(TEACHER, choosing=True))
        expect(button(teacher, "Place in the LMS")).to_be_visible()
        look_over(teacher)
        frame = people.framed(teacher, people.start(TEACHER, choosing=True))
        frame.get_by_label("Compound interest").check()
        button(frame, "Place in the LMS").click()
        expect(frame.get_by_role("heading")).to_have_text("Placed")
        [link] = lms.links

        frame = people.framed(ada, people.start(ADA, link))
        with ada.context.expect_page() as opened:
            frame.get_by_role("link", name="Open in a new tab").click()
        tab = opened.value
        expect(tab).to_have_url(f"{server.url}/assignments/interest/")
        drop(tab, "interest.py", course.read("solutions/interest/interest.py").encode())
        send(tab, "Hand in")
        expect(tab.get_by_text("2 of 2 public checks passed").first).to_be_visible()
        with ada.context.expect_page() as again:
            frame.get_by_role("link", name="Open in a new tab").click()
        again.value.get_by_text("Handing in from the terminal").click()
        look_over(again.value)
        send(again.value, "Make my personal link")
        assert re.fullmatch(rf"{server.url}/sign-in#[\w-]+", again.value.get_by_role("textbox").input_value())

        teacher.goto(people.start(TEACHER, link))
        expect(teacher).to_have_url(f"{server.url}/staff/assignments/interest")
        expect(teacher.get_by_role("row", name="Ada Lovelace")).to_contain_text("10")
        assert people.faults == []

        # The LMS frames no page of the site itself, and another site frames none at all.
        for framer, address in ((lms, f"{server.url}/sign-in"), (other, people.start(ADA, link))):
            with ada.context.expect_console_message(lambda message: "frame-ancestors" in message.text):
                ada.goto(framer.frame_address(address))
        for context in browser.contexts:
            context.close()
    assert server.log.read_text().count("\n") <= 1
