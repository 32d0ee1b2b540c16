"""Opens a course, whichever layout it is kept in."""

from __future__ import annotations

from pathlib import Path

from autograder.assignments.folder import CourseFolder
from autograder.course.loading import load_course
from autograder.gradebook.database import FILE
from autograder.gradebook.store import open_gradebook


def open_course(root: Path) -> CourseFolder:
    folder = _read(root)
    if (folder.course.grades / FILE).exists():
        with open_gradebook(folder.course.grades) as gradebook:
            folder.enrol(gradebook)
    return folder


def _read(root: Path) -> CourseFolder:
    if not (root / "course.yml").exists():
        from autograder.integrations.nbgrader.course import open_nbgrader_course

        if folder := open_nbgrader_course(root):
            return folder
    return CourseFolder(load_course(root, need_solutions=False))
