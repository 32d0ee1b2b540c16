"""A student's words and pictures are shown, and stay harmless."""

import io
from html.parser import HTMLParser

import pytest
from PIL import Image

from autograder.languages.pictures import is_picture
from autograder.people.roster import Student
from autograder.reports.anonymous import without_names
from autograder.reports.markdown import answer_html


def parts(text):
    """Return the names of all tags and attributes."""
    found, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.update([tag, *(name for name, _ in attributes)])
    parser.feed(answer_html(text))
    return found


def test_markdown_and_formulas_are_rendered():
    assert parts("**a** $\\frac{x}{2} < 1$\n\n- b") >= {"strong", "math", "mfrac", "li"}
    assert "&lt;" in answer_html("$a < b$") and "&amp;" not in answer_html("$a < b + c$")


@pytest.mark.parametrize(
    "text",
    [
        "<script>a()</script> <img src=a onerror=b>",
        "![a](https://example.org/a.png) ![<img src=a>](data:image/svg+xml;base64,AA==) [b](javascript:c)",
        "# Heading\n<https://example.org>",
        "$\\text{<img src=a onerror=b>}$ $\\text{&lt;script&gt;}$",
        '$\\href{javascript:a}{b}$ $\\style{position:fixed}{a}$ $\\color{a" onclick="b}{c}$',
        "$$a$$ (label)",
    ],
)
def test_an_answer_brings_no_markup_of_its_own(text):
    assert not parts(text) & {"script", "img", "a", "href", "src", "style", "onerror", "onclick", "h1", "id"}


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_a_little_text_makes_no_huge_table(end):
    def table(columns, rows):
        return end.join(["|a" * columns, "|-" * columns, *["a"] * rows])

    assert "td" in parts(table(8, 100)) and "td" not in parts(table(100, 200))


def test_a_block_formula_is_looked_for_only_where_that_is_quick():
    formula = "$$\na\n\n+ b\n$$\n\n"
    assert "math" in parts(formula * 20) and "math" not in parts(formula + "$$a\n\n" * 500)


def test_a_pasted_picture_leaves_no_text_and_a_linked_one_is_named():
    assert answer_html("a ![p](attachment:p.png)![q](data:image/png;base64,AA==)").striptags() == "a"
    assert "q.png" in answer_html("![q](q.png)")


def test_a_macro_is_not_expanded():
    assert "math" not in parts("$\\newcommand{\\a}{\\a\\a}\\a$")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF"])
def test_pictures_are_bounded_by_their_pixels(kind):
    def picture(side):
        Image.new("1", (side, side)).save(file := io.BytesIO(), kind)
        return file.getvalue()

    assert [is_picture(content) for content in (picture(20), picture(7100), picture(20)[:8])] == [True, False, False]


def test_an_svg_is_no_picture():
    assert not is_picture(b"<svg xmlns='http://www.w3.org/2000/svg'/>")


def test_names_are_hidden_and_ordinary_words_are_not():
    will = Student("s1234", "Reed, Will", "wreed@example.org")
    hidden = without_names("By will reed (S1234), wreed@example.org. It will grow. Will", [will])
    assert hidden == "By [name] ([name]), [name]. It will grow. [name]"
