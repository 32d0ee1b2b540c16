"""Journeys in Chromium. All people are simulated."""

import base64
import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from .. import serving
from ..integrations.test_nbgrader_course import STUB, cell, essay, notebook
from ..lms_samples import ADA, BO, ZOE
from .browsing import School, button, drop_download, follow, look_over, press, send, wait_until_graded, work

pytestmark = pytest.mark.slow


def main(page):
    return page.get_by_role("main")


def test_two_markers_use_the_keyboard_and_a_student_reads_the_lines(school, course):
    tess = school.staff("Tess")
    texts = {ADA: f"**Growth** is $(1+r)^n$, says {ADA.last}. ${'a+' * 60}b$", ZOE: "Two.", BO: "Three."}
    drop_download(tess, course, texts)
    wait_until_graded(tess)
    follow(tess, "with names hidden")
    expect(button(tess, "Save and go on")).to_be_in_viewport(ratio=1)
    uma = school.staff("Uma")
    follow(uma, "Why it grows")
    assert tess.locator(".answer").inner_text() != uma.locator(".answer").inner_text()
    expect(main(uma)).to_contain_text("Answer 2 of 3")

    points = tess.get_by_label("Points, of 3")
    for key in "1j":
        tess.keyboard.press(key)
    expect(tess.get_by_role("alert")).to_contain_text("not saved")
    expect(points).to_have_value("2")
    press(tess, "c", *"No example.", "Control+Enter")
    expect(main(tess)).to_contain_text("Answer 3 of 3 · 1 marked")
    press(tess, "p", "9", "Enter")
    school.expect_refusal(tess, 400, "above the maximum")
    tess.goto(tess.url)
    third = tess.url
    tess.keyboard.type("2.5")
    expect(points).to_have_value("2.5")
    expect(tess.locator("[data-points]:checked")).to_have_count(0)
    tess.keyboard.type("rexample\n")
    expect(tess.get_by_role("textbox", name="Comment")).to_have_value("No example.")
    press(tess, "Control+Enter")
    expect(main(tess)).to_contain_text("Uma has this answer open too")
    with tess.context.new_page() as bare:
        bare.goto(third)
        expect(bare.get_by_label("Points, of 3")).to_have_value("2.5")
        bare.keyboard.press("1")
        expect(bare.get_by_label("Points, of 3")).to_have_value("2")
        expect(bare.get_by_label("Adjustment")).to_have_value("")
        expect(bare.locator("#bare")).to_contain_text("2.5")
        bare.keyboard.press("1")
        expect(bare.get_by_label("Points, of 3")).to_have_value("2.5")

    press(uma, "0", "c", *"Off topic.", "Control+Enter")
    press(tess, "1", "2", "Enter")
    school.expect_refusal(tess, 409, "Uma has given it 0")
    expect(main(tess)).to_contain_text("Off topic.")
    press(tess, "Enter")
    expect(main(tess)).to_contain_text("Tess gave this 3")
    press(tess, "k")
    expect(tess.get_by_label("Says compounding")).to_be_checked()
    tess.keyboard.press("2")
    expect(points).to_have_value("3")
    tess.keyboard.press("j")
    send(tess, "Discard changes")
    expect(points).to_have_value("2")
    for _ in texts:
        press(tess, "j")
        assert not any(person.number in tess.content() or person.last in tess.content() for person in texts)

    follow(tess, "All answers")
    tess.get_by_label("Rubric line").select_option(label="Without: Example")
    send(tess, "Filter")
    expect(tess.locator(".answers li")).to_have_count(1)

    tess.goto(f"{school.server.url}/staff/assignments/interest/mark/why?student={ADA.number}")
    expect(tess.locator(".answer msup")).to_have_count(1)
    tess.get_by_text("The whole file").click()
    tess.locator(".source > span", has_text="def years_to_double").last.click()
    tess.keyboard.type("A good name.")
    tess.keyboard.press("Escape")
    press(tess, "0", "1", "Enter")
    expect(tess.get_by_label("Comment on line")).to_have_value("A good name.")
    look_over(tess)

    follow(tess, "Edit the rubric")
    expect(tess.locator("#old-handout")).to_have_count(0)
    course.edit("course.yml", "Says compounding: 2", "Names compounding: 4")
    tess.reload()
    expect(tess.locator("#old-handout")).to_be_visible()
    send(tess, "Apply to those marks")
    expect(main(tess)).not_to_contain_text("is no longer a line")

    ada = school.student(ADA)
    ada.goto(f"{school.server.url}/assignments/interest/")
    follow(ada, "Attempt 1")
    assert not re.search("A good name|Names compounding", ada.content())
    course.run("publish", "interest")
    ada.reload()
    expect(ada.locator(".lines li")).to_have_text([re.compile("Earned Names compounding 4"), re.compile("Missed")])
    expect(ada.locator(".line-comment")).to_have_text("A good name.")
    expect(ada.locator(".answer msup")).to_have_count(1)
    look_over(ada)

    course.write({f"again/{ZOE.number}/interest.py": work(course, "Two, *reworded*.")})
    course.run("grade", "interest", "again")
    course.run("override", "interest", ZOE.number, 1, "--reason", "For her alone.")
    tess.goto(f"{school.server.url}/staff/assignments/interest/mark/why?student={ZOE.number}")
    expect(tess.locator(".answer")).to_have_text(["Two, reworded.", "Two."])
    expect(tess.locator(".earlier")).to_contain_text("Tess gave it 4")
    look_over(tess)
    press(tess, "2", "Enter")
    assert "Saved" not in main(tess).inner_text() and "For her alone" not in tess.content()

    tess.goto(f"{school.server.url}/staff/assignments/interest/mark/why?student={ADA.number}")
    tess.get_by_text("Keys", exact=True).click()
    tess.get_by_label("Use single-key shortcuts").uncheck()
    tess.reload()
    tess.keyboard.press("0")
    expect(tess.get_by_label("Points, of 5")).to_have_value("4")


