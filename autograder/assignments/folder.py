"""A course's folder: its settings, its roster, and each assignment's answer key and releases."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.model import Assignment, Course
from autograder.course.sections import names_in
from autograder.gradebook.lti import MEMBERS_CHANGED, LtiRecords
from autograder.gradebook.store import Gradebook
from autograder.grading.layout import entries_among, written_among
from autograder.kit.errors import UserError
from autograder.kit.files import is_junk
from autograder.languages.release import Release
from autograder.marks.imported import Imports
from autograder.marks.memory import Memory
from autograder.people.identities import Identities
from autograder.people.members import Enrolment, enrol
from autograder.people.roster import Student, read_roster

if TYPE_CHECKING:
    from autograder.grading.answer_key import AnswerKey
    from autograder.submissions.entries import Entry
    from autograder.submissions.uploads import Upload


class CourseFolder:
    """A course in our own layout. One that is kept in another layout overrides what differs."""

    def __init__(self, course: Course, roster: Mapping[str, Student] | None = None) -> None:
        self.course = course
        self._stamp_when_read = self.stamp()
        self.roster = read_roster(course) if roster is None else roster
        # The course's own roster, and what comes of it with the students of a connected LMS.
        self.listed, self.enrolment = self.roster, Enrolment(self.roster)
        # The server asks for these on every request.
        self.memory = Memory()
        self._identities: tuple[object, Identities] | None = None
        self._sections: tuple[object, dict[str, set[str]]] = (None, {})
        self._keys: dict[str, tuple[object, AnswerKey, str]] = {}

    @property
    def sections(self) -> dict[str, set[str]]:
        """The students of each section."""
        if self._sections[0] is not self.roster:
            found: dict[str, set[str]] = {}
            spelling: dict[str, str] = {}
            for student in self.roster.values():
                for name in names_in(student.section):
                    found.setdefault(spelling.setdefault(name.casefold(), name), set()).add(student.id)
            self._sections = self.roster, dict(sorted(found.items()))
        return self._sections[1]

    def enrol(self, gradebook: Gradebook) -> None:
        """Join the members of the LMS's course, as they were last stored, to the roster."""
        if members := LtiRecords(gradebook.db).members().values():
            self.enrolment = enrol(self.listed, gradebook.roster_rows(), members)
            self.roster, self._identities = self.enrolment.roster, None

    def take_over(self, earlier: CourseFolder) -> None:
        """Keep what was worked out before the settings were read again, as far as it still holds."""
        self.memory = earlier.memory
        if self.roster == earlier.roster:
            self._identities = earlier._identities

    def answer_key(self, assignment: Assignment) -> AnswerKey:
        from autograder.grading.solution import Solution

        return Solution.read(self.course, assignment.id)

    def settings_files(self) -> list[Path]:
        """Return the files and folders whose change means that the course must be read again."""
        return [self.course.root / name for name in ("course.yml", self.course.roster or "course.yml")]

    def stamp(self) -> list[tuple[int, int]]:
        """Return what changes when the settings, the roster or an LMS's members do."""
        paths = [*self.settings_files(), self.course.grades / MEMBERS_CHANGED]
        return [(stat.st_mtime_ns, stat.st_size) for stat in (path.stat() for path in paths if path.exists())]

    def key_folder(self, assignment: Assignment) -> Path:
        return self.course.root / "solutions" / assignment.stem

    def model_solutions(self, assignment: Assignment) -> dict[str, bytes]:
        """Return the files of a right answer, with nothing else of the answer key."""
        from autograder.assignments.model_solutions import model_solutions
        from autograder.grading.solution import Solution

        return model_solutions(self.course, Solution.read(self.course, assignment.id))

    def checks_hash(self, assignment: Assignment) -> str:
        """Return the version of the assignment's checks as they are now, or nothing if they cannot be read."""
        try:
            return self.present_key(assignment)[1]
        except (UserError, OSError):
            return ""

    def present_key(self, assignment: Assignment) -> tuple[AnswerKey, str]:
        """Return the answer key and the version of its checks. It is read again only when its folder has changed."""
        tree = os.walk(self.key_folder(assignment), followlinks=True)
        files = ((name, os.stat(f"{parent}/{name}")) for parent, _, names in tree for name in names)
        stamp = [(name, status.st_ctime_ns, status.st_mtime_ns, status.st_size) for name, status in files]
        if self._keys.get(assignment.id, (None,))[0] != stamp:
            self._keys[assignment.id] = (stamp, key := self.answer_key(assignment), key.checks_hash()[:16])
        return self._keys[assignment.id][1:]

    def released_folder(self, assignment: Assignment) -> Path:
        """Return the folder of what students get."""
        return self.course.root / "assignments" / assignment.id

    def is_released(self, assignment: Assignment) -> bool:
        """Git keeps only a part of each bundle, so a fresh clone has none that is whole until `release` runs."""
        folder, notebook = self.released_folder(assignment), [f"{assignment.stem}.ipynb"] * assignment.has_notebook
        entries = [name for name in (f"{assignment.stem}.py", f"{assignment.stem}.R") if (folder / name).is_file()]
        is_only_in_r = entries_among(assignment, entries) == [f"{assignment.stem}.R"]
        needed = ["checker.rds"] if is_only_in_r else ["checker.pyz", *notebook]
        return all((folder / name).is_file() for name in ("README.md", *needed))

    def open_assignments(self) -> list[Assignment]:
        """Return the assignments that students can see."""
        return [a for a in self.course.assignments if self.course.has_opened(a) and self.is_released(a)]

    def handed_out(self, assignment: Assignment) -> Release | None:
        """Return the release that lies in `assignments/`, if there is one."""
        folder = self.released_folder(assignment)
        names = [path.relative_to(folder).as_posix() for path in folder.glob("**/*" if assignment.files else "*")]
        names = [name for name in names if (folder / name).is_file() and not any(map(is_junk, name.split("/")))]
        written = written_among(assignment, names)
        starter = {name: (folder / name).read_bytes() for name in (*written, *entries_among(assignment, names))}
        return Release(starter, written[0]) if written else None

    def releases(self, assignment: Assignment, gradebook: Gradebook) -> list[Release]:
        """Return every release, oldest first. One that was made on another machine is stored now.

        An assignment that was never released is taken to be released as it stands.
        """
        stored = gradebook.releases(assignment.id)
        release = self.handed_out(assignment) or (None if stored else self.answer_key(assignment).release())
        if release and release not in stored:
            gradebook.add_release(assignment.id, release)
            stored.append(release)
        return stored

    def identities(self, gradebook: Gradebook, labels: Collection[str]) -> Identities:
        """Join the roster to the students that the gradebook knows. The gradebook learns what is new."""
        if not self._identities or self._identities[0] != gradebook.roster_row_count():
            rows = gradebook.roster_rows()
            self._identities = (len(rows), Identities(self.roster, rows, labels))
        known, identities = self._identities
        # Once the roster has been edited, to store this one's rows could take the newer ones back.
        if not identities.unrecorded or not (identities.has_newcomers or self.stamp() == self._stamp_when_read):
            return identities
        try:
            with gradebook.transaction():
                if gradebook.roster_row_count() == known:
                    gradebook.add_roster_rows(identities.unrecorded)
        except sqlite3.OperationalError:
            if gradebook.is_for_writing:
                raise
            return identities  # A full or read-only disk must not stop an export.
        return self.identities(gradebook, labels)

    def imports(self, assignment: Assignment) -> Imports:
        return Imports()

    def collected(self, entries: list[Entry], path: Path, assignment: Assignment) -> list[Upload] | None:
        """Return the uploads of a batch that this layout's own tools collected, or None for any other batch."""
        return None
