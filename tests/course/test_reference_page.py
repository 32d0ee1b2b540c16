"""Holds docs/course-yml.md to the model of course.yml."""

import re
import typing

import pytest
import yaml
from pydantic import BaseModel, TypeAdapter

from autograder.course.model import Assignment, Course, Limits, Uploads
from autograder.course.settings import Category, Final, Late, Question

# Each section of the page, with its model and the model that holds the section's example.
SECTIONS = {
    "The course": (Course, Course),
    "Assignments": (Assignment, Course),
    "Limits": (Limits, Assignment),
    "Late work": (Late, Course),
    "Uploads": (Uploads, Course),
    "Written questions": (Question, Assignment),
    "Final grades": (Final, Course),
    "Categories": (Category, Final),
}
REQUIRED = {Course: {"title": "T", "assignments": []}, Assignment: {"id": "a", "title": "T"}, Final: {}}


def fields_of(model):
    return {name: field for name, field in model.model_fields.items() if not field.validation_alias}


def models_in(kind):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {kind}.union(*(models_in(field.annotation) for field in kind.model_fields.values()))
    return set().union(*map(models_in, typing.get_args(kind)))


def section(repository, title):
    return (repository / "docs/course-yml.md").read_text("utf-8").split(f"\n## {title}\n")[1].partition("\n## ")[0]


def test_every_part_of_the_file_has_a_section():
    assert models_in(Course) == {model for model, _ in SECTIONS.values()}


@pytest.mark.parametrize("title", SECTIONS)
def test_a_section_lists_every_key_with_its_default(title, repository):
    fields = fields_of(SECTIONS[title][0])
    defaults = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", section(repository, title), re.MULTILINE))
    assert defaults.keys() == fields.keys()
    for key, field in fields.items():
        assert (defaults[key] == "required") == field.is_required(), key
        if not field.is_required() and not isinstance(field.default, BaseModel | list | dict | None):
            assert TypeAdapter(field.annotation).validate_python(defaults[key].strip("`")) == field.default, key


@pytest.mark.parametrize("title", SECTIONS)
def test_a_section_has_a_valid_example_of_every_key(title, repository):
    model, holder = SECTIONS[title]
    (example,) = re.findall(r"```yaml\n(.*?)```", section(repository, title), re.DOTALL)
    holder.model_validate(REQUIRED[holder] | yaml.load(example, yaml.BaseLoader))
    assert fields_of(model).keys() <= set(re.findall(r"(\w+):", example))
