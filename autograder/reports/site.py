"""A static site for students, made only of what has been released."""

from __future__ import annotations

from autograder.assignments.folder import CourseFolder
from autograder.course.model import Course
from autograder.kit.files import read_tree, zip_bytes
from autograder.reports.markdown import handout_html
from autograder.reports.pages import render


def build_site(course: Course) -> dict[str, bytes]:
    folder = CourseFolder(course, {})
    released = folder.open_assignments()
    dues = {assignment.id: course.format_due(assignment) for assignment in released if assignment.due}
    files = {"index.html": render("site_index.html", course=course.title, assignments=released, dues=dues)}
    for before, assignment, after in zip([None, *released], released, [*released[1:], None]):
        name = assignment.id
        bundle = read_tree(folder.released_folder(assignment))
        files[f"{name}/index.html"] = render(
            "site_handout.html",
            course=course.title,
            assignment=assignment,
            due=dues.get(name),
            has_notebook=f"{assignment.stem}.ipynb" in bundle,
            handout=handout_html(bundle["README.md"].decode()),
            before=before,
            after=after,
        )
        files |= {
            f"{name}/{file}": content
            for file, content in bundle.items()
            if file.startswith("figures/") or file == f"{assignment.stem}.ipynb"
        }
        files[f"{name}/{name}.zip"] = zip_bytes({f"{name}/{file}": content for file, content in bundle.items()})
    return files
