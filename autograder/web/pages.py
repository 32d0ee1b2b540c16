"""Responses: pages, redirects and files."""

from __future__ import annotations

import base64
import functools
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from markupsafe import Markup

from autograder.marks.records import Mark
from autograder.marks.term import Term
from autograder.reports.pages import environment
from autograder.reports.wording import check_change_words, hold_words, mark_words, step_words
from autograder.workflows.appeals import later_work
from autograder.workflows.exports import LMS_FORMATS

PAGE_ROWS = 200
# Each format of export, with its name on a page and its file's suffix.
FORMATS = {
    "csv": ("CSV", "csv"),
    "xlsx": ("Excel", "xlsx"),
    "json": ("JSON", "json"),
    "feedback": ("Zip of feedback pages", "zip"),
    **{lms: (lms.title(), "csv") for lms in LMS_FORMATS},
}
STATE_WORDS = {
    "graded": "graded",
    "missing": "missing",
    "to_come": "not due yet",
    "excused": "excused",
    "awaiting_mark": "to mark",
    "undecided": "needs a person",
    "practice": "practice",
}


@functools.cache
def _environment() -> jinja2.Environment:
    shared = environment()
    assert shared.loader
    pages = shared.overlay(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(Path(__file__).parent / "templates"), shared.loader])
    )
    pages.globals = {**pages.globals, "link": link, "state_words": STATE_WORDS, "shown_state": shown_state}
    pages.globals |= {"formats": FORMATS, "later_work": later_work}
    pages.filters = {
        **pages.filters,
        "one_level_down": _one_level_down,
        "hold": hold_words,
        "step": step_words,
        "check_change": check_change_words,
        "mark": mark_words,
    }
    return pages


def compile_templates() -> None:
    """Do so ahead, since it takes longer than showing any page."""
    for pages in (_environment(), environment()):
        for name in pages.list_templates(["html"]):
            pages.get_template(name)


def _one_level_down(html: Markup) -> Markup:
    """A handout's headings, so that they stand under the page's own."""
    return Markup(re.sub(r"(</?h)([1-5])>", lambda tag: f"{tag[1]}{int(tag[2]) + 1}>", html))


def shown_state(mark: Mark) -> str:
    """A mark with a score or without work can need a person too."""
    if mark.state == "missing" and not mark.attempt and mark.due and mark.due > datetime.now(UTC):
        return "to_come"
    return "undecided" if mark.needs_a_person and mark.state != "missing" else mark.state


@functools.lru_cache(maxsize=50_000)
def plain(text: str) -> str:
    """So that `zoe` finds Zoë, and sorts beside her."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def finding(term: Term, text: str, students: Iterable[str]) -> list[str]:
    """Return the students whose id and name hold every word of the text."""
    words = plain(text).split()
    return [s for s in students if all(word in plain(f"{s} {term.name_of(s)}") for word in words)]


def in_name_order(term: Term, students: Iterable[str]) -> list[str]:
    return sorted(students, key=lambda student: (plain(term.name_of(student) or student), student))


def as_address(content: bytes) -> str:
    """Return a link's address that holds a file, for a page that offers what cannot be asked for again."""
    return f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_environment().get_template(template).render(values).encode(errors="replace"), status)


def content_policy(forms_to: str = "'self'", framed_by: str = "'none'") -> str:
    """Return a content security policy. Formulas and aligned tables in a handout need style attributes."""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
        f"img-src 'self' data:; connect-src 'self'; form-action {forms_to}; base-uri 'none'; "
        f"frame-ancestors {framed_by}"
    )


def link(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "", False)}
    return f"{path}?{urlencode(given)}" if given else path


def go_to(path: str, **query: object) -> RedirectResponse:
    return RedirectResponse(link(path, **query), 303)


def attachment(content: bytes, name: str) -> Response:
    """Never shown in the browser, whatever it holds."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)
