"""What the server keeps between requests."""

from __future__ import annotations

import threading
from pathlib import Path

from autograder.course.loading import load_course
from autograder.course.model import Course
from autograder.kit.errors import UserError
from autograder.people.roster import Student, read_roster
from autograder.web.downloads import Downloads
from autograder.workflows.queue import Queue


class Site:
    def __init__(self, root: Path, jobs: int | None, confined: bool) -> None:
        self._course = load_course(root)
        self._roster = read_roster(self._course)
        self._stamps = self._stamp()
        self._lock = threading.Lock()
        # For staff. Meanwhile the last good version is used, so that a typo at the deadline refuses no upload.
        self.problem = ""
        self.queue = Queue(self.current, jobs, confined)
        self.downloads = Downloads(jobs, confined)

    def current(self) -> tuple[Course, dict[str, Student]]:
        with self._lock:
            if (stamps := self._stamp()) != self._stamps:
                self._stamps = stamps
                try:
                    course = load_course(self._course.root)
                    self._course, self._roster, self.problem = course, read_roster(course), ""
                except (UserError, OSError) as error:
                    self.problem = str(error)
            return self._course, self._roster

    def _stamp(self) -> list[tuple[int, int]]:
        paths = [self._course.root / name for name in ("course.yml", self._course.roster or "course.yml")]
        return [(stat.st_mtime_ns, stat.st_size) for stat in (path.stat() for path in paths if path.exists())]
