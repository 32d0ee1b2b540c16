"""Turns AUTOTEST lines into tests, with the values that the master gives and the templates of autotests.yml."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import Any

import jinja2

from autograder.integrations.nbgrader.cells.master import AUTOTEST
from autograder.integrations.nbgrader.cells.notebook_run import NotebookRun
from autograder.kit.programs.watch import Stopped
from autograder.kit.protocol.messages import Raised


class Unexpandable(Exception):
    pass


def expand(code: str, templates: dict[str, Any], notebook: NotebookRun) -> str:
    """Runs the cell too, in a notebook that has run the master up to it."""
    try:
        return "\n".join(_pieces(code, templates, notebook))
    except Stopped as stopped:
        raise Unexpandable(stopped.cause) from None
    except (LookupError, TypeError, AttributeError, jinja2.TemplateError) as error:
        raise Unexpandable(f"autotests.yml does not fit. {type(error).__name__}: {error}") from None


def _pieces(code: str, templates: dict[str, Any], notebook: NotebookRun) -> Iterator[str]:
    def evaluate(text: str, reading: str = "text") -> str:
        reply = notebook.run(text, reading=reading)
        if isinstance(reply, Raised):
            raise Unexpandable(f"{reply.error}: {reply.message}")
        return str(reply.value)

    done = 0
    for line in AUTOTEST.finditer(code):
        before = code[done : line.start()] + ("" if done else f"\n{templates.get('setup') or ''}")
        evaluate(before, "")
        yield before
        done = line.end()
        for snippet in filter(None, map(str.strip, line[2].split(";"))):
            kind = evaluate(_fill(templates["dispatch"], snippet=snippet))
            for test in templates["templates"].get(kind) or templates["templates"]["default"]:
                expression = _fill(templates["normalize"], snippet=_fill(test["test"], snippet=snippet))
                if "HASHED" in line[1]:
                    salt = hashlib.sha256(snippet.encode()).hexdigest()[:6]
                    expression = _fill(templates["hash"], snippet=expression, salt=salt)
                message = _fill(test["fail"], snippet=snippet).replace("\\", "\\\\").replace('"', '\\"')
                yield _fill(templates["check"], snippet=expression, value=evaluate(expression), message=message)
    rest = f"{code[done:]}\n{templates.get('success') or ''}"
    evaluate(rest, "")
    yield rest


def _fill(template: str, **values: str) -> str:
    return jinja2.Environment().from_string(template).render(values)
