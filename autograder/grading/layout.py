"""Sorts the files of an assignment's folder by their job."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from autograder.course.model import Assignment
from autograder.kit.errors import UserError, did_you_mean
from autograder.kit.work import matches
from autograder.languages.runtime import RUNTIMES

STARTER = "starter/"
_CHECKS = re.compile(r"(.*/)?(test_[^/]*|[^/]*_test)\.py")
# Our own folders, and those that pytest does not enter.
_NO_CHECKS = re.compile(r"(data|starter|figures)/|(.*/)?(build|dist|CVS|_darcs|[^/]*\.egg)/")
_RESERVED = re.compile(
    r"(data|starter|figures)/.*|(.*/)?conftest\.py|(mistakes|explore|handin)\.(py|R)|check\.R|"
    r"README\.md|pytest\.ini|requirements\.txt|checker\.\w+"
)


@dataclass(frozen=True)
class Layout:
    """The names of an assignment's files."""

    # What students write. The entry comes first.
    written: tuple[str, ...]
    given: tuple[str, ...]
    checks: tuple[str, ...]

    @classmethod
    def of(cls, assignment: Assignment, names: Collection[str]) -> Layout:
        """Sort the files of a folder under `solutions/`. Raises UserError where course.yml does not fit them."""
        folder = f"solutions/{assignment.stem}"
        for key, patterns in (("files", assignment.files), ("given", assignment.given)):
            for pattern in patterns:
                _require_match(
                    assignment, f"course.yml has `{pattern}` under `{key}` of {assignment.id}", pattern, names
                )
        written = written_among(assignment, names)
        if not assignment.files and not written:
            fix = (
                "Put the reference there, or name its files under `files` in course.yml. One in R ends in a capital .R."
            )
            raise UserError(f"{folder}/{assignment.stem}.py is missing. {fix}")
        if assignment.files and not any(name.endswith(".py") for name in written):
            raise UserError(f"course.yml: `files` of {assignment.id} names no Python file for students to write.")
        given = [name for name in names if _is_free(assignment, name) and matches(name, assignment.given)]
        for name in given:
            if name not in written and matches(name, assignment.collect):
                raise UserError(f"course.yml has {folder}/{name} under both `given` and `collect`. Keep one.")
            if matches(name, assignment.files) and (name in assignment.files) == (name in assignment.given):
                fix = "Name it in full under the one that you mean, and only there."
                raise UserError(f"course.yml has {folder}/{name} under both `files` and `given`. {fix}")
        checks = [name for name in names if _CHECKS.fullmatch(name) and not _NO_CHECKS.match(name)]
        if not (checks := [name for name in checks if name not in written]):
            fix = "The checks are in files called test_*.py or *_test.py."
            raise UserError(f"{folder}/test_{assignment.stem}.py is missing. {fix}")
        return cls(tuple(written), tuple(name for name in given if name not in written), tuple(checks))


def written_among(assignment: Assignment, names: Collection[str]) -> list[str]:
    """Return the files that students write, the entry first. A full name under `given` beats a wildcard."""
    module, package = f"{assignment.stem}.py", f"{assignment.stem}/__init__.py"
    if not assignment.files:
        return entries_among(assignment, names)[:1]
    found = [name for name in names if _is_free(assignment, name) and matches(name, assignment.files)]
    found = [name for name in found if name in assignment.files or name not in assignment.given]

    def rank(name: str) -> tuple[object, ...]:
        place = next(place for place, pattern in enumerate(assignment.files) if matches(name, [pattern]))
        return name != module, name != package, not name.endswith(".py"), place, name.count("/"), name

    return sorted(found, key=rank)


def entries_among(assignment: Assignment, names: Collection[str]) -> list[str]:
    """Return the assignment's one file in each language that has it. Work of several files is in Python alone."""
    entries = (assignment.stem + runtime.suffix for runtime in RUNTIMES)
    return [name for name in entries if name in names and assignment.has_notebook and name not in assignment.given]


def _is_free(assignment: Assignment, name: str) -> bool:
    return name == f"{assignment.stem}.py" or not (_RESERVED.fullmatch(name) or _CHECKS.fullmatch(name))


def _require_match(assignment: Assignment, place: str, pattern: str, names: Collection[str]) -> None:
    found = [name for name in names if matches(name, [pattern])]
    if not found:
        raise UserError(f"{place}, but solutions/{assignment.stem} has no such file.{did_you_mean(pattern, names)}")
    # Students get data/ in any case.
    is_data = pattern in assignment.given and found[0].startswith("data/")
    if not is_data and not any(_is_free(assignment, name) for name in found):
        raise UserError(f"{place}, but {found[0]} has a job of its own in an assignment. Rename it, or leave it out.")
