"""The entries of `forbid` and `require` in `course.yml`, each brought to one spelling: `for` or `for in total`."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator

from autograder.kit.errors import did_you_mean
from autograder.kit.rules import CONSTRUCTS, Rule

_OTHER_SPELLINGS = {"comprehensions": "comprehension", "list comprehension": "comprehension", "recursive": "recursion"}
_OTHER_SPELLINGS |= {"list comprehensions": "comprehension", "lambdas": "lambda", "repeat": "while"}
# A name in R may have dots and Python's keywords in it, as `is.na` has, and may be an operator.
_R_NAME = re.compile(r"([A-Za-z][\w.]*::)?([A-Za-z]\w*(\.\w+)+|%[^% ]*%)|[A-Za-z][\w.]*::[\w.]+")
_LOOPS = ("loop", "loops")


def _entries(value: Any) -> Iterator[str]:
    """Yield the entries of a text, a list, or a mapping such as `{total: [for, while]}`."""
    if isinstance(value, list):
        for item in value:
            yield from _entries(item)
    elif isinstance(value, dict):
        for key, items in value.items():
            for item in _entries(items):
                if key == "import":
                    yield f"import {item}"
                else:
                    yield f"{key} in {item}" if key in (*CONSTRUCTS, *_LOOPS) else f"{item} in {key}"
    elif isinstance(value, str):
        yield from (" ".join(part.split()) for part in value.split(","))
    else:
        raise ValueError("expected a list such as [for, while in total, import numpy, sorted].")


def _is_dotted(name: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in name.split(".")) or bool(
        _R_NAME.fullmatch(name)
    )


def _spellings(entry: str) -> list[str]:
    subject, is_scoped, function = (part.removesuffix("()") for part in entry.partition(" in "))
    if is_scoped and not _is_dotted(function):
        raise ValueError(
            f"`{entry}` does not name one function. Write it like `for in total` or `for in Account.take`."
        )
    subject = re.sub(r"^(for|while)[ -]loops?$", r"\1", _OTHER_SPELLINGS.get(subject, subject))
    subject = re.sub(r"^from (\S+) import (\w+)$", r"import \1.\2", re.sub(r"^(import \S+) as \w+$", r"\1", subject))
    subject = re.sub(r"""^(?:library|require)\(["']?([\w.]+)["']?\)$|^([\w.]+)::$""", r"import \1\2", subject)
    subject = re.sub(r"^np\.", "numpy.", subject)
    if subject not in CONSTRUCTS and not _is_dotted(subject.removeprefix("import ")):
        known = ", ".join(CONSTRUCTS)
        raise ValueError(
            f"`{entry}` does not name a function or module. Write it like torch.softmax, scipy.special, stats::lm or "
            f"import numpy, or use one of: {known}."
        )
    return [f"{one}{is_scoped}{function}" for one in (("for", "while") if subject in _LOOPS else (subject,))]


def _forbid(value: Any) -> list[str]:
    return [spelling for entry in _entries(value) for spelling in _spellings(entry)]


def _require(value: Any) -> list[str]:
    entries = list(_entries(value))
    for entry in entries:
        if len(spellings := _spellings(entry)) > 1 or Rule.parse(spellings[0]).name:
            advice = did_you_mean(Rule.parse(entry).subject, CONSTRUCTS) or f" Use one of: {', '.join(CONSTRUCTS)}."
            raise ValueError(f"`{entry}` cannot be required.{advice}")
    return _forbid(entries)


Forbid = Annotated[list[str], BeforeValidator(_forbid)]
Require = Annotated[list[str], BeforeValidator(_require)]
