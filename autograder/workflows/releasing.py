"""Hands proven bundles out: stores each release, then writes `assignments/` and the site."""

from __future__ import annotations

from autograder.assignments.folder import CourseFolder
from autograder.assignments.writing import publish_bundles, publish_site
from autograder.gradebook.results import Hold
from autograder.gradebook.store import open_gradebook
from autograder.marks.term import Term
from autograder.reports.site import build_site


def release(folder: CourseFolder, bundles: dict[str, dict[str, bytes]]) -> list[Hold]:
    """Return what staff must know of the work that is stored already."""
    course = folder.course
    assignments = [course.assignment(name) for name in bundles]
    with open_gradebook(course.grades, create=True) as gradebook:

        def store_what_is_out() -> None:
            with gradebook.transaction():
                for assignment in assignments:
                    if handed_out := folder.handed_out(assignment):
                        gradebook.add_release(assignment.id, handed_out)

        store_what_is_out()  # It may have been released on another machine.
        publish_bundles(course.root / "assignments", bundles)
        store_what_is_out()
        publish_site(course.root / "site", build_site(course))
        return list(Term(folder, gradebook).notices(assignments))
