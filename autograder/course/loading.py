"""Reads `course.yml`, and reports a mistake in it with its line and the likely fix."""

from __future__ import annotations

import re
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from autograder.course.lateness import dates_of
from autograder.course.model import SHARED_WITH_RESIT, Assignment, Course
from autograder.course.tables import read_text
from autograder.kit.errors import UserError, did_you_mean

Place = tuple[str | int, ...]

_MAX_VALUES = 50_000
_MAX_DEPTH = 12
_COLON = re.compile(r"\s*:")
_ONLY_IF_GRADED = ("due", "cutoff", "late", "category", "questions", "lms_column", "resit_of")
_SYNTAX_FIXES = (
    (r"'\\t'", "Indent with spaces, not tabs."),
    ("escape", "Use single quotes around text that holds a backslash."),
    ("quoted", "Close the quotation mark."),
    (r"flow.*got '\?'", "Between brackets, put text that holds a question mark in quotes."),
    ("flow", "Close the bracket, and put commas between its items."),
    ("simple key", "Write each line as `key: value`, with a space after the colon."),
    ("mapping values", "Put text that holds a colon in quotes, and check the colons and indentation above."),
    ("block", "Line this up with the keys or items that it belongs with."),
    ("", "Put text that starts with a symbol in quotes."),
)


def load_course(root: Path, *, need_solutions: bool = True) -> Course:
    path = root / "course.yml"
    if not path.is_file():
        above = next((folder for folder in root.resolve().parents if (folder / "course.yml").is_file()), None)
        fix = f"Run this in {above}." if above else "Run this in a course's folder, or start one: autograder init DIR"
        raise UserError(f"There is no course.yml in {root.resolve()}. {fix}")
    document = _Document(read_text(path, limit_mb=1).replace("\N{NO-BREAK SPACE}", " "))
    try:
        course = Course.model_validate(document.value)
    except ValidationError as error:
        problems = sorted(dict.fromkeys(_problems(error, document)), key=lambda problem: document.line(problem[0]))
    else:
        course._root = root.resolve()
        problems = [*_inconsistencies(course), *(_missing_folders(course) if need_solutions else ())]
    if problems:
        raise UserError("\n".join(f"course.yml, line {document.line(place)}: {text}" for place, text in problems[:10]))
    return course


class _Document:
    """Every scalar stays text until the model types it, so that `id: no` and `seed: 007` mean what they say."""

    def __init__(self, text: str) -> None:
        self._lines: dict[Place, int] = {}
        try:
            node = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            # An open quote or bracket is noticed only further down.
            left_open = re.search("quoted|flow|simple key", error.context or "")
            mark = error.context_mark if left_open else error.problem_mark
            fix = next((fix for sign, fix in _SYNTAX_FIXES if re.search(sign, f"{error.context} {error.problem}")), "")
            raise UserError(f"course.yml, line {mark.line + 1 if mark else 1}: {error.problem}. {fix}") from None
        except (yaml.YAMLError, RecursionError):
            raise UserError("course.yml holds control characters, or is nested too deeply.") from None
        self.value = self._read(node, ()) if node else {}

    def line(self, place: Place) -> int:
        return next((self._lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in self._lines), 1)

    def mentions(self, place: Place) -> bool:
        return place in self._lines

    def _read(self, node: yaml.Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self._lines) > _MAX_VALUES or len(place) > _MAX_DEPTH:
            raise UserError(f"course.yml has over {_MAX_VALUES:,} values, or is nested over {_MAX_DEPTH} levels deep.")
        if isinstance(node, yaml.SequenceNode):
            return [self._read(item, (*place, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "~", "null") else node.value
        values = {}
        for key, item in node.value:
            name, line = key.value if isinstance(key.value, str) else "?", key.start_mark.line + 1
            if name in values:
                raise UserError(
                    f"course.yml, line {line}: `{name}` is given twice. Is a `-` missing before a new item?"
                )
            # In braces, YAML reads `{days 2}` and `{days:2}` as one key without a value.
            if name != "?" and not item.value and not _COLON.match(key.end_mark.buffer or "", key.end_mark.pointer):
                raise UserError(f"course.yml, line {line}: write `{name}` as `key: value`, with a colon and a space.")
            self._lines[(*place, name)] = line
            values[name] = self._read(item, (*place, name))
        return {name: value for name, value in values.items() if value is not None}


def _problems(error: ValidationError, document: _Document) -> Iterator[tuple[Place, str]]:
    for item in error.errors():
        place = tuple(item["loc"])
        is_blank = item["type"] == "missing" and document.mentions(place)
        yield place, f"`{place[-1]}` has no value. Write one after the colon." if is_blank else _explain(item)


def _explain(error: Any) -> str:
    place, kind = error["loc"], error["type"]
    name = next((part for part in reversed(place) if isinstance(part, str)), "the file")
    if kind == "extra_forbidden":
        known = _keys_of(_model_at(place[:-1]))
        return f"unknown key `{name}`.{did_you_mean(name, known) or ' Here you can use: ' + ', '.join(known) + '.'}"
    if kind == "missing":
        return f"`{name}` is missing. Add a line `{name}: ...`."
    if kind == "value_error":
        return f"{name}: {error['ctx']['error']}"
    if kind == "model_type":
        return f"{name}: expected keys with values, from: {', '.join(_keys_of(_model_at(place)))}."
    if kind == "list_type":
        return f"{name}: expected a list. Start each item with `- `."
    if kind == "string_type":
        return f"{name}: expected text. Put it in quotes if it holds a colon or starts with a bracket."
    given = f", not `{error['input']}`" if isinstance(error["input"], str) else ""
    return f"{name}: {error['msg'].partition(', unable')[0].replace('Input should', 'this should')}{given}."


def _keys_of(model: type[BaseModel]) -> list[str]:
    return [name for name, field in model.model_fields.items() if not field.validation_alias]


def _model_at(place: Place) -> type[BaseModel]:
    model: type[BaseModel] = Course
    for part in place:
        if isinstance(part, str) and part in model.model_fields:
            kinds = [model.model_fields[part].annotation]
            for kind in kinds:
                kinds += typing.get_args(kind)
            model = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), model)
    return model


