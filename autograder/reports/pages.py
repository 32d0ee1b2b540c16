"""The Jinja2 environment of every HTML page. All values are escaped."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.kit.errors import printable
from autograder.kit.results import STATUS_WORDS, CheckResult, format_points
from autograder.reports.legible import legible
from autograder.reports.line_comments import place_of

if TYPE_CHECKING:
    import jinja2

TEMPLATES = Path(__file__).parent / "templates"


@functools.cache
def environment() -> jinja2.Environment:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.filters |= {"points": format_points, "status": STATUS_WORDS.__getitem__, "printable": printable}
    pages.filters |= {"legible": legible, "as_answer": _as_answer, "as_passed": _as_passed}
    pages.globals |= {"place_of": place_of}
    return pages


def _as_answer(text: str) -> str:
    from autograder.reports.markdown import answer_html  # Slow to import, and most assignments have no questions.

    return answer_html(legible(text))


def _as_passed(check: CheckResult) -> str:
    """Return the HTML of a check that simply passed, which is the same on every student's page. Else return nothing."""
    return _without_listing(check) if check.status == "passed" and not (check.by_hand or check.where) else ""


@functools.lru_cache(maxsize=1024)
def _without_listing(check: CheckResult) -> str:
    parts: Any = environment().get_template("parts.html").module
    return parts.one_check(check, {}, with_hints=False)  # type: ignore[no-any-return]


def render(template: str, **values: Any) -> bytes:
    return environment().get_template(template).render(values).encode(errors="replace")
