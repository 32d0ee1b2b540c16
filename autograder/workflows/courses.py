"""Opens a course and its assignments, whether they are in our layout or in nbgrader's."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.loading import load_course
from autograder.course.model import Assignment, Course
from autograder.integrations.nbgrader.course import is_nbgrader_course, load_nbgrader_course

if TYPE_CHECKING:
    from autograder.grading.answer_key import AnswerKey


def open_course(folder: Path) -> Course:
    return load_nbgrader_course(folder) if is_nbgrader_course(folder) else load_course(folder, need_solutions=False)


def read_solution(course: Course, assignment: Assignment) -> AnswerKey:
    from autograder.grading.solution import Solution
    from autograder.integrations.nbgrader.masters import read_master

    return read_master(course, assignment) if course.inherited else Solution.read(course, assignment.id)


def rubrics_of(course: Course, assignment: Assignment) -> dict[str, str]:
    """What a marker goes by, for each question."""
    return read_solution(course, assignment).rubrics()