def _inconsistencies(course: Course) -> Iterator[tuple[Place, str]]:
    seen = set()
    inside = [name for name, category in course.final.categories.items() if not category.file]
    for index, assignment in enumerate(course.assignments):
        if assignment.id.casefold() in seen:
            yield ("assignments", index, "id"), f"two assignments have the id `{assignment.id}`. Rename one."
        seen.add(assignment.id.casefold())
        place = ("assignments", index)
        if not assignment.graded:
            for key in (key for key in _ONLY_IF_GRADED if getattr(assignment, key)):
                yield (*place, key), f"{assignment.id} has `graded: false`, so it cannot have `{key}`. Remove one."
            continue
        deadlines = [
            dates_of(assignment, name) for name in ("", *assignment.due_by_section, *assignment.cutoff_by_section)
        ]
        if any(due and cutoff and course.instant(cutoff) < course.instant(due) for due, cutoff in deadlines):
            yield (*place, "cutoff"), "the cut-off is before the due date. Move one of them."
        if len({question.id.upper() for question in assignment.questions}) < len(assignment.questions):
            yield (*place, "questions"), "two questions have one id. Rename one."
        if assignment.resit_of:
            yield from (((*place, key), text) for key, text in _faults_of_resit(course, assignment))
        elif "cap" in assignment.model_fields_set:
            yield (*place, "cap"), "only a resit has a `cap`. Add `resit_of`, or put the cap on lateness under `late`."
        elif assignment.category not in (*inside, "none", *([None] if len(inside) < 2 else [])):
            fix = f"Use one of: {', '.join([*inside, 'none'])}. Categories are listed under `final`."
            yield (*place, "category"), f"{assignment.id} needs a `category` that exists. {fix}"
    for name in inside if len(inside) > 1 else []:
        if all(assignment.category != name for assignment in course.assignments):
            yield ("final", "categories", name), f"no assignment is in `{name}`. Add one, or give it a `file`."
    if course.roster and not (course.root / course.roster).is_file():
        suggestion = did_you_mean(course.roster, (path.name for path in course.root.iterdir()))
        yield ("roster",), f"there is no file {course.roster}.{suggestion or ' Add it, or remove this line.'}"


def _faults_of_resit(course: Course, resit: Assignment) -> Iterator[tuple[str, str]]:
    originals = {other.id: other for other in course.graded_assignments if not other.resit_of}
    if not (original := originals.get(resit.stem)):
        fix = did_you_mean(resit.stem, originals) or " Name one that is graded and is not a resit itself."
        yield "resit_of", f"`{resit.stem}` is no assignment that can be resat.{fix}"
        return
    for key in ("category", *SHARED_WITH_RESIT):
        if getattr(resit, key) not in (None, getattr(original, key)):
            yield key, f"a resit has the `{key}` of {original.id}. Remove this line."


def _missing_folders(course: Course) -> Iterator[tuple[Place, str]]:
    folders = [path.name for path in (course.root / "solutions").glob("*/")]
    for index, assignment in enumerate(course.assignments):
        if assignment.id not in folders and not assignment.resit_of:
            fix = did_you_mean(assignment.id, folders) or f" Create it, with {assignment.id}.py and its checks."
            yield ("assignments", index, "id"), f"there is no folder solutions/{assignment.id}.{fix}"
