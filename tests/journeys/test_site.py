"""The course site, in a real browser with no network."""

import pytest

from autograder.course.loading import load_course
from autograder.kit.files import write_tree
from autograder.reports.markdown import handout_html
from autograder.reports.pages import TEMPLATES
from autograder.reports.site import build_site
from tests.shipped import released_course

pytestmark = pytest.mark.slow

PROBLEMS = """() => [
  ...[...document.images].filter(image => !image.naturalWidth).map(image => 'broken ' + image.src),
  ...[...document.querySelectorAll('.unrendered, merror')].map(node => 'unrendered ' + node.textContent),
  ...[...document.querySelectorAll('math')].filter(m => m.textContent.includes('\\\\')).map(m => m.textContent),
  ...(document.body.innerText.includes('$$') ? ['a formula was not recognised'] : []),
  ...(document.documentElement.scrollWidth > innerWidth ? ['wider than the screen'] : []),
]"""


@pytest.mark.parametrize("width", [390, 1200])
def test_every_page_of_the_site_renders_offline(tmp_path, browser, width):
    course = load_course(released_course())
    write_tree(tmp_path, build_site(course))
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    found = {}
    for assignment in course.assignments:
        page.goto((tmp_path / "index.html").as_uri())
        assert page.evaluate(PROBLEMS) == []
        page.get_by_role("link", name=assignment.title, exact=True).click()
        page.wait_for_load_state()
        assert page.locator("h1").inner_text() == assignment.title
        found[assignment.id] = page.evaluate(PROBLEMS)
    assert {name: problems for name, problems in found.items() if problems} == {}


def test_a_function_in_a_formula_stands_apart_from_its_argument(browser):
    page = browser.new_page()
    page.set_content(handout_html(r"$\sin a \cos b$ and $x y$"))
    page.add_style_tag(path=TEMPLATES / "style.css")
    margins = page.locator("mi").evaluate_all("all => all.map(mi => getComputedStyle(mi).marginLeft != '0px')")
    assert margins == [False, True, True, True, False, False]