def picture(colour):
    Image.new("RGB", (240, 90), colour).save(file := io.BytesIO(), "PNG")
    return {"image/png": base64.b64encode(file.getvalue()).decode()}


def test_an_nbgrader_course_shows_questions_and_pictures_and_gets_a_rubric(browser, course):
    def plot(text, **more):
        return cell(text, "plot", grade=True, solution=True, points=2) | more

    ask = cell("## Decay\nSketch $e^{-x}$.", kind="markdown")
    (course / "course.yml").unlink()
    course.write({"source/ps1/p #1.ipynb": notebook(ask, essay("A sketch."), plot("x = 1"))})
    course.write({"source/ps1/q.ipynb": notebook(essay("Its id is taken in the other notebook too."))})
    for student, colour in {"ada1": "teal", "bo22": "teal", "cy33": "tan"}.items():
        sketch = essay("![image.png](attachment:image.png)") | {"attachments": {"image.png": picture(colour)}}
        drawn = plot(f"import math  # {student}", outputs=[{"data": picture("navy")}])
        course.write(
            {f"submitted/{student}/ps1/p #1.ipynb": notebook(ask, sketch, drawn if colour == "tan" else plot(STUB))}
        )
    course.run("grade", "ps1", "submitted")
    with serving.Server(course) as server:
        school = School(browser, server)
        tess = school.open(server.links("--staff", "Tess")["Tess"])
        here = f"{server.url}/staff/assignments/ps1/mark"
        tess.goto(f"{here}/plot?student=cy33&blind=1")
        expect(tess.locator(".coloured .kn").first).to_have_text("import")
        assert "cy33" not in tess.content() and tess.locator("img").count() == 1

        tess.goto(f"{here}/p %231/why?student=ada1")
        expect(tess.locator(".question math")).to_have_count(1)
        assert tess.locator("img").evaluate("image => image.naturalWidth") == 240
        expect(tess.locator("figure.pasted img")).to_have_count(1)
        look_over(tess)
        for address in ("inbox", "assignments/ps1", "assignments/ps1/student?id=ada1"):
            tess.goto(f"{server.url}/staff/{address}")
            links = tess.locator("a[href*='/mark/']").evaluate_all("links => links.map((link) => link.href)")
            assert any("/why" in link for link in links) and all(tess.request.get(link).ok for link in links)
        tess.goto(f"{here}/p %231/why?student=ada1")
        follow(tess, "All answers")
        follow(tess, "Edit the rubric")
        tess.get_by_label("New line").fill("Falls towards zero")
        tess.get_by_label("Its points").fill("3")
        send(tess, "Add the line")
        tess.goto(f"{here}/p %231/why?student=ada1")
        follow(tess, "Mark all 2")
        press(tess, "1", "Enter")
        expect(main(tess)).to_contain_text("of 2 · 1 marked")

        plain = browser.new_context(java_script_enabled=False, storage_state=tess.context.storage_state()).new_page()
        plain.goto(f"{here}/p %231/why?student=bo22")
        plain.get_by_label("Adjustment").fill("-1")
        button(plain, "Save").click()
        expect(main(plain)).to_contain_text("Tess gave this 2")
        for context in (*school.contexts, plain.context):
            context.close()
    course.run("sheet", "ps1", "--output", "marks.csv")
    assert "bo22,p #1/why," in (course / "marks.csv").read_text()
    course.run("mark", "ps1", "--sheet", "marks.csv")
    assert course.run("export").stdout.splitlines()[1:3] == ["ada1,,,3", "bo22,,,2"]
    assert school.faults == [] and "Traceback" not in server.log.read_text()
