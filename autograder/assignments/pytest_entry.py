"""Lets an author run `pytest solutions/<id>`, with the reference in the student's place.

pytest loads this in every project of the environment, so it does nothing until it meets a course's checks.
"""

from __future__ import annotations

from pathlib import Path

import pytest

_NAME = "autograder-author"


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> None:
    plugins, above = parent.config.pluginmanager, file_path.parent.parents
    solutions = next((f for f in above if f.name == "solutions" and (f.parent / "course.yml").is_file()), None)
    if solutions and not plugins.has_plugin(_NAME):
        from autograder.assignments.author_plugin import AuthorPlugin

        plugins.register(AuthorPlugin(solutions.parent), _NAME)
