"""Showing students their results and the model solutions."""

from __future__ import annotations

from autograder.course.model import Assignment
from autograder.gradebook import decisions as kinds
from autograder.gradebook.decisions import (
    StoredFile,
)
from autograder.kit.errors import UserError
from autograder.kit.files import write_whole, zip_bytes
from autograder.reports.wording import hold_with_command, hold_words
from autograder.workflows.staff_decisions.staff import Staff, Unchanged


class Publishing(Staff):
    def publish(self, assignment: Assignment, published: bool) -> None:
        if published and (waits := [n for n in self.term.notices([assignment]) if n.code == "download_waits"]):
            raise UserError(f"{hold_words(waits[0])} Publish when the server has finished it.")
        is_so = self.term.book(assignment).timeline.is_published == published
        if not is_so:
            self.gradebook.decisions.add(kinds.PUBLICATION, published or None, self.who, assignment=assignment.id)
        self.refresh(assignment)
        if is_so:
            raise Unchanged(f"{assignment.id} is {'already' if published else 'not'} published.")

    def publish_solutions(self, assignment: Assignment) -> None:
        """Store the model solutions as they are now, for students to see, and write them as a zip to hand out."""
        path = self.solutions_path(assignment)
        if reason := self.term.why_still_open(assignment):
            path.unlink(missing_ok=True)
            raise UserError(f"The solutions of {assignment.id} cannot be published yet. {hold_with_command(reason)}")
        content = zip_bytes(self.folder.model_solutions(assignment))
        with self.gradebook.transaction():
            file = StoredFile(path.name, self.gradebook.put_blob(content))
            if file != self.term.book(assignment).solutions:
                self.gradebook.decisions.add(kinds.SOLUTIONS, file, self.who, assignment=assignment.id)
        write_whole(path, content)
        self.refresh()

    def withdraw_solutions(self, assignment: Assignment) -> None:
        if not self.term.book(assignment).solutions:
            raise UserError(f"The solutions of {assignment.id} are not published.")
        self.gradebook.decisions.add(kinds.SOLUTIONS, None, self.who, assignment=assignment.id)
        self.refresh(assignment, students=[])
