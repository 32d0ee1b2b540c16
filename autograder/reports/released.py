"""What has been released to students."""

from __future__ import annotations

from pathlib import Path

from autograder.course.model import Assignment, Course


def released_folder(course: Course, assignment: Assignment) -> Path:
    return course.root / "assignments" / assignment.id


def open_assignments(course: Course) -> list[Assignment]:
    """Return the assignments that have opened, and whose bundle is whole."""
    return [a for a in course.assignments if course.has_opened(a) and _is_whole(released_folder(course, a), a)]


def _is_whole(bundle: Path, assignment: Assignment) -> bool:
    """Git keeps only a part of each bundle, so a fresh clone has none that is whole until `release` runs."""
    notebook = [f"{bundle.name}.ipynb"] if assignment.has_notebook else []
    return all((bundle / name).is_file() for name in ("README.md", "checker.pyz", *notebook))
