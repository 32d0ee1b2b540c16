"""Lets an author run `pytest solutions/<id>`, with the reference in the student's place.

pytest loads this in every project of the environment, so it does nothing until it meets a course's checks.
"""

from __future__ import annotations

from pathlib import Path

import pytest

_NAME = "autograder-author"


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> None:
    solutions = file_path.parent.parent
    plugins = parent.config.pluginmanager
    if solutions.name == "solutions" and (solutions.parent / "course.yml").is_file() and not plugins.has_plugin(_NAME):
        from autograder.assignments.author_plugin import AuthorPlugin

        plugins.register(AuthorPlugin(solutions.parent), _NAME)
