"""Reads what an author declares in the comments above R functions: `@positions`, `@mistake` and `@hint`."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from autograder.kit.errors import UserError, did_you_mean
from autograder.kit.work import Work
from autograder.languages.known_mistake import KnownMistake
from autograder.languages.r.syntax import assignment, parse

if TYPE_CHECKING:
    from autograder.kit.forms import Signature

_TAG = re.compile(r"^#+'?[ \t]*@(\w+)((?:.*\n)(?:#+'?(?![' \t]*@).*\n)*)", re.MULTILINE)


class _Definition(NamedTuple):
    name: str
    line: int
    is_function: bool
    parameters: list[str]
    tags: dict[str, str]


def signatures_in(reference: Work, folder: str) -> dict[str, Signature]:
    """Return the parameters and positions of what the reference defines. Raises UserError for a wrong declaration."""
    from autograder.kit.forms import Signature

    signatures = {}
    place = f"{folder}/{reference.entry}"
    for name, line, is_function, parameters, tags in _definitions(reference.source, place, "positions"):
        positions = re.findall(r"[\w.]+", tags.get("positions", "").partition("\n")[0])
        for word in (word for word in positions if word not in (*parameters, "return")):
            problem = f"`@positions` names `{word}`, which is neither an argument of `{name}` nor `return`."
            raise UserError(f"{place}, line {line}: {problem}{did_you_mean(word, parameters)}")
        signatures[name] = Signature(parameters, positions, is_function)
    return signatures


def mistakes_in(source: str, reference: Work, folder: str) -> list[KnownMistake]:
    """Return the mistakes in the text of mistakes.R."""
    names = [found.name for found in _definitions(reference.source)]
    mistakes = []
    for name, line, _, _, tags in _definitions(source, f"{folder}/mistakes.R", "mistake"):
        if "mistake" in tags:
            target, hint = tags["mistake"].strip(), " ".join(tags.get("hint", "").split())
            place = f"{folder}/mistakes.R, line {line}: the mistake `{name}`"
            if target not in names:
                raise UserError(f"{place} is for `{target}`, which the reference lacks.{did_you_mean(target, names)}")
            if not hint:
                raise UserError(f"{place} has no `@hint`. Add one that names what is wrong.")
            work = functools.partial(_with_mistake, reference, source, name, target)
            mistakes.append(KnownMistake(name, target, {"r": hint}, work))
    return mistakes


def _with_mistake(reference: Work, source: str, name: str, target: str) -> Work:
    """The mistake gets a copy of the reference of its own, which stays right so that it can build on it."""
    swap = f"""
{target} <- local({{
  base::sys.source("_reference.R", base::environment())
  base::sys.source("_mistakes.R", base::environment())
  if (base::is.function({target})) {name} else {name}()
}})
"""
    own = {"_reference.R": reference.files[reference.entry], "_mistakes.R": source.encode()}
    return reference.with_files({**own, reference.entry: (reference.source + swap).encode()})


def _definitions(source: str, place: str = "", tag: str = "") -> Iterator[_Definition]:
    """Yield each top-level assignment. Raises UserError if `tag` stands anywhere but right above one."""
    lines = source.split("\n")
    unused = {number for number, line in enumerate(lines, 1) if (found := _TAG.match(f"{line}\n")) and found[1] == tag}
    for statement in (statement for statement in parse(source) if statement.name):
        first = statement.line
        while first > 1 and lines[first - 2].startswith("#"):
            first -= 1
        unused -= set(range(first, statement.line))
        comment = "".join(f"{line}\n" for line in lines[first - 1 : statement.line - 1])
        tags = {found[1]: re.sub(r"\n#+'?", "\n", found[2]) for found in _TAG.finditer(comment)}
        made = assignment(statement.node)
        parameters = list(made.value.names) if made and statement.is_function else []
        yield _Definition(statement.name, statement.line, statement.is_function, parameters, tags)
    if unused:
        raise UserError(f"{place}, line {min(unused)}: `@{tag}` must be in the comment right above a function.")
