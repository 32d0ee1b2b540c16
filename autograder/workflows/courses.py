"""Opens a course, whichever layout it is kept in."""

from __future__ import annotations

from pathlib import Path

from autograder.assignments.folder import CourseFolder
from autograder.course.loading import load_course


def open_course(root: Path) -> CourseFolder:
    if not (root / "course.yml").exists():
        from autograder.integrations.nbgrader.course import open_nbgrader_course

        if folder := open_nbgrader_course(root):
            return folder
    return CourseFolder(load_course(root, need_solutions=False))
